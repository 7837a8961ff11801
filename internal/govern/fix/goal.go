package fix

import (
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/govern/evaluator"
	"github.com/govlint/govlint/internal/govern/policy"
	"github.com/govlint/govlint/internal/govern/rule"
	"github.com/govlint/govlint/internal/sql/resolver"
)

// A fault identifies a violation across versions of a text.
type fault struct {
	statement int
	rule      rule.ID
	policy    string
	ref       resolver.Ref
}

func faultOf(v *evaluator.Violation, statement int) fault {
	f := fault{statement: statement, rule: v.Rule, ref: v.Ref}
	if v.Citation != nil {
		f.policy = v.Citation.Policy.Name()
	}
	return f
}

// A strategy adds to a plan what it takes to reach a goal, or reports that it cannot.
type strategy func(*plan, *goal) bool

// A goal is a column to be masked or dropped in one statement.
type goal struct {
	fault
	violation *evaluator.Violation
	// rewrite has {} in place of the column. It is empty for a drop.
	rewrite string
	// converting is the rewrite for the column itself, with a cast if its type needs one.
	converting string
	// dataType is the column's, or empty if the catalog has none.
	dataType string
	// givesText is set when the mask does, and unique when it keeps different values apart.
	givesText, unique bool
	// broken are the reads that break the rule, and allowed the uses that the mask accepts raw.
	broken     []*resolver.Read
	allowed    []string
	strategies []strategy

	// These are set once a fix is found. Chosen stays nil if another statement's fix clears the goal.
	chosen  strategy
	edits   []Edit
	caution string
	// refusal says why a fix that would clear the finding is wrong.
	refusal string
}

func (f *file) newGoal(v *evaluator.Violation) *goal {
	g := &goal{fault: faultOf(v, v.Statement), violation: v}
	if !Fixable(v.Rule, f.opts.Drop) || v.Cause == nil || v.Ref.Column == "" || v.Ref.Column == resolver.AnyColumn {
		return g
	}
	causes := v.Citation.Causes
	start, _ := slices.BinarySearchFunc(causes, v.Statement, func(c evaluator.Cause, i int) int { return c.Statement - i })
	for i := start; i < len(causes) && causes[i].Statement == v.Statement; i++ {
		if !causes[i].Met {
			g.broken = append(g.broken, causes[i].Read)
		}
	}
	if f.opts.Drop {
		g.strategies = []strategy{(*plan).drop}
	} else if mask := v.Citation.Policy.Masking(); mask != nil && len(g.broken) > 0 {
		f.setMask(g, mask)
	}
	if f.opts.ResultOnly {
		g.allowed = []string{"group", "order"}
	}
	return g
}

func (f *file) setMask(g *goal, mask *policy.Masking) {
	g.rewrite = strings.TrimSpace(mask.Rewrite.For(f.dialect.String()))
	if g.rewrite == "" {
		return
	}
	sig, ok := f.signatures[g.rewrite]
	if !ok {
		sig = signatureOf(g.rewrite, f.dialect)
		f.signatures[g.rewrite] = sig
	}
	if f.opts.Rewrite != nil {
		g.rewrite = f.opts.Rewrite(mask, g.rewrite)
	}
	g.dataType = typeOf(resolver.Read{Table: g.broken[0].Table, Column: g.ref.Column}, f.catalog)
	g.converting = g.rewrite
	if sig.needsText && !g.columnIsText() {
		g.converting = castingToText(g.rewrite, f.dialect)
	}
	g.givesText = sig.givesText
	g.unique = mask.Type == "hash" || mask.Type == "tokenize"
	g.allowed = mask.AllowIn
	g.strategies = []strategy{(*plan).maskLate, (*plan).maskEarly}
}

func (g *goal) applied() bool { return g.edits != nil && g.caution == "" }

func (g *goal) summary() string {
	name := g.ref.Table + "." + g.ref.Column
	if g.rewrite == "" {
		return "drop " + name
	}
	return "mask " + name
}

// is reports whether a read is of the goal's column, or of unlisted columns that include it.
func (g *goal) is(read *resolver.Read) bool {
	same := func(name string) bool { return strings.EqualFold(name, g.ref.Column) }
	if read.Table.Ref(g.ref.Column) != g.ref {
		return false
	}
	return same(read.Column) || read.Column == resolver.AnyColumn && !slices.ContainsFunc(read.Except, same)
}

// raw returns the source through which a mention holds the column's whole value, or nil.
func (g *goal) raw(m *resolver.Mention) *resolver.Read {
	for i := range m.Sources {
		if s := &m.Sources[i]; s.Use == resolver.UseOutput && s.Function == "" && g.is(s) {
			return s
		}
	}
	return nil
}

func (g *goal) allows(use resolver.Use) bool { return slices.Contains(g.allowed, use.String()) }

func (g *goal) breaks(uses ...resolver.Use) bool {
	return slices.ContainsFunc(g.broken, func(read *resolver.Read) bool { return slices.Contains(uses, read.Use) })
}

// columnIsText takes a column of unknown type for text.
func (g *goal) columnIsText() bool { return g.dataType == "" || IsText(g.dataType) }

// text reports whether both the column and its mask are text, so that one can stand wherever the other does.
func (g *goal) text() bool { return g.columnIsText() && g.givesText }
