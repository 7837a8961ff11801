package compile

import (
	"cmp"
	"embed"
	"slices"
	"strings"
	"sync"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/frontend/dbt/reader"
	"github.com/govlint/govlint/internal/frontend/jinja"
)

// Our own macros stand in for dbt's, which live in its Python install, and for dbt_utils in a fresh
// clone. They pass on the same columns as the originals; they need not run on any warehouse.
//
//go:embed macros/*.sql
var macroFiles embed.FS

var ownPackages = sync.OnceValue(func() map[string]*reader.Package {
	packages := map[string]*reader.Package{}
	for _, name := range []string{"dbt", "dbt_utils"} {
		data, _ := macroFiles.ReadFile("macros/" + name + ".sql") // embedded above
		packages[name] = &reader.Package{Name: name, Macros: map[string]*reader.Macro{}, Approximate: true}
		packages[name].AddMacros(&source.File{Text: string(data)})
	}
	return packages
})

// macroIn returns the macro from the first of packages that has it, or nil.
func (r *run) macroIn(s *state, name string, packages ...*reader.Package) value {
	for _, pkg := range packages {
		if pkg == nil || pkg.Macros[name] == nil {
			continue
		}
		if pkg.Installed && storesMetadata(pkg.Name, name) {
			return returning("")
		}
		macro := pkg.Macros[name]
		parsed, err := macro.Parsed()
		if err != nil {
			s.Fail("the macro %s in %s is broken: %v", name, macro.File.Path, err)
		}
		if macro.File.Path != "" && !slices.Contains(r.files, macro.File) {
			r.files = append(r.files, macro.File)
		}
		return parsed
	}
	return nil
}

// namespace returns a package as a value whose attributes are its macros, or nil.
func (r *run) namespace(name string) value {
	pkg := r.Package(name)
	if pkg == nil && ownPackages()[name] == nil && !slices.Contains(r.Missing, name) {
		return nil
	}
	lookup := func(s *state, attr string) value {
		// Packages copy this macro of dbt's, which compares a query's result with a hundred numbers to give a count.
		if attr == "get_powers_of_two" {
			return r.macroIn(s, attr, ownPackages()["dbt"])
		}
		var v value
		if name != "dbt" && (name != "dbt_utils" || !computesFromData(attr)) {
			v = r.macroIn(s, attr, pkg)
		}
		if v == nil && ownPackages()[name] != nil {
			v = r.ownMacro(s, name, attr)
		}
		return r.asInDbt(name, attr, v)
	}
	namespace := mapping(lookup)
	if pkg == nil && name != "dbt" && !slices.Contains(r.Missing, name) {
		namespace.Optional = name
	}
	return namespace
}

// storesMetadata names the hooks with which well-known packages store dbt's own metadata. They walk the whole graph.
func storesMetadata(pkg, macro string) bool {
	switch pkg {
	case "elementary":
		return strings.HasPrefix(macro, "upload_dbt_") || strings.HasPrefix(macro, "on_run_")
	case "dbt_artifacts":
		return macro == "upload_results"
	case "dbt_project_evaluator":
		return macro == "insert_resources_from_graph"
	}
	return false
}

// computesFromData names the macros of dbt_utils that ours replace even when the package is
// installed: the originals branch at length on what a query returns.
func computesFromData(name string) bool {
	switch name {
	case "get_column_values", "get_single_value", "get_query_results_as_dict", "date_spine", "generate_series", "slugify",
		"get_relations_by_pattern", "get_relations_by_prefix":
		return true
	}
	return false
}

// ownMacro returns our macro for one of dbt's or dbt_utils', unless the project overrides it.
func (r *run) ownMacro(s *state, namespace, name string) value {
	own := ownPackages()
	if _, plain, direct := strings.Cut(name, "__"); direct {
		if v := r.macroIn(s, plain, own[namespace], own["dbt"]); v != nil {
			return v
		}
	}
	if own[namespace].Macros[name] != nil {
		if v := r.override(s, namespace, name); v != nil {
			if ours, ok := r.macroIn(s, name, own[namespace]).(*jinja.Macro); ok {
				return ours.Forward(v)
			}
		}
	}
	// Old versions of dbt_utils had the cross-database macros that are now dbt's.
	if v := r.macroIn(s, name, own[namespace], own["dbt"]); v != nil {
		return v
	}
	if name == "is_incremental" || name == "run_query" || name == "statement" {
		return r.builtin(s, name)
	}
	return r.macroIn(s, name, r.Package("dbt"))
}

// override returns the project's version of a macro that a package dispatches, or nil.
func (r *run) override(s *state, namespace, name string) value {
	for _, pkg := range r.searchOrder(namespace) {
		if pkg.Name == namespace {
			break
		}
		if v := r.implementation(s, name, pkg); v != nil {
			return v
		}
	}
	return nil
}

// searchOrder lists the packages in which dispatch looks for the macros of a namespace.
func (c *Compiler) searchOrder(namespace string) (packages []*reader.Package) {
	names := []string{c.Packages[0].Name, namespace}
	for _, rule := range (reader.Entry{Dict: c.Packages[0].Settings}).List("dispatch") {
		if order := reader.Texts(rule.Get("search_order")); rule.Text("macro_namespace") == namespace && len(order) > 0 {
			names = order
			break
		}
	}
	for _, name := range names {
		if pkg := cmp.Or(c.Package(name), ownPackages()[name]); pkg != nil {
			packages = append(packages, pkg)
		}
	}
	return packages
}

// implementation returns a package's version of a dispatched macro for this adapter, or nil.
func (r *run) implementation(s *state, name string, pkg *reader.Package) value {
	for _, prefix := range r.prefixes() {
		if v := r.macroIn(s, prefix+"__"+name, pkg); v != nil {
			return v
		}
	}
	return nil
}

// prefixes lists what dispatch puts before a macro's name, in the order in which it looks.
func (c *Compiler) prefixes() []string {
	return []string{c.opts.Adapter, parentAdapter(c.opts.Adapter), "default"}
}

func parentAdapter(adapter string) string {
	switch adapter {
	case "redshift":
		return "postgres"
	case "databricks":
		return "spark"
	case "sqlserver", "synapse":
		return "fabric"
	}
	return adapter
}

func (r *run) dispatch(s *state, a args) value {
	name := text(a.Get(0, "macro_name"))
	namespace := text(a.Get(1, "macro_namespace"))
	if v := r.dispatched(s, namespace, name); v != nil {
		return v
	}
	if v := r.macroIn(s, name, ownPackages()[namespace], ownPackages()["dbt"]); v != nil {
		return v
	}
	if v := r.implementation(s, name, r.Package("dbt")); v != nil {
		return v
	}
	s.Fail("no package has a version of the macro %s for %s", name, r.opts.Adapter)
	return nil
}

// dispatched returns the version of a macro that the project or a package has, or nil.
func (r *run) dispatched(s *state, namespace, name string) value {
	packages := r.searchOrder(namespace)
	if r.Package(namespace) == nil && ownPackages()[namespace] == nil && len(packages) < 2 {
		for _, prefix := range r.prefixes() { // without a package, it is the prefix that goes first
			if v := r.macroIn(s, prefix+"__"+name, r.pkg, r.Packages[0]); v != nil {
				return v
			}
		}
	}
	for _, pkg := range packages {
		if pkg.Name == "dbt" {
			break
		}
		if v := r.implementation(s, name, pkg); v != nil {
			return v
		}
	}
	return nil
}
