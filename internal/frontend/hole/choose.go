package hole

import (
	"sort"
	"strings"

	"github.com/govlint/govlint/internal/sql/resolver"
	"github.com/govlint/govlint/internal/sql/syntax"
	"github.com/govlint/govlint/parser"
)

// A standIn is SQL that may take a hole's place.
type standIn struct {
	text string
	kind standInKind
}

type standInKind uint8

const (
	asValue  standInKind = iota // only a value can stand there
	asName                      // the tree says what it names
	asClause                    // any run of tokens
)

var (
	name       = standIn{resolver.AnyName, asName}
	nothing    = standIn{" ", asClause}
	query      = standIn{"select * from " + resolver.AnyName, asName}
	statement  = standIn{"select 1;", asClause}
	filtered   = standIn{"select * from " + resolver.AnyName + " where 1 = 1", asName}
	number     = standIn{"1", asValue}
	emptyText  = standIn{"''", asValue}
	operator   = standIn{"=", asClause}
	definition = standIn{resolver.AnyName + " int", asName}
	assignment = standIn{resolver.AnyName + " = 1", asName}
	cte        = standIn{resolver.AnyName + " as (select 1)", asClause}
	branch     = standIn{"when true then " + resolver.AnyName, asName}
	fromClause = standIn{"from " + resolver.AnyName, asName}
	dataType   = standIn{"int", asName}
)

// parameter is spelt so that the engine's own grammar takes it too.
func parameter(d parser.Dialect) string {
	if d == parser.Postgres || d == parser.Redshift || d == parser.DuckDB {
		return "$1"
	}
	return "?"
}

// The most parses that one unit gets, and the most bytes that they read together.
const (
	maxTries      = 400
	maxTriedBytes = 16 << 20
)

// choose tries the stand-ins of the site before each syntax error, until the SQL parses or none is left.
// It takes one error at a time, since what follows an error may not start at a statement.
func (f *filler) choose() {
	tries := min(maxTries, 1+maxTriedBytes/len(f.unit.SQL))
	for range tries {
		var blamed *site
		distance := 0
		syntax.Lend(f.dialect, f.build().String(), func(statements []syntax.Unit) {
			blamed, distance = f.blame(statements)
		})
		if blamed == nil {
			return
		}
		blamed.reject(distance)
	}
}

// blame returns the last site before the first error that another choice may mend, and how far after it the error is.
func (f *filler) blame(statements []syntax.Unit) (*site, int) {
	start := 0
	for _, s := range statements {
		if err := s.Err(); err != nil {
			// An error at the end of the text is placed before any site that was left blank.
			end := len(s.Source()) - len(strings.TrimLeft(s.Source()[err.End:], " \t\r\n"))
			after := sort.Search(len(f.sites), func(i int) bool { return f.sites[i].filled.Start > max(end-1, int(err.End)) })
			// One that was reached by the parser without a fault may still have misled it.
			const lookBack = 2
			for i := after - 1; i >= max(0, after-lookBack) && f.sites[i].filled.End >= start; i-- {
				if !f.sites[i].settled {
					return &f.sites[i], int(err.Start) - f.sites[i].filled.End
				}
			}
		}
		start = int(s.Span().End)
	}
	return nil, 0
}

func (s *site) choice() standIn { return s.options[s.chosen] }

// reject moves on to the next stand-in. After the last, it settles on the one that the parser got furthest with.
func (s *site) reject(distance int) {
	if s.chosen == 0 || distance > s.furthest {
		s.best = s.chosen
		s.furthest = distance
	}
	s.chosen++
	if s.chosen == len(s.options) {
		s.chosen = s.best
		s.settled = true
	}
}
