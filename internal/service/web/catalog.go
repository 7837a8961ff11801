package web

import (
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/govern/binding"
	"github.com/govlint/govlint/internal/govern/evaluator"
	"github.com/govlint/govlint/internal/govern/lineage"
	"github.com/govlint/govlint/internal/inspect"
	"github.com/govlint/govlint/internal/render/flow"
	"github.com/govlint/govlint/internal/sql/resolver"
)

// matches reports whether the texts hold every word of a search between them.
func matches(search string, texts ...string) bool {
	all := strings.ToLower(strings.Join(texts, " "))
	for word := range strings.FieldsSeq(strings.ToLower(search)) {
		if !strings.Contains(all, word) {
			return false
		}
	}
	return true
}

// A tableRow is a table in a list, with the columns that are sensitive or that the search found.
type tableRow struct {
	*resolver.Table
	Shown []resolver.Ref
	More  int
}

func (r *tableRow) show(column string) {
	const shownColumns = 8
	if len(r.Shown) < shownColumns {
		r.Shown = append(r.Shown, r.Ref(column))
	} else {
		r.More++
	}
}

// findTables lists the tables that match a search. One that matches only by some columns shows those.
func findTables(catalog *resolver.Catalog, search string) []tableRow {
	var found []tableRow
	for _, t := range catalog.Tables() {
		row := tableRow{Table: t}
		name := t.Ref("").String()
		whole := matches(search, name, t.Description)
		for _, c := range t.Columns {
			if !whole && matches(search, name+"."+c.Name, c.Class) {
				row.show(c.Name)
			}
		}
		if whole || len(row.Shown) > 0 {
			found = append(found, row)
		}
	}
	slices.SortFunc(found, func(a, b tableRow) int { return binding.CompareRefs(a.Ref(""), b.Ref("")) })
	return found
}

func (v *visit) catalog() error {
	s, err := v.scope()
	if err != nil {
		return err
	}
	found, pages := paginate(v, findTables(s.Served.Publication.Catalog(), v.Field("q")))
	isSensitive := flow.New(s.Served.Engine(), nil, v.store.Now()).Holders()
	for i := range found {
		row := &found[i]
		if len(row.Shown) > 0 {
			continue
		}
		for _, c := range row.Columns {
			if isSensitive(row.Table, c.Name) {
				row.show(c.Name)
			}
		}
	}
	return show(v, "catalog", "Catalog", struct {
		Scope  scope
		Tables []tableRow
		Pager  pager
	}{s, found, pages})
}

type assetView struct {
	Scope scope
	*inspect.Sheet
	Table resolver.Ref
	// Columns is set for a table.
	Columns []columnRow
	// Flow and Origins are set for a column.
	Flow    *flow.Flow
	Origins []resolver.Ref
}

type columnRow struct {
	resolver.Column
	Ref resolver.Ref
	// Rules are those on the column itself, or on one that its value comes from.
	Rules []inspect.Rule
}

func (v *visit) asset() error {
	s, err := v.scope()
	if err != nil {
		return err
	}
	pub := s.Served.Publication
	now := evaluator.Context{Now: v.store.Now()}
	asked := v.r.Form
	in, err := pub.Inspect(resolver.Ref{Database: asked.Get("database"), Schema: asked.Get("schema"), Table: asked.Get("table"), Column: asked.Get("column")}, now)
	if err != nil {
		return err
	}
	table := pub.Catalog().Table(in.Asset)
	view := assetView{Scope: s, Table: table.Ref("")}
	view.Sheet, err = inspect.SheetOf(s.Served.Project, in, now)
	if err != nil {
		return err
	}
	if in.Asset.Column != "" {
		view.Flow = flow.Published(s.Served.Engine(), s.Served.Source.Audiences, now.Now).Follow(in.Asset)
		view.Origins = origins(pub.Catalog(), table, in.Asset.Column)
		return show(v, "asset", table.Name+"."+in.Asset.Column, view)
	}
	for _, c := range table.Columns {
		row := columnRow{Column: c, Ref: table.Ref(c.Name)}
		own, err := pub.Inspect(row.Ref, now)
		if err != nil {
			return err
		}
		for _, cited := range own.Citations {
			rule := inspect.Rule{Policy: cited.Policy.Name(), Decision: cited.Decision.String(), Mask: inspect.MaskOf(&cited)}
			if cited.Scope.Column != "" && !cited.Kind.Describes() && !slices.Contains(row.Rules, rule) {
				row.Rules = append(row.Rules, rule)
			}
		}
		view.Columns = append(view.Columns, row)
	}
	return show(v, "asset", table.Name, view)
}

// origins lists the columns of plain tables that a derived column's value comes from.
func origins(catalog *resolver.Catalog, table *resolver.Table, column string) (refs []resolver.Ref) {
	for _, up := range lineage.New(catalog).Upstream(resolver.Read{Table: table, Column: column}) {
		if up.Use == resolver.UseOutput && !up.Table.Derived && !up.Table.Unlisted {
			refs = append(refs, up.Ref())
		}
	}
	slices.SortFunc(refs, binding.CompareRefs)
	return slices.Compact(refs)
}
