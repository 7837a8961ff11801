package inspect

import (
	"io/fs"
	"regexp"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/govern/catalogfile"
	"github.com/govlint/govlint/internal/project"
	"github.com/govlint/govlint/internal/sql/resolver"
)

// Definitions returns where columns are written, one step upstream: in a script or a model,
// or else in the catalog's files, which are read from fsys. It leaves out those that are not known.
func Definitions(p *project.Project, fsys fs.FS, columns []ColumnInfo) []source.Range {
	var found []source.Range
	var stored []resolver.Ref
	for _, c := range columns {
		if c.IsDefinedHere {
			continue
		}
		if at := definitionInCode(p, c.table, c.Ref.Column); at.File != nil {
			found = append(found, at)
		} else {
			stored = append(stored, c.Ref)
		}
	}
	if len(stored) > 0 {
		found = append(found, definitionsInCatalog(p, fsys, stored)...)
	}
	return found
}

func definitionInCode(p *project.Project, table *resolver.Table, name string) source.Range {
	origins := table.Rest
	if column := table.Column(name); column != nil {
		origins = column.Origins
	}
	for _, origin := range origins {
		if origin.Site != nil && origin.Site.Out.File != nil {
			return origin.Site.Out
		}
	}
	if p.Framework != nil {
		m := p.Framework.Build().ModelOf(table)
		column, _ := m.Column(name)
		for _, at := range []source.Range{column.At, column.MarkAt, m.At} {
			if at.File != nil {
				return at
			}
		}
	}
	return source.Range{}
}

// definitionsInCatalog prefers a column's entry in YAML, which has its class, to its DDL.
// A view's DDL comes first, since the lineage goes on from there.
func definitionsInCatalog(p *project.Project, fsys fs.FS, columns []resolver.Ref) []source.Range {
	var listings, ddl []source.File
	for _, name := range p.CatalogFiles {
		text, err := source.ReadFile(fsys, name, source.MaxSQL)
		switch {
		case err != nil: // the project has loaded, so it was there a moment ago
		case project.IsYAML(name):
			listings = append(listings, source.File{Path: name, Text: text})
		default:
			ddl = append(ddl, source.File{Path: name, Text: text})
		}
	}
	listed := catalogfile.Locate(listings, p.Database, p.Schema, columns)
	var found []source.Range
	for _, column := range columns {
		entry := nameAt(listings, listed[column], column.Column)
		declared := findInDDL(ddl, column)
		table := p.Catalog.Table(column)
		switch {
		case declared.File != nil && (entry.File == nil || table != nil && table.Derived):
			found = append(found, declared)
		case entry.File != nil:
			found = append(found, entry)
		}
	}
	return found
}

// nameAt returns the range of a name on a position's line, from there on.
func nameAt(files []source.File, at source.Position, name string) source.Range {
	for i := range files {
		if files[i].Path != at.Path || at.Line == 0 {
			continue
		}
		lines := source.NewLines(files[i].Text)
		line := []rune(lines.Line(at.Line))
		start := lines.Start(at.Line) + len(string(line[:min(len(line), at.Column-1)]))
		word := (&source.File{Text: files[i].Text[start:]}).Find(name)
		return files[i].Range(start+word.Start, start+word.End)
	}
	return source.Range{}
}

// findInDDL finds the first mention of a column after the statement that declares its table: by its schema too, if any does.
func findInDDL(files []source.File, ref resolver.Ref) source.Range {
	const quote = `["\x60\[\]]?`
	for _, qualifier := range []string{`(\S*\.)?` + quote + regexp.QuoteMeta(ref.Schema) + quote + `\.`, "", `\S*\.`} {
		declaration := regexp.MustCompile(`(?i)\b(table|view|exists)\s+` + qualifier + quote + regexp.QuoteMeta(ref.Table) + `\b`)
		for i := range files {
			table := declaration.FindStringIndex(files[i].Text)
			if table == nil {
				continue
			}
			column := (&source.File{Text: files[i].Text[table[1]:]}).Find(ref.Column)
			if column.End > 0 {
				return files[i].Range(table[1]+column.Start, table[1]+column.End)
			}
		}
	}
	return source.Range{}
}
