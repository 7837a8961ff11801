// Package crosscheck compares govlint's parse of a statement with that of the engine's own
// grammar: PostgreSQL's through pg_query_go, and MySQL's through vitess.
package crosscheck

import (
	"fmt"
	"strings"

	"github.com/govlint/govlint/internal/sql/syntax"
	"github.com/govlint/govlint/parser"
)

// What the engines are asked. PostgreSQL's code recurses on the C stack, whose overflow kills the process.
const (
	// maxDepth bounds a statement whose tree is asked for.
	maxDepth = 250
	// maxBytes bounds it too, since the tree takes some fifty times the memory of the text.
	maxBytes = 1 << 20
	// maxUnmeasuredBytes bounds a statement that is deep or was refused: wording an error can recurse too.
	maxUnmeasuredBytes = 16 << 10
)

// A Finding is something to say about one statement.
type Finding struct {
	Statement int // an index into the statements that were checked
	Span      parser.Span
	Message   string
	Help      string
}

// A Report is what the engine's grammar makes of a text.
type Report struct {
	// Disagreements are the statements that both accept, but read differently.
	Disagreements []Finding
	// Rewordings replace govlint's own words for statements that it refused. An empty Help keeps the old.
	Rewordings []Finding
	// Refusals counts the statements that only the engine refuses.
	Refusals int
	// FirstRefusal is the first of them.
	FirstRefusal parser.Span
}

// A grammar is an engine's parser.
type grammar struct {
	engine string
	// read parses text, whose last statement govlint ends at the offset semicolon, if that is not 0.
	// Without tree it only counts statements.
	read func(text string, semicolon int, tree bool) (reading, *refusal)
}

// A reading is what an engine found in a text.
type reading struct {
	statements int
	// runsOn is set when the engine does not end the statement at govlint's semicolon.
	runsOn bool
	// mentions is empty for a statement that cannot read data.
	mentions []mention
}

// A refusal is an engine's syntax error.
type refusal struct {
	offset  int // in bytes; -1 if the engine does not say exactly
	message string
}

func grammarOf(d parser.Dialect) *grammar {
	switch d {
	case parser.Postgres:
		return postgres
	case parser.MySQL:
		return mysql
	}
	return nil
}

// Covers reports whether this build has the grammar of the dialect's engine.
func Covers(d parser.Dialect) bool { return grammarOf(d) != nil }

// Check gives each statement, parsed in dialect d, to the engine's grammar.
func Check(d parser.Dialect, statements []parser.Statement) (report Report) {
	g := grammarOf(d)
	if g == nil {
		return report
	}
	for i, s := range statements {
		g.check(&report, i, syntax.Unit(s))
	}
	return report
}

func (g *grammar) check(report *Report, index int, u syntax.Unit) {
	sent := u.Sent()
	fault := u.Err()
	text := u.Source()[sent.Start:sent.End]
	text = blankFileMarks(text)
	tree := fault == nil && u.Depth() < maxDepth
	if text == "" || len(text) > maxBytes || (!tree && len(text) > maxUnmeasuredBytes) || (fault != nil && !fault.Grammar) {
		return
	}
	read, refused := g.read(text, int(max(sent.Semicolon-sent.Start, 0)), tree)
	switch {
	case fault != nil:
		if f, ok := g.reword(fault, refused, text, sent.Start); ok {
			f.Statement = index
			report.Rewordings = append(report.Rewordings, f)
		}
	case refused != nil:
		report.Refusals++
		if report.Refusals == 1 {
			report.FirstRefusal = parser.Statement(u).Span()
		}
	default:
		if f, ok := g.compare(u, read); ok {
			f.Statement = index
			f.Help = "simplify the quoting or comments of this statement, and report it as a bug in govlint"
			report.Disagreements = append(report.Disagreements, f)
		}
	}
}

// blankFileMarks turns the marks that joined files leave between statements into spaces, which keeps every offset.
func blankFileMarks(text string) string {
	text = strings.ReplaceAll(text, syntax.ByteOrderMark, "   ")
	return strings.ReplaceAll(text, string(syntax.EndOfFileMark), " ")
}

// compare gives the first way in which the engine's reading differs from the unit.
func (g *grammar) compare(u syntax.Unit, read reading) (f Finding, differs bool) {
	f.Span = parser.Span(u.Span())
	if read.statements != 1 || read.runsOn {
		f.Message = fmt.Sprintf("%s's grammar ends this statement elsewhere than govlint does", g.engine)
		return f, true
	}
	if len(read.mentions) == 0 {
		return f, false
	}
	ours := namesIn(u.Stmt())
	defer ours.release()
	for _, m := range read.mentions {
		if !ours.has(m) {
			f.Message = fmt.Sprintf("%s's grammar finds %s here, and govlint does not", g.engine, m)
			return f, true
		}
	}
	return f, false
}

// reword gives the engine's answer to text, which starts at the offset base, if it adds to govlint's fault.
func (g *grammar) reword(fault *syntax.Error, refused *refusal, text string, base int32) (Finding, bool) {
	if refused == nil {
		return Finding{
			Span:    parser.Span(fault.Span),
			Message: fmt.Sprintf("this is valid %s, but govlint cannot analyse it yet", g.engine),
			Help:    "write this part in another way, and report the statement as a bug in govlint",
		}, true
	}
	at := base + int32(refused.offset)
	// A client replaces a placeholder before the engine sees it.
	if refused.offset < 0 || (refused.offset >= len(text) && fault.Start == fault.End) || at == fault.Start || nearPlaceholder(text, refused.offset) {
		return Finding{}, false
	}
	return Finding{Span: parser.Span{Start: at, End: min(at+1, base+int32(len(text)))}, Message: refused.message}, true
}

func nearPlaceholder(text string, offset int) bool {
	return strings.ContainsAny(text[max(offset-2, 0):min(offset+1, len(text))], ":%?$")
}
