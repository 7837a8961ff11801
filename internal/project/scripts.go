package project

import (
	"cmp"
	"io/fs"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/govlint/govlint/internal/base/parallel"
	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/frontend"
	"github.com/govlint/govlint/internal/govern/evaluator"
	"github.com/govlint/govlint/internal/govern/lineage"
	"github.com/govlint/govlint/internal/govern/link"
	"github.com/govlint/govlint/internal/sql/resolver"
)

// linkScripts gives the project the tables, views and routines that its SQL creates, and the values that it stores.
func (l *loader) linkScripts() error {
	if l.opts.Scripts == nil || l.focus != nil && !l.focus.NeedsScripts() {
		return nil
	}
	opts := link.Options{
		Scans:   sync.OnceValue(func() bool { return evaluator.HasProvableRule(l.peekAtPolicies()) }),
		Read:    func(file *source.File) []link.Script { return document{l.Read(file), file}.scripts(false) },
		Indexed: l.scriptIndexing != nil,
	}
	if f := l.scriptFocus; f != nil {
		l.ScriptFiles = f.paths()
		opts.Part = f.part
	} else {
		l.ScriptFiles = slices.DeleteFunc(l.opts.Scripts(l.Project), func(name string) bool { return l.Framework != nil && l.Framework.Owns(name) })
	}
	all := l.readScripts()
	linked, err := link.Scripts(l.ctx, l.Engine(), all, opts)
	if err != nil {
		return err
	}
	l.linked = linked
	l.noteScriptNames(all)
	if linked.Catalog != l.Catalog {
		l.catalogKey = ""
	}
	return nil
}

// readScripts returns the scripts in ScriptFiles, and keeps their documents.
func (l *loader) readScripts() []link.Script {
	names := l.ScriptFiles
	inCatalog := map[string]bool{}
	for _, name := range l.CatalogFiles {
		inCatalog[name] = true
	}
	l.documents = make([]document, len(names))
	l.scriptIndexing.makeRoom(len(names))
	scripts := l.scriptFocus.omittedScripts(len(names))
	var room atomic.Int64
	room.Store(maxKept)
	parallel.Each(len(names), func(i int) {
		if l.scriptFocus.omits(i) || l.ctx.Err() != nil {
			return
		}
		// That a file cannot be read is for a check of it to say.
		text, err := source.ReadFile(cmp.Or(l.opts.ScriptsFS, l.fsys), names[i], source.MaxSQL)
		if err != nil {
			return
		}
		doc := document{file: &source.File{Path: names[i], Text: text}}
		if !inCatalog[names[i]] && link.IsIdle(text) && l.Frontends.IsVerbatim(doc.file) {
			scripts[i] = []link.Script{{SQL: text, File: doc.file, Unread: true}}
		} else {
			doc.Document = l.Read(doc.file)
			scripts[i] = doc.scripts(inCatalog[names[i]])
		}
		l.scriptIndexing.noteScript(i, doc)
		if l.opts.ScriptsFS == nil && room.Add(-int64(len(text))) > 0 {
			l.documents[i] = doc
		}
	})
	return slices.Concat(scripts...)
}

// MayRelink reports whether a file's new contents, in fsys, could change what the project's scripts add to its catalog.
func (p *Project) MayRelink(fsys fs.FS, name string) bool {
	if _, isScript := slices.BinarySearch(p.ScriptFiles, name); !isScript {
		return false
	}
	text, err := source.ReadFile(fsys, name, source.MaxSQL)
	// A template may take its SQL from another file.
	return err != nil || p.linked.MayChange(name, text) || strings.Contains(text, "{%") || strings.Contains(text, "{{")
}

// A document is a file that was read for its scripts. One that can store nothing is not given to a front end, and so has no Document.
type document struct {
	*frontend.Document
	file *source.File
}

// maxKept bounds the bytes of the files that a project keeps, so that a check need not read them again.
const maxKept = 64 << 20

// Document returns a file and its SQL as they were when the project was loaded, or nil if that was not kept.
func (p *Project) Document(name string) (*source.File, *frontend.Document) {
	i, isScript := slices.BinarySearch(p.ScriptFiles, name)
	if !isScript {
		return nil, nil
	}
	doc := p.documents[i]
	if doc.file != nil && doc.Document == nil {
		return doc.file, p.Read(doc.file)
	}
	return doc.file, doc.Document
}

// Lacks is a quick test that the SQL in a file has none of the names in a Reach. It may say no when in doubt.
func (p *Project) Lacks(name string, names *link.Names) bool {
	i, isScript := slices.BinarySearch(p.ScriptFiles, name)
	if !isScript {
		return false
	}
	if p.scriptFocus.omits(i) {
		return !names.In(p.scriptFocus.index.Links.Files[i].Words)
	}
	doc := p.documents[i]
	return doc.file != nil && doc.Document == nil && !names.In(doc.file.Text)
}

func (d document) scripts(inCatalog bool) []link.Script {
	var scripts []link.Script
	for _, unit := range d.Scripts() {
		scripts = append(scripts, link.Script{
			SQL:        unit.SQL,
			Dialect:    unit.Dialect,
			File:       d.file,
			Map:        unit.Map,
			When:       unit.When,
			Incomplete: len(unit.Holes) > 0,
			InCatalog:  inCatalog,
		})
	}
	return scripts
}

// wholeCatalog returns the catalog with what the project's scripts add to it.
func (p *Project) wholeCatalog() *resolver.Catalog {
	if p.linked == nil {
		return p.Catalog
	}
	return p.linked.Catalog
}

// A Reach is what a change to some files can alter.
type Reach struct {
	// Tables are those that the files create, fill or build as models, and all that draw on them.
	Tables []*resolver.Table
	// Routines are those that the files define, and all that name one of them or of the tables.
	Routines []*resolver.Routine
}

// Reach works out what a change to some files can alter.
func (p *Project) Reach(files map[string]bool) Reach {
	graph := p.Publication.Lineage()
	if f := p.scriptFocus; f != nil { // it has all that is downstream of the files that are checked, but not of others
		graph = lineage.New(graph.Catalog())
		f.part.CountLists(false)
		defer f.part.CountLists(true)
	}
	var written []*resolver.Table
	if p.linked != nil {
		for name := range files {
			written = append(written, p.linked.Written[name]...)
		}
	}
	catalog := p.Publication.Catalog()
	if p.Framework != nil && len(p.ScriptFiles) > 0 {
		for _, m := range p.Framework.Build().Models {
			if slices.ContainsFunc(m.Inputs, func(input *source.File) bool { return files[input.Path] }) {
				written = append(written, catalog.TableOrUnlisted(m.Ref))
			}
		}
	}
	reach := Reach{Tables: graph.TablesDownstream(written)}
	var names link.Names
	for _, table := range reach.Tables {
		names.Add(table.Name)
	}
	others := catalog.Routines()
	for found := -1; found < len(reach.Routines); {
		found = len(reach.Routines)
		others = slices.DeleteFunc(others, func(routine *resolver.Routine) bool {
			if !files[routine.File] && !names.In(routine.SQL) {
				return false
			}
			names.Add(routine.Name)
			reach.Routines = append(reach.Routines, routine)
			return true
		})
	}
	return reach
}
