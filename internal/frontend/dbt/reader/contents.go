package reader

import (
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/base/parallel"
	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/frontend/jinja"
)

// FusionPackages is the folder into which dbt's Fusion engine unpacks its own macros.
const FusionPackages = "dbt_internal_packages"

// A found file is one in a package's folders of some kind of node, or of macros.
type found struct {
	pkg      *Package
	kind     Kind
	relative string // to that folder
	file     *File
	yaml     Entry
	fault    *Fault

	jinjaEndings bool
}

// The folders of these kinds give no nodes, but dbt reads the YAML in them too.
const (
	macros    Kind = "macro"
	analyses  Kind = "analysis"
	functions Kind = "function"
)

// name returns the file's name, less a Jinja ending where the project allows one.
func (f *found) name() string {
	name := path.Base(f.relative)
	if ext := path.Ext(name); f.jinjaEndings && (ext == ".j2" || ext == ".jinja" || ext == ".jinja2") {
		return strings.TrimSuffix(name, ext)
	}
	return name
}

func (f *found) ext() string  { return strings.ToLower(path.Ext(f.name())) }
func (f *found) isYAML() bool { return f.ext() == ".yml" || f.ext() == ".yaml" }

func (f *found) stem() string { return strings.TrimSuffix(f.name(), path.Ext(f.name())) }
func (f *found) whole() Place { return Place{f.file, jinja.Span{End: len(f.file.Text)}} }

// definesTests reports whether a file in a folder of tests holds generic ones.
func (f *found) definesTests() bool { return strings.HasPrefix(f.relative, "generic/") }

func (f *found) wanted() bool {
	switch f.ext() {
	case ".sql":
		return f.kind != Seed && f.kind != analyses && (f.kind != Test || !strings.HasPrefix(f.relative, "fixtures/"))
	case ".py":
		return f.kind == Model
	case ".csv":
		return f.kind == Seed
	}
	return f.isYAML()
}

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
	case analyses:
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
		folders[i] = slashed(folder)
	}
	return folders
}

func (r *reader) readContents() {
	var files []*found
	for _, pkg := range r.Packages {
		files = append(files, r.list(pkg)...)
		for _, folder := range pkg.allFolders() {
			r.folders = append(r.folders, path.Join(pkg.Dir, folder))
		}
	}
	parallel.Each(len(files), func(i int) {
		if files[i].fault == nil {
			r.load(files[i])
		}
	})
	for _, f := range files {
		r.define(f)
	}
	r.describe(files)
	r.addTests(files)
	r.addSemanticLayer(files)
	r.findFunctions(files)
	for _, pkg := range r.Packages {
		r.addOperations(pkg)
	}
}

func (r *reader) list(pkg *Package) []*found {
	var files []*found
	jinjaEndings := Entry{Dict: r.Packages[0].Settings}.Map("flags").Get("allow_jinja_file_extensions") == true
	ignored, seen := r.ignoreList(pkg), map[string]bool{}
	for _, kind := range []Kind{Model, Snapshot, Seed, macros, Test, analyses, functions} {
		for _, folder := range pkg.foldersOf(kind) {
			dir := path.Join(pkg.Dir, folder)
			if why, help := r.refuse(pkg, folder); why != "" {
				message := fmt.Sprintf("the folder %q %s, and was not read", folder, why)
				if kind == Test || kind == analyses || kind == functions { // no model is in it
					r.warn(pkg.File.Path, "%s; %s", message, help)
				} else {
					r.Faults = append(r.Faults, newFault("opaque-sql", message, help, pkg.File.Find(folder)))
				}
				continue
			}
			_ = fs.WalkDir(r.fsys, dir, func(name string, d fs.DirEntry, err error) error { // it returns no error of its own
				if err != nil && !errors.Is(err, fs.ErrNotExist) {
					r.Faults = append(r.Faults, unreadable(&File{Path: name}, err))
				}
				if d == nil || d.IsDir() || strings.ContainsAny(d.Name()[:1], ".#~") {
					return nil
				}
				f := &found{pkg: pkg, kind: kind, relative: strings.TrimPrefix(name, dir+"/"), file: &File{Path: name}, jinjaEndings: jinjaEndings}
				if !f.wanted() || ignored(path.Join(folder, f.relative)) || seen[name] && kind != macros {
					return nil
				}
				if !d.Type().IsRegular() && (d.Type() != fs.ModeSymlink || r.escapes(pkg, name)) {
					f.fault = unreadable(f.file, errors.New("it is not a file inside the project"))
				}
				seen[name], files = true, append(files, f)
				return nil
			})
		}
	}
	return files
}

// refuse says why one of a package's folders is not read, and the cure. Both are empty if it is read.
func (r *reader) refuse(pkg *Package, folder string) (why, help string) {
	dir := path.Join(pkg.Dir, folder)
	allows := func(allowed string) bool {
		rest, ok := strings.CutPrefix(dir+"/.", slashed(allowed)+"/")
		return ok && fs.ValidPath(path.Clean(rest))
	}
	switch {
	case strings.Contains(folder, "{"):
		return "is computed", "write its name out"
	case path.IsAbs(folder) || r.escapes(pkg, dir) || pkg.Installed && !fs.ValidPath(folder):
		return "is outside the project", "name a folder inside the project, or make it a local package"
	case !fs.ValidPath(folder) && !slices.ContainsFunc(r.allowed, allows):
		return "is outside the project", "to have it read, list " + dir + " under dbt.folders in govlint.yaml"
	}
	return "", ""
}

// escapes reports whether name is a link that leads out of the package.
func (r *reader) escapes(pkg *Package, name string) bool {
	for range 16 {
		target, err := fs.ReadLink(r.fsys, name)
		if err != nil {
			return false
		}
		inside := path.Join(path.Dir(strings.TrimPrefix(name, pkg.Dir+"/")), slashed(target))
		if path.IsAbs(slashed(target)) || strings.Contains(target, ":") || !fs.ValidPath(inside) {
			return true
		}
		name = path.Join(pkg.Dir, inside)
	}
	return true
}

func unreadable(file *File, err error) *Fault {
	return newFault("unparsed-sql", "the file cannot be read: "+err.Error(), "make it readable, or list it in .dbtignore", Place{File: file})
}

func (r *reader) load(f *found) {
	var err error
	if f.ext() == ".csv" {
		f.file.Text, err = r.readHead(f.file.Path)
	} else {
		f.file.Text, err = source.ReadFile(r.fsys, f.file.Path, source.MaxYAML)
	}
	if err != nil {
		f.fault = unreadable(f.file, err)
	} else if f.isYAML() {
		f.yaml, f.fault = parseYAML(f.file)
	}
}

// readHead returns a seed's header. Its rows are data, which govlint has no business keeping.
func (r *reader) readHead(name string) (string, error) {
	f, err := r.fsys.Open(name)
	if err != nil {
		return "", err
	}
	defer f.Close()
	const longest = 64 << 10
	text, err := source.Read(io.LimitReader(f, longest), longest)
	text = strings.TrimLeft(text, "\r\n")
	for i, quoted := 0, false; i < len(text); i++ {
		if quoted = quoted != (text[i] == '"'); !quoted && (text[i] == '\n' || text[i] == '\r') {
			return strings.Clone(text[:i]), err
		}
	}
	return text, err
}

// Header returns a seed's columns.
func (n *Node) Header(delimiter string) []Column {
	r := csv.NewReader(strings.NewReader(n.At.File.Text))
	r.Comma, r.LazyQuotes = []rune(cmp.Or(delimiter, ","))[0], true
	names, _ := r.Read() // without a header, the seed's columns are open
	// So they are under a title, or another delimiter: a name that is then not found would end a value's trail.
	if slices.Contains(names, "") || len(names) == 1 && strings.ContainsAny(strings.TrimSpace(names[0]), " \t;|=:`#") {
		return nil
	}
	columns := make([]Column, len(names))
	for i, name := range names {
		columns[i].Name = strings.TrimSpace(name)
	}
	return columns
}

// define adds what a file of code or data defines.
func (r *reader) define(f *found) {
	name := f.stem()
	switch {
	case f.kind == functions: // before dbt 1.11, a folder of this name may be another tool's
	case f.fault != nil && (f.isYAML() || f.kind == macros || f.kind == Snapshot):
		r.Faults = append(r.Faults, f.fault)
	case f.isYAML():
	case f.kind == macros:
		f.pkg.AddMacros(f.file)
	case f.kind == Test:
		if f.definesTests() {
			f.pkg.addBlocks(f.file, "test", "test_")
		}
	case f.kind == Snapshot:
		for _, b := range jinja.Blocks(f.file.Text, "snapshot") {
			r.addNode(f, Snapshot, Place{f.file, b.Body}, name, b.Name)
		}
	default:
		n := r.addNode(f, f.kind, f.whole(), name)
		n.Python, n.Fault = f.ext() == ".py", f.fault
	}
}

// addNode adds a node whose name is the last of names.
func (r *reader) addNode(f *found, kind Kind, at Place, names ...string) *Node {
	n := &Node{Kind: kind, Name: names[len(names)-1], Package: f.pkg, At: at, FQN: []string{f.pkg.Name}}
	if dir := path.Dir(f.relative); dir != "." {
		n.FQN = append(n.FQN, strings.Split(dir, "/")...)
	}
	n.FQN = append(n.FQN, names...)
	n.ID = string(kind) + "." + f.pkg.Name + "." + n.Name
	r.Nodes = append(r.Nodes, n)
	return n
}

func (r *reader) addOperations(pkg *Package) {
	for _, key := range []string{"on-run-start", "on-run-end"} {
		if hooks := pkg.Settings.Get(key); hooks != nil {
			name := pkg.Name + "-" + key
			r.Nodes = append(r.Nodes, &Node{
				Kind: Operation, ID: "operation." + pkg.Name + "." + name, Name: name, Package: pkg, At: pkg.File.Find(key),
				Entry: Entry{Dict: jinja.NewDict("config", jinja.NewDict("post-hook", hooks))},
			})
		}
	}
}

// findFunctions notes the bodies of declared functions that can read no table. They are
// expressions over their arguments, and would not pass as plain SQL.
func (r *reader) findFunctions(files []*found) {
	declared := map[string]bool{}
	for _, f := range files {
		for _, e := range f.yaml.List("functions") {
			declared[e.Text("name")] = true
		}
	}
	for _, f := range files {
		if f.kind == functions && f.ext() == ".sql" && f.fault == nil && declared[f.stem()] {
			body := &File{Text: strings.ToLower(f.file.Text)}
			if body.Find("from").End == 0 && body.Find("table").End == 0 && !strings.Contains(body.Text, "{") {
				r.functions = append(r.functions, f.file.Path)
			}
		}
	}
}
