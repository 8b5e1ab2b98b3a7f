package setup

import (
	"encoding/xml"
	"slices"
	"testing"
)

func TestLaunchAgentHoldsTextAsText(t *testing.T) {
	const odd = "</string><string>R&D's \"x\"\n"
	plist, _ := renderAgent(service{
		home: "/Users/R&D", args: []string{odd, "serve"},
		places: map[string]string{"PATH": odd}, settings: map[string]string{"GAFFER_TOKEN": odd},
	})
	var read struct {
		Args   []string `xml:"dict>array>string"`
		Values []string `xml:"dict>dict>string"`
	}
	if err := xml.Unmarshal([]byte(plist), &read); err != nil {
		t.Fatal(err)
	}
	if !slices.Equal(read.Args, []string{odd, "serve"}) || !slices.Equal(read.Values, []string{odd, odd}) {
		t.Errorf("read %q from\n%s", read, plist)
	}
}
