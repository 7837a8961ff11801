package audit

import (
	"cmp"
	"regexp"
	"slices"
	"sync"

	"github.com/govlint/govlint/internal/govern/engine"
	"github.com/govlint/govlint/internal/govern/evaluator"
	"github.com/govlint/govlint/internal/govern/policy"
	"github.com/govlint/govlint/internal/govern/rule"
	"github.com/govlint/govlint/internal/sql/resolver"
)

// An outcome is what the judgement of one statement adds to the report.
type outcome struct {
	reads      []columnRead
	breaches   []breach
	ungoverned []resolver.Ref
	// unchecked is the rule for the first thing that was not understood, if any.
	unchecked rule.ID
	// unjudged says which rules were passed over.
	unjudged evaluator.Unchecked
	// writes is set if the statement stores anything, and timed if its verdict depends on when it ran.
	writes, timed bool
}

// A column is one that SQL names, with a governed one behind it.
type column struct{ ref, origin resolver.Ref }

type columnRead struct {
	column
	uses Uses
	// listed is set if the catalog has the column. In a statement that failed, any other name may be a value in the wrong quotes.
	listed bool
}

type breach struct {
	column
	rule           rule.ID
	severity       Severity
	policy, reason string
	// provable is set if a condition in the SQL could meet the rule.
	provable bool
}

// outcomeOf sums up a judgement of one statement.
func outcomeOf(governed *governedColumns, judged *engine.Result) *outcome {
	pub := governed.publication
	out := &outcome{unjudged: judged.Unchecked}
	statement := &judged.Statements[0]
	out.writes = len(statement.Writes) > 0
	out.reads = make([]columnRead, 0, len(statement.Reads))
	places := places{last: make(map[string]int, len(statement.Reads)), before: make([]int, 0, len(statement.Reads))}
	governed.eachBehind(statement.Reads, func(reads []columnRead) { out.addReads(reads, &places) })
	for _, access := range statement.Tables {
		out.addScan(pub, access, statement)
	}
	for _, table := range judged.Tables {
		out.timed = out.timed || slices.ContainsFunc(table.Citations, func(c evaluator.Citation) bool { return c.Kind == policy.KindWindow })
	}
	for _, v := range judged.Violations() {
		switch {
		case v.Rule == rule.UnknownFunction:
			out.unchecked = cmp.Or(out.unchecked, v.Rule)
		case v.Rule.Unchecked() && !out.unchecked.Unchecked():
			out.unchecked = v.Rule
		case v.Rule.Unchecked():
		case v.Rule == rule.UngovernedTable:
			out.addUngoverned(pub, v.Ref, statement)
		default:
			out.addViolation(pub, &v)
		}
	}
	return out
}

// places chains the reads of an outcome whose origins' columns have one name. It counts them from 1, and 0 ends a chain.
type places struct {
	last   map[string]int
	before []int
}

// addReads adds each column once.
func (out *outcome) addReads(reads []columnRead, known *places) {
	for i := range reads {
		read := &reads[i]
		last := known.last[read.origin.Column]
		at := last
		for at > 0 && out.reads[at-1].column != read.column {
			at = known.before[at-1]
		}
		if at > 0 {
			out.reads[at-1].uses |= read.uses
			continue
		}
		out.reads = append(out.reads, *read)
		known.before = append(known.before, last)
		known.last[read.origin.Column] = len(out.reads)
	}
}

// addScan records a governed table whose rows are read without any column, as by count(*).
func (out *outcome) addScan(pub *evaluator.Publication, access resolver.Access, statement *resolver.Statement) {
	if !access.Scanned || access.Written || !pub.GovernsTable(access.Table) {
		return
	}
	for i := range statement.Reads {
		if read := &statement.Reads[i]; read.Table == access.Table && read.Use != resolver.UseUnused {
			return
		}
	}
	ref := shownName(pub, access.Table.Ref(""))
	if !slices.ContainsFunc(out.reads, func(r columnRead) bool { return r.ref == ref }) {
		out.reads = append(out.reads, columnRead{column: column{ref, ref}, uses: usesOf(resolver.UseCount, false), listed: true})
	}
}

func (out *outcome) addUngoverned(pub *evaluator.Publication, ref resolver.Ref, statement *resolver.Statement) {
	isRead := slices.ContainsFunc(statement.Tables, func(a resolver.Access) bool { return a.Scanned && !a.Table.Scripted && a.Table.Ref("") == ref })
	if isRead {
		out.ungoverned = append(out.ungoverned, shownName(pub, ref))
	}
}

// addViolation words a violation without its message, which may quote the SQL.
func (out *outcome) addViolation(pub *evaluator.Publication, v *evaluator.Violation) {
	b := breach{rule: v.Rule, severity: Severity(v.Verdict.String()), reason: "The statement can separate data from the rules that protect it."}
	b.ref = shownName(pub, v.Ref)
	b.origin = b.ref
	if c := v.Citation; c != nil {
		b.policy = c.Policy.Name()
		b.reason = c.Reason()
		b.provable = c.Kind == policy.KindRowFilter || c.Kind == policy.KindConsent || c.Kind == policy.KindWindow
		b.origin = shownName(pub, c.Scope)
	}
	// A rule on a whole table is broken by each of its columns that is read.
	found := false
	if b.origin.Column == "" && v.Citation != nil && v.Citation.Kind != policy.KindWriteRole {
		for _, read := range out.reads {
			if read.ref.TableKey() == b.ref.TableKey() && read.origin.TableKey() == b.origin.TableKey() {
				found = true
				out.addBreach(b, read.column)
			}
		}
	}
	if !found {
		out.addBreach(b, b.column)
	}
}

func (out *outcome) addBreach(b breach, at column) {
	b.column = at
	if !slices.ContainsFunc(out.breaches, b.isSame) {
		out.breaches = append(out.breaches, b)
	}
}

func (b breach) isSame(other breach) bool {
	return b.column == other.column && b.rule == other.rule && b.policy == other.policy
}

// keepChangesOnly forgets the reads of a statement that defines SQL and does not run it.
func (out *outcome) keepChangesOnly() {
	out.reads = nil
	out.ungoverned = nil
	out.breaches = slices.DeleteFunc(out.breaches, func(b breach) bool { return b.policy != "" })
}

// hidden stands for a name that could be a value.
const hidden = "(hidden)"

var plainName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^([\pL_#][\pL\pN_$#-]*\*?|\*|)$`) })

// shownName hides the parts of a name that the project does not know and that are not plain, such as a file's path.
func shownName(pub *evaluator.Publication, ref resolver.Ref) resolver.Ref {
	table := pub.Catalog().Table(ref)
	if table != nil && table.Scripted {
		table = nil
	}
	parts := []*string{&ref.Column, &ref.Table, &ref.Schema, &ref.Database}
	switch {
	case table != nil && (ref.Column == "" || table.Column(ref.Column) != nil):
		return ref
	case table != nil:
		parts = parts[:1]
	}
	for _, part := range parts {
		if !plainName().MatchString(*part) {
			*part = hidden
		}
	}
	return ref
}
