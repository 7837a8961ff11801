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

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/base/terminal"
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
	Line    int      `json:"line"`
	Kind    string   `json:"kind"`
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

// Add lists the statements of one more file.
func (l *Listing) Add(path, sql string, e engine.Engine) {
	facts := e.Analyze(sql, engine.Sources)
	catalog := e.Catalog()
	lines := source.NewLines(sql)
	refusal := func(code rule.ID, message string, span parser.Span) *Error {
		line, column := lines.Locate(int(span.Start))
		return &Error{code, message, line, column}
	}
	file := File{Path: path, Statements: make([]Statement, len(facts.Statements))}
	for i, s := range facts.Statements {
		out := Statement{Kind: s.Kind, Reads: reads(s, catalog), Outputs: make([]Output, len(s.Outputs))}
		out.Line, _ = lines.Locate(int(s.Span.Start))
		for j, o := range s.Outputs {
			out.Outputs[j] = Output{o.Name, sources(o, catalog)}
		}
		for _, w := range s.Writes {
			out.Writes = append(out.Writes, Write{nameOf(w.Table.Ref(w.Name)), sources(w.Output, catalog)})
		}
		if len(s.Problems) > 0 {
			p := slices.MinFunc(s.Problems, func(a, b resolver.Problem) int { return cmp.Compare(a.Kind, b.Kind) })
			out.Error = refusal(rule.ForProblem(p.Kind), p.Message, p.Span)
		}
		file.Statements[i] = out
	}
	for _, d := range facts.Disagreements {
		if d.Statement < len(file.Statements) && file.Statements[d.Statement].Error == nil {
			file.Statements[d.Statement].Error = refusal(d.Rule, d.Message, d.Span)
		}
	}
	l.Files = append(l.Files, file)
}

// bases returns the reads of base tables that a read stands for.
func bases(read resolver.Read, catalog *resolver.Catalog) []lineage.Upstream {
	if !read.Table.Derived {
		return []lineage.Upstream{{Read: read}}
	}
	return slices.DeleteFunc(lineage.New(catalog).Upstream(read), func(up lineage.Upstream) bool { return up.Table.Derived })
}

func reads(s resolver.Statement, catalog *resolver.Catalog) []Read {
	all := []Read{}
	index := map[resolver.Ref]int{}
	listed := map[resolver.Ref]bool{}
	for _, read := range s.Reads {
		for _, base := range bases(read, catalog) {
			listed[read.Table.Ref("")], listed[base.Table.Ref("")] = true, true
			i, ok := index[base.Ref()]
			if !ok {
				i = len(all)
				index[base.Ref()] = len(all)
				all = append(all, Read{Name: nameOf(base.Ref())})
			}
			all[i].Uses = appendNew(all[i].Uses, base.Use.String())
			if base.Ref() != read.Ref() {
				all[i].Via = appendNew(all[i].Via, read.Ref().String())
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
func sources(out resolver.Output, catalog *resolver.Catalog) []Name {
	names := []Name{}
	seen := map[resolver.Ref]bool{}
	for _, read := range out.Sources {
		for _, base := range bases(read, catalog) {
			if !seen[base.Ref()] {
				seen[base.Ref()] = true
				names = append(names, nameOf(base.Ref()))
			}
		}
	}
	return names
}

func appendNew(list []string, item string) []string {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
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
			fmt.Fprintf(tw, "%s:%d: %s\n", terminal.Safe(f.Path), s.Line, cmp.Or(s.Kind, "not parsed"))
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

func from(sources []Name) string {
	names := make([]string, len(sources))
	for i, s := range sources {
		names[i] = s.String()
	}
	return "from " + cmp.Or(strings.Join(names, ", "), "no column")
}
