package browser_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/gaffer-mcp/gaffer/internal/browser"
)

// The test binary is also the app under test, and the process that Run needs to itself.
func TestMain(m *testing.M) {
	switch os.Args[len(os.Args)-1] {
	case "app":
		serveApp()
	case "daemon":
		daemon := exec.Command("sleep", "600")
		daemon.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
		check(daemon.Start())
		fmt.Println(daemon.Process.Pid)
	case "run":
		var order browser.Order
		check(json.NewDecoder(os.Stdin).Decode(&order))
		ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
		result, err := browser.Run(ctx, order)
		stop()
		check(err)
		check(json.NewEncoder(os.Stdout).Encode(result))
	default:
		m.Run()
	}
}

func check(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// serveApp serves its folder, and a few answers that files cannot give.
func serveApp() {
	http.Handle("/", http.FileServer(http.Dir(".")))
	http.HandleFunc("/status/{code}", func(w http.ResponseWriter, r *http.Request) {
		code, _ := strconv.Atoi(r.PathValue("code"))
		fmt.Println("answered", code)
		http.Error(w, http.StatusText(code), code)
	})
	http.HandleFunc("/redirect", func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, r.FormValue("to"), http.StatusFound)
	})
	http.HandleFunc("/never", func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	http.HandleFunc("/drop", func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	check(http.ListenAndServe("127.0.0.1:"+os.Getenv("PORT"), nil))
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newOrder(t *testing.T) browser.Order {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	defer listener.Close()
	return browser.Order{Screenshots: t.TempDir(), App: browser.App{
		Command: `"$SELF" app`, Dir: t.TempDir(), Port: listener.Addr().(*net.TCPAddr).Port,
		Env: []string{"SELF=" + must(os.Executable()), "PATH=" + os.Getenv("PATH")},
	}}
}

func writeFile(t *testing.T, order browser.Order, name, text string) {
	if err := os.WriteFile(filepath.Join(order.App.Dir, name), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

// start hands the order to a process of its own. finish also checks that it left nothing behind.
func start(t *testing.T, order browser.Order, env ...string) (_ *os.Process, finish func() (browser.Result, string)) {
	temp := must(os.MkdirTemp("", "ui")) // short, for Chromium's sockets
	t.Cleanup(func() { os.RemoveAll(temp) })
	var stdout, stderr bytes.Buffer
	cmd := exec.Command(must(os.Executable()), "run")
	cmd.Env = append([]string{"PATH=" + os.Getenv("PATH"), "TMPDIR=" + temp}, env...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = bytes.NewReader(must(json.Marshal(order))), &stdout, &stderr
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	return cmd.Process, func() (result browser.Result, refusal string) {
		if cmd.Wait() == nil {
			check(json.Unmarshal(stdout.Bytes(), &result))
		}
		if left := must(os.ReadDir(temp)); len(left) > 0 {
			t.Errorf("files are left: %v", left)
		}
		if bytes.Contains(must(exec.Command("ps", "-Aww", "-o", "args").Output()), []byte(temp+"/")) {
			t.Error("a process of Chromium is left")
		}
		return result, stderr.String()
	}
}

func run(t *testing.T, order browser.Order, env ...string) browser.Result {
	_, finish := start(t, order, env...)
	result, refusal := finish()
	if refusal != "" {
		t.Fatal(refusal)
	}
	return result
}

type (
	step  = browser.Step
	steps = []browser.Step
)

// story is a page, the steps after going to it, and the step that fails and why, if one does.
type story struct {
	name, size, page string
	steps            steps
	fails            int
	why              string
}

func tell(t *testing.T, order browser.Order, stories []story, env ...string) browser.Result {
	for i, s := range stories {
		name := strconv.Itoa(i) + ".html"
		writeFile(t, order, name, `<!doctype html><meta charset=utf-8><meta name=viewport content="width=device-width">`+s.page)
		order.Scenarios = append(order.Scenarios, browser.Scenario{Name: s.name, Size: s.size, Steps: append(steps{{Do: "go", URL: "/" + name}}, s.steps...)})
	}
	result := run(t, order, env...)
	if len(result.Outcomes) != len(stories) {
		t.Fatalf("got %+v", result)
	}
	for i, s := range stories {
		got := result.Outcomes[i]
		if got.Passed != (s.why == "") || s.fails != 0 && got.Step != s.fails || !strings.Contains(got.Why, s.why) {
			t.Errorf("%s: passed %v, step %d: %s\nwant step %d: %s\n%s", s.name, got.Passed, got.Step, got.Why, s.fails, s.why, got.Outline)
		}
		if len(got.Screenshots) == 0 {
			t.Errorf("%s: no screenshot", s.name)
		}
	}
	return result
}

func say(w http.ResponseWriter, text string) {
	w.Header().Set("Access-Control-Allow-Origin", "*")
	_, _ = io.WriteString(w, text)
}
