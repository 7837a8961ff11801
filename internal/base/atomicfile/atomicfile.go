// Package atomicfile writes files whole or not at all.
//
// The libraries for this replace one file at a time, or do not build on Windows.
// A fix must have all its files on the disk before it replaces the first.
package atomicfile

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/govlint/govlint/internal/base/terminal"
)

// A File is a path and its new content.
type File struct {
	Path string
	Data []byte
}

// Write replaces a file in one step, so that a crash leaves the old content or the new.
// A link is written through. A file that exists keeps its owner and its permissions.
func Write(path string, data []byte, perm fs.FileMode) error {
	return WriteAll(context.Background(), []File{{path, data}}, perm)
}

// WriteAll is Write for several files, in order. It replaces none until
// all the new contents are on the disk, and from then on it ignores ctx.
func WriteAll(ctx context.Context, files []File, perm fs.FileMode) error {
	var all []*replacement
	defer func() {
		for _, r := range all {
			r.discard()
		}
	}()
	for _, file := range files {
		if err := ctx.Err(); err != nil {
			return err
		}
		r := &replacement{File: file}
		all = append(all, r)
		if err := r.prepare(perm); err != nil {
			return fmt.Errorf("%w; no file was changed", describe(file.Path, err))
		}
	}
	for i, r := range all {
		err := r.commit()
		if err != nil && len(all) == 1 {
			return describe(r.Path, err)
		}
		if err != nil {
			return fmt.Errorf("%w; %d of %d files were changed", describe(r.Path, err), i, len(all))
		}
	}
	return nil
}

// A replacement is a file whose new content waits beside it.
type replacement struct {
	File
	// target is Path with its links followed.
	target string
	// temporary holds the new content. It is empty if the file must be written in place.
	temporary string
}

func (r *replacement) prepare(perm fs.FileMode) error {
	r.target = r.Path
	old, err := os.Stat(r.Path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return r.writeTemporary(perm, nil)
	case err != nil:
		return err
	case old.IsDir():
		return errors.New("it is a folder")
	case !old.Mode().IsRegular() || isDescriptor(r.Path):
		return nil // a pipe or a device cannot be replaced
	case old.Mode().Perm()&0o222 == 0:
		return errors.New("the file is read-only")
	}
	r.target, err = filepath.EvalSymlinks(r.Path)
	if err != nil {
		return err
	}
	err = r.writeTemporary(old.Mode().Perm(), old)
	if !errors.Is(err, fs.ErrPermission) {
		return err
	}
	// The file or its folder is another user's. Only writing in place can keep its owner.
	r.discard()
	f, err := os.OpenFile(r.target, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	return f.Close()
}

// isDescriptor reports whether a path stands for a file that is open already, as /dev/stdout does.
func isDescriptor(path string) bool {
	return strings.HasPrefix(path, "/dev/std") || strings.HasPrefix(path, "/dev/fd/") || strings.HasPrefix(path, "/proc/")
}

// writeTemporary writes the new content beside the target. It does not use os.CreateTemp, whose fixed
// permissions would leave no way to apply the umask to a new file.
func (r *replacement) writeTemporary(perm fs.FileMode, old fs.FileInfo) error {
	path := filepath.Join(filepath.Dir(r.target), ".govlint-"+rand.Text())
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
	if err != nil {
		return err
	}
	r.temporary = path
	_, err = f.Write(r.Data)
	if err == nil && old != nil {
		err = errors.Join(keepOwner(f, old), f.Chmod(perm))
	}
	return errors.Join(err, f.Sync(), f.Close())
}

func (r *replacement) commit() error {
	if r.temporary == "" {
		return os.WriteFile(r.target, r.Data, 0)
	}
	if err := os.Rename(r.temporary, r.target); err != nil {
		return err
	}
	r.temporary = ""
	return nil
}

func (r *replacement) discard() {
	if r.temporary != "" {
		_ = os.Remove(r.temporary) // the error that led here matters more
		r.temporary = ""
	}
}

// describe rewrites an error so that it names the file that was asked for, and not the temporary one.
func describe(path string, err error) error {
	if cause, ok := errors.AsType[syscall.Errno](err); ok {
		err = cause
	}
	if errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) {
		err = fmt.Errorf("the disk is full (%w)", err)
	}
	return fmt.Errorf("%s: %w", terminal.Safe(path), err)
}
