package browser

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/chromedp/chromedp"
)

// Candidates returns the programs that may be the browser: the one that is set, or else the usual ones.
func Candidates(setting string) []string {
	if setting != "" {
		return []string{setting}
	}
	return []string{
		"chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome",
		"/Applications/Chromium.app/Contents/MacOS/Chromium",
		"/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
	}
}

// find returns the path of the first of the [Candidates] that exists.
func find(setting string) (path string, err error) {
	for _, name := range Candidates(setting) {
		if path, err = exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	if setting != "" {
		return "", fmt.Errorf("the browser that is set cannot be run (%w); correct the setting or remove it", err)
	}
	return "", errors.New("there is no Chromium or Chrome on PATH; install one (on Debian, apt-get install chromium) or set chromium in config.toml")
}

type chromium struct {
	program  string
	scratch  string // takes all that it writes
	confined bool
}

// launch starts the browser behind the fence, and drives it over a pipe. The
// context that it returns opens tabs, and ends if the browser dies.
func (c chromium) launch(ctx context.Context, f *fence) (_ context.Context, quit func(), _ error) {
	proxy, closeProxy, err := f.serve(ctx)
	if err != nil {
		return nil, nil, err
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(c.program),
		chromedp.UserDataDir(filepath.Join(c.scratch, "profile")),
		chromedp.NoInheritEnv,
		chromedp.Env("PATH="+os.Getenv("PATH"), "HOME="+c.scratch, "TMPDIR="+c.scratch),
		chromedp.DisableGPU,
		chromedp.Flag("no-sandbox", c.confined || os.Geteuid() == 0),
		chromedp.Flag("disable-component-update", true),
		chromedp.Flag("lang", "en-US"),

		// Left alone, Chromium would skip the proxy for all of loopback, for UDP and for name look-ups.
		chromedp.ProxyServer(proxy),
		chromedp.Flag("proxy-bypass-list", fmt.Sprintf("<-loopback>;localhost:%[1]s;127.0.0.1:%[1]s;[::1]:%[1]s", f.appPort)),
		chromedp.Flag("disable-quic", true),
		chromedp.Flag("webrtc-ip-handling-policy", "disable_non_proxied_udp"),
		chromedp.Flag("force-webrtc-ip-handling-policy", "disable_non_proxied_udp"),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1, EXCLUDE ::1"),
	)
	ctx, kill := chromedp.NewExecAllocator(ctx, options...)
	ctx, disconnect := chromedp.NewContext(ctx, chromedp.WithLogf(func(string, ...any) {}))
	quit = func() {
		disconnect()
		kill()
		closeProxy()
	}
	if _, err := chromedp.Targets(ctx); err != nil {
		quit()
		return nil, nil, fmt.Errorf("%s did not start: %w", c.program, err)
	}
	return ctx, quit, nil
}
