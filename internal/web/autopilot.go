package web

import (
	"cmp"
	"fmt"
	"net"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/gaffer-mcp/gaffer/internal/egress"
)

// Address returns where to listen when no address is given: the Autopilot
// Server's port, and its host if that is this machine alone.
func Address() (string, error) {
	host, port := os.Getenv("AUTOPILOT_HOST"), cmp.Or(strings.TrimSpace(os.Getenv("AUTOPILOT_PORT")), "3456")
	if _, err := strconv.ParseUint(port, 10, 16); err != nil {
		return "", fmt.Errorf("AUTOPILOT_PORT is %.20q, which is not a port number; correct or unset it", port)
	}
	if !egress.Loopback(host) {
		host = "127.0.0.1"
	}
	return net.JoinHostPort(host, port), nil
}

// Unhonoured names each of the Autopilot Server's settings that is set and has no effect, with the reason.
func Unhonoured() (notes []string) {
	const ownReviews = "gaffer launches its own reviewers, and sends code to no other company's model"
	for name, reason := range map[string]string{
		"AUTOPILOT_HOST":               "gaffer listens on loopback only; use a tunnel to reach it from elsewhere",
		"AUTOPILOT_DATA_DIR":           "gaffer keeps its state in GAFFER_HOME; gaffer import takes the queue.json in that folder",
		"AUTOPILOT_DEV_MODE":           "gaffer always checks tokens and signatures",
		"AUTOPILOT_MULTI_MODEL_REVIEW": ownReviews,
		"AUTOPILOT_REVIEW_MODELS":      ownReviews,
	} {
		// A switch that is off, like a loopback host, asks for what gaffer does anyway.
		if value := os.Getenv(name); !slices.Contains([]string{"", "0", "false", "no"}, strings.ToLower(value)) && !egress.Loopback(value) {
			notes = append(notes, name+" is ignored: "+reason)
		}
	}
	slices.Sort(notes)
	return notes
}
