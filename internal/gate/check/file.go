package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/gate/report"
	"github.com/govlint/govlint/internal/govern/evaluator"
	"github.com/govlint/govlint/internal/govern/rule"
	"github.com/govlint/govlint/internal/project"
	"github.com/govlint/govlint/internal/project/locate"
	"github.com/govlint/govlint/internal/sql/resolver"
	"github.com/govlint/govlint/parser"
)

// maxGuessed is the largest file that is tried in the other dialects.
const maxGuessed = 256 << 10

func (c *checker) read(name string) (string, error) {
	if name != locate.StdinName {
		return c.ws.Read(name)
	}
	text, err := c.stdin()
	if err != nil {
		return "", fmt.Errorf("standard input: %w", err)
	}
	return text, nil
}

// checkFile judges a file of plain SQL.
func (c *checker) checkFile(name string) (report.File, comments, error) {
	file := report.File{Path: name, Aside: c.catalog[name]}
	text, err := c.read(name)
	if err != nil {
		return file, comments{}, err
	}
	if isBinary(text) {
		file.Unanalysed = true
		file.Findings = []report.Finding{{
			Rule: rule.UnparsedSQL, Severity: report.Fail, Location: report.Location{Path: name, Line: 1, Column: 1, EndLine: 1, EndColumn: 1},
			Message: "this is not a text file: it holds NUL bytes", Key: report.Key{Node: name},
			Help: "save it as UTF-8, or as UTF-16 with a byte order mark; or list it under exclude in govlint.yaml",
		}}
		return file, comments{}, nil
	}
	at := report.NewLocator(name, text)
	notes := c.readComments(text, at, false)
	who := c.contextOf(name, notes)
	file.Size = len(text)
	judge := c.project.Engine()
	if file.Aside {
		judge = judge.WithoutCrossCheck()
	}
	judged, err := judge.Judge(text, who)
	if err != nil {
		return file, notes, fmt.Errorf("%s: %w", c.ws.Show(name), err)
	}
	violations := judged.Violations()
	if file.Aside {
		violations = slices.DeleteFunc(violations, func(v evaluator.Violation) bool { return !c.countsInCatalog(&v, judged.Statements) })
	} else {
		c.record(judged.Unchecked)
		if judged.EngineRefusals > 0 {
			c.recordRefusals(judged.EngineRefusals, at.Locate(judged.FirstRefusal))
		}
	}
	file.Findings = make([]report.Finding, len(violations))
	usage := usages{checker: c, at: at}
	for i := range violations {
		f := c.finding(&violations[i], at.Locate)
		f.Key.Node = name
		if f.Rule.Unchecked() {
			file.Unanalysed = true
			f.Key.Column = nameAtFault(at.Redacted(f.Span))
		}
		f.Covers = deniedColumns(&violations[i], judged.Statements, name)
		if c.tracksUses && len(judged.Statements) > 0 {
			f.Usage = usage.of(f.Rule, &judged.Statements[violations[i].Statement])
		}
		file.Findings[i] = f
	}
	c.hintDialect(file.Findings, text)
	if c.wantsColumns() && !file.Aside {
		file.Columns = columns(judged.Result, who, func(read *resolver.Read) int { return at.Locate(read.Span).Line })
	}
	notes.coverStatements(judged.Statements, at)
	return file, notes, nil
}

// countsInCatalog picks what is reported in the catalog's own DDL: a migration that copies or exports rows.
// What it defines is judged where it is read, and its names may be those of an earlier schema.
func (c *checker) countsInCatalog(v *evaluator.Violation, statements []resolver.Statement) bool {
	switch kind := statements[v.Statement].Kind; {
	case v.Rule == rule.UngovernedTable || v.Rule.Unchecked() && v.Rule != rule.OpaqueSQL:
		return false
	case kind == "create" || kind == "alter":
		// The catalog has taken in the old renames and masks, but a new one can part a column from its rules.
		return v.Rule == rule.ReviewRequired && (c.opts.Since != "" || slices.ContainsFunc(statements[v.Statement].Changes, widensAccess))
	}
	return true
}

// widensAccess reports whether a change is one that the catalog cannot take in, since it has no grants or controls.
func widensAccess(change resolver.Change) bool {
	return slices.Contains([]resolver.ChangeKind{resolver.Shared, resolver.Unprotected, resolver.Unmasked, resolver.Unfiltered, resolver.Granted}, change.Kind)
}

// contextOf says who runs a file, and why.
func (c *checker) contextOf(name string, notes comments) evaluator.Context {
	who := c.project.Config.Context(project.Place{Path: name}, c.caller())
	if who.Purpose == "" {
		who.Purpose = notes.purpose
	}
	return who
}

// isBinary leaves a stray NUL to the parser, which points at it and checks the other statements.
func isBinary(text string) bool {
	const stray = 3
	return strings.Count(text, "\x00") > stray
}

// nameAtFault returns the name that text starts with. Literals stay out of baselines.
func nameAtFault(text string) string {
	const longest = 64
	text = text[:min(len(text), longest)]
	end := strings.IndexFunc(text, func(r rune) bool { return r <= ' ' || strings.ContainsRune("()',;$", r) })
	if end >= 0 {
		text = text[:end]
	}
	return strings.Clone(strings.ToLower(strings.Trim(strings.ToValidUTF8(text, ""), "\"`[]")))
}

// deniedColumns gives a finding on a whole table a key for each column, so that a baseline does not excuse one more.
func deniedColumns(v *evaluator.Violation, statements []resolver.Statement, node string) []report.Key {
	if v.Ref.Column != "" || v.Rule != rule.AccessDenied && v.Rule != rule.UseProhibited {
		return nil
	}
	var keys []report.Key
	for i := range statements[v.Statement].Reads {
		if read := &statements[v.Statement].Reads[i]; read.Use != resolver.UseUnused && strings.EqualFold(read.Table.Name, v.Ref.Table) {
			keys = append(keys, report.Key{Node: node, Column: keyName(read.Ref()), Use: read.Use.String()})
		}
	}
	return keys
}

// hintDialect says what would make a file's syntax errors go away.
func (c *checker) hintDialect(findings []report.Finding, text string) {
	i := slices.IndexFunc(findings, func(f report.Finding) bool { return f.Rule == rule.UnparsedSQL })
	if i < 0 || len(text) > maxGuessed {
		return
	}
	f := &findings[i]
	if strings.Contains(f.Excerpt.Text, "{{") || strings.Contains(f.Excerpt.Text, "{%") {
		f.Help = "this looks like a template; govlint renders Jinja only for the models of a dbt project, so check the rendered SQL"
		return
	}
	if strings.ContainsAny(f.Excerpt.Text, "\u00a0\u200b\u2018\u2019\u201c\u201d") {
		f.Help = "this line has a no-break or zero-width space or a curly quote, as text copied from a page often does; type it again"
		return
	}
	var others []string
	for _, d := range parser.Dialects() {
		if !slices.ContainsFunc(parser.Parse(d, text), func(s parser.Statement) bool { return s.Err() != nil }) {
			if d == c.project.Dialect { // it is past a limit of the resolver's, in any dialect
				return
			}
			others = append(others, d.String())
		}
	}
	if len(others) == 0 {
		return
	}
	names := strings.Join(others, ", ")
	if c.project.DialectAssumed {
		f.Message += fmt.Sprintf(" (read as %s; it parses as %s)", c.project.Dialect, names)
		f.Help = "pass --dialect " + others[0] + ", or set dialect in govlint.yaml"
	} else {
		f.Help = fmt.Sprintf("this is read as %s, but parses as %s; correct the SQL or the dialect", c.project.Dialect, names)
	}
	for j := i + 1; j < len(findings); j++ {
		if findings[j].Rule == rule.UnparsedSQL {
			findings[j].Help = f.Help
		}
	}
}
