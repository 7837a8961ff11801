package python

import (
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/base/lazy"
	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/frontend"
	"github.com/govlint/govlint/internal/frontend/hole"
	"github.com/govlint/govlint/internal/frontend/template"
	"github.com/govlint/govlint/internal/sql/detect"
	"github.com/govlint/govlint/parser"
)

// Drivers that do not settle the dialect: PostgreSQL's also serve Redshift, and SQLite has none of its own.
const (
	postgres = "postgres"
	sqlite   = "sqlite"
)

// home returns the file in which a text is reported: the one that holds the most of it.
func (p *program) home(text *str, site place) *module {
	sizes := map[*module]int{}
	best := site.module
	for _, one := range text.pieces {
		m := one.at.module
		if m == nil || !p.isChecked(m) {
			continue
		}
		if !one.isHole || len(text.pieces) == 1 {
			sizes[m] += len(one.text)
		}
		if sizes[m] > sizes[best] {
			best = m
		}
	}
	return best
}

// unitOf writes a text out, with the way back to a module. What other modules gave maps to where it was put in.
func unitOf(text *str, m *module, site place) frontend.Unit {
	var sql source.Builder
	last := site.Span
	if i := slices.IndexFunc(text.pieces, func(p piece) bool { return p.at.module == m }); i >= 0 && site.module != m {
		last = source.Span{Start: text.pieces[i].at.Start, End: text.pieces[i].at.Start}
	}
	for _, p := range text.pieces {
		switch {
		case p.at.module == m && p.verbatim:
			sql.Append(m.text, m.toFile, p.at.Span)
			last = source.Span{Start: p.at.End, End: p.at.End}
			continue
		case p.at.module == m:
			last = p.at.Span
		case p.via.module == m:
			last = p.via.Span
		}
		sql.Write(p.text, m.toFile.Source(last))
	}
	unit := frontend.Unit{SQL: sql.String(), Map: sql.Map()}
	if site.module != m {
		unit.RunBy = site.module.file.Path
	}
	return unit
}

// A reader turns the queries that are reported in one file into units.
type reader struct {
	program *program
	module  *module
	// dialect is the one that the project gives the file.
	dialect parser.Dialect
	// mayGuess is set when neither a flag nor the config named it.
	mayGuess bool
}

// dialects lists those to try for a query, the likeliest first.
func (r reader) dialects(q *query) []parser.Dialect {
	named, err := parser.DialectNamed(q.dialect)
	var all []parser.Dialect
	switch {
	case q.dialect == sqlite:
		return []parser.Dialect{r.dialect, parser.DuckDB, parser.MySQL}
	case q.dialect == postgres && r.dialect == parser.Redshift:
		return []parser.Dialect{r.dialect}
	case q.dialect == postgres:
		return []parser.Dialect{parser.Postgres, parser.Redshift}
	case err == nil:
		return []parser.Dialect{named}
	case r.mayGuess || q.sure == possible:
		all = parser.Dialects()
	}
	return append([]parser.Dialect{r.dialect}, all...)
}

// fill makes a text into SQL of the first dialect in which it parses. It reports whether there was one.
func (r reader) fill(unit frontend.Unit, q *query) (frontend.Unit, bool) {
	var first frontend.Unit
	dialects := r.dialects(q)
	// Other dialects parse a setting such as @@version too, as an operator and a column.
	if r.mayGuess && q.dialect == "" && strings.Contains(unit.SQL, "@@") && r.dialect != parser.TSQL && r.dialect != parser.BigQuery {
		if suggested, ok := detect.Suggested([]string{unit.SQL}); ok {
			dialects = slices.Insert(dialects, 0, suggested)
		}
	}
	for i, dialect := range dialects {
		unit.Dialect = dialect
		filled := template.MarkParameters(unit)
		if q.isCell || r.module.isSQL || dialect == parser.Databricks || !frontend.Parses(filled) {
			filled = template.MarkPlaceholders(filled)
		}
		filled = hole.Fill(filled)
		if frontend.Parses(filled) {
			return filled, true
		}
		if i == 0 {
			first = filled
		}
	}
	return first, false
}

// changesSession matches SQL that leaves something for later statements on the same connection.
var changesSession = lazy.Regexp(`(?i)\b(temp|temporary|volatile)\s+(table|view)\b|\s#\w|^\s*(use|cache|prepare)\s|\bsearch_path\b`)

func (r reader) units(queries []*query) []frontend.Unit {
	type identity struct {
		sql, runBy, dialect string
		start               source.Span
	}
	seen := map[identity]bool{}
	var all []frontend.Unit
	sessions := map[string]bool{}
	for _, q := range queries {
		var own []frontend.Unit
		for _, text := range q.texts {
			if r.program.home(text, q.site) != r.module {
				continue
			}
			unit := unitOf(text, r.module, q.site)
			id := identity{unit.SQL, unit.RunBy, q.dialect, unit.Map.Source(whole(unit.SQL))}
			if seen[id] || strings.TrimSpace(unit.SQL) == "" {
				continue
			}
			seen[id] = true
			if filled, ok := r.fill(unit, q); ok || q.sure != possible {
				own = append(own, explained(filled, unit.SQL == hole.Unknown))
				sessions[unit.RunBy] = sessions[unit.RunBy] || changesSession().MatchString(unit.SQL)
			}
		}
		all = append(all, template.WithoutImpossible(own)...)
		if q.isPartial && q.site.module == r.module {
			at := r.module.toFile.Source(q.site.Span)
			all = append(all, hole.Whole(r.dialect, at, "this call can be given too many different queries to check them all", "build the query in fewer steps that depend on a test"))
		}
	}
	for i, unit := range all {
		if sessions[unit.RunBy] {
			all[i].Session = "run by " + unit.RunBy
		}
	}
	return all
}

// explained words the holes of a unit for the author of Python.
func explained(unit frontend.Unit, isWhole bool) frontend.Unit {
	for i := range unit.Holes {
		unit.Holes[i].Help = "pass a value as a bound parameter, and take a name from constants"
		if isWhole {
			unit.Holes[i].Message = "the SQL that is run here cannot be worked out from the code"
			unit.Holes[i].Help = "build it from constants, or read it from a .sql file of the project"
		}
	}
	return unit
}
