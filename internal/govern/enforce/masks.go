package enforce

import (
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/govern/evaluator"
	"github.com/govlint/govlint/internal/govern/fix"
	"github.com/govlint/govlint/internal/govern/rule"
	"github.com/govlint/govlint/internal/sql/resolver"
	"github.com/govlint/govlint/internal/sql/syntax"
	"github.com/govlint/govlint/parser"
)

// carriers hand a value on whole, so what they make of the masked value is the masked form of what was asked.
const carriers = "case if array row string_agg array_agg group_concat json_agg jsonb_agg json_arrayagg any_value first_value last_value nth_value lag lead " +
	"to_json to_jsonb row_to_json json_build_object jsonb_build_object json_build_array jsonb_build_array json_object json_array"

// An unmetRead is a read that a mask does not accept as it is.
type unmetRead struct {
	cause    *evaluator.Cause
	citation *evaluator.Citation
}

func (q *Query) unmetReads() []unmetRead {
	var all []unmetRead
	for i := range q.Judged.Tables {
		for j := range q.Judged.Tables[i].Citations {
			cite := &q.Judged.Tables[i].Citations[j]
			if cite.Decision != evaluator.MaskFull && cite.Decision != evaluator.MaskPartial {
				continue
			}
			for k := range cite.Causes {
				if !cite.Causes[k].Met {
					all = append(all, unmetRead{&cite.Causes[k], cite})
				}
			}
		}
	}
	return all
}

// misuse says what the read does with the raw value that the masked one cannot stand in for, or "".
func (u unmetRead) misuse() string {
	read := u.cause.Read
	use := read.Use
	if u.cause.Origin != nil {
		use = u.cause.Origin.Use
	}
	switch {
	case use != resolver.UseOutput:
		return map[resolver.Use]string{
			resolver.UseCount: "counted or tested for NULL", resolver.UseFilter: "filtered on", resolver.UseJoin: "joined to that column",
			resolver.UseGroup: "grouped by or made distinct", resolver.UseOrder: "ordered by",
		}[use]
	case read.Function == "" || among(read.Function, carriers):
		return ""
	case read.Function == "operator" || read.Function == "cast":
		return "computed with"
	}
	return "passed to " + read.Function
}

// forbiddenUses refuses each use of a masked column that would mean something else on the masked value.
func (q *Query) forbiddenUses() []evaluator.Violation {
	var all []evaluator.Violation
	seen := map[parser.Span]bool{}
	for _, unmet := range q.unmetReads() {
		read := unmet.cause.Read
		misuse := unmet.misuse()
		if misuse == "" || seen[read.Span] {
			continue
		}
		seen[read.Span] = true
		help := "only return it, and it comes back masked"
		if rewrite := unmet.citation.Policy.Masking().Rewrite.For(q.engine.Settings().Dialect.String()); rewrite != "" && !strings.Contains(rewrite, "{{") {
			help += "; or work on its masked value, " + strings.ReplaceAll(strings.TrimSpace(rewrite), "{}", read.Column)
		}
		v := refusal(rule.MaskRequired, syntax.Span(read.Span), "column "+shortName(read.Ref())+" is masked, so it cannot be "+misuse, help)
		v.Ref = read.Ref()
		v.Citation = unmet.citation
		all = append(all, v)
	}
	return all
}

func shortName(ref resolver.Ref) string { return ref.Table + "." + ref.Column }

// rawColumns returns the columns that the query has an accepted use for as they are, by their folded names.
func (q *Query) rawColumns() map[resolver.Ref]bool {
	unmet := map[*resolver.Read]bool{}
	for _, u := range q.unmetReads() {
		unmet[u.cause.Read] = true
	}
	raw := map[resolver.Ref]bool{}
	for read := range q.Judged.Reads() {
		if read.Use != resolver.UseUnused && !unmet[read] {
			raw[read.Ref().Fold()] = true
		}
	}
	return raw
}

// maskInResult masks the columns that are both returned and used raw, as in a join. That cannot be done
// at the table, so it is done where the value leaves the query. It returns the new SQL, and the columns.
func (q *Query) maskInResult() (string, []resolver.Ref) {
	raw := q.rawColumns()
	if !slices.ContainsFunc(q.unmetReads(), func(u unmetRead) bool { return raw[u.cause.Read.Ref().Fold()] }) {
		return q.sql, nil
	}
	only := func(v *evaluator.Violation) bool { return v.Rule == rule.MaskRequired && raw[v.Ref.Fold()] }
	fixed, _ := fix.SQL(q.engine.WithoutCrossCheck(), q.sql, q.who, fix.Options{Only: only, Quick: true}) // the caller has proved valid
	var masked []resolver.Ref
	for _, f := range fixed.Fixes {
		if f.Caution == "" {
			masked = append(masked, f.Violation.Ref)
		}
	}
	return fixed.SQL, masked
}

// A guard says why the caller may not be shown a column as it is.
type guard uint8

const (
	open guard = iota
	masked
	barred
)

// guards returns the guards on some of a table's columns, by their names in the catalog.
func (q *Query) guards(table *resolver.Table, names []string) map[string]guard {
	judged, _ := q.engine.JudgeColumns(evaluator.Columns{Table: table, Names: names}, q.who) // the caller has proved valid
	guards := map[string]guard{}
	for _, v := range judged.Violations() {
		switch {
		case v.Cause == nil || v.Citation.Limits():
		case v.Rule == rule.MaskRequired:
			guards[v.Cause.Read.Column] = max(guards[v.Cause.Read.Column], masked)
		case v.Citation.Scope.Column != "" && !q.isUsed(table.Ref(v.Cause.Read.Column)): // a use is refused, or has an exception
			guards[v.Cause.Read.Column] = barred
		}
	}
	return guards
}

func (q *Query) isUsed(column resolver.Ref) bool {
	return slices.ContainsFunc(q.statement().Reads, func(read resolver.Read) bool { return read.Use != resolver.UseUnused && read.Ref() == column })
}

// withheld stands for a column that has no mask that govlint can write.
const withheld = "NULL"

// maskOf returns SQL that masks a column of a stand-in's table: what a fix would write, or else NULL.
func (q *Query) maskOf(s *standIn, column *liveColumn) string {
	e := q.engine.WithoutCrossCheck()
	sql := "SELECT " + s.qualified(column) + " FROM " + s.catalogName
	isMask := func(v *evaluator.Violation) bool { return v.Rule == rule.MaskRequired }
	fixed, _ := fix.SQL(e, sql, q.who, fix.Options{Only: isMask}) // the caller has proved valid
	if len(fixed.Edits) == 0 || len(fixed.Unfixed) > 0 {
		return withheld
	}
	query, _ := syntax.Parse(q.dialect, fixed.SQL)[0].Stmt().(*syntax.Query)
	at := query.Body.(*syntax.Select).Items[0].Expr.Pos()
	return withoutComments(q.dialect, fixed.SQL)[at.Start:at.End]
}
