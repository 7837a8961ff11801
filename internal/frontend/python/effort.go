package python

import (
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/frontend/python/pyast"
)

// Most of a program has nothing to do with SQL. This file keeps the work on that part small.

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

// mayBeDatabaseCall reports whether a call of a name may be given SQL.
func mayBeDatabaseCall(name string) bool {
	lower := strings.ToLower(name)
	return slices.Contains(databaseOnly, name) || slices.Contains(databaseMethods, name) || slices.Contains(tableReaders, name) || isOperator(name) ||
		strings.Contains(lower, "sql") || strings.Contains(lower, "query") || name == "expand" || name == "option"
}

func mentionsSQL(code string) bool {
	code = strings.ToLower(code)
	return slices.ContainsFunc([]string{"select ", "select\n", "select\r", "insert into", "delete from", ".sql"}, func(sign string) bool {
		return strings.Contains(code, sign)
	})
}

// functionsNearSQL finds, by names alone, the functions that hold SQL, call a database, or call another that does.
func functionsNearSQL(modules []*module) map[*pyast.Function]bool {
	near := map[*pyast.Function]bool{}
	callers := map[string][]*pyast.Function{}
	aliases := map[string][]string{}
	var queue []string
	add := func(f *pyast.Function) {
		if !near[f] {
			near[f] = true
			queue = append(queue, f.Name, f.Class)
		}
	}
	for _, m := range modules {
		for _, code := range m.code {
			if code == nil {
				continue
			}
			for _, alias := range code.Aliases {
				aliases[alias.Name] = append(aliases[alias.Name], alias.As)
			}
			for _, f := range code.Functions {
				for _, name := range f.Calls {
					callers[name] = append(callers[name], f)
				}
				if mentionsSQL(m.text[f.Span.Start:f.Span.End]) {
					add(f)
				}
			}
		}
	}
	for name := range callers {
		if mayBeDatabaseCall(name) {
			queue = append(queue, name)
		}
	}
	for name := range aliases {
		if mayBeDatabaseCall(name) {
			queue = append(queue, name)
		}
	}
	seen := map[string]bool{"": true}
	for i := 0; i < len(queue); i++ {
		if name := queue[i]; !seen[name] {
			seen[name] = true
			queue = append(queue, aliases[name]...)
			for _, f := range callers[name] {
				add(f)
			}
		}
	}
	return near
}
