// Package reader reads what a dbt project's files and artifacts say. It renders nothing.
package reader

import (
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/frontend"
	"github.com/govlint/govlint/internal/frontend/jinja"
)

// ProjectFile is the file that makes a folder a dbt project.
const ProjectFile = "dbt_project.yml"

// A Project is a root package and those that it installs.
type Project struct {
	Tool Tool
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
	PackageList *source.File
	// Adapter is the warehouse type that the manifest or a list of Python requirements names.
	Adapter string
	// Artifacts names the manifest and the catalog, where they were used.
	Artifacts []string
	// Faults are about files that could not be read, whose meta and tags may therefore be lost.
	Faults   []*frontend.Fault
	Warnings []*source.Error
	Listing  Listing

	// folders and files are those that the tool owns.
	folders []string
	files   map[string]bool
	// ids counts the defined nodes that ask for each id.
	ids map[string]int
}

// A Package is a folder with a dbt_project.yml.
type Package struct {
	Name, Dir string
	File      *source.File
	Settings  *jinja.Dict
	Macros    map[string]*Macro
	// Installed is set on a package that the user does not edit here.
	Installed bool
	// FromManifest is set when only the manifest knows the package, so that its vars are not known.
	FromManifest bool
	// Approximate is set on govlint's own stand-in for a package.
	Approximate bool
}

// Options says where the files are that are not the project's own.
type Options struct {
	// Dir is the project's folder, if that is not the root of the file system.
	Dir string
	// Manifest is the path of a manifest that must exist, in place of the one in the target folder.
	Manifest string
	// ManifestFS, if not nil, holds Manifest and the catalog.json beside it.
	ManifestFS fs.FS
	// Folders are those outside the project in which dbt_project.yml may name paths.
	Folders []string
	// Shared may be nil.
	Shared *SharedFiles
	// Only, if not nil, picks the files that are read.
	Only *Selection
}

// Present reports whether a folder holds a dbt project.
func Present(fsys fs.FS, dir string) bool {
	if fsys == nil {
		return false
	}
	_, err := fs.Stat(fsys, path.Join(dir, ProjectFile))
	return err == nil
}

type reader struct {
	fsys    fs.FS
	dir     string
	allowed []string // Options.Folders
	shared  *SharedFiles
	only    *Selection
	// chosen are the files that only picks.
	chosen []ListedFile
	*Project
}

// Read reads the project in a folder of fsys or, if there is none, the manifest alone.
func Read(fsys fs.FS, opts Options) (*Project, error) {
	r := &reader{fsys: fsys, dir: path.Clean(opts.Dir), allowed: opts.Folders, shared: opts.Shared, only: opts.Only, Project: &Project{Tool: DBT}}
	if r.only != nil {
		r.chosen = r.only.chosen()
	}
	if Present(fsys, r.dir) {
		root, err := r.openPackage(r.dir)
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
	return p.files[name] ||
		slices.ContainsFunc(p.folders, func(folder string) bool { return folder == "." || strings.HasPrefix(name, folder+"/") })
}

func (r *reader) readFile(name string, limit int64) (*source.File, error) {
	text, err := source.ReadFile(r.fsys, name, limit)
	return &source.File{Path: name, Text: text}, err
}
