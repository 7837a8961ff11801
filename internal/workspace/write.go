package workspace

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// A Change is the new content of a file.
type Change struct {
	Path string
	Data []byte
}

// WriteFile replaces a file in one step, so that a crash leaves the old text or the new.
// A link is written through, and a file that exists keeps its permissions.
func WriteFile(path string, data []byte, perm fs.FileMode) error {
	return WriteFiles(context.Background(), []Change{{path, data}}, perm)
}

// WriteFiles is WriteFile for several files. It replaces none until all the new texts are on disk, and from then on ignores ctx.
func WriteFiles(ctx context.Context, changes []Change, perm fs.FileMode) error {
	staged := make([]string, 0, len(changes))
	defer func() {
		for _, path := range staged {
			_ = os.Remove(path) // the error that led here matters more
		}
	}()
	for _, c := range changes {
		if err := ctx.Err(); err != nil {
			return err
		}
		path, err := stage(c, perm)
		if path != "" {
			staged = append(staged, path)
		}
		if err != nil {
			return fmt.Errorf("%w; no file was changed", describe(c.Path, err))
		}
	}
	for i, c := range changes {
		if err := os.Rename(staged[0], resolved(c.Path)); err != nil {
			return fmt.Errorf("%s: %w; %d of %d files were changed", c.Path, errors.Unwrap(err), i, len(changes))
		}
		staged = staged[1:]
	}
	return nil
}

// stage writes a change beside its file, and returns the path of what it made.
func stage(c Change, mode fs.FileMode) (string, error) {
	path := resolved(c.Path)
	if info, err := os.Stat(path); err == nil {
		if mode = info.Mode().Perm(); mode&0o222 == 0 {
			return "", errors.New("the file is read-only")
		}
	}
	f, err := os.CreateTemp(filepath.Dir(path), ".govlint-*")
	if err != nil {
		return "", err
	}
	_, err = f.Write(c.Data)
	return f.Name(), errors.Join(err, f.Chmod(mode), f.Sync(), f.Close())
}
