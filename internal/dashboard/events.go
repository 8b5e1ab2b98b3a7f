package dashboard

import (
	"io"
	"net/http"
	"time"

	"github.com/gaffer-mcp/gaffer/state"
)

const (
	// glance is how often the audit trail is looked at, since any process may add to it.
	glance = time.Second
	// heartbeat is how often a page is drawn again regardless. An edited file or a worker's death leaves no event.
	heartbeat = 15 * time.Second
)

// events tells a page when to draw itself again, for as long as its login lasts.
func (d dashboard) events(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "text/event-stream")
	var seen state.PulseRow
	var told time.Time
	for ticks := time.Tick(glance); ; {
		admitted, _ := d.admits(r) // the page that is drawn next says what is wrong
		pulse, err := d.DB.Pulse(r.Context())
		if !admitted || pulse != seen || time.Since(told) >= heartbeat {
			seen, told = pulse, time.Now()
			_, _ = io.WriteString(w, "data: changed\n\n") // Flush reports the same failure
		}
		if http.NewResponseController(w).Flush() != nil || !admitted || err != nil {
			return
		}
		select {
		case <-ticks:
		case <-r.Context().Done():
			return
		}
	}
}
