package introspect

import (
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/sql/resolver"
	"github.com/govlint/govlint/internal/sql/syntax"
	"github.com/govlint/govlint/parser"
)

// searchesOwnSchema lists the engines that look for a view's tables in the view's schema first. The others use the
// search path of whoever made or printed the view, which an export does not record.
var searchesOwnSchema = []parser.Dialect{parser.Snowflake, parser.DuckDB, parser.TSQL, parser.MySQL}

// anySchema holds the stand-ins for names that may mean a table in any schema.
const anySchema = "any schema"

// namesakes lists, by a name in lower case that a view's SQL gives without a schema, the tables that it may mean.
type namesakes map[string][]*resolver.Table

// findNamesakes returns the names of a view that several tables have, and a catalog with
// a stand-in for each beside the tables that the view names. It returns nil if there are none.
func findNamesakes(view *resolver.Table, statements []parser.Statement, catalog *resolver.Catalog) (namesakes, *resolver.Catalog) {
	found := namesakes{}
	var named []*resolver.Table
	for _, name := range tableNames(statements) {
		tables := catalog.Find(resolver.Ref{Table: name.Last().Name})
		named = append(named, tables...)
		if len(name) > 1 || len(tables) < 2 {
			continue
		}
		others := slices.DeleteFunc(catalog.Find(resolver.Ref{Database: view.Database, Table: name.Last().Name}), func(t *resolver.Table) bool { return t == view })
		if len(others) > 0 {
			found[name.Last().Key] = others
		}
	}
	if len(found) == 0 {
		return nil, nil
	}
	own := resolver.NewCatalog()
	own.AddRoutines(catalog.Routines()...)
	for _, t := range named {
		own.Add(t)
	}
	for _, tables := range found {
		own.Add(standIn(tables, view.Database))
	}
	return found, own
}

func tableNames(statements []parser.Statement) (names []syntax.Name) {
	for _, s := range statements {
		syntax.Walk(syntax.Unit(s).Stmt(), func(n syntax.Node) bool {
			if table, ok := n.(*syntax.TableName); ok {
				names = append(names, table.Name)
			}
			return true
		})
	}
	return names
}

// standIn has the columns of all the tables. If they differ, what a star takes is not known.
func standIn(tables []*resolver.Table, database string) *resolver.Table {
	merged := &resolver.Table{Database: database, Schema: anySchema, Name: tables[0].Name}
	for _, t := range tables {
		merged.Columns = append(merged.Columns, t.Columns...)
		if !slices.EqualFunc(t.Columns, tables[0].Columns, func(a, b resolver.Column) bool { return strings.EqualFold(a.Name, b.Name) }) {
			merged.Partial = true
		}
	}
	merged.Columns = distinctColumns(merged.Columns)
	return merged
}

// expand puts the columns of the real tables in place of a stand-in's. A table that the source lacks is taken to be in schema.
func (n namesakes) expand(origins []resolver.Origin, schema string) (all []resolver.Origin) {
	for _, origin := range origins {
		if origin.Schema != anySchema {
			all = append(all, origin)
			continue
		}
		tables := n[resolver.Fold(origin.Table)]
		if len(tables) == 0 {
			origin.Schema = schema
			all = append(all, origin)
		}
		for _, t := range tables {
			if origin.Column == resolver.AnyColumn || t.Column(origin.Column) != nil {
				origin.Ref = t.Ref(origin.Column)
				all = append(all, origin)
			}
		}
	}
	return all
}

// unsure reports whether any name has more than one meaning.
func (n namesakes) unsure() bool {
	for _, tables := range n {
		if len(tables) > 1 {
			return true
		}
	}
	return false
}
