// Package python is the front end for Python files and notebooks. It never runs their code.
//
// It follows each module and function with values that may be unknown, takes both sides of a test that it cannot decide,
// and goes into the project's own functions. A string keeps where each of its pieces was written. The strings that reach
// a database's call or an Airflow operator become units, in the file that holds the most of their text.
package python

import (
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/govlint/govlint/internal/base/lazy"
	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/frontend"
	"github.com/govlint/govlint/internal/frontend/hole"
	"github.com/govlint/govlint/internal/frontend/notebook"
	"github.com/govlint/govlint/internal/frontend/sqlfile"
	"github.com/govlint/govlint/internal/frontend/template"
	"github.com/govlint/govlint/internal/govern/rule"
	"github.com/govlint/govlint/parser"
)

// A Frontend reads Python, notebooks, and the files of SQL that they fill in and run.
type Frontend struct {
	project frontend.Project
	// analysis is made for all files at once, since SQL and its call may be in different ones.
	analysis func() *analysis
}

// Open is a frontend.Opener.
func Open(_ context.Context, project frontend.Project) (frontend.Frontend, error) {
	return &Frontend{project: project, analysis: sync.OnceValue(func() *analysis {
		p := readProgram(project)
		return analyse(p, p.inOrder)
	})}, nil
}

// An analysis holds the SQL that a program runs.
type analysis struct {
	program *program
	// queries are filed by the path of the file in which they are reported.
	queries map[string][]*query
	// runs lists, for each file, the other files whose SQL it runs.
	runs map[string][]string
}

// analyse follows some modules of a program.
func analyse(p *program, modules []*module) *analysis {
	a := &analysis{program: p, queries: map[string][]*query{}, runs: map[string][]string{}}
	for _, q := range newRun(p).queries(modules) {
		runner := q.site.module.file.Path
		a.add(runner, &q)
		for _, text := range q.texts {
			holder := p.home(text, q.site).file.Path
			a.add(holder, &q)
			if holder != runner && !slices.Contains(a.runs[runner], holder) {
				a.runs[runner] = append(a.runs[runner], holder)
			}
		}
	}
	return a
}

func (a *analysis) add(name string, q *query) {
	if list := a.queries[name]; len(list) == 0 || list[len(list)-1] != q {
		a.queries[name] = append(list, q)
	}
}

// Claims implements frontend.Frontend.
func (*Frontend) Claims(name string) bool {
	return notebook.Claims(name) || (template.Frontend{}).Claims(name)
}

// Read implements frontend.Frontend.
func (f *Frontend) Read(file *source.File, dialect parser.Dialect) *frontend.Document {
	if !isPython(file.Path) {
		book, _ := notebook.Read(file)
		switch {
		case book != nil && (dialect != parser.Databricks || !isAllSQL(book)):
			return f.readAlone(file, dialect)
		case book == nil && (template.Frontend{}).Claims(file.Path):
			return f.readSQL(file, dialect)
		}
		return nil
	}
	a := f.analysis()
	m := a.program.modules[file.Path]
	switch {
	case m == nil || m.isExcluded:
		return f.readAlone(file, dialect)
	case m.file.Text != file.Text: // as in an editor
		p := a.program.with(file)
		a = analyse(p, p.inOrder)
		m = p.modules[file.Path]
	}
	return f.document(a, m, dialect)
}

// IsVerbatim implements frontend.Frontend.
func (f *Frontend) IsVerbatim(file *source.File) bool {
	if !sqlfile.IsSQL(file.Path) {
		return false
	}
	book, _ := notebook.Read(file)
	return book == nil && !f.IsRun(file.Path)
}

// IsRun reports whether any Python runs a file of SQL.
func (f *Frontend) IsRun(name string) bool {
	return (f.project.MayBeRun == nil || f.project.MayBeRun(name)) && len(f.analysis().queries[name]) > 0
}

func isAllSQL(book *notebook.Notebook) bool {
	return !slices.ContainsFunc(book.Cells, func(c notebook.Cell) bool { return c.Language != notebook.SQL })
}

// readAlone reads a file that is no part of the project's program, though it may import from it.
func (f *Frontend) readAlone(file *source.File, dialect parser.Dialect) *frontend.Document {
	m := newModule(file)
	return f.document(analyse(f.analysis().program.only(m), []*module{m}), m, dialect)
}

// readSQL reads a file of SQL as the Python that runs it fills it in. It returns nil if none does.
func (f *Frontend) readSQL(file *source.File, dialect parser.Dialect) *frontend.Document {
	if !f.IsRun(file.Path) {
		return nil
	}
	a := f.analysis()
	m := a.program.sqlFile(file)[0]
	if m.file.Text != file.Text {
		return nil
	}
	doc := f.document(a, m, dialect)
	alone := template.NewFrontend(f.project.Files).Read(file, dialect)
	if alone == nil {
		alone = sqlfile.Frontend{}.Read(file, dialect)
	}
	doc.Comments = alone.Comments
	doc.Inputs = append(doc.Inputs, alone.Inputs...)
	// A file that needs no values is also checked as it stands, in all its branches, and can be fixed.
	hasHoles := slices.ContainsFunc(alone.Units, func(u frontend.Unit) bool { return len(u.Holes) > 0 || !frontend.Parses(u) })
	if len(doc.Units) == 0 {
		return alone
	}
	if !hasHoles && len(alone.Faults) == 0 {
		for _, unit := range alone.Units {
			unit.RunBy = doc.Units[0].RunBy
			doc.Units = append([]frontend.Unit{unit}, doc.Units...)
		}
	}
	return doc
}

func (f *Frontend) document(a *analysis, m *module, dialect parser.Dialect) *frontend.Document {
	name := m.file.Path
	r := reader{program: a.program, module: m, dialect: dialect, mayGuess: f.project.DialectAssumed}
	doc := &frontend.Document{Units: r.units(a.queries[name]), Runs: a.runs[name]}
	for _, q := range a.queries[name] {
		doc.Inputs = append(doc.Inputs, q.site.module.file.Path)
		for _, text := range q.texts {
			for _, p := range text.pieces {
				if p.at.module != nil && doc.Inputs[len(doc.Inputs)-1] != p.at.module.file.Path {
					doc.Inputs = append(doc.Inputs, p.at.module.file.Path)
				}
			}
		}
	}
	slices.Sort(doc.Inputs)
	doc.Inputs = slices.DeleteFunc(slices.Compact(doc.Inputs), func(input string) bool { return input == name })
	m.addUnread(doc, dialect)
	return doc
}

// mayRunSQL matches code that is not understood and may matter.
var mayRunSQL = lazy.Regexp(`(?is)\bselect\s.*\bfrom\b|\binsert\s+into\b|\b(execute\w*|read_sql\w*|sql|dbGetQuery|dbSendQuery)\s*\(|\bsql\s*=`)

// addUnread adds a module's comments, and what in it could not be read.
func (m *module) addUnread(doc *frontend.Document, dialect parser.Dialect) {
	if m.failure != nil {
		doc.Faults = append(doc.Faults, frontend.Fault{
			Rule:    rule.UnparsedSQL,
			Message: "this file cannot be read: " + m.failure.Message,
			Help:    "mend it, as after a merge conflict, or list it under exclude in govlint.yaml",
			At:      m.file.Range(m.failure.Offset, m.failure.Offset),
		})
	}
	for i, cell := range m.cells {
		if cell.Language == notebook.Other {
			if found := mayRunSQL().FindStringIndex(m.text[cell.Start:cell.End]); found != nil {
				at := m.toFile.Source(source.Span{Start: cell.Start + found[0], End: cell.Start + found[0] + 1})
				doc.Units = append(doc.Units, hole.Whole(dialect, at, "this cell runs SQL from a language that govlint does not read", "move the query to a SQL or Python cell"))
			}
		}
		if m.code[i] == nil {
			continue
		}
		for _, span := range m.code[i].Comments {
			doc.Comments = append(doc.Comments, m.toFile.Source(span))
		}
		for _, e := range m.code[i].Errors {
			if !mayRunSQL().MatchString(m.text[e.Skipped.Start:e.Skipped.End]) {
				continue
			}
			at := m.toFile.Source(e.At)
			doc.Faults = append(doc.Faults, frontend.Fault{
				Rule:    rule.UnparsedSQL,
				Message: "this line may run SQL, and is not valid Python 3: " + strings.TrimSpace(e.Message),
				Help:    "correct the line, or list the file under exclude in govlint.yaml",
				At:      m.file.Range(at.Start, at.End),
			})
		}
	}
}
