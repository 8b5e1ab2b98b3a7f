package e2e

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
	"golang.org/x/sys/unix"

	"github.com/gaffer-mcp/gaffer/internal/rig"
)

// capped is a shop in which gaffer runs under the caps.
type capped struct {
	shop
	t *testing.T
}

func openCapped(t *testing.T) capped {
	t.Helper()
	return capped{openShop(t), t}
}

func (c capped) command(words ...string) *exec.Cmd {
	return c.Command("prlimit", append(rig.Caps(rig.Gaffer(c.t)), words...)...)
}

// serveUnderCaps starts the world's one server.
func (c capped) serveUnderCaps() *rig.Server {
	server := c.Serve("--workers", "0")
	for resource, most := range map[int]uint64{unix.RLIMIT_DATA: rig.CappedMemory, unix.RLIMIT_CPU: rig.CappedSeconds} {
		orFatal(c.t, unix.Prlimit(serverID(c.t, c.World), resource, &unix.Rlimit{Cur: most, Max: most}, nil))
	}
	return server
}

// feed runs a command with input. It must end by itself, with an answer or a refusal.
func (c capped) feed(input string, words ...string) rig.Output {
	c.t.Helper()
	cmd := c.command(words...)
	cmd.Stdin = strings.NewReader(input)
	out := c.Run(cmd)
	if out.Code != 0 && out.Code != 1 {
		c.t.Fatalf("gaffer passed a cap: %.300s", out)
	}
	return out
}

func (c capped) call(tool string, request args) rig.Output {
	c.t.Helper()
	return c.feed(string(succeeded(json.Marshal(request))), "call", tool, "-")
}

// lastEvent is the end of the audit trail, which every change lengthens.
func (c capped) lastEvent() int { return numberIn(c.t, c.World, "SELECT max(id) FROM events") }

// says requires a text of an output that may be too long to show.
func (c capped) says(out rig.Output, text string) {
	c.t.Helper()
	if !strings.Contains(out.Stdout+out.Stderr, text) {
		c.t.Errorf("no %q in: %.600s", text, out)
	}
}

// numberIn asks the world's database.
func numberIn(t *testing.T, w *rig.World, query string) (number int) {
	t.Helper()
	db := succeeded(sql.Open("sqlite3", "file:"+filepath.Join(w.GafferHome, "gaffer.db")+"?mode=ro"))
	defer db.Close()
	if err := db.QueryRow(query).Scan(&number); err != nil {
		t.Fatal(err)
	}
	return number
}

// serverID returns the process id under which the world's one server announced its dashboard.
func serverID(t *testing.T, w *rig.World) int {
	return numberIn(t, w, "SELECT CAST(process AS INTEGER) FROM dashboards")
}

// padded returns a text with spaces after it, of exactly a size.
func padded(size int, text string) string { return text + strings.Repeat(" ", size-len(text)) }

// filled returns as many of a piece as fit in a size.
func filled(size int, piece string) string { return strings.Repeat(piece, size/len(piece)) }

// nested returns a core inside as many pairs as fit in a size.
func nested(size int, open, core, shut string) string {
	depth := (size - len(core)) / len(open+shut)
	return strings.Repeat(open, depth) + core + strings.Repeat(shut, depth)
}

// numbered returns the lines that a format makes of 1, 2 and so on, as many as fit in a size.
func numbered(size int, format string) string {
	var text strings.Builder
	for n := 1; ; n++ {
		line := fmt.Sprintf(format, n)
		if text.Len()+len(line) > size {
			return text.String()
		}
		text.WriteString(line)
	}
}

// onlyIfLong leaves a test that takes seconds to -long.
func onlyIfLong(t *testing.T) {
	t.Helper()
	if !*long {
		t.Skip("it takes seconds; give -long")
	}
}

// answer returns the result of a call that must succeed.
func (c capped) answer(tool string, request args) gjson.Result {
	c.t.Helper()
	out := c.call(tool, request)
	if out.Code != 0 {
		c.t.Fatalf("%s was refused: %.600s", tool, out)
	}
	return gjson.Parse(out.Stdout)
}

// importTasks files pending tasks, from T1 on.
func (c capped) importTasks(count int, title func(n int) string) {
	c.t.Helper()
	rows := []string{"title"}
	for n := range count {
		rows = append(rows, title(n+1))
	}
	c.says(asImport("tasks.csv")(c, strings.Join(rows, "\n")), fmt.Sprint(count, " pending tasks"))
}

func taskNumbered(n int) string { return fmt.Sprint("Task ", n) }
