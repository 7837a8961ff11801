package dbt

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/frontend"
	"github.com/govlint/govlint/internal/frontend/dbt/reader"
	"github.com/govlint/govlint/internal/frontend/sqlfile"
	"github.com/govlint/govlint/internal/govern/rule"
	"github.com/govlint/govlint/internal/sql/resolver"
)

// newModel describes a node for the check. What leads to other nodes is left to link.
func (f *framework) newModel(n *Node, exposures []string) *frontend.Model {
	owner := cmp.Or(n.Owner, n)
	m := &frontend.Model{
		ID:             n.ID,
		Name:           n.Label(),
		Ref:            n.Ref,
		At:             owner.At,
		Verbatim:       n.Kind == reader.Model && n.Fault == nil && n.Built == nil,
		Counted:        n.Kind == reader.Model && n.Supposed == nil,
		Derived:        n.Derived(),
		Tags:           owner.Tags,
		Exposures:      exposures,
		Unanalysed:     n.Supposed == nil && (n.Unknown != nil || n.HookFault != nil),
		EngineRefusals: n.EngineRefusals,
		UnreadCalls:    n.UnreadCalls,
		Code:           code{f, n},
	}
	part := f.graph.partOf(n)
	m.Project = part.Dir()
	m.Dialect = n.dialectOr(part.Dialect)
	if n.Definition != nil { // each is a file that its author takes for a model
		m.Counted = !n.Definition.Aside
		m.Derived = m.Derived || n.isFilledByItself()
	}
	if n.Kind == reader.Analysis {
		m.Query = true
		m.Counted = n.Supposed == nil
	}
	if n.unjudged || owner.unjudged {
		m.At = source.Range{}
		m.Counted = false
	}
	if n.Kind == reader.Operation {
		m.Ref = resolver.Ref{}
	}
	if n.Supposed != nil {
		m.Supposed = cmp.Or(n.Supposed.String(), "a run changes a variable")
	}
	if n.HasCode() {
		m.At.End = m.At.Start
	}
	for _, file := range append([]*source.File{n.At.File, n.Entry.Place().File}, n.Files...) {
		if file != nil {
			m.Inputs = append(m.Inputs, file)
		}
	}
	if m.At.File == nil {
		return m
	}
	m.Audience = frontend.Audience{
		Unstored:   n.Materialized() == "ephemeral" || n.Temporary,
		Offered:    len(exposures) > 0 || n.Served,
		Public:     n.isReadByAnyone(),
		Inner:      n.isUnreadPlumbing(),
		Grantees:   n.Grantees,
		Annotation: annotationOf(n.Meta, "purpose.allowed_use"),
	}
	m.Waivers = waiversOf(n)
	m.Package = packageOf(owner.Package, part.Project.PackageList)
	if n.Kind == reader.Test && n.Definition != nil {
		m.Help = "an assertion becomes a view of its failing rows: select only their keys, or give it an audience that may read them"
	} else if n.Kind == reader.Test {
		m.Help = "this test stores its failing rows: set store_failures_as: ephemeral on it, or give it an audience that may read them"
		m.Setting = f.storeSetting(n)
	}
	return m
}

// link gives a model its neighbours, and its faults with the models whose data can reach each.
func (f *framework) link(m *frontend.Model, n *Node) {
	m.Parents = f.modelsFor(n.Parents)
	m.Children = f.modelsFor(n.Children)
	add := func(fault frontend.ModelFault, reads []*Node) {
		reads = slices.DeleteFunc(slices.Clone(reads), func(n *Node) bool { return n.Kind == reader.Operation })
		fault.Reads = f.modelsFor(reads)
		fault.Supposed = fault.Supposed || n.Supposed != nil
		m.Faults = append(m.Faults, fault)
	}
	if n.Kind == reader.Test && n.buildsNothing() && n.Unknown != nil { // its rows are only counted
		unknown := *n.Unknown
		unknown.AnyTable = false
		add(frontend.ModelFault{Fault: &unknown}, nil)
		return
	}
	// A run that stops itself, or names a column that is not there, builds nothing.
	if n.Unknown != nil && (n.Supposed == nil || !n.Unknown.Raised && n.Unknown.Rule != rule.UnresolvedName) {
		add(frontend.ModelFault{Fault: n.Unknown}, n.Parents)
	}
	if n.HookFault != nil {
		add(frontend.ModelFault{Fault: n.HookFault, InHook: true}, append([]*Node{n}, n.HookReads...))
	}
	if n.SupposedFault != nil {
		add(frontend.ModelFault{Fault: n.SupposedFault, Supposed: true}, slices.Concat(n.Parents, n.HookReads))
	}
}

// isReadByAnyone reports whether a node that no context selects has an audience all the same.
func (n *Node) isReadByAnyone() bool {
	switch {
	case n.Owner != nil, n.Kind == reader.Test, n.Kind == reader.Export:
		return true
	case n.Setting("access") == "public", n.Materialized() == "external":
		return true
	}
	return (n.Kind == reader.Model || n.isFilledByItself()) && !n.IsPlumbing()
}

// isFilledByItself reports whether a node is the output of a Dataform operation whose statements write to it.
func (n *Node) isFilledByItself() bool {
	return n.Kind == reader.Source && n.Definition != nil && n.Definition.After != nil && n.changed
}

func packageOf(pkg *reader.Package, list *source.File) *frontend.Package {
	if !pkg.Installed || list == nil {
		return nil
	}
	return &frontend.Package{
		Name: pkg.Name,
		Dir:  pkg.Dir,
		At:   list.Find(path.Base(pkg.Dir)),
		Help: "disable the model in dbt_project.yml, or give it an audience that may read it in govlint.yaml",
	}
}

// code is a node as frontend.Code.
type code struct {
	framework *framework
	node      *Node
}

func (c code) Columns() []frontend.Column {
	columns := make([]frontend.Column, len(c.node.Columns))
	for i, column := range c.node.Columns {
		columns[i] = c.describe(column)
	}
	return columns
}

func (c code) Column(name string) (frontend.Column, bool) {
	column := c.node.Column(name)
	if column == nil {
		return frontend.Column{}, false
	}
	return c.describe(column), true
}

func (c code) describe(column *Column) frontend.Column {
	return frontend.Column{
		Name:      column.Name,
		At:        column.At,
		MarkAt:    column.MarkAt,
		Sensitive: column.Sensitive(),
		Masked:    column.Masked,
		Published: column.Published,
		Supposed:  column.Supposed,
		When:      column.When,
		Empty:     column.Name == resolver.AnyColumn && c.node.OpenOnlyByPatterns(),
	}
}

func (c code) Uses() []*frontend.Model { return c.framework.modelsFor(c.node.suppliers()) }

func (c code) Queries() []frontend.Query {
	var queries []frontend.Query
	for _, q := range c.node.Queries() {
		queries = append(queries, q)
	}
	return queries
}

func (c code) Editable() bool {
	n := c.node
	file := cmp.Or(n.Owner, n).At.File
	if n.Unknown != nil || n.FromManifest || file == nil {
		return false
	}
	return (sqlfile.IsSQL(file.Path) || path.Ext(file.Path) == ".sqlx") && !strings.Contains("/"+file.Path, "/dbt_packages/")
}
