package project

import (
	"slices"

	"github.com/govlint/govlint/internal/govern/classify"
	"github.com/govlint/govlint/internal/govern/lineage"
	"github.com/govlint/govlint/internal/sql/resolver"
)

// keepDeclassifications keeps a change from declassifying for itself. A column is declassified
// only as Options.Keep has it, and only while it holds nothing more than it did there.
func (l *loader) keepDeclassifications() {
	old := l.opts.Keep.Catalog
	for _, table := range l.Catalog.Tables() {
		for i := range table.Columns {
			column := &table.Columns[i]
			if column.Declassified == nil {
				continue
			}
			before := old.TableOrUnlisted(table.Ref("")).Declassification(column.Name)
			switch {
			case before == nil || len(NewlyHeld(old, l.Catalog, table.Ref(column.Name))) > 0:
				column.Declassified = nil
			case column.Declassified.Outlasts(before):
				column.Declassified = before
			}
		}
	}
}

// NewlyHeld returns the sensitive columns whose values reach a column, and in an
// earlier catalog did not: not at all or, if they now arrive unchanged, not so.
func NewlyHeld(old, now *resolver.Catalog, column resolver.Ref) (added []resolver.Ref) {
	before := valuesIn(old, column)
	for _, up := range valuesIn(now, column) {
		known := slices.ContainsFunc(before, func(was lineage.Upstream) bool {
			return was.Ref().Fold() == up.Ref().Fold() && (up.Function != "" || was.Function == "")
		})
		if !known && isSensitive(up.Table, up.Column) && !slices.Contains(added, up.Ref()) {
			added = append(added, up.Ref())
		}
	}
	return added
}

func valuesIn(catalog *resolver.Catalog, column resolver.Ref) []lineage.Upstream {
	read := resolver.Read{Table: catalog.TableOrUnlisted(column.WithColumn("")), Column: column.Column}
	return slices.DeleteFunc(lineage.New(catalog).Upstream(read), func(up lineage.Upstream) bool { return up.Use != resolver.UseOutput })
}

// isSensitive takes any stored column to be so unless it is classed as none, since a policy may select it by name.
func isSensitive(table *resolver.Table, name string) bool {
	column := table.Column(name)
	if column == nil {
		return !table.Derived
	}
	return column.Class != classify.None && (!table.Derived || column.Class != "" || column.Guess != "" || len(column.Tags) > 0)
}
