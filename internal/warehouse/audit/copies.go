package audit

import (
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/govern/evaluator"
	"github.com/govlint/govlint/internal/govern/link"
	"github.com/govlint/govlint/internal/sql/resolver"
	"github.com/govlint/govlint/internal/sql/syntax"
	"github.com/govlint/govlint/internal/warehouse/history"
	"github.com/govlint/govlint/parser"
)

// store adds what a statement leaves in lasting tables to the graph, and counts the copies that it makes.
func (s *step) store(out *outcome) {
	statements := []parser.Statement{s.statement}
	judge, _ := s.engine(&s.situation)
	switch syntax.Unit(s.statement).Stmt().(type) {
	case *syntax.Routine:
		s.tables.AddRoutines(judge.Routines(s.text()))
		return
	case *syntax.Drop:
	default:
		if !link.MayWrite(s.text()) && (!out.writes || len(out.reads) == 0) {
			return
		}
	}
	stored, lost := s.tables.Apply(link.Step{
		Effects: judge.EffectsOfParsed(statements), Dialect: s.dialect,
		Replaces: orReplace().MatchString(s.text()), MayHaveFailed: s.entry.MayHaveFailed || s.entry.Failed,
	})
	if t := s.connection.transaction; t != nil {
		t.replaced = append(t.replaced, lost...)
	}
	if s.entry.Kind != history.Statement || !s.opts.covers(s.entry.Time) {
		return
	}
	for _, table := range stored {
		for _, c := range table.Columns {
			s.countCopies(table.Table.WithColumn(c.Name), c.Origins)
		}
	}
}

// countCopies counts the governed values that a column is given, unless the project says that it holds them.
func (s *step) countCopies(to resolver.Ref, origins []resolver.Origin) {
	masked := map[resolver.Ref]bool{}
	for _, o := range origins {
		from := s.tables.Catalog().TableOrUnlisted(o.Ref)
		read := resolver.Read{Table: from, Column: o.Column, Except: o.Except, Use: o.Use, Transform: o.Transform}
		for _, governed := range s.publication.GovernedReads(read) {
			if governed.Use == resolver.UseOutput && !s.isDeclared(to, governed.Origin) {
				all, seen := masked[governed.Origin]
				masked[governed.Origin] = governed.Masked && (all || !seen)
			}
		}
	}
	for origin, isMasked := range masked {
		s.addCopy(s.entry, s.who, column{shownName(s.publication, to), shownName(s.publication, origin)}, isMasked)
	}
}

// stillHolds reports whether a copy was there at the end of the history.
func (r *replay) stillHolds(made Access) bool {
	table := r.tables.Catalog().Table(made.Ref)
	switch {
	case r.tables.IsDropped(made.Ref):
		return false
	case table == nil || made.Ref.Column == hidden:
		return true
	}
	return slices.ContainsFunc(r.publication.GovernedReads(resolver.Read{Table: table, Column: made.Ref.Column}), func(held evaluator.GovernedRead) bool {
		return shownName(r.publication, held.Origin) == made.Origin
	})
}

// isDeclared reports whether the project says that a column holds an origin's values, or has rules on it too.
func (s *step) isDeclared(to, origin resolver.Ref) bool {
	declared := s.project.Publication
	table := declared.Catalog().Table(to)
	if table == nil {
		return false
	}
	return slices.ContainsFunc(declared.GovernedReads(resolver.Read{Table: table, Column: to.Column}), func(known evaluator.GovernedRead) bool {
		sameOrigin := known.Origin.TableKey() == origin.TableKey() && strings.EqualFold(known.Origin.Column, origin.Column)
		return known.Use == resolver.UseOutput && (sameOrigin || known.Direct && known.Named)
	})
}
