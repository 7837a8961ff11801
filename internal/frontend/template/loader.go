package template

import (
	"io/fs"
	"path"
	"slices"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/frontend/jinja"
)

// A Loader finds the templates that one file includes and imports. It is for one goroutine.
type Loader struct {
	files     fs.FS
	from      string
	templates map[string]*jinja.Template
	loaded    []string
}

// NewLoader returns a loader for the file at a path.
func NewLoader(files fs.FS, from string) *Loader {
	return &Loader{files: files, from: from, templates: map[string]*jinja.Template{}}
}

// Loaded lists the files that were read.
func (l *Loader) Loaded() []string { return l.loaded }

func (l *Loader) load(name string) *jinja.Template {
	if t, seen := l.templates[name]; seen {
		return t
	}
	var t *jinja.Template
	if file := Find(l.files, l.from, name); file != nil {
		l.loaded = append(l.loaded, file.Path)
		t, _ = jinja.Parse(file.Text) // what one that does not parse would give is unknown
	}
	l.templates[name] = t
	return t
}

// searched are the folders in which programs usually keep templates, beside the file that names one or above it.
var searched = []string{".", "sql", "templates", "include", "include/sql", "queries"}

// Find reads the file that another names, or returns nil. The program's search path is not known, so the nearest is taken.
func Find(files fs.FS, from, name string) *source.File {
	if files == nil {
		return nil
	}
	for folder := path.Dir(from); ; folder = path.Dir(folder) {
		for _, below := range searched {
			if file := ReadIn(files, path.Join(folder, below, name)); file != nil {
				return file
			}
		}
		if slices.Contains([]string{".", "..", "/"}, path.Base(folder)) {
			return nil
		}
	}
}

// ReadIn reads an ordinary file inside the project, or returns nil.
func ReadIn(files fs.FS, name string) *source.File {
	if files == nil || !fs.ValidPath(name) {
		return nil
	}
	info, err := fs.Stat(files, name)
	if err != nil || !info.Mode().IsRegular() {
		return nil
	}
	text, err := source.ReadFile(files, name, jinja.MaxOutput)
	if err != nil {
		return nil
	}
	return &source.File{Path: name, Text: text}
}
