package state

// SQLite allocates on whichever thread runs the goroutine, and glibc gives each thread an arena
// that it seldom shrinks. A server would slowly gain a page cache's worth of memory for each thread.

/*
#include <malloc.h>

#ifdef M_ARENA_MAX
__attribute__((constructor)) static void shareOneArena(void) { mallopt(M_ARENA_MAX, 1); }
#endif
*/
import "C"
