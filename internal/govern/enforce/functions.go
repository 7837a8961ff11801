package enforce

import (
	"fmt"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/govern/evaluator"
	"github.com/govlint/govlint/internal/govern/rule"
	"github.com/govlint/govlint/internal/sql/resolver"
	"github.com/govlint/govlint/internal/sql/syntax"
)

// Calls is what a query calls, and takes to be built in. Only the database can say whether it is.
type Calls struct {
	// Functions are the names without a qualifier, in lower case.
	Functions []string
	// Operators holds the query's runs of operator characters, with spaces between them.
	Operators string
}

// An OwnFunction is one that the database's users have defined.
type OwnFunction struct {
	// CalledAs is its Name, or an operator.
	CalledAs, Name string
}

const operatorCharacters = "+-*/<>=~!@#%^&|`?"

// Calls lists what the query calls.
func (q *Query) Calls() Calls {
	var functions []string
	syntax.Walk(q.tree, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Call:
			if len(n.Name) == 1 {
				functions = append(functions, n.Name[0].Key)
			}
		case *syntax.Field: // (x).f can mean f(x)
			functions = append(functions, n.Name.Key)
		}
		return true
	})
	slices.Sort(functions)
	var operators strings.Builder
	for i, token := range q.tokens {
		if strings.Trim(q.text(token.Span), operatorCharacters) != "" {
			continue
		}
		if i > 0 && q.tokens[i-1].End < token.Start {
			operators.WriteByte(' ')
		}
		operators.WriteString(q.text(token.Span))
	}
	return Calls{Functions: slices.Compact(functions), Operators: operators.String()}
}

// UnknownFunctions refuses those of the database's own functions that no policy names.
func (q *Query) UnknownFunctions(own []OwnFunction) []evaluator.Violation {
	var all []evaluator.Violation
	for _, function := range own {
		if q.engine.Publication().NamesFunction(strings.ToLower(function.Name), q.who) {
			continue
		}
		var at syntax.Span
		if i := slices.IndexFunc(q.tokens, func(t syntax.Token) bool { return t.Text == function.CalledAs }); i >= 0 {
			at = q.tokens[i].Span
		}
		all = append(all, unknownFunction(at, fmt.Sprintf("%s calls a function of the database's own, %s, which is not known to only read", function.CalledAs, function.Name)))
	}
	return all
}

func unknownFunction(at syntax.Span, message string) evaluator.Violation {
	return refusal(rule.ReviewRequired, at, message, "leave it out or, if it changes nothing, ask a steward to list it under readOnlyFunctions in a policy")
}

// serverFunction refuses the functions that read settings, definitions and sizes, which no policy governs.
func (q *Query) serverFunction(name syntax.Ident) []evaluator.Violation {
	hasPrefix := func(prefix string) bool { return strings.HasPrefix(name.Key, prefix) }
	tells := slices.ContainsFunc([]string{"pg_", "has_", "to_reg"}, hasPrefix) ||
		among(name.Key, "current_setting current_query obj_description col_description shobj_description found_rows row_count last_insert_id")
	harmless := among(name.Key, "pg_typeof pg_size_pretty pg_size_bytes pg_input_is_valid")
	if !tells || harmless || q.engine.Publication().NamesFunction(name.Key, q.who) {
		return nil
	}
	return []evaluator.Violation{refusal(rule.AccessDenied, name.Span, "function "+name.Key+" tells of the server, not of the data", "leave it out; describe_tables describes the tables")}
}

// foreignFunction refuses a function under a qualifier that is built into some other engine, such as net. Here it is a user's schema.
func (q *Query) foreignFunction(call *syntax.Call) []evaluator.Violation {
	if len(call.Name) == 1 || q.isPostgres() && len(call.Name) == 2 && q.exact(call.Name[0]) == "pg_catalog" {
		return nil
	}
	var parts []string
	for _, part := range call.Name {
		parts = append(parts, part.Key)
	}
	name := strings.Join(parts, ".")
	reported := slices.ContainsFunc(q.statement().SideEffects, func(e resolver.SideEffect) bool { return e.Function == name })
	if reported || q.engine.Publication().NamesFunction(name, q.who) {
		return nil
	}
	return []evaluator.Violation{unknownFunction(call.Span, "function "+name+" is not known to only read")}
}
