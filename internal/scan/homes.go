package scan

import (
	"path"
	"slices"
	"strings"
)

const (
	// impersonalHome matches the home folders of examples and container images, which give nothing away.
	impersonalHome = `^/(home|Users)/(node|vscode|runner|circleci|ubuntu|vagrant|app|deploy|git|linuxbrew|you|me|user|username|name|example)$`
	// someonesHome matches a path in the home of anybody, on any machine. /home also
	// begins web routes, so there it takes a dot file or one of the usual folders.
	someonesHome = `(/Users/[a-z][\w.-]*)/[\w.]|(/home/[a-z][\w.-]*)/` +
		`(?:\.\w|(?i:clients?|code|desktop|dev|documents|downloads|git|go|projects?|repos|secrets?|src|work|workspace)\b)`
	// containerFile matches the files in which the superuser's home is the image's, not this machine's.
	containerFile = `(?i)(dockerfile|containerfile|compose[^/]*\.ya?ml$|devcontainer)`
	// beforePath matches an end of text after which a slash starts an absolute path,
	// and not the rest of a relative path, a URL, a route or a closing tag.
	beforePath = `(^|[^\pL\pN_.~/<})\]*@#%+-]|(^|\s)-[A-Za-z]|://|:-|\\[nrt])$`
	// restOfName matches a start of text that prolongs the folder's name.
	restOfName = `^\.?[\pL\pN_-]`
)

// homeFinder finds paths in the listed home folders, and in what looks like anybody else's.
type homeFinder struct{ listed, allow []string }

func newHomeFinder(homes, allow []string) homeFinder {
	f := homeFinder{allow: allow}
	for _, home := range homes {
		if home = path.Clean(home); f.personal(home) {
			f.listed = append(f.listed, home)
		}
	}
	return f
}

func (f homeFinder) personal(home string) bool {
	allowed := slices.ContainsFunc(f.allow, func(a string) bool { return strings.EqualFold(path.Clean(strings.TrimSpace(a)), home) })
	return path.IsAbs(home) && home != "/" && !allowed && !re(impersonalHome).MatchString(home)
}

func (f homeFinder) find(text, file string) []match {
	const glance = 8 // bytes that beforePath and restOfName need
	startsPath := func(at int) bool { return re(beforePath).MatchString(text[max(0, at-glance):at]) }
	var found []match
	if (strings.Contains(text, "/Users/") || strings.Contains(text, "/home/")) && !re(containerFile).MatchString(file) {
		for _, at := range re(someonesHome).FindAllStringSubmatchIndex(text, -1) {
			start, end := at[0], max(at[3], at[5])
			home := text[start:end]
			if !slices.Contains(f.listed, home) && f.personal(home) && startsPath(start) {
				found = append(found, match{start: start, end: end, kind: kindHome, what: home})
			}
		}
	}
	for _, home := range f.listed {
		if home[1:] == "root" && re(containerFile).MatchString(file) {
			continue
		}
		for start, end := range occurrences(text, home) {
			if startsPath(start) && !re(restOfName).MatchString(text[end:min(len(text), end+glance)]) {
				found = append(found, match{start: start, end: end, kind: kindHome, what: home})
			}
		}
	}
	return found
}
