package reader

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/frontend/jinja"
	"github.com/govlint/govlint/internal/govern/rule"
)

func (r *reader) openPackage(dir string) (*Package, error) {
	file, err := r.readFile(path.Join(dir, ProjectFile), source.MaxYAML)
	if err != nil {
		return nil, err
	}
	doc, fault := parseYAML(file)
	if fault != nil {
		return nil, source.Errorf(fault.At.Position(), "%s", fault.Message)
	}
	name := doc.Text("name")
	if name == "" {
		return nil, source.Errorf(source.Position{Path: file.Path}, "the project has no name")
	}
	return &Package{Name: name, Dir: dir, File: file, Settings: doc.Dict, Macros: map[string]*Macro{}}, nil
}

// readVars takes the root's variables from vars.yml, where dbt allows them in place of dbt_project.yml.
func (r *reader) readVars(root *Package) {
	file, err := r.readFile(path.Join(r.dir, "vars.yml"), source.MaxYAML)
	if errors.Is(err, fs.ErrNotExist) {
		return
	}
	doc, fault := parseYAML(file)
	if err != nil {
		fault = unreadable(file, err)
	}
	// With variables in both, dbt either stops or is too old to read this file.
	if (Entry{Dict: root.Settings}).Map("vars").Len() > 0 {
		return
	}
	if fault != nil {
		r.Faults = append(r.Faults, fault)
	} else if vars := doc.Map("vars").Dict; vars != nil {
		root.Settings = root.Settings.Clone()
		root.Settings.Set("vars", vars)
		jinja.Freeze(root.Settings)
	}
}

// setting returns a path or a name from dbt_project.yml, unless it is computed.
func (p *Package) setting(key, fallback string) string {
	if text, ok := p.Settings.Get(key).(string); ok && !strings.Contains(text, "{") {
		return cleanPath(text)
	}
	return fallback
}

func cleanPath(name string) string { return path.Clean(strings.ReplaceAll(name, `\`, "/")) }

// findPackages opens the local packages that are asked for, and then all that are installed.
func (r *reader) findPackages(root *Package) {
	var wanted []string
	for i := 0; i < len(r.Packages); i++ { //nolint:intrange // local packages are appended on the way
		wanted = append(wanted, r.readPackageList(r.Packages[i])...)
	}
	installed := 0
	if dir := root.setting("packages-install-path", "dbt_packages"); fs.ValidPath(dir) {
		dir = path.Join(r.dir, dir)
		entries, _ := fs.ReadDir(r.fsys, dir) // a fresh clone has none
		for _, e := range entries {
			if pkg := r.addPackage(path.Join(dir, e.Name())); pkg != nil {
				pkg.Installed = true
				installed++
			}
		}
	}
	slices.Sort(wanted)
	if installed == 0 {
		r.Missing = slices.Compact(wanted)
	}
}

func (r *reader) addPackage(dir string) *Package {
	pkg, err := r.openPackage(dir)
	if broken, ok := errors.AsType[*source.Error](err); ok {
		at := source.Range{File: &source.File{Path: broken.Path}}
		r.Faults = append(r.Faults, newFault(rule.UnparsedSQL, broken.Message, "mend the file, or run dbt deps again", at))
	}
	if err != nil || r.Package(pkg.Name) != nil {
		return nil
	}
	r.Packages = append(r.Packages, pkg)
	return pkg
}

// readPackageList opens the local packages that pkg asks for, and returns the names of the others.
func (r *reader) readPackageList(pkg *Package) (wanted []string) {
	for _, name := range []string{"packages.yml", "dependencies.yml"} {
		file, err := r.readFile(path.Join(pkg.Dir, name), source.MaxYAML)
		if err != nil {
			continue
		}
		if r.PackageList == nil {
			r.PackageList = file
		}
		doc, _ := parseYAML(file) // what is installed counts, whatever this file says
		for _, e := range doc.List("packages") {
			if local := cleanPath(e.Text("local")); local == "." {
				address := e.Text("package") + e.Text("git") + e.Text("private") // an entry has one of them
				wanted = append(wanted, strings.TrimSuffix(path.Base(address), ".git"))
			} else if !path.IsAbs(local) {
				r.addPackage(path.Join(pkg.Dir, local))
			}
		}
	}
	return wanted
}

// requiredAdapter returns the one adapter that the project's Python requirements name, if there is just one.
func (r *reader) requiredAdapter() string {
	var found []string
	for _, name := range []string{"requirements.txt", "pyproject.toml", "Pipfile"} {
		file, err := r.readFile(path.Join(r.dir, name), 1<<20)
		if err != nil {
			continue
		}
		var required strings.Builder
		for line := range strings.Lines(strings.ToLower(file.Text)) {
			code, _, _ := strings.Cut(line, "#")
			required.WriteString(strings.ReplaceAll(code, "_", "-") + " ")
		}
		for _, adapter := range strings.Fields("postgres snowflake bigquery databricks spark redshift duckdb trino athena sqlserver fabric synapse mysql") {
			if strings.Contains(required.String(), "dbt-"+adapter) && !slices.Contains(found, adapter) {
				found = append(found, adapter)
			}
		}
	}
	if len(found) != 1 {
		return ""
	}
	return found[0]
}
