package source

import (
	"errors"
	"io/fs"
	"slices"
	"strings"
	"testing/fstest"
)

// Overlay returns a file system in which some files have other contents, or exist where they did not.
func Overlay(base fs.FS, files []File) fs.FS {
	o := overlay{base, fstest.MapFS{}}
	for _, file := range files {
		o.files[file.Path] = &fstest.MapFile{Data: []byte(file.Text), Mode: 0o644}
	}
	return o
}

type overlay struct {
	base  fs.FS
	files fstest.MapFS
}

// holder returns the file system that has a name: the base, unless the name is replaced or is only a new file's folder.
func (o overlay) holder(name string) fs.FS {
	if o.files[name] != nil {
		return o.files
	}
	for path := range o.files {
		if strings.HasPrefix(path, name+"/") {
			if _, err := fs.Stat(o.base, name); errors.Is(err, fs.ErrNotExist) {
				return o.files
			}
		}
	}
	return o.base
}

func (o overlay) Open(name string) (fs.File, error)      { return o.holder(name).Open(name) }
func (o overlay) Stat(name string) (fs.FileInfo, error)  { return fs.Stat(o.holder(name), name) }
func (o overlay) Lstat(name string) (fs.FileInfo, error) { return fs.Lstat(o.holder(name), name) }
func (o overlay) ReadLink(name string) (string, error)   { return fs.ReadLink(o.holder(name), name) }

func (o overlay) ReadDir(name string) ([]fs.DirEntry, error) {
	entries, err := fs.ReadDir(o.holder(name), name)
	if err != nil {
		return nil, err
	}
	added, _ := o.files.ReadDir(name) // most folders have none
	if len(added) == 0 {
		return entries, nil
	}
	entries = append(added, entries...)
	slices.SortStableFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return slices.CompactFunc(entries, func(a, b fs.DirEntry) bool { return a.Name() == b.Name() }), nil
}
