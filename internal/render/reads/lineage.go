// Package reads lists what SQL reads and where its result columns come from, whatever the policies say.
package reads

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/govlint/govlint/internal/base/lists"
	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/base/terminal"
	"github.com/govlint/govlint/internal/frontend"
	"github.com/govlint/govlint/internal/govern/engine"
	"github.com/govlint/govlint/internal/govern/lineage"
	"github.com/govlint/govlint/internal/govern/rule"
	"github.com/govlint/govlint/internal/sql/resolver"
	"github.com/govlint/govlint/parser"
)

// A Listing is the lineage of some files.
type Listing struct {
	Files []File `json:"files"`
}

// A File is the lineage of each statement in a file.
type File struct {
	Path       string      `json:"path"`
	Statements []Statement `json:"statements"`
}

// A Statement is incomplete when it has an Error.
type Statement struct {
	Line int    `json:"line"`
	Kind string `json:"kind"`
	// Model is the id of the model that the statement builds, and When the branch of a template that gives it.
	Model   string   `json:"model,omitempty"`
	When    string   `json:"when,omitempty"`
	Reads   []Read   `json:"reads"`
	Outputs []Output `json:"outputs"`
	Writes  []Write  `json:"writes,omitempty"`
	Error   *Error   `json:"error"`
}

// A Read is a base column, or a table that is touched without any.
type Read struct {
	Name
	Uses []string `json:"uses"`
	// Via lists the views and models through which the column is reached.
	Via []string `json:"via,omitempty"`
}

// An Output is a result column.
type Output struct {
	Name    string `json:"name"`
	Sources []Name `json:"sources"`
}

// A Write is a column that is given a value.
type Write struct {
	Name
	Sources []Name `json:"sources"`
}

// An Error is the first thing in a statement that was not understood.
type Error struct {
	Code    rule.ID `json:"code"`
	Message string  `json:"message"`
	Line    int     `json:"line"`
	Column  int     `json:"column"`
}

// A Name is a table or a column.
type Name struct {
	Database part `json:"database"`
	Schema   part `json:"schema"`
	Table    part `json:"table"`
	Column   part `json:"column"`
}

// A part is null in JSON when it is not known.
type part string

func (p part) MarshalJSON() ([]byte, error) {
	if p == "" {
		return []byte("null"), nil
	}
	return json.Marshal(string(p))
}

func nameOf(r resolver.Ref) Name {
	return Name{part(r.Database), part(r.Schema), part(r.Table), part(r.Column)}
}

func (n Name) String() string {
	return resolver.Ref{Database: string(n.Database), Schema: string(n.Schema), Table: string(n.Table), Column: string(n.Column)}.String()
}

// Add lists the statements of one more file, in which a front end has found some SQL.
func (l *Listing) Add(path, text string, doc *frontend.Document, e engine.Engine) {
	lines := source.NewLines(text)
	graph := e.Publication().Lineage()
	file := File{Path: path, Statements: []Statement{}}
	for _, unit := range doc.Scripts() {
		locate := func(span parser.Span) (line, column int) { return lines.Locate(unit.Source(span).Start) }
		facts := e.WithDialect(unit.Dialect).Analyze(unit.SQL, engine.Sources)
		statements := make([]Statement, len(facts.Statements))
		for i, s := range facts.Statements {
			statements[i] = statementOf(s, graph, locate)
			statements[i].When = unit.When
			if hole := holeIn(&unit, s.Span, i == len(statements)-1); hole != nil {
				statements[i].Error = &Error{Code: rule.OpaqueSQL, Message: cmp.Or(hole.Message, "a part of this SQL is known only in a real run")}
				statements[i].Error.Line, statements[i].Error.Column = lines.Locate(unit.Map.Source(hole.Span).Start)
			}
		}
		for _, d := range facts.Disagreements {
			if d.Statement < len(statements) && statements[d.Statement].Error == nil {
				line, column := locate(d.Span)
				statements[d.Statement].Error = &Error{Code: d.Rule, Message: d.Message, Line: line, Column: column}
			}
		}
		file.Statements = append(file.Statements, statements...)
	}
	for i := range doc.Faults {
		fault := errorOf(&doc.Faults[i])
		file.Statements = append(file.Statements, Statement{Line: fault.Line, Reads: []Read{}, Outputs: []Output{}, Error: fault})
	}
	if len(doc.Units)+len(doc.Faults) > 0 {
		l.Files = append(l.Files, file)
	}
}

// holeIn returns a hole that lies in a statement or, if it is the last, after it.
func holeIn(unit *frontend.Unit, statement parser.Span, isLast bool) *frontend.Hole {
	for i, hole := range unit.Holes {
		if hole.Span.End >= int(statement.Start) && (isLast || hole.Span.Start <= int(statement.End)+1) {
			return &unit.Holes[i]
		}
	}
	return nil
}

func errorOf(fault *frontend.Fault) *Error {
	at := fault.At.Position()
	return &Error{Code: fault.Rule, Message: fault.Message, Line: at.Line, Column: at.Column}
}

func statementOf(s resolver.Statement, graph *lineage.Graph, locate func(parser.Span) (line, column int)) Statement {
	out := Statement{Kind: s.Kind, Reads: reads(s, graph), Outputs: make([]Output, len(s.Outputs))}
	out.Line, _ = locate(s.Span)
	for i, o := range s.Outputs {
		out.Outputs[i] = Output{o.Name, sources(o, graph)}
	}
	for _, w := range s.Writes {
		out.Writes = append(out.Writes, Write{nameOf(w.Table.Ref(w.Name)), sources(w.Output, graph)})
	}
	if len(s.Problems) > 0 {
		p := slices.MinFunc(s.Problems, func(a, b resolver.Problem) int { return cmp.Compare(a.Kind, b.Kind) })
		line, column := locate(p.Span)
		out.Error = &Error{Code: rule.ForProblem(p.Kind), Message: p.Message, Line: line, Column: column}
	}
	return out
}

// AddModel lists a model as one statement: all that any branch of its template or any of its hooks reads, and the sources of its columns.
func (l *Listing) AddModel(path string, m *frontend.Model, graph *lineage.Graph) {
	var all resolver.Statement
	for _, q := range m.Queries() {
		for _, s := range q.Statements(graph.Catalog()) {
			all.Tables = append(all.Tables, s.Tables...)
			all.Reads = append(all.Reads, s.Reads...)
		}
	}
	out := Statement{Line: max(m.At.Position().Line, 1), Kind: "select", Model: m.ID, Reads: reads(all, graph), Outputs: []Output{}}
	table := graph.Catalog().TableOrUnlisted(m.Ref)
	for _, c := range m.Columns() {
		if !c.Empty {
			own := resolver.Output{Sources: []resolver.Read{{Table: table, Column: c.Name}}}
			out.Outputs = append(out.Outputs, Output{c.Name, sources(own, graph)})
		}
	}
	if i := slices.IndexFunc(m.Faults, func(f frontend.ModelFault) bool { return !f.Supposed }); i >= 0 {
		out.Error = errorOf(m.Faults[i].Fault)
	}
	if last := len(l.Files) - 1; last < 0 || l.Files[last].Path != path {
		l.Files = append(l.Files, File{Path: path})
	}
	file := &l.Files[len(l.Files)-1]
	file.Statements = append(file.Statements, out)
}

// bases returns the reads of stored tables that a read stands for. A table that scripts fill is one, and so are those that they fill it from.
func bases(read resolver.Read, graph *lineage.Graph) []lineage.Upstream {
	all := append([]lineage.Upstream{{Read: read}}, graph.Upstream(read)...)
	return slices.DeleteFunc(all, func(up lineage.Upstream) bool { return up.Table.Derived })
}

func reads(s resolver.Statement, graph *lineage.Graph) []Read {
	all := []Read{}
	index := map[resolver.Ref]int{}
	listed := map[resolver.Ref]bool{}
	for _, read := range s.Reads {
		for _, base := range bases(read, graph) {
			listed[read.Table.Ref("")], listed[base.Table.Ref("")] = true, true
			i, ok := index[base.Ref()]
			if !ok {
				i = len(all)
				index[base.Ref()] = len(all)
				all = append(all, Read{Name: nameOf(base.Ref())})
			}
			all[i].Uses = lists.AppendNew(all[i].Uses, base.Use.String())
			if base.Ref() != read.Ref() {
				all[i].Via = lists.AppendNew(all[i].Via, read.Ref().String())
			}
		}
	}
	for _, access := range s.Tables {
		if table := access.Table.Ref(""); !listed[table] {
			listed[table] = true
			all = append(all, Read{Name: nameOf(table), Uses: []string{}})
		}
	}
	return all
}

// sources lists the columns that an output is computed from, those that only steer it included.
func sources(out resolver.Output, graph *lineage.Graph) []Name {
	names := []Name{}
	seen := map[resolver.Ref]bool{}
	for _, read := range out.Sources {
		for _, base := range bases(read, graph) {
			if !seen[base.Ref()] {
				seen[base.Ref()] = true
				names = append(names, nameOf(base.Ref()))
			}
		}
	}
	return names
}

// Errors describes each statement that has an error.
func (l *Listing) Errors() []string {
	var all []string
	for _, f := range l.Files {
		for _, s := range f.Statements {
			if e := s.Error; e != nil {
				all = append(all, terminal.Safe(fmt.Sprintf("%s:%d:%d: %s: %s", f.Path, e.Line, e.Column, e.Code, e.Message)))
			}
		}
	}
	return all
}

// WriteText prints the listing for a person.
func (l *Listing) WriteText(w io.Writer) error {
	tw := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	row := func(kind, name, detail string) {
		fmt.Fprintf(tw, "  %s\t%s\t%s\n", kind, terminal.Safe(name), terminal.Safe(detail))
	}
	for _, f := range l.Files {
		for _, s := range f.Statements {
			fmt.Fprintf(tw, "%s:%d: %s\n", terminal.Safe(f.Path), s.Line, terminal.Safe(s.heading()))
			for _, r := range s.Reads {
				detail := cmp.Or(strings.Join(r.Uses, ", "), "no column")
				if len(r.Via) > 0 {
					detail += ", through " + strings.Join(r.Via, ", ")
				}
				row("read", r.String(), detail)
			}
			for _, o := range s.Outputs {
				row("output", cmp.Or(o.Name, "(no name)"), from(o.Sources))
			}
			for _, o := range s.Writes {
				row("write", o.String(), from(o.Sources))
			}
			if s.Error != nil {
				row("error", string(s.Error.Code), "the list above is incomplete")
			}
		}
	}
	return tw.Flush()
}

func (s *Statement) heading() string {
	switch {
	case s.Model != "":
		return s.Model
	case s.When != "":
		return cmp.Or(s.Kind, "not parsed") + ", when " + s.When
	}
	return cmp.Or(s.Kind, "not parsed")
}

func from(sources []Name) string {
	names := make([]string, len(sources))
	for i, s := range sources {
		names[i] = s.String()
	}
	return "from " + cmp.Or(strings.Join(names, ", "), "no column")
}
