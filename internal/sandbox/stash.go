package sandbox

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/gaffer-mcp/gaffer/internal/proc"
)

// unstashScript saves each stash as a patch in the folder $1 before it tries to put it back.
const unstashScript = `for stash in $(git stash list --format=%H); do
	patch="$1/stash-$stash.patch"
	git stash show --patch --binary --include-untracked "$stash" >"$patch"
	if git stash apply --quiet "$stash" >/dev/null 2>&1; then
		rm "$patch"
		echo "gaffer: a stash lasts for one command, so its changes are back in the files" >&2
	else
		echo "gaffer: a stash lasts for one command, and this one no longer fits the files; it is saved as $patch" >&2
	fi
done`

// unstash rescues work that a command left in the stash, which is about to be thrown away.
func (c *cell) unstash(ctx context.Context, shelf string, stderr io.Writer) {
	if _, err := os.Lstat(filepath.Join(c.gitDir, "refs", "stash")); c.gitDir == "" || err != nil {
		return
	}
	rescue := proc.Command{Args: []string{"/bin/sh", "-c", unstashScript, "sh", shelf}, Dir: c.worktree, Stderr: stderr, Timeout: time.Minute}
	_, _ = c.run(context.WithoutCancel(ctx), rescue) // it tells stderr how it went
}
