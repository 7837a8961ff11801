//go:build !linux && !darwin

package inputs

import (
	"io/fs"
	"time"
)

func statusOf(fs.FileInfo) (changed time.Time, inode uint64) { return time.Time{}, 0 }
