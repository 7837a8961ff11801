package introspect

import (
	"strings"

	"github.com/govlint/govlint/internal/sql/resolver"
)

// A packedColumn is all that an export says of a stored column, in a quarter of the memory of a resolver.Column.
type packedColumn struct{ name, dataType, comment string }

// packedColumns holds the columns that their tables have not been given yet.
type packedColumns map[*resolver.Table][]packedColumn

func (p packedColumns) unpack(t *resolver.Table) {
	packed, ok := p[t]
	if !ok {
		return
	}
	delete(p, t)
	columns := make([]resolver.Column, len(packed))
	for i, c := range packed {
		columns[i] = resolver.Column{Name: c.name, Type: c.dataType, Description: c.comment}
	}
	t.Columns = distinctColumns(columns)
}

// unpackRelated gives their columns to the tables that another's lineage may lead to: as its parent, or as a name in its SQL.
func (b *builder) unpackRelated() {
	named := map[string]bool{}
	for _, d := range b.definitions {
		addNames(named, d.sql)
		b.packed.unpack(d.table)
	}
	for _, t := range b.Tables {
		for _, parent := range t.Parents {
			named[strings.ToLower(parent.Table)] = true
			b.packed.unpack(t)
		}
	}
	for _, t := range b.Tables {
		mayBeQuoted := len(b.definitions) > 0 && strings.ContainsFunc(t.Name, endsWord)
		if mayBeQuoted || named[strings.ToLower(t.Name)] {
			b.packed.unpack(t)
		}
	}
}
