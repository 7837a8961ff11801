//go:build unix

package project

import (
	"errors"
	"io/fs"
	"os"
	"syscall"
)

// openFile is os.Open without the attempt to poll the file, which doubles the system calls that a small one costs.
func openFile(path string) (*os.File, error) {
	fd, err := syscall.Open(path, syscall.O_RDONLY|syscall.O_CLOEXEC, 0)
	if errors.Is(err, syscall.EINTR) {
		return os.Open(path)
	}
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: path, Err: err}
	}
	return os.NewFile(uintptr(fd), path), nil
}
