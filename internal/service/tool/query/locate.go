package query

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/govlint/govlint/internal/govern/enforce"
	"github.com/govlint/govlint/internal/service/release"
	"github.com/govlint/govlint/internal/sql/resolver"
	"github.com/govlint/govlint/internal/warehouse/run"
	"github.com/govlint/govlint/parser"
)

// checkDialect refuses to run SQL on another engine than the one that it was read for.
func (s Service) checkDialect(published *release.Compiled) error {
	if published.Dialect == s.Warehouse.Dialect {
		return nil
	}
	return fmt.Errorf("the project's dialect is %s, and the warehouse's is %s", published.Dialect, s.Warehouse.Dialect)
}

// A locator finds the catalog's tables in the warehouse.
type locator struct {
	warehouse *run.Warehouse
	project   *release.Compiled
	// served is the catalog's name for the database in the URL, or "" if that cannot be told.
	served string
	// err is the first failure to ask the warehouse.
	err error
}

// newLocator takes the URL's database for the catalog's of the same name. If there is none, as when
// the URL is of a copy, it stands for the project's default database, or else the catalog's only one.
func newLocator(warehouse *run.Warehouse, project *release.Compiled) *locator {
	l := &locator{warehouse: warehouse, project: project}
	l.served = l.databaseOf(resolver.Ref{Database: project.Database, Schema: project.Schema})
	if strings.EqualFold(l.served, warehouse.Database) {
		return l
	}
	databases := map[string]bool{}
	for _, name := range project.Publication.Catalog().Names() {
		databases[strings.ToLower(l.databaseOf(name))] = true
	}
	delete(databases, "")
	switch {
	case databases[strings.ToLower(warehouse.Database)]:
		l.served = warehouse.Database
	case l.served == "" && len(databases) == 1:
		for only := range databases {
			l.served = only
		}
	}
	return l
}

// databaseOf returns the part of a name that a URL gives. MySQL's databases are schemas to the catalog.
func (l *locator) databaseOf(name resolver.Ref) string {
	if l.warehouse.Dialect == parser.MySQL {
		return cmp.Or(name.Schema, name.Database)
	}
	return name.Database
}

// schemaOf returns where the warehouse keeps a table, or "" if it is in another database.
func (l *locator) schemaOf(table *resolver.Table) string {
	database := l.databaseOf(table.Ref(""))
	isServed := database == "" || strings.EqualFold(database, l.served)
	if l.warehouse.Dialect == parser.Postgres {
		if !isServed {
			return ""
		}
		return cmp.Or(table.Schema, l.project.Schema, "public")
	}
	otherServer := table.Schema != "" && table.Database != "" && l.project.Database != "" && !strings.EqualFold(table.Database, l.project.Database)
	switch {
	case otherServer:
		return ""
	case isServed:
		return cmp.Or(l.warehouse.Database, database)
	}
	return database
}

func (l *locator) finder(ctx context.Context) enforce.Database {
	return func(table *resolver.Table) *enforce.Relation {
		schema := l.schemaOf(table)
		if schema == "" || l.err != nil {
			return nil
		}
		var relation *enforce.Relation
		relation, l.err = l.warehouse.Relation(ctx, schema, table.Name)
		return relation
	}
}
