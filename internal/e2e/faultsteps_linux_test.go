package e2e

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/gaffer-mcp/gaffer/internal/rig"
)

// A stepFault makes one step of a command fail.
type stepFault struct {
	name string
	// says matches the words of a clear refusal.
	says string
	// run runs the command with the fault, and reports whether the command came to that step.
	run func() (out rig.Output, met bool)
}

// faultKinds each list the steps of one kind that a drill's command takes.
var faultKinds = map[string]func(*drill) []stepFault{
	"git calls":             (*drill).gitFaults,
	"database writes":       (*drill).databaseFaults,
	"file writes once":      func(d *drill) []stepFault { return d.fileFaults("error=EIO:when=%d") },
	"file writes lastingly": func(d *drill) []stepFault { return d.fileFaults("error=ENOSPC:when=%d+") },
	"kills at file writes":  func(d *drill) []stepFault { return d.fileFaults("signal=KILL:when=%d") },
	"full disk":             (*drill).diskFaults,
}

const onFire = "the disk is on fire"

// failingGit notes each call, and fails those from the FIRST to the LAST.
const failingGit = `#!/bin/sh
echo "$*" >>"$CALLS"
n=0
while read -r _; do n=$((n + 1)); done <"$CALLS"
[ $n -lt "$FIRST" ] || [ $n -gt "$LAST" ] && exec "$REAL_GIT" "$@"
echo "fatal: ` + onFire + `" >&2
exit 128
`

func (d *drill) gitFaults() (faults []stepFault) {
	git, err := exec.LookPath("git")
	if err != nil {
		d.t.Fatal(err)
	}
	bin := d.Folder(filepath.Join(d.Home, "fatal"))
	run := func(first, last int) (rig.Output, []string) {
		bin.Write("git", failingGit)
		bin.Write("calls", "")
		defer d.mustRun("rm", "-r", bin.Path)
		out := d.play("sh", "-c", `PATH=$0:$PATH CALLS=$0/calls exec env "$@"`, bin.Path,
			"REAL_GIT="+git, fmt.Sprint("FIRST=", first), fmt.Sprint("LAST=", last))
		return out, slices.Collect(strings.Lines(bin.Read("calls")))
	}
	_, calls := run(0, 0)
	options := regexp.MustCompile(`^(-c \S+ |--\S+ )*`)
	for i, call := range calls {
		for how, last := range []int{i + 1, 1000} {
			name := fmt.Sprintf("call %d, git %.30s, %s", i+1, options.ReplaceAllString(strings.TrimSpace(call), ""), howLong[how])
			faults = append(faults, stepFault{name, onFire, func() (rig.Output, bool) {
				out, calls := run(i+1, last)
				return out, len(calls) > i
			}})
		}
	}
	return faults
}

var howLong = []string{"once", "lastingly"}

// databaseFaults fails each write of a row as a full disk does, ending its transaction. A failed write leaves no
// count behind, so it is known by its place in the faultless order. A lasting fault also fails all that depart from that order.
func (d *drill) databaseFaults() (faults []stepFault) {
	run := func(when string) (out rig.Output, writes []string) {
		var undo []string
		d.withDatabase(d.t, func(db *sql.DB) {
			tables := sqlText(d.t, db, "SELECT name FROM pragma_table_list WHERE type = 'table' AND name NOT LIKE 'sqlite%'")
			var script strings.Builder
			script.WriteString("CREATE TABLE fault_log (n INTEGER PRIMARY KEY, what);")
			fmt.Fprintf(&script, "CREATE TRIGGER fault AFTER INSERT ON fault_log WHEN %s BEGIN SELECT RAISE(ROLLBACK, '%s'); END;", when, onFire)
			for table := range strings.FieldsSeq(tables) {
				for _, verb := range []string{"INSERT", "UPDATE", "DELETE"} {
					fmt.Fprintf(&script, "CREATE TRIGGER fault_%s_%s BEFORE %[1]s ON %[2]s BEGIN INSERT INTO fault_log (what) VALUES ('%[1]s %[2]s'); END;", verb, table)
					undo = append(undo, fmt.Sprintf("DROP TRIGGER IF EXISTS fault_%s_%s;", verb, table))
				}
			}
			d.transact(db, script.String())
		})
		out = d.play()
		d.withDatabase(d.t, func(db *sql.DB) {
			writes = strings.FieldsFunc(sqlText(d.t, db, "SELECT what FROM fault_log"), func(r rune) bool { return r == '\n' })
			d.transact(db, strings.Join(undo, "")+"DROP TABLE fault_log;")
		})
		return out, writes
	}
	_, writes := run("FALSE")
	order, _ := json.Marshal(writes)
	for i, write := range writes {
		for how, when := range []string{
			fmt.Sprintf("new.n = %d AND new.what = '%s'", i+1, write),
			fmt.Sprintf("new.n > %d OR new.what <> '%s' ->> (new.n - 1)", i, order),
		} {
			// A job that cannot store its result has no way to say why.
			faults = append(faults, stepFault{fmt.Sprintf("write %d, %s, %s", i+1, write, howLong[how]), onFire + "|ended without a result", func() (rig.Output, bool) {
				out, done := run(when)
				return out, !slices.Equal(done, writes)
			}})
		}
	}
	return faults
}

func (d *drill) transact(db *sql.DB, script string) {
	if _, err := db.ExecContext(d.t.Context(), "BEGIN;"+script+"COMMIT"); err != nil {
		d.t.Fatal(err)
	}
}

// writeFailed is how Go, SQLite and git tell of a failed write or a killed child. git often leaves out the reason.
const writeFailed = `(?i)input/output|I/O|space|full|killed|signal 9|unable to (write|create)|could(n't| not) (write|set)|cannot update|without a result`

// fileWrite is a thread's nth use of a system call on a path.
type fileWrite struct {
	call, path string
	n          int
}

// fileFaults has strace fail each system call by which gaffer, its job or git changes a file, or kill the caller there.
// Files with random names cannot be singled out, so they are left to diskFaults.
func (d *drill) fileFaults(injection string) (faults []stepFault) {
	log := d.Folder(d.t.TempDir())
	strace := []string{"strace", "--follow-forks", "--quiet=all", "--decode-fds=path", "--string-limit=0", "--output=" + filepath.Join(log.Path, "trace")}
	trace := func() []fileWrite {
		d.rewind()
		d.play(append(strace, "--seccomp-bpf", "--trace=/^(write|pwrite64|f(data)?sync|rename|mkdir|symlink)")...)
		return d.fileWrites(log.Read("trace"))
	}
	first, second := trace(), trace()
	for _, write := range first {
		if !slices.ContainsFunc(second, func(w fileWrite) bool { return w.path == write.path }) {
			continue
		}
		fault := write.call + ":" + fmt.Sprintf(injection, write.n)
		command := slices.Concat(strace, []string{"--trace=" + write.call, "--trace-path=" + write.path, "--inject=" + fault})
		if !strings.Contains(fault, "KILL") { // the filter is much faster, but lets no signal through
			command = append(command, "--seccomp-bpf")
		}
		faults = append(faults, stepFault{strings.TrimPrefix(write.path, d.Home) + ", " + fault, writeFailed, func() (rig.Output, bool) {
			out := d.play(command...)
			return out, strings.Contains(log.Read("trace"), "INJECTED") || strings.Contains(log.Read("trace"), "killed by SIGKILL")
		}})
	}
	return faults
}

// fileWrites reads a trace. SQLite writes each page in two calls, so of those it keeps one in sixteen.
func (d *drill) fileWrites(trace string) (writes []fileWrite) {
	// The path is that of a descriptor, or the first that is named, or the last for a file that gaffer puts in place.
	line := regexp.MustCompile(`(?m)^(\d+) +(?:(renameat2?|symlinkat)\(.*"(.+)"|(\w+)\((?:\d+<(/.*?)>|(?:AT_FDCWD.*?, )?"(.+?)"))`)
	counts := map[string]int{}
	for _, match := range line.FindAllStringSubmatch(trace, -1) {
		write := fileWrite{call: match[2] + match[4], path: match[3] + match[5] + match[6]}
		key := match[1] + write.call + write.path
		counts[key]++
		write.n = counts[key]
		outside := filepath.IsAbs(write.path) && !strings.HasPrefix(write.path, d.Home) || strings.Contains(write.path, "/objects/")
		if !outside && (write.call != "pwrite64" || write.n%16 == 1) && !slices.Contains(writes, write) {
			writes = append(writes, write)
		}
	}
	return writes
}

// smallDisk runs a command while a folder is a tmpfs, which has room for only so many more pages or files.
const smallDisk = `set -e
folder=$1 unit=$2 room=$3
shift 3
real=$(mktemp -d)
mount --bind "$folder" "$real"
mount -t tmpfs small "$folder"
cp -a "$real/." "$folder"
case $unit in
pages) mount -o remount,nr_blocks=$(($(stat -f -c '%b - %f' "$folder") + room)) "$folder" ;;
files) mount -o remount,nr_inodes=$(($(stat -f -c '%c - %d' "$folder") + room)) "$folder" ;;
esac
code=0
"$@" || code=$?
find "$real" -mindepth 1 -delete
cp -a "$folder/." "$real"
exit $code`

// diskFaults gives gaffer's home, and then the repository, more and more room, up to what the command needs.
func (d *drill) diskFaults() (faults []stepFault) {
	for _, folder := range []string{d.GafferHome, d.repo.Path} {
		for _, unit := range []string{"pages", "files"} {
			run := func(room int) rig.Output {
				return d.play("unshare", "--user", "--map-root-user", "--mount", "sh", "-c", smallDisk, "sh", folder, unit, fmt.Sprint(room))
			}
			// Doubling finds a room that is enough.
			enough := 1
			for d.rewind(); run(enough-1).Code != 0; d.rewind() {
				if enough *= 2; enough > 4096 {
					d.t.Fatalf("no room is enough: %s", run(enough))
				}
			}
			for room := 0; room < enough-1; room += 1 + room/16 {
				name := fmt.Sprintf("%s, room for %d %s", filepath.Base(folder), room, unit)
				faults = append(faults, stepFault{name, "(?i)no space left|disk is full", func() (rig.Output, bool) { return run(room), true }})
			}
		}
	}
	return faults
}
