package enforce

import "github.com/govlint/govlint/internal/sql/syntax"

// A cteScope is a CTE that a name can mean, and those around it.
type cteScope struct {
	name  string
	outer *cteScope
}

func (s *cteScope) has(name string) bool {
	for ; s != nil; s = s.outer {
		if s.name == name {
			return true
		}
	}
	return false
}

// unaccountedTables returns the names in FROM that get no stand-in, and are not plainly a CTE's. The engine could
// take one for a table, and read it bare. The resolver's word is not enough here, since it is lenient about names.
func (q *Query) unaccountedTables() []syntax.Span {
	var found []syntax.Span
	q.findUnaccounted(q.tree, nil, &found)
	replaced := map[int32]bool{}
	for _, m := range q.mentions {
		replaced[m.node.End] = true
	}
	for _, access := range q.statement().Tables {
		if !replaced[access.Span.End] {
			found = append(found, syntax.Span(access.Span))
		}
	}
	return found
}

func (q *Query) findUnaccounted(root syntax.Node, ctes *cteScope, found *[]syntax.Span) {
	syntax.Walk(root, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Query:
			if n.With == nil {
				return true
			}
			rest := *n
			rest.With = nil
			q.findUnaccounted(&rest, q.enterWith(n.With, ctes, found), found)
			return false
		case *syntax.TableName:
			name := n.Name.Last()
			isDual := !q.isPostgres() && name.Key == "dual" && !name.Quoted
			if q.byNode[n] == nil && (len(n.Name) > 1 || !isDual && !ctes.has(q.exact(name))) {
				*found = append(*found, n.Span)
			}
		}
		return true
	})
}

// enterWith checks each CTE's own query, and returns the scope that follows the WITH clause.
func (q *Query) enterWith(with *syntax.With, outer *cteScope, found *[]syntax.Span) *cteScope {
	scopes := []*cteScope{outer}
	for i, cte := range with.CTEs {
		scopes = append(scopes, &cteScope{q.exact(cte.Name), scopes[i]})
	}
	all := scopes[len(with.CTEs)]
	for i, cte := range with.CTEs {
		visible := scopes[i]
		switch {
		case with.Recursive && q.dialect.ForwardCTEs:
			visible = all
		case with.Recursive:
			visible = scopes[i+1]
		}
		q.findUnaccounted(cte.Query, visible, found)
	}
	return all
}
