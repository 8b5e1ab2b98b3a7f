package detect

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/internal/workspace"
)

// folder reads one folder of the project. It keeps the first failure, so that detectors need not.
type folder struct {
	fsys    fs.FS
	path    string
	failure *error
}

func (f folder) sub(name string) folder {
	f.path = path.Join(f.path, name)
	return f
}

func (f folder) fail(name string, err error) {
	*f.failure = cmp.Or(*f.failure, fmt.Errorf("%s: %w; fix the file, or name the checks yourself", path.Join(f.path, name), err))
}

// existing returns those of the names that are files.
func (f folder) existing(names ...string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		info, err := fs.Stat(f.fsys, path.Join(f.path, name))
		return err != nil || !info.Mode().IsRegular()
	})
}

func (f folder) hasAny(names ...string) bool { return len(f.existing(names...)) > 0 }

// read returns the text of those files that exist, with Unix line ends.
func (f folder) read(names ...string) string {
	var texts []string
	for _, name := range f.existing(names...) {
		var data []byte
		file, err := f.fsys.Open(path.Join(f.path, name))
		if err == nil {
			data, err = io.ReadAll(transform.NewReader(limit.Reader(file, limit.Manifest), unicode.BOMOverride(transform.Nop)))
			err = cmp.Or(err, file.Close())
		}
		if err != nil {
			f.fail(name, err)
		}
		texts = append(texts, strings.ReplaceAll(string(data), "\r\n", "\n"))
	}
	return strings.Join(texts, "\n")
}

// decodeTOML reads a manifest, if it exists.
func (f folder) decodeTOML(name string, into any) {
	text := f.read(name)
	err := workspace.CheckTOML(text)
	if err == nil {
		err = toml.Unmarshal([]byte(text), into)
	}
	if broken, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := broken.Position()
		err = fmt.Errorf("line %d: %w", line, err)
	}
	if err != nil {
		f.fail(name, err)
	}
}

// glob returns the files that match the patterns.
func (f folder) glob(patterns ...string) []string {
	var names []string
	if sub, err := fs.Sub(f.fsys, f.path); err == nil {
		for _, pattern := range patterns {
			found, _ := fs.Glob(sub, pattern) // fails only on a malformed pattern
			names = append(names, found...)
		}
	}
	return f.existing(names...)
}

// ignores reports whether a .gitignore plainly lists name. A wrong "no" only costs a longer command.
func (f folder) ignores(name string) bool {
	entry := regexp.QuoteMeta(name) + `(/\*{0,2})? *$`
	return matches(`(?m)^(/|\*\*/)?`+entry, f.read(".gitignore")) ||
		f.path != "." && matches(`(?m)^(\*\*/)?`+entry, f.sub("..").read(".gitignore"))
}

func matches(pattern, text string) bool { return regexp.MustCompile(pattern).MatchString(text) }
