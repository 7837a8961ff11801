package resolver

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/govlint/govlint/internal/sql/syntax"
	"github.com/govlint/govlint/parser"
)

// Any function that is not built in may run a string as SQL. So a constant that
// parses as a statement on a known table is judged as one, whatever it is given to.

// A sqlText is a string that may be SQL.
type sqlText struct {
	value string
	at    syntax.Span
	// holder is what the string is given to, for the message.
	holder string
	// runs is set when the holder is known to run it.
	runs bool
	// incomplete is set when parts of it are computed.
	incomplete bool
}

// A textStatement is SQL from a string. It is resolved after the statement that holds it.
type textStatement struct {
	sqlText
	stmt      syntax.Stmt
	exposures []syntax.Exposure
}

// textRunners gives, for functions that are known to run SQL, the position of that argument from the end.
var textRunners = map[string]int{
	"cron.schedule": 1, "duckdb.raw_query": 1, "raw_query": 1, "pgivm.create_immv": 1, "create_immv": 1,
	"run_command_on_workers": 1, "run_command_on_all_nodes": 1, "run_command_on_coordinator": 1, "run_command_on_shards": 1, "run_command_on_placements": 1,
}

// describers take a query, and give only its shape.
var describers = []string{"dm_exec_describe_first_result_set", "json_serialize_sql", "json_serialize_plan", "query_to_xmlschema", "system$explain_plan_json"}

// stringArguments looks for SQL, and for tables' names, among the arguments of a function that is not built in.
func (r *resolver) stringArguments(f callee, e *syntax.Call) {
	if slices.Contains(describers, e.Name.Last().Key) {
		return
	}
	for i, arg := range e.Args {
		runs := textRunners[f.name] == len(e.Args)-i || f.name == "cron.schedule_in_database" && i == 2
		if _, constant := uncast(arg).(*syntax.Literal); runs && !constant {
			r.opaque(nil, arg.Pos(), "SQL that is computed for the function "+f.name, nil)
		}
		eachText(arg, func(text sqlText) {
			text.holder = "the function " + f.name
			text.runs = runs
			r.noteText(text)
		})
		r.tableArgument(f, arg)
	}
}

func uncast(e syntax.Expr) syntax.Expr {
	switch e := e.(type) {
	case *syntax.Cast:
		return uncast(e.X)
	case *syntax.Named:
		return uncast(e.Value)
	}
	return e
}

// eachText visits the strings that an expression may come to, or hold, and that start as SQL does.
func eachText(e syntax.Expr, visit func(sqlText)) {
	var parts []syntax.Expr
	joined := false
	switch e := uncast(e).(type) {
	case *syntax.Literal:
		if e.Kind == syntax.String && syntax.MayBeSQL(e.Value) {
			visit(sqlText{value: e.Value, at: e.Span})
		}
	case *syntax.Op:
		parts = e.Args
		joined = e.Op == syntax.OpConcat || e.Op == syntax.OpAdd
	case *syntax.Call:
		if functionNamed(dottedKey(e.Name)).known { // any other looks at its own arguments
			parts = e.Args
			joined = e.Name[0].Key == "concat"
		}
	case *syntax.Case:
		for _, when := range e.Whens {
			parts = append(parts, when.Then)
		}
		parts = append(parts, e.Else)
	}
	if joined && len(parts) > 0 {
		if text := joinTexts(parts); syntax.MayBeSQL(text.value) {
			visit(text)
			return
		}
	}
	for _, part := range parts {
		eachText(part, visit)
	}
}

// joinTexts concatenates strings, with a placeholder for each part that is computed.
func joinTexts(parts []syntax.Expr) sqlText {
	text := sqlText{at: syntax.Span{Start: parts[0].Pos().Start, End: parts[len(parts)-1].Pos().End}}
	var value strings.Builder
	for _, part := range parts {
		if literal, ok := uncast(part).(*syntax.Literal); ok && literal.Kind == syntax.String {
			value.WriteString(literal.Value)
		} else {
			value.WriteString("?")
			text.incomplete = true
		}
	}
	text.value = value.String()
	return text
}

// noteText keeps a string to be resolved, if it is SQL on a known table, and reports one that only looks like it.
func (r *resolver) noteText(text sqlText) {
	r.spend(len(text.value))
	stmt, exposures := syntax.ParseText(r.dialect, r.text, text.at, text.value)
	switch {
	case stmt == nil:
		if text.runs || r.resemblesQuery(text.value) {
			r.opaqueText(text)
		}
	case !text.runs && !r.namesKnownTable(text, stmt, exposures):
	case r.complete != nil: // in the catalog's view, which is never finished
		r.opaqueText(text)
	default:
		r.texts = append(r.texts, textStatement{text, stmt, exposures})
	}
}

func (r *resolver) opaqueText(text sqlText) {
	r.problem(Opaque, text.at, text.holder+" is given SQL in a string, and hides where its rows go", "Write the query out, so that it can be checked.")
}

// knows reports whether a name is of a table of the catalog or of the file. Without a catalog, any may be.
func (r *resolver) knows(name syntax.Name) bool {
	return len(r.catalog.named(name.Last().Key)) > 0 || r.scratchNamed(name) != nil || r.catalog.isEmpty()
}

func (c *Catalog) isEmpty() bool {
	if c == nil {
		return true
	}
	c.mu.RLock()
	defer c.mu.RUnlock()
	return len(c.tables) == 0
}

func (r *resolver) namesKnownTable(text sqlText, stmt syntax.Stmt, exposures []syntax.Exposure) bool {
	found := slices.ContainsFunc(exposures, func(e syntax.Exposure) bool { return e.Name != nil && r.knows(e.Name) })
	syntax.Walk(stmt, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.TableName:
			found = found || r.knows(n.Name) || valueColumns[n.Name.Last().Key] != nil
		case *syntax.Literal:
			found = found || n.Kind == syntax.String && r.resemblesQuery(n.Value)
		case *syntax.Dynamic:
			found = found || queryShape().MatchString(text.value)
		case *syntax.Alter:
			found = found || r.knows(n.Name)
		case *syntax.Create:
			found = found || n.Clone != nil && r.knows(n.Clone)
		}
		return !found
	})
	return found
}

// queryShape matches a template or another dialect's SQL. Unlike a sentence, that starts with a word in one letter case.
var queryShape = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[\s(]*(select|SELECT|WITH|INSERT|insert into|UPDATE|DELETE|MERGE|COPY|CREATE|UNLOAD|FROM)\b`)
})

var tableMention = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile("(?i)\\b(?:from|join|copy|update)\\s+([\\w.%\"`\\[\\]]+)")
})

// resemblesQuery reports whether text that does not parse is all the same a query on a known table.
func (r *resolver) resemblesQuery(text string) bool {
	if !queryShape().MatchString(text) {
		return false
	}
	return slices.ContainsFunc(tableMention().FindAllStringSubmatch(text, -1), func(mention []string) bool {
		name := syntax.NameInText(&syntax.Literal{Value: mention[1]})
		return strings.HasPrefix(name.Last().Key, "%") || len(r.catalog.named(name.Last().Key)) > 0
	})
}

// resolveTexts resolves the SQL that the statement held in strings. Any that gives rows is opaque too, since they may go anywhere.
func (r *resolver) resolveTexts() {
	outputs, path := r.out.Outputs, r.path
	for len(r.texts) > 0 {
		text := r.texts[0]
		r.texts = r.texts[1:]
		earlier := r.out.Reads
		r.out.Reads = nil
		r.perhaps(func() { r.statement(nil, text.stmt) })
		r.expose(text.exposures)
		if text.incomplete || r.skipReads || slices.ContainsFunc(r.out.Reads, func(read Read) bool { return read.Use == UseOutput }) {
			r.opaqueText(text.sqlText)
		}
		r.out.Reads = append(earlier, r.out.Reads...)
		r.pooled = true
	}
	r.out.Outputs = outputs
	r.path = path
}

// copyingWords, in the name of a function that is given a table's name, say that it takes the rows somewhere.
var copyingWords = []string{"export", "dump", "copy", "clone", "replicat", "backup", "snapshot", "sample", "publish", "unload", "track", "audit_table", "system$reference"}

// tableArgument reports a function that may copy the table that a string names.
func (r *resolver) tableArgument(f callee, arg syntax.Expr) {
	text, ok := uncast(arg).(*syntax.Literal)
	if !ok || text.Kind != syntax.String || !slices.ContainsFunc(copyingWords, func(word string) bool { return strings.Contains(f.name, word) }) {
		return
	}
	name := plainlyNamed(text.Value, text.Span)
	if name == nil {
		return
	}
	for _, t := range r.candidates(name) {
		r.out.Changes = append(r.out.Changes, Change{Kind: Named, Span: parser.Span(text.Span), Table: t})
	}
}

// scheduledTexts looks for SQL in what a statement writes to a scheduler's table of jobs.
func (r *resolver) scheduledTexts(s syntax.Stmt, tables []Access) {
	isJobs := func(a Access) bool {
		return a.Written && strings.EqualFold(a.Table.Name, "job") && strings.EqualFold(a.Table.Schema, "cron")
	}
	if !slices.ContainsFunc(tables, isJobs) {
		return
	}
	syntax.Walk(s, func(n syntax.Node) bool {
		if text, ok := n.(*syntax.Literal); ok && text.Kind == syntax.String && syntax.MayBeSQL(text.Value) {
			r.noteText(sqlText{value: text.Value, at: text.Span, holder: "the table cron.job", runs: true})
		}
		return true
	})
}
