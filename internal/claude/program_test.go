package claude

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

func TestClaudeIsFoundWhereItInstallsItself(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("PATH", home)
	t.Setenv("GAFFER_CLAUDE_BIN", "")
	if _, err := Find(); !errors.Is(err, ErrNotInstalled) {
		t.Errorf("with none: %v", err)
	}
	want := filepath.Join(home, ".local", "bin", "claude")
	if err := errors.Join(os.MkdirAll(filepath.Dir(want), 0o700), os.WriteFile(want, nil, 0o700)); err != nil {
		t.Fatal(err)
	}
	if got, err := Find(); got != want {
		t.Errorf("got %q, %v", got, err)
	}
	t.Setenv("GAFFER_CLAUDE_BIN", filepath.Join(home, "misspelt"))
	if got, err := Find(); err == nil || errors.Is(err, ErrNotInstalled) {
		t.Errorf("a wrong setting got %q, %v", got, err)
	}
}
