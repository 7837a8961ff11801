//go:build unix

package atomicfile

import (
	"io/fs"
	"os"
	"syscall"
)

// keepOwner gives f the user and the group of old.
func keepOwner(f *os.File, old fs.FileInfo) error {
	info, err := f.Stat()
	if err != nil {
		return err
	}
	current := info.Sys().(*syscall.Stat_t)
	wanted := old.Sys().(*syscall.Stat_t)
	if current.Uid == wanted.Uid && current.Gid == wanted.Gid {
		return nil // some file systems refuse even a change that changes nothing
	}
	return f.Chown(int(wanted.Uid), int(wanted.Gid))
}
