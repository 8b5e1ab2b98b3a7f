package state_test

import (
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/gaffer-mcp/gaffer/state"
)

func TestADayStartsOnItsOwnDate(t *testing.T) {
	for name, want := range map[string]string{
		"Europe/Berlin":    "2024-03-31T00:00:00+01:00",
		"America/Santiago": "2024-09-08T01:00:00-03:00",
		"America/Havana":   "2024-03-10T01:00:00-04:00",
		"Asia/Beirut":      "2024-03-31T01:00:00+03:00",
	} {
		zone, err := time.LoadLocation(name)
		if err != nil {
			t.Fatal(err)
		}
		day, _ := time.Parse(time.RFC3339, want)
		if got := state.StartOfDay(day, zone).Format(time.RFC3339); got != want {
			t.Errorf("in %s the day starts at %s, want %s", name, got, want)
		}
	}
}
