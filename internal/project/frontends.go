package project

import (
	"context"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/frontend"
	"github.com/govlint/govlint/internal/frontend/sqlfile"
	"github.com/govlint/govlint/internal/frontend/template"
)

// openers lists the front ends in the order in which they are asked for a file.
func (l *loader) openers() []frontend.Opener {
	return []frontend.Opener{l.openPython, template.Open, sqlfile.Open}
}

func (l *loader) openFrontends() error {
	known := frontend.Project{
		Files:          l.fsys,
		Dialect:        l.Dialect,
		DialectAssumed: l.DialectAssumed,
		Database:       l.Database,
		Schema:         l.Schema,
		Catalog:        l.Catalog,
		Excluded:       l.Config.Excluded,
		Show:           l.opts.Show,
	}
	if known.Show == nil {
		known.Show = func(name string) string { return name }
	}
	if l.DBT != nil {
		l.Framework = l.DBT.Frontend(known)
		l.Frontends = append(l.Frontends, l.Framework)
	}
	for _, open := range l.openers() {
		opened, err := open(l.ctx, known)
		if err != nil {
			return err
		}
		if opened != nil {
			l.Frontends = append(l.Frontends, opened)
		}
	}
	return nil
}

// Read finds the SQL in a file. One that no front end claims by its name, such as standard input, is plain SQL.
func (p *Project) Read(file *source.File) *frontend.Document {
	dialect := p.DialectOf(file)
	if !p.Frontends.Claims(file.Path) {
		return sqlfile.Frontend{}.Read(file, dialect)
	}
	if doc := p.Frontends.Read(file, dialect); doc != nil {
		return doc
	}
	return &frontend.Document{}
}

// CommonFrontends returns the front ends that every project has, for a search that comes before any is loaded.
func CommonFrontends() frontend.List {
	l := &loader{Project: &Project{}, fsys: noFiles{}, ctx: context.Background()}
	_ = l.openFrontends() // with no files, there is nothing to be wrong
	return l.Frontends
}
