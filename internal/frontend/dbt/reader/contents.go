package reader

import (
	"path"
	"strings"

	"github.com/govlint/govlint/internal/base/collector"
	"github.com/govlint/govlint/internal/base/parallel"
	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/frontend"
	"github.com/govlint/govlint/internal/frontend/jinja"
	"github.com/govlint/govlint/internal/govern/rule"
)

// A packageFile is a file in one of a package's folders of models, seeds, macros and so on.
type packageFile struct {
	pkg      *Package
	kind     Kind
	relative string // to that folder
	loadedFile

	jinjaEndings bool
	// unwanted are the parts of it that need not be parsed.
	unwanted []source.Span
}

// name returns the file's name, less a Jinja ending where the project allows one.
func (f *packageFile) name() string {
	name := path.Base(f.relative)
	if ext := path.Ext(name); f.jinjaEndings && (ext == ".j2" || ext == ".jinja" || ext == ".jinja2") {
		return strings.TrimSuffix(name, ext)
	}
	return name
}

func (f *packageFile) ext() string  { return strings.ToLower(path.Ext(f.name())) }
func (f *packageFile) isYAML() bool { return f.ext() == ".yml" || f.ext() == ".yaml" }

func (f *packageFile) stem() string { return strings.TrimSuffix(f.name(), path.Ext(f.name())) }
func (f *packageFile) wholeFile() source.Range {
	return source.Range{File: f.file, Span: source.Span{End: len(f.file.Text)}}
}

// definesTests reports whether a file in a folder of tests holds generic ones.
func (f *packageFile) definesTests() bool { return strings.HasPrefix(f.relative, "generic/") }

func (f *packageFile) wanted() bool {
	switch f.ext() {
	case ".sql":
		return f.kind != Seed && (f.kind != Analysis || !f.pkg.Installed) && (f.kind != Test || !strings.HasPrefix(f.relative, "fixtures/"))
	case ".py":
		return f.kind == Model
	case ".csv":
		return f.kind == Seed
	}
	return f.isYAML()
}

func (r *reader) readContents() {
	var files []*packageFile
	for _, pkg := range r.Packages {
		files = append(files, r.listFiles(pkg)...)
		for _, folder := range pkg.allFolders() {
			r.folders = append(r.folders, path.Join(pkg.Dir, folder))
		}
	}
	const many = 300
	if len(files) > many {
		collector.Building()
	}
	parallel.Each(len(files), func(i int) {
		if f := files[i]; f.fault == nil {
			f.loadedFile = r.shared.load(f, func() loadedFile { return r.load(f) })
		}
	})
	for _, f := range files {
		r.define(f)
	}
	r.applyProperties(files)
	r.addTests(files)
	r.addSemanticLayer(files)
	r.findFunctions(files)
	r.list(files)
	for _, pkg := range r.Packages {
		r.addOperations(pkg)
	}
}

func unreadable(file *source.File, err error) *frontend.Fault {
	message := "the file cannot be read: " + err.Error()
	return newFault(rule.UnparsedSQL, message, "make it readable, or list it in .dbtignore", source.Range{File: file})
}

func (r *reader) load(f *packageFile) loadedFile {
	var err error
	if f.ext() == ".csv" {
		f.file.Text, err = readHeader(r.fsys, f.file.Path)
	} else {
		f.file.Text, err = source.ReadFile(r.fsys, f.file.Path, source.MaxYAML)
	}
	if err != nil {
		f.fault = unreadable(f.file, err)
	} else if f.isYAML() {
		f.yaml, f.sections, f.fault = parseProperties(f.file, f.unwanted)
	}
	f.stores = mentionsStoreFailures(f.file)
	return f.loadedFile
}

// define adds what a file of code or data defines.
func (r *reader) define(f *packageFile) {
	name := f.stem()
	switch {
	case f.kind == functions: // before dbt 1.11, a folder of this name may be another tool's
	case f.fault != nil && (f.isYAML() || f.kind == macros || f.kind == Snapshot):
		r.Faults = append(r.Faults, f.fault)
	case f.isYAML(), f.kind == Analysis && f.fault == nil && strings.TrimSpace(f.file.Text) == "":
	case f.kind == macros:
		f.pkg.AddMacros(f.file)
	case f.kind == Test:
		if f.definesTests() {
			f.pkg.addBlocks(f.file, "test", "test_")
		}
	case f.kind == Snapshot:
		for _, b := range jinja.Blocks(f.file.Text, "snapshot") {
			r.addNode(f, Snapshot, source.Range{File: f.file, Span: b.Body}, name, b.Name)
		}
	default:
		n := r.addNode(f, f.kind, f.wholeFile(), name)
		n.Python = f.ext() == ".py"
		n.Fault = f.fault
	}
}

// addNode adds a node whose name is the last of names.
func (r *reader) addNode(f *packageFile, kind Kind, at source.Range, names ...string) *Node {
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
func (r *reader) findFunctions(files []*packageFile) {
	declared := map[string]bool{}
	for _, f := range files {
		for _, e := range f.yaml.List("functions") {
			declared[e.Text("name")] = true
		}
	}
	for _, f := range files {
		if f.kind == functions && f.ext() == ".sql" && f.fault == nil && declared[f.stem()] {
			body := &source.File{Text: strings.ToLower(f.file.Text)}
			if body.Find("from").End == 0 && body.Find("table").End == 0 && !strings.Contains(body.Text, "{") {
				r.Own(f.file.Path)
			}
		}
	}
}
