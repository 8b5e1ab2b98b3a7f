package rig

import "testing"

// Broad marks a costly test of a kind that a cheaper one also covers.
// go test -short, which is the everyday run, leaves it to CI.
func Broad(t *testing.T) {
	t.Helper()
	if testing.Short() {
		t.Skip("left out by -short")
	}
}

// Sample returns few under go test -short, and otherwise all.
func Sample[V any](few, all V) V {
	if testing.Short() {
		return few
	}
	return all
}
