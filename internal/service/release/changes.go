package release

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/sql/resolver"
)

// CatalogChanges lists, as clauses, how the catalog and the settings of one publication differ from
// another's. Those to classes and tags come first, since policies select by them.
func CatalogChanges(before, after *Compiled) []string {
	var d catalogDiff
	d.mark("the dialect", before.Source.Dialect, after.Source.Dialect)
	d.mark("the default database", before.Source.Database, after.Source.Database)
	d.mark("the default schema", before.Source.Schema, after.Source.Schema)
	for _, was := range before.Source.Tables {
		if is := after.Catalog.Table(was.Ref("")); is != nil {
			d.table(was, is)
		} else {
			d.shapes = append(d.shapes, fmt.Sprintf("table %s is removed", was.Ref("")))
		}
	}
	for _, is := range after.Source.Tables {
		if before.Catalog.Table(is.Ref("")) == nil {
			d.shapes = append(d.shapes, fmt.Sprintf("table %s is added", is.Ref("")))
		}
	}
	return append(d.marks, d.shapes...)
}

type catalogDiff struct{ marks, shapes []string }

func (d *catalogDiff) mark(what, was, is string) {
	if was != is {
		d.marks = append(d.marks, fmt.Sprintf("%s changes from %s to %s", what, cmp.Or(was, "none"), cmp.Or(is, "none")))
	}
}

func tagList(tags []string) string { return strings.Join(slices.Sorted(slices.Values(tags)), ", ") }

func (d *catalogDiff) table(was, is *resolver.Table) {
	d.mark("the list of tags of "+is.Ref("").String(), tagList(was.Tags), tagList(is.Tags))
	for i := range was.Columns {
		old := &was.Columns[i]
		if kept := is.Column(old.Name); kept != nil {
			d.column(is.Ref(kept.Name).String(), old, kept)
		} else {
			d.shapes = append(d.shapes, fmt.Sprintf("column %s is removed", was.Ref(old.Name)))
		}
	}
	for _, column := range is.Columns {
		if was.Column(column.Name) == nil {
			d.shapes = append(d.shapes, fmt.Sprintf("column %s is added", is.Ref(column.Name)))
		}
	}
}

func (d *catalogDiff) column(name string, was, is *resolver.Column) {
	d.mark("the class of "+name, was.Class, is.Class)
	d.mark("the guessed class of "+name, was.Guess, is.Guess)
	d.mark("the list of tags of "+name, tagList(was.Tags), tagList(is.Tags))
	sameSource := func(a, b resolver.Origin) bool { return a.Ref == b.Ref && a.Transform == b.Transform && a.Use == b.Use }
	if !slices.EqualFunc(was.Origins, is.Origins, sameSource) {
		d.shapes = append(d.shapes, fmt.Sprintf("column %s is computed in another way", name))
	}
}
