package fix_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

const (
	generatedSchema = `
CREATE TABLE people (id int, email text, born int, city text, phone varchar(20));
CREATE TABLE orders (id int, person int, contact text);
CREATE TABLE archive (id int, note text);
CREATE TABLE labels (id int, label varchar(24));
CREATE TABLE checked (id int, address text CHECK (address NOT LIKE '<%'));`
	generatedRows = `
INSERT INTO people SELECT i, CASE WHEN i % 7 > 0 THEN 'User' || i % 9 || '@Example.com' END, 1950 + i % 4, 'City' || i % 3, '555 01' || i % 5
FROM generate_series(1, 14) g(i);
INSERT INTO orders SELECT i, i % 11, 'User' || i % 4 || '@Example.com' FROM generate_series(1, 12) g(i);
INSERT INTO archive VALUES (1, 'User1@Example.com');`
)

type column struct {
	name string
	text bool
}

type relation struct {
	name    string
	columns []column
	view    bool
}

// A generator writes scripts in which results are consumed in many ways. Some do not run, and are passed over.
type generator struct {
	*rand.Rand
	duckDB bool
	// file is where DuckDB may write.
	file      string
	relations []relation
	names     int
}

func newGenerator(seed uint64, duckDB bool, file string) *generator {
	return &generator{Rand: rand.New(rand.NewPCG(seed, 0)), duckDB: duckDB, file: file, relations: []relation{
		{name: "people", columns: []column{{"id", false}, {"email", true}, {"born", false}, {"city", true}, {"phone", true}}},
		{name: "orders", columns: []column{{"id", false}, {"person", false}, {"contact", true}}},
		{name: "archive", columns: []column{{"id", false}, {"note", true}}},
		{name: "labels", columns: []column{{"id", false}, {"label", true}}},
		{name: "checked", columns: []column{{"id", false}, {"address", true}}},
	}}
}

const catalogTables = 5

func pick[T any](g *generator, from ...T) T { return from[g.IntN(len(from))] }

func (g *generator) oneIn(n int) bool { return g.IntN(n) == 0 }

func (g *generator) name(prefix string) string {
	g.names++
	return fmt.Sprint(prefix, g.names)
}

// relation favours the governed table and the one that was made last.
func (g *generator) relation() relation {
	if len(g.relations) > catalogTables && g.oneIn(2) {
		return g.relations[len(g.relations)-1]
	}
	if g.oneIn(4) {
		return pick(g, g.relations...)
	}
	return g.relations[0]
}

func (g *generator) columnOf(columns []column, text bool) string {
	matching := slices.DeleteFunc(slices.Clone(columns), func(c column) bool { return c.text != text })
	if len(matching) > 0 {
		return pick(g, matching...).name
	} else if text {
		return "'k'"
	}
	return "(3 + 0)"
}

func (g *generator) value(columns []column, text bool) string {
	a, b, n := g.columnOf(columns, true), g.columnOf(columns, true), g.columnOf(columns, false)
	switch plain := !g.oneIn(3); {
	case plain && text:
		return a
	case plain:
		return n
	case text:
		return pick(g, "lower("+a+")", "upper("+a+")", "m("+a+")", "m("+a+")", a+" || '/' || "+b, "coalesce("+a+", '-')", "coalesce("+a+", "+b+")",
			"CASE WHEN "+n+" > 5 THEN "+a+" ELSE "+b+" END", "left("+a+", 4)", n+"::text", "concat("+n+", ':', "+a+")", "trim("+a+")",
			"unnest(string_to_array("+a+", '@'))", "(SELECT email FROM people i WHERE i.id = 2)", "m("+a+") || "+b)
	}
	return pick(g, n+" + 1", "length("+a+")", "coalesce("+n+", 0)", "count(*) OVER (PARTITION BY "+a+")", "rank() OVER (ORDER BY "+a+")", "7 + 0")
}

func (g *generator) condition(columns []column) string {
	a, n := g.columnOf(columns, true), g.columnOf(columns, false)
	return pick(g, n+" > 3", n+" % 2 = 0", a+" IS NOT NULL", a+" LIKE '%1%'", a+" = 'User1@Example.com'", a+" IN (SELECT contact FROM orders)",
		"m("+a+") = m('User2@Example.com')", "EXISTS (SELECT 1 FROM archive WHERE note = "+a+")")
}

func namesOf(columns []column) string {
	var names []string
	for _, c := range columns {
		names = append(names, c.name)
	}
	return strings.Join(names, ", ")
}

func (g *generator) renamed(columns []column) []column {
	columns = slices.Clone(columns)
	for i := range columns {
		columns[i].name = g.name("r")
	}
	return columns
}

// from returns a FROM clause and its columns.
func (g *generator) from(depth int) (string, []column) {
	r := g.relation()
	switch {
	case depth > 0 && g.oneIn(3):
		sql, columns := g.query(depth-1, nil)
		if g.oneIn(5) {
			columns = g.renamed(columns)
			return "(" + sql + ") s(" + namesOf(columns) + ")", columns
		}
		return "(" + sql + ") s", columns
	case r.name == "people" && g.oneIn(5):
		join := pick(g, "JOIN orders USING (id)", "NATURAL JOIN orders", "JOIN (SELECT person, contact FROM orders) o ON "+pick(g, "person = id", "contact = email"))
		return "people " + join, slices.Concat(r.columns, []column{{"person", false}, {"contact", true}})
	case g.oneIn(12):
		columns := g.renamed(r.columns)
		return r.name + " s(" + namesOf(columns) + ")", columns
	}
	return r.name, r.columns
}

// star returns a star, perhaps with modifiers, and its columns.
func (g *generator) star(columns []column) (string, []column) {
	changed := pick(g, columns...)
	switch {
	case g.duckDB && len(columns) > 1 && g.oneIn(4):
		return "* EXCLUDE (" + changed.name + ")", slices.DeleteFunc(slices.Clone(columns), func(c column) bool { return c == changed })
	case g.duckDB && g.oneIn(4):
		return "* REPLACE (" + g.value(columns, changed.text) + " AS " + changed.name + ")", columns
	}
	return "*", columns
}

// block returns one SELECT. With a shape, its columns have those types.
func (g *generator) block(depth int, shape []column) (string, []column) {
	from, in := g.from(depth)
	rest := " FROM " + from
	if g.oneIn(4) {
		rest += " WHERE " + g.condition(in)
	}
	if shape == nil && g.oneIn(5) {
		star, out := g.star(in)
		return "SELECT " + star + rest, out
	}
	if shape == nil && g.oneIn(7) {
		key, a := g.value(in, true), g.columnOf(in, true)
		out := []column{{g.name("k"), true}, {g.name("n"), false}, {g.name("a"), true}}
		aggregate := pick(g, "max("+a+")", "string_agg("+a+", ',' ORDER BY "+a+")", "'x'")
		return fmt.Sprintf("SELECT %s AS %s, count(*) AS %s, %s AS %s%s GROUP BY %s", key, out[0].name, out[1].name, aggregate, out[2].name, rest, pick(g, "1", key, out[0].name)), out
	}
	if shape == nil {
		for range 1 + g.IntN(4) {
			shape = append(shape, column{text: !g.oneIn(3)})
		}
	}
	var items []string
	var out []column
	for _, c := range shape {
		visible := in
		if g.duckDB && g.oneIn(4) { // an item may use an earlier one's alias
			visible = slices.Concat(in, out, out)
		}
		item := g.value(visible, c.text)
		c.name = item
		taken := func(o column) bool { return o.name == c.name }
		if !slices.Contains(in, c) || slices.ContainsFunc(out, taken) || g.oneIn(4) {
			if c.name = pick(g, in...).name; !g.oneIn(5) || slices.ContainsFunc(out, taken) {
				c.name = g.name("c")
			}
			item += " AS " + c.name
		}
		items, out = append(items, item), append(out, c)
	}
	if g.oneIn(12) {
		return "SELECT DISTINCT " + strings.Join(items, ", ") + rest, out
	}
	return "SELECT " + strings.Join(items, ", ") + rest, out
}

func (g *generator) query(depth int, shape []column) (string, []column) {
	if depth > 0 && g.oneIn(5) {
		inner, columns := g.query(depth-1, nil)
		name := g.name("w")
		g.relations = append(g.relations, relation{name: name, columns: columns})
		sql, out := g.block(depth-1, shape)
		g.relations = g.relations[:len(g.relations)-1]
		return "WITH " + name + " AS (" + inner + ") " + sql, out
	}
	sql, out := g.block(depth, shape)
	if g.oneIn(5) {
		other, columns := g.block(0, out)
		if g.duckDB && g.oneIn(4) {
			other = "SELECT " + namesOf(g.shuffled(out)) + " FROM (" + other + ") u(" + namesOf(out) + ")"
			return sql + " UNION ALL BY NAME " + other, out
		}
		sql += pick(g, " UNION ALL ", " UNION ALL ", " UNION ALL ", " UNION ", " EXCEPT ") + "SELECT " + namesOf(columns) + " FROM (" + other + ") u"
		if g.oneIn(2) {
			sql = sql[:strings.LastIndex(sql, "SELECT "+namesOf(columns)+" FROM ("+other)] + other
		}
	}
	if g.oneIn(5) { // every column is a key, so that the order is certain
		var keys []string
		for _, i := range g.Perm(len(out)) {
			keys = append(keys, pick(g, fmt.Sprint(i+1), out[i].name)+pick(g, "", "", " DESC"))
		}
		sql += " ORDER BY " + strings.Join(keys, ", ") + " LIMIT 4"
	}
	return sql, out
}

func (g *generator) shuffled(columns []column) []column {
	columns = slices.Clone(columns)
	g.Shuffle(len(columns), func(i, j int) { columns[i], columns[j] = columns[j], columns[i] })
	return columns
}

// definitions lists columns with types, the first of each pair if they are text.
func (g *generator) definitions(columns []column, separator string) string {
	var list []string
	for _, c := range columns {
		dataType := "bigint"
		if c.text {
			dataType = pick(g, "text", "text", "text", "varchar(40)")
		}
		list = append(list, c.name+" "+dataType)
	}
	return strings.Join(list, separator)
}

func (g *generator) constants(columns []column) string {
	var values []string
	for _, c := range columns {
		values = append(values, map[bool]string{true: "'User3@Example.com'", false: "99"}[c.text])
	}
	return strings.Join(values, ", ")
}

func (g *generator) script() (statements []string) {
	for range 1 + g.IntN(3) {
		if len(g.relations) > catalogTables && g.oneIn(4) {
			statements = append(statements, g.change(g.relations[len(g.relations)-1]))
		}
		statements = append(statements, g.consumer()...)
	}
	return statements
}

// consumer returns a query, with whatever takes its rows.
func (g *generator) consumer() []string {
	sql, out := g.query(2, nil)
	made := relation{name: g.name("t"), columns: out}
	keep := func(statements ...string) []string {
		g.relations = append(g.relations, made)
		return statements
	}
	switch g.IntN(12) {
	case 0, 1, 2:
		return keep("CREATE " + pick(g, "TEMP TABLE ", "TABLE ") + made.name + " AS " + sql)
	case 3:
		made.view = true
		if g.oneIn(3) {
			made.columns = g.renamed(out)
			return keep("CREATE TEMP VIEW " + made.name + " (" + namesOf(made.columns) + ") AS " + sql)
		}
		return keep("CREATE TEMP VIEW " + made.name + " AS " + sql)
	case 4:
		return keep("CREATE "+pick(g, "TEMP TABLE ", "TABLE ")+made.name+" ("+g.definitions(out, ", ")+")", "INSERT INTO "+made.name+" "+sql)
	case 5:
		into := pick(g, g.relations[2:]...)
		sql, _ = g.query(1, into.columns)
		return []string{"INSERT INTO " + into.name + pick(g, " ", " ("+namesOf(into.columns)+") ") + sql + pick(g, "", "", " RETURNING *")}
	case 6:
		if g.duckDB {
			return keep("CREATE TABLE "+made.name+" ("+g.definitions(out, ", ")+")", "COPY ("+sql+") TO '"+g.file+"'", "COPY "+made.name+" FROM '"+g.file+"'")
		}
		return g.procedural(sql, out)
	case 7:
		people := g.relations[0].columns
		return []string{pick(g, "DELETE FROM people", "UPDATE people SET id = id + 20") + " WHERE id > 10 RETURNING " + pick(g, "*", "id, "+g.value(people, true)+" AS v")}
	}
	return []string{sql}
}

// procedural hands a query's rows to something that only PostgreSQL has.
func (g *generator) procedural(sql string, out []column) []string {
	name, variables := g.name("p"), g.renamed(out)
	last := "INSERT INTO archive VALUES (50, " + variables[len(variables)-1].name + "::text)"
	declare := "DO $$ DECLARE " + g.definitions(variables, "; ") + "; "
	sorted := "SELECT * FROM (" + sql + ") o ORDER BY o::text"
	return pick(g,
		[]string{declare + "BEGIN SELECT " + namesOf(out) + " INTO " + namesOf(variables) + " FROM (" + sql + ") o ORDER BY " + namesOf(out) + "; " + last + "; END $$"},
		[]string{declare + "c CURSOR FOR " + sorted + "; BEGIN OPEN c; FETCH c INTO " + namesOf(variables) + "; " + last + "; END $$"},
		[]string{"CREATE FUNCTION " + name + "() RETURNS TABLE (" + g.definitions(variables, ", ") + ") LANGUAGE sql AS $$ " + sql + " $$", "SELECT * FROM " + name + "()"},
		[]string{"CREATE VIEW " + name + " AS " + sql, "CREATE OR REPLACE VIEW " + name + " AS " + sql, "SELECT * FROM " + name},
		[]string{"SELECT " + namesOf(out) + " INTO TEMP " + name + " FROM (" + sql + ") o", "SELECT " + g.value(out, true) + " AS v FROM " + name},
	)
}

// change returns a statement that counts on a table's columns without returning them.
func (g *generator) change(r relation) string {
	c := pick(g, r.columns...)
	if r.view {
		return "SELECT count(*) AS n FROM " + r.name + " v WHERE v::text LIKE '%User1%'"
	}
	return pick(g,
		"INSERT INTO "+r.name+" VALUES ("+g.constants(r.columns)+")",
		"INSERT INTO "+r.name+" ("+c.name+") VALUES ("+g.constants([]column{c})+")",
		"DELETE FROM "+r.name+" WHERE "+g.condition(r.columns),
		"UPDATE "+r.name+" SET "+c.name+" = "+g.columnOf(r.columns, c.text),
		"CREATE INDEX "+g.name("i")+" ON "+r.name+" ("+c.name+")",
		"ALTER TABLE "+r.name+" ALTER "+c.name+" TYPE "+map[bool]string{true: "varchar(60)", false: "bigint"}[c.text],
		"SELECT count(*) AS n FROM "+r.name+" NATURAL JOIN people",
	)
}
