package reader

import (
	"sync"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/frontend"
)

// SharedFiles lets the projects of one file system read a package's files once, however many of them install it.
// The zero value is ready, and safe for concurrent use.
type SharedFiles struct {
	loaded sync.Map // fileKey to func() loadedFile
}

// A fileKey has the extension too, since one project may take "a.yml.j2" for YAML and another not.
type fileKey struct{ path, ext string }

// A loadedFile is what a file holds, whichever project reads it. It does not change.
type loadedFile struct {
	file  *source.File
	yaml  Entry
	fault *frontend.Fault
	// sections are those of a file of properties.
	sections []Section
	// stores is set if the file speaks of storing the rows that fail a test.
	stores bool
}

// load returns what an earlier call for the file gave, or else calls read. With no SharedFiles it always does.
func (s *SharedFiles) load(f *packageFile, read func() loadedFile) loadedFile {
	if s == nil {
		return read()
	}
	once, _ := s.loaded.LoadOrStore(fileKey{f.file.Path, f.ext()}, sync.OnceValue(read))
	return once.(func() loadedFile)()
}
