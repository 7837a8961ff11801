package reader

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/frontend/jinja"
)

const newestManifest = 12

// Built is what a manifest records about a node.
type Built struct {
	Database, Schema, Identifier string
	Compiled                     string
	Needs                        []string // unique ids
	// Doubt says why Compiled cannot stand in for the node's own code, and is empty if it can.
	Doubt string
	// Stale is set if the node's code has changed since.
	Stale bool
}

type manifest struct {
	Metadata struct {
		Schema  string `json:"dbt_schema_version"`
		Version string `json:"dbt_version"`
		Adapter string `json:"adapter_type"`
		Project string `json:"project_name"`
	}
	Nodes, Sources, Exposures, Macros map[string]*record
	SemanticModels                    map[string]*record `json:"semantic_models"`
}

// A record is any entry of a manifest. What only some runs need stays undecoded.
type record struct {
	Name, Database, Schema, Alias, Identifier, Language, Access string

	Kind        Kind     `json:"resource_type"`
	Package     string   `json:"package_name"`
	SourceName  string   `json:"source_name"`
	Path        string   `json:"original_file_path"`
	FQN         []string `json:"fqn"`
	RawCode     string   `json:"raw_code"`
	RawSQL      string   `json:"raw_sql"`
	Compiled    string   `json:"compiled_code"`
	CompiledSQL string   `json:"compiled_sql"`
	MacroSQL    string   `json:"macro_sql"`
	Test        *struct {
		Name, Namespace string
		Kwargs          json.RawMessage
	} `json:"test_metadata"`
	DependsOn struct {
		Nodes, Macros []string
	} `json:"depends_on"`

	Version, Config, Meta, Tags, Columns json.RawMessage
	Latest                               json.RawMessage `json:"latest_version"`
	SourceMeta                           json.RawMessage `json:"source_meta"`
}

func (r *reader) useManifest(m *manifest, name string) {
	r.Artifacts = append(r.Artifacts, name)
	r.Adapter = m.Metadata.Adapter
	version, _ := strconv.Atoi(strings.TrimSuffix(strings.TrimPrefix(path.Base(m.Metadata.Schema), "v"), ".json"))
	if version > newestManifest && !strings.HasPrefix(m.Metadata.Version, "2.") {
		r.warn(name, "manifest v%d is newer than v%d, the last that govlint knows; it was read as that", version, newestManifest)
	}
	for _, records := range []map[string]*record{m.Nodes, m.Sources, m.Exposures, m.SemanticModels, m.Macros} {
		maps.DeleteFunc(records, func(_ string, rec *record) bool { return rec == nil })
	}
	if len(r.Packages) == 0 {
		r.manifestPackage(cmp.Or(m.Metadata.Project, m.guessRoot())).Installed = false
	}
	r.addManifestPackages(m)
	stale := r.attachRecords(m)
	if len(stale) > 0 {
		r.warn(name, "the manifest is older than %d of the project's files, such as %s; their compiled SQL is not used", len(stale), stale[0])
	}
}

// dropUnused takes out of a manifest what the files on the disk say too.
func (r *reader) dropUnused(m *manifest) {
	for _, records := range []map[string]*record{m.Nodes, m.Sources, m.Exposures, m.SemanticModels} {
		for id, rec := range records {
			switch pkg := r.Package(rec.Package); {
			case pkg != nil && pkg.FromManifest:
			case rec.Test != nil: // its id has a hash, so no node has the same
				delete(records, id)
			default:
				rec.Config = nil
				rec.Meta = nil
				rec.Columns = nil
			}
		}
	}
}

// guessRoot names the root of a manifest that is too old to say: a package that no other depends on.
func (m *manifest) guessRoot() string {
	root := "project"
	used := map[string]bool{}
	for _, rec := range m.Nodes {
		for _, id := range rec.DependsOn.Nodes {
			if dep := m.Nodes[id]; dep != nil && dep.Package != rec.Package {
				used[dep.Package] = true
			}
		}
	}
	for _, id := range slices.Sorted(maps.Keys(m.Nodes)) {
		if rec := m.Nodes[id]; rec.Kind == Model && !used[rec.Package] {
			return rec.Package
		}
	}
	return root
}

func (r *reader) manifestPackage(name string) *Package {
	pkg := r.Package(name)
	if pkg == nil {
		pkg = &Package{
			Name:         name,
			Dir:          path.Join(r.dir, "dbt_packages", name),
			Macros:       map[string]*Macro{},
			Installed:    true,
			FromManifest: true,
		}
		if len(r.Packages) == 0 {
			pkg.Dir = "."
		}
		r.Packages = append(r.Packages, pkg)
	}
	return pkg
}

// addManifestPackages takes from the manifest the packages that are not on disk.
func (r *reader) addManifestPackages(m *manifest) {
	// With every package installed, any other that the manifest knows has been removed since.
	removed := !r.Packages[0].FromManifest && len(r.Missing) == 0
	for _, records := range []map[string]*record{m.Macros, m.Nodes, m.Sources, m.Exposures, m.SemanticModels} {
		for _, id := range slices.Sorted(maps.Keys(records)) {
			rec := records[id]
			own := rec.Package == "dbt" || rec.Package == "dbt_"+m.Metadata.Adapter
			if removed && !own {
				continue
			}
			if own && rec.Package != "dbt" { // a later read shares the records
				rec.Package = "dbt"
			}
			if strings.HasPrefix(id, "macro.") && rec.MacroSQL == "" {
				continue
			}
			if pkg := r.manifestPackage(rec.Package); pkg.FromManifest {
				r.addRecord(id, rec, pkg)
			}
		}
	}
}

func decodeJSON(raw json.RawMessage) jinja.Value {
	v, _ := jinja.FromJSON(string(raw)) // absent means none
	return v
}

// storesFailures needs only one setting, since dbt has folded store_failures_as into it.
func (rec *record) storesFailures() bool {
	var config struct {
		Stores bool `json:"store_failures"`
	}
	return json.Unmarshal(rec.Config, &config) == nil && config.Stores
}

// addRecord adds the macro, node or exposure that a manifest's record describes.
func (r *reader) addRecord(id string, rec *record, pkg *Package) {
	file := &source.File{Path: path.Join(pkg.Dir, cleanPath(rec.Path)), Text: cmp.Or(rec.RawCode, rec.RawSQL, rec.MacroSQL)}
	if strings.HasPrefix(id, "macro.") {
		pkg.AddMacros(file)
		return
	}
	wanted := []Kind{Model, Seed, Snapshot, Source, Operation, Test, "exposure", "semantic_model"}
	if !slices.Contains(wanted, rec.Kind) || (rec.Kind == Test && !rec.storesFailures()) {
		return
	}
	doc := &document{file: file}
	e := Entry{
		Dict: jinja.NewDict(
			"name", rec.Name,
			"config", decodeJSON(rec.Config),
			"meta", decodeJSON(rec.Meta),
			"tags", decodeJSON(rec.Tags),
		),
		doc: doc,
	}
	if rec.Access != "" {
		e.Set("access", rec.Access)
	}
	n := &Node{
		Kind: rec.Kind, ID: id, Name: rec.Name, Package: pkg, FQN: rec.FQN, Python: rec.Language == "python",
		At: source.Range{File: file, Span: source.Span{End: len(file.Text)}}, Entry: e,
	}
	switch rec.Kind {
	case "exposure":
		r.Exposures = append(r.Exposures, &Exposure{Entry: e, Package: pkg, Needs: rec.DependsOn.Nodes})
		return
	case "semantic_model":
		r.SemanticModels = append(r.SemanticModels, &Exposure{Entry: e, Package: pkg, Needs: rec.DependsOn.Nodes})
		return
	case Source:
		n.Parent = Entry{Dict: jinja.NewDict("name", rec.SourceName, "meta", decodeJSON(rec.SourceMeta)), doc: doc}
	case Operation:
		e.Set("config", jinja.NewDict("post-hook", file.Text))
	case Test:
		if rec.Test != nil {
			args, _ := jinja.Freeze(decodeJSON(rec.Test.Kwargs)).(*jinja.Dict)
			n.Generic = &Generic{Macro: strings.TrimPrefix(rec.Test.Namespace+".test_"+rec.Test.Name, "."), Args: args}
		}
	}
	if v := decodeJSON(rec.Version); v != nil {
		n.Version = jinja.Str(v)
		n.Latest = bytes.Equal(bytes.Trim(rec.Version, `"`), bytes.Trim(rec.Latest, `"`))
	}
	columns, _ := jinja.Freeze(decodeJSON(rec.Columns)).(*jinja.Dict)
	for _, column := range columns.All() {
		if d, ok := column.(*jinja.Dict); ok {
			n.Docs = append(n.Docs, Entry{Dict: d, doc: doc})
		}
	}
	jinja.Freeze(e.Dict)
	r.Nodes = append(r.Nodes, n)
}
