package inspect

import (
	"slices"
	"strings"
	"time"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/govern/engine"
	"github.com/govlint/govlint/internal/project"
	"github.com/govlint/govlint/internal/sql/resolver"
	"github.com/govlint/govlint/parser"
)

// ColumnsAt returns the columns that the name, the star or the select item at an offset of a file stands for, and its span.
func ColumnsAt(p *project.Project, file *source.File, offset int, now time.Time) (source.Span, []ColumnInfo) {
	s := search{offset: offset}
	analyse := func(sql string, dialect parser.Dialect) []resolver.Statement {
		return p.Engine().WithDialect(dialect).WithoutCrossCheck().Analyze(sql, engine.Mentions).Statements
	}
	if p.Framework == nil || !p.Framework.Owns(file.Path) {
		for _, unit := range p.Read(file).Scripts() {
			s.place = func(span parser.Span) (source.Span, bool) { return unit.Source(span), true }
			s.visit(analyse(unit.SQL, unit.Dialect), nil)
		}
		return s.span, s.describe(p, now)
	}
	for _, m := range p.Framework.Build().Models {
		if m.At.File == nil || m.At.File.Path != file.Path {
			continue
		}
		for _, q := range m.Queries() {
			s.place = func(span parser.Span) (source.Span, bool) {
				at := q.Place(span)
				return at.Span, at.File != nil && at.File.Path == file.Path
			}
			if sql, isSelect := q.Select(); isSelect {
				s.visit(analyse(sql, m.Dialect), p.Publication.Catalog().Table(m.Ref))
			} else {
				s.visit(q.Statements(p.Publication.Catalog()), nil)
			}
		}
	}
	return s.span, s.describe(p, now)
}

// A search finds the smallest span around an offset that stands for any columns.
type search struct {
	offset int
	// place finds a span of the SQL that is being visited in the file.
	place func(parser.Span) (source.Span, bool)

	span source.Span
	// defined is the column that the span gives a table, if it is an item that does. reads are those that it draws on.
	defined *resolver.Read
	reads   []resolver.Read
}

// visit searches statements. Their outputs are the columns of the table built, if that is not nil.
func (s *search) visit(statements []resolver.Statement, built *resolver.Table) {
	for i := range statements {
		statement := &statements[i]
		for _, mention := range statement.Mentions {
			s.offer(mention.Span, mention.Sources...)
		}
		for _, output := range statement.Outputs {
			s.offerOutput(output, built)
		}
		for _, write := range statement.Writes {
			s.offerOutput(write.Output, write.Table)
		}
		for _, read := range statement.Reads {
			s.offerPath(read)
		}
	}
}

func (s *search) offerPath(read resolver.Read) {
	s.offer(read.Span, read)
	for _, span := range read.Also {
		s.offer(span, read)
	}
	for hop := read.Path; hop != nil; hop = hop.Next {
		isOwnName := hop.Kind == resolver.HopAlias && s.defined != nil // it stands for the same as its whole item
		if hop.Kind != resolver.HopFunction && !isOwnName {
			s.offer(hop.Span, read)
		}
	}
}

func (s *search) offerOutput(output resolver.Output, table *resolver.Table) {
	before := s.span
	taken := s.offer(output.Span, output.Sources...)
	if taken && s.span != before && table != nil && table.Column(output.Name) != nil {
		s.defined = &resolver.Read{Table: table, Column: table.Column(output.Name).Name}
	}
	for _, read := range output.Sources {
		s.offerPath(read)
	}
}

// offer takes the columns of a span, unless it is elsewhere or a smaller one is known.
func (s *search) offer(span parser.Span, reads ...resolver.Read) bool {
	at, ok := s.place(span)
	if !ok || s.offset < at.Start || s.offset >= at.End {
		return false
	}
	if at != s.span {
		if s.span.End > 0 && at.End-at.Start >= s.span.End-s.span.Start {
			return false
		}
		*s = search{offset: s.offset, place: s.place, span: at}
	}
	for _, read := range reads {
		same := func(known resolver.Read) bool {
			return known.Table == read.Table && strings.EqualFold(known.Column, read.Column)
		}
		if !slices.ContainsFunc(s.reads, same) {
			s.reads = append(s.reads, read)
		}
	}
	return true
}

func (s *search) describe(p *project.Project, now time.Time) []ColumnInfo {
	var columns []ColumnInfo
	if s.defined != nil {
		info := describeColumn(p, s.defined, now)
		info.IsDefinedHere = true
		columns = append(columns, info)
	}
	for i := range s.reads {
		columns = append(columns, describeColumn(p, &s.reads[i], now))
	}
	return columns
}
