package catalogfile

import (
	"reflect"

	"github.com/govlint/govlint/internal/sql/resolver"
)

// Parsing YAML makes much garbage, and Go lets garbage grow as large as all that is kept. So while a
// long list is read, its tables wait with their columns packed, at a third of their size.

// A packedTable holds the columns that were taken from a table.
type packedTable struct {
	table   *resolver.Table
	columns []packedColumn
}

// A packedColumn is only a name and a type, unless whole is set.
type packedColumn struct {
	name, dataType string
	whole          *resolver.Column
}

func (r *reader) pack(table *resolver.Table) {
	packed := packedTable{table, make([]packedColumn, len(table.Columns))}
	rest := new(resolver.Column)
	for i, c := range table.Columns {
		*rest = c
		rest.Name = ""
		rest.Type = ""
		if reflect.ValueOf(rest).Elem().IsZero() {
			packed.columns[i] = packedColumn{name: c.Name, dataType: c.Type}
		} else {
			packed.columns[i].whole = new(c)
		}
	}
	table.Columns = nil
	r.packed = append(r.packed, packed)
}

// unpack gives the tables their columns back.
func (r *reader) unpack() {
	for i, packed := range r.packed {
		columns := make([]resolver.Column, len(packed.columns))
		for j, c := range packed.columns {
			if c.whole != nil {
				columns[j] = *c.whole
			} else {
				columns[j] = resolver.Column{Name: c.name, Type: c.dataType}
			}
		}
		packed.table.Columns = columns
		r.packed[i] = packedTable{}
	}
	r.packed = nil
}
