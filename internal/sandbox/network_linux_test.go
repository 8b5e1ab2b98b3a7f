package sandbox

import (
	"slices"
	"strings"
	"testing"
)

func TestOnlyListedServersAnswer(t *testing.T) {
	s := newStudio(t)
	listed, _ := newSite(t)
	unlisted, visits := newSite(t)
	s.Hosts = []string{"localhost:" + listed, "127.0.0.1:" + listed}

	for _, way := range []string{"", "--noproxy ''", "--noproxy '' --proxytunnel"} {
		s.expect("hello", `curl -sSf `+way+` "http://localhost:$1"`, listed)
		got := s.sh(`curl -sSf `+way+` "http://localhost:$1"`, unlisted)
		if got.exit == 0 || way != "" && !slices.Equal(got.refused, []string{"localhost:" + unlisted}) {
			t.Errorf("curl %s to an unlisted server: %+v", way, got)
		}
	}
	if visits.Load() != 0 {
		t.Error("the unlisted server was reached")
	}
	s.expect("hello", `exec 3<>"/dev/tcp/127.0.0.1/$1"; printf 'GET / HTTP/1.0\r\n\r\n' >&3; tail -1 <&3`, listed)
	if got := s.sh(`curl -sS --noproxy '' "http://localhost:$1"`, unlisted); !strings.Contains(got.output, "a person can add it") {
		t.Errorf("the refusal reads %q", got.output)
	}
}

func TestACommandHasALoopbackOfItsOwn(t *testing.T) {
	taken, _ := newSite(t)
	newStudio(t).expect("one", `python3 -m http.server -b 127.0.0.1 "$1" >/dev/null 2>&1 &
		for _ in {1..300}; do curl -s "http://localhost:$1/app.txt" && break; sleep 0.05; done`, taken)
}

func TestTheMachinesMirrorStandsInForItsRegistry(t *testing.T) {
	s := newStudio(t)
	mirror, _ := newSite(t)
	t.Setenv("GOPROXY", "")
	s.write(s.home+"/.config/go/env", "GOPROXY=http://localhost:"+mirror+",direct\n")
	s.expectFailure(`curl -sS "${GOPROXY%,*}"`)
	s.Registries = true
	s.expect("hello", `curl -sS "${GOPROXY%,*}"`)
}
