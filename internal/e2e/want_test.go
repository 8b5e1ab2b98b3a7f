package e2e

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"

	"github.com/gaffer-mcp/gaffer/internal/rig"
)

// succeeded returns a value, and ends the test binary on an error that no test expects.
func succeeded[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func orFatal(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

// wantText fails the test unless text has each of the parts.
func wantText(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%.3000s", part, text)
		}
	}
}

func wantNoText(t *testing.T, text string, unwanted ...string) {
	t.Helper()
	for _, part := range unwanted {
		if strings.Contains(text, part) {
			t.Errorf("%q should not be in:\n%.3000s", part, text)
		}
	}
}

// wantExit fails the test unless a program ended with that code and printed each text.
func wantExit(t *testing.T, out rig.Output, code int, texts ...string) {
	t.Helper()
	if out.Code != code || slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(out.Stdout+out.Stderr, text) }) {
		t.Fatalf("want exit %d with %q, got %s", code, texts, out)
	}
}

func wantField(t *testing.T, result rig.Result, path string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(result.Str(path), part) {
			t.Fatalf("%s does not say %q in %s", path, part, result.Text)
		}
	}
}

func wantSame(t *testing.T, what string, want, got any) {
	t.Helper()
	if diff := gocmp.Diff(want, got); diff != "" {
		t.Fatalf("%s (-want +got):\n%s", what, diff)
	}
}

func onDisk(path ...string) bool {
	_, err := os.Lstat(filepath.Join(path...))
	return err == nil
}

func wantPresent(t *testing.T, present bool, paths ...string) {
	t.Helper()
	for _, path := range paths {
		if onDisk(path) != present {
			t.Fatalf("%s: present is %v, want %v", path, !present, present)
		}
	}
}

func wantNoFile(t *testing.T, pattern string) {
	t.Helper()
	if found, _ := filepath.Glob(pattern); len(found) > 0 {
		t.Errorf("something wrote %q", found)
	}
}
