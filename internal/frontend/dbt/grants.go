package dbt

import (
	"cmp"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/frontend"
	"github.com/govlint/govlint/internal/frontend/dbt/reader"
	"github.com/govlint/govlint/internal/sql/resolver"
)

// A grant lets a role read a node or, if that is nil, all the nodes in a database or a schema.
type grant struct {
	role  string
	on    *Node
	scope resolver.Ref
}

// mayGrant reports whether SQL has a statement that could let someone read a table.
func mayGrant(sql string) bool {
	lower := strings.ToLower(sql)
	return strings.Contains(lower, "grant") && slices.ContainsFunc([]string{"select", "all", "ownership", "viewer", "read"}, func(word string) bool {
		return strings.Contains(lower, word)
	})
}

// isGrant reports whether a change lets others read a table where it is.
func isGrant(change resolver.Change) bool {
	return change.Kind == resolver.Granted || change.Kind == resolver.Shared && change.Table != nil
}

// opensOutsideTable reports whether a change lets everyone read a table that is no node, and so has no audience to judge.
func (a *analysis) opensOutsideTable(q *Query, change resolver.Change) bool {
	if !isGrant(change) || change.Table == nil || change.Kind == resolver.Granted && change.Role != frontend.Everyone {
		return false
	}
	return slices.ContainsFunc(a.targets(q, change.Table), func(n *Node) bool { return n.Kind == reader.Table && n.base != nil })
}

// grantsOf returns the grants of a statement in a hook.
func (a *analysis) grantsOf(q *Query, s resolver.Statement) (grants []grant) {
	if sql := q.text(s.Span); len(s.Problems) > 0 && mayGrant(sql) && strings.Contains(sql, a.node.Relation.Identifier) {
		return []grant{{role: frontend.Everyone, on: a.node}}
	}
	for _, change := range s.Changes {
		if !isGrant(change) {
			continue
		}
		if a.opensOutsideTable(q, change) {
			a.fault = cmp.Or(a.fault, q.fault(resolver.Problem{
				Kind: resolver.Opaque, Span: change.Span, Message: "it lets everyone read a table that " + string(a.project.Tool) + " does not build", Help: "make the grant in a migration, where it is reviewed",
			}))
		}
		if change.Table == nil {
			grants = append(grants, grant{role: change.Role, scope: change.Scope})
			continue
		}
		for _, n := range a.targets(q, change.Table) {
			grants = append(grants, grant{role: change.Role, on: n})
		}
	}
	return grants
}

// applyGrants gives each node its grantees, from its config and from hooks.
func (b *builder) applyGrants(grants []grant) {
	for _, n := range b.nodes {
		for _, role := range n.Node.Grantees() {
			n.grantTo(role)
		}
	}
	applied := map[grant]bool{} // every model may have the same hook
	for _, g := range grants {
		switch {
		case applied[g]:
		case g.on != nil:
			g.on.grantTo(g.role)
		default:
			for _, n := range b.nodes {
				if n.Kind != reader.Source && n.isIn(g.scope) {
					n.grantTo(g.role)
				}
			}
		}
		applied[g] = true
	}
}

func (n *Node) isIn(scope resolver.Ref) bool {
	fits := func(granted, own string) bool { return granted == "" || matches(patternOf(granted), own) }
	return fits(scope.Schema, n.Relation.Schema) && (fits(scope.Database, n.Relation.Database) || scope.Schema != "" && known(n.Relation.Database) == "")
}

func (n *Node) grantTo(role string) {
	role = strings.Trim(strings.TrimSpace(role), "\"`")
	if strings.ContainsAny(partPattern(role), "*{") || slices.Contains([]string{"public", "allusers", "allauthenticatedusers", "account users"}, strings.ToLower(role)) {
		role = frontend.Everyone
	}
	if !slices.ContainsFunc(n.Grantees, func(other string) bool { return strings.EqualFold(other, role) }) {
		n.Grantees = append(n.Grantees, role)
	}
}
