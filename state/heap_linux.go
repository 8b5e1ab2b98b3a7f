package state

// SQLite allocates on whichever thread runs the goroutine, and glibc gives each thread an arena
// that it seldom shrinks. A server would slowly gain a page cache's worth of memory for each thread.
// And a write borrows more than glibc keeps spare, so the heap would grow and shrink again within each.

/*
#include <malloc.h>

#ifdef M_ARENA_MAX
__attribute__((constructor)) static void tuneHeap(void) {
	mallopt(M_ARENA_MAX, 1);
	mallopt(M_TRIM_THRESHOLD, 384 << 10);
}
#endif
*/
import "C"
