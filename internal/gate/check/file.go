package check

import (
	"fmt"
	"slices"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/frontend"
	"github.com/govlint/govlint/internal/gate/report"
	"github.com/govlint/govlint/internal/govern/engine"
	"github.com/govlint/govlint/internal/govern/evaluator"
	"github.com/govlint/govlint/internal/project"
	"github.com/govlint/govlint/internal/project/locate"
	"github.com/govlint/govlint/internal/project/session"
	"github.com/govlint/govlint/internal/sql/resolver"
	"github.com/govlint/govlint/parser"
)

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

// A document is a file that has been read, with the scripts that its front end found in it.
type document struct {
	*frontend.Document
	path    string
	text    string
	at      *report.Locator
	scripts []script
}

// A script is a unit of a document that is resolved by itself.
type script struct {
	*frontend.Unit
	// file locates spans of the file, and sql those of the unit. They are one if the unit is the whole file.
	file, sql *report.Locator
	who       evaluator.Context
}

// locate finds a span of the script's SQL in the file.
func (s script) locate(span parser.Span) report.Location {
	return s.file.Locate(s.fileSpan(span))
}

func (s script) fileSpan(span parser.Span) parser.Span { return sqlSpan(s.Source(span)) }

func sqlSpan(span source.Span) parser.Span {
	return parser.Span{Start: int32(span.Start), End: int32(span.End)}
}

// load finds the SQL in a file, unless the project has kept it.
func (c *checker) load(name string) (string, *frontend.Document, error) {
	if file, found := c.project.Document(name); file != nil {
		return file.Text, found, nil
	}
	text, err := c.read(name)
	if err != nil {
		return "", nil, err
	}
	return text, c.project.Read(&source.File{Path: name, Text: text}), nil
}

func (c *checker) readDocument(name string) (*document, error) {
	text, found, err := c.load(name)
	if err != nil {
		return nil, err
	}
	doc := &document{
		Document: found,
		path:     name,
		text:     text,
		at:       report.NewLocator(name, text),
	}
	units := doc.Scripts()
	for i := range units {
		s := script{Unit: &units[i], file: doc.at, sql: doc.at}
		if len(s.Map) > 0 {
			s.sql = report.NewLocator(name, s.SQL)
		}
		doc.scripts = append(doc.scripts, s)
	}
	return doc, nil
}

// A judgedFile is what there is to say about a file, before severities, waivers and the baseline.
type judgedFile struct {
	// file has no path if it holds no SQL.
	file     report.File
	comments comments
	remarks  remarks
	inputs   session.Inputs
}

// judgeFile judges the SQL in a file.
func (c *checker) judgeFile(name string) (*judgedFile, error) {
	doc, err := c.readDocument(name)
	if err != nil && name == locate.StdinName {
		return nil, err
	} else if err != nil {
		return &judgedFile{file: unreadable(name, "file", err), inputs: session.Inputs{Files: []string{name}}}, nil
	}
	j := &judgedFile{inputs: session.Inputs{Files: append([]string{name}, doc.Inputs...)}}
	j.inputs.Project = isPython(name) // any other module may come to run its strings
	if len(doc.Units)+len(doc.Faults) == 0 {
		return j, nil
	}
	j.file = report.File{Path: name, Aside: c.catalog[name], Inputs: doc.Inputs, Findings: []report.Finding{}}
	j.comments = c.readComments(doc)
	if len(doc.Units) > 0 && c.project.Guesses(name) {
		j.remarks.guessed = map[string]parser.Dialect{name: doc.Units[0].Dialect}
	}
	file := &j.file
	notes := &j.comments
	c.addContexts(doc, j.comments)
	var all repeats
	var statements []parser.Span
	for i, s := range doc.scripts {
		judged, err := judgeScript(c.engineFor(s, file.Aside), s, notes)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", c.ws.Show(name), err)
		}
		file.Size += len(s.SQL)
		if c.snapshot != nil {
			j.addTables(judged.Statements)
		}
		findings := c.scriptFindings(j, s, judged)
		if len(doc.scripts) == 1 {
			file.Findings = findings
		} else {
			all.add(findings, s.When)
		}
		if c.wantsColumns() && !file.Aside {
			lineOf := func(read *resolver.Read) int { return s.locate(read.Span).Line }
			all.addColumns(columns(judged.Result, s.who, lineOf), len(doc.scripts) > 1)
		}
		notes.coverScript(i, s, judged.Statements)
		if notes.hasHostWaivers() {
			for k := range judged.Statements {
				statements = append(statements, s.fileSpan(judged.Statements[k].Span))
			}
		}
	}
	notes.coverHost(statements, doc.at)
	file.Findings = append(file.Findings, all.findings()...)
	file.Columns = all.columns
	for _, fault := range doc.Faults {
		f := faultFinding(&fault, report.Fail, doc.at.Locate(sqlSpan(fault.At.Span)))
		f.Key.Node = name
		file.Findings = append(file.Findings, f)
		file.Unanalysed = true
	}
	file.Inputs = filesPassed(file.Inputs, file.Findings)
	// What was not understood may have named any table.
	j.inputs.Project = j.inputs.Project || file.Unanalysed
	return j, nil
}

// judgeScript judges a large script in pieces, unless a hole or a comment around the SQL must be matched with its statement.
func judgeScript(judge engine.Engine, s script, notes *comments) (*engine.Result, error) {
	if !engine.IsLarge(s.SQL) || len(s.Holes) > 0 || notes.hasHostWaivers() {
		return judge.Judge(s.SQL, s.who)
	}
	var waivers []int32
	for _, p := range notes.pending {
		waivers = append(waivers, p.span.Start)
	}
	return judge.JudgeInPieces(s.SQL, s.who, waivers)
}

func (c *checker) engineFor(s script, inCatalog bool) engine.Engine {
	judge := c.project.Engine().WithDialect(s.Dialect)
	if inCatalog {
		return judge.WithoutCrossCheck()
	}
	return judge
}

// scriptFindings words what was found in one script of a file.
func (c *checker) scriptFindings(j *judgedFile, s script, judged *engine.Result) []report.Finding {
	file := &j.file
	violations := judged.Violations()
	if file.Aside {
		violations = slices.DeleteFunc(violations, func(v evaluator.Violation) bool { return !c.countsInCatalog(&v, judged.Statements) })
	} else {
		j.remarks.record(judged.Unchecked)
		if judged.EngineRefusals > 0 {
			j.remarks.recordRefusals(judged.EngineRefusals, s.locate(judged.FirstRefusal))
		}
	}
	if len(s.Holes) > 0 {
		violations = c.judgeHoles(s, judged.Statements, violations)
	}
	findings := make([]report.Finding, len(violations))
	usage := usages{checker: c, at: s.sql}
	for i := range violations {
		v := &violations[i]
		f := c.finding(v, s.locate)
		f.Help = c.offerWaiver(v, &f)
		f.Key.Node = file.Path
		if f.Rule.Unchecked() {
			file.Unanalysed = true
			f.Key.Column = nameAtFault(s.sql.Redacted(v.Span))
		}
		if v.Statement < len(judged.Statements) {
			f.Statement = s.fileSpan(judged.Statements[v.Statement].Span)
		}
		f.Covers = deniedColumns(v, judged.Statements, file.Path)
		if c.tracksUses && len(judged.Statements) > 0 {
			f.Usage = usage.of(f.Rule, &judged.Statements[v.Statement])
		}
		findings[i] = f
	}
	c.hintDialect(findings, s.Unit)
	return findings
}

func faultFinding(fault *frontend.Fault, severity report.Severity, at report.Location) report.Finding {
	return report.Finding{Rule: fault.Rule, Severity: severity, Message: fault.Message, Help: fault.Help, Location: at, Missing: fault.Missing}
}

// contextOf says who runs a file, and why.
func (c *checker) contextOf(name string, notes comments) evaluator.Context {
	who := c.project.Config.Context(project.Place{Path: name}, c.opts.Context)
	if who.Purpose == "" {
		who.Purpose = notes.purpose
	}
	return who
}
