package reader

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/frontend/jinja"
)

// MaxManifest is the size in bytes of the largest artifact that is read.
const MaxManifest = 1 << 30

const newestManifest = 12

// Built is what a manifest records about a node.
type Built struct {
	Database, Schema, Identifier string
	Compiled                     string
	Needs                        []string // unique ids
	// Doubt says why Compiled cannot stand in for the node's own code, and is empty if it can.
	Doubt string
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

type catalog struct {
	Nodes, Sources map[string]struct {
		Columns map[string]struct {
			Name, Type string
			Index      int
		}
	}
}

func readJSON[T any](fsys fs.FS, name string) (*T, error) {
	text, err := source.ReadFile(fsys, name, MaxManifest)
	if err != nil {
		return nil, err
	}
	v := new(T)
	err = json.Unmarshal([]byte(text), v)
	if _, ok := errors.AsType[*json.SyntaxError](err); ok {
		err = json.Unmarshal([]byte(quoteNonFinite(text)), v)
	}
	// A field of another type than expected is left empty, and the rest is still decoded.
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); err != nil && (!ok || mismatch.Field == "") {
		return nil, fmt.Errorf("%s is not a dbt artifact: %w", name, err)
	}
	return v, nil
}

func (r *reader) warn(name, format string, args ...any) {
	r.Warnings = append(r.Warnings, source.Errorf(source.Position{Path: name}, format, args...))
}

func (r *reader) readArtifacts(opts Options) error {
	fsys, name := cmp.Or(opts.ManifestFS, r.fsys), opts.Manifest
	if name == "" {
		if name = path.Join(r.Packages[0].setting("target-path", "target"), "manifest.json"); !fs.ValidPath(name) {
			return nil
		}
	}
	m, err := readJSON[manifest](fsys, name)
	if err == nil && !strings.Contains(m.Metadata.Schema, "/manifest/") {
		err = fmt.Errorf("%s is not a dbt manifest", name)
	}
	switch {
	case err == nil:
		r.useManifest(m, name)
	case opts.Manifest != "":
		return err
	case !errors.Is(err, fs.ErrNotExist):
		r.warn("", "%v; it was not used", err)
	}
	name = path.Join(path.Dir(name), "catalog.json")
	if c, err := readJSON[catalog](fsys, name); err == nil {
		r.useCatalog(c, name)
	} else if !errors.Is(err, fs.ErrNotExist) {
		r.warn("", "%v; it was not used", err)
	}
	return nil
}

func (r *reader) useCatalog(c *catalog, name string) {
	r.Artifacts = append(r.Artifacts, name)
	for _, n := range r.Nodes {
		table, ok := c.Sources[n.ID]
		if !ok {
			table = c.Nodes[n.ID]
		}
		keys := slices.Sorted(maps.Keys(table.Columns))
		slices.SortStableFunc(keys, func(a, b string) int { return table.Columns[a].Index - table.Columns[b].Index })
		for _, key := range keys {
			if !strings.Contains(key, ".") { // BigQuery lists a struct's fields too
				n.Listed = append(n.Listed, Column{Name: cmp.Or(table.Columns[key].Name, key), Type: table.Columns[key].Type, ExactName: true, ExactType: true})
			}
		}
	}
}

func (r *reader) useManifest(m *manifest, name string) {
	r.Artifacts, r.Adapter = append(r.Artifacts, name), m.Metadata.Adapter
	version, _ := strconv.Atoi(strings.TrimSuffix(strings.TrimPrefix(path.Base(m.Metadata.Schema), "v"), ".json"))
	if version > newestManifest && !strings.HasPrefix(m.Metadata.Version, "2.") {
		r.warn(name, "manifest v%d is newer than v%d, the last that govlint knows; it was read as that", version, newestManifest)
	}
	for _, records := range []map[string]*record{m.Nodes, m.Sources, m.Exposures, m.SemanticModels, m.Macros} {
		maps.DeleteFunc(records, func(_ string, rec *record) bool { return rec == nil })
	}
	if len(r.Packages) == 0 {
		r.manifestPackage(cmp.Or(m.Metadata.Project, m.rootGuess())).Installed = false
	}
	r.adoptPackages(m)
	stale := r.attach(m)
	if len(stale) > 0 {
		r.warn(name, "the manifest is older than %d of the project's files, such as %s; their compiled SQL is not used", len(stale), stale[0])
	}
}

// rootGuess names the root of a manifest that is too old to say: a package that no other depends on.
func (m *manifest) rootGuess() string {
	root, used := "project", map[string]bool{}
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
		pkg = &Package{Name: name, Dir: path.Join("dbt_packages", name), Macros: map[string]*Macro{}, Installed: true, FromManifest: true}
		if len(r.Packages) == 0 {
			pkg.Dir = "."
		}
		r.Packages = append(r.Packages, pkg)
	}
	return pkg
}

// adoptPackages takes from the manifest the packages that are not on disk.
func (r *reader) adoptPackages(m *manifest) {
	// With every package installed, any other that the manifest knows has been removed since.
	removed := !r.Packages[0].FromManifest && len(r.Missing) == 0
	for _, records := range []map[string]*record{m.Macros, m.Nodes, m.Sources, m.Exposures, m.SemanticModels} {
		for _, id := range slices.Sorted(maps.Keys(records)) {
			rec := records[id]
			own := rec.Package == "dbt" || rec.Package == "dbt_"+m.Metadata.Adapter
			if removed && !own {
				continue
			}
			if own {
				rec.Package = "dbt"
			}
			if strings.HasPrefix(id, "macro.") && rec.MacroSQL == "" {
				continue
			}
			if pkg := r.manifestPackage(rec.Package); pkg.FromManifest {
				r.adopt(id, rec, pkg)
			}
		}
	}
}

func decoded(raw json.RawMessage) jinja.Value {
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

func (r *reader) adopt(id string, rec *record, pkg *Package) {
	file := &File{path.Join(pkg.Dir, slashed(rec.Path)), cmp.Or(rec.RawCode, rec.RawSQL, rec.MacroSQL)}
	if strings.HasPrefix(id, "macro.") {
		pkg.AddMacros(file)
		return
	}
	if !slices.Contains([]Kind{Model, Seed, Snapshot, Source, Operation, Test, "exposure", "semantic_model"}, rec.Kind) || rec.Kind == Test && !rec.storesFailures() {
		return
	}
	doc := &document{file: file}
	e := Entry{Dict: jinja.NewDict("name", rec.Name, "config", decoded(rec.Config), "meta", decoded(rec.Meta), "tags", decoded(rec.Tags)), doc: doc}
	if rec.Access != "" {
		e.Set("access", rec.Access)
	}
	n := &Node{
		Kind: rec.Kind, ID: id, Name: rec.Name, Package: pkg, FQN: rec.FQN, Python: rec.Language == "python",
		At: Place{file, jinja.Span{End: len(file.Text)}}, Entry: e,
	}
	switch rec.Kind {
	case "exposure":
		r.Exposures = append(r.Exposures, &Exposure{e, pkg, rec.DependsOn.Nodes})
		return
	case "semantic_model":
		r.SemanticModels = append(r.SemanticModels, &Exposure{e, pkg, rec.DependsOn.Nodes})
		return
	case Source:
		n.Parent = Entry{Dict: jinja.NewDict("name", rec.SourceName, "meta", decoded(rec.SourceMeta)), doc: doc}
	case Operation:
		e.Set("config", jinja.NewDict("post-hook", file.Text))
	case Test:
		if rec.Test != nil {
			args, _ := jinja.Freeze(decoded(rec.Test.Kwargs)).(*jinja.Dict)
			n.Generic = &Generic{Macro: strings.TrimPrefix(rec.Test.Namespace+".test_"+rec.Test.Name, "."), Args: args}
		}
	}
	if v := decoded(rec.Version); v != nil {
		n.Version, n.Latest = jinja.Str(v), bytes.Equal(bytes.Trim(rec.Version, `"`), bytes.Trim(rec.Latest, `"`))
	}
	columns, _ := jinja.Freeze(decoded(rec.Columns)).(*jinja.Dict)
	for _, column := range columns.All() {
		if d, ok := column.(*jinja.Dict); ok {
			n.Docs = append(n.Docs, Entry{Dict: d, doc: doc})
		}
	}
	jinja.Freeze(e.Dict)
	r.Nodes = append(r.Nodes, n)
}
