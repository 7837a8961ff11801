// Package locate finds the project and the SQL files that a command line names.
//
// A file has two names. Its name in the project is relative to the project's folder, with
// slashes, and may lead above it. Its shown name is the one that the user would type.
package locate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/base/terminal"
	"github.com/govlint/govlint/internal/frontend"
	"github.com/govlint/govlint/internal/project"
)

// A Workspace is a project's folder, seen from the current one.
type Workspace struct {
	// Dir is absolute.
	Dir string
	// FS holds the project: the disk, or a tree from git.
	FS  fs.FS
	cwd string
	// typed maps names in the project to the arguments that named them.
	typed map[string]string
	// foreign holds the files and folders that belong to projects further down.
	foreign map[string]bool
	// settled are the folders of projects that a search must reach.
	settled []string
	// isProject is set when the folder was named as a project, or has a project's files.
	isProject bool
	// linked are more paths to search for scripts, as typed, and keeps, if set, picks among what is found.
	linked []string
	keeps  func(name string) bool
	// noteStray, if set, is as for NotingStrays.
	noteStray func()
	// frontends claim the files that a search finds besides plain SQL.
	frontends frontend.List
}

// Open returns the project in dir. Given "", it returns the nearest one from the
// current folder upward, or else the current folder; found tells which.
func Open(dir string) (w *Workspace, found bool, err error) {
	cwd, err := os.Getwd()
	if err != nil {
		return nil, false, err
	}
	found = true
	if dir == "" {
		dir, found = project.Find(cwd)
		if !found {
			dir, found = findModels(cwd)
		}
		if !found {
			dir = cwd
		}
	}
	if info, err := os.Stat(dir); err != nil {
		return nil, false, fmt.Errorf("project %w", describe(dir, err))
	} else if !info.IsDir() {
		return nil, false, fmt.Errorf("project %s: not a folder; name the folder that holds it", dir)
	}
	w = &Workspace{isProject: found, cwd: cwd, typed: map[string]string{}, foreign: map[string]bool{}}
	w.Dir = w.abs(dir)
	w.FS = project.Dir(w.Dir)
	return w, found, nil
}

// ProjectOf returns the folder of the nearest project at or above a path or a glob, as typed.
func (w *Workspace) ProjectOf(path string) (string, bool) {
	dir := w.abs(path)
	for dir != filepath.Dir(dir) {
		if info, err := os.Stat(dir); err == nil && info.IsDir() {
			break
		}
		dir = filepath.Dir(dir)
	}
	return project.Find(dir)
}

// With returns the same folder with other contents.
func (w *Workspace) With(fsys fs.FS) *Workspace {
	other := *w
	other.FS = fsys
	return &other
}

// Over is With for a use of its own: it shares nothing that a search changes, so the two may be used at the same time.
func (w *Workspace) Over(fsys fs.FS) *Workspace {
	other := w.With(fsys)
	other.typed = map[string]string{}
	return other
}

// FromInside returns the same project, seen from its own folder.
func (w *Workspace) FromInside() *Workspace {
	other := w.Over(w.FS)
	other.cwd = w.Dir
	return other
}

// Below returns the project in a folder of this one, as it is on the disk.
func (w *Workspace) Below(folder string) *Workspace {
	dir := w.Path(folder)
	return &Workspace{isProject: true, Dir: dir, FS: project.Dir(dir), cwd: w.cwd, typed: map[string]string{}}
}

func (w *Workspace) abs(path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(w.cwd, path)
}

// Name returns the name in the project of a path that the user typed.
func (w *Workspace) Name(path string) string {
	abs := w.abs(path)
	name, err := filepath.Rel(w.Dir, abs)
	if err == nil && filepath.IsLocal(name) {
		return filepath.ToSlash(name)
	}
	// Reached through a link, a file of the project must still get its context.
	if inner, err := filepath.Rel(resolved(w.Dir), resolved(abs)); err == nil && filepath.IsLocal(inner) {
		return filepath.ToSlash(inner)
	}
	if err != nil {
		name = abs // on another drive
	}
	return filepath.ToSlash(name)
}

func resolved(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return path
}

// Path returns where a name in the project is on the disk.
func (w *Workspace) Path(name string) string {
	if path := filepath.FromSlash(name); filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(w.Dir, name)
}

// Show returns the shown name for a name in the project.
func (w *Workspace) Show(name string) string {
	if typed, ok := w.typed[name]; ok {
		return typed
	}
	if name == StdinName {
		return name
	}
	path := w.Path(name)
	up, _ := filepath.Rel(w.Dir, w.cwd)
	if rel, err := filepath.Rel(w.cwd, path); err == nil && (filepath.IsLocal(rel) || filepath.IsLocal(up)) {
		path = rel
	}
	return filepath.ToSlash(path)
}

// Load reads the project. Each of catalog, as typed, is a file to use in place of the project's catalog.
// Errors and warnings have shown names.
func (w *Workspace) Load(opts project.Options, catalog []string) (*project.Project, error) {
	return w.LoadContext(context.Background(), opts, catalog)
}

// LoadContext is Load, which gives up once ctx is done.
func (w *Workspace) LoadContext(ctx context.Context, opts project.Options, catalog []string) (*project.Project, error) {
	for _, path := range catalog {
		name := w.Name(path)
		text, err := source.ReadFile(w.FS, name, source.MaxSQL)
		if err != nil {
			return nil, fmt.Errorf("catalog %w", describe(path, err))
		}
		opts.Catalog = append(opts.Catalog, source.File{Path: name, Text: text})
	}
	opts.Show = w.Show
	opts.Scripts = w.With(cmp.Or(opts.ScriptsFS, w.FS)).scripts
	opts.Repository = w.repository()
	p, err := project.LoadContext(ctx, w.FS, opts)
	if err != nil {
		return nil, w.showError(err)
	}
	for i, warning := range p.Warnings {
		p.Warnings[i] = w.showMistake(warning)
	}
	return p, nil
}

// CheckSelectors fails on a context that selects nothing, in this version of the project or on the disk.
func (w *Workspace) CheckSelectors(p *project.Project) error {
	return w.showError(p.CheckSelectors(w.FS, project.Dir(w.Dir)))
}

func (w *Workspace) showError(err error) error {
	switch e := err.(type) { //nolint:errorlint // a wrapped error has fixed its text already
	case *source.Error:
		return w.showMistake(e)
	case interface{ Unwrap() []error }:
		var all []error
		for _, inner := range e.Unwrap() {
			all = append(all, w.showError(inner))
		}
		return errors.Join(all...)
	}
	return err
}

func (w *Workspace) showMistake(e *source.Error) *source.Error {
	shown := *e
	if shown.Path != "" {
		shown.Path = terminal.Safe(w.Show(shown.Path))
	}
	return &shown
}

// Read returns the text of a SQL file.
func (w *Workspace) Read(name string) (string, error) {
	text, err := source.ReadFile(w.FS, name, source.MaxSQL)
	if err != nil {
		return "", describe(w.Show(name), err)
	}
	return text, nil
}

// describe words a file error with the name that the user knows, and no system call.
func describe(shown string, err error) error {
	if inner, ok := errors.AsType[*fs.PathError](err); ok {
		err = inner.Err
	} else if errors.Is(err, source.ErrTooLarge) {
		err = errors.Unwrap(err)
	}
	return fmt.Errorf("%s: %w", terminal.Safe(shown), err)
}
