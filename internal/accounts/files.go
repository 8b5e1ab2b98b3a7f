package accounts

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/renameio/v2"
	"github.com/joho/godotenv"

	"github.com/gaffer-mcp/gaffer/internal/config"
	"github.com/gaffer-mcp/gaffer/internal/proc"
	"github.com/gaffer-mcp/gaffer/internal/workspace"
)

// File returns the path of the file that holds a scope's settings.
func (s Scope) File(home config.Home) string {
	if s.Client == "" {
		return home.Path("secrets", "global.env")
	}
	return home.Path("secrets", "clients", s.Client, s.Project) + ".env"
}

// scopeOf is the reverse of [Scope.File], for a path inside the secrets folder.
func scopeOf(path string) (Scope, bool) {
	name, isEnv := strings.CutSuffix(path, ".env")
	name, isClients := strings.CutPrefix(name, "clients/")
	if client, project, _ := strings.Cut(name, "/"); isEnv && isClients && client != "" {
		return Scope{Client: client, Project: project}, true
	}
	return Scope{}, path == "global.env"
}

// Save changes some of a scope's settings, in a file that only the user can read. An empty value removes one.
func Save(ctx context.Context, home config.Home, scope Scope, changes map[string]string) error {
	unlock, err := proc.Lock(ctx, home.Lock("secrets", 0))
	if err != nil {
		return err
	}
	defer unlock()
	path := scope.File(home)
	values, err := read(path)
	if err != nil {
		return err
	}
	maps.Copy(values, changes)
	maps.DeleteFunc(values, func(_, value string) bool { return value == "" })
	text, err := render(values)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return renameio.WriteFile(path, []byte(text), 0o600, renameio.WithStaticPermissions(0o600))
}

// render writes only what reads back as it was. The library's own writer drops the zeros that lead a number.
func render(values map[string]string) (text string, _ error) {
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`, `$`, `\$`)
	for _, name := range slices.Sorted(maps.Keys(values)) {
		line := name + `="` + escape.Replace(values[name]) + `"`
		if back, _ := parse(line); back[name] != values[name] {
			return "", fmt.Errorf("%s has a quote or a backslash where it cannot be stored; check what was pasted", name)
		}
		text += line + "\n"
	}
	return text, nil
}

// read returns the settings in a file, which need not exist.
func read(path string) (map[string]string, error) {
	text, err := workspace.ReadText(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if values, ok := parse(text); ok {
		return values, nil
	}
	line := slices.IndexFunc(strings.Split(text, "\n"), func(line string) bool { _, ok := parse(line); return !ok })
	return nil, fmt.Errorf("%s line %d is not NAME=value; correct that line", path, line+1)
}

// parse drops the library's error, which quotes the text, tokens and all.
func parse(text string) (map[string]string, bool) {
	values, err := godotenv.Unmarshal(text + "\n")
	return values, err == nil
}
