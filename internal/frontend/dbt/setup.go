package dbt

import (
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/frontend/dbt/compile"
	"github.com/govlint/govlint/internal/sql/resolver"
	"github.com/govlint/govlint/parser"
)

// readHooks notes what a node's own SQL needs of its hooks: the variables that they set before it runs, and the columns that they add after.
func (a *analysis) readHooks() {
	n := a.node
	if n.Definition != nil {
		a.hookColumns = slices.Clone(n.Definition.Added)
	}
	for _, hook := range n.Hooks {
		addsColumns := hook.Stage == compile.After && strings.Contains(strings.ToLower(hook.Source), "add")
		if hook.Stage != compile.Before && !addsColumns || hook.Supposed != nil {
			continue
		}
		apart := a.newAnalysis(n) // its faults are found when the hooks are analysed
		a.compiler.Render(n.Node, hook.Code, n.Supposed, apart, func(v *compile.Variant) bool {
			for _, sql := range append(slices.Clone(v.Queries), v.Text) {
				if addsColumns {
					a.hookColumns = append(a.hookColumns, columnsAdded(sql, n.Relation.Identifier)...)
				} else {
					a.setup = withSetup(a.setup, sql)
				}
			}
			return true
		})
		if !addsColumns {
			a.needs = append(a.needs, apart.needs...)
		}
	}
}

// withSetup adds SQL to a list if later SQL in the same session depends on it.
func withSetup(setup []string, sql string) []string {
	if !changesSession(sql) || slices.Contains(setup, sql) {
		return setup
	}
	return append(slices.Clip(setup), sql)
}

// changesSession reports whether SQL may set a variable, or where names are looked up.
func changesSession(sql string) bool {
	previous := ";"
	for token := range tokens(sql) {
		if isOneOf(token, "set", "declare", "use") && isOneOf(previous, ";", "begin") || isOneOf(token, "set_config", "setvariable", "sp_set_session_context") ||
			token == "@" && isOneOf(previous, "select", "into", ",") {
			return true
		}
		previous = token
	}
	return false
}

// isOneOf reports whether a token is among some keywords, in any letter case.
func isOneOf(token string, words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return len(word) == len(token) && strings.EqualFold(word, token) })
}

// prelude returns the statements to resolve before some SQL of a variant, or "".
func (a *analysis) prelude(v *compile.Variant, sql string) string {
	setup := a.setup
	for _, earlier := range v.Queries {
		if earlier == sql {
			break
		}
		setup = withSetup(setup, earlier)
	}
	// dbt's adapter declares this before the SQL of an incremental model. It holds the greatest of the model's own partitions.
	if a.dialect == parser.BigQuery && strings.Contains(sql, "_dbt_max_partition") {
		setup = withSetup(setup, "declare _dbt_max_partition timestamp")
	}
	var b strings.Builder
	for _, statements := range setup {
		if statements != sql {
			b.WriteString(statements + "\n;\n")
		}
	}
	return b.String()
}

// dropPrelude leaves out the statements before the query's own, which are judged as the hooks that they are, and counts them.
// The resolver follows variables, but not what a function reads from the session by name, so any output may hold that.
func (q *Query) dropPrelude() (dropped int) {
	if q.start == 0 {
		return 0
	}
	asksSession := false
	for token := range tokens(q.sql[q.start:]) {
		asksSession = asksSession || isOneOf(token, "getvariable", "current_setting", "session_context", "context_info")
	}
	for ; len(q.statements) > 0 && q.statements[0].Span.Start < q.start; dropped++ {
		for _, read := range q.statements[0].Reads {
			if asksSession && read.Use == resolver.UseOutput {
				read.Derived = true
				read.ByName = false
				q.session = append(q.session, read)
			}
		}
		q.statements = q.statements[1:]
	}
	return dropped
}

// statementsOf returns the tokens of each statement.
func statementsOf(sql string) (statements [][]string) {
	var current []string
	for token := range tokens(sql + "\n;") {
		if token != ";" {
			current = append(current, token)
		} else if current != nil {
			statements = append(statements, current)
			current = nil
		}
	}
	if current != nil { // a quote is never closed
		statements = append(statements, current)
	}
	return statements
}

// skipWords drops the tokens at the start that are among words.
func skipWords(tokens []string, words ...string) []string {
	for len(tokens) > 0 && slices.Contains(words, strings.ToLower(tokens[0])) {
		tokens = tokens[1:]
	}
	return tokens
}

// readName returns the parts of the dotted name at the start of tokens, without quotes, and the tokens after it.
func readName(tokens []string) (parts, rest []string) {
	for len(tokens) > 0 && (source.IsWordByte(tokens[0][0]) || tokens[0][0] == '"' || tokens[0][0] == '`') {
		parts = append(parts, strings.Trim(tokens[0], "\"`"))
		tokens = tokens[1:]
		if len(tokens) == 0 || tokens[0] != "." {
			break
		}
		tokens = tokens[1:]
	}
	return parts, tokens
}

// columnsAdded lists the columns that ALTER TABLE statements add to a table.
func columnsAdded(sql, table string) (names []string) {
	for _, statement := range statementsOf(sql) {
		name, rest := readName(skipWords(statement, "alter", "table", "if", "exists", "only"))
		if !strings.EqualFold(statement[0], "alter") || len(name) == 0 || !strings.EqualFold(name[len(name)-1], table) {
			continue
		}
		for i, token := range rest {
			if !strings.EqualFold(token, "add") {
				continue
			}
			column, _ := readName(skipWords(rest[i+1:], "column", "columns", "if", "not", "exists", "("))
			others := []string{"constraint", "primary", "foreign", "unique", "check", "index", "key", "row", "search", "partition", "data", "exclude"}
			if len(column) == 1 && !slices.Contains(others, strings.ToLower(column[0])) {
				names = append(names, column[0])
			}
		}
	}
	return names
}
