package audit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/base/prose"
	"github.com/govlint/govlint/internal/sql/resolver"
)

// An asset is the parts of a table's or a column's name, in lower case, without any number of the first.
// An empty one stands for everything.
type asset []string

func assetName(dotted string) asset {
	return strings.FieldsFunc(strings.ToLower(strings.TrimSpace(dotted)), func(r rune) bool { return r == '.' || r == '"' || r == '`' })
}

// matches reports whether a table or a column is the asset, is in it, or may hold it.
func (a asset) matches(ref resolver.Ref) bool {
	ref = ref.Fold()
	table := []string{ref.Database, ref.Schema, ref.Table}
	if a.ends(table) {
		return true
	}
	isWhole := ref.Column == "" || ref.Column == resolver.AnyColumn || ref.Column == hidden
	if isWhole && len(a) > 1 {
		return a[:len(a)-1].ends(table)
	}
	return a.ends(append(table, ref.Column))
}

// ends reports whether a name ends with the asset. A database or a schema that is not known matches any.
func (a asset) ends(name []string) bool {
	if len(a) > len(name) {
		return false
	}
	skipped := len(name) - len(a)
	for i, part := range a {
		if known := name[skipped+i]; known != part && (known != "" || skipped+i > 1) {
			return false
		}
	}
	return true
}

// checkAsset refuses a name that nothing has, since its empty report would say that nobody read it.
func (r *replay) checkAsset(a asset) error {
	if len(a) == 0 {
		return nil
	}
	var names []string
	for _, table := range r.tables.Catalog().Tables() {
		if a.ends([]string{resolver.Fold(table.Database), resolver.Fold(table.Schema), resolver.Fold(table.Name)}) || table.Open() && a.matches(table.Ref("")) {
			return nil
		}
		names = append(names, table.Name)
		for _, c := range table.Columns {
			if a.matches(table.Ref(c.Name)) {
				return nil
			}
			names = append(names, table.Name+"."+c.Name)
		}
	}
	for access := range r.reads {
		if access.Origin.Column != "" && a.matches(access.Origin) {
			return nil
		}
	}
	for table := range r.ungoverned {
		if a.matches(table) {
			return nil
		}
	}
	slices.Sort(names)
	if nearest := prose.Nearest(strings.Join(a[max(0, len(a)-2):], "."), names); nearest != "" {
		return fmt.Errorf("--asset: there is no table or column %s; did you mean %s?", r.opts.Asset, nearest)
	}
	return fmt.Errorf("--asset: there is no table or column %s in the catalog or the history", r.opts.Asset)
}
