package dbt

import (
	"fmt"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/frontend/dbt/reader"
	"github.com/govlint/govlint/internal/frontend/jinja"
)

// strayMarks warns of YAML that marks the columns of a model which does not exist, as after a rename.
func (b *builder) strayMarks() (warnings []*source.Error) {
	if b.Focus != nil { // most models are left out
		return nil
	}
	var names []string
	for _, stray := range b.project.Strays {
		if names == nil {
			for _, n := range b.project.Nodes {
				names = append(names, n.Name)
			}
		}
		name := jinja.Str(b.compiler.Evaluate(stray.Package, stray.Text("name")))
		marked := func(doc reader.Entry) bool { return b.marksOf(stray.Package, doc).Sensitive() }
		if !slices.Contains(names, name) && slices.ContainsFunc(stray.List("columns"), marked) {
			warnings = append(warnings, source.Errorf(stray.Place().Position(),
				"there is no model, seed or snapshot %s, so the marks on its columns protect nothing%s", name, suggestion(name, names)))
		}
	}
	return warnings
}

// wholeMarks warns, once, of the relations that are marked as a whole and in which no marked column can be.
func wholeMarks(nodes []*Node) []*source.Error {
	holdsMark := func(n *Node) bool {
		return n.base != nil || slices.ContainsFunc(n.Columns, func(c *Column) bool { return c.Sensitive() })
	}
	var idle []*Node
	for _, n := range nodes {
		var m Marked
		for key, v := range n.Meta.All() {
			m.readMeta(strings.ToLower(jinja.Str(key)), v)
		}
		if m.Sensitive() && n.Kind != reader.Test && n.same == nil && !n.Package.Installed && !n.Reaches(holdsMark) {
			idle = append(idle, n)
			n.idleMark = true
		}
	}
	if len(idle) == 0 {
		return nil
	}
	at, more := idle[0].Entry.Place(), ""
	if at.File == nil {
		at = source.Range{File: idle[0].At.File}
	}
	if len(idle) > 1 {
		more = fmt.Sprintf(" (and %d more)", len(idle)-1)
	}
	return []*source.Error{source.Errorf(at.Position(), "%s%s is marked as sensitive as a whole, which protects nothing; mark its columns", idle[0].Label(), more)}
}
