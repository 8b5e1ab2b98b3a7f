package config

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/gaffer-mcp/gaffer/internal/limit"
)

// Check is a shell command whose exit code is proof. Its paths start at the top of the repository.
type Check struct {
	Name string `toml:"name,omitempty"`
	Run  string `toml:"run"`
	// Dir is where it runs, in place of the project's folder.
	Dir string `toml:"dir,omitempty"`
	// Paths are the files, folders and patterns that it depends on. With none, it depends on every file.
	Paths []string `toml:"paths,omitempty"`
	// Builds marks a check that makes files for later ones.
	Builds bool `toml:"builds,omitempty"`
	// Full keeps it for deliveries.
	Full bool `toml:"full,omitempty"`
	// JUnit is a pattern for the reports that it writes.
	JUnit   string    `toml:"junit,omitempty"`
	Timeout *Duration `toml:"timeout,omitempty"`
}

// Label returns what messages call the check.
func (c Check) Label() string { return cmp.Or(c.Name, limit.Clip(c.Run, 80)) }

// Line returns the command as it is shown, with the folder that it runs in.
func (c Check) Line(projectFolder string) string {
	if dir := cmp.Or(c.Dir, projectFolder); dir != "" {
		return c.Run + " # in " + dir
	}
	return c.Run
}

// Quick returns the checks that run at each commit.
func Quick(checks []Check) []Check {
	return slices.DeleteFunc(slices.Clone(checks), func(c Check) bool { return c.Full })
}

// Setup is a shell command that prepares a checkout. Its paths start at the top of the repository.
type Setup struct {
	Run string `toml:"run"`
	// Inputs are files, folders and patterns. While they are unchanged, the command is skipped.
	Inputs []string `toml:"inputs,omitempty"`
	// Creates are the ignored paths that it makes, written as in .gitignore. They are kept between runs.
	Creates []string `toml:"creates,omitempty"`
	// Rebuilt says that whatever else it makes, the checks make again.
	Rebuilt bool `toml:"rebuilt,omitempty"`
	// Dir is where it runs, in place of the project's folder.
	Dir string `toml:"dir,omitempty"`
}

// Created returns the paths that the set-up commands make.
func Created(setup []Setup) (paths []string) {
	for _, step := range setup {
		paths = append(paths, step.Creates...)
	}
	return paths
}

func validateSetup(steps []Setup) error {
	for i, setup := range steps {
		table := fmt.Sprintf("[[setup]] number %d", i+1)
		if strings.TrimSpace(setup.Run) == "" {
			return fmt.Errorf(`%s has no command; give it run = "..."`, table)
		}
		if err := cmp.Or(tidy(table, setup.Inputs), tidy(table, setup.Creates), tidyOne(table, &steps[i].Dir)); err != nil {
			return err
		}
	}
	return nil
}

func validateChecks(name string, checks []Check) error {
	for i, check := range checks {
		table := fmt.Sprintf("[[%s]] number %d", name, i+1)
		if strings.TrimSpace(check.Run) == "" {
			return fmt.Errorf(`%s has no command, so it could never fail; give it run = "..."`, table)
		}
		if err := cmp.Or(tidy(table, check.Paths), tidyOne(table, &checks[i].Dir), tidyOne(table, &checks[i].JUnit)); err != nil {
			return err
		}
		for _, pattern := range append([]string{check.JUnit}, check.Paths...) {
			if !doublestar.ValidatePattern(pattern) || strings.HasPrefix(pattern, "!") {
				return fmt.Errorf("%q in %s is no pattern; give a file, a folder, or one such as src/**/*.ts", pattern, table)
			}
		}
	}
	return limit.Count(name, checks, limit.Checks)
}

// tidy writes paths the way git does, so that ./web/ is web, and refuses one that leaves the repository.
func tidy(table string, paths []string) error {
	for i, typed := range paths {
		if !filepath.IsLocal(typed) {
			return fmt.Errorf("the path %q of %s is outside the repository; give one that starts at its top folder", typed, table)
		}
		paths[i] = path.Clean(typed)
	}
	return nil
}

// tidyOne is [tidy] for a path that may be absent.
func tidyOne(table string, typed *string) error {
	if *typed == "" {
		return nil
	}
	paths := []string{*typed}
	err := tidy(table, paths)
	*typed = paths[0]
	return err
}
