package fix

import (
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/evaluator"
	"github.com/govlint/govlint/resolve"
)

// A fault identifies a violation across versions of a text.
type fault struct {
	statement    int
	rule, policy string
	ref          resolve.Ref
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
	// broken are the reads that break the rule, and allowed the uses that the mask accepts raw.
	broken     []*resolve.Read
	allowed    []string
	strategies []strategy

	// These are set once a fix is found.
	chosen    strategy
	edits     []Edit
	caution   string
	reordered bool
}

func newGoal(v *evaluator.Violation, opts Options) *goal {
	g := &goal{fault: faultOf(v, v.Statement), violation: v}
	if !Fixable(v.Rule, opts.Drop) || v.Cause == nil || v.Ref.Column == "" || v.Ref.Column == resolve.AnyColumn {
		return g
	}
	causes := v.Citation.Causes
	start, _ := slices.BinarySearchFunc(causes, v.Statement, func(c evaluator.Cause, i int) int { return c.Statement - i })
	for i := start; i < len(causes) && causes[i].Statement == v.Statement; i++ {
		if !causes[i].Met {
			g.broken = append(g.broken, causes[i].Read)
		}
	}
	if opts.Drop {
		g.strategies = []strategy{(*plan).drop}
	} else if mask := v.Citation.Policy.Masking(); mask != nil {
		g.rewrite, g.allowed = strings.TrimSpace(mask.Rewrite.For(opts.Dialect.String())), mask.AllowIn
		if opts.Rewrite != nil {
			g.rewrite = opts.Rewrite(mask, g.rewrite)
		}
		if g.rewrite != "" {
			g.strategies = []strategy{(*plan).maskLate, (*plan).maskEarly}
		}
	}
	if opts.ResultOnly {
		g.allowed = []string{"group", "order"}
	}
	return g
}

func (g *goal) summary() string {
	name := g.ref.Table + "." + g.ref.Column
	switch {
	case g.rewrite == "":
		return "drop " + name
	case g.reordered:
		return "mask " + name + ", and order by the masked value"
	}
	return "mask " + name
}

// is reports whether a read is of the goal's column, or of unlisted columns that include it.
func (g *goal) is(read *resolve.Read) bool {
	same := func(name string) bool { return strings.EqualFold(name, g.ref.Column) }
	if read.Table.Ref(g.ref.Column) != g.ref {
		return false
	}
	return same(read.Column) || read.Column == resolve.AnyColumn && !slices.ContainsFunc(read.Except, same)
}

// raw returns the source through which a mention holds the column's whole value, or nil.
func (g *goal) raw(m *resolve.Mention) *resolve.Read {
	for i := range m.Sources {
		if s := &m.Sources[i]; s.Use == resolve.UseOutput && s.Function == "" && g.is(s) {
			return s
		}
	}
	return nil
}

func (g *goal) allows(use resolve.Use) bool { return slices.Contains(g.allowed, use.String()) }

func (g *goal) breaks(uses ...resolve.Use) bool {
	return slices.ContainsFunc(g.broken, func(read *resolve.Read) bool { return slices.Contains(uses, read.Use) })
}

// text reports whether the column may be text. A mask is, so it can then stand wherever the column does.
func (g *goal) text() bool {
	listed := g.broken[0].Table.Column(g.ref.Column)
	return listed == nil || listed.Type == "" || isText(listed.Type)
}

func isText(dataType string) bool {
	dataType = strings.ToLower(dataType)
	return !strings.ContainsAny(dataType, "[<") && (strings.Contains(dataType, "char") || strings.Contains(dataType, "text") || strings.HasPrefix(dataType, "string"))
}
