package e2e

import (
	"archive/zip"
	"bytes"
	"debug/buildinfo"
	"debug/elf"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/gaffer-mcp/gaffer/internal/fake"
	"github.com/gaffer-mcp/gaffer/internal/rig"
)

const (
	ownModule      = "github.com/gaffer-mcp/gaffer"
	releaseVersion = "0.9.9"
)

// developer runs a command that must succeed with the developer's own
// environment, and so with their build cache, and returns its output.
func developer(t *testing.T, dir string, settings []string, command ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "env", append(settings, command...)...)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", command, err, out)
	}
	return strings.TrimSpace(string(out))
}

func compilesAfresh(t *testing.T, allowed bool) {
	t.Helper()
	if !allowed {
		t.Skip("compiles gaffer afresh; needs -long")
	}
}

// taggedCopy returns a new repository with this checkout's files as they are now, tagged as a release.
func taggedCopy(t *testing.T) rig.Folder {
	t.Helper()
	repo := rig.New(t).Repo("source")
	repo.Git("--work-tree", succeeded(filepath.Abs("../..")), "add", "--all")
	repo.Git("commit", "--message", "Release")
	repo.Git("reset", "--hard")
	repo.Git("tag", "v"+releaseVersion)
	return repo
}

// wantWorkingInstall has a newcomer try the gaffer in a folder of their home.
func wantWorkingInstall(t *testing.T, w *rig.World, folder string) {
	t.Helper()
	program := filepath.Join(w.Home, folder, "gaffer")
	wantExit(t, w.Run(w.Command(program, "version")), 0, "gaffer v"+releaseVersion+"\n")
	wantExit(t, w.Run(w.With(desktopPath).Command(program, "demo")), 0, "Merged acme-corp/shop/sprint-001")

	wantExit(t, w.Run(w.Command(program, "install")), 0)
	wantExit(t, w.Run(w.Command(program, "doctor")), 0, "ok    plugin")
	model := fake.NewModel(t)
	model.On("START", fake.Call("mcp__plugin_gaffer_gaffer__onboard_client", args{"client": "acme", "project": "shop"}), fake.Say("Done."))
	w.Claude(rig.Claude{Model: model, UserSettings: true}, "START")
	wantExit(t, w.Run(w.Command(program, "status")), 0, "acme/shop")
}

// emptyHome is a world with no file and none of gaffer's settings.
func emptyHome(t *testing.T) *rig.World {
	t.Helper()
	w := rig.New(t).With("GAFFER_HOME=", "SOURCE_ROOT_BASE=")
	wantExit(t, w.Run(w.Command("rm", ".gitconfig")), 0)
	return w
}

func TestShipped(t *testing.T) {
	t.Parallel()
	compilesAfresh(t, *long)
	source := taggedCopy(t)
	developer(t, source.Path, nil, "ln", "-s", succeeded(filepath.Abs("../../.tools")))
	developer(t, source.Path, nil, "scripts/release")
	dist := filepath.Join(source.Path, "dist")
	name := "gaffer_" + releaseVersion + "_" + runtime.GOOS + "_" + runtime.GOARCH
	if got, want := developer(t, dist, nil, "shasum", "-c", name+".sha256"), name+".tar.gz: OK\n"+name+".mcpb: OK"; got != want {
		t.Errorf("the checksums say %s", got)
	}

	t.Run("archive", func(t *testing.T) {
		w := emptyHome(t)
		wantExit(t, w.Run(w.Command("tar", "-xzf", filepath.Join(dist, name+".tar.gz"))), 0)
		unpacked := w.Folder(filepath.Join(w.Home, name))
		for _, file := range []string{"LICENSE", "README.md", "docs/install.md"} {
			if unpacked.Read(file) != source.Read(file) {
				t.Errorf("%s is not the repository's", file)
			}
		}
		wantPortable(t, unpacked, source.Path)
		wantWorkingInstall(t, w, name)
	})

	t.Run("bundle", func(t *testing.T) {
		w := emptyHome(t)
		bundle := succeeded(zip.OpenReader(filepath.Join(dist, name+".mcpb")))
		defer bundle.Close()
		// Claude Desktop drops the files' modes, and so does this.
		unpacked := w.Folder(filepath.Join(w.Home, "Claude Extensions", "gaffer"))
		for _, file := range []string{"manifest.json", "gaffer", "LICENSE", "NOTICES"} {
			unpacked.Write(file, string(succeeded(fs.ReadFile(bundle, file))))
		}
		manifest := gjson.Parse(unpacked.Read("manifest.json"))
		if got := manifest.Get("[version,compatibility.platforms.0]").Raw; got != `["`+releaseVersion+`","`+runtime.GOOS+`"]` {
			t.Errorf("the manifest's version and platform are %s", got)
		}
		server := w.In("/").With(desktopPath).Command(manifest.Get("server.mcp_config.command").String())
		for _, word := range manifest.Get("server.mcp_config.args").Array() {
			server.Args = append(server.Args, strings.ReplaceAll(word.String(), "${__dirname}", unpacked.Path))
		}
		signAsTold(t, w, w.Connect(rig.Client{}, server))
	})
}

// wantPortable checks that a release has a notice for each module in it, and nothing of the machine that built it.
func wantPortable(t *testing.T, release rig.Folder, source string) {
	t.Helper()
	program, notices := release.Read("gaffer"), release.Read("NOTICES")
	for _, module := range succeeded(buildinfo.Read(strings.NewReader(program))).Deps {
		if !strings.Contains(notices, "= "+module.Path+"@"+module.Version+" ") {
			t.Errorf("there is no notice for %s", module.Path)
		}
	}
	for path := range strings.Lines(developer(t, source, nil, "go", "env", "GOMOD", "GOMODCACHE", "GOCACHE")) {
		if path = strings.TrimSuffix(strings.TrimSpace(path), "go.mod"); strings.Contains(program, path) {
			t.Errorf("the program holds the path %s", path)
		}
	}
	if runtime.GOOS == "linux" {
		if needed := succeeded(succeeded(elf.NewFile(strings.NewReader(program))).ImportedLibraries()); len(needed) > 0 {
			t.Errorf("the program needs %s", needed)
		}
	}
}

func TestShippedByGoInstall(t *testing.T) {
	t.Parallel()
	compilesAfresh(t, *long)
	source, w := taggedCopy(t), emptyHome(t)
	// The made-up version stays out of the developer's module cache, which serves the libraries.
	// With -trimpath, what an earlier run compiled is found again.
	developer(t, source.Path, nil, "go", "mod", "download")
	developer(t, w.Home, []string{
		"GOBIN=" + filepath.Join(w.Home, "bin"), "GOMODCACHE=" + t.TempDir(), "GOFLAGS=-trimpath -modcacherw",
		"GOPROXY=file://" + developer(t, source.Path, nil, "go", "env", "GOMODCACHE") + "/cache/download", "GONOPROXY=" + ownModule, "GOSUMDB=off",
		"GIT_ALLOW_PROTOCOL=file", "GIT_CONFIG_COUNT=1",
		"GIT_CONFIG_KEY_0=url.file://" + source.Path + ".insteadOf", "GIT_CONFIG_VALUE_0=https://" + ownModule,
	}, "go", "install", ownModule+"/cmd/gaffer@latest")
	wantWorkingInstall(t, w, "bin")
}

func TestShippedSourceRefusesToBuildWithoutCgo(t *testing.T) {
	t.Parallel()
	compilesAfresh(t, *long)
	build := exec.CommandContext(t.Context(), "env", "CGO_ENABLED=0", "go", "build", "-o", os.DevNull, ownModule+"/cmd/gaffer")
	if out, err := build.CombinedOutput(); err == nil || !bytes.Contains(out, []byte("install a C compiler (gcc or clang) and set CGO_ENABLED=1")) {
		t.Errorf("want a failure that says what is needed, got %v: %s", err, out)
	}
}

func TestShippedSourceCompilesForMacOS(t *testing.T) {
	t.Parallel()
	compilesAfresh(t, *long)
	// There is no C compiler for macOS here, so the file that demands one is left out.
	w := rig.New(t)
	w.Folder(w.Home).Write("overlay.json", `{"Replace": {"state/nocgo.go": ""}}`)
	developer(t, "../..", []string{"GOOS=darwin", "GOARCH=arm64", "CGO_ENABLED=0"}, "go", "build", "-overlay", filepath.Join(w.Home, "overlay.json"), "./...")
}
