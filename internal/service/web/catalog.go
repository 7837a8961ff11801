package web

import (
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/govern/binding"
	"github.com/govlint/govlint/internal/govern/classify"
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

func (v *visit) catalog() error {
	const shownColumns = 8
	s, err := v.scope()
	if err != nil {
		return err
	}
	search := v.Field("q")
	governed := map[resolver.Ref]bool{}
	for asset := range s.Served.Publication.Assets(evaluator.Filter{Selected: true}) {
		governed[asset.Ref] = true
	}
	var found []tableRow
	for _, t := range s.Served.Publication.Catalog().Tables() {
		row := tableRow{Table: t}
		name := t.Ref("").String()
		whole := matches(search, name, t.Description)
		for _, c := range t.Columns {
			if whole && !classify.Sensitive(c.Class) && !governed[t.Ref(c.Name)] || !whole && !matches(search, name+"."+c.Name, c.Class) {
				continue
			}
			if len(row.Shown) < shownColumns {
				row.Shown = append(row.Shown, t.Ref(c.Name))
			} else {
				row.More++
			}
		}
		if whole || len(row.Shown) > 0 {
			found = append(found, row)
		}
	}
	slices.SortFunc(found, func(a, b tableRow) int { return binding.CompareRefs(a.Ref(""), b.Ref("")) })
	found, pages := paginate(v, found)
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
		view.Flow = flow.New(s.Served.Engine(), nil, now.Now).Follow(in.Asset)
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
			rule := inspect.Rule{Policy: cited.Policy.Name(), Decision: cited.Decision.String()}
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
