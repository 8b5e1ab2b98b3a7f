package session

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2"
)

// RenameClient keeps the conversations that are locked to a client locked to it under its new name.
func (s Store) RenameClient(from, to string) error {
	return s.exclusively(func() error {
		entries, err := os.ReadDir(s.dir)
		for _, entry := range entries {
			if err != nil || !strings.HasPrefix(entry.Name(), string(conversations)) {
				continue
			}
			var c Conversation
			path := filepath.Join(s.dir, entry.Name())
			data, _ := os.ReadFile(path)
			_ = json.Unmarshal(data, &c) // a damaged record counts as locked under any name
			if project, ok := strings.CutPrefix(c.Lock, from+"/"); ok {
				c.Lock = to + "/" + project
				if data, err = json.Marshal(c); err == nil {
					err = renameio.WriteFile(path, data, 0o600)
				}
			}
		}
		return err
	})
}
