package resolver

import (
	"github.com/govlint/govlint/internal/sql/syntax"
	"github.com/govlint/govlint/parser"
)

// runTrigger records what a trigger's function stores of the changed rows, where another file defines that function.
func (r *resolver) runTrigger(trigger *syntax.Routine) {
	at := parser.Span(nameSpan(trigger.Runs))
	for _, d := range r.targetsOf(trigger.Runs, syntax.Function, -1).definitions {
		// The file's own function is resolved where it stands. One that sets up a trigger of its own is followed no further.
		if d.stored == nil || d.tree == nil || r.effects.inTrigger {
			continue
		}
		for _, write := range r.triggerWrites(trigger, d) {
			write.Span = at
			for i := range write.Sources {
				write.Sources[i].Span = at
			}
			r.out.Writes = append(r.out.Writes, write)
		}
	}
}

func (r *resolver) triggerWrites(trigger *syntax.Routine, d *definition) []Write {
	r.effects.inTrigger = true
	defer func() { r.effects.inTrigger = false }()
	inner := r.resolverFor(d, r.path)
	defer inner.release()
	inner.frame = nil
	inner.triggers = map[string][]*syntax.Routine{d.tree.Name.Last().Key: {trigger}}
	var out Statement
	inner.resolveIn(d.dialect, d.text, d.whole, d.tree, &out, func() { inner.statement(nil, d.tree) })
	return out.Writes
}
