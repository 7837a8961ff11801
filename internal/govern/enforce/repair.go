package enforce

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/govlint/govlint/internal/govern/evaluator"
	"github.com/govlint/govlint/internal/govern/fix"
	"github.com/govlint/govlint/internal/govern/rule"
	"github.com/govlint/govlint/internal/sql/syntax"
	"github.com/govlint/govlint/parser"
)

// A Repair is SQL that passes where the agent's did not.
type Repair struct {
	*Query
	// Cautions say how it may differ from what was meant.
	Cautions []string
}

// Repair corrects misspelt names, masks or drops columns, and adds row filters. It returns nil unless the outcome
// has no violations but those that lifted accepts.
func (q *Query) Repair(lifted func(*evaluator.Violation) bool) *Repair {
	repair := &Repair{}
	next := q
	for range 2 { // a table's columns can be checked only once its name is right
		next = next.reread(next.withNearestNames())
	}
	next = next.reread(next.fixed(fix.Options{}, lifted, repair))
	next = next.reread(next.fixed(fix.Options{Drop: true}, lifted, repair))
	next = next.reread(next.withRowLimits())
	if next == q || slices.ContainsFunc(next.Violations(), func(v evaluator.Violation) bool { return !lifted(&v) }) {
		return nil
	}
	repair.Query = next
	return repair
}

var suggestion = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`; did you mean ("(?:[^"\\]|\\.)*")\?$`) })

// Nearest returns the valid name that a violation suggests for an unknown one, or "".
func Nearest(v *evaluator.Violation) string {
	match := suggestion().FindStringSubmatch(v.Message)
	if match == nil || v.Rule != rule.UnresolvedName {
		return ""
	}
	name, _ := strconv.Unquote(match[1]) // it was written with %q
	return name
}

func (q *Query) withNearestNames() string {
	var edits []fix.Edit
	for _, v := range q.Violations() {
		nearest := Nearest(&v)
		tokens := q.tokensIn(syntax.Span(v.Span))
		if nearest == "" || len(tokens) == 0 {
			continue
		}
		if strings.HasPrefix(v.Message, unknownTableMessage) {
			edits = append(edits, fix.Edit{Span: v.Span, Text: nearest})
			continue
		}
		// The message quotes the part that is wrong: the column, or its qualifier.
		wrong := tokens[len(tokens)-1]
		if len(tokens) > 2 && strings.Contains(v.Message, "is called") {
			wrong = tokens[len(tokens)-3]
		}
		edits = append(edits, fix.Edit{Span: parser.Span(wrong.Span), Text: q.dialect.Spell(nearest)})
	}
	edits, _ = fix.Merge(edits) // with an overlap there are none
	return fix.Apply(q.sql, edits)
}

// fixed applies the fixes of package fix, those that a person would be asked about included.
func (q *Query) fixed(opts fix.Options, lifted func(*evaluator.Violation) bool, repair *Repair) string {
	opts.Quick = true
	opts.Only = func(v *evaluator.Violation) bool { return fix.Fixable(v.Rule, opts.Drop) && !lifted(v) }
	if !slices.ContainsFunc(q.Judged.Violations(), func(v evaluator.Violation) bool { return opts.Only(&v) }) {
		return q.sql
	}
	result, _ := fix.SQL(q.engine.WithoutCrossCheck(), q.sql, q.who, opts) // the caller has proved valid
	var edits []fix.Edit
	for _, f := range result.Fixes {
		if _, fits := fix.Merge(slices.Concat(edits, f.Edits)); !fits {
			continue
		}
		edits = append(edits, f.Edits...)
		switch {
		case opts.Drop:
			repair.Cautions = append(repair.Cautions, shortName(f.Violation.Ref)+" is left out")
		case f.Caution != "":
			repair.Cautions = append(repair.Cautions, shortName(f.Violation.Ref)+" is masked; "+f.Caution)
		}
	}
	edits, _ = fix.Merge(edits)
	return fix.Apply(q.sql, edits)
}

// withRowLimits reads each table whose limits the query does not keep to through a subquery that does.
func (q *Query) withRowLimits() string {
	var edits []fix.Edit
	for _, m := range q.mentions {
		limits := q.rowLimits(m.table)
		if len(limits) == 0 || q.provesLimits(m) || q.tableOption(m) != nil {
			continue
		}
		var tests []string
		for _, limit := range limits {
			test := strings.TrimSpace(withoutComments(q.dialect, limit.SQL))
			if len(limits) > 1 {
				test = "(" + test + ")"
			}
			tests = append(tests, test)
		}
		name := q.sql[m.node.Name[0].Start:m.node.Name.Last().End]
		edits = append(edits, q.replaceTable(m, func(only string) string {
			return "SELECT * FROM " + only + name + " WHERE " + strings.Join(tests, " AND ")
		}))
	}
	return fix.Apply(q.sql, edits)
}
