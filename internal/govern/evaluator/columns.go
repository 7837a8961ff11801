package evaluator

import (
	"iter"

	"github.com/govlint/govlint/internal/sql/resolver"
)

// Columns is a question without SQL: may someone be shown these columns, of all the table's rows?
type Columns struct {
	Table *resolver.Table
	// Names may have resolver.AnyColumn, which stands for the columns that the table does not list.
	Names []string
	// Transform is what is done to each value before it is shown. The zero Transform shows it as it is.
	Transform resolver.Transform
}

// OneColumn asks about one column of a table.
func OneColumn(table *resolver.Table, name string) Columns {
	return Columns{Table: table, Names: []string{name}}
}

// AllColumns asks about every column of a table, listed or not.
func AllColumns(table *resolver.Table) Columns {
	return Columns{Table: table, Names: columnNames(table)}
}

// CheckColumns judges the showing of some columns. Violations come in the order of the names.
func (p *Publication) CheckColumns(shown Columns, ctx Context) (*Result, error) {
	g, err := p.newGatherer(ctx)
	if err != nil {
		return nil, err
	}
	at := g.table(shown.Table)
	g.Tables[at].mentions = []mention{{access: &resolver.Access{Table: shown.Table, Scanned: true}}}
	g.columns = make([]resolver.Read, len(shown.Names))
	for i, name := range shown.Names {
		read := &g.columns[i]
		*read = resolver.Read{Table: shown.Table, Column: name, Transform: shown.Transform}
		read.Span.Start = int32(i) // violations are sorted by position
		g.read(0, read)
	}
	g.judgeAll()
	return g.Result, nil
}

// Reads yields every read that was judged. Each Cause.Read is one of them.
func (r *Result) Reads() iter.Seq[*resolver.Read] {
	return func(yield func(*resolver.Read) bool) {
		for i := range r.columns {
			if !yield(&r.columns[i]) {
				return
			}
		}
		for _, statement := range r.statements {
			for i := range statement.Reads {
				if !yield(&statement.Reads[i]) {
					return
				}
			}
		}
	}
}
