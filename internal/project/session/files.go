package session

import (
	"bytes"
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"
	"testing/fstest"
)

// maxRemembered is the size of the largest file whose contents are kept. A larger one is known by its size and its time.
const maxRemembered = 16 << 20

// files is the disk with overlays on it. It remembers every answer that it gives,
// which keeps a snapshot the same for its life, and tells what a change can reach.
type files struct {
	disk fs.FS
	// overlay never changes.
	overlay fstest.MapFS

	mu       sync.Mutex
	infos    map[string]answer[fs.FileInfo]
	listings map[string]answer[[]fs.DirEntry]
	contents map[string]answer[[]byte]
}

type answer[T any] struct {
	value T
	err   error
}

// A delta is how two sets of files differ, as far as anything has looked at them.
type delta struct {
	// contents holds the files whose contents differ.
	contents map[string]bool
	// layout is set when a file or a folder has come or gone.
	layout bool
}

func (d delta) reaches(names []string) bool {
	return d.layout || slices.ContainsFunc(names, func(name string) bool { return d.contents[name] })
}

func newFiles(disk fs.FS) *files {
	return &files{
		disk:     disk,
		overlay:  fstest.MapFS{},
		infos:    map[string]answer[fs.FileInfo]{},
		listings: map[string]answer[[]fs.DirEntry]{},
		contents: map[string]answer[[]byte]{},
	}
}

// remember returns the first answer that was given for a name.
func remember[T any](f *files, answers map[string]answer[T], name string, ask func(string) (T, error)) (T, error) {
	name = path.Clean(name)
	f.mu.Lock()
	known, ok := answers[name]
	f.mu.Unlock()
	if ok {
		return known.value, known.err
	}
	value, err := ask(name)
	f.mu.Lock()
	defer f.mu.Unlock()
	if known, ok := answers[name]; ok {
		return known.value, known.err
	}
	answers[name] = answer[T]{value, err}
	return value, err
}

func (f *files) Stat(name string) (fs.FileInfo, error) { return remember(f, f.infos, name, f.stat) }

func (f *files) ReadDir(name string) ([]fs.DirEntry, error) {
	entries, err := remember(f, f.listings, name, f.list)
	return slices.Clone(entries), err
}

func (f *files) Lstat(name string) (fs.FileInfo, error) {
	info, err := fs.Lstat(f.disk, name)
	if err == nil && info.Mode()&fs.ModeSymlink != 0 {
		return info, nil
	}
	return f.Stat(name)
}

func (f *files) ReadLink(name string) (string, error) { return fs.ReadLink(f.disk, name) }

func (f *files) Open(name string) (fs.File, error) {
	info, err := f.Stat(name)
	if err != nil {
		return nil, err
	}
	if info.IsDir() {
		entries, err := f.ReadDir(name)
		if err != nil {
			return nil, err
		}
		return &openFolder{info: info, entries: entries}, nil
	}
	if f.overlay[path.Clean(name)] == nil && !isRemembered(info) {
		return f.disk.Open(name)
	}
	data, err := remember(f, f.contents, name, f.read)
	if err != nil {
		return nil, err
	}
	return &openFile{info: info, Reader: bytes.NewReader(data)}, nil
}

func isRemembered(info fs.FileInfo) bool {
	return info.Mode().IsRegular() && info.Size() <= maxRemembered
}

func (f *files) stat(name string) (fs.FileInfo, error) {
	if file := f.overlay[name]; file != nil {
		base := path.Base(name) // the name may lead above the project, which a MapFS refuses
		return fstest.MapFS{base: file}.Stat(base)
	}
	info, err := fs.Stat(f.disk, name)
	if errors.Is(err, fs.ErrNotExist) {
		if folder, missing := f.overlay.Stat(name); missing == nil {
			return folder, nil
		}
	}
	return info, err
}

func (f *files) read(name string) ([]byte, error) {
	if file := f.overlay[name]; file != nil {
		return file.Data, nil
	}
	return fs.ReadFile(f.disk, name)
}

func (f *files) list(name string) ([]fs.DirEntry, error) {
	entries, err := fs.ReadDir(f.disk, name)
	added, _ := f.overlay.ReadDir(name)                                                    // most folders have no overlay
	added = slices.DeleteFunc(added, func(e fs.DirEntry) bool { return e.Name() == ".." }) // of a file above the project
	if len(added) == 0 || err != nil && !errors.Is(err, fs.ErrNotExist) {
		return entries, err
	}
	for _, entry := range added {
		at, found := slices.BinarySearchFunc(entries, entry, compareEntries)
		if !found {
			entries = slices.Insert(entries, at, entry)
		}
	}
	return entries, nil
}

func compareEntries(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) }

func (f *files) clone() *files {
	f.mu.Lock()
	defer f.mu.Unlock()
	return &files{
		disk:     f.disk,
		overlay:  maps.Clone(f.overlay),
		infos:    maps.Clone(f.infos),
		listings: maps.Clone(f.listings),
		contents: maps.Clone(f.contents),
	}
}

// with returns the files after some changes.
func (f *files) with(changes []Change) (*files, delta) {
	next := f.clone()
	names := map[string]bool{}
	for _, change := range changes {
		name := path.Clean(change.Path)
		if change.FromDisk {
			delete(next.overlay, name)
		} else {
			next.overlay[name] = &fstest.MapFile{Data: []byte(change.Text)}
		}
		for ; !names[name]; name = path.Dir(name) {
			names[name] = true
		}
	}
	return next, next.askAgain(names)
}

// refreshed returns the files with all that was asked so far asked again.
func (f *files) refreshed() (*files, delta) {
	next := f.clone()
	names := map[string]bool{}
	for name := range next.infos {
		names[name] = true
	}
	for name := range next.listings {
		names[name] = true
	}
	return next, next.askAgain(names)
}

// askAgain renews what is remembered of some names, before the files are in use.
func (f *files) askAgain(names map[string]bool) delta {
	d := delta{contents: map[string]bool{}}
	for name := range names {
		if old, ok := f.listings[name]; ok {
			entries, err := f.list(name)
			f.listings[name] = answer[[]fs.DirEntry]{entries, err}
			d.layout = d.layout || (err == nil) != (old.err == nil) || !slices.EqualFunc(entries, old.value, sameEntry)
		}
		old, ok := f.infos[name]
		if !ok {
			continue
		}
		info, err := f.stat(name)
		f.infos[name] = answer[fs.FileInfo]{info, err}
		switch {
		case err != nil && old.err != nil:
		case err != nil || old.err != nil || info.IsDir() != old.value.IsDir():
			d.layout = true
			delete(f.contents, name)
		case !info.IsDir() && f.readAgain(name, old.value, info):
			d.contents[name] = true
		}
	}
	return d
}

func sameEntry(a, b fs.DirEntry) bool { return a.Name() == b.Name() && a.Type() == b.Type() }

// readAgain renews the contents of a file, and reports whether they differ from those that were given out.
func (f *files) readAgain(name string, before, now fs.FileInfo) bool {
	old, wasRead := f.contents[name]
	if !isRemembered(before) || !isRemembered(now) {
		delete(f.contents, name)
		return f.overlay[name] != nil || before.Size() != now.Size() || !before.ModTime().Equal(now.ModTime())
	}
	if !wasRead {
		return false
	}
	data, err := f.read(name)
	if err == nil && old.err == nil && bytes.Equal(data, old.value) {
		return false
	}
	f.contents[name] = answer[[]byte]{data, err}
	return true
}
