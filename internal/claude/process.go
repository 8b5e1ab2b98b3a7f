package claude

import (
	"io"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/gaffer-mcp/gaffer/internal/proc"
)

// grace is how long an interrupted claude has to report its cost and save its session.
const grace = 3 * time.Second

// keptError is how many bytes of a failed claude's last words are shown.
const keptError = 900

// process is a running claude.
type process struct {
	identity string
	cmd      *exec.Cmd
	stdout   *os.File
	stderr   proc.Tail
	stopping chan struct{}
	stopOnce sync.Once
	gone     chan struct{} // closed once the whole family has ended
}

func start(args []string, dir string, env []string, input string) (*process, error) {
	stdout, writeEnd, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer writeEnd.Close()
	p := &process{cmd: exec.Command(args[0], args[1:]...), stdout: stdout, stopping: make(chan struct{}), gone: make(chan struct{})}
	p.stderr.Most = keptError
	p.cmd.Dir, p.cmd.Env, p.cmd.SysProcAttr = dir, env, attributes()
	p.cmd.Stdin, p.cmd.Stdout, p.cmd.Stderr = strings.NewReader(input), writeEnd, &p.stderr
	p.cmd.WaitDelay = time.Second

	started, exited := make(chan error), make(chan struct{})
	go func() {
		runtime.LockOSThread() // Linux signals the child when this thread ends, not the process
		defer runtime.UnlockOSThread()
		err := p.cmd.Start()
		if err == nil {
			p.identity = proc.Identify(p.cmd.Process.Pid)
		}
		if started <- err; err == nil {
			_ = p.cmd.Wait() // ProcessState says how it went
			close(exited)
		}
	}()
	if err := <-started; err != nil {
		stdout.Close()
		return nil, err
	}
	go p.supervise(exited)
	return p, nil
}

func (p *process) supervise(exited <-chan struct{}) {
	// claude gives each shell a session of its own, so its process group is not enough.
	family := proc.Family{p.cmd.Process.Pid: p.identity}
	var impatient <-chan time.Time
	for stopping, census := p.stopping, time.Tick(time.Second); ; {
		select {
		case <-census:
			family.Census()
		case <-stopping:
			family.Census()
			_ = p.cmd.Process.Signal(syscall.SIGINT) // it may just have ended
			stopping, impatient = nil, time.After(grace)
		case <-impatient:
			family.Kill()
		case <-exited:
			family.Kill()
			close(p.gone)
			p.hurry()
			<-p.stopping
			time.AfterFunc(grace, func() { p.stdout.Close() })
			return
		}
	}
}

// hurry keeps a read from waiting on a stray process that still holds the pipe.
func (p *process) hurry() {
	_ = p.stdout.SetReadDeadline(time.Now().Add(time.Second)) // fails only if the pipe is closed
}

// Read reads claude's output, which ends only once its family has.
func (p *process) Read(b []byte) (int, error) {
	select {
	case <-p.gone:
		p.hurry()
	default:
	}
	n, err := p.stdout.Read(b)
	if err != nil {
		<-p.gone
		return n, io.EOF
	}
	return n, nil
}

func (p *process) stop() { p.stopOnce.Do(func() { close(p.stopping) }) }

func (p *process) exit() exit {
	status, _ := p.cmd.ProcessState.Sys().(syscall.WaitStatus)
	return exit{
		terminated: status.Signal() == syscall.SIGTERM || status.ExitStatus() == 128+int(syscall.SIGTERM),
		clean:      p.cmd.ProcessState.Success(),
		message:    strings.TrimSuffix(p.cmd.ProcessState.String()+": "+p.stderr.String(), ": "),
	}
}

func (p *process) close() {
	p.stop()
	<-p.gone
	p.stdout.Close()
}
