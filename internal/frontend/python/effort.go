package python

import (
	"slices"
)

// Code that costs more than cheapSteps a time is no longer followed once it has cost idleSteps since it last gave new SQL.
const (
	cheapSteps = 100
	idleSteps  = 600
)

// An effort is what following a function, or the passes of a loop, has cost.
type effort struct{ last, idle int }

func (spent effort) isWasted(limit int) bool { return spent.last > cheapSteps && spent.idle > limit }

// isWorthFollowing reports whether another call of a function may show SQL that has not been seen.
func (e *evaluator) isWorthFollowing(f *function, args arguments) bool {
	spent := e.run.efforts[f.Function]
	return !spent.isWasted(idleSteps) || !spent.isWasted(10*idleSteps) && slices.ContainsFunc(args.all(), looksLikeSQL)
}

// measure follows some code, and returns the effort with its cost added.
func (e *evaluator) measure(spent effort, follow func() value) effort {
	steps := e.steps
	seen := len(e.run.seen)
	result := follow()
	spent.last = e.steps - steps
	spent.idle += spent.last
	if len(e.run.seen) > seen || spent.last > cheapSteps && looksLikeSQL(result) {
		spent.idle = 0
	}
	return spent
}

// looksLikeSQL reports whether a value is or holds a text with the shape of a statement, or the name of a file of SQL.
func looksLikeSQL(v value) bool {
	isSQLText := func(v value) bool {
		s, ok := v.(*str)
		if !ok || len(s.pieces) == 0 {
			return false
		}
		if isFromFile(s) {
			return true
		}
		text := s.sample()
		return isFileName(text) || isSQL(text, likely)
	}
	switch v := v.(type) {
	case *list:
		return slices.ContainsFunc(v.values(), isSQLText)
	case *dict:
		return slices.ContainsFunc(v.knownValues(), isSQLText)
	}
	return slices.ContainsFunc(alternatives(v), func(one item) bool { return isSQLText(one.value) })
}
