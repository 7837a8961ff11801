package reader

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/govern/rule"
)

// FusionPackages is the folder into which dbt's Fusion engine unpacks its own macros.
const FusionPackages = "dbt_internal_packages"

// The folders of these kinds give no nodes, but dbt reads the YAML in them too.
const (
	macros    Kind = "macro"
	functions Kind = "function"
)

// allFolders returns the folders that dbt's own files are in, relative to the package.
func (p *Package) allFolders() []string {
	folders := p.folders("analysis-paths", "analyses", "analysis")
	for _, kind := range []Kind{Model, Seed, Snapshot, macros, Test} {
		folders = append(folders, p.foldersOf(kind)...)
	}
	return append(folders, p.setting("target-path", "target"), p.setting("packages-install-path", "dbt_packages"), FusionPackages)
}

func (p *Package) foldersOf(kind Kind) []string {
	fallback := []string{string(kind) + "s"}
	switch kind {
	case Analysis:
		fallback = []string{"analyses"}
	case Model: // this key and the next are from before dbt 1.0
		fallback = p.folders("source-paths", fallback...)
	case Seed:
		fallback = p.folders("data-paths", fallback...)
	}
	return p.folders(string(kind)+"-paths", fallback...)
}

func (p *Package) folders(key string, fallback ...string) []string {
	if p.Settings.Get(key) == nil {
		return fallback
	}
	folders := Texts(p.Settings.Get(key))
	for i, folder := range folders {
		folders[i] = cleanPath(folder)
	}
	return folders
}

// listFiles returns the files of a package that dbt would read.
func (r *reader) listFiles(pkg *Package) []*packageFile {
	var files []*packageFile
	jinjaEndings := Entry{Dict: r.Packages[0].Settings}.Map("flags").Get("allow_jinja_file_extensions") == true
	ignored := r.ignoreList(pkg)
	seen := map[string]bool{}
	for _, kind := range []Kind{Model, Snapshot, Seed, macros, Test, Analysis, functions} {
		for _, folder := range pkg.foldersOf(kind) {
			if why, help := r.whyUnread(pkg, folder); why != "" {
				r.reportUnread(pkg, kind, folder, why, help)
				continue
			}
			dir := path.Join(pkg.Dir, folder)
			r.walk(dir, func(name string, mode fs.FileMode, unwanted []source.Span) {
				f := &packageFile{
					pkg:          pkg,
					kind:         kind,
					relative:     strings.TrimPrefix(name, dir+"/"),
					loadedFile:   loadedFile{file: &source.File{Path: name}},
					jinjaEndings: jinjaEndings,
					unwanted:     unwanted,
				}
				if !f.wanted() || ignored(path.Join(folder, f.relative)) || (seen[name] && kind != macros) {
					return
				}
				if !mode.IsRegular() && (mode != fs.ModeSymlink || r.escapes(pkg, name)) {
					f.fault = unreadable(f.file, errors.New("it is not a file inside the project"))
				}
				seen[name] = true
				files = append(files, f)
			})
		}
	}
	return files
}

// walk visits the files under dir, but for hidden ones and editors' backups. What cannot be listed becomes a fault.
func (r *reader) walk(dir string, visit func(name string, mode fs.FileMode, unwanted []source.Span)) {
	if r.only != nil {
		for _, file := range r.chosen {
			if dir == "." || strings.HasPrefix(file.Path, dir+"/") {
				visit(file.Path, 0, r.only.unwanted(file))
			}
		}
		return
	}
	// WalkDir returns only the callback's errors, and there are none.
	_ = fs.WalkDir(r.fsys, dir, func(name string, d fs.DirEntry, err error) error {
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			r.Faults = append(r.Faults, unreadable(&source.File{Path: name}, err))
		}
		if d != nil && !d.IsDir() && !strings.ContainsAny(d.Name()[:1], ".#~") {
			visit(name, d.Type(), nil)
		}
		return nil
	})
}

// reportUnread makes a fault of a folder that is not read, or only a warning if it can hold no model.
func (r *reader) reportUnread(pkg *Package, kind Kind, folder, why, help string) {
	message := fmt.Sprintf("the folder %q %s, and was not read", folder, why)
	if kind == Test || kind == Analysis || kind == functions {
		r.warn(pkg.File.Path, "%s; %s", message, help)
		return
	}
	r.Faults = append(r.Faults, newFault(rule.OpaqueSQL, message, help, pkg.File.Find(folder)))
}

// whyUnread says why one of a package's folders is not read, and what to do about it. Both are empty if it is read.
func (r *reader) whyUnread(pkg *Package, folder string) (why, help string) {
	dir := path.Join(pkg.Dir, folder)
	allows := func(allowed string) bool {
		rest, ok := strings.CutPrefix(dir+"/.", cleanPath(allowed)+"/")
		return ok && fs.ValidPath(path.Clean(rest))
	}
	switch {
	case strings.Contains(folder, "{"):
		return "is computed", "write its name out"
	case path.IsAbs(folder) || r.escapes(pkg, dir) || (pkg.Installed && !fs.ValidPath(folder)):
		return "is outside the project", "name a folder inside the project, or make it a local package"
	case !fs.ValidPath(folder) && !r.isInsideRoot(dir) && !slices.ContainsFunc(r.allowed, allows):
		return "is outside the project", "to have it read, list " + dir + " under dbt.folders in govlint.yaml"
	}
	return "", ""
}

// escapes reports whether name is a link that leads out of the package.
func (r *reader) escapes(pkg *Package, name string) bool {
	const maxLinks = 16
	for range maxLinks {
		target, err := fs.ReadLink(r.fsys, name)
		if err != nil {
			return false
		}
		inside := path.Join(path.Dir(strings.TrimPrefix(name, pkg.Dir+"/")), cleanPath(target))
		if path.IsAbs(cleanPath(target)) || strings.Contains(target, ":") || !fs.ValidPath(inside) {
			return true
		}
		name = path.Join(pkg.Dir, inside)
	}
	return true
}

// isInsideRoot reports whether a project further down names a folder that is still inside the one being checked.
func (r *reader) isInsideRoot(dir string) bool {
	return r.dir != "." && fs.ValidPath(r.dir) && fs.ValidPath(dir) && !strings.HasPrefix(r.dir+"/", dir+"/") && dir != "."
}
