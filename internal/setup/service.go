package setup

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/gaffer-mcp/gaffer/internal/claude"
	"github.com/gaffer-mcp/gaffer/internal/config"
	"github.com/gaffer-mcp/gaffer/internal/proc"
	"github.com/gaffer-mcp/gaffer/internal/sandbox"
	"github.com/gaffer-mcp/gaffer/internal/shell"
	"github.com/gaffer-mcp/gaffer/internal/words"
	"github.com/gaffer-mcp/gaffer/internal/workspace"
)

// serviceMark tells the files that gaffer wrote from a person's own.
const serviceMark = "Written by gaffer service install, which replaces any edits."

// serverSettings match the variables that a server reads for itself. Any of them may hold a secret.
const serverSettings = `GAFFER_TOKEN AUTOPILOT_* ORCHESTRATOR_MODEL *_AGENT_MODEL
	LINEAR_* SLACK_* GITHUB_TOKEN GITHUB_REPO GITHUB_API_URL GITHUB_WEBHOOK_SECRET`

// A service is gaffer serve as it would run in this shell.
type service struct {
	home config.Home
	args []string
	// places say where things are. Settings are for the owner's eyes only.
	places, settings map[string]string
}

// A manager is the system's keeper of services.
type manager struct {
	// definition is the file that it reads, and private one that only that file names, if any.
	definition, private string
	render              func(service) (definition, private string)
	// unload may fail, since nothing need be running.
	unload, load [][]string
	// advice is said once the service is installed.
	advice string
}

func (s Setup) manager() (manager, error) {
	if runtime.GOOS == "darwin" {
		return launchd(s.Home)
	}
	return systemd(s.Home)
}

// InstallService has the system run gaffer serve with these arguments from each login on, and starts it now.
func (s Setup) InstallService(ctx context.Context, args ...string) error {
	m, err := s.manager()
	if err != nil {
		return err
	}
	if _, err := m.installed(); err != nil {
		return err
	}
	server, err := s.service(args)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(s.Home.Runs(), 0o700); err != nil {
		return err
	}
	definition, private := m.render(server)
	if err := workspace.Replace(m.definition, []byte(definition)); err != nil {
		return err
	}
	// Only a definition with no secret in it is made readable, as systemd expects.
	if m.private != "" {
		if err := errors.Join(workspace.Replace(m.private, []byte(private)), os.Chmod(m.private, 0o600), os.Chmod(m.definition, 0o644)); err != nil {
			return err
		}
	}
	s.Say("Wrote %s, with this shell's PATH.", m.definition)
	if names := slices.Sorted(maps.Keys(server.settings)); len(names) > 0 {
		s.Say("Kept for it, where only you can read them: %s.", words.Join(names))
	}
	_ = runAll(ctx, m.unload)
	if err := runAll(ctx, m.load); err != nil {
		s.Say("It is not started, because of %v\nIn a login session, run:\n%s", err, script(m.load))
	} else {
		s.Say("Started it.")
	}
	s.Say("%s", m.advice)
	return nil
}

// UninstallService stops the service, and removes what InstallService wrote.
func (s Setup) UninstallService(ctx context.Context) error {
	m, err := s.manager()
	if err != nil {
		return err
	}
	if installed, err := m.installed(); err != nil {
		return err
	} else if !installed {
		s.Say("No service is installed.")
		return nil
	}
	if err := runAll(ctx, m.unload); err != nil {
		s.Say("It is not stopped, because of %v\nIf it is running, run in a login session:\n%s", err, script(m.unload))
	}
	if err := errors.Join(removeFile(m.definition), removeFile(m.private)); err != nil {
		return err
	}
	s.Say("Removed %s. gaffer's data is kept.", m.definition)
	return nil
}

func (m manager) installed() (bool, error) {
	text, err := workspace.ReadText(m.definition)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return false, nil
	case err == nil && !strings.Contains(text, serviceMark):
		return false, fmt.Errorf("%s was not written by gaffer; move it away first", m.definition)
	}
	return true, err
}

func (s Setup) service(args []string) (server service, err error) {
	folders := slices.DeleteFunc(filepath.SplitList(os.Getenv("PATH")), func(dir string) bool { return !filepath.IsAbs(dir) })
	server = service{
		home: s.Home, args: append([]string{s.Program.Path, "serve"}, args...),
		places: map[string]string{"PATH": strings.Join(folders, ":")}, settings: proc.Pick(os.Environ(), serverSettings),
	}
	maps.Copy(server.places, s.Program.Env)
	if os.Getenv("GAFFER_CLAUDE_BIN") != "" {
		if server.places["GAFFER_CLAUDE_BIN"], err = claude.Find(); err != nil {
			return server, err
		}
	}
	maps.Copy(server.settings, claude.Variables(os.Environ()))
	maps.Copy(server.settings, sandbox.Variables(os.Environ()))
	maps.DeleteFunc(server.settings, func(name, _ string) bool { return !syntax.ValidName(name) })
	// The service starts in another folder.
	for _, name := range []string{"AUTOPILOT_WORKING_DIR", "CLAUDE_CONFIG_DIR", "GOOGLE_APPLICATION_CREDENTIALS"} {
		if path, ok := server.settings[name]; ok {
			if server.settings[name], err = config.Expand(path); err != nil {
				return server, err
			}
		}
	}
	return server, nil
}

func runAll(ctx context.Context, commands [][]string) error {
	for _, command := range commands {
		if _, err := output(ctx, os.Environ(), command...); err != nil {
			return err
		}
	}
	return nil
}

// script returns commands as a person would type them.
func script(commands [][]string) string {
	var lines []string
	for _, command := range commands {
		lines = append(lines, "  "+shell.Line(command...))
	}
	return strings.Join(lines, "\n")
}
