package sandbox

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/gaffer-mcp/gaffer/internal/proc"
)

func TestPrivateFilesAreOutOfSight(t *testing.T) {
	for name, open := range map[string]func(*studio){
		"by default":          func(*studio) {},
		"in a readable home":  func(s *studio) { s.Readable = []string{s.home} },
		"when listed as well": func(s *studio) { s.Readable = append([]string{s.home + "/.cargo"}, s.Hidden...) },
		"when PATH leads there": func(s *studio) {
			s.Env = []string{"PATH=/usr/bin:/bin:" + s.home + "/gaffer/rival/bin", "GOROOT=" + s.home}
		},
		"through a link": func(s *studio) {
			s.Readable = []string{s.TempDir() + "/link"}
			s.must(os.Symlink(s.home, s.Readable[0]))
		},
		"through a link that the agent planted": func(s *studio) {
			s.Readable = []string{s.Worktree + "/vendor"}
			s.must(os.Symlink(s.home+"/gaffer/rival", s.Readable[0]))
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newStudio(t)
			private := []string{"gaffer/rival/bin/plan", "gaffer/acme/shop/app.txt", ".gaffer/gaffer.db", ".gaffer/token", ".ssh/id_ed25519", ".cargo/credentials.toml", ".npmrc"}
			for i := range private {
				private[i] = s.home + "/" + private[i]
				s.write(private[i], "private\n")
			}
			s.write(s.home+"/.cargo/bin/tool", "toolchain\n")
			open(s)
			s.expect("one\ntoolchain", `cat app.txt ~/.cargo/bin/tool; cat "$@" 2>/dev/null || true`, private...)
		})
	}
}

func TestOnlyListedFoldersKeepWhatIsWritten(t *testing.T) {
	s := newStudio(t)
	s.Readable, s.Writable = []string{t.TempDir()}, []string{t.TempDir()}
	s.write(s.home+"/.cargo/bin/tool", "")
	for dir, kept := range map[string]bool{
		s.Worktree: true, s.Cache: true, s.Writable[0]: true,
		s.Readable[0]: false, s.home: false, s.home + "/.cargo/bin": false, s.home + "/gaffer/worktrees": false, s.repo: false, s.GitDir: false,
	} {
		s.sh(`echo >"$1/new"`, dir)
		if _, err := os.Stat(dir + "/new"); (err == nil) != kept {
			t.Errorf("a file written to %s: %v; want kept = %t", dir, err, kept)
		}
	}
	s.expect("0000000000000000", `test ! -w /usr/bin; test ! -w /; test ! -e /etc/shadow; sed -n 's/^CapEff:\s*//p' /proc/self/status`)
	s.expectFailure(`test -w /proc/sys/vm/swappiness`)

	s.ReadOnly = true
	s.expectFailure(`echo two >app.txt`)
	s.expect("one\nFirst", `cat app.txt; git log --format=%s`)
}

func TestLinkedFoldersWorkUnderEitherName(t *testing.T) {
	s := newStudio(t)
	link := t.TempDir() + "/code"
	s.must(os.Symlink(s.home+"/gaffer", link))
	s.Worktree = link + "/worktrees/T1"
	s.expect("one\none\nFirst", `cat "$1/app.txt" ~/gaffer/worktrees/T1/app.txt; git log --format=%s`, s.Worktree)
}

func TestUnsafeOrBrokenPoliciesAreRefused(t *testing.T) {
	for want, spoil := range map[string]func(*studio){
		"not absolute":            func(s *studio) { s.Readable = []string{"vendor"} },
		"create it or stop":       func(s *studio) { s.Writable = []string{s.home + "/missing"} },
		"because it holds":        func(s *studio) { s.Writable = []string{s.home} },
		"use a folder apart":      func(s *studio) { s.Hidden = []string{s.Worktree + "/state"} },
		"not told its git":        func(s *studio) { s.GitDir = "" },
		"no longer the checkout":  func(s *studio) { s.must(os.Remove(s.Worktree + "/.git")) },
		"is not a host; write it": func(s *studio) { s.Hosts = []string{"https://example.com"} },
	} {
		s := newStudio(t)
		spoil(s)
		_, _, err := Run(t.Context(), s.Policy, proc.Command{Args: []string{"true"}, Timeout: time.Minute})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
