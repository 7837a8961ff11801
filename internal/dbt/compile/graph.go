package compile

import (
	"cmp"
	"path"
	"strings"

	"github.com/govlint/govlint/internal/dbt/reader"
	"github.com/govlint/govlint/internal/jinja"
)

// buildGraph returns dbt's graph variable, which macros read to choose columns by their meta.
func (c *Compiler) buildGraph() value {
	nodes, sources, exposures := &jinja.Dict{}, &jinja.Dict{}, &jinja.Dict{}
	for _, n := range c.Nodes {
		if n.Kind == reader.Source {
			sources.Set(n.ID, nodeValue(n))
		} else {
			nodes.Set(n.ID, nodeValue(n))
		}
	}
	for _, e := range c.Exposures {
		exposures.Set("exposure."+e.Package.Name+"."+e.Text("name"), e.Dict)
	}
	graph := jinja.NewDict("nodes", nodes, "sources", sources, "exposures", exposures)
	for _, key := range []string{"metrics", "groups", "semantic_models", "saved_queries"} {
		graph.Set(key, &jinja.Dict{})
	}
	return jinja.Freeze(graph)
}

// nodeValue returns a node as the manifest has it.
func nodeValue(n *Node) *jinja.Dict {
	config := jinja.NewDict("enabled", true, "materialized", "view", "schema", nil, "database", nil, "alias", nil,
		"tags", jinja.NewList(), "meta", &jinja.Dict{})
	config.Update(n.Config)
	columns := &jinja.Dict{}
	for _, doc := range n.Docs {
		meta, tags := ColumnMarks(doc)
		column := jinja.NewDict("description", "", "data_type", nil)
		column.Update(doc.Dict)
		column.Update(jinja.NewDict("meta", meta, "tags", jinja.Strings(tags), "config", jinja.NewDict("meta", meta, "tags", jinja.Strings(tags))))
		columns.Set(doc.Text("name"), column)
	}
	needs := make([]string, len(n.Needs))
	for i, need := range n.Needs {
		needs[i] = need.ID
	}
	var version value
	if n.Version != "" {
		version = n.Version
	}
	file := strings.TrimPrefix(n.At.File.Path, n.Package.Dir+"/")
	_, inFolder, _ := strings.Cut(file, "/")
	return jinja.NewDict(
		"name", n.Name, "unique_id", n.ID, "resource_type", string(n.Kind), "package_name", n.Package.Name, "version", version,
		"fqn", jinja.Strings(n.FQN), "path", cmp.Or(inFolder, path.Base(file)), "original_file_path", file,
		"database", n.Relation.Database, "schema", n.Relation.Schema, "alias", n.Relation.Identifier, "identifier", n.Relation.Identifier,
		"relation_name", n.Relation.Database+"."+n.Relation.Schema+"."+n.Relation.Identifier, "source_name", n.Parent.Text("name"),
		"config", config, "unrendered_config", config, "tags", config.Get("tags"), "meta", config.Get("meta"), "columns", columns,
		"description", n.Entry.Text("description"), "depends_on", jinja.NewDict("nodes", jinja.Strings(needs), "macros", jinja.NewList()),
	)
}

// ColumnMarks returns the meta and tags of a column or an exposure, from both places where dbt allows them.
func ColumnMarks(doc reader.Entry) (meta *jinja.Dict, tags []string) {
	meta = doc.Map("meta").Clone()
	meta.Update(doc.Map("config").Map("meta").Dict)
	return meta, append(reader.Texts(doc.Get("tags")), reader.Texts(doc.Map("config").Get("tags"))...)
}
