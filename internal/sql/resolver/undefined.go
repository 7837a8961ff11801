package resolver

import (
	_ "embed"
	"slices"
	"strings"
	"sync"

	"github.com/govlint/govlint/internal/sql/syntax"
	"github.com/govlint/govlint/parser"
)

// enginePackages are the qualifiers under which engines and their common extensions keep functions.
const enginePackages = builtinPackages + " information_schema snowflake aead keys ml ai obj geography geometry hierarchyid " +
	"bqutil cron pgmq partman topology toolkit_experimental"

// otherBuiltins are functions of engines and common extensions that read no table. An agent may still not call them.
//
//go:embed other_builtins.txt
var otherBuiltins string

var otherBuiltinSet = sync.OnceValue(func() map[string]bool {
	all := map[string]bool{}
	for name := range strings.FieldsSeq(otherBuiltins) {
		all[name] = true
	}
	return all
})

// isBuiltin reports whether some engine, or a common extension, has a function of a name.
func isBuiltin(name string) bool {
	family, _, hasFamily := strings.Cut(name, "_")
	if hasFamily && isAmong(family, "pg duckdb pragma ai bitmap vector postgis pgr") || strings.HasPrefix(name, "system$") {
		return true
	}
	return onlyReads(name) || otherBuiltinSet()[name] || effectOf(name) != ""
}

// noteUndefined records a call of a function that has no definition, if it may be one whose body reads tables.
func (r *resolver) noteUndefined(f callee, e *syntax.Call) {
	// An agent's query has the call among its side effects.
	if f.local || r.wantEffects || r.naming.PureFunctions {
		return
	}
	last := e.Name.Last()
	qualified := len(e.Name) > 1 && f.receiver == constant
	builtin := isBuiltin(last.Key)
	switch {
	case !qualified && (builtin || r.naming.QualifiedFunctions):
		return
	case qualified && (isAmong(e.Name[0].Key, enginePackages) || isAmong(e.Name[len(e.Name)-2].Key, enginePackages)):
		return
	case last.Start > 0 && r.text[last.Start-1] == '!': // a method of one of Snowflake's models
		return
	}
	p := Problem{
		Kind: Undefined, Span: parser.Span(nameSpan(e.Name)), Within: RoutineNames("").with(f.name),
		Message: "function " + f.name + " has no definition, so what it reads is not known",
		Help:    "Add its definition to the repository or the catalog.",
	}
	if builtin || !qualified { // it may be an extension's, or a built-in that is not listed
		p.Kind = Unfamiliar
	}
	sameFunction := func(other Problem) bool { return other.Message == p.Message }
	if len(r.out.UnreadBodies) < maxProblems && !slices.ContainsFunc(r.out.UnreadBodies, sameFunction) {
		r.out.UnreadBodies = append(r.out.UnreadBodies, p)
	}
}
