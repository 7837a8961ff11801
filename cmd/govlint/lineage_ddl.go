package main

import (
	"cmp"

	"github.com/govlint/govlint/internal/project"
	"github.com/govlint/govlint/internal/workspace"
	"github.com/govlint/govlint/parser"
	"github.com/govlint/govlint/resolve"
)

// defineFromFlags gives a project without a catalog the one that the flags describe.
func defineFromFlags(w *workspace.Workspace, p *project.Project, f *projectFlags) (err error) {
	if p.Catalog != nil {
		return nil
	}
	if p.Dialect, err = parser.DialectNamed(cmp.Or(f.dialect, "postgres")); err != nil {
		return err
	}
	p.Catalog, p.Database, p.Schema = resolve.NewCatalog(), f.database, f.schema
	var files [][]parser.Statement
	for _, path := range f.catalog {
		ddl, err := w.Read(w.Name(path))
		if err != nil {
			return err
		}
		files = append(files, parser.Parse(p.Dialect, ddl))
	}
	p.Catalog.Define(files, resolve.Options{Database: p.Database, Schema: p.Schema})
	return nil
}
