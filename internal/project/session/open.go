package session

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"path"
	"sync"
)

// An openFile reads remembered contents.
type openFile struct {
	*bytes.Reader
	info fs.FileInfo
}

func (f *openFile) Stat() (fs.FileInfo, error) { return f.info, nil }
func (f *openFile) Close() error               { return nil }

// An openFolder reads a remembered listing.
type openFolder struct {
	info    fs.FileInfo
	entries []fs.DirEntry
}

func (f *openFolder) Stat() (fs.FileInfo, error) { return f.info, nil }
func (f *openFolder) Close() error               { return nil }

func (f *openFolder) Read([]byte) (int, error) {
	return 0, &fs.PathError{Op: "read", Path: f.info.Name(), Err: errors.New("is a directory")}
}

func (f *openFolder) ReadDir(n int) ([]fs.DirEntry, error) {
	if n > 0 && len(f.entries) == 0 {
		return nil, io.EOF
	}
	if n <= 0 || n > len(f.entries) {
		n = len(f.entries)
	}
	read := f.entries[:n]
	f.entries = f.entries[n:]
	return read, nil
}

// loadFiles is what a project is loaded from. It records the files that are opened, also
// after the load, since a front end may read a file only when it first needs it.
type loadFiles struct {
	// mu is held for writing while a snapshot decides whether to keep the project.
	mu sync.RWMutex
	// files are those of the newest snapshot that has the project.
	files  *files
	opened sync.Map
}

func (l *loadFiles) current() *files {
	l.mu.RLock()
	defer l.mu.RUnlock()
	return l.files
}

func (l *loadFiles) Open(name string) (fs.File, error) {
	l.mu.RLock()
	defer l.mu.RUnlock()
	l.opened.Store(path.Clean(name), true)
	return l.files.Open(name)
}

func (l *loadFiles) Stat(name string) (fs.FileInfo, error)      { return l.current().Stat(name) }
func (l *loadFiles) Lstat(name string) (fs.FileInfo, error)     { return l.current().Lstat(name) }
func (l *loadFiles) ReadLink(name string) (string, error)       { return l.current().ReadLink(name) }
func (l *loadFiles) ReadDir(name string) ([]fs.DirEntry, error) { return l.current().ReadDir(name) }

func (l *loadFiles) readAny(names map[string]bool) bool {
	for name := range names {
		if _, ok := l.opened.Load(name); ok {
			return true
		}
	}
	return false
}
