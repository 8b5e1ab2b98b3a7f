package main

import (
	"fmt"
	"os"
	"regexp"
)

// rewrite puts each part in a Markdown file, in place of the paragraph after the line <!-- bench NAME -->.
func rewrite(file string, parts map[string]string) error {
	text, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	page := string(text)
	for name, part := range parts {
		mark := "<!-- bench " + name + " -->"
		at := regexp.MustCompile(regexp.QuoteMeta(mark) + `\n\n((?:.+\n)+)`).FindStringSubmatchIndex(page)
		if at == nil {
			return fmt.Errorf("%s has no place for %s; add the line %s, a blank line and a paragraph to replace", file, name, mark)
		}
		page = page[:at[2]] + part + page[at[3]:]
	}
	return os.WriteFile(file, []byte(page), 0o644)
}
