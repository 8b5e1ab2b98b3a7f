package setup

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/gaffer-mcp/gaffer/internal/workspace"
)

// A receipt says what install put in a settings file. It lies beside that
// file, so each Claude profile has its own, whichever gaffer home it serves.
type receipt struct {
	CreatedFile bool      `json:"createdFile,omitempty"`
	Added       []setting `json:"added"`
}

func receiptPath(settings string) string {
	return filepath.Join(filepath.Dir(settings), "gaffer-install.json")
}

func readReceipt(settings string) (r receipt, err error) {
	text, err := workspace.ReadText(receiptPath(settings))
	if errors.Is(err, fs.ErrNotExist) {
		return r, nil
	}
	if err != nil {
		return r, err
	}
	if json.Unmarshal([]byte(text), &r) != nil || slices.ContainsFunc(r.Added, func(s setting) bool { return len(s.Keys) == 0 }) {
		return r, fmt.Errorf("%s is damaged; delete it, and take gaffer's entries out of %s by hand", receiptPath(settings), settings)
	}
	return r, nil
}

func (r receipt) write(settings string) error {
	text, err := json.MarshalIndent(r, "", "  ")
	if err != nil {
		return err
	}
	return workspace.Replace(receiptPath(settings), append(text, '\n'))
}

// An edit is a settings file with an earlier install undone and the wanted
// settings made. Nothing is written until it is committed.
type edit struct {
	*document
	before, after receipt
}

// newEdit takes the keys of own for gaffer's, whoever set them and to whatever value.
func newEdit(path string, wanted []setting, own ...setting) (*edit, error) {
	d, err := readDocument(path)
	if err != nil {
		return nil, err
	}
	e := &edit{document: d}
	if e.before, err = readReceipt(path); err != nil {
		return nil, err
	}
	for _, s := range own {
		d.unset(s.Keys...)
	}
	for _, s := range slices.Backward(e.before.Added) {
		d.remove(s)
	}
	e.after.CreatedFile = e.before.CreatedFile || d.missing
	for _, s := range wanted {
		added, err := d.add(s)
		if err != nil {
			return nil, err
		}
		e.after.Added = append(e.after.Added, added...)
	}
	return e, nil
}

// commit keeps the receipt ahead of the file, so a run that is cut short can still be undone.
func (e *edit) commit() error {
	if len(e.after.Added) == 0 {
		return e.commitRemoval()
	}
	both := receipt{e.after.CreatedFile, slices.Concat(e.before.Added, e.after.Added)}
	if err := both.write(e.path); err != nil {
		return err
	}
	if err := e.save(); err != nil {
		return err
	}
	return e.after.write(e.path)
}

func (e *edit) commitRemoval() error {
	if err := e.save(); err != nil {
		return err
	}
	info, err := os.Lstat(e.path)
	if err == nil && info.Mode().IsRegular() && e.before.CreatedFile && e.has(setting{Value: struct{}{}}) {
		if err := os.Remove(e.path); err != nil {
			return err
		}
	}
	return removeFile(receiptPath(e.path))
}

func removeFile(path string) error {
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
