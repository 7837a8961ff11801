package audit

import (
	"cmp"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/govern/evaluator"
	"github.com/govlint/govlint/internal/govern/rule"
	"github.com/govlint/govlint/internal/project"
	"github.com/govlint/govlint/internal/sql/resolver"
	"github.com/govlint/govlint/internal/warehouse/history"
)

// tallies are the counts of a run.
type tallies struct {
	config *project.Config
	// maxPlaces is how many places are kept for each cause.
	maxPlaces int

	coverage   Coverage
	period     Tally
	reads      map[Access]*Read
	violations map[violationKey]*Violation
	attempts   map[Access]*Attempt
	copies     map[Access]*Copy
	ungoverned map[resolver.Ref]*Ungoverned
	unchecked  []Unchecked
	damaged    []Unchecked
	unjudged   evaluator.Unchecked
	// anonymous and undated count the statements that have no user, and no time.
	anonymous, undated int
}

type violationKey struct {
	Access
	rule   rule.ID
	policy string
}

// An actor is who ran a statement.
type actor struct{ user, role string }

func (who actor) access(c column) Access {
	return Access{User: who.user, Role: who.role, Ref: c.ref, Origin: c.origin}
}

// kept returns an Access that holds on to no statement's text. Names from the history are slices of it.
func (a Access) kept() Access {
	return Access{User: strings.Clone(a.User), Role: strings.Clone(a.Role), Ref: keptRef(a.Ref), Origin: keptRef(a.Origin)}
}

func keptRef(r resolver.Ref) resolver.Ref {
	return resolver.Ref{Database: strings.Clone(r.Database), Schema: strings.Clone(r.Schema), Table: strings.Clone(r.Table), Column: strings.Clone(r.Column)}
}

func placeOf(e *history.Entry, who actor) Place {
	return Place{Path: e.Path, Line: e.Line, User: strings.Clone(who.user), Time: e.Time}
}

// severity applies the config's rules.
func (t *tallies) severity(id rule.ID, usual Severity) Severity {
	return cmp.Or(Severity(t.config.Rules[string(id)]), usual)
}

var causes = map[rule.ID]string{
	rule.UnparsedSQL:        "the SQL does not parse",
	rule.UnresolvedName:     "it names a column that the catalog lacks, or a table that could be several",
	rule.OpaqueSQL:          "its text does not show what it reads",
	rule.UnknownFunction:    "it calls a function that the catalog lacks",
	rule.ParserDisagreement: "govlint and the database's own parser read it differently",
}

// addStatement counts a statement. One that is nil has no text to judge, for the entry's Fault.
func (t *tallies) addStatement(e *history.Entry, who actor, out *outcome, failed bool) {
	t.coverage.Total++
	t.period.add(e.Time)
	if who.user == "" {
		t.anonymous++
	}
	if e.Time.IsZero() {
		t.undated++
	}
	if failed {
		t.coverage.Failed++
	}
	switch {
	case out != nil && out.unchecked == "":
		t.coverage.Analysed++
	case failed: // it read nothing, so it need not be understood
		t.addPlace(&t.unchecked, Unchecked{Cause: "it failed, and is not understood", Severity: Note}, placeOf(e, who))
	case out == nil:
		t.addPlace(&t.unchecked, Unchecked{Cause: e.Fault, Rule: rule.UnparsedSQL, Severity: t.severity(rule.UnparsedSQL, Fail)}, placeOf(e, who))
	default:
		usual := Fail
		if out.unchecked == rule.UnknownFunction { // all that it is given has been judged
			usual = Warn
		}
		t.addPlace(&t.unchecked, Unchecked{Cause: causes[out.unchecked], Rule: out.unchecked, Severity: t.severity(out.unchecked, usual)}, placeOf(e, who))
	}
	switch {
	case out == nil:
	case failed:
		t.addAttempts(e, who, out)
	default:
		t.addReads(e, who, out)
		t.addViolations(e, who, out)
	}
}

func (t *tallies) addDamage(e *history.Entry) {
	t.addPlace(&t.damaged, Unchecked{Cause: e.Fault, Severity: Fail}, Place{Path: e.Path, Line: e.Line})
}

func (t *tallies) addPlace(list *[]Unchecked, cause Unchecked, at Place) {
	if cause.Severity == off {
		cause.Severity = Note // it still counts against the coverage
	}
	i := slices.IndexFunc(*list, func(u Unchecked) bool { return u.Cause == cause.Cause })
	if i < 0 {
		i = len(*list)
		*list = append(*list, cause)
	}
	group := &(*list)[i]
	group.Count++
	if len(group.Places) < t.maxPlaces {
		group.Places = append(group.Places, at)
	}
}

func (t *tallies) addReads(e *history.Entry, who actor, out *outcome) {
	for _, r := range out.reads {
		read := t.reads[who.access(r.column)]
		if read == nil {
			read = &Read{Access: who.access(r.column).kept()}
			t.reads[read.Access] = read
		}
		read.Uses |= r.uses
		read.add(e.Time)
	}
	t.unjudged.Purpose = t.unjudged.Purpose || out.unjudged.Purpose
	t.unjudged.Transfer = t.unjudged.Transfer || out.unjudged.Transfer
	t.unjudged.Columns = t.unjudged.Columns || out.unjudged.Columns
}

func (t *tallies) addUngoverned(e *history.Entry, ref resolver.Ref) {
	severity := t.severity(rule.UngovernedTable, Warn)
	if severity == off {
		return
	}
	table := t.ungoverned[ref.Fold()]
	if table == nil {
		table = &Ungoverned{Ref: keptRef(ref), Severity: severity}
		t.ungoverned[table.Ref.Fold()] = table
	}
	table.add(e.Time)
}

func (t *tallies) addViolations(e *history.Entry, who actor, out *outcome) {
	for _, ref := range out.ungoverned {
		t.addUngoverned(e, ref)
	}
	for _, b := range out.breaches {
		severity := t.severity(b.rule, b.severity)
		if severity == off {
			continue
		}
		key := violationKey{who.access(b.column), b.rule, b.policy}
		v := t.violations[key]
		if v == nil {
			key.Access = key.kept()
			v = &Violation{Access: key.Access, Rule: b.rule, Severity: severity, Policy: b.policy, Reason: b.reason, At: placeOf(e, who)}
			t.violations[key] = v
		}
		v.add(e.Time)
	}
}

func (t *tallies) addAttempts(e *history.Entry, who actor, out *outcome) {
	for _, r := range out.reads {
		access := who.access(r.column)
		if !r.listed {
			access.Ref.Column = hidden
			access.Origin.Column = hidden
		}
		attempt := t.attempts[access]
		if attempt == nil {
			attempt = &Attempt{Access: access.kept()}
			t.attempts[attempt.Access] = attempt
		}
		if i := slices.IndexFunc(out.breaches, func(b breach) bool { return b.column == r.column }); i >= 0 {
			attempt.Rule = out.breaches[i].rule
		}
		attempt.add(e.Time)
	}
}

func (t *tallies) addCopy(e *history.Entry, who actor, c column, masked bool) {
	made := t.copies[who.access(c)]
	if made == nil {
		made = &Copy{Access: who.access(c).kept(), Masked: true}
		t.copies[made.Access] = made
	}
	made.Masked = made.Masked && masked
	made.add(e.Time)
}
