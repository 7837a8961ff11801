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

// Claims lets a search find Dataform's files, which have no extension of SQL. They are judged through their models.
func (f *framework) Claims(name string) bool {
	return (strings.HasSuffix(name, ".sqlx") || strings.HasSuffix(name, ".js")) && f.Owns(name)
}

func (f *framework) Read(*source.File, parser.Dialect) *frontend.Document { return nil }

func (f *framework) IsVerbatim(*source.File) bool { return true }

func (f *framework) Owns(name string) bool { return f.graph.Project.Owns(name) }

func (f *framework) Build() *frontend.Build { return f.build() }

func (f *framework) newBuild() *frontend.Build {
	g := f.graph
	b := &frontend.Build{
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

// describe says what was read.
func (f *framework) describe(b *frontend.Build) {
	g := f.graph
	b.Name, b.Settings = describeParts(g.Parts())
	b.OnlyUpstream = !slices.ContainsFunc(g.Parts(), func(part *Graph) bool { return !part.Upstream })
	if g.Project.Tool != reader.DBT {
		b.SupposedHelp = "if no run does that, give the variable its value with --vars, or under dbt.vars in govlint.yaml"
	}
}

func (f *framework) Gaps(wanted func(*frontend.Model) bool) (gaps frontend.Gaps) {
	g := f.graph
	var compiled, open int
	isWanted := func(n *Node) bool { return wanted(f.models[n]) }
	for _, n := range g.Nodes {
		if !isWanted(n) {
			continue
		}
		if n.Kind == reader.Source && n.Definition == nil && !n.linked && !n.unjudged && n.Rest() != nil && slices.ContainsFunc(n.Children, isWanted) {
			open++
		}
		if n.FromManifest && f.models[n].Counted && !f.project.Excluded(n.At.File.Path) {
			compiled++
		}
	}
	if compiled > 0 {
		gaps.Always = append(gaps.Always, "the manifest's SQL stood in for "+prose.Count(compiled, "model")+" that could not be rendered")
	}
	if missing := g.Project.Missing; len(missing) > 0 {
		gaps.Always = append(gaps.Always, "not installed: "+strings.Join(missing, ", ")+"; run dbt deps to have their models and macros checked")
	}
	if open > 0 {
		gaps.OfGuesses = append(gaps.OfGuesses, "the columns of "+prose.Count(open, "source table")+" are known only where YAML or SQL names them; dbt docs generate lists the rest")
	}
	return gaps
}

// describeParts names the tools of some projects, and says how each project was read.
func describeParts(parts []*Graph) (tools, settings string) {
	var names, ways []string
	folders := map[string][]string{} // by way
	for _, part := range parts {
		way := fmt.Sprintf("read as %s (%s)", part.Dialect, cmp.Or(part.DialectFrom, "assumed; set dialect in govlint.yaml"))
		switch {
		case part.Upstream:
			way = "read only for lineage"
		case part.Project.Tool == reader.DBT:
			way += ", with " + cmp.Or(strings.Join(part.Project.Artifacts, " and "), "no manifest or catalog")
		}
		if folders[way] == nil {
			ways = append(ways, way)
		}
		folders[way] = append(folders[way], part.Dir())
		if tool := string(part.Project.Tool); !slices.Contains(names, tool) {
			names = append(names, tool)
		}
	}
	for i, way := range ways {
		if list := folders[way]; len(list) > 1 || list[0] != "." {
			ways[i] = prose.Few(list) + " " + way
		}
	}
	return strings.Join(names, " and "), strings.Join(ways, "; ")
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
	dialect := f.graph.Dialect
	if parts := f.graph.Parts(); len(parts) > 1 {
		dialect = parts[max(0, slices.IndexFunc(parts, func(part *Graph) bool { return part.Project.Owns(file.Path) }))].Dialect
	}
	for _, span := range syntax.Comments(syntax.Dialects[dialect], file.Text) {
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
