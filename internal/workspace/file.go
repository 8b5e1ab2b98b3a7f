package workspace

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"

	"github.com/gaffer-mcp/gaffer/internal/disk"
	"github.com/gaffer-mcp/gaffer/internal/limit"
)

// ReadFile returns the bytes of a regular file of at most [limit.File] bytes. Its errors name the file.
func ReadFile(path string) ([]byte, error) {
	file, err := disk.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	raw, err := io.ReadAll(io.LimitReader(file, limit.File+1))
	if err != nil {
		return nil, err
	}
	if len(raw) > limit.File {
		return nil, fmt.Errorf("%s: %w", path, errTooLarge)
	}
	return raw, nil
}

// ReadText is ReadFile followed by Text.
func ReadText(path string) (string, error) {
	raw, err := ReadFile(path)
	if err != nil {
		return "", err
	}
	text, err := Text(raw)
	if err != nil {
		return "", fmt.Errorf("%s: %w", path, err)
	}
	return text, nil
}

// Write stores content atomically and durably, making the folders that it needs. Different content that was
// there is first kept in .history beside the file. Like an editor, it writes through a symbolic link.
func Write(path, content string) error {
	if len(content) > limit.File {
		return fmt.Errorf("%s: %w", path, errTooLarge)
	}
	old, err := ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return replace(path, []byte(content))
	}
	if err != nil || string(old) == content {
		return err
	}
	if err := keepVersion(path, old); err != nil {
		return err
	}
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		return err
	}
	return replace(target, []byte(content))
}

// PointCurrent atomically makes CURRENT in sprintsDir a relative symbolic link to fileName.
func PointCurrent(sprintsDir, fileName string) error {
	if !filepath.IsLocal(fileName) {
		return fmt.Errorf("CURRENT cannot point at %q; name a file in %s", fileName, sprintsDir)
	}
	link := filepath.Join(sprintsDir, "CURRENT")
	// A copy made without links leaves a plain file here, which someone may have edited since.
	if info, err := os.Lstat(link); err == nil && info.Mode().IsRegular() {
		if err := Write(link, fileName); err != nil {
			return err
		}
	}
	if err := renameio.Symlink(fileName, link); err != nil {
		return err
	}
	return syncDir(sprintsDir)
}

func replace(path string, content []byte) error {
	dir := filepath.Dir(path)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	if err := renameio.WriteFile(path, content, 0o600, renameio.WithTempDir(dir)); err != nil {
		return fmt.Errorf("write %s: %w", path, err)
	}
	return syncDir(dir)
}

// syncDir makes a rename in dir survive a power cut.
func syncDir(dir string) error {
	folder, err := os.Open(dir)
	if err != nil {
		return err
	}
	return errors.Join(folder.Sync(), folder.Close())
}

// Replace is [Write] without the history, for an update that keeps all that people typed.
func Replace(path string, content []byte) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	return replace(path, content)
}
