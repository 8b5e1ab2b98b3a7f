package web

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"
)

func TestDescriptionHasEveryRouteAndNoOther(t *testing.T) {
	var document struct {
		Paths map[string]map[string]any `yaml:"paths"`
	}
	if err := yaml.Unmarshal(description, &document); err != nil {
		t.Fatal(err)
	}
	var described []string
	for path, methods := range document.Paths {
		for method := range methods {
			described = append(described, strings.ToUpper(method)+" "+path)
		}
	}
	slices.Sort(described)
	if served := slices.Sorted(maps.Keys(API{}.routes())); !slices.Equal(described, served) {
		t.Errorf("described: %q\nserved:    %q", described, served)
	}
}

func TestAddressStaysOnLoopback(t *testing.T) {
	for _, c := range []struct {
		host, port, want string
		noted            bool
	}{
		{"", "", "127.0.0.1:3456", false},
		{"localhost", "4000", "localhost:4000", false},
		{"::1", " 4000 ", "[::1]:4000", false},
		{"0.0.0.0", "4000", "127.0.0.1:4000", true},
		{"", "http", "", false},
		{"", "65536", "", false},
	} {
		t.Setenv("AUTOPILOT_HOST", c.host)
		t.Setenv("AUTOPILOT_PORT", c.port)
		got, err := Address()
		noted := strings.Contains(strings.Join(Unhonoured(), "\n"), "AUTOPILOT_HOST")
		if got != c.want || (err != nil) != (c.want == "") || noted != c.noted {
			t.Errorf("host %q and port %q give %q, %v, with a note: %t", c.host, c.port, got, err, noted)
		}
	}
}
