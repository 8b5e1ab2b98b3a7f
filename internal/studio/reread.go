package studio

import "github.com/gaffer-mcp/gaffer/internal/gate"

// Reread returns a copy of the studio under the clients' terms and the settings for
// unattended work that config.toml has now. The studio itself keeps those that it started with.
func (s *Studio) Reread() (*Studio, error) {
	now, err := s.Config.Home.Load()
	if err != nil {
		return nil, err
	}
	settings, fresh := s.Config, *s
	settings.Clients, settings.Unattended = now.Clients, now.Unattended
	fresh.Keeper = &gate.Keeper{DB: s.DB, Config: settings, Library: s.Library, Jobs: s.Jobs}
	return &fresh, nil
}
