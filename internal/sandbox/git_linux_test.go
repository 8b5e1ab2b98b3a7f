package sandbox

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gaffer-mcp/gaffer/internal/git"
	"github.com/gaffer-mcp/gaffer/internal/proc"
)

func (s *studio) contents(dir string) map[string]string {
	files := map[string]string{}
	s.must(filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		text, _ := os.ReadFile(path)
		files[path] = string(text)
		return err
	}))
	return files
}

func inEachKindOfCheckout(t *testing.T, test func(*studio)) {
	t.Run("worktree", func(t *testing.T) { test(newStudio(t)) })
	t.Run("main checkout", func(t *testing.T) {
		s := newStudio(t)
		s.Worktree, s.GitDir = s.repo, s.repo+"/.git"
		test(s)
	})
}

func TestGitWorksAndNothingReachesTheRealDirectory(t *testing.T) {
	inEachKindOfCheckout(t, func(s *studio) {
		s.git(s.repo, "tag", "-am", "One", "v1")
		s.git(s.repo, "remote", "add", "origin", "https://ann:hush@example.com/shop.git")
		s.git(s.repo, "config", "http.extraHeader", "Authorization: hush")
		s.Readable = []string{s.repo}
		before := s.contents(s.repo + "/.git")

		s.expect(strings.TrimSpace(s.git(s.Worktree, "branch", "--show-current")), `git branch --show-current; git status --short`)
		s.expect("v1\nhttps://example.com/shop.git", `git describe; git remote get-url origin; ! grep -rs hush "$1"`, s.repo+"/.git")
		s.expect("app.txt\nSecond Ann \"A\" Lee", `echo two >>app.txt; git diff --name-only; git add .; git commit -qm Second; git log -1 --format='%s %an'`)
		s.expect("First\n M app.txt", `git log --format=%s; git status --short`)
		s.expect("", `git config core.hooksPath .husky/_; git update-ref -d refs/tags/v1; echo >"$(git rev-parse --git-dir)/config"`)
		s.expectFailure(`touch "$(cat "$(git rev-parse --git-path objects/info/alternates)")/new"`)
		s.expectFailure(`mv .git elsewhere`)
		s.expectFailure(`echo 'gitdir: elsewhere' >.git`)
		s.expectFailure(`rm -rf .git`)

		if diff := cmp.Diff(before, s.contents(s.repo+"/.git")); diff != "" {
			s.Errorf("the real git directory changed:\n%s", diff)
		}
		if status := s.git(s.Worktree, "status", "--short"); status != " M app.txt\n" {
			s.Errorf("status outside is %q", status)
		}
	})
}

func TestAPreCommitHookSeesTheFilesStaged(t *testing.T) {
	inEachKindOfCheckout(t, func(s *studio) {
		// These are the git commands that lint-staged runs around a formatter.
		s.write(s.repo+"/.git/hooks/pre-commit", `#!/bin/sh -e
git diff --staged --name-only
git stash store --quiet --message backup "$(git stash create)"
echo formatted >new.txt; git add new.txt
git stash drop --quiet`)
		s.write(s.Worktree+"/new.txt", "raw\n")
		repo := git.Repo{Dir: s.Worktree, GitDir: s.GitDir}
		s.must(repo.Staged(s.Context(), nil, func(index string) error {
			if got := s.run(proc.Command{Args: []string{"git", "hook", "run", "pre-commit"}, Env: []string{index}}); got.exit != 0 || got.output != "new.txt" {
				s.Errorf("got %+v", got)
			}
			return nil
		}))
		s.expect("formatted\n?? new.txt", `cat new.txt; git status --short`)
	})
}

func TestHooksRunFromWhereverTheUserKeepsThem(t *testing.T) {
	s := newStudio(t)
	s.write(s.repo+"/scripts/lint", "#!/bin/sh\necho linked")
	s.must(os.Symlink("../../scripts/lint", s.repo+"/.git/hooks/pre-commit"))
	s.expect("linked", `git hook run pre-commit`)

	s.write(os.Getenv("HOME")+"/hooks/pre-commit", "#!/bin/sh\necho shared")
	s.git(s.repo, "config", "core.hooksPath", "~/hooks")
	s.expect("shared", `git hook run pre-commit`)
}

func TestStashedWorkIsNotLost(t *testing.T) {
	s := newStudio(t)
	s.expect("gaffer: a stash lasts for one command, so its changes are back in the files", `echo two >app.txt; echo new >new.txt; git stash -qu`)
	s.expect("two\nnew", `cat app.txt new.txt`)

	_, patch, _ := strings.Cut(s.sh(`git stash -q; echo three >app.txt`).output, "saved as ")
	s.expect("three\n+two", `cat app.txt; grep two "$1"`, patch)
}

func TestUnusualRepositories(t *testing.T) {
	for name, create := range map[string]func(s *studio, dir string){
		"detached": func(s *studio, dir string) {
			s.git(s.repo, "clone", "-q", ".", dir)
			s.git(dir, "checkout", "-q", "--detach")
		},
		"shallow":   func(s *studio, dir string) { s.git(s.repo, "clone", "-q", "--depth=1", "--no-local", ".", dir) },
		"borrowing": func(s *studio, dir string) { s.git(s.repo, "clone", "-q", "--shared", ".", dir) },
		"split index": func(s *studio, dir string) {
			s.git(s.repo, "clone", "-q", ".", dir)
			s.git(dir, "update-index", "--split-index")
		},
		"without commit": func(s *studio, dir string) { s.git(dir, "init", "-q") },
		"SHA-256": func(s *studio, dir string) {
			s.git(dir, "init", "-q", "--object-format=sha256")
			s.git(dir, "-c", "user.name=Ann", "-c", "user.email=ann@example.com", "commit", "-qm", "First", "--allow-empty")
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newStudio(t)
			s.git(s.repo, "commit", "-qm", "Second", "--allow-empty")
			s.Worktree = t.TempDir()
			s.GitDir = s.Worktree + "/.git"
			create(s, s.Worktree)
			want := s.git(s.Worktree, "status", "--short", "--branch") + s.git(s.Worktree, "log", "--all", "--format=%H")
			s.expect(strings.TrimSpace(want), `git status --short --branch; git log --all --format=%H`)
		})
	}
}
