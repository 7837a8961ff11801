package inputs

import (
	"io/fs"
	"syscall"
	"time"
)

func statusOf(info fs.FileInfo) (changed time.Time, inode uint64) {
	status, ok := info.Sys().(*syscall.Stat_t)
	if !ok {
		return time.Time{}, 0
	}
	return time.Unix(status.Ctim.Unix()), status.Ino
}
