package browser

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"slices"
	"strconv"
	"syscall"
	"time"

	"github.com/gaffer-mcp/gaffer/internal/proc"
)

// appLife is a backstop: the run's end is what stops the app.
const appLife = 24 * time.Hour

// App is the program under test.
type App struct {
	// Command is for the shell. It stays in the foreground, and serves HTTP on localhost at $PORT.
	Command string `json:"command"`
	Dir     string `json:"dir"`
	// Env is the whole environment but for PORT.
	Env  []string `json:"env,omitempty"`
	Port int      `json:"port"`
	// Ready is the path, / by default, that answers with a status below 500 once the app has started.
	Ready string `json:"ready,omitempty"`
	// StartLimit is how long that may take. The default is a minute.
	StartLimit time.Duration `json:"start_limit,omitempty"`
}

func (a App) validate() error {
	switch {
	case blank(a.Command):
		return errors.New("the app has no command; give one that serves it on $PORT")
	case a.Port < 1 || a.Port > 65535:
		return fmt.Errorf("the app's port is %d; give one from 1 to 65535", a.Port)
	}
	if err := validatePath(cmp.Or(a.Ready, "/")); err != nil {
		return fmt.Errorf("the app's ready path: %w", err)
	}
	return nil
}

type runningApp struct {
	App
	cancel context.CancelFunc
	ended  chan struct{}
	// why and output may be read once ended is closed.
	why    error
	output proc.Tail
}

func (a App) start(ctx context.Context) *runningApp {
	ctx, cancel := context.WithCancel(ctx)
	r := &runningApp{App: a, cancel: cancel, ended: make(chan struct{})}
	if portHeld(a.Port) {
		r.why = fmt.Errorf("another program holds port %d, and would be tested in the app's place; stop it", a.Port)
		close(r.ended)
		return r
	}
	go func() {
		defer close(r.ended)
		exit, err := proc.Command{
			Args: []string{"/bin/sh", "-c", a.Command}, Dir: a.Dir,
			Env:    append(slices.Clone(a.Env), "PORT="+strconv.Itoa(a.Port)),
			Stdout: &r.output, Stderr: &r.output, Timeout: appLife, Sweep: true,
		}.Run(ctx)
		r.why = cmp.Or(err, fmt.Errorf("the app exited with code %d before it answered; its command must keep serving on $PORT, in the foreground", exit))
	}()
	return r
}

// portHeld tries each address, as some systems let a specific one be bound beside the wildcard.
func portHeld(port int) bool {
	return slices.ContainsFunc([]string{"127.0.0.1", "::1", ""}, func(host string) bool {
		listener, err := net.Listen("tcp", net.JoinHostPort(host, strconv.Itoa(port)))
		if err == nil {
			listener.Close()
		}
		return errors.Is(err, syscall.EADDRINUSE)
	})
}

// await returns nil once the app answers, or else why it did not.
func (r *runningApp) await(ctx context.Context) error {
	patience, path := cmp.Or(r.StartLimit, defaultStartLimit), cmp.Or(r.Ready, "/")
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	last := "no answer"
	err := proc.Await(ctx, r.ended, func() (bool, error) {
		select {
		case <-r.ended:
			return false, r.why
		default:
		}
		status := cmp.Or(r.ask(ctx, "127.0.0.1", path), r.ask(ctx, "::1", path))
		if status != 0 {
			last = "status " + strconv.Itoa(status)
		}
		return status != 0 && status < http.StatusInternalServerError, nil
	})
	if err != nil && ctx.Err() != nil {
		return fmt.Errorf("the app was not ready within %s (%s at %s on port %d); it must listen on $PORT", patience, last, path, r.Port)
	}
	return err
}

// ask returns the status of the path, or 0. It uses no proxy and follows no redirect.
func (r *runningApp) ask(ctx context.Context, address, path string) int {
	port := strconv.Itoa(r.Port)
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+net.JoinHostPort(address, port)+path, nil)
	if err != nil {
		return 0
	}
	request.Host = "localhost:" + port
	response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request)
	if err != nil {
		return 0
	}
	response.Body.Close()
	return response.StatusCode
}

// stop ends the app and returns the end of its output.
func (r *runningApp) stop() string {
	r.cancel()
	<-r.ended
	return r.output.String()
}
