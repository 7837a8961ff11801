package engine

import (
	"github.com/govlint/govlint/internal/sql/resolver"
	"github.com/govlint/govlint/internal/sql/syntax"
	"github.com/govlint/govlint/parser"
)

// Effects says what a script leaves in lasting tables, as resolver.EffectsOf does.
// With conditions, it also works out which rows each statement takes.
func (e Engine) Effects(sql string, conditions bool, isRebuilt func(*resolver.Table) bool) (effects *resolver.Effects) {
	opts := e.resolverOptions(Sources)
	opts.SkipConditions = !conditions
	if IsLarge(sql) {
		return resolver.EffectsOfStream(e.stream(sql), opts, isRebuilt)
	}
	e.parse(sql, func(parsed []parser.Statement) { effects = resolver.EffectsOf(parsed, opts, isRebuilt) })
	return effects
}

// EffectsOfParsed is Effects for statements that have been parsed, and that no others repeat.
func (e Engine) EffectsOfParsed(parsed []parser.Statement) *resolver.Effects {
	return resolver.EffectsOf(parsed, e.resolverOptions(Sources), func(*resolver.Table) bool { return false })
}

// Routines returns the functions and procedures that a script leaves behind.
func (e Engine) Routines(sql string) (routines []*resolver.Routine) {
	if IsLarge(sql) {
		return resolver.RoutinesIn(statementsOf(e.stream(sql).Held()), e.resolverOptions(Reads))
	}
	e.parse(sql, func(parsed []parser.Statement) { routines = resolver.RoutinesIn(parsed, e.resolverOptions(Reads)) })
	return routines
}

// parse lends the trees of a text to use, so that their memory is used again. Nothing of them but strings may be kept.
func (e Engine) parse(sql string, use func([]parser.Statement)) {
	syntax.Lend(syntax.Dialects[e.settings.Dialect], sql, func(units []syntax.Unit) { use(statementsOf(units)) })
}

func statementsOf(units []syntax.Unit) []parser.Statement {
	parsed := make([]parser.Statement, len(units))
	for i, unit := range units {
		parsed[i] = parser.Statement(unit)
	}
	return parsed
}
