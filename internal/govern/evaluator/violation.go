package evaluator

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/base/prose"
	"github.com/govlint/govlint/internal/govern/binding"
	"github.com/govlint/govlint/internal/govern/policy"
	"github.com/govlint/govlint/internal/govern/rule"
	"github.com/govlint/govlint/internal/sql/resolver"
	"github.com/govlint/govlint/parser"
)

// A Violation is one thing to tell the author of the SQL.
type Violation struct {
	Rule    rule.ID
	Verdict Verdict
	// Statement is an index into the statements that were checked, and Span a place in it.
	Statement int
	Span      parser.Span
	// Ref is the queried table or column. It is zero for SQL that was not understood.
	Ref resolver.Ref
	// Function names an unknown function, in lower case.
	Function string
	// Message says what is wrong, Label is a few words for the caret, Why is the policy's
	// side, and Help says what to do.
	Message, Label, Why, Help string
	// Citation is the row at fault, and Cause the read. Either may be nil.
	Citation *Citation
	Cause    *Cause
}

// Violations lists, in order of position, all that keeps the verdict from Pass: one entry for each
// row, statement and column, with the reviews of allowed roles and missing purposes folded.
func (r *Result) Violations() []Violation {
	if r.Verdict == Pass {
		return nil
	}
	var all []Violation
	if r.call.unresolved != "" {
		all = append(all, Violation{Rule: rule.ReviewRequired, Verdict: Warn, Message: r.call.unresolved, Help: "name a known scenario"})
	}
	for i := range r.statements {
		for _, p := range r.call.problemsOf(&r.statements[i]) {
			v := r.call.pub.problemViolation(p)
			v.Statement = i
			all = append(all, v)
		}
	}
	for _, rev := range r.reviews {
		v := Violation{Rule: rule.ReviewRequired, Verdict: rev.verdict, Statement: rev.statement, Span: rev.change.Span}
		v.Message, v.Help = rev.words()
		if rev.change.Table != nil {
			v.Ref = rev.change.Table.Ref(rev.change.Column)
		}
		all = append(all, v)
	}
	for i := range r.objections {
		all = append(all, r.objections[i].violation())
	}
	for i := range r.Tables {
		all = append(all, r.tableViolations(&r.Tables[i])...)
	}
	slices.SortStableFunc(all, func(a, b Violation) int {
		return cmp.Or(cmp.Compare(a.Statement, b.Statement), cmp.Compare(a.Span.Start, b.Span.Start), cmp.Compare(b.Verdict, a.Verdict))
	})
	return r.foldPurposes(all)
}

func (r *Result) tableViolations(t *TableResult) []Violation {
	var all []Violation
	for i := range t.Citations {
		if c := &t.Citations[i]; c.Verdict() != Pass {
			all = c.appendPlaces(all, t)
		}
	}
	all = fold(all)
	for i := range all {
		all[i].word()
		r.nameCall(&all[i])
		r.addDoubts(&all[i], t)
		if len(t.skipped) > 0 && all[i].Citation.Kind.OnUse() {
			all[i].Message += fmt.Sprintf("; policy %s prohibits %s outright", t.skipped[0].Policy.Name(), r.call.Purpose)
		}
	}
	if len(t.mentions) > 0 && (t.gap == codeNoRows || t.gap == codeLapsed && !t.restricted()) {
		all = append(all, t.ungoverned())
	}
	return all
}

func (t *TableResult) ungoverned() Violation {
	v := Violation{
		Rule: rule.UngovernedTable, Verdict: Warn, Statement: t.mentions[0].statement, Span: t.mentions[0].access.Span, Ref: t.Table.Ref(""),
		Message: "no policy governs table " + t.Table.Name, Label: "no rules",
		Help: "select it in a policy; one with only a classification marks it as reviewed",
	}
	switch {
	case t.gap == codeLapsed:
		v.Message = "the rules for table " + t.Table.Name + " are not in force"
		v.Label = "no rules in force"
		v.Help = "check the validity dates of its policies"
	case len(t.rows.Namesakes()) > 0:
		v.Message = fmt.Sprintf("table %s is not in the catalog, and may be the governed table %s", v.Ref, t.rows.Namesakes()[0].Ref(""))
		v.Label = "held to that table's rules"
		v.Help = "check the name, or add the table to the catalog and select it in a policy"
	case t.Table.Uncatalogued():
		v.Label = "not in the catalog"
		v.Help = "check the name, or add the table to the catalog and select it in a policy"
	}
	return v
}

// appendPlaces adds a violation, not yet worded, for each statement that breaks a row.
func (c *Citation) appendPlaces(all []Violation, t *TableResult) []Violation {
	start := len(all)
	repeats := func(statement int) bool { return len(all) > start && all[len(all)-1].Statement == statement }
	for i := range c.Causes {
		cause := &c.Causes[i]
		v := Violation{Verdict: c.Verdict(), Statement: cause.Statement, Span: cause.Read.Span, Ref: t.Table.Ref(cause.column), Citation: c, Cause: cause}
		switch {
		case cause.Met:
		case !repeats(cause.Statement):
			all = append(all, v)
		case cause.effective().Use == resolver.UseOutput && all[len(all)-1].Cause.effective().Use != resolver.UseOutput:
			all[len(all)-1] = v // a value that is shown matters more than one that only steers
		}
	}
	if len(c.Causes) > 0 {
		return all
	}
	for _, m := range t.mentions {
		if !repeats(m.statement) && c.brokenBy(m) {
			all = append(all, Violation{Verdict: c.Verdict(), Statement: m.statement, Span: m.access.Span, Ref: t.Table.Ref(""), Citation: c})
		}
	}
	if len(all) == start { // the table is known only from a change, or from reads
		all = append(all, Violation{Verdict: c.Verdict(), Ref: t.Table.Ref(""), Citation: c})
	}
	return all
}

// brokenBy reports whether one mention of a table is at fault under a row on the whole table.
func (c *Citation) brokenBy(m mention) bool {
	switch {
	case c.Kind == policy.KindWriteRole:
		return m.access.Written
	case c.Kind == policy.KindWindow && c.ground == unproved:
		return !c.call.proves(m.access, c.table.Table, c.Policy.Spec.AccessWindows, c.rule)
	case c.ground == unproved:
		// They are in order of statement.
		i, _ := slices.BinarySearchFunc(c.unproved, m.statement, func(u mention, statement int) int { return u.statement - statement })
		for ; i < len(c.unproved) && c.unproved[i].statement == m.statement; i++ {
			if c.unproved[i] == m {
				return true
			}
		}
		return false
	}
	return true
}

// fold keeps one violation for a conflict, and one for the role rules of an asset: the worst.
func fold(all []Violation) []Violation {
	type key struct {
		statement int
		column    string
		conflict  *binding.Conflict
		writing   bool
	}
	weight := func(v *Violation) int {
		denied := v.Citation.Kind == policy.KindDeniedRole
		switch {
		case denied && v.Citation.ground == listed:
			return 3*int(v.Verdict) + 2
		case denied:
			return 3*int(v.Verdict) + 1
		}
		return 3 * int(v.Verdict)
	}
	kept, places := all[:0], map[key]int{}
	for _, v := range all {
		c := v.Citation
		if c.Conflict == nil && c.Kind != policy.KindAllowedRole && c.Kind != policy.KindDeniedRole && c.Kind != policy.KindWriteRole {
			kept = append(kept, v)
			continue
		}
		k := key{v.Statement, v.Ref.Column, c.Conflict, c.Kind == policy.KindWriteRole}
		if i, ok := places[k]; !ok {
			places[k] = len(kept)
			kept = append(kept, v)
		} else if weight(&v) > weight(&kept[i]) {
			kept[i] = v
		}
	}
	return kept
}

// foldPurposes keeps the first of the reviews that a scenario without a purpose brings.
func (r *Result) foldPurposes(all []Violation) []Violation {
	if r.Scenario == "" {
		return all
	}
	first, tables := -1, []string{}
	kept := all[:0]
	for _, v := range all {
		if c := v.Citation; c != nil && c.ground == noPurpose && c.Decision == RequireReview && c.Conflict == nil {
			tables = append(tables, v.Ref.Table)
			if first >= 0 {
				continue
			}
			first = len(kept)
		}
		kept = append(kept, v)
	}
	if first >= 0 {
		kept[first].Message = fmt.Sprintf("scenario %s needs a purpose to judge %s", r.Scenario, prose.List(distinct(tables), "and"))
	}
	return kept
}

// subject names an asset as the author of a query knows it.
func subject(ref resolver.Ref) string {
	switch ref.Column {
	case "":
		return "table " + ref.Table
	case resolver.AnyColumn:
		return "every column of " + ref.Table
	}
	return "column " + ref.Table + "." + ref.Column
}

func (v *Violation) word() {
	c, what := v.Citation, subject(v.Ref)
	if v.Cause != nil && v.Cause.Origin != nil {
		what += ", from " + strings.TrimSuffix(c.Scope.Table+"."+c.Scope.Column, ".") + ","
	} else if c.Field != "" {
		what = "field " + v.Ref.Table + "." + c.Scope.Column
	}
	v.Why = c.why()
	v.Help = c.help()
	switch {
	case c.Conflict != nil:
		v.Rule = rule.PolicyConflict
		v.Label = "allowed and denied"
		v.Message = fmt.Sprintf("policies %s contradict each other on %s", conflictPolicies(c.Row), subject(v.Ref))
		v.Help = conflictHelp(c.Row)
	case c.Decision == MaskFull || c.Decision == MaskPartial:
		v.Rule = rule.MaskRequired
		v.Message = what + " must be masked"
		v.Label = maskLabel(c.Row, v.Cause.effective())
	case c.Decision == RequireReview:
		v.Rule = rule.ReviewRequired
		v.Message = what + " needs review: " + v.Why
		v.Label = "needs review"
	case c.Kind == policy.KindRowFilter && c.ground == unproved:
		v.Rule = rule.ConditionUnmet
		v.Message = what + " is read without its row filter: " + v.Why
		v.Label = "not filtered"
	case c.Kind == policy.KindConsent && c.ground == unproved:
		v.Rule = rule.ConditionUnmet
		v.Message = what + " is read without a check for consent: " + v.Why
		v.Label = "with or without consent"
	case c.Decision != Deny:
		v.Rule = rule.ConditionUnmet
		v.Message = what + " comes with a condition: " + v.Why
		v.Label = "conditional"
	case c.Kind == policy.KindWriteRole:
		v.Rule = rule.AccessDenied
		v.Message = what + " may not be changed: " + v.Why
		v.Label = "denied"
	case c.Kind.OnUse():
		v.Rule = rule.UseProhibited
		v.Message = what + " is barred from this use: " + v.Why
		v.Label = "prohibited"
	default:
		v.Rule = rule.AccessDenied
		v.Message = what + " may not be read: " + v.Why
		v.Label = "denied"
	}
}

// maskLabel says how a read exposes a masked column.
func maskLabel(row *Row, read *resolver.Read) string {
	mask := row.Policy.Masking()
	accepted := resolver.ContainsName(mask.SatisfiedBy, read.Function)
	_, onlyPart := read.Field.Reads(row.Field)
	switch {
	case onlyPart && acceptsAny(row.Policy, read.OnField):
		return "only a part of it is given to the mask"
	case read.Use == resolver.UseOutput && read.Repacked:
		return "returned unmasked"
	case read.Spelled:
		return "the result gives away what it tests"
	case read.Compared:
		return "compared with a constant, which the result then gives away"
	case accepted && read.Local:
		return "this file defines " + read.Function + " itself, so it is not the mask"
	case accepted:
		return "joined to other text before " + read.Function
	case read.Use == resolver.UseJoin && slices.Contains(mask.AllowIn, "join"):
		return "joined to a column that is not under the same mask"
	case read.Use == resolver.UseOutput && read.Function != "":
		return "returned through " + read.Function + ", which is not the mask"
	}
	return [...]string{
		resolver.UseOutput: "returned", resolver.UseCount: "counted", resolver.UseFilter: "filtered on",
		resolver.UseJoin: "joined on", resolver.UseGroup: "grouped by", resolver.UseOrder: "ordered by",
	}[read.Use] + " unmasked"
}
