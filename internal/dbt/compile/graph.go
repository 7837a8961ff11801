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
			sources.Set(n.ID, n.value())
		} else if n.Kind != reader.Test { // macros expect fields of a test that nodeValue lacks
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
	for _, key := range []string{"metrics", "groups", "semantic_models", "saved_queries"} {
		graph.Set(key, &jinja.Dict{})
	}
	return jinja.Freeze(graph)
}

// configDefault returns the value that dbt gives a setting which the project leaves out, or nil.
func (n *Node) configDefault(key string) value {
	switch key {
	case "enabled":
		return true
	case "tags":
		return jinja.NewList()
	case "meta", "grants", "persist_docs":
		return &jinja.Dict{}
	case "materialized":
		if n.Kind == reader.Seed || n.Kind == reader.Snapshot || n.Kind == reader.Test {
			return string(n.Kind)
		}
		return "view"
	}
	return nil
}

// nodeValue returns a node as the manifest has it.
func nodeValue(n *Node) *jinja.Dict {
	config := jinja.NewDict("enabled", true, "schema", nil, "database", nil, "alias", nil,
		"tags", jinja.NewList(), "meta", &jinja.Dict{})
	if n.Kind == reader.Source {
		config.Set("freshness", nil)
	}
	config.Update(n.Config)
	config.Set("materialized", cmp.Or(n.Materialized(), text(n.configDefault("materialized"))))
	columns := &jinja.Dict{}
	for _, doc := range n.Docs {
		meta, tags := ColumnMarks(doc)
		column := jinja.NewDict("description", "", "data_type", nil)
		column.Update(doc.Dict)
		column.Update(jinja.NewDict("meta", meta, "tags", jinja.Strings(tags), "config", jinja.NewDict("meta", meta, "tags", jinja.Strings(tags))))
		columns.Set(doc.Text("name"), column)
	}
	var version value
	if n.Version != "" {
		version = n.Version
	}
	file := strings.TrimPrefix(n.At.File.Path, n.Package.Dir+"/")
	_, inFolder, _ := strings.Cut(file, "/")
	code, language, never := "", "sql", jinja.NewDict("count", nil, "period", nil)
	if n.HasCode() {
		code = n.At.File.Text[n.At.Start:n.At.End]
	}
	if n.Python {
		language = "python"
	}
	return jinja.NewDict(
		"name", n.Name, "unique_id", n.ID, "resource_type", string(n.Kind), "package_name", n.Package.Name, "version", version,
		"fqn", jinja.Strings(n.FQN), "path", cmp.Or(inFolder, path.Base(file)), "original_file_path", file,
		"database", n.Relation.Database, "schema", n.Relation.Schema, "alias", n.Relation.Identifier, "identifier", n.Relation.Identifier,
		"relation_name", n.Relation.Database+"."+n.Relation.Schema+"."+n.Relation.Identifier, "source_name", n.Parent.Text("name"),
		"config", config, "unrendered_config", config, "tags", config.Get("tags"), "meta", config.Get("meta"), "columns", columns,
		"description", n.Entry.Text("description"), "depends_on", dependsOn(n.Needs),
		"raw_code", code, "raw_sql", code, "language", language, "access", cmp.Or(n.Setting("access"), "protected"), "group", config.Get("group"),
		"latest_version", n.Parent.Get("latest_version"), "patch_path", nil, "checksum", jinja.NewDict("name", "none", "checksum", ""),
		"contract", jinja.NewDict("enforced", false), "constraints", jinja.NewList(), "refs", jinja.NewList(), "sources", jinja.NewList(),
		"docs", jinja.NewDict("show", true), "loader", n.Parent.Text("loader"), "source_meta", n.Parent.Map("meta").Clone(),
		"source_description", n.Parent.Text("description"), "loaded_at_field", n.Entry.Get("loaded_at_field"), "external", n.Entry.Get("external"),
		"freshness", jinja.NewDict("warn_after", never, "error_after", never, "filter", nil),
	)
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
