// Package reader reads what a dbt project's files and artifacts say. It renders nothing.
package reader

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/frontend/jinja"
)

// ProjectFile is the file that makes a folder a dbt project.
const ProjectFile = "dbt_project.yml"

// A Project is a root package and those that it installs.
type Project struct {
	// Packages has the root first.
	Packages  []*Package
	Nodes     []*Node
	Exposures []*Exposure
	// SemanticModels serve models to the users of dbt's semantic layer.
	SemanticModels []*Exposure
	// Strays are the entries of property files that describe no file.
	Strays []Stray
	// Missing names the packages that are asked for and not installed.
	Missing []string
	// PackageList is the file that asks for packages, or nil.
	PackageList *File
	// Adapter is the warehouse type that the manifest or a list of Python requirements names.
	Adapter string
	// Artifacts names the manifest and the catalog, where they were used.
	Artifacts []string
	// Faults are about files that could not be read, whose marks may therefore be lost.
	Faults   []*Fault
	Warnings []*source.Error

	folders, functions []string
}

// A Package is a folder with a dbt_project.yml.
type Package struct {
	Name, Dir string
	File      *File
	Settings  *jinja.Dict
	Macros    map[string]*Macro
	// Installed is set on a package that the user does not edit here.
	Installed bool
	// FromManifest is set when only the manifest knows the package, so that its vars are not known.
	FromManifest bool
}

// A File is a text and its path from the project's root.
type File struct {
	Path, Text string
}

// A Place is a range of a file.
type Place struct {
	File *File
	jinja.Span
}

// Find returns the place of the first whole word that equals word, or else the start of the file.
func (f *File) Find(word string) Place {
	if f == nil {
		return Place{}
	}
	for from := 0; word != ""; {
		i := strings.Index(f.Text[from:], word)
		if i < 0 {
			break
		}
		start, end := from+i, from+i+len(word)
		if (start == 0 || !IsWordByte(f.Text[start-1])) && (end == len(f.Text) || !IsWordByte(f.Text[end])) {
			return Place{f, jinja.Span{Start: start, End: end}}
		}
		from = end
	}
	return Place{File: f}
}

// IsWordByte reports whether c can be part of an unquoted name.
func IsWordByte(c byte) bool {
	return c == '_' || c|0x20 >= 'a' && c|0x20 <= 'z' || c >= '0' && c <= '9' || c >= 0x80
}

// Position returns where the place starts.
func (p Place) Position() source.Position {
	if p.File == nil {
		return source.Position{}
	}
	line, column := source.NewLines(p.File.Text[:p.Start]).Locate(p.Start)
	return source.Position{Path: p.File.Path, Line: line, Column: column}
}

// A Fault is a reason why something could not be analysed.
type Fault struct {
	// Rule is "unparsed-sql", "unresolved-name" or "opaque-sql".
	Rule          string
	Message, Help string
	At            Place
	// AnyTable is set when the code reads a table whose name could be any.
	AnyTable bool
	// AnyColumn is set when it reads a column whose name is not wholly known.
	AnyColumn bool
	// Raised is set when the code stops itself, so that dbt builds nothing either.
	Raised bool
}

func newFault(rule, message, help string, at Place) *Fault {
	return &Fault{Rule: rule, Message: message, Help: help, At: at}
}

// A Macro is a macro's text, parsed on first use.
type Macro struct {
	File   *File
	Text   string
	Parsed func() (*jinja.Macro, error)
}

// AddMacros adds the macros, generic tests and materializations that a file defines.
func (p *Package) AddMacros(file *File) {
	p.addBlocks(file, "macro", "")
	if strings.Contains(file.Text, "endtest") {
		p.addBlocks(file, "test", "test_")
	}
	if strings.Contains(file.Text, "endmaterialization") {
		for _, b := range jinja.Blocks(file.Text, "materialization") {
			adapter := "default"
			if named := adapterArgument().FindStringSubmatch(file.Text[b.Whole.Start:b.Body.Start]); named != nil {
				adapter = named[1]
			}
			p.addBlock(file, b, MaterializationName(b.Name, adapter))
		}
	}
}

var adapterArgument = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\badapter\s*=\s*['"](\w+)`) })

// MaterializationName returns the name that a materialization has among the macros.
func MaterializationName(name, adapter string) string {
	return "materialization_" + name + "_" + adapter
}

func (p *Package) addBlocks(file *File, tag, prefix string) {
	for _, b := range jinja.Blocks(file.Text, tag) {
		p.addBlock(file, b, prefix+b.Name)
	}
}

func (p *Package) addBlock(file *File, b jinja.Block, name string) {
	text := file.Text[b.Whole.Start:b.Whole.End]
	p.Macros[name] = &Macro{file, text, sync.OnceValues(func() (*jinja.Macro, error) {
		m, err := jinja.ParseMacro(text)
		if err == nil {
			m.Package = p.Name
		}
		return m, err
	})}
}

// A Kind is a type of node, in dbt's word.
type Kind string

// The kinds. A Table is one that SQL names without ref or source, and an Export one that a saved query writes.
const (
	Model     Kind = "model"
	Seed      Kind = "seed"
	Snapshot  Kind = "snapshot"
	Source    Kind = "source"
	Operation Kind = "operation"
	Test      Kind = "test"
	Table     Kind = "table"
	Export    Kind = "export"
)

// A Node is a model, seed, snapshot, source table, on-run hook or data test, as written.
type Node struct {
	Kind     Kind
	ID, Name string
	Package  *Package
	// FQN is the path through dbt_project.yml's configs.
	FQN []string
	// Version is empty unless the model has versions. Latest is set on the one that a plain ref means.
	Version string
	Latest  bool
	// At is where the node is defined: for a model or a snapshot block, its code.
	At     Place
	Python bool
	// Query is the template of a node that has no SQL of its own.
	Query string
	// Generic is set on a test that has no file of its own.
	Generic *Generic
	// Entry is the node's YAML, and Parent that of its source or its unversioned model.
	Entry, Parent Entry
	Docs          []Entry // the YAML of its columns
	// Listed are the columns in the catalog or, for a seed, in the header.
	Listed []Column
	// Built is the manifest's record, or nil.
	Built *Built
	Fault *Fault
}

// A Column is a name and a type, which may be empty.
type Column struct {
	Name, Type string
	// These are set where the spelling is the warehouse's own, letter case included.
	ExactName, ExactType bool
}

// Rename gives a source table other names.
func (n *Node) Rename(source, table string) {
	n.Name = table
	n.ID = "source." + n.Package.Name + "." + source + "." + table
	n.FQN = slices.Concat(n.FQN[:len(n.FQN)-2], []string{source, table})
	n.Parent = n.Parent.With("name", source)
}

// An Exposure is a use of models outside the warehouse.
type Exposure struct {
	Entry
	Package *Package
	// Needs holds unique ids, when the exposure comes from a manifest.
	Needs []string
}

// A Stray is the YAML of a model, seed or snapshot that has no file.
type Stray struct {
	Entry
	Package *Package
}

// Options says where the files are that are not the project's own.
type Options struct {
	// Manifest is the path of a manifest that must exist, in place of the one in the target folder.
	Manifest string
	// ManifestFS, if not nil, holds Manifest and the catalog.json beside it.
	ManifestFS fs.FS
	// Folders are those outside the project in which dbt_project.yml may name paths.
	Folders []string
}

// Present reports whether fsys holds a dbt project.
func Present(fsys fs.FS) bool {
	if fsys == nil {
		return false
	}
	_, err := fs.Stat(fsys, ProjectFile)
	return err == nil
}

type reader struct {
	fsys    fs.FS
	allowed []string // Options.Folders
	*Project
}

// Read reads the project at the root of fsys or, if there is none, the manifest alone.
func Read(fsys fs.FS, opts Options) (*Project, error) {
	r := &reader{fsys, opts.Folders, &Project{}}
	if Present(fsys) {
		root, err := r.openPackage(".")
		if err != nil {
			return nil, err
		}
		r.Packages = []*Package{root}
		r.readVars(root)
		r.findPackages(root)
		r.readContents()
	} else if opts.Manifest == "" {
		return nil, fmt.Errorf("there is no %s here; name the project with --project, or a manifest with --manifest", ProjectFile)
	}
	if err := r.readArtifacts(opts); err != nil {
		return nil, err
	}
	if r.Adapter == "" {
		r.Adapter = r.requiredAdapter()
	}
	slices.SortStableFunc(r.Nodes, func(a, b *Node) int { return strings.Compare(a.ID, b.ID) })
	return r.Project, nil
}

// Package finds a package by name.
func (p *Project) Package(name string) *Package {
	for _, pkg := range p.Packages {
		if pkg.Name == name {
			return pkg
		}
	}
	return nil
}

// Owns reports whether a file is in one of the folders that dbt reads or writes, and so is not plain SQL.
func (p *Project) Owns(name string) bool {
	return slices.Contains(p.functions, name) || slices.ContainsFunc(p.folders, func(folder string) bool { return folder == "." || strings.HasPrefix(name, folder+"/") })
}

func (r *reader) readFile(name string, limit int64) (*File, error) {
	text, err := source.ReadFile(r.fsys, name, limit)
	return &File{name, text}, err
}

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
	file, err := r.readFile("vars.yml", source.MaxYAML)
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
		return slashed(text)
	}
	return fallback
}

func slashed(name string) string { return path.Clean(strings.ReplaceAll(name, `\`, "/")) }

// findPackages opens the local packages that are asked for, and then all that are installed.
func (r *reader) findPackages(root *Package) {
	var wanted []string
	for i := 0; i < len(r.Packages); i++ { //nolint:intrange // local packages are appended on the way
		wanted = append(wanted, r.readPackageList(r.Packages[i])...)
	}
	installed := 0
	if dir := root.setting("packages-install-path", "dbt_packages"); fs.ValidPath(dir) {
		entries, _ := fs.ReadDir(r.fsys, dir) // a fresh clone has none
		for _, e := range entries {
			if pkg := r.addPackage(path.Join(dir, e.Name())); pkg != nil {
				pkg.Installed = true
				installed++
			}
		}
	}
	if slices.Sort(wanted); installed == 0 {
		r.Missing = slices.Compact(wanted)
	}
}

func (r *reader) addPackage(dir string) *Package {
	pkg, err := r.openPackage(dir)
	if broken, ok := errors.AsType[*source.Error](err); ok {
		r.Faults = append(r.Faults, newFault("unparsed-sql", broken.Message, "mend the file, or run dbt deps again", Place{File: &File{Path: broken.Path}}))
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
			if local := slashed(e.Text("local")); local == "." {
				wanted = append(wanted, strings.TrimSuffix(path.Base(e.Text("package")+e.Text("git")+e.Text("private")), ".git"))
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
		file, err := r.readFile(name, 1<<20)
		if err != nil {
			continue
		}
		for _, adapter := range strings.Fields("postgres snowflake bigquery databricks spark redshift duckdb trino athena sqlserver fabric synapse mysql") {
			if strings.Contains(file.Text, "dbt-"+adapter) && !slices.Contains(found, adapter) {
				found = append(found, adapter)
			}
		}
	}
	if len(found) != 1 {
		return ""
	}
	return found[0]
}
