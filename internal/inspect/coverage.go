package inspect

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/govlint/govlint/internal/govern/binding"
	"github.com/govlint/govlint/internal/govern/classify"
	"github.com/govlint/govlint/internal/govern/evaluator"
	"github.com/govlint/govlint/internal/govern/policy"
	"github.com/govlint/govlint/internal/project"
	"github.com/govlint/govlint/internal/sql/resolver"
)

// A Coverage says how many sensitive columns policies protect, and lists the others.
type Coverage struct {
	Tables    int `json:"tables"`
	Sensitive int `json:"sensitive"`
	// Masked columns have a mask. Restricted ones have another rule, on them or on their table.
	Masked      int   `json:"masked"`
	Restricted  int   `json:"restricted"`
	Unprotected []Gap `json:"unprotected"`
}

// A Gap is a sensitive column that no rule in force restricts.
type Gap struct {
	Ref     resolver.Ref `json:"ref"`
	Class   string       `json:"class"`
	Guessed bool         `json:"guessed"`
	// Described is set when a policy reaches the column, but restricts nothing.
	Described bool `json:"described"`
}

// Cover finds the catalog's sensitive columns: those with such a class or tag and, if asked, those whose names suggest one.
func Cover(p *project.Project, guess bool, now time.Time) (*Coverage, error) {
	custom := map[string]bool{}
	for _, t := range p.CustomTypes {
		custom[strings.ToLower(t.ID)] = t.Sensitive()
	}
	tables := p.Catalog.Tables()
	c := &Coverage{Tables: len(tables), Unprotected: []Gap{}}
	for _, table := range tables {
		guesser := classify.For(table)
		for _, column := range table.Columns {
			if column.Declassified.HoldsAt(now) {
				continue
			}
			gap := Gap{Ref: table.Ref(column.Name), Class: column.Class}
			if gap.Class == "" {
				var why string
				gap.Class, why = guesser.Unreviewed(column)
				gap.Guessed = classify.IsGuess(why)
			}
			if !classify.Sensitive(gap.Class) && !custom[strings.ToLower(gap.Class)] || gap.Guessed && !guess {
				continue
			}
			in, err := p.Publication.Inspect(gap.Ref, evaluator.Context{Now: now})
			if err != nil {
				return nil, err
			}
			c.count(gap, in)
		}
	}
	slices.SortFunc(c.Unprotected, func(a, b Gap) int { return binding.CompareRefs(a.Ref, b.Ref) })
	return c, nil
}

func (c *Coverage) count(gap Gap, in *evaluator.Inspection) {
	c.Sensitive++
	switch {
	case in.Facts.Masking != nil:
		c.Masked++
	case slices.ContainsFunc(in.Citations, restricts):
		c.Restricted++
	default:
		gap.Described = len(in.Citations) > 0
		c.Unprotected = append(c.Unprotected, gap)
	}
}

// restricts reports whether a row can stand in a reader's way. A list of what is allowed does, for all that it leaves out.
func restricts(c evaluator.Citation) bool {
	switch c.Kind {
	case policy.KindTraining, policy.KindInference:
		return c.Decision == evaluator.Deny
	case policy.KindRetention, policy.KindWriteRole:
		return false
	}
	return !c.Kind.Describes()
}

// Write prints the gaps and the totals.
func (c *Coverage) Write(w io.Writer) error {
	out := newPrinter(w)
	if c.Tables == 0 {
		out.line("The catalog has no tables. Run govlint catalog import, or list DDL files under catalog: in govlint.yaml.")
		return out.flush()
	}
	for _, gap := range c.Unprotected {
		class, state := gap.Class, "no policy"
		if gap.Guessed {
			class += " (guess)"
		}
		if gap.Described {
			state = "only described"
		}
		out.line(gap.Ref.String(), class, state)
	}
	if len(c.Unprotected) > 0 {
		out.line()
	}
	out.line(fmt.Sprintf("%s in %s: %d masked, %d under other rules, %d unprotected.",
		Count(c.Sensitive, "sensitive column", "sensitive columns"), Count(c.Tables, "table", "tables"), c.Masked, c.Restricted, len(c.Unprotected)))
	if slices.ContainsFunc(c.Unprotected, func(g Gap) bool { return g.Guessed }) {
		out.line("To accept or reject the guesses, see govlint catalog classify.")
	}
	return out.flush()
}
