package dbt

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/govlint/govlint/internal/base/prose"
	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/frontend"
	"github.com/govlint/govlint/internal/frontend/dbt/reader"
	"github.com/govlint/govlint/internal/govern/lineage"
	"github.com/govlint/govlint/internal/sql/resolver"
	"github.com/govlint/govlint/internal/sql/syntax"
	"github.com/govlint/govlint/parser"
)

// A framework is a Graph as a front end.
type framework struct {
	graph   *Graph
	project frontend.Project
	build   func() *frontend.Build
	// models has an entry for each of the graph's nodes, once build has been called.
	models     map[*Node]*frontend.Model
	references func() ([]reference, error)
	// storeSettings holds what each dbt_project.yml says of stored tests. It is filled by build.
	storeSettings map[*source.File]*frontend.Setting
}

// Frontend returns the graph as the front end of the project that it was read from.
func (g *Graph) Frontend(project frontend.Project) frontend.Framework {
	f := &framework{graph: g, project: project, storeSettings: map[*source.File]*frontend.Setting{}}
	f.build = sync.OnceValue(f.newBuild)
	f.references = sync.OnceValues(f.findReferences)
	return f
}

// Claims is false for every file, since all of the project's SQL belongs to a model.
func (f *framework) Claims(string) bool { return false }

func (f *framework) Read(*source.File, parser.Dialect) *frontend.Document { return nil }

func (f *framework) Owns(name string) bool { return f.graph.Project.Owns(name) }

func (f *framework) Build() *frontend.Build { return f.build() }

func (f *framework) newBuild() *frontend.Build {
	g := f.graph
	b := &frontend.Build{
		Name:         "dbt",
		Models:       make([]*frontend.Model, len(g.Nodes)),
		Faults:       g.Project.Faults,
		Disabled:     len(g.Disabled),
		SupposedHelp: "if no run does that, set the variable in dbt_project.yml, or the target or environment under dbt in govlint.yaml",
		Graph:        f,
	}
	exposures := map[*Node][]string{}
	for _, e := range g.Exposures {
		for _, n := range e.Nodes {
			exposures[n] = append(exposures[n], e.Name)
		}
	}
	f.models = make(map[*Node]*frontend.Model, len(g.Nodes))
	for i, n := range g.Nodes {
		b.Models[i] = f.newModel(n, exposures[cmp.Or(n.Owner, n)])
		f.models[n] = b.Models[i]
	}
	for i, n := range g.Nodes {
		f.link(b.Models[i], n)
	}
	for _, e := range g.Exposures {
		if exposure := f.newExposure(e); exposure != nil {
			b.Exposures = append(b.Exposures, exposure)
		}
	}
	f.describe(b)
	return b
}

// describe says what was read, and what was not there to read.
func (f *framework) describe(b *frontend.Build) {
	g := f.graph
	chosen := cmp.Or(g.DialectFrom, "assumed; set dialect in govlint.yaml")
	artifacts := cmp.Or(strings.Join(g.Project.Artifacts, " and "), "no manifest or catalog")
	b.Settings = fmt.Sprintf("read as %s (%s), with %s", g.Dialect, chosen, artifacts)
	var compiled, open int
	for _, n := range g.Nodes {
		if n.Kind == reader.Source && n.Rest() != nil && len(n.Children) > 0 {
			open++
		}
		if n.FromManifest && f.models[n].Counted && !f.project.Excluded(n.At.File.Path) {
			compiled++
		}
	}
	if compiled > 0 {
		b.Gaps = append(b.Gaps, "the manifest's SQL stood in for "+prose.Count(compiled, "model")+" that could not be rendered")
	}
	if missing := g.Project.Missing; len(missing) > 0 {
		b.Gaps = append(b.Gaps, "not installed: "+strings.Join(missing, ", ")+"; run dbt deps to have their models and macros checked")
	}
	if open > 0 {
		b.GuessGaps = append(b.GuessGaps, "the columns of "+prose.Count(open, "source table")+" are known only where YAML or SQL names them; dbt docs generate lists the rest")
	}
}

// modelFor returns a node's model. It makes one for a table that the project never names.
func (f *framework) modelFor(n *Node) *frontend.Model {
	if m := f.models[n]; m != nil {
		return m
	}
	return f.newModel(n, nil)
}

func (f *framework) modelsFor(nodes []*Node) []*frontend.Model {
	models := make([]*frontend.Model, len(nodes))
	for i, n := range nodes {
		models[i] = f.modelFor(n)
	}
	return models
}

func (f *framework) ModelOf(table *resolver.Table) *frontend.Model {
	return f.modelFor(f.graph.NodeOf(table))
}

func (f *framework) Presumed(origin *lineage.Upstream) bool { return f.graph.Presumed(origin) }

func (f *framework) Path(origin *lineage.Upstream) []frontend.Step {
	way := f.graph.Way(origin)
	steps := make([]frontend.Step, len(way))
	for i, link := range way {
		steps[i] = stepOf(link)
		steps[i].Model = f.modelFor(link.Node)
	}
	return steps
}

func stepOf(link Link) frontend.Step {
	step := frontend.Step{Column: link.Column}
	in := link.Site()
	if in == nil {
		c := link.Node.Column(link.Column)
		if c != nil && c.MarkAt.File != nil {
			step.How = "marked"
			step.At = c.MarkAt
		} else if link.Node.Kind == reader.Seed || link.Node.Kind == reader.Source {
			step.How = string(link.Node.Kind)
		}
		return step
	}
	step.Computed = true
	step.At = in.Out
	step.When = in.When
	step.How = lineage.Describe(link.Origin)
	return step
}

// MayLack is true if a file is broken, or if the model may be that of a package which is not installed.
func (f *framework) MayLack(id string) bool {
	g := f.graph
	parts := strings.Split(id, ".")
	ofPackage := func(n *Node) bool { return n.Package != nil && n.Package.Name == parts[1] }
	known := len(parts) > 1 && slices.ContainsFunc(g.Nodes, ofPackage)
	return len(g.Project.Faults) > 0 || len(g.Project.Missing) > 0 && !known
}

// Comments finds those of SQL and those of Jinja.
func (f *framework) Comments(file *source.File) []source.Span {
	var spans []source.Span
	for _, span := range syntax.Comments(syntax.Dialects[f.graph.Dialect], file.Text) {
		spans = append(spans, source.Span{Start: int(span.Start), End: int(span.End)})
	}
	end := 0
	for {
		open := strings.Index(file.Text[end:], "{#")
		if open < 0 {
			return spans
		}
		start := end + open
		size := strings.Index(file.Text[start:], "#}")
		if size < 0 {
			return spans
		}
		end = start + size + len("#}")
		spans = append(spans, source.Span{Start: start, End: end})
	}
}
