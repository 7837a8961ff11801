// Package querygen writes seeded, nested queries for tests: CTEs, stars, shadowed
// names, joins, set operations, correlated subqueries and whole rows.
//
// It tracks names only as far as it must to write valid SQL. What a query reads is
// for an engine to say. It writes nothing that an engine drops before it checks
// privileges: no unreferenced CTE, constant condition, EXISTS (SELECT *), or
// subquery in a select item that may go unused.
package querygen

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// A Table is a table of the schema that the queries read. Every column is an integer.
type Table struct {
	Name    string
	Columns []string
}

// Tables returns the schema. Column names repeat, so that scopes matter.
func Tables() []Table {
	return []Table{
		{"people", []string{"id", "name", "email", "city"}},
		{"loans", []string{"id", "city", "person", "book"}},
		{"books", []string{"book", "name", "price", "stock"}},
	}
}

// DDL returns a CREATE TABLE for each table.
func DDL() []string {
	var statements []string
	for _, t := range Tables() {
		statements = append(statements, fmt.Sprintf("CREATE TABLE %s (%s int)", t.Name, strings.Join(t.Columns, " int, ")))
	}
	return statements
}

// Options says which SQL may be written.
type Options struct {
	// Postgres adds whole rows, FULL JOIN, column alias lists and DISTINCT ON.
	// It adds USING and NATURAL too: MySQL has them, but asks no privilege for their keys.
	Postgres bool
	// Prefix starts each made-up name. Queries of one seed differ in nothing else.
	Prefix string
}

// Query returns the query of a seed. Its tokens are separated by single spaces.
func Query(seed uint64, opts Options) string {
	g := &generator{Options: opts, rand: rand.New(rand.NewPCG(seed, 0))}
	return g.query(nil, nil, shape{depth: 1 + g.rand.IntN(3), top: true}).sql
}

type generator struct {
	Options
	rand  *rand.Rand
	names int
}

// A relation is a piece of SQL and the names of the columns that it gives.
type relation struct {
	sql     string
	columns []string
}

// A cte is a WITH entry that is in scope.
type cte struct {
	name    string
	columns []string
	used    bool
}

// A shape is what the place of a query asks of it.
type shape struct {
	depth int
	width int  // 0 for any
	top   bool // every column is used
	plain bool // no star
}

func (g *generator) chance(percent int) bool { return g.rand.IntN(100) < percent }

func pick[T any](g *generator, from ...T) T { return from[g.rand.IntN(len(from))] }

// name makes up a name or, at times, shadows one of the schema's.
func (g *generator) name(shadows, taken []string) string {
	if name := pick(g, shadows...); g.chance(35) && !slices.Contains(taken, name) {
		return name
	}
	return g.freshName()
}

func (g *generator) freshName() string {
	g.names++
	return fmt.Sprintf("%sq%d", g.Prefix, g.names)
}

func (g *generator) columnName(taken []string) string {
	return g.name(pick(g, Tables()...).Columns, taken)
}

func (g *generator) tableName(taken []string) string {
	return g.name([]string{"people", "loans", "books"}, taken)
}

func (g *generator) columnList(n int) []string {
	var names []string
	for range n {
		names = append(names, g.columnName(names))
	}
	return names
}

func list(items []string) string { return strings.Join(items, " , ") }

func (g *generator) query(outer *scope, ctes []*cte, want shape) relation {
	if want.depth == 0 || !g.chance(35) {
		return g.setOperation(outer, ctes, want)
	}
	var own []*cte
	var texts, taken []string
	for range 1 + g.rand.IntN(3) {
		body := g.query(nil, slices.Concat(ctes, own), shape{depth: want.depth - 1})
		c := &cte{name: g.tableName(taken), columns: body.columns}
		if !g.Postgres && len(ctes) > 0 {
			c.name = g.freshName() // MySQL would let it capture names in the outer CTEs
		}
		head := c.name
		if g.chance(20) {
			c.columns = g.columnList(len(c.columns))
			head += " ( " + list(c.columns) + " )"
		}
		own = append(own, c)
		taken = append(taken, c.name)
		texts = append(texts, head+" AS ( "+body.sql+" )")
	}
	s := &selection{generator: g, ctes: slices.Concat(ctes, own), want: want, scope: &scope{parent: outer}}
	s.required = slices.DeleteFunc(own, func(c *cte) bool { return c.used })
	body := s.build()
	return relation{"WITH " + list(texts) + " " + body.sql, body.columns}
}

func (g *generator) setOperation(outer *scope, ctes []*cte, want shape) relation {
	block := func(want shape, arm bool) relation {
		return (&selection{generator: g, ctes: ctes, want: want, scope: &scope{parent: outer}, arm: arm}).build()
	}
	if want.depth == 0 || !g.chance(20) {
		return block(want, false)
	}
	want.depth--
	want.top = false
	result := block(want, true)
	want.width = len(result.columns)
	for range 1 + g.rand.IntN(2) {
		result.sql += pick(g, " UNION ", " UNION ALL ", " UNION ALL ", " INTERSECT ", " EXCEPT ") + block(want, true).sql
	}
	return result
}
