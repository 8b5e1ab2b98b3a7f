package sandbox

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/gaffer-mcp/gaffer/internal/disk"
	"github.com/gaffer-mcp/gaffer/internal/proc"
)

// Paths in these lists have white space between them, may hold wildcards, and need
// not exist. A relative one is in the user's home.
const (
	// toolchains are whole roots: the folders on PATH alone are mostly shims.
	toolchains = `.nvm .volta .bun/bin .deno/bin .pyenv .rustup .cargo/bin go/bin sdk/go* .rbenv .asdf .sdkman/candidates
		.local/share/fnm .local/share/mise .local/share/pipx .local/share/uv/python .local/share/uv/tools`

	// credentials stay hidden even inside a readable folder.
	credentials = `.cargo/credentials* .nvm/versions/node/*/etc/npmrc .npmrc .pypirc .netrc .git-credentials
		.m2/settings.xml .gradle/gradle.properties .gem/credentials .ssh .gnupg .aws .docker .kube
		.config/gh .config/gcloud .config/pip .claude/.credentials.json .claude.json ` + globalNpmrc

	globalNpmrc = `/etc/npmrc /usr/etc/npmrc /usr/local/etc/npmrc /opt/homebrew/etc/npmrc`
)

// rootSettings name a toolchain's root.
const rootSettings = `GOROOT JAVA_HOME RUSTUP_HOME PYENV_ROOT NVM_DIR VIRTUAL_ENV CONDA_PREFIX`

// expand returns the existing paths of a list.
func expand(list, home string) []string {
	var paths []string
	for pattern := range strings.FieldsSeq(list) {
		if !filepath.IsAbs(pattern) {
			pattern = filepath.Join(disk.EscapeGlob(home), pattern)
		}
		matches, _ := filepath.Glob(pattern) // the patterns are well formed
		paths = append(paths, matches...)
	}
	return paths
}

// showDefaults shows the system, the toolchains and the certificates that they trust.
func (v *view) showDefaults(home string, settings []string) {
	paths := expand(systemPaths+" "+toolchains, home)
	for name := range strings.FieldsSeq(rootSettings + " " + trustSettings) {
		paths = append(paths, filepath.SplitList(proc.Lookup(settings, name))...)
	}
	for _, dir := range filepath.SplitList(proc.Lookup(settings, "PATH")) {
		// People also put folders such as ~/Downloads on PATH.
		if slices.Contains([]string{"bin", "sbin", "shims"}, filepath.Base(dir)) {
			paths = append(paths, dir)
		}
	}
	isHidden := func(path string) bool {
		return slices.ContainsFunc(v.rules, func(r rule) bool { return r.access == hidden && disk.Under(r.path, path) })
	}
	realHome := resolved(home)
	for _, path := range paths {
		if target := resolved(path); !isHidden(path) && !isHidden(target) && target != realHome && target != "/" {
			_ = v.add(path, readable) // a setting may name what is not there
		}
	}
	for _, path := range expand(credentials, home) {
		v.hide(path)
	}
}
