package sandbox

import (
	"fmt"
	"slices"
	"strings"
)

// safeKeys are the git settings that say how to read the repository and who is
// at work, with * for any subsection. None of them holds a token.
const safeKeys = `core.repositoryformatversion extensions.objectformat core.filemode core.symlinks core.ignorecase
	core.precomposeunicode core.autocrlf core.eol core.sparsecheckout core.sparsecheckoutcone core.hookspath
	user.name user.email init.defaultbranch remote.*.url remote.*.fetch branch.*.remote branch.*.merge`

// safeConfig returns a git configuration file with only the safe ones of the settings.
func safeConfig(settings []string) string {
	quote := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace
	safe := strings.Fields(safeKeys)
	var file strings.Builder
	// A stash needs an author. The user's own comes later, and so counts.
	file.WriteString("[user]\nname = gaffer\nemail = gaffer@localhost\n[gc]\nauto = 0\n")
	for _, entry := range settings {
		key, value, hasValue := strings.Cut(entry, "\n")
		if !hasValue {
			value = "true"
		}
		section, name, _ := strings.Cut(key, ".")
		header := section
		if dot := strings.LastIndexByte(name, '.'); dot >= 0 {
			header = section + ` "` + quote(name[:dot]) + `"`
			name = name[dot+1:]
			key = section + ".*." + name
		}
		if slices.Contains(safe, key) {
			fmt.Fprintf(&file, "[%s]\n%s = \"%s\"\n", header, name, quote(withoutLogins(value)))
		}
	}
	return file.String()
}
