// Package introspect reads what a warehouse says about its tables: from a live server, a DDL dump,
// dbt's catalog.json or an export of information_schema.columns. It never reads a row of data.
package introspect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/govern/catalogfile"
	"github.com/govlint/govlint/internal/sql/resolver"
	"github.com/govlint/govlint/internal/warehouse/dsn"
	"github.com/govlint/govlint/parser"
)

// Options says how a source is read.
type Options struct {
	// Dialect is that of the SQL in a file. If it is nil, the SQL itself decides.
	Dialect *parser.Dialect
	// Database and Schema complete the names in a file that lack them.
	Database, Schema string
	// Schemas, if not empty, are the only ones that are imported.
	Schemas []string
	// As, if set, replaces the name of the source's one database.
	As string
	// SourcesOnly leaves the models out of dbt's catalog.json.
	SourcesOnly bool
	// Pack lets the tables of one CSV export that have no part in any lineage go without their columns until Result.Unpack.
	Pack bool
}

// A Result is an import, and what was not understood on the way.
type Result struct {
	catalogfile.Import
	Warnings []string

	packed packedColumns
}

// Unpack gives a table its columns, if Options.Pack has held them back.
func (r *Result) Unpack(t *resolver.Table) { r.packed.unpack(t) }

// IsPacked reports whether a table still lacks its columns.
func (r *Result) IsPacked(t *resolver.Table) bool { return r.packed[t] != nil }

// IsURL reports whether a source is a server's address, and not a file's.
func IsURL(address string) bool { return strings.Contains(address, "://") }

// Server reads a live PostgreSQL or MySQL. No error holds the address's password.
func Server(ctx context.Context, address string, opts Options) (*Result, error) {
	settings, err := dsn.Parse(address)
	if errors.Is(err, dsn.ErrScheme) {
		return nil, errors.New("only postgres:// and mysql:// servers can be read; for another warehouse, import a CSV export of information_schema.columns")
	}
	if err != nil {
		return nil, err
	}
	b := newBuilder(opts)
	if settings.Postgres != nil {
		err = b.readPostgres(ctx, settings.Postgres)
	} else {
		err = b.readMySQL(ctx, settings.MySQL)
	}
	if err != nil {
		return nil, err
	}
	return b.result()
}

// Files reads DDL dumps, CSV exports and dbt catalogs, each by its extension.
func Files(files []source.File, opts Options) (*Result, error) {
	b := newBuilder(opts)
	if opts.Pack && len(files) == 1 {
		b.packed = packedColumns{}
	}
	var ddl []source.File
	for _, file := range files {
		var err error
		switch name := strings.ToLower(file.Path); {
		case strings.Contains(file.Text, "\x00"):
			err = fmt.Errorf("%s is not text; export a spreadsheet as CSV, and give pg_dump --schema-only without --format", file.Path)
		case strings.HasSuffix(name, ".json"):
			err = b.readDBT(file)
		case strings.HasSuffix(name, ".sql"), strings.HasSuffix(name, ".ddl"):
			ddl = append(ddl, file)
		case strings.HasSuffix(name, ".csv"), strings.HasSuffix(name, ".tsv"), strings.HasSuffix(name, ".txt"):
			err = b.readCSV(file)
		default:
			err = fmt.Errorf("%s: the name must end in .sql, .ddl, .csv, .tsv, .txt or .json", file.Path)
		}
		if err != nil {
			return nil, err
		}
	}
	b.readDDL(ddl)
	return b.result()
}

// A builder gathers tables, a column at a time.
type builder struct {
	Result
	opts   Options
	byName map[resolver.Ref]*resolver.Table
	// definitions are the SQL of views and generated columns.
	definitions []definition
	// lastExported is the relation of a CSV export's last row.
	lastExported *exported
	interned     map[string]string
}

func newBuilder(opts Options) *builder {
	return &builder{opts: opts, byName: map[resolver.Ref]*resolver.Table{}, interned: map[string]string{}}
}

func (b *builder) warn(format string, args ...any) {
	b.Warnings = append(b.Warnings, fmt.Sprintf(format, args...))
}

// table finds or adds a table. Two whose names differ only in case are one, as they are to policies.
func (b *builder) table(database, schema, name string) *resolver.Table {
	key := resolver.Ref{Database: strings.ToLower(database), Schema: strings.ToLower(schema), Table: strings.ToLower(name)}
	t := b.byName[key]
	if t == nil {
		t = &resolver.Table{Database: database, Schema: schema, Name: name}
		b.byName[key], b.Tables = t, append(b.Tables, t)
	}
	return t
}

func (b *builder) result() (*Result, error) {
	for _, t := range b.Tables {
		t.Columns = distinctColumns(t.Columns)
	}
	if len(b.packed) > 0 {
		b.unpackRelated()
	}
	b.addLineage()
	if err := b.narrow(); err != nil {
		return nil, err
	}
	b.finishRoutines()
	if len(b.Tables) == 0 {
		return nil, errors.New(strings.Join(append(b.Warnings, "the source has no tables, or none that this user may see"), "\n"))
	}
	b.Database, b.Schema = commonest(b.Tables, func(t *resolver.Table) string { return t.Database }), b.defaultSchema()
	if b.opts.As != "" {
		b.rename(b.Database, b.opts.As)
	}
	return new(b.Result), nil // a copy, which does not keep the builder
}

func distinctColumns(columns []resolver.Column) []resolver.Column {
	seen := make(map[string]bool, len(columns))
	return slices.DeleteFunc(columns, func(c resolver.Column) bool {
		key := resolver.Fold(c.Name)
		again := seen[key]
		seen[key] = true
		return again
	})
}

// narrow keeps the schemas that were asked for. It comes last, since a view's lineage needs the others.
func (b *builder) narrow() error {
	for _, schema := range b.opts.Schemas {
		if !slices.ContainsFunc(b.Tables, func(t *resolver.Table) bool { return strings.EqualFold(t.Schema, schema) }) {
			return fmt.Errorf("the source has no table in schema %q", schema)
		}
	}
	if len(b.opts.Schemas) > 0 {
		b.Tables = slices.DeleteFunc(b.Tables, func(t *resolver.Table) bool { return !resolver.ContainsName(b.opts.Schemas, t.Schema) })
	}
	return nil
}

// defaultSchema is the schema that a bare name means, or "" if the source gives no sign of one.
func (b *builder) defaultSchema() string {
	only := b.Tables[0].Schema
	for _, t := range b.Tables {
		if resolver.ContainsName([]string{cmp.Or(b.Schema, "public"), "dbo"}, t.Schema) {
			return t.Schema
		} else if t.Schema != only {
			only = ""
		}
	}
	return only
}

func commonest(tables []*resolver.Table, part func(*resolver.Table) string) string {
	count := map[string]int{}
	for _, t := range tables {
		count[part(t)]++
	}
	return slices.MaxFunc(slices.Sorted(maps.Keys(count)), func(a, b string) int { return count[a] - count[b] })
}

// rename gives the main database another name. MySQL's databases are schemas to govlint.
func (b *builder) rename(from, to string) {
	change := func(database, schema *string) {
		if b.Connector == "mysql" {
			database = schema
		}
		if strings.EqualFold(*database, from) {
			*database = to
		}
	}
	if b.Connector == "mysql" {
		from = b.Schema
	}
	origins := func(list []resolver.Origin) {
		for i := range list {
			change(&list[i].Database, &list[i].Schema)
		}
	}
	change(&b.Database, &b.Schema)
	for _, routine := range b.Routines {
		change(&routine.Database, &routine.Schema)
	}
	for _, t := range b.Tables {
		change(&t.Database, &t.Schema)
		origins(t.Rest)
		for i := range t.Parents {
			change(&t.Parents[i].Database, &t.Parents[i].Schema)
		}
		for i := range t.Columns {
			origins(t.Columns[i].Origins)
		}
	}
}
