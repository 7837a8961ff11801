package workspace

import (
	"errors"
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
	return WriteFiles([]Change{{path, data}}, perm)
}

// WriteFiles is WriteFile for several files. It replaces none until all the new texts are on disk.
func WriteFiles(changes []Change, perm fs.FileMode) error {
	staged := make([]string, 0, len(changes))
	defer func() {
		for _, path := range staged {
			_ = os.Remove(path) // it is gone already if all went well
		}
	}()
	for _, c := range changes {
		path, mode := resolved(c.Path), perm
		if info, err := os.Stat(path); err == nil {
			if mode = info.Mode().Perm(); mode&0o222 == 0 {
				return describe(c.Path, errors.New("the file is read-only"))
			}
		}
		f, err := os.CreateTemp(filepath.Dir(path), ".govlint-*")
		if err != nil {
			return describe(c.Path, err)
		}
		staged = append(staged, f.Name())
		_, err = f.Write(c.Data)
		if err = errors.Join(err, f.Chmod(mode), f.Sync(), f.Close()); err != nil {
			return describe(c.Path, err)
		}
	}
	for i, c := range changes {
		if err := os.Rename(staged[i], resolved(c.Path)); err != nil {
			return err
		}
	}
	return nil
}
