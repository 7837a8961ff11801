package project

import (
	"cmp"
	"io/fs"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/govern/classify"
	"github.com/govlint/govlint/internal/govern/evaluator"
	"github.com/govlint/govlint/internal/sql/resolver"
)

// rules is where the config and the policies are read from.
func (l *loader) rules() fs.FS {
	if l.opts.Rules != nil {
		return l.opts.Rules
	}
	return l.fsys
}

// keepMarks restores what policies select by in Options.Keep, and leaves new tables, columns and marks.
func (l *loader) keepMarks() error {
	keep := l.opts.Keep
	if keep == nil {
		return nil
	}
	l.catalogKey = ""
	l.keepGuesses()
	for _, old := range keep.Catalog.Tables() {
		if now := l.Catalog.Table(old.Ref("")); now != nil {
			l.Catalog.Add(withMarks(now, old))
		} else if !old.Model {
			l.Catalog.Add(old)
		}
	}
	l.keepDeclassifications()
	for _, old := range keep.Collections {
		if i := slices.IndexFunc(l.Collections, func(c evaluator.Collection) bool { return c.ID == old.ID }); i >= 0 {
			l.Collections[i].Members = union(l.Collections[i].Members, old.Members)
		} else {
			l.Collections = append(l.Collections, old)
		}
	}
	for _, old := range keep.CustomTypes {
		if !slices.Contains(l.compileOptions().CustomTypes, old.ID) {
			l.CustomTypes = append(l.CustomTypes, old)
		}
	}
	return nil
}

// keepGuesses keeps a change from rejecting a guess for itself. A class
// that it gives to a guessed column counts only if a trusted policy selects it.
func (l *loader) keepGuesses() {
	keep := l.opts.Keep
	for _, table := range l.Catalog.Tables() {
		for i := range table.Columns {
			column := &table.Columns[i]
			given := cmp.Or(column.Class, column.Guess)
			if given != "" && GuessedBefore(keep, table, *column) != "" && !selectsClass(keep.Publication.Policies(), given) {
				column.Class = ""
				column.Guess = "" // nothing uses the table yet
			}
		}
	}
}

// GuessedBefore returns the class that an earlier version of a project held a column to, or would
// have, by a guess. It returns "" if there was none, or the column had been reviewed.
func GuessedBefore(old *Project, table *resolver.Table, column resolver.Column) string {
	column.Class = ""
	column.Guess = ""
	if was := old.Catalog.Table(table.Ref("")); was != nil && was.Column(column.Name) != nil {
		column = *was.Column(column.Name)
	}
	if column.Class != "" {
		return ""
	}
	class, _ := classify.Unreviewed(table, column)
	return class
}

// selectsClass reports whether a policy selects a class, or a dotted beginning of it.
func selectsClass(policies []*evaluator.Policy, class string) bool {
	return slices.ContainsFunc(policies, func(p *evaluator.Policy) bool {
		return slices.ContainsFunc(p.Spec.Selector.TaxonomyTypes, func(selected string) bool {
			return strings.EqualFold(selected, class) || p.Native() && strings.HasPrefix(strings.ToLower(class), strings.ToLower(selected)+".")
		})
	})
}

func withMarks(now, old *resolver.Table) *resolver.Table {
	t := &resolver.Table{
		Database: now.Database, Schema: now.Schema, Name: now.Name, Description: now.Description,
		Tags: union(now.Tags, old.Tags), Columns: slices.Clone(now.Columns), Parents: union(now.Parents, old.Parents),
		Partial: now.Open(), Derived: now.Derived, Model: now.Model, View: now.View, Rest: now.Rest, Scans: now.Scans,
	}
	// Rules follow a value along its origins. A model's are worked out from SQL that is itself checked; any other's are only claimed.
	claimed := !now.Model && !old.Model
	if claimed {
		t.Derived = t.Derived || old.Derived
		t.Rest = withOrigins(t.Rest, old.Rest)
	}
	for _, was := range old.Columns {
		switch i := slices.IndexFunc(t.Columns, func(c resolver.Column) bool { return strings.EqualFold(c.Name, was.Name) }); {
		case i >= 0:
			t.Columns[i].Class, t.Columns[i].Tags = cmp.Or(was.Class, t.Columns[i].Class), union(t.Columns[i].Tags, was.Tags)
			t.Columns[i].Guess = cmp.Or(was.Guess, t.Columns[i].Guess)
			t.Columns[i].Accepted = t.Columns[i].Accepted && (was.Accepted || was.Class == "")
			t.Columns[i].Fields = resolver.MergeFields(was.Fields, t.Columns[i].Fields)
			if claimed {
				t.Columns[i].Origins = withOrigins(t.Columns[i].Origins, was.Origins)
			}
		// The warehouse may still have a column that the catalog has dropped, and a star would return it.
		case !now.Derived || now.Open() && (was.Class != "" || len(was.Tags)+len(was.Fields) > 0):
			was.Declared = now.Derived
			if now.Derived || !claimed {
				was.Origins = nil
			}
			t.Columns = append(t.Columns, was)
		}
	}
	for _, lost := range LostGuesses(old, now) {
		i := slices.IndexFunc(t.Columns, func(c resolver.Column) bool { return strings.EqualFold(c.Name, lost.Name) })
		t.Columns[i].Guess = cmp.Or(t.Columns[i].Guess, lost.Guess)
	}
	return t
}

// LostGuesses returns the unreviewed columns that a table held to a guess, and no longer does
// because a type, a description or a column beside them has changed. Each has that guess.
func LostGuesses(old, now *resolver.Table) (lost []resolver.Column) {
	before, after := classify.For(old), classify.For(now)
	for _, was := range old.Columns {
		is := now.Column(was.Name)
		if is == nil || is.Class != "" || was.Class != "" || len(is.Origins) > 0 || now.Model {
			continue
		}
		if class, _ := after.Unreviewed(*is); class != "" {
			continue
		}
		if class, why := before.Unreviewed(was); classify.IsGuess(why) {
			lost = append(lost, resolver.Column{Name: is.Name, Guess: class})
		}
	}
	return lost
}

func withOrigins(list, old []resolver.Origin) []resolver.Origin {
	return slices.Concat(list, LostOrigins(old, list))
}

// LostOrigins returns those of old that now lacks, or has with another function or use.
func LostOrigins(old, now []resolver.Origin) []resolver.Origin {
	return slices.DeleteFunc(slices.Clone(old), func(was resolver.Origin) bool {
		return slices.ContainsFunc(now, func(is resolver.Origin) bool {
			is.KeepsFields = was.KeepsFields // an earlier release did not record these
			is.Reshaped = was.Reshaped
			return is.Ref == was.Ref && is.Transform == was.Transform && is.Use == was.Use && is.ByName == was.ByName && slices.Equal(is.Except, was.Except)
		})
	})
}

func union[T comparable](list, more []T) []T {
	list = slices.Clone(list)
	for _, item := range more {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}
