package sandbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/gaffer-mcp/gaffer/internal/egress"
	"github.com/gaffer-mcp/gaffer/internal/proc"
)

// systemPaths take from /etc only what programs need: root can read its keys.
const systemPaths = `/usr /bin /sbin /lib /lib32 /lib64 /opt /nix/store /home/linuxbrew/.linuxbrew /sys/devices/system/cpu
	/etc/alternatives /etc/ld.so.cache /etc/passwd /etc/group /etc/hosts /etc/services /etc/protocols /etc/mime.types
	/etc/localtime /etc/os-release /etc/debian_version /etc/fonts /etc/chromium.d /etc/java* /etc/python3* /etc/php
	/etc/ssl/certs /etc/ssl/cert.pem /etc/ssl/openssl.cnf /etc/ca-certificates /etc/crypto-policies
	/etc/pki/ca-trust /etc/pki/tls/certs /etc/pki/tls/cert.pem`

const remedy = "bubblewrap needs user namespaces, so allow them for it: in AppArmor on Ubuntu, or in a container's security options"

const (
	// ownFolder holds gaffer's things inside the sandbox.
	ownFolder = "/run/gaffer"
	// proxyPort is above the ports that the system gives out and those that projects like.
	proxyPort = 61080
)

// borrowedAt returns where the real objects appear. Their own path may be
// covered by the throwaway git directory.
func borrowedAt(string) string { return ownFolder + "/objects" }

func (c *cell) run(ctx context.Context, command proc.Command) (int, error) {
	bwrap, err := exec.LookPath("bwrap")
	if err != nil {
		return -1, errors.New("the sandbox needs bubblewrap, which is not installed; get it with `sudo apt-get install bubblewrap` or your system's like")
	}
	self, err := os.Executable()
	if err != nil {
		return -1, err
	}
	mounts, err := c.mounts()
	if err != nil {
		return -1, err
	}
	socket := &net.UnixAddr{Net: "unixgram", Name: filepath.Join(c.scratch, "relay")}
	door, err := net.ListenUnixgram(socket.Net, socket)
	if err != nil {
		return -1, err
	}
	defer os.Remove(socket.Name)

	local := c.hosts.localPorts()
	addresses := []string{"127.0.0.1:" + strconv.Itoa(proxyPort)}
	for _, e := range local {
		addresses = append(addresses, strings.Replace(e.Address(), "localhost", "127.0.0.1", 1))
	}
	// The environment goes in as arguments, so that none of it acts on bubblewrap itself.
	var settings []string
	for _, setting := range slices.Concat(c.env, []string{"TMPDIR=/tmp"}, proxySettings(proxyPort)) {
		name, value, _ := strings.Cut(setting, "=")
		settings = append(settings, "--setenv", name, value)
	}
	command.Args = slices.Concat(
		[]string{bwrap, "--unshare-all", "--die-with-parent", "--cap-drop", "ALL", "--hostname", "localhost", "--chdir", command.Dir},
		// Root may change the kernel's settings even with no capabilities.
		[]string{"--dev", "/dev", "--proc", "/proc", "--ro-bind", "/proc/sys", "/proc/sys"},
		[]string{"--ro-bind", self, ownFolder + "/gaffer", "--ro-bind", socket.Name, ownFolder + "/relay"},
		mounts, settings,
		[]string{"--", ownFolder + "/gaffer", RelayCommand, ownFolder + "/relay", strings.Join(addresses, " ")}, command.Args,
	)
	command.Dir, command.Env, command.Sweep = "/", nil, true

	serving, stop := context.WithCancel(ctx)
	defer stop()
	entered := make(chan bool, 1)
	go func() { entered <- c.serve(serving, door, local) }()

	// bubblewrap dies with the thread that started it, so that one has to stay.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	exit, err := command.Run(ctx)
	_, _ = door.WriteToUnix([]byte{0}, socket) // ends the wait, if the relay never called
	if !<-entered && err == nil {
		return -1, errors.New("the sandbox did not start; the command's output says why")
	}
	return exit, err
}

// serve waits for the relay's listeners and starts to answer on them. It
// reports whether they came. Nothing else ever passes the door.
func (c *cell) serve(ctx context.Context, door *net.UnixConn, local []egress.Endpoint) bool {
	defer door.Close()
	control := make([]byte, syscall.CmsgSpace(4*(1+len(local))))
	_, n, _, _, err := door.ReadMsgUnix(make([]byte, 1), control)
	if err != nil {
		return false
	}
	messages, err := syscall.ParseSocketControlMessage(control[:n])
	if err != nil || len(messages) != 1 {
		return false
	}
	descriptors, err := syscall.ParseUnixRights(&messages[0])
	for i, descriptor := range descriptors {
		file := os.NewFile(uintptr(descriptor), "listener")
		listener, failure := net.FileListener(file)
		err = errors.Join(err, failure, file.Close())
		if failure == nil && i == 0 {
			go c.proxy.Serve(ctx, listener)
		} else if failure == nil {
			go c.proxy.Forward(ctx, listener, local[i-1])
		}
	}
	return err == nil
}

// mounts returns the view as arguments for bubblewrap.
func (c *cell) mounts() ([]string, error) {
	var args []string
	sealed := []string{"--remount-ro", "/"}
	rules := c.view.effective()
	for _, r := range rules {
		source := cmp.Or(r.source, r.path)
		switch r.access {
		case blank:
			args = append(args, "--tmpfs", r.path)
		case readable:
			args = append(args, "--ro-bind", source, r.path)
		case writable:
			args = append(args, "--bind", source, r.path)
		case hidden:
			switch info, err := os.Stat(r.path); {
			case err != nil: // nothing to hide
			case info.IsDir():
				args = append(args, "--tmpfs", r.path)
				sealed = append(sealed, "--remount-ro", r.path)
			default:
				empty := filepath.Join(c.scratch, "empty")
				if err := os.WriteFile(empty, nil, 0o600); err != nil {
					return nil, fmt.Errorf("hiding %s: %w", r.path, err)
				}
				args = append(args, "--ro-bind", empty, r.path)
			}
		}
	}
	var made []string
	for _, name := range slices.Sorted(maps.Keys(c.view.links)) {
		if !ruleFor(rules, name).shows() && !withinAny(name, made) {
			args = append(args, "--symlink", c.view.links[name], name)
			made = append(made, name)
		}
	}
	return append(args, sealed...), nil
}
