package scan

import (
	"path"
	"slices"
	"strings"
)

const (
	// impersonalHome matches the home folders of examples and container images, which give nothing away.
	impersonalHome = `^/(home|Users)/(node|vscode|you)$`
	// containerFile matches the files in which the superuser's home is the image's, not this machine's.
	containerFile = `(?i)(dockerfile|containerfile|compose[^/]*\.ya?ml$|devcontainer)`
	// beforePath matches an end of text after which a slash starts an absolute path,
	// and not the rest of a relative path, a URL, a route or a closing tag.
	beforePath = `(^|[^\pL\pN_.~/<})\]*@#%+-]|(^|\s)-[A-Za-z]|://|:-|\\[nrt])$`
	// restOfName matches a start of text that prolongs the folder's name.
	restOfName = `^\.?[\pL\pN_-]`
)

// homeFinder finds paths in the listed home folders.
type homeFinder []string

func newHomeFinder(homes, allow []string) homeFinder {
	var f homeFinder
	for _, home := range homes {
		home = path.Clean(home)
		allowed := slices.ContainsFunc(allow, func(a string) bool {
			return strings.EqualFold(path.Clean(strings.TrimSpace(a)), home)
		})
		if path.IsAbs(home) && home != "/" && !allowed && !re(impersonalHome).MatchString(home) {
			f = append(f, home)
		}
	}
	return f
}

func (f homeFinder) find(text, file string) []match {
	const glance = 8 // bytes that beforePath and restOfName need
	var found []match
	for _, home := range f {
		if home[1:] == "root" && re(containerFile).MatchString(file) {
			continue
		}
		for end := 0; ; {
			i := strings.Index(text[end:], home)
			if i < 0 {
				break
			}
			start := end + i
			end = start + len(home)
			if re(beforePath).MatchString(text[max(0, start-glance):start]) &&
				!re(restOfName).MatchString(text[end:min(len(text), end+glance)]) {
				found = append(found, match{start: start, end: end, kind: kindHome, what: home})
			}
		}
	}
	return found
}
