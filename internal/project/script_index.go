package project

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"

	"github.com/govlint/govlint/internal/base/inputs"
	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/frontend"
	"github.com/govlint/govlint/internal/frontend/python"
	"github.com/govlint/govlint/internal/govern/link"
	"github.com/govlint/govlint/internal/sql/detect"
	"github.com/govlint/govlint/internal/sql/resolver"
)

// A ScriptIndex is what a load of a whole project without models leaves, so that a later check of some of its scripts need read few others.
// It does not change, and can be stored.
type ScriptIndex struct {
	Links *link.Index
	// Dependants gives, for a file, the scripts that take SQL or values from it.
	Dependants map[string][]string
	// Hosted are the scripts that following the project's Python looked at, and Run the files of SQL that it runs. Both are in order.
	Hosted, Run []string
	// SQLFiles and Hosts are what the survey of the folder found.
	SQLFiles []string
	Hosts    int
	// Guesses has the dialect of each folder where a script was read without one.
	Guesses map[string]detect.Guess
	// Guess is that for the whole project, if one was made, and Sampled are the files that it rests on.
	Guess   *detect.Guess
	Sampled []string
}

// scriptIndexing is what a load records for a ScriptIndex.
type scriptIndexing struct {
	survey *survey
	// hosted watches what the front end for Python reads.
	hosted *inputs.Recorder
	python *python.Frontend
	// texts has all the SQL of each of ScriptFiles, and inputs the other files that it comes from.
	texts, inputs [][]string
}

// A ScriptFocus makes a load one of some scripts.
type ScriptFocus struct {
	index *ScriptIndex
	part  *link.Part
	// edited are the files that have changed since the index was made.
	edited []string
}

// ScriptIndex returns the index of a project that was loaded whole with Options.IndexScripts, or nil if it can have none.
func (p *Project) ScriptIndex() *ScriptIndex {
	noted := p.scriptIndexing
	if noted == nil || noted.texts == nil {
		return nil
	}
	var settings []string
	for _, file := range p.PolicyFiles {
		settings = append(settings, file.Text)
	}
	for _, collection := range p.Collections {
		settings = append(settings, collection.Members...)
	}
	x := &ScriptIndex{Links: p.linked.Index(p.Catalog, p.ScriptFiles, noted.texts, settings), Dependants: map[string][]string{}}
	x.SQLFiles = noted.survey.sqlFiles
	x.Hosts = noted.survey.hosts
	hosted, steady := noted.hosted.Inputs()
	if x.Links == nil || !steady {
		return nil
	}
	for _, in := range hosted {
		if _, isScript := x.Links.Find(in.Name); isScript {
			x.Hosted = append(x.Hosted, in.Name)
		}
	}
	slices.Sort(x.Hosted)
	x.Hosted = slices.Compact(x.Hosted)
	for _, name := range x.Hosted {
		if noted.python.IsRun(name) {
			x.Run = append(x.Run, name)
		}
	}
	for i, names := range noted.inputs {
		for _, name := range names {
			x.Dependants[name] = append(x.Dependants[name], p.ScriptFiles[i])
		}
	}
	p.guesser.noteIn(x)
	return x
}

// fewestScripts is the size from which a project is quicker to load in part.
const fewestScripts = 100

// startScriptIndex decides whether a project without models is to have an index of its scripts.
func (l *loader) startScriptIndex() {
	if l.opts.IndexScripts && len(l.survey.sqlFiles)+l.survey.hosts >= fewestScripts {
		l.scriptIndexing = &scriptIndexing{survey: l.survey, hosted: inputs.NewRecorder(l.fsys)}
	} else if l.opts.WithoutIndex != nil {
		l.opts.WithoutIndex()
	}
}

// openPython opens the front end for Python. Following a large program takes seconds, so an index says where that is needed.
func (l *loader) openPython(ctx context.Context, known frontend.Project) (frontend.Frontend, error) {
	if f := l.scriptFocus; f != nil {
		known.MayBeRun = func(name string) bool { return inSorted(f.index.Run, name) }
	}
	noted := l.scriptIndexing
	if noted == nil {
		return python.Open(ctx, known)
	}
	known.Files = noted.hosted
	opened, err := python.Open(ctx, known)
	noted.python, _ = opened.(*python.Frontend)
	return opened, err
}

func (s *scriptIndexing) makeRoom(files int) {
	if s != nil {
		s.texts = make([][]string, files)
		s.inputs = make([][]string, files)
	}
}

// noteScript records a file's SQL for the index, if one is being made.
func (s *scriptIndexing) noteScript(i int, doc document) {
	if s == nil {
		return
	}
	if doc.Document == nil {
		s.texts[i] = []string{doc.file.Text}
		return
	}
	s.inputs[i] = doc.Inputs
	for _, unit := range doc.Units {
		s.texts[i] = append(s.texts[i], unit.SQL)
	}
}

func inSorted(names []string, name string) bool {
	_, found := slices.BinarySearch(names, name)
	return found
}

// Has reports whether each of some files is one of the scripts.
func (x *ScriptIndex) Has(names []string) bool {
	return !slices.ContainsFunc(names, func(name string) bool {
		_, found := x.Links.Find(name)
		return !found
	})
}

// Focus chooses the scripts that a check of some of them needs. Since the index
// was made, nothing may have changed in fsys but the contents of the edited files. Any error is ErrNeedsAll, with the reason.
func (x *ScriptIndex) Focus(fsys fs.FS, files, edited []string) (*ScriptFocus, error) {
	if !x.Has(edited) || slices.ContainsFunc(edited, func(name string) bool { return inSorted(x.Hosted, name) }) {
		return nil, fmt.Errorf("%w: a setting has changed, or a part of a Python program", ErrNeedsAll)
	}
	roots := slices.Concat(files, edited)
	for _, name := range edited {
		roots = append(roots, x.Dependants[name]...)
	}
	texts := map[string]string{}
	for _, name := range roots {
		text, err := source.ReadFile(fsys, name, source.MaxSQL)
		if err != nil {
			return nil, fmt.Errorf("%w: %w", ErrNeedsAll, err)
		}
		texts[name] = text
	}
	return &ScriptFocus{index: x, part: x.Links.Part(texts), edited: edited}, nil
}

// Missed reports whether the load, or anything since, has used a table of the other scripts. No answer can then be trusted.
func (f *ScriptFocus) Missed() bool { return f.part.Missed() }

// Widened returns the focus for another try, with the tables that were missed.
func (f *ScriptFocus) Widened() *ScriptFocus {
	return &ScriptFocus{index: f.index, part: f.part.Widened(), edited: f.edited}
}

func (f *ScriptFocus) paths() []string {
	paths := make([]string, len(f.index.Links.Files))
	for i := range paths {
		paths[i] = f.index.Links.Files[i].Path
	}
	return paths
}

// omittedScripts returns a list of scripts for each of so many files. Only those of the omitted files that define routines are filled.
func (f *ScriptFocus) omittedScripts(files int) [][]link.Script {
	scripts := make([][]link.Script, files)
	if f == nil {
		return scripts
	}
	for _, routine := range f.index.Links.Routines {
		if i, _ := f.index.Links.Find(routine.File); f.omits(i) {
			scripts[i] = append(scripts[i], link.Script{File: &source.File{Path: routine.File}, Routines: []*resolver.Routine{routine}})
		}
	}
	return scripts
}

// omits reports whether the i-th script is left unread. A nil focus omits none.
func (f *ScriptFocus) omits(i int) bool { return f != nil && !f.part.Files[i] }

// checkScriptFocus refuses a load in part whose edits reach further than the focus does, and ends any other.
func (l *loader) checkScriptFocus() error {
	f := l.scriptFocus
	switch {
	case f == nil:
		return nil
	case slices.ContainsFunc(f.edited, func(name string) bool { return slices.Contains(l.CatalogFiles, name) }):
		return errors.New("the catalog has changed")
	case !l.guesser.agreesWith(f.index, f.edited):
		return errors.New("the guess of a dialect has changed")
	case !f.part.Holds(l.linked):
		return errors.New("a script writes other tables, or defines other routines")
	}
	f.part.CountLists(true)
	return nil
}

// noteIn records the guesses that have been made. A nil guesser makes none.
func (g *guesser) noteIn(x *ScriptIndex) {
	if g == nil || !g.asked.Load() {
		return
	}
	x.Guess = new(g.whole())
	x.Sampled = spread(g.files, projectSample)
	x.Guesses = map[string]detect.Guess{}
	for folder := range g.folders.Range {
		x.Guesses[folder.(string)] = g.ofFolder(folder.(string))
	}
}

// recall takes from an index the guess for the whole project, unless an edit could change it.
func (g *guesser) recall(x *ScriptIndex, edited []string) {
	if x.Guess != nil && !slices.ContainsFunc(edited, func(name string) bool { return slices.Contains(x.Sampled, name) }) {
		g.whole = func() detect.Guess { return *x.Guess }
	}
}

// agreesWith reports whether the files that were not edited still have the dialects that an index found.
func (g *guesser) agreesWith(x *ScriptIndex, edited []string) bool {
	if x.Guess == nil {
		return true
	}
	if g == nil || g.whole() != *x.Guess {
		return false
	}
	return !slices.ContainsFunc(edited, func(name string) bool {
		before, wasMade := x.Guesses[path.Dir(name)]
		return wasMade && g.ofFolder(path.Dir(name)) != before
	})
}
