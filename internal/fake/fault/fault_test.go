package fault

import (
	"net/http"
	"net/http/httptest"
	"testing"
	"testing/synctest"
)

func TestEachHeldRequestWaitsForItsOwnRelease(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var faults Injector
		served := make(chan string, 2)
		service := faults.Wrap("shop", http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { served <- r.URL.Path }), nil)
		hold := func(path string) (release func()) {
			come, release := faults.Hold(path)
			go service.ServeHTTP(httptest.NewRecorder(), httptest.NewRequestWithContext(t.Context(), http.MethodGet, path, nil))
			<-come
			return release
		}
		defer hold("/first")()
		hold("/second")()
		synctest.Wait()
		if len(served) != 1 || <-served != "/second" {
			t.Error("releasing the second request did not let it, and it alone, go on")
		}
	})
}
