package compile

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/frontend/dbt/reader"
	"github.com/govlint/govlint/internal/frontend/jinja"
)

// buildGraph returns dbt's graph variable, which macros read to choose columns by their meta.
func (c *Compiler) buildGraph() value {
	nodes := &jinja.Dict{}
	sources := &jinja.Dict{}
	exposures := &jinja.Dict{}
	for _, n := range c.Nodes {
		switch {
		case n.Supposed != nil, n.Kind == reader.Export:
		case n.Kind == reader.Test: // withTests has those
		case n.Kind == reader.Source:
			sources.Set(n.ID, n.value())
		default:
			nodes.Set(n.ID, n.value())
		}
	}
	for _, e := range c.Exposures {
		id := "exposure." + e.Package.Name + "." + e.Text("name")
		exposure := jinja.NewDict("unique_id", id, "resource_type", "exposure", "package_name", e.Package.Name, "description", "",
			"original_file_path", e.Place().File.Path, "owner", &jinja.Dict{}, "meta", &jinja.Dict{}, "tags", jinja.NewList())
		exposure.Update(e.Dict)
		exposure.Set("depends_on", dependsOn(c.Exposed(e)))
		exposures.Set(id, exposure)
	}
	graph := jinja.NewDict("nodes", nodes, "sources", sources, "exposures", exposures)
	for _, key := range []string{"metrics", "groups", "functions", "semantic_models", "saved_queries"} {
		graph.Set(key, &jinja.Dict{})
	}
	return jinja.Freeze(graph)
}

// withTests returns the graph with the generic tests among its nodes. They are many, and few templates look at them.
func (c *Compiler) withTests() value {
	graph, _ := c.graph().(*jinja.Dict)
	graph = graph.Clone()
	nodes, _ := graph.Get("nodes").(*jinja.Dict)
	nodes = nodes.Clone()
	for _, tested := range c.Nodes {
		for _, test := range tested.Tests() {
			test.ID = fmt.Sprintf("test.%s.%s.%d", test.Package.Name, test.Name, nodes.Len())
			nodes.Set(test.ID, c.testValue(test, tested))
		}
	}
	graph.Set("nodes", nodes)
	return jinja.Freeze(graph)
}

func (c *Compiler) testValue(test *reader.Node, tested *Node) *jinja.Dict {
	n := &Node{
		Node:     test,
		Needs:    []*Node{tested},
		Relation: Relation{Database: c.database(), Schema: c.schema(), Identifier: test.Name},
	}
	fields := nodeValue(c, n, test.Entry.Map("config").Dict)
	var namespace, attached value
	pkg, name, _ := strings.Cut(test.Generic.Macro, "test_")
	if pkg != "" {
		namespace = strings.TrimSuffix(pkg, ".")
	}
	if tested.Kind != reader.Source {
		attached = tested.ID
	}
	fields.Update(jinja.NewDict("column_name", test.Generic.Args.Get("column_name"), "attached_node", attached,
		"test_metadata", jinja.NewDict("name", name, "kwargs", test.Generic.Args, "namespace", namespace)))
	return fields
}

// graphFor returns the variable graph. It has tests only for a model whose code, or a macro that it has called, speaks of them.
func (r *run) graphFor() value {
	r.share().SeekAll()
	if r.node != nil && r.code == r.node.Code && (r.speaksOfTests(r.node.At.File) || slices.ContainsFunc(r.files, r.speaksOfTests)) {
		return r.graphWithTests()
	}
	return r.graph()
}

func (c *Compiler) speaksOfTests(file *source.File) bool {
	speaks, known := c.aboutTests.Load(file)
	if !known {
		speaks = slices.ContainsFunc([]string{`'test'`, `"test"`, "test_metadata"}, func(word string) bool { return strings.Contains(file.Text, word) })
		c.aboutTests.Store(file, speaks)
	}
	return speaks == true
}

// nodeValue returns a node as the manifest has it.
func nodeValue(c *Compiler, n *Node, settings *jinja.Dict) *jinja.Dict {
	config := withDefaults(n, settings)
	file := strings.TrimPrefix(n.At.File.Path, n.Package.Dir+"/")
	node := jinja.NewDict(
		"database", n.Relation.Database,
		"schema", n.Relation.Schema,
		"name", n.Name,
		"resource_type", string(n.Kind),
		"package_name", n.Package.Name,
		"path", file,
		"original_file_path", file,
		"unique_id", n.ID,
		"fqn", jinja.Strings(n.FQN),
		"relation_name", c.print(n.Relation),
		"config", config,
		"unrendered_config", settings.Clone(),
		"tags", config.Get("tags"),
		"meta", config.Get("meta"),
		"columns", c.columnsValue(n),
		"description", description(n.Entry),
		"patch_path", patchPath(n),
		"created_at", harmless("created_at"),
	)
	var own *jinja.Dict
	if n.Kind == reader.Source {
		own = sourceFields(n)
	} else {
		own = modelFields(n, config, file)
	}
	node.Grow(own.Len())
	node.Update(own)
	return node
}

// patchPath names the YAML file that describes a model, or is nil.
func patchPath(n *Node) value {
	file := n.Entry.Place().File
	if file == nil || n.Kind == reader.Source {
		return nil
	}
	return n.Package.Name + "://" + strings.TrimPrefix(file.Path, n.Package.Dir+"/")
}

func sourceFields(n *Node) *jinja.Dict {
	never := jinja.NewDict("count", nil, "period", nil)
	return jinja.NewDict(
		"identifier", n.Relation.Identifier, "source_name", n.Parent.Text("name"), "source_description", description(n.Parent),
		"loader", n.Parent.Text("loader"), "source_meta", n.Parent.Map("meta").Clone(), "external", n.Entry.Get("external"),
		"loaded_at_field", cmp.Or(n.Entry.Get("loaded_at_field"), n.Parent.Get("loaded_at_field")),
		"freshness", jinja.NewDict("warn_after", never, "error_after", never, "filter", nil),
		"quoting", jinja.NewDict("database", nil, "schema", nil, "identifier", nil, "column", nil),
	)
}

func modelFields(n *Node, config *jinja.Dict, file string) *jinja.Dict {
	_, inFolder, _ := strings.Cut(file, "/")
	code := ""
	language := "sql"
	if n.HasCode() {
		code = strings.TrimSpace(n.At.File.Text[n.At.Start:n.At.End])
	}
	if n.Python {
		language = "python"
	}
	refs := jinja.NewList()
	sources := jinja.NewList()
	for _, needed := range n.Needs {
		if needed.Kind == reader.Source {
			sources.Items = append(sources.Items, jinja.NewList(needed.Parent.Text("name"), needed.Name))
		} else {
			refs.Items = append(refs.Items, jinja.NewDict("name", needed.Name, "package", nil, "version", nil))
		}
	}
	var version value
	if n.Version != "" {
		version = cmp.Or(n.Entry.Get("v"), value(n.Version))
	}
	return jinja.NewDict(
		"path", cmp.Or(inFolder, path.Base(file)),
		"alias", n.Relation.Identifier,
		"raw_code", code,
		"language", language,
		"version", version,
		"latest_version", n.Parent.Get("latest_version"),
		"access", config.Get("access"),
		"group", config.Get("group"),
		"depends_on", dependsOn(n.Needs),
		"refs", refs,
		"sources", sources,
		"metrics", jinja.NewList(),
		"docs", config.Get("docs"),
		"contract", config.Get("contract"),
		"constraints", jinja.NewList(slices.Clone(reader.Items(n.Entry.Get("constraints")))...),
		"checksum", jinja.NewDict("name", "sha256", "checksum", harmless("checksum")),
		"primary_key", &jinja.Unknown{Name: n.Name + "'s primary key"},
		"deprecation_date", n.Entry.Get("deprecation_date"),
	)
}

func (c *Compiler) columnsValue(n *Node) *jinja.Dict {
	columns := &jinja.Dict{}
	for _, doc := range n.Docs {
		written, names := ColumnMarks(doc)
		meta := c.Evaluate(n.Package, written)
		tags := c.Evaluate(n.Package, jinja.Strings(names))
		column := jinja.NewDict("name", nil, "data_type", nil, "constraints", jinja.NewList(), "quote", nil)
		column.Update(doc.Dict)
		config := jinja.NewDict("meta", meta, "tags", tags)
		column.Update(jinja.NewDict("description", description(doc), "meta", meta, "tags", tags, "config", config))
		columns.Set(doc.Text("name"), column)
	}
	return columns
}

// description is unknown if it takes its text from a docs block, since those are not read.
func description(e reader.Entry) value {
	written := e.Text("description")
	if holdsJinja(written, 0) {
		return harmless("the description " + written)
	}
	return written
}

// withoutNone leaves out the fields that have no value, as the variable model does.
func withoutNone(fields *jinja.Dict) *jinja.Dict {
	kept := &jinja.Dict{}
	kept.Grow(fields.Len())
	for key, v := range fields.All() {
		inner, isDict := v.(*jinja.Dict)
		switch {
		case v == nil:
		case key == "config" && isDict:
			kept.Set(key, withoutNone(inner))
		case key == "columns" && isDict:
			columns := &jinja.Dict{}
			for name, column := range inner.All() {
				described, _ := column.(*jinja.Dict)
				columns.Set(name, withoutNone(described))
			}
			kept.Set(key, columns)
		default:
			kept.Set(key, v)
		}
	}
	return kept
}

func dependsOn(nodes []*Node) *jinja.Dict {
	ids := make([]string, len(nodes))
	for i, n := range nodes {
		ids[i] = n.ID
	}
	return jinja.NewDict("nodes", jinja.Strings(ids), "macros", jinja.NewList())
}

// ColumnMarks returns the meta and tags of a column or an exposure, from both places where dbt allows them.
func ColumnMarks(doc reader.Entry) (meta *jinja.Dict, tags []string) {
	meta = doc.Map("meta").Clone()
	meta.Update(doc.Map("config").Map("meta").Dict)
	return meta, append(reader.Texts(doc.Get("tags")), reader.Texts(doc.Map("config").Get("tags"))...)
}
