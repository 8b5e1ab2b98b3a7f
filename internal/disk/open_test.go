package disk

import (
	"errors"
	"os"
	"syscall"
	"testing"
)

func TestOnlyAPlainFileInsideTheFolderIsOpened(t *testing.T) {
	dir, outside := t.TempDir(), t.TempDir()+"/secret"
	err := errors.Join(os.WriteFile(dir+"/plain", nil, 0o600), os.WriteFile(outside, nil, 0o600),
		os.Symlink(outside, dir+"/link"), syscall.Mkfifo(dir+"/pipe", 0o600))
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]bool{"plain": true, "link": false, "pipe": false, ".": false} {
		file, err := OpenIn(dir, name)
		if file.Close(); (err == nil) != want {
			t.Errorf("%s: %v", name, err)
		}
	}
	if _, err := Open(dir + "/pipe"); err == nil {
		t.Error("a pipe was opened")
	}
}
