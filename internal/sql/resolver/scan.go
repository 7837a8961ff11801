package resolver

import (
	"errors"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/sql/syntax"
	"github.com/govlint/govlint/parser"
)

// A Scan says which rows of another table the definition of a derived relation takes.
type Scan struct {
	Table Ref `json:"table"`
	// Where is true of each row that it takes.
	Where Condition `json:"where,omitzero"`
	// RowWise is set when each row of the relation draws on at most one row of the table.
	// A filter on a column that the relation copies is then a filter on the table.
	RowWise bool `json:"row_wise,omitempty"`
}

// Scans returns the scans of a relation that may be defined by any of some statements, which were resolved with Options.Sources.
func Scans(definitions []Statement) []Scan {
	var scans []Scan
	places := map[*Table]int{}
	var copied []map[string]string
	for i := range definitions {
		s, seen := &definitions[i], map[int]bool{}
		for _, access := range s.Tables {
			if !access.Scanned {
				continue
			}
			at, known := places[access.Table]
			if !known {
				at = slices.IndexFunc(scans, func(scan Scan) bool { return scan.Table == access.Table.Ref("") })
			}
			var columns map[string]string
			if len(definitions) > 1 {
				columns = copiesOf(s.Outputs, access.Table)
			}
			if at < 0 {
				at = len(scans)
				scans = append(scans, Scan{Table: access.Table.Ref(""), Where: access.Where.detached(), RowWise: !s.mixesRows})
				copied = append(copied, columns)
			} else {
				scan := &scans[at]
				scan.Where = anyOf([]Condition{scan.Where, access.Where.detached()}, parser.Span{})
				scan.RowWise = scan.RowWise && !seen[at] && !s.mixesRows && maps.Equal(copied[at], columns)
			}
			places[access.Table] = at
			seen[at] = true
		}
	}
	return scans
}

// MergeScans adds to the scans of a table those of one more statement that fills it.
func MergeScans(scans, more []Scan) []Scan {
	for _, scan := range more {
		i := slices.IndexFunc(scans, func(old Scan) bool { return old.Table == scan.Table })
		if i < 0 {
			scans = append(scans, scan)
			continue
		}
		scans[i].Where = eitherOf(scans[i].Where, scan.Where)
		scans[i].RowWise = false
	}
	return scans
}

// maxAlternatives bounds the different conditions that are kept for one table. Past it, any row may have been taken.
const maxAlternatives = 64

func eitherOf(known, another Condition) Condition {
	alternatives := known.Any
	if len(alternatives) == 0 {
		alternatives = []Condition{known}
	}
	switch {
	case slices.ContainsFunc(alternatives, func(c Condition) bool { return reflect.DeepEqual(c, another) }):
		return known
	case len(alternatives) >= maxAlternatives:
		return Condition{}
	}
	return anyOf(append(slices.Clip(alternatives), another), parser.Span{})
}

// copiesOf maps the outputs that copy a column of a table to that column.
func copiesOf(outputs []Output, table *Table) map[string]string {
	copies := map[string]string{}
	for _, out := range outputs {
		if len(out.Sources) == 1 && out.Sources[0].Table == table && out.Sources[0].isCopy() {
			copies[Fold(out.Name)] = out.Sources[0].Column
		}
	}
	return copies
}

// detached returns the condition without its places in the SQL, and keeps none of that text alive.
func (c *Condition) detached() Condition {
	all := func(parts []Condition) (copies []Condition) {
		for i := range parts {
			copies = append(copies, parts[i].detached())
		}
		return copies
	}
	copied := Condition{All: all(c.All), Any: all(c.Any), Test: c.Test}
	for _, name := range c.Columns {
		copied.Columns = append(copied.Columns, strings.Clone(name))
	}
	return copied
}

// mixesRows reports whether a statement may put the values of several rows of one mention of a table side by side.
func mixesRows(s syntax.Stmt) bool {
	mixes, named := false, map[string]bool{}
	syntax.Walk(s, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.TableName: // a CTE may be read twice
			if len(n.Name) == 1 {
				mixes = mixes || named[n.Name[0].Key]
				named[n.Name[0].Key] = true
			}
		case *syntax.Call:
			mixes = mixes || n.Over != nil && !isAmong(n.Name.Last().Key, "row_number rank dense_rank")
		case *syntax.Select:
			mixes = mixes || len(n.Connect) > 0
		case *syntax.MatchRecognize:
			mixes = true
		}
		return !mixes
	})
	return mixes
}

// Within returns what is true of the rows that one of t's scans gives to those rows of t that where is true of.
func (t *Table) Within(scan *Scan, where *Condition) Condition {
	if !scan.RowWise {
		return scan.Where
	}
	through := where.mapTests(func(test Condition) Condition {
		test.Columns = slices.Clone(test.Columns)
		for i, name := range test.Columns {
			test.Columns[i] = t.copiedFrom(name, scan.Table)
			if test.Columns[i] == "" {
				return Condition{}
			}
		}
		return test
	})
	return allOf([]Condition{scan.Where, through})
}

// copiedFrom returns the column of a table that one of t's is a plain copy of, in lower case, or "".
func (t *Table) copiedFrom(name string, table Ref) string {
	origins := originReads(Read{Table: t, Column: name}, func(ref Ref) *Table {
		return &Table{Database: ref.Database, Schema: ref.Schema, Name: ref.Table}
	})
	if len(origins) != 1 {
		return ""
	}
	if o := &origins[0]; o.Table.Ref("") == table && o.Use == UseOutput && o.isCopy() && o.Column != AnyColumn {
		return Fold(o.Column)
	}
	return ""
}

// Filter reads a predicate on the rows of a table, so that the Where of a mention can be compared with it.
// It fails on one that no query could be shown to hold.
func (c *Catalog) Filter(table *Table, dialect parser.Dialect, predicate string) (Condition, error) {
	if strings.TrimSpace(predicate) == "" {
		return Condition{}, errors.New("it is empty")
	}
	units := syntax.Parse(syntax.Dialects[dialect], "SELECT 1 FROM t WHERE ("+strings.TrimRight(predicate, "; \t\r\n")+"\n)")
	if err := units[0].Err(); err != nil {
		return Condition{}, errors.New(err.Message)
	}
	query, _ := units[0].Stmt().(*syntax.Query)
	if len(units) > 1 || query == nil || loneSelect(query) == nil {
		return Condition{}, errors.New("it is more than a predicate")
	}
	where := loneSelect(query).Where
	r := newResolver(Options{Catalog: c, Database: table.Database, Schema: table.Schema})
	defer r.release()
	var out Statement
	var filter Condition
	var whole bool
	r.resolveUnit(units[0], &out, func() {
		src := r.tableSource(table, syntax.Span{})
		src.alias = identOf(table.Name)
		src.unaliased = true
		reader := termReader{resolver: r, sc: &scope{sources: []source{src}}, mark: r.markClause()}
		r.condition(reader.sc, where, false)
		read := reader.term(where, false)
		filter, _ = read.about(src.rows)
		whole = read.understood()
	})
	switch {
	case len(out.Problems) > 0:
		return Condition{}, errors.New(out.Problems[0].Message)
	case !whole:
		return Condition{}, errors.New("it depends on a parameter, a variable or a name that is no table's column")
	}
	return filter.detached(), nil
}

// understood reports whether no part of the term was passed over.
func (t *term) understood() bool {
	parts := slices.Concat(t.all, t.any)
	return t.test.Test != "" || len(parts) > 0 && !slices.ContainsFunc(parts, func(part term) bool { return !part.understood() })
}
