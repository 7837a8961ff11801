package trace

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/base/prose"
	"github.com/govlint/govlint/internal/frontend/dbt"
	"github.com/govlint/govlint/internal/govern/lineage"
	"github.com/govlint/govlint/internal/sql/resolver"
)

// A Project is what a trace goes through.
type Project struct {
	Lineage *lineage.Graph
	// DBT gives dbt's names to the tables that are its nodes. It may be nil.
	DBT *dbt.Graph
	// Database and Schema decide between tables of one name.
	Database, Schema string
	// Show spells a path in the project for the user.
	Show func(string) string
}

// node returns dbt's node for a table, or nil.
func (p *Project) node(table *resolver.Table) *dbt.Node {
	if p.DBT == nil {
		return nil
	}
	return p.DBT.Lookup(table.Ref(""))
}

// names returns a table's id, and the short name by which people know it.
func (p *Project) names(table *resolver.Table) (id, label string) {
	if n := p.node(table); n != nil {
		return n.ID, n.Label()
	}
	id = "table." + table.Ref("").String()
	if len(p.Lineage.Catalog().Find(resolver.Ref{Table: table.Name})) > 1 {
		return id, table.Ref("").String()
	}
	return id, table.Name
}

// findTable returns the table that a dbt node's name, an id or a table's name means.
func (p *Project) findTable(name string) (*resolver.Table, error) {
	var notInDBT error
	if p.DBT != nil {
		n, err := p.DBT.Find(name)
		if err == nil {
			return p.Lineage.Catalog().TableOrUnlisted(n.Ref), nil
		}
		notInDBT = err
	}
	tables := p.Lineage.Tables()
	found := p.tablesNamed(tables, name)
	if len(found) == 0 {
		found = p.tablesNamed(tables, strings.TrimPrefix(name, "table."))
	}
	switch {
	case len(found) == 1:
		return found[0], nil
	case notInDBT != nil:
		return nil, notInDBT
	case len(found) > 1:
		return nil, fmt.Errorf("%q could be any of %s; give the whole name", name, strings.Join(fullNames(found), ", "))
	}
	names := fullNames(tables)
	for _, t := range tables {
		names = append(names, t.Name)
	}
	return nil, fmt.Errorf("there is no table, view or model %q%s", name, suggestion(name, names))
}

// tablesNamed returns the tables that a dotted name may mean or, if there is one, that which the defaults lead to.
func (p *Project) tablesNamed(tables []*resolver.Table, name string) []*resolver.Table {
	parts := strings.Split(strings.NewReplacer(`"`, "", "`", "", "[", "", "]", "").Replace(name), ".")
	if len(parts) > 3 {
		return nil
	}
	parts = append(make([]string, 3-len(parts)), parts...)
	ref := resolver.Ref{Database: parts[0], Schema: parts[1], Table: parts[2]}
	found := resolver.NewCatalog(tables...).Find(ref)
	ref.Database = cmp.Or(ref.Database, p.Database)
	ref.Schema = cmp.Or(ref.Schema, p.Schema)
	if i := slices.IndexFunc(found, func(t *resolver.Table) bool { return t.Key() == ref.Fold() }); i >= 0 {
		return found[i : i+1]
	}
	return found
}

func fullNames(tables []*resolver.Table) []string {
	names := make([]string, len(tables))
	for i, t := range tables {
		names[i] = t.Ref("").String()
	}
	return names
}

// findColumn returns the catalog's spelling of a column that a table has, or may have.
func (p *Project) findColumn(table *resolver.Table, name string) (string, error) {
	if c := table.Column(name); c != nil {
		return c.Name, nil
	}
	// A script gives all the columns of what it builds, though a check allows for more.
	isWhole := table.Scripted && table.Derived && len(table.Rest) == 0
	if table.Open() && !isWhole {
		return name, nil
	}
	var names []string
	for i := range table.Columns {
		names = append(names, table.Columns[i].Name)
	}
	_, label := p.names(table)
	return "", fmt.Errorf("%s has no column %q%s", label, name, suggestion(name, names))
}

func suggestion(name string, names []string) string {
	if near := prose.Nearest(name, names); near != "" {
		return "; did you mean " + near + "?"
	}
	return ""
}
