package state

// Each thread keeps for itself seven freed blocks of each of glibc's 64 sizes up to 1 KiB, and only an environment
// variable turns that off. SQLite asks for every size, so over hours a server's threads would hoard megabytes,
// scattered so that the heap cannot shrink. Rounding its requests leaves them a few sizes to keep.

/*
// These are from sqlite3.h, which the driver does not export.
enum { SQLITE_CONFIG_MALLOC = 4, SQLITE_CONFIG_GETMALLOC = 5 };
typedef struct {
	void *xMalloc, *xFree, *xRealloc, *xSize;
	int (*xRoundup)(int);
	void *xInit, *xShutdown, *pAppData;
} sqlite3_mem_methods;
int sqlite3_config(int, ...);

static int roundUp(int size) {
	if (size <= 128 || size > 1024) return (size + 7) & ~7;
	return size <= 256 ? 256 : size <= 512 ? 512 : 1024;
}

__attribute__((constructor)) static void useFewSizes(void) {
	sqlite3_mem_methods methods;
	sqlite3_config(SQLITE_CONFIG_GETMALLOC, &methods);
	methods.xRoundup = roundUp;
	sqlite3_config(SQLITE_CONFIG_MALLOC, &methods);
}
*/
import "C"
