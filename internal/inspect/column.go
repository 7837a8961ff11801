package inspect

import (
	"io/fs"
	"regexp"
	"slices"
	"time"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/govern/engine"
	"github.com/govlint/govlint/internal/govern/evaluator"
	"github.com/govlint/govlint/internal/project"
	"github.com/govlint/govlint/internal/sql/resolver"
	"github.com/govlint/govlint/parser"
)

// A ColumnInfo says what a name in a file stands for.
type ColumnInfo struct {
	Ref resolver.Ref
	// Span is the name's place in the file.
	Span        source.Span
	Description string
	// Class is empty if the column has none of its own.
	Class string
	// Origins are the columns upstream, with none of their own, that its value comes from.
	Origins []resolver.Ref
	// Rules are those that bear on showing it.
	Rules []ColumnRule
	// Definition is where the column is written, one step upstream. Its file is nil if that is not known.
	Definition source.Range
}

// A ColumnRule says who may see a column under one policy.
type ColumnRule struct {
	Policy string
	// On is the column or table that the policy selects, which may lie upstream. Class is that column's.
	On    resolver.Ref
	Class string
	// Mask is the mask's type, or "". ExemptRoles see the raw value.
	Mask                                   string
	ExemptRoles, AllowedRoles, DeniedRoles []string
}

// ColumnsAt returns the columns that the name or the star at an offset of a file stands for.
// The project's files are read from fsys.
func ColumnsAt(p *project.Project, fsys fs.FS, file *source.File, offset int, now time.Time) []ColumnInfo {
	var found []ColumnInfo
	visit := func(statements []resolver.Statement, inFile func(parser.Span) (source.Span, bool)) {
		for i := range statements {
			for j := range statements[i].Reads {
				read := &statements[i].Reads[j]
				span, ok := mentionAt(read, offset, inFile)
				known := slices.ContainsFunc(found, func(c ColumnInfo) bool { return c.Ref == read.Ref() })
				if ok && !known {
					info := describeColumn(p, read, now)
					info.Span = span
					info.Definition = definitionOf(p, fsys, read)
					found = append(found, info)
				}
			}
		}
	}
	if p.Framework == nil || !p.Framework.Owns(file.Path) {
		for _, unit := range p.Read(file).Scripts() {
			facts := p.Engine().WithDialect(unit.Dialect).WithoutCrossCheck().Analyze(unit.SQL, engine.Reads)
			visit(facts.Statements, func(span parser.Span) (source.Span, bool) { return unit.Source(span), true })
		}
		return found
	}
	for _, m := range p.Framework.Build().Models {
		if m.At.File == nil || m.At.File.Path != file.Path {
			continue
		}
		for _, q := range m.Queries() {
			visit(q.Statements(p.Publication.Catalog()), func(span parser.Span) (source.Span, bool) {
				at := q.Place(span)
				return at.Span, at.File != nil && at.File.Path == file.Path
			})
		}
	}
	return found
}

// mentionAt returns the place at an offset where a read is named, if there is one.
func mentionAt(read *resolver.Read, offset int, inFile func(parser.Span) (source.Span, bool)) (source.Span, bool) {
	spans := append([]parser.Span{read.Span}, read.Also...)
	for hop := read.Path; hop != nil; hop = hop.Next {
		if hop.Kind == resolver.HopName || hop.Kind == resolver.HopStar {
			spans = append(spans, hop.Span)
		}
	}
	for _, span := range spans {
		at, ok := inFile(span)
		if ok && at.Start <= offset && offset < at.End {
			return at, true
		}
	}
	return source.Span{}, false
}

func describeColumn(p *project.Project, read *resolver.Read, now time.Time) ColumnInfo {
	info := ColumnInfo{Ref: read.Ref()}
	if column := read.Table.Column(read.Column); column != nil {
		info.Class = column.Class
		info.Description = column.Description
	}
	for _, up := range p.Publication.Lineage().Upstream(resolver.Read{Table: read.Table, Column: read.Column}) {
		if up.Use == resolver.UseOutput && !up.Table.Derived && !slices.Contains(info.Origins, up.Ref()) {
			info.Origins = append(info.Origins, up.Ref())
		}
	}
	shown := evaluator.Columns{Table: read.Table, Names: []string{read.Column}}
	result, err := p.Engine().JudgeColumns(shown, evaluator.Context{Now: now})
	if err != nil {
		return info // only a context can be at fault, and this one is empty
	}
	for _, table := range result.Tables {
		for _, cited := range table.Citations {
			rule, ok := ruleOf(cited)
			same := func(other ColumnRule) bool { return other.Policy == rule.Policy && other.On == rule.On }
			if ok && !slices.ContainsFunc(info.Rules, same) {
				info.Rules = append(info.Rules, rule)
			}
		}
	}
	return info
}

// ruleOf returns false for a policy that does not say who may see the data.
func ruleOf(cited evaluator.Citation) (ColumnRule, bool) {
	access := cited.Policy.Spec.AccessControl
	if access == nil {
		return ColumnRule{}, false
	}
	rule := ColumnRule{
		Policy:       cited.Policy.Name(),
		On:           cited.Scope,
		Class:        cited.Class,
		AllowedRoles: access.AllowedRoles,
		DeniedRoles:  access.DeniedRoles,
	}
	if access.Masking != nil && cited.Scope.Column != "" {
		rule.Mask = access.Masking.Type
		rule.ExemptRoles = access.Masking.ExemptRoles
	}
	return rule, rule.Mask != "" || len(rule.AllowedRoles)+len(rule.DeniedRoles) > 0
}

// definitionOf finds where a column is written: in a script or a model, or else in the catalog's files.
func definitionOf(p *project.Project, fsys fs.FS, read *resolver.Read) source.Range {
	origins := read.Table.Rest
	if column := read.Table.Column(read.Column); column != nil {
		origins = column.Origins
	}
	for _, origin := range origins {
		if origin.Site != nil && origin.Site.Out.File != nil {
			return origin.Site.Out
		}
	}
	if p.Framework != nil {
		m := p.Framework.Build().ModelOf(read.Table)
		column, _ := m.Column(read.Column)
		for _, at := range []source.Range{column.At, column.MarkAt, m.At} {
			if at.File != nil {
				return at
			}
		}
	}
	for _, name := range p.CatalogFiles {
		text, err := source.ReadFile(fsys, name, source.MaxSQL)
		if err != nil {
			continue // the project has loaded, so it was there a moment ago
		}
		if at, ok := findColumn(&source.File{Path: name, Text: text}, read.Ref()); ok {
			return at
		}
	}
	return source.Range{}
}

// findColumn finds the first mention of a column after the entry or the DDL that declares its table.
func findColumn(file *source.File, ref resolver.Ref) (source.Range, bool) {
	declaration := regexp.MustCompile(`(?i)(\bname["']?:|\b(table|view|exists)\s)\s*(\S*\.)?["'\x60\[]?` + regexp.QuoteMeta(ref.Table) + `\b`)
	table := declaration.FindStringIndex(file.Text)
	if table == nil {
		return source.Range{}, false
	}
	rest := &source.File{Text: file.Text[table[1]:]}
	column := rest.Find(ref.Column)
	return file.Range(table[1]+column.Start, table[1]+column.End), column.End > 0
}
