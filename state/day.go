package state

import "time"

// StartOfDay returns the first instant, in a zone, of the date that day shows.
func StartOfDay(day time.Time, zone *time.Location) time.Time {
	start := time.Date(day.Year(), day.Month(), day.Day(), 0, 0, 0, 0, zone)
	if start.Day() != day.Day() { // the clocks skipped midnight
		_, start = start.ZoneBounds()
	}
	return start
}

// Noon returns the middle, on this machine's clock, of the date that day shows. No change
// of the clocks skips it, so days are counted from there.
func Noon(day time.Time) time.Time {
	return time.Date(day.Year(), day.Month(), day.Day(), 12, 0, 0, 0, time.Local)
}
