package setup

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/gaffer-mcp/gaffer/internal/config"
	"github.com/gaffer-mcp/gaffer/internal/disk"
	"github.com/gaffer-mcp/gaffer/state"
)

func (*examination) git(ctx context.Context) (string, error) {
	const fix = "install git 2.38 or later"
	version, err := output(ctx, os.Environ(), "git", "version")
	if err != nil {
		return "", fmt.Errorf("%w; %s", err, fix)
	}
	var major, minor int
	if _, err := fmt.Sscanf(version, "git version %d.%d", &major, &minor); err != nil || major < 2 || major == 2 && minor < 38 {
		return "", fmt.Errorf("%.80s is too old; %s", version, fix)
	}
	return version, nil
}

func (e *examination) config(context.Context) (string, error) {
	if path := e.Home.Path(config.StudioFile); disk.Exists(path) {
		return path, e.configErr
	}
	return "none, so the defaults apply", e.configErr
}

func (e *examination) roles(context.Context) (string, error) {
	count, err := checkRoles(e.studio)
	return fmt.Sprint(count, " in all"), err
}

func (e *examination) database(ctx context.Context) (string, error) {
	path := e.Home.Database()
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return "none yet; the first use of gaffer makes it", nil
	} else if err != nil {
		return "", fmt.Errorf("%w; set GAFFER_HOME to a folder that you can write", err)
	}
	err := state.Inspect(ctx, path)
	if err != nil {
		return "", fmt.Errorf("%s cannot be trusted: %w; close Claude, move the file aside with its -wal and -shm files, and restore a backup", path, err)
	}
	e.db, err = state.Open(ctx, path)
	return path, err
}
