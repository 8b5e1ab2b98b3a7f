package scan

import (
	"bytes"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// files maps paths to content; the content gone deletes the file.
type files map[string]string

const gone = "\x00gone"

type repo struct {
	*testing.T
	dir string
}

func newRepo(t *testing.T) repo {
	r := repo{t, t.TempDir()}
	r.git("init", "-q", "-b", "main", "--template=")
	return r
}

func (r repo) git(args ...string) *bytes.Buffer {
	r.Helper()
	var out, complaint bytes.Buffer
	cmd := exec.Command("git", append([]string{"-c", "user.name=test", "-c", "user.email=test@example.com"}, args...)...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = r.dir, &out, &complaint
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1"}
	if err := cmd.Run(); err != nil {
		r.Fatalf("git %v: %v\n%s", args, err, &complaint)
	}
	return &out
}

func (r repo) commit(message string, changes files) string {
	r.Helper()
	for name, content := range changes {
		path := filepath.Join(r.dir, name)
		err := os.MkdirAll(filepath.Dir(path), 0o755)
		if content == gone {
			err = os.Remove(path)
		} else if err == nil {
			err = os.WriteFile(path, []byte(content), 0o644)
		}
		if err != nil {
			r.Fatal(err)
		}
	}
	r.git("add", "-A")
	r.git("commit", "-q", "--allow-empty", "-m", message)
	return strings.TrimSpace(r.git("rev-parse", "HEAD").String())
}

// diff returns git's patch for making the changes to a repository that holds before.
func diff(t *testing.T, before, changes files) *bytes.Buffer {
	r := newRepo(t)
	from, to := r.commit("before", before), r.commit("after", changes)
	return r.git(append(append([]string{"diff-tree"}, DiffFlags()...), from, to)...)
}

const (
	alphanumerics = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
	base64Digits  = alphanumerics + "+/"
)

func random(seed uint64, alphabet string, n int) string {
	rng := rand.New(rand.NewPCG(seed, 0))
	out := make([]byte, n)
	for i := range out {
		out[i] = alphabet[rng.IntN(len(alphabet))]
	}
	return string(out)
}

// Secrets are put together at run time, so that this repository passes its own scan.

func githubToken(seed uint64) string { return "ghp" + "_" + random(seed, alphanumerics, 36) }

func privateKey(seed uint64) string {
	const label = " RSA PRIVATE" + " KEY-----\n"
	var body strings.Builder
	for line := range uint64(25) {
		body.WriteString(random(seed*100+line, base64Digits, 64) + "\n")
	}
	return "-----BEGIN" + label + body.String() + "-----END" + label
}
