package audit

import (
	"regexp"
	"strings"
	"sync"

	"github.com/govlint/govlint/internal/govern/engine"
	"github.com/govlint/govlint/internal/govern/rule"
	"github.com/govlint/govlint/internal/sql/syntax"
	"github.com/govlint/govlint/internal/warehouse/history"
	"github.com/govlint/govlint/parser"
)

// runStatements carries out the statements of an entry one by one. who, if given, takes the place of the connection's role.
func (r *replay) runStatements(e *history.Entry, c *connection, who *actor) error {
	statements := statementsOf(e)
	// PostgreSQL runs the statements of one message as one transaction.
	implicit := len(statements) > 1 && c.transaction == nil && hasTransactions(e.Dialect)
	if implicit {
		c.begin()
	}
	for i, statement := range statements {
		if _, declares := syntax.Unit(statement).Stmt().(*syntax.Assign); e.Kind == history.Script && !declares {
			continue
		}
		// The history does not say which of several statements failed. The results of those before it were sent.
		s := &step{replay: r, entry: e, connection: c, statement: statement, failed: e.Failed && i == len(statements)-1}
		s.situation = r.situation(e, c)
		if who != nil {
			s.who = *who
		}
		s.words = commandOf(statement)
		implicit = implicit && !s.words.is("begin") && !s.words.is("start")
		if err := s.run(); err != nil {
			return err
		}
	}
	if implicit {
		r.tables.Restore(c.end(!e.Failed))
	}
	return nil
}

// hasTransactions reports whether a rollback undoes settings and DDL.
func hasTransactions(dialect parser.Dialect) bool {
	return dialect == parser.Postgres || dialect == parser.Redshift
}

// statementsOf parses an entry, in the form that shows most of what it did.
func statementsOf(e *history.Entry) []parser.Statement {
	sql := e.SQL
	if len(e.Parameters) > 0 && strings.Contains(strings.ToLower(sql), "set_config") {
		sql = withValues(e.Dialect, sql, e.Parameters)
	}
	statements := parser.Parse(e.Dialect, sql)
	if e.Destination != "" && len(statements) == 1 {
		if _, isQuery := syntax.Unit(statements[0]).Stmt().(*syntax.Query); isQuery {
			return parser.Parse(e.Dialect, "CREATE TABLE IF NOT EXISTS "+e.Destination+" AS\n"+sql)
		}
	}
	return statements
}

// A step is one statement, as it is replayed.
type step struct {
	*replay
	situation
	entry      *history.Entry
	connection *connection
	statement  parser.Statement
	// words are set if the statement may control the connection.
	words  command
	failed bool
}

func (s *step) text() string {
	unit := syntax.Unit(s.statement)
	return unit.Source()[unit.Span().Start:unit.Span().End]
}

func (s *step) run() error {
	if err := s.compile(); err != nil {
		return err
	}
	if s.prepares() {
		s.count(s.entry, s.who, &outcome{}, s.failed)
		return nil
	}
	s.substitutePrepared()
	judge, names := s.engine(&s.situation)
	facts := judge.AnalyzeParsed([]parser.Statement{s.statement}, engine.Reads)
	out, err := s.judge(judge, facts, &s.situation)
	if err != nil {
		return err
	}
	out, err = s.withParameters(out, s.entry, &s.situation)
	if err != nil {
		return err
	}
	if s.onlyDefines() {
		out.keepChangesOnly()
	}
	if !s.failed && s.statement.Err() == nil {
		s.store(out)
		local := s.words.is("set", "local")
		if strings.Contains(strings.ToLower(s.text()), "set_config") {
			var known bool
			local, known = s.connection.applySetConfig(s.statement)
			if !known {
				out.unchecked = rule.OpaqueSQL
			}
		}
		s.connection.setNames(names, local)
		s.control()
	}
	s.count(s.entry, s.who, out, s.failed)
	return nil
}

// prepares remembers a PREPARE, which reads nothing until it is executed, and reports whether the statement is one.
func (s *step) prepares() bool {
	wrapped, ok := syntax.Unit(s.statement).Stmt().(*syntax.Wrapped)
	if !ok || wrapped.Kind != "prepare" || wrapped.Name.Key == "" {
		return false
	}
	if s.connection.prepared == nil {
		s.connection.prepared = map[string]string{}
	}
	if !s.failed {
		s.connection.prepared[wrapped.Name.Key] = s.text()
	}
	return true
}

// substitutePrepared puts in the place of an EXECUTE the statement that it runs, which has the role and the tables of now.
func (s *step) substitutePrepared() {
	execute, ok := syntax.Unit(s.statement).Stmt().(*syntax.Execute)
	if !ok {
		return
	}
	sql, ok := s.connection.prepared[execute.Name.Key]
	if !ok {
		sql = s.entry.Prepared
	}
	statements := parser.Parse(s.dialect, sql)
	if len(statements) != 1 {
		return
	}
	entry := *s.entry
	entry.SQL = sql
	entry.Parameters = nil
	for _, arg := range execute.Args {
		if _, isConstant := arg.(*syntax.Literal); !isConstant {
			break
		}
		entry.Parameters = append(entry.Parameters, syntax.Unit(s.statement).Source()[arg.Pos().Start:arg.Pos().End])
	}
	s.entry = &entry
	s.statement = statements[0]
}

var (
	storesRows = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)\b(materialized|dynamic|streaming|live)\b`) })
	orReplace  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)^create\s+or\s+replace\s`) })
)

// onlyDefines reports whether the statement makes a view or a routine, whose SQL runs only when that is used.
func (s *step) onlyDefines() bool {
	unit := syntax.Unit(s.statement)
	switch statement := unit.Stmt().(type) {
	case *syntax.Routine:
		return len(statement.Name) > 0 && len(statement.On) == 0
	case *syntax.Create:
		head := unit.Source()[statement.Start:max(statement.Start, statement.Name.Last().Start)]
		return statement.View && !storesRows().MatchString(head)
	}
	return false
}

// control carries out what a statement does to the role, the transaction and the prepared statements.
func (s *step) control() {
	c, words := s.connection, s.words
	switch {
	case words.is("discard", "all"):
		*c = connection{user: c.user, database: c.database}
	case words.is("reset", "all"):
		c.setNames(c.names.WithPathOf(nil), false)
	case words.is("deallocate") && words.has("all"):
		c.prepared = nil
	case words.is("deallocate"):
		delete(c.prepared, strings.ToLower(strings.Trim(words[len(words)-1], "\"`")))
	case !hasTransactions(s.dialect):
		c.changeRole(words)
	case words.is("rollback") && words.has("to"):
		s.tables.Restore(c.rollBackPart())
	case words.is("begin"), words.is("start", "transaction"):
		c.begin()
	case words.is("commit"), words.is("end"), words.is("rollback"), words.is("abort"):
		s.tables.Restore(c.end(words.is("commit") || words.is("end")))
		if words.has("chain") && !words.has("no") {
			c.begin()
		}
	default:
		c.changeRole(words)
	}
}
