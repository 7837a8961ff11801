package resolver

import (
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/sql/syntax"
	"github.com/govlint/govlint/parser"
)

// A remoteFunction has another server run one of its arguments. That server's tables
// are looked up in the catalog like any others, but with no default database or schema.
type remoteFunction struct {
	// position is that of the query among the arguments.
	position int
	// dialects are those that the server may speak.
	dialects []parser.Dialect
}

var (
	onlyPostgres = []parser.Dialect{parser.Postgres}
	anyServer    = []parser.Dialect{parser.TSQL, parser.Postgres, parser.MySQL, parser.Snowflake}
)

func remoteFunctionOf(name syntax.Name, args []syntax.Expr) (remoteFunction, bool) {
	switch name.Last().Key {
	case "external_query":
		return remoteFunction{position: 1, dialects: []parser.Dialect{parser.Postgres, parser.MySQL, parser.BigQuery}}, true
	case "openquery":
		return remoteFunction{position: 1, dialects: anyServer}, true
	case "openrowset":
		return remoteFunction{position: 2, dialects: anyServer}, len(args) == 3
	case "dblink": // ([connection,] query [, fail_on_error])
		count := len(args)
		if count > 1 {
			if _, isFlag := truthValue(args[count-1]); isFlag {
				count--
			}
		}
		return remoteFunction{position: count - 1, dialects: onlyPostgres}, count <= 2
	case "postgres_query":
		return remoteFunction{position: 1, dialects: onlyPostgres}, true
	case "mysql_query":
		return remoteFunction{position: 1, dialects: []parser.Dialect{parser.MySQL}}, true
	}
	return remoteFunction{}, false
}

// followRemote returns the rows of a constant query that a call sends to another server, or nil for any other call.
func (r *resolver) followRemote(sc *scope, call *syntax.Call) []column {
	remote, ok := remoteFunctionOf(call.Name, call.Args)
	if !ok || r.functions[call.Name.Last().Key] {
		return nil
	}
	if remote.position < 0 || remote.position >= len(call.Args) || slices.ContainsFunc(call.Args, isNamed) {
		return nil
	}
	query := call.Args[remote.position]
	var found []*definition
	for _, text := range r.evaluate(query, nil) {
		found = append(found, r.remoteDefinitions(text, remote.dialects)...)
	}
	if found == nil {
		return nil
	}
	out := r.follow(site{what: "the query that " + strings.ToUpper(call.Name.Last().Key) + " sends", at: query.Pos()}, found)
	r.useUnknownArguments(sc, call.Args)
	if out.failure != nil {
		r.addProblem(*out.failure)
		return []column{r.anyColumnOf(r.anyOf(out.columns), call.Span)}
	}
	r.markFollowed(call)
	for i := range out.columns {
		out.columns[i].anyCase = true // the two servers need not fold names alike
	}
	return out.columns
}

func isNamed(e syntax.Expr) bool {
	_, ok := e.(*syntax.Named)
	return ok
}

// remoteDefinitions reads a text in each dialect in which it parses, since a quote may make a name in one and a string in another.
func (r *resolver) remoteDefinitions(text string, dialects []parser.Dialect) []*definition {
	var parsed []*definition
	var d *definition
	for _, dialect := range dialects {
		d = r.definitionInText(syntax.Dialects[dialect], text)
		d.remote = true
		if d.body != nil {
			parsed = append(parsed, d)
		}
	}
	if parsed == nil {
		return []*definition{d}
	}
	return parsed
}
