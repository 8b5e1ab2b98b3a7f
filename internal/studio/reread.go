package studio

import "github.com/gaffer-mcp/gaffer/internal/gate"

// Reread returns a copy of the studio that keeps to config.toml as it is now, for work that must see one state of it throughout.
func (s *Studio) Reread() (*Studio, error) {
	now, err := s.Config.Now()
	if err != nil {
		return nil, err
	}
	fresh := *s
	fresh.Keeper = &gate.Keeper{DB: s.DB, Config: now, Library: Library(now), Jobs: s.Jobs}
	return &fresh, nil
}
