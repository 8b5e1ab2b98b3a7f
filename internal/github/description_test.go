package github

import (
	"strings"
	"testing"
	"unicode/utf8"

	gh "github.com/google/go-github/v66/github"
)

func published(d description) description {
	return descriptionOf(&gh.PullRequest{Title: &d.title, Body: new(d.body())})
}

func TestAnUntouchedDescriptionIsReplacedWhole(t *testing.T) {
	got, want := published(description{}.with("Cart", "first")).with("Basket", "second"), description{}.with("Basket", "second")
	if got.title != want.title || got.body() != want.body() {
		t.Errorf("got %q and %q, want %q and %q", got.title, got.body(), want.title, want.body())
	}
}

func TestAPersonsWordsOutlastEachDelivery(t *testing.T) {
	for name, body := range map[string]string{"their own": "Mine", "half the marks": startMark + closeMark + "Mine", "long": strings.Repeat("é", 60_000) + "Mine"} {
		d := descriptionOf(&gh.PullRequest{Title: new("My title"), Body: &body})
		d = published(d.with("Cart", "first")).with("Basket", strings.Repeat("second\n", 10_000))
		got := d.body()
		if d.title != "My title" || !strings.HasSuffix(got, body) || strings.Contains(got, "first") ||
			!strings.Contains(got, "too long for GitHub") || utf8.RuneCountInString(got) > mostBody {
			t.Errorf("%s: got %q and %.200q", name, d.title, got)
		}
	}
}
