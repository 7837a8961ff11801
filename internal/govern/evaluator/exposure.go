package evaluator

import (
	"fmt"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/govern/binding"
	"github.com/govlint/govlint/internal/govern/policy"
	"github.com/govlint/govlint/internal/sql/resolver"
)

// An exposure is a change that leaves data where it is, and lets more people see it: a grant, a share, a control taken off.

// everyone is the role of a grant to all users.
const everyone = "public"

func isExposure(change *resolver.Change) bool { return change.Kind >= resolver.Named }

// exposure asks for one review of a change that shows data against a policy.
func (g *gatherer) exposure(statement int, change *resolver.Change) {
	rev := review{statement: statement, change: change}
	if change.Kind == resolver.Delegated {
		g.judgeDelegation(&rev)
	} else {
		g.judgeTables(&rev)
	}
	if rev.policy == nil {
		return
	}
	g.Verdict = max(g.Verdict, rev.verdict)
	if n := len(g.reviews) - 1; n >= 0 && g.reviews[n].change.Span == change.Span && g.reviews[n].change.Table == rev.change.Table {
		if rev.verdict > g.reviews[n].verdict { // one grant lists several privileges, columns or roles
			g.reviews[n] = rev
		}
		return
	}
	g.reviews = append(g.reviews, rev)
}

// judgeTables fills in the policy with most to lose, and the table, among those that a change reaches.
func (g *gatherer) judgeTables(rev *review) {
	change := *rev.change
	for _, table := range g.tablesReached(&change) {
		for _, row := range g.rowsExposed(&change, table) {
			verdict := g.verdictOnChange(row)
			if verdict > rev.verdict {
				found := change
				found.Table = table
				rev.change = &found
				rev.policy = row.Policy
				rev.verdict = verdict
			}
		}
		if rev.verdict == Fail {
			break
		}
	}
}

func (g *gatherer) tablesReached(change *resolver.Change) []*resolver.Table {
	if change.Table != nil {
		return []*resolver.Table{change.Table}
	}
	matches := func(a, b string) bool { return a == "" || b == "" || strings.EqualFold(a, b) }
	return slices.DeleteFunc(g.index.Catalog.Tables(), func(t *resolver.Table) bool {
		return !matches(t.Database, change.Scope.Database) || !matches(t.Schema, change.Scope.Schema)
	})
}

// rowsExposed returns the rows of a table, and of the columns that it shows, that a change goes against.
func (g *gatherer) rowsExposed(change *resolver.Change, table *resolver.Table) (exposed []*Row) {
	own := g.index.Of(table)
	grantee := g.call
	grantee.Role = granteeRole(change.Role, own)
	rows := own.All()
	if change.Column != "" {
		rows = slices.Concat(own.Own, own.Column(change.Column))
	}
	var shown []shownRow
	for _, row := range rows {
		shown = append(shown, shownRow{row, own})
	}
	// Only a list of roles can speak against a grant to one, and most policies have none.
	toOneRole := change.Kind == resolver.Granted && grantee.Role != everyone
	if table.HasOrigins() && (!toOneRole || g.call.pub.listsRoles()) {
		shown = append(shown, g.rowsUpstream(table, change.Column)...)
	}
	for _, s := range shown {
		if !s.row.Declassified.HoldsAt(g.call.Now) && grantee.goesAgainst(change, &candidate{row: s.row, table: s.of}) {
			exposed = append(exposed, s.row)
		}
	}
	return exposed
}

// A shownRow is a row whose data a table shows, and the table that it is a row of.
type shownRow struct {
	row *Row
	of  *binding.Table
}

// A shownPart is a column of a table or, with no name, all of them.
type shownPart struct {
	table  *resolver.Table
	column string
}

// rowsUpstream returns, each once, the rows that follow their data into a column, or into any if its name is empty.
// It remembers them, since a script may grant the same schema to many roles.
func (g *gatherer) rowsUpstream(table *resolver.Table, name string) []shownRow {
	shown, known := g.shown[shownPart{table, name}]
	if known {
		return shown
	}
	seen := map[shownRow]bool{}
	add := func(of *binding.Table, rows []*Row, through *resolver.Read) {
		for _, row := range rows {
			s := shownRow{row, of}
			masked := through != nil && row.Kind == policy.KindMask && g.call.meets(row, through)
			if !masked && !seen[s] {
				seen[s] = true
				shown = append(shown, s)
			}
		}
	}
	columns := []string{name}
	if name == "" {
		columns = columnNames(table)
	}
	for _, column := range columns {
		for _, followed := range g.index.FollowedAccess(resolver.Read{Table: table, Column: column}, g.call.Now) {
			add(followed.Table, []*Row{followed.Row}, nil)
		}
		for _, up := range g.index.Upstream(resolver.Read{Table: table, Column: column}, g.call.Now) {
			origin := g.index.Of(up.Table)
			list := origin.Column(up.Column)
			if up.Column == resolver.AnyColumn {
				list = origin.All()
			}
			add(origin, list, &up.Read)
			add(origin, slices.DeleteFunc(slices.Clone(origin.Own), func(row *Row) bool { return !row.Kind.OnUse() }), nil)
		}
	}
	if g.shown == nil {
		g.shown = map[shownPart][]shownRow{}
	}
	g.shown[shownPart{table, name}] = shown
	return shown
}

func (p *Publication) findRoleLists() bool {
	return slices.ContainsFunc(p.policies, func(pol *Policy) bool {
		return slices.ContainsFunc(pol.Instructions(), func(in *policy.Instruction) bool {
			return in.Kind == policy.KindAllowedRole || in.Kind == policy.KindDeniedRole
		})
	})
}

func columnNames(table *resolver.Table) []string {
	var names []string
	for i := range table.Columns {
		names = append(names, table.Columns[i].Name)
	}
	if table.Open() {
		names = append(names, resolver.AnyColumn)
	}
	return names
}

// goesAgainst reports whether a change, which gives something to the call's role, goes against a row.
func (c *call) goesAgainst(change *resolver.Change, k *candidate) bool {
	row := k.row
	switch change.Kind {
	case resolver.Unprotected:
		return change.Column == "" || row.Scope.Column != "" && !row.Kind.Describes()
	case resolver.Unmasked:
		return row.Kind == policy.KindMask && !resolver.ContainsName(row.Policy.Masking().ExemptRoles, c.Role)
	case resolver.Unfiltered:
		return row.Kind == policy.KindRowFilter
	case resolver.Granted:
		return c.refusesRole(k)
	case resolver.GrantedWrites:
		if row.Kind == policy.KindWriteRole {
			return !c.isWriter(k)
		}
		return (c.Role == everyone || row.Scope.Column == "") && !c.isWriter(k) && c.refusesRole(k)
	case resolver.Owned: // a dump names the owner of every table, and few lists of readers do
		return c.Role == everyone && c.refusesRole(k) || row.Kind == policy.KindDeniedRole && strings.EqualFold(row.Value, c.Role)
	default:
		return true
	}
}

func (c *call) isWriter(k *candidate) bool {
	return slices.ContainsFunc(k.table.Own, func(row *Row) bool { return row.Kind == policy.KindWriteRole && strings.EqualFold(row.Value, c.Role) })
}

// granteeRole returns the role that a grantee has in a table's policies. Those may call finance@example.com just finance.
func granteeRole(grantee string, table *binding.Table) string {
	name, _, isAddress := strings.Cut(grantee, "@")
	if isAddress && !slices.ContainsFunc(table.All(), func(row *Row) bool { return strings.EqualFold(row.Value, grantee) }) {
		return name
	}
	return grantee
}

// refusesRole reports whether a row keeps the call's role out. Any row that restricts readers keeps everyone out.
func (c *call) refusesRole(k *candidate) bool {
	var decision Decision
	switch kind := k.row.Kind; {
	case kind == policy.KindAllowedRole:
		decision, _ = c.allowedRole(k)
	case c.Role == everyone:
		return !kind.Describes() && kind != policy.KindRetention && kind != policy.KindWriteRole
	case kind == policy.KindDeniedRole:
		decision, _ = c.deniedRole(k)
	}
	return decision == Deny || decision == RequireReview
}

// judgeDelegation finds a policy that trusts the parent role, and not the one that gets its rights.
func (g *gatherer) judgeDelegation(rev *review) {
	change := rev.change
	for _, pol := range g.call.pub.policies {
		access := pol.Spec.AccessControl
		if access == nil || g.hasEnded(pol) {
			continue
		}
		trusted := access.AllowedRoles
		if access.Masking != nil {
			trusted = slices.Concat(trusted, access.Masking.ExemptRoles)
		}
		refused := change.Role == everyone || resolver.ContainsName(access.DeniedRoles, change.Role)
		if verdict := g.call.pub.unmet(pol); refused && resolver.ContainsName(trusted, change.Parent) && verdict > rev.verdict {
			rev.policy = pol
			rev.verdict = verdict
		}
	}
}

func (rev review) exposureWords() (message, help string) {
	change, name := rev.change, rev.policy.Name()
	ask := "ask " + steward(rev.policy) + " to review it"
	role := "role " + change.Role
	if change.Role == everyone {
		role = "everyone"
	}
	if change.Kind == resolver.Delegated {
		return fmt.Sprintf("this gives %s the rights of role %s, which policy %s trusts", role, change.Parent, name), ask
	}
	what := subject(change.Table.Ref(change.Column))
	switch change.Kind {
	case resolver.Named:
		return fmt.Sprintf("this statement names %s in a form that may copy or show its rows, out of reach of policy %s", what, name),
			"select the columns that are needed in a query, or " + ask
	case resolver.Shared:
		return fmt.Sprintf("sharing %s takes its data out from under policy %s", what, name), ask
	case resolver.Unprotected:
		return fmt.Sprintf("this takes a control off %s, which policy %s governs", what, name), ask
	case resolver.Unmasked:
		return fmt.Sprintf("this can lift the mask that policy %s requires on %s", name, what), ask
	case resolver.Unfiltered:
		return fmt.Sprintf("this can lift the row filter that policy %s requires on %s", name, what), ask
	default:
		return fmt.Sprintf("this grants %s to %s, against policy %s", what, role, name),
			"grant it to a role that the policy allows, or " + ask
	}
}
