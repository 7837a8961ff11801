package workspace

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// WriteFile replaces a file in one step, so that a crash leaves the old text or the new.
// A link is written through, and a file that exists keeps its permissions.
func WriteFile(path string, data []byte, perm fs.FileMode) error {
	path = resolved(path)
	if info, err := os.Stat(path); err == nil {
		perm = info.Mode().Perm()
	}
	f, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+".*")
	if err != nil {
		return describe(path, err)
	}
	defer os.Remove(f.Name())
	_, err = f.Write(data)
	if err = errors.Join(err, f.Chmod(perm), f.Sync(), f.Close()); err != nil {
		return describe(path, err)
	}
	return os.Rename(f.Name(), path)
}
