package main

import (
	"fmt"
	"os"
	"regexp"
)

// fillPage returns a Markdown file's text with each part in place of the paragraph after the line <!-- bench NAME -->.
func fillPage(file string, parts map[string]string) (string, error) {
	text, err := os.ReadFile(file)
	if err != nil {
		return "", err
	}
	page := string(text)
	for name, part := range parts {
		mark := "<!-- bench " + name + " -->"
		at := regexp.MustCompile(regexp.QuoteMeta(mark) + `\n\n((?:.+\n)+)`).FindStringSubmatchIndex(page)
		if at == nil {
			return "", fmt.Errorf("%s has no place for %s; add the line %s, a blank line and a paragraph to replace", file, name, mark)
		}
		page = page[:at[2]] + part + page[at[3]:]
	}
	return page, nil
}
