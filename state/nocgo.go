//go:build !cgo

package state

// Without cgo the SQLite driver compiles to a stub, and the program would fail
// only once it is run. This stops the build, and the compiler quotes the reason.
const _ int = "gaffer needs cgo: install a C compiler (gcc or clang) and set CGO_ENABLED=1"
