package compile

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/frontend"
	"github.com/govlint/govlint/internal/frontend/dbt/reader"
	"github.com/govlint/govlint/internal/frontend/jinja"
	"github.com/govlint/govlint/internal/govern/rule"
)

// A Warehouse answers for the relations that a template asks about.
type Warehouse interface {
	// Columns lists a relation's columns, with jinja.Others for any that are not known.
	// It returns false if it cannot tell yet, which ends the render.
	Columns(rel Relation) ([]reader.Column, bool)
	// Selected is Columns for the result of a query.
	Selected(query *Variant) ([]reader.Column, bool)
	// Knows reports whether a relation is one of the project's, and so is taken to exist.
	Knows(rel Relation) bool
	// Samples lists values that queries are taken to return, since the SQL names columns after them.
	Samples() []string
}

// A Variant is the SQL that code gives on one path through its branches.
type Variant struct {
	*jinja.Output
	// When says which path, in words. It is empty when there is only one.
	When string
	// Unlikely is set on every path but the first.
	Unlikely bool
	// Supposed is what the run would have to be given. When says that too.
	Supposed Suppositions
	// Nodes are those that ref and source named.
	Nodes []*Node
	// Queries are the statements that the template itself ran.
	Queries []string
	// Files are those of the macros that were used.
	Files []*source.File
	Fault *frontend.Fault
	code  *Code
}

// Place maps a range of the SQL to the author's file, and names the macro that is called there.
func (v *Variant) Place(start, end int) (source.Range, string) {
	if v.code.template == nil && v.code.foreign == nil { // compiled SQL: the name is the best clue to the line
		return v.code.at.File.Find(strings.Trim(v.Text[start:end], "\"`")), ""
	}
	span := v.Map.Source(source.Span{Start: start, End: end})
	return v.code.locate(span), v.Map.Macro(start)
}

// Compiled returns the manifest's SQL for a node, or nil if there is none that can be trusted.
func (n *Node) Compiled() *Variant {
	if n.Built == nil || n.Built.Compiled == "" || n.Built.Doubt != "" || n.Code == nil {
		return nil
	}
	return &Variant{Output: &jinja.Output{Text: n.Built.Compiled}, Nodes: n.Needs, code: &Code{at: n.Code.Place()}}
}

// Render calls visit with each variant of a node's code until it returns false. A variant with a Fault is the last.
// It returns what else could be supposed of the run, besides what is given.
func (c *Compiler) Render(n *Node, code *Code, given Suppositions, warehouse Warehouse, visit func(*Variant) bool) Suppositions {
	if code.foreign != nil {
		return c.renderForeign(code, given, warehouse, visit)
	}
	y := yamlScope{Compiler: c, scenario: &scenario{given: given}, pkg: n.Package}
	y.variants(n, code, warehouse, func(v *Variant) bool {
		v.Supposed = given
		if len(given) > 0 {
			v.When = joinConditions(given.String(), v.When)
		}
		return visit(v)
	})
	return y.seen
}

func (y yamlScope) variants(n *Node, code *Code, warehouse Warehouse, visit func(*Variant) bool) {
	if code.err != nil {
		visit(&Variant{Output: &jinja.Output{}, Fault: y.fault(code, code.err, rule.UnparsedSQL), code: code})
		return
	}
	explorer := jinja.Explorer{Minor: dependsOnData}
	var raised *Variant
	rendered := false
	for path := range explorer.Paths() {
		r, out, err := y.render(code, n, warehouse, path)
		v := &Variant{
			Output:   out,
			When:     describe(path.Choices),
			Unlikely: rendered,
			Nodes:    r.nodes,
			Queries:  r.queries,
			Files:    r.files,
			code:     code,
		}
		if err != nil {
			v.Fault = y.fault(code, err, rule.OpaqueSQL)
			v.Fault.Help = cmp.Or(r.help, v.Fault.Help)
			v.Fault.AnyTable = r.anyTable
			v.Fault.Missing = r.missing
			if r.help != "" && !r.anyTable {
				v.Fault.Rule = rule.UnresolvedName
				if r.help == y.installHelp() {
					v.Fault.Shared = r.help
				}
			}
			if e, _ := errors.AsType[*jinja.Error](err); e.Raised && len(out.Mentioned) == 0 {
				raised = v // dbt builds nothing on this path
				continue
			}
		}
		rendered = true
		if !visit(v) || err != nil {
			return
		}
	}
	if explorer.Truncated {
		visit(&Variant{Output: &jinja.Output{}, code: code, Fault: &frontend.Fault{
			Rule:    rule.OpaqueSQL,
			Message: fmt.Sprintf("its Jinja has more than %d ways through tests that only a real run can decide", jinja.MaxPaths),
			Help:    "settle some with --target or --vars, or split the model", At: code.Place(),
		}})
	} else if !rendered {
		visit(raised)
	}
}

// dependsOnData reports whether a test is on what the warehouse holds, as opposed to how dbt is run.
func dependsOnData(test string) bool {
	if strings.Contains(test, queryResult) {
		return true
	}
	for _, sign := range []string{"target.", "var(", "is_incremental", "flags.", "dbt_version"} {
		if strings.Contains(test, sign) {
			return false
		}
	}
	return true
}

// describe puts a path in words. It spells out the tests that an author would recognise.
func describe(choices []jinja.Choice) string {
	const onData = "the warehouse's contents call for it"
	var parts []string
	for _, c := range choices {
		part := "not " + c.Test
		switch {
		case dependsOnData(c.Test):
			if !c.Unlikely {
				continue
			}
			part = onData
		case c.Holds:
			part = c.Test
		case strings.Contains(c.Test, " == "):
			part = strings.Replace(c.Test, " == ", " != ", 1)
		}
		if !slices.Contains(parts, part) {
			parts = append(parts, part)
		}
	}
	return strings.Join(parts, " and ")
}

func (c *Compiler) fault(code *Code, err error, id rule.ID) *frontend.Fault {
	f := &frontend.Fault{Rule: id, Message: "its Jinja cannot be rendered: " + err.Error(), At: code.Place(),
		Help: "mend the template; if dbt accepts it, run dbt compile so that the manifest's SQL can stand in"}
	e, ok := errors.AsType[*jinja.Error](err)
	if !ok {
		return f
	}
	f.At = code.locate(e.Span)
	switch {
	case e.Raised:
		f.Raised = true
		f.Message = "it stops with an error: " + err.Error()
		f.Help = "if it needs a variable, pass it with --vars"
		if e.Macro != "" {
			f.Shared = f.Message
		}
	case e.Unordered:
		f.Message = err.Error()
		f.Help = "pick them by name or, if they are a source's columns, run dbt docs generate so that target/catalog.json lists them"
	case e.Undefined != "" && len(c.Missing) > 0:
		f.Help = c.installHelp()
		f.Shared = f.Help
	case e.Undefined != "":
		f.Help = "define the macro, or install the package that has it with dbt deps"
		f.Shared = e.Undefined
	}
	return f
}

func (c *Compiler) installHelp() string {
	return "run dbt deps: these packages are not installed: " + strings.Join(c.Missing, ", ")
}
