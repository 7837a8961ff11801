// Package enforce rewrites an agent's query so that it keeps to the caller's masks and row filters.
// It is pure, and safe for concurrent use.
//
// Each table is replaced by a subquery that lists the catalog's columns, masks them and filters the rows.
// The rewriting is not trusted: its result is parsed, resolved and judged like any other SQL.
package enforce

import (
	"cmp"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/govern/engine"
	"github.com/govlint/govlint/internal/govern/evaluator"
	"github.com/govlint/govlint/internal/sql/resolver"
	"github.com/govlint/govlint/internal/sql/syntax"
	"github.com/govlint/govlint/parser"
)

// A Query is an agent's SQL, judged as it is written.
type Query struct {
	Judged *engine.Result

	engine  engine.Engine
	who     evaluator.Context
	dialect *syntax.Dialect
	sql     string
	tokens  []syntax.Token
	// tree is nil unless the text is one query. The mentions are then in order of position.
	tree     *syntax.Query
	mentions []*mention
	byNode   map[*syntax.TableName]*mention
}

// A mention is one place where the query names a table.
type mention struct {
	node  *syntax.TableName
	table *resolver.Table
}

// alias is the name by which the query's columns refer to the mention.
func (m *mention) alias() syntax.Ident {
	if m.node.Alias.Name.Key != "" {
		return m.node.Alias.Name
	}
	return m.node.Name.Last()
}

// Read judges SQL for an agent. An error means that who is not valid.
func Read(e engine.Engine, sql string, who evaluator.Context) (*Query, error) {
	e = e.ForAgent()
	judged, err := e.Judge(sql, who)
	if err != nil {
		return nil, err
	}
	dialect := syntax.Dialects[e.Settings().Dialect]
	q := &Query{Judged: judged, engine: e, who: who, dialect: dialect, sql: sql, tokens: syntax.Tokens(dialect, sql)}
	if units := syntax.Parse(dialect, sql); len(units) == 1 && len(judged.Statements) == 1 {
		q.tree, _ = units[0].Stmt().(*syntax.Query)
	}
	if q.tree != nil {
		q.findMentions()
	}
	return q, nil
}

// reread judges another version of the SQL, for a caller who has already proved valid.
func (q *Query) reread(sql string) *Query {
	if sql == q.sql {
		return q
	}
	other, _ := Read(q.engine, sql, q.who)
	return other
}

func (q *Query) findMentions() {
	tables := map[int32]*resolver.Table{}
	for _, access := range q.statement().Tables {
		tables[access.Span.End] = access.Table
	}
	q.byNode = map[*syntax.TableName]*mention{}
	syntax.Walk(q.tree, func(n syntax.Node) bool {
		if name, ok := n.(*syntax.TableName); ok && tables[name.End] != nil && q.byNode[name] == nil {
			q.byNode[name] = &mention{node: name, table: tables[name.End]}
			q.mentions = append(q.mentions, q.byNode[name])
		}
		return true
	})
	slices.SortFunc(q.mentions, func(a, b *mention) int { return cmp.Compare(a.node.Start, b.node.Start) })
}

// SQL returns the text.
func (q *Query) SQL() string { return q.sql }

func (q *Query) statement() *resolver.Statement { return &q.Judged.Statements[0] }

func (q *Query) isPostgres() bool { return q.engine.Settings().Dialect == parser.Postgres }

// Tables lists the tables that the query reads, each once.
func (q *Query) Tables() []*resolver.Table {
	var tables []*resolver.Table
	for _, m := range q.mentions {
		if !slices.Contains(tables, m.table) {
			tables = append(tables, m.table)
		}
	}
	return tables
}

// resultOf returns what the policies say of a table, or nil if the query only repeats a filter that reads it.
func (q *Query) resultOf(table *resolver.Table) *evaluator.TableResult {
	for i := range q.Judged.Tables {
		if q.Judged.Tables[i].Table == table {
			return &q.Judged.Tables[i]
		}
	}
	return nil
}

func (q *Query) rowLimits(table *resolver.Table) []evaluator.RowLimit {
	result := q.resultOf(table)
	if result == nil {
		return nil
	}
	return q.Judged.RowLimits(result, q.engine.Settings().Dialect)
}

func (q *Query) text(at syntax.Span) string { return q.sql[at.Start:at.End] }

// tokenFrom returns the index of the first token that starts at or after an offset.
func (q *Query) tokenFrom(offset int32) int {
	i, _ := slices.BinarySearchFunc(q.tokens, offset, func(t syntax.Token, at int32) int { return cmp.Compare(t.Start, at) })
	return i
}

func (q *Query) tokensIn(at syntax.Span) []syntax.Token {
	return q.tokens[q.tokenFrom(at.Start):q.tokenFrom(at.End)]
}

// word returns the text of the i-th token, or "".
func (q *Query) word(i int) string {
	if i < 0 || i >= len(q.tokens) {
		return ""
	}
	return q.tokens[i].Text
}

// withoutComments puts spaces in place of comments, so that every position stays.
func withoutComments(dialect *syntax.Dialect, sql string) string {
	blanked := []byte(sql)
	for _, comment := range syntax.Comments(dialect, sql) {
		for i := comment.Start; i < comment.End; i++ {
			blanked[i] = ' '
		}
	}
	return string(blanked)
}

func among(word, list string) bool { return slices.Contains(strings.Fields(list), word) }

// conjuncts returns the top-level AND terms of a condition, which may be nil.
func conjuncts(e syntax.Expr) []syntax.Expr {
	op, ok := e.(*syntax.Op)
	switch {
	case e == nil:
		return nil
	case !ok || op.Op != syntax.OpAnd:
		return []syntax.Expr{e}
	}
	var terms []syntax.Expr
	for _, arg := range op.Args {
		terms = append(terms, conjuncts(arg)...)
	}
	return terms
}
