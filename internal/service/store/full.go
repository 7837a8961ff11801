package store

import (
	"errors"
	"fmt"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// nameFullDisk explains the "disk I/O error" that SQLite gives when it cannot grow a file.
func nameFullDisk(err error) error {
	cause, ok := errors.AsType[*sqlite.Error](err)
	if ok && (cause.Code() == sqlite3.SQLITE_IOERR_SHMSIZE || cause.Code() == sqlite3.SQLITE_IOERR_WRITE) {
		return fmt.Errorf("the disk is full, or takes no more writes: %w", err)
	}
	return err
}
