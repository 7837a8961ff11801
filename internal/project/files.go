package project

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/frontend/sqlfile"
)

// Dir returns a folder as a file system that, unlike os.DirFS, lets a config name paths above it.
func Dir(dir string) fs.FS { return folder(dir) }

type folder string

// isDisk reports whether a file system is a folder of the disk, or only watches one.
func isDisk(fsys fs.FS) bool {
	if wrapper, ok := fsys.(interface{ Unwrap() fs.FS }); ok {
		fsys = wrapper.Unwrap()
	}
	_, ok := fsys.(folder)
	return ok
}

func (f folder) path(name string) string {
	name = filepath.FromSlash(name)
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(string(f), name)
}

// Stat does not open the file, which for a pipe would use it up.
func (f folder) Stat(name string) (fs.FileInfo, error) { return os.Stat(f.path(name)) }

func (f folder) Lstat(name string) (fs.FileInfo, error) { return os.Lstat(f.path(name)) }
func (f folder) ReadLink(name string) (string, error)   { return os.Readlink(f.path(name)) }

func (f folder) Open(name string) (fs.File, error) {
	file, err := openFile(f.path(name))
	if err != nil {
		return nil, err
	}
	return file, nil
}

// noFiles is the file system of a project that has no folder.
type noFiles struct{}

func (noFiles) Open(name string) (fs.File, error) {
	return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
}

// cleanPattern puts a path or glob in the form that file systems and matching expect, however it was typed.
func cleanPattern(pattern string) string { return path.Clean(strings.ReplaceAll(pattern, `\`, "/")) }

func hasExtension(name string, extensions ...string) bool {
	return slices.Contains(extensions, strings.ToLower(path.Ext(name)))
}

// expand lists the files that a path, a folder or a glob stands for. In the last
// two, only files with one of the extensions count, and hidden ones do not.
func expand(fsys fs.FS, pattern string, extensions ...string) ([]string, error) {
	info, err := fs.Stat(fsys, pattern)
	if err == nil && !info.IsDir() {
		return []string{pattern}, nil
	}
	w := walker{fsys: fsys, extensions: extensions}
	if err == nil {
		err = w.walk(pattern, maxFolderDepth)
		return w.found, err
	}
	if !strings.ContainsAny(pattern, "*?[{") {
		return nil, err
	}
	if sqlfile.IsSQL(pattern) && slices.Contains(extensions, ".sql") { // the glob asks for this kind, as *.psql does
		w.extensions = append(slices.Clip(extensions), strings.ToLower(path.Ext(pattern)))
	}
	base, _ := doublestar.SplitPattern(pattern)
	if err := w.walk(base, maxFolderDepth); err != nil {
		return nil, err
	}
	found := slices.DeleteFunc(w.found, func(name string) bool { return !matchAny([]string{pattern}, name) })
	if len(found) == 0 {
		return nil, fs.ErrNotExist
	}
	return found, nil
}

// FilesIn lists the files that a path, a folder or a glob stands for, in the order in which DDL is applied.
// It leaves out a migration's way back, unless the path names that very file.
func FilesIn(fsys fs.FS, pattern string, extensions ...string) ([]string, error) {
	found, err := expand(fsys, pattern, extensions...)
	found = slices.DeleteFunc(found, func(name string) bool { return name != pattern && source.IsRollback(name) })
	SortDDL(found)
	return found, err
}

// maxFolderDepth ends a loop of links.
const maxFolderDepth = 32

// A walker follows links, which fs.WalkDir does not: a linked folder of policies must not be passed over in silence.
type walker struct {
	fsys       fs.FS
	extensions []string
	// all takes every file that is not SQL, hidden ones too, in place of those with the extensions.
	all   bool
	found []string
}

func (w *walker) walk(dir string, depth int) error {
	if depth == 0 {
		return fmt.Errorf("%s: folders nest more than %d deep", dir, maxFolderDepth)
	}
	entries, err := fs.ReadDir(w.fsys, dir)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		name := path.Join(dir, entry.Name())
		isDir := entry.IsDir()
		if entry.Type()&fs.ModeSymlink != 0 {
			info, err := fs.Stat(w.fsys, name)
			isDir = err == nil && info.IsDir()
		}
		switch {
		case w.all && !isDir:
			if entry.Type()&^fs.ModeSymlink == 0 && !hasExtension(name, ".sql") {
				w.found = append(w.found, name)
			}
		case strings.HasPrefix(entry.Name(), "."):
		case isDir:
			if err := w.walk(name, depth-1); err != nil {
				return err
			}
		case hasExtension(name, w.extensions...):
			w.found = append(w.found, name)
		}
	}
	return nil
}

// either returns whichever of name.yaml and name.yml exists, or "".
func either(fsys fs.FS, name string) (string, error) {
	found := ""
	for _, candidate := range []string{name + ".yaml", name + ".yml"} {
		switch _, err := fs.Stat(fsys, candidate); {
		case errors.Is(err, fs.ErrNotExist):
		case err != nil:
			return "", err
		case found != "":
			return "", fmt.Errorf("there is both a %s and a %s; keep one", found, candidate)
		default:
			found = candidate
		}
	}
	return found, nil
}
