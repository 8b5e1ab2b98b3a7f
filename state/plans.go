package state

/*
typedef struct sqlite3 sqlite3;
int sqlite3_db_config(sqlite3 *db, int option, ...);
int sqlite3_auto_extension(void (*on_open)(void));

enum { SQLITE_DBCONFIG_ENABLE_QPSG = 1007 };

static int keep_plans(sqlite3 *db, char **message, const void *api) {
	return sqlite3_db_config(db, SQLITE_DBCONFIG_ENABLE_QPSG, 1, (int *)0);
}

static void keep_plans_on_open(void) { sqlite3_auto_extension((void (*)(void))keep_plans); }
*/
import "C"

// By default SQLite lets a parameter's value shape a statement's plan, and so
// compiles most of ours again at every use, which costs more than running them.
// Its query planner stability guarantee stops that, but has no pragma and no
// setting in the driver. The price is that a partial index serves only a query
// that spells out the index's condition.
//
//nolint:gochecknoinits // a call from Open would bury the message of a build without cgo
func init() { C.keep_plans_on_open() }
