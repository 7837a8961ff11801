package audit

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/govlint/govlint/internal/sql/resolver"
	"github.com/govlint/govlint/internal/sql/syntax"
	"github.com/govlint/govlint/parser"
)

// A connection is what the statements of one client leave behind for its later ones.
type connection struct {
	user, database string
	settings
	// names holds the temporary tables, the variables and the search path. It is replaced, never changed.
	names *resolver.Connection
	// prepared maps the name of a prepared statement to the SQL that prepared it.
	prepared map[string]string
	// transaction is nil outside one.
	transaction *transaction
}

// settings are those that decide which role a statement runs in.
type settings struct {
	// authorization takes the login's place, and role takes the place of both.
	authorization, role string
}

// A transaction holds what its end restores.
type transaction struct {
	atStart, atCommit         settings
	pathAtStart, pathAtCommit *resolver.Connection
	// replaced are the tables that it dropped or made anew.
	replaced []*resolver.Table
	failed   bool
}

// isDefault reports whether forgetting the connection would lose nothing that its next entry does not say.
func (c *connection) isDefault() bool {
	return c.settings == settings{} && c.names.IsNew() && len(c.prepared) == 0 && c.transaction == nil
}

func (c *connection) begin() {
	if c.transaction == nil {
		c.transaction = &transaction{atStart: c.settings, atCommit: c.settings, pathAtStart: c.names, pathAtCommit: c.names}
	}
}

// end closes the transaction, and returns the tables that are as they were before it.
func (c *connection) end(commit bool) (restored []*resolver.Table) {
	t := c.transaction
	c.transaction = nil
	switch {
	case t == nil:
	case commit && !t.failed:
		c.settings = t.atCommit
		c.names = c.names.WithPathOf(t.pathAtCommit)
	default:
		c.settings = t.atStart
		c.names = c.names.WithPathOf(t.pathAtStart)
		restored = t.replaced
	}
	return restored
}

// rollBackPart goes back to a savepoint, and returns the tables that may be as they were. The settings stay.
func (c *connection) rollBackPart() []*resolver.Table {
	if c.transaction == nil {
		return nil
	}
	c.transaction.failed = false
	return c.transaction.replaced
}

// set changes the settings. A local change lasts until the transaction ends, and does nothing outside one.
func (c *connection) set(local bool, change func(*settings)) {
	if !local || c.transaction != nil {
		change(&c.settings)
	}
	if !local && c.transaction != nil {
		change(&c.transaction.atCommit)
	}
}

// setNames takes what a statement left behind.
func (c *connection) setNames(names *resolver.Connection, local bool) {
	switch {
	case local && c.transaction == nil:
		names = names.WithPathOf(c.names)
	case !local && c.transaction != nil && names.Path() != c.names.Path():
		c.transaction.pathAtCommit = names
	}
	c.names = names
}

// A command is the words of a statement that controls the connection.
type command []string

var commandWord = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s)--[^\n]*|/\*.*?\*/|"(?:[^"]|"")*"|'(?:[^']|'')*'|` + "`[^`]*`" + `|[\pL\pN_$]+|[,@]`)
})

// commandOf splits a statement into words, without its comments. Those in quotes keep them.
func commandOf(statement parser.Statement) (words command) {
	unit := syntax.Unit(statement)
	switch unit.Stmt().(type) {
	case *syntax.Harmless, *syntax.Use, *syntax.Assign, *syntax.Opaque:
	default:
		return nil
	}
	const longest = 64 // no command that matters has more words
	for _, word := range commandWord().FindAllString(unit.Source()[unit.Span().Start:unit.Span().End], longest) {
		if !strings.HasPrefix(word, "--") && !strings.HasPrefix(word, "/*") {
			words = append(words, word)
		}
	}
	return words
}

// after returns the words that follow some keywords, and whether the command starts with those.
func (c command) after(keywords ...string) (command, bool) {
	if len(c) < len(keywords) || !slices.EqualFunc(c[:len(keywords)], keywords, strings.EqualFold) {
		return c, false
	}
	return c[len(keywords):], true
}

func (c command) is(keywords ...string) bool {
	_, ok := c.after(keywords...)
	return ok
}

func (c command) has(keyword string) bool {
	return slices.ContainsFunc(c, func(word string) bool { return strings.EqualFold(word, keyword) })
}

// role returns the one role that the words name. It is empty for the login's own, and for several.
func (c command) role() string {
	c, _ = c.after("to")
	if len(c) == 0 || c.has(",") || c.is("default") || c.is("all") {
		return ""
	}
	name := c[0]
	if quote := name[:1]; strings.ContainsAny(quote, "\"'`") {
		name = strings.ReplaceAll(name[1:len(name)-1], quote+quote, quote)
	}
	if strings.EqualFold(name, "none") {
		return ""
	}
	return strings.Clone(name)
}

// changeRole carries out a command that changes the role. It does nothing for any other.
func (c *connection) changeRole(words command) {
	rest, isSet := words.after("set")
	if !isSet {
		rest, isSet = words.after("reset")
	}
	if !isSet && !words.is("use", "role") {
		return
	}
	rest, _ = rest.after("use")
	rest, local := rest.after("local")
	rest, _ = rest.after("session")
	rest, _ = rest.after("session")
	switch {
	case rest.is("role"):
		c.set(local, func(s *settings) { s.role = rest[1:].role() })
	case rest.is("authorization"), rest.is("session_authorization"):
		c.set(local, func(s *settings) { *s = settings{authorization: rest[1:].role()} })
	}
}

// applySetConfig carries out the calls of set_config that change the role. It reports whether all of the
// statement's calls are local, and whether each role is known.
func (c *connection) applySetConfig(statement parser.Statement) (local, known bool) {
	known = true
	calls, localCalls := 0, 0
	unit := syntax.Unit(statement)
	syntax.Walk(unit.Stmt(), func(node syntax.Node) bool {
		call, ok := node.(*syntax.Call)
		if !ok || call.Name.Last().Key != "set_config" || len(call.Args) != 3 {
			return true
		}
		flag := call.Args[2].Pos()
		isLocal := slices.Contains([]string{"true", "'t'", "'true'"}, strings.ToLower(unit.Source()[flag.Start:flag.End]))
		calls++
		if isLocal {
			localCalls++
		}
		if setting, _ := constant(call.Args[0]); strings.EqualFold(setting, "role") {
			role, isConstant := constant(call.Args[1])
			known = known && isConstant
			c.set(isLocal, func(s *settings) { s.role = command{"'" + strings.ReplaceAll(role, "'", "''") + "'"}.role() })
		}
		return true
	})
	return calls > 0 && calls == localCalls, known
}

func constant(e syntax.Expr) (string, bool) {
	if cast, ok := e.(*syntax.Cast); ok {
		e = cast.X
	}
	literal, ok := e.(*syntax.Literal)
	if !ok || literal.Kind != syntax.String {
		return "", false
	}
	return literal.Value, true
}

// actingAs returns the warehouse's name for whoever runs the connection's statements.
func (c *connection) actingAs() string { return cmp.Or(c.role, c.authorization, c.user) }
