package hole

import (
	"slices"
	"sort"
	"strings"

	"github.com/govlint/govlint/internal/frontend"
	"github.com/govlint/govlint/internal/sql/resolver"
	"github.com/govlint/govlint/internal/sql/syntax"
)

var (
	// beforeTable are the words that lead to a table's name where the tree has no node for it.
	beforeTable = strings.Fields("table view exists only on from into truncate copy clone like of")
	// innerClauses are those in which a hole adds to a list or a condition, and not to the tables.
	innerClauses = strings.Fields("select perform where group having qualify window order limit offset set returning")
)

// holes lists the sites that can be any SQL, given the statements of the filled text.
func (f *filler) holes(statements []syntax.Unit) []frontend.Hole {
	var holes []frontend.Hole
	rest := f.sites
	for i, s := range statements {
		count := len(rest)
		if i+1 < len(statements) {
			count = sort.Search(len(rest), func(j int) bool { return rest[j].filled.Start >= int(statements[i+1].Span().Start) })
		}
		if count == 0 {
			continue
		}
		names := namesIn(s)
		for j := range count {
			if hole, ok := names.classify(&rest[j]); ok {
				holes = append(holes, hole)
			}
		}
		rest = rest[count:]
	}
	return holes
}

// names are the parts of one statement's tree that hold a stand-in.
type names struct {
	statement syntax.Unit
	tables    []*syntax.TableName
	columns   []syntax.Span
	// stored are the known names of its tables, CTEs aside.
	stored []string
	// own are the spans of the names that it creates or drops, and schemas those of its USE statements.
	own, schemas []syntax.Span
	// queries are the spans of its queries, some of which may be inside strings.
	queries   []syntax.Span
	hasTables bool
}

func namesIn(s syntax.Unit) *names {
	n := &names{statement: s}
	if s.Err() != nil {
		return n
	}
	ctes := map[string]syntax.Span{} // where each is surely in scope
	syntax.Walk(s.Stmt(), func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.TableName:
			n.hasTables = true
			if hasStandIn(node.Name) {
				n.tables = append(n.tables, node)
			}
			key := node.Name.Last().Key
			isCTE := len(node.Name) == 1 && ctes[key].Start <= node.Start && node.Start < ctes[key].End
			if !isCTE && !resolver.HasAnyName(key) {
				n.stored = append(n.stored, key)
			}
		case *syntax.ColumnRef:
			if hasStandIn(node.Name) {
				n.columns = append(n.columns, node.Span)
			}
		case *syntax.Create:
			n.hasTables = true
			n.own = append(n.own, spanOf(node.Name))
		case *syntax.Drop, *syntax.Harmless:
			if touchesNoRows(s.Source()[node.Pos().Start:node.Pos().End]) {
				n.own = append(n.own, node.Pos())
			}
		case *syntax.Use:
			n.schemas = append(n.schemas, node.Span)
		case *syntax.Query:
			n.queries = append(n.queries, node.Span)
			if node.With != nil {
				for _, cte := range node.With.CTEs {
					ctes[cte.Name.Key] = syntax.Span{Start: cte.Query.End, End: node.End}
				}
			}
		}
		return true
	})
	return n
}

// touchesNoRows reports whether a statement that reads nothing also leaves every table's rows and rights as they are.
func touchesNoRows(statement string) bool {
	verb, _, _ := strings.Cut(strings.ToLower(statement), " ")
	return slices.Contains([]string{"drop", "create", "analyze", "vacuum", "optimize", "refresh", "reindex", "show", "lock"}, verb)
}

func hasStandIn(name syntax.Name) bool {
	return slices.ContainsFunc(name, func(part syntax.Ident) bool { return resolver.HasAnyName(part.Key) })
}

func spanOf(name syntax.Name) syntax.Span {
	if len(name) == 0 {
		return syntax.Span{}
	}
	return syntax.Span{Start: name[0].Start, End: name.Last().End}
}

func (s *site) overlaps(span syntax.Span) bool {
	return int(span.Start) < s.filled.End && s.filled.Start < int(span.End)
}

// classify applies the rule to one site. It returns false for a value, a database or a schema.
func (n *names) classify(s *site) (frontend.Hole, bool) {
	hole := frontend.Hole{Span: s.filled, Tables: n.stored}
	kind := s.choice().kind
	if s.inComment || kind == asValue {
		return hole, false
	}
	if err := n.statement.Err(); err != nil {
		hole.AnyTable = true
		return hole, s.overlaps(err.Span) || !s.inString && !s.qualifies && !s.isValue
	}
	if kind == asClause {
		hole.AnyTable = !n.hasTables || !slices.Contains(innerClauses, s.clause)
		return hole, true
	}
	if i := slices.IndexFunc(n.tables, func(t *syntax.TableName) bool { return s.overlaps(spanOf(t.Name)) }); i >= 0 {
		hole.AnyTable = true
		hole.Like = n.tables[i].Name.Last().Key
		return hole, !s.qualifies
	}
	switch {
	case slices.ContainsFunc(n.columns, s.overlaps):
		hole.AnyTable = !n.hasTables // it may hold the FROM clause too
		return hole, true
	case s.qualifies || slices.ContainsFunc(n.schemas, s.overlaps):
		return hole, false
	case s.inString:
		hole.AnyTable = true
		return hole, !s.isValue && n.isInQueryText(s)
	case slices.ContainsFunc(n.own, s.overlaps):
		// Rows that go into a table of unknown name cannot be followed.
		return hole, !s.isValue && len(n.queries) > 0
	case slices.Contains(beforeTable, s.after):
		hole.AnyTable = true
		return hole, true
	}
	return hole, !s.isValue
}

// isInQueryText reports whether a site is in a string that is run as SQL, and not in a constant of that SQL.
func (n *names) isInQueryText(s *site) bool {
	text := n.statement.Source()
	start := strings.LastIndexAny(text[:s.filled.Start], `'"`)
	return slices.ContainsFunc(n.queries, func(q syntax.Span) bool { return start < int(q.Start) && int(q.Start) <= s.filled.Start })
}
