package catalogfile

import (
	"slices"
	"strconv"
	"strings"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/base/yamlfile"
	"github.com/govlint/govlint/internal/sql/resolver"
)

// Locate returns where catalog files list the names of some columns. It leaves out those that they do not list.
func Locate(files []source.File, database, schema string, columns []resolver.Ref) map[resolver.Ref]source.Position {
	r := newReader(database, schema)
	r.checksOnly = true
	entries := r.read(files, pieceBytes)
	found := map[resolver.Ref]source.Position{}
	for _, column := range columns {
		at, listed := entries.placeOf(column)
		if !listed {
			continue
		}
		c, err := yamlfile.Decode[Catalog](at.doc)
		if err != nil {
			continue
		}
		i := slices.IndexFunc(c.Tables[at.index].Columns, func(c Column) bool { return strings.EqualFold(c.Name, column.Column) })
		if i >= 0 {
			found[column] = at.position("columns", strconv.Itoa(i), "name")
		}
	}
	return found
}

// placeOf finds a table's entry, which may leave out the database, or that and the schema.
func (r *reader) placeOf(ref resolver.Ref) (place, bool) {
	for _, written := range []resolver.Ref{
		{Database: ref.Database, Schema: ref.Schema, Table: ref.Table},
		{Schema: ref.Schema, Table: ref.Table},
		{Table: ref.Table},
	} {
		if at, ok := r.seen[name{"tables", strings.ToLower(written.String())}]; ok {
			return at, true
		}
	}
	return place{}, false
}
