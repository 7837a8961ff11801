package enforce

import (
	"fmt"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/govern/engine"
	"github.com/govlint/govlint/internal/govern/evaluator"
	"github.com/govlint/govlint/internal/govern/fix"
	"github.com/govlint/govlint/internal/govern/rule"
	"github.com/govlint/govlint/internal/sql/resolver"
	"github.com/govlint/govlint/internal/sql/syntax"
	"github.com/govlint/govlint/parser"
)

// A Database finds a table of the catalog. It returns nil if there is none that it can read.
type Database func(*resolver.Table) *Relation

// A Plan is a query as it is to run.
type Plan struct {
	// SQL may run only if there are no Violations. It differs from what was judged only in the
	// qualifiers of its tables, where the database has another name than the catalog gives it.
	SQL    string
	Judged *engine.Result
	// Violations have their places in the SQL that the agent wrote.
	Violations []evaluator.Violation
	// Masked lists the columns that come back masked, and Withheld those that come back as NULL.
	Masked, Withheld []resolver.Ref
	Filters          []Filter
}

// A Filter is a limit that was put on a table's rows.
type Filter struct {
	Table *resolver.Table
	evaluator.RowLimit
}

// Rewrite applies the caller's masks and row filters to a query for PostgreSQL or MySQL, and judges the result.
// The query must have no Obstacles, but for those that an exception lifts.
func (q *Query) Rewrite(db Database) *Plan {
	plain := q.reread(withoutComments(q.dialect, q.sql)) // hints are comments
	plain = plain.reread(plain.withoutRestatedLimits())
	sql, maskedInResult := plain.maskInResult()
	r := rewriter{Query: plain.reread(sql), db: db, plan: &Plan{Judged: q.Judged, Masked: maskedInResult}}
	r.rewrite()
	if r.sql != q.sql {
		q.placeViolations(r.plan.Violations)
	}
	return r.plan
}

type rewriter struct {
	*Query
	db       Database
	plan     *Plan
	standIns map[*resolver.Table]*standIn
	// copies holds, for each mention, the query's own comparisons that are repeated inside its stand-in.
	copies map[*mention][]string
}

func (r *rewriter) rewrite() {
	if r.tree == nil {
		r.refuse(refusal(rule.OpaqueSQL, syntax.Span{}, "the query reads differently without its comments", "leave them out"))
		return
	}
	r.makeStandIns()
	if len(r.plan.Violations) > 0 {
		return
	}
	if r.isPlain() {
		for _, s := range r.standIns {
			s.fenced = false
		}
	}
	r.copyComparisons()
	edits := slices.Concat(r.shortenQualifiers(), r.completeGroups())
	judged, _ := Read(r.engine.ForRunning(), r.write(edits, func(s *standIn) string { return s.catalogName }), r.who) // the caller has proved valid
	r.plan.Judged = judged.Judged
	r.plan.SQL = r.write(edits, func(s *standIn) string { return r.dialect.Quote(s.relation.Schema) + "." + s.qualifier })
	left := judged.Violations()
	r.placeViolations(left)
	for i := range left {
		if left[i].Rule == rule.MaskRequired { // the query also has a use for the raw value, so the table cannot mask it
			left[i].Label = ""
			left[i].Message = "column " + shortName(left[i].Ref) + " is masked, and this use of it cannot be masked for you"
			left[i].Help = "leave out any expression on it that nothing uses; otherwise " + left[i].Help
		}
	}
	r.refuse(left...)
	if len(left) == 0 && (judged.tree == nil || !containsAll(judged.Tables(), r.Tables())) {
		r.refuse(refusal(rule.OpaqueSQL, r.tree.Span, "the query could not be rewritten for this caller", "write it more plainly"))
	}
}

func containsAll(tables, wanted []*resolver.Table) bool {
	return !slices.ContainsFunc(wanted, func(t *resolver.Table) bool { return !slices.Contains(tables, t) })
}

func (r *rewriter) refuse(violations ...evaluator.Violation) {
	r.plan.Violations = append(r.plan.Violations, violations...)
}

// placeViolations moves violations that were found in another version of the SQL to where this one names their table or column.
func (q *Query) placeViolations(violations []evaluator.Violation) {
	for i := range violations {
		v := &violations[i]
		v.Span = parser.Span{}
		if at := slices.IndexFunc(q.mentions, func(m *mention) bool { return m.table.Key() == v.Ref.TableKey() }); at >= 0 {
			v.Span = parser.Span(q.mentions[at].node.Span)
		}
		if at := slices.IndexFunc(q.statement().Reads, func(read resolver.Read) bool { return read.Ref() == v.Ref }); at >= 0 {
			v.Span = q.statement().Reads[at].Span
		}
	}
}

func (r *rewriter) makeStandIns() {
	raw := r.rawColumns()
	r.standIns = map[*resolver.Table]*standIn{}
	for _, m := range r.mentions {
		if _, made := r.standIns[m.table]; made {
			continue
		}
		r.standIns[m.table] = nil
		relation := r.relationOf(m.table, m.node.Span)
		if relation == nil {
			continue
		}
		if relation.View && !m.table.Derived {
			r.refuseTable(m.table, m.node.Span, rule.OpaqueSQL, "%s is a view, and the catalog lacks its SQL, so what it reads is not known")
			continue
		}
		s := r.newStandIn(m.table, relation, raw)
		r.standIns[m.table] = s
		r.report(s)
	}
	size := 0
	for _, m := range r.mentions {
		if s := r.standIns[m.table]; s != nil {
			size += 1 + len(s.columns)
		}
	}
	if size > maxColumns {
		r.refuse(refusal(rule.OpaqueSQL, r.tree.Span, "the query's tables, at each place where it names them, have more than 50,000 columns in all", "name each table once, in a CTE"))
	}
}

// maxColumns bounds the rewritten SQL, which could otherwise grow with the square of the query.
const maxColumns = 50_000

func (r *rewriter) relationOf(table *resolver.Table, at syntax.Span) *Relation {
	relation := r.db(table)
	if relation == nil {
		r.refuseTable(table, at, rule.UnresolvedName, "the database has no table %s that govlint's login can read")
	}
	return relation
}

func (r *rewriter) refuseTable(table *resolver.Table, at syntax.Span, id rule.ID, format string) {
	v := refusal(id, at, fmt.Sprintf(format, table.Ref("")), "ask the operator to check the login's grants, and to refresh the catalog")
	v.Ref = table.Ref("")
	r.refuse(v)
}

// report notes in the plan what a stand-in changes of the result.
func (r *rewriter) report(s *standIn) {
	for _, limit := range s.limits {
		r.plan.Filters = append(r.plan.Filters, Filter{s.table, limit})
	}
	for _, column := range s.columns {
		ref := s.table.Ref(column.listed.Name)
		switch {
		case column.mask == "" || !r.isUsed(ref):
		case column.mask == withheld:
			r.plan.Withheld = append(r.plan.Withheld, ref)
		default:
			r.plan.Masked = append(r.plan.Masked, ref)
		}
	}
}

// shortenQualifiers turns schema.table.column into table.column, since a subquery is in no schema.
func (r *rewriter) shortenQualifiers() []fix.Edit {
	var edits []fix.Edit
	shorten := func(qualifier syntax.Name) {
		if len(qualifier) > 1 {
			edits = append(edits, fix.Edit{Span: parser.Span{Start: qualifier[0].Start, End: qualifier.Last().Start}})
		}
	}
	syntax.Walk(r.tree, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.ColumnRef:
			shorten(n.Name[:len(n.Name)-1])
		case *syntax.Star:
			shorten(n.Table)
		}
		return true
	})
	return edits
}

// A tableNamer writes the full name of a stand-in's table.
type tableNamer func(*standIn) string

// write returns the query with a stand-in at each mention, and some more edits.
func (r *rewriter) write(edits []fix.Edit, name tableNamer) string {
	edits = slices.Clone(edits)
	selects := map[*standIn]string{}
	conditions := map[*standIn][]string{}
	for _, m := range r.mentions {
		s := r.standIns[m.table]
		if _, written := selects[s]; !written {
			selects[s] = r.selectList(s, name)
			for _, limit := range s.limits {
				conditions[s] = append(conditions[s], "("+r.qualifyNames(limit.SQL, s, name)+")")
			}
		}
		edits = append(edits, r.replaceTable(m, func(only string) string {
			sql := "SELECT " + selects[s] + " FROM " + only + name(s)
			if where := slices.Concat(conditions[s], r.copies[m]); len(where) > 0 {
				sql += " WHERE " + strings.Join(where, " AND ")
			}
			return sql + r.fence(s)
		}))
	}
	edits, _ = fix.Merge(edits) // with an overlap there are none, and the SQL that is judged then lacks its filters
	return strings.TrimRight(fix.Apply(r.sql, edits), "; \t\r\n")
}

// fence keeps the engine from merging a subquery with the query around it, or pushing that one's conditions into it.
func (r *rewriter) fence(s *standIn) string {
	switch {
	case !s.fenced:
		return ""
	case r.isPostgres():
		return " OFFSET 0"
	}
	return " LIMIT 18446744073709551615"
}

func (r *rewriter) selectList(s *standIn, name tableNamer) string {
	if len(s.columns) == 0 {
		return "1 AS govlint_row"
	}
	items := make([]string, len(s.columns))
	for i, column := range s.columns {
		items[i] = s.qualified(column)
		if column.mask != "" {
			items[i] = r.qualifyNames(column.mask, s, name) + " AS " + s.quote(column.Name)
		}
	}
	return strings.Join(items, ", ")
}

// replaceTable puts a subquery in the place of a mention, under the name that the query knows it by.
// subquery is given "ONLY " if the mention leaves out the tables that inherit from it.
func (q *Query) replaceTable(m *mention, subquery func(only string) string) fix.Edit {
	first := q.tokenFrom(m.node.Name[0].Start)
	last := q.tokenFrom(m.node.Name.Last().End) - 1
	only := ""
	switch {
	case !q.isPostgres():
	case q.word(first-1) == "only":
		only = "ONLY "
		first--
	case q.word(first-2) == "only" && q.word(first-1) == "(":
		only = "ONLY "
		first -= 2
		last++
	case q.word(last+1) == "*":
		last++
	}
	text := "(" + subquery(only) + ")"
	if m.node.Alias.Name.Key == "" {
		text += " AS " + q.text(m.node.Name.Last().Span)
	}
	if q.word(first-1) == "table" {
		text = "SELECT * FROM " + text
		first--
	}
	return fix.Edit{Span: parser.Span{Start: q.tokens[first].Start, End: q.tokens[last].End}, Text: text}
}

// qualifyNames writes out the tables and columns in a policy's SQL, so that no name in the query can stand for them.
func (r *rewriter) qualifyNames(sql string, s *standIn, name tableNamer) string {
	prefix := "SELECT 1 FROM " + s.catalogName + " WHERE "
	whole := prefix + withoutComments(r.dialect, sql)
	e := r.engine.WithDefaults(s.table.Database, s.table.Schema).WithoutCrossCheck()
	inner, _ := Read(e, whole, r.who) // the caller has proved valid
	if inner.tree == nil {
		return sql
	}
	var edits []fix.Edit
	for _, m := range inner.mentions[1:] {
		relation := r.db(m.table)
		if relation == nil {
			r.refuseTable(m.table, syntax.Span{}, rule.UnresolvedName, "the database has no table %s that govlint's login can read, and a policy needs it")
			continue
		}
		other := &standIn{relation: relation, qualifier: s.quote(relation.Name), catalogName: r.catalogName(m.table, relation.Name, relation.Schema)}
		edits = append(edits, fix.Edit{Span: parser.Span{Start: m.node.Name[0].Start, End: m.node.Name.Last().End}, Text: name(other)})
	}
	syntax.Walk(inner.tree.Body.(*syntax.Select).Where, func(n syntax.Node) bool {
		if ref, ok := n.(*syntax.ColumnRef); ok && len(ref.Name) == 1 && s.table.Column(ref.Name[0].Name) != nil {
			edits = append(edits, fix.Edit{Span: parser.Span{Start: ref.Start, End: ref.Start}, Text: s.qualifier + "."})
		}
		_, nested := n.(*syntax.Subquery)
		return !nested
	})
	edits, _ = fix.Merge(edits) // they are at different nodes
	return strings.TrimSpace(fix.Apply(whole, edits)[len(prefix):])
}
