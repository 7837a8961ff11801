package resolver_test

import (
	"database/sql"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/govlint/govlint/internal/dev/testenv"
	"github.com/govlint/govlint/parser"
)

// A filteredQueries makes queries on lockers and teams, with the filter's terms in all sorts of places.
type filteredQueries struct {
	*rand.Rand
	terms   []string
	aliases int
}

func (g *filteredQueries) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

func (g *filteredQueries) predicate(aliases []string, depth int) string {
	if depth > 0 && g.IntN(3) > 0 {
		left, right := g.predicate(aliases, depth-1), g.predicate(aliases, depth-1)
		return fmt.Sprintf(g.pick("%s AND %s", "%s AND %s", "(%s) AND (%s)", "(%s OR %s)", "%s OR %s", "NOT (%s AND %s)", "NOT (NOT (%s) OR %s)"), left, right)
	}
	term := g.pick(g.terms...)
	switch g.IntN(8) {
	case 0:
		term = g.pick("@.id < 5", "@.club IS NULL", "@.size IS NOT NULL", "@.club <> 3")
	case 1:
		term = "@.id = " + g.pick(aliases...) + ".id"
	}
	return strings.ReplaceAll(term, "@", g.pick(aliases...))
}

func (g *filteredQueries) source(depth int) (item, alias string) {
	g.aliases++
	alias = fmt.Sprint("t", g.aliases)
	if depth > 0 && g.IntN(3) == 0 {
		return "(" + g.query(depth-1) + ") " + alias, alias
	}
	return g.pick("lockers", "lockers", "others", "c") + " " + alias, alias
}

// query gives the columns id, club and size.
func (g *filteredQueries) query(depth int) string {
	from, alias := g.source(depth)
	aliases := []string{alias}
	for range g.IntN(5) / 2 {
		item, alias := g.source(depth)
		aliases = append(aliases, alias)
		from += g.pick(" JOIN ", " LEFT JOIN ", " RIGHT JOIN ", " FULL JOIN ") + item + " ON " + alias + ".id = " + aliases[0] + ".id + " + g.pick("0", "1")
		if g.IntN(2) == 0 {
			from += " AND (" + g.predicate(aliases, 1) + ")"
		}
	}
	size := g.pick("@.size", "@.size", "@.size", "lower(@.size)", "max(@.size) OVER ()")
	club := g.pick("@.club", "@.club", "@.club", "@.id", "coalesce(@.club, 3)")
	items := strings.ReplaceAll("@.id, "+club+" AS club, ", "@", aliases[0]) + strings.ReplaceAll(size, "@", g.pick(aliases...)) + " AS size"
	query := "SELECT " + g.pick("", "", "", "DISTINCT ") + items + " FROM " + from
	if g.IntN(5) > 0 {
		query += " WHERE " + g.predicate(aliases, 2)
	}
	return query + g.pick("", "", "", "", " ORDER BY 3, 1, 2 LIMIT 2")
}

// TestAProvedFilterHidesItsRows runs generated queries on PostgreSQL. One that is
// said to keep to a filter must give the same result once the other rows are gone.
func TestAProvedFilterHidesItsRows(t *testing.T) {
	db, err := sql.Open("pgx", testenv.Postgres(t))
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	const rows = `SELECT id, nullif(2 + id * 7 % 3, 4) AS club, CASE WHEN id % 4 > 0 THEN 'S' || id END AS size FROM generate_series(1, 12) id`
	if _, err := db.ExecContext(t.Context(), "CREATE TABLE every_locker AS "+rows+"; CREATE TABLE others AS SELECT id, 1 + id % 3 AS club, 'T' AS size FROM generate_series(1, 14) id"); err != nil {
		t.Fatal(err)
	}
	result := func(kept, query string) (text sql.NullString) {
		query = "WITH lockers AS (SELECT * FROM every_locker WHERE " + kept + ") SELECT string_agg(q::text, ' ' ORDER BY q::text) FROM (" + query + ") q"
		if err := db.QueryRowContext(t.Context(), query).Scan(&text); err != nil {
			t.Fatalf("%v\n%s", err, query)
		}
		return text
	}
	catalog := clubCatalog(t)
	for predicate, terms := range map[string][]string{
		"club = 3":                   {"@.club = 3", "3 = @.club"},
		"size IS NULL":               {"@.size IS NULL"},
		"club IS NULL OR club = 2":   {"@.club IS NULL", "@.club = 2"},
		"club IN (2, 3) AND id >= 4": {"@.club IN (2, 3) AND 4 <= @.id", "@.club = 2", "@.id >= 4"},
	} {
		proved := 0
		for seed := range uint64(2500) {
			g := filteredQueries{Rand: rand.New(rand.NewPCG(seed, 14)), terms: terms}
			query := g.query(2)
			source := "others"
			if strings.Contains(query, " c t") {
				source = "lockers"
			}
			query = "WITH c AS (SELECT * FROM " + source + ") " + query
			if !strings.Contains(query, "lockers") || !proves(t, catalog, parser.Postgres, predicate, query) {
				continue
			}
			proved++
			if all, kept := result("true", query), result(predicate, query); all != kept {
				t.Fatalf("seed %d is said to keep to %s:\n%s\n%v\n%v", seed, predicate, query, all, kept)
			}
		}
		if t.Logf("%s: %d queries proved", predicate, proved); proved < 100 {
			t.Error("too few to show much")
		}
	}
}
