// Package sqlmesh reads a SQLMesh project: its models, audits, macros and external models.
//
// It expands SQLMesh's own macros and Jinja, and never runs Python. The models are then described as dbt's nodes are.
package sqlmesh

import (
	"cmp"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/frontend"
	"github.com/govlint/govlint/internal/frontend/dbt/reader"
	"github.com/govlint/govlint/internal/frontend/jinja"
	"github.com/govlint/govlint/internal/govern/rule"
)

const modelsFolder = "models"

// Options describe the run that is imitated.
type Options struct {
	// Vars override the config's variables.
	Vars *jinja.Dict
}

type project struct {
	*reader.Project
	fsys         fs.FS
	dir          string
	config       *config
	fixed        map[string]bool // the variables of Options.Vars
	pythonMacros map[string]*pythonMacro
	audits       []auditOf
	uses         map[string]use // by the audit's name

	naming   sync.Mutex
	standIns map[string]string
}

// Read reads the project in a folder. What cannot be read becomes a fault.
func Read(fsys fs.FS, dir string, opts Options) *reader.Project {
	c := readConfig(fsys, dir)
	p := &project{fsys: fsys, dir: dir, config: c, fixed: map[string]bool{}, uses: map[string]use{}, standIns: map[string]string{}}
	p.Project = reader.NewProject(reader.SQLMesh, cmp.Or(c.name, "sqlmesh"), c.file)
	p.Adapter = dialectNamed(c.dialect)
	if c.err != nil {
		p.fail(c.file, "SQLMesh's config cannot be read: "+c.err.Error(), "mend the file: until then its dialect and variables are lost")
	}
	for name, v := range opts.Vars.All() {
		key := strings.ToLower(jinja.Str(name))
		c.variables[key] = []jinja.Value{v}
		p.fixed[key] = true
	}
	for _, file := range p.files("macros", ".sql") {
		p.Packages[0].AddMacros(file)
	}
	p.pythonMacros = findPythonMacros(p.files("macros", ".py"))
	p.files("metrics", ".sql") // a metric is one expression, which builds nothing
	for _, file := range p.files(modelsFolder, ".sql") {
		p.readModel(file)
	}
	for _, file := range p.files(modelsFolder, ".py") {
		p.readPythonModels(file)
	}
	for _, file := range p.files("audits", ".sql") {
		m := p.newModel(file)
		for _, a := range m.parse().audits {
			p.audits = append(p.audits, auditOf{m, a})
		}
	}
	p.defineAudits()
	p.readExternalModels()
	if statements := p.newModel(c.file).hooks(c.once, nil, source.Span{}); statements != nil {
		p.Define(reader.Operation, source.Range{File: c.file}, &reader.Definition{Identifier: "before_all-after_all", After: statements, Aside: true})
	}
	return p.Project
}

func (p *project) fail(file *source.File, message, help string) {
	p.Faults = append(p.Faults, &frontend.Fault{Rule: rule.UnparsedSQL, Message: message, Help: help, At: source.Range{File: file}})
}

// hasHiddenVariables reports whether the config may set variables that were not read.
func (p *project) hasHiddenVariables() bool { return path.Ext(p.config.file.Path) == ".py" }

// isFixed reports whether no run can change a variable unseen: it was given, or its gateways' values are each tried.
func (p *project) isFixed(name string) bool {
	return p.fixed[name] || len(p.config.variables[name]) > 1
}

// standInFor returns the text for a variable in a name, when its value is not known. It matches any name,
// yet differs from that of another variable, so that @raw.orders is not taken for @clean.orders.
func (p *project) standInFor(name string) string {
	p.naming.Lock()
	defer p.naming.Unlock()
	if p.standIns[name] == "" {
		const longest = 64
		p.standIns[name] = strings.Repeat(jinja.UnknownText, 1+len(p.standIns)%longest)
	}
	return p.standIns[name]
}

// holds reports whether a path lies in the project's folder.
func (p *project) holds(name string) bool {
	rest, ok := strings.CutPrefix(name, p.dir+"/")
	return (ok || p.dir == ".") && fs.ValidPath(rest)
}

// files reads the files of one kind under a folder, but for those that the config ignores, and claims them.
func (p *project) files(folder, extension string) (files []*source.File) {
	root := path.Join(p.dir, folder)
	// WalkDir returns only the callback's errors, and there are none.
	_ = fs.WalkDir(p.fsys, root, func(name string, entry fs.DirEntry, err error) error {
		file := &source.File{Path: name}
		if err == nil {
			relative := folder + strings.TrimPrefix(name, root)
			ignores := func(pattern string) bool { return doublestar.MatchUnvalidated("**/"+pattern, relative) }
			if entry.IsDir() || path.Ext(name) != extension || strings.Contains(relative, "/.") || slices.ContainsFunc(p.config.ignored, ignores) {
				return nil
			}
			p.Own(name)
			file.Text, err = source.ReadFile(p.fsys, name, maxFile)
		}
		if err == nil {
			files = append(files, file)
		} else if name != root || !errors.Is(err, fs.ErrNotExist) {
			p.fail(file, "the file cannot be read: "+err.Error(), "make it readable, or list it under ignore_patterns in SQLMesh's config")
		}
		return nil
	})
	return files
}

func (p *project) readPythonModels(file *source.File) {
	m := &model{project: p, file: file}
	for _, found := range findPythonModels(file.Text) {
		d := &reader.Definition{Materialized: "table", Text: file.Text}
		d.Database, d.Schema, d.Identifier = m.nameOf(m.sql(strings.ReplaceAll(strings.ReplaceAll(found.name, "@{", "{"), "{", "@{"), found.at))
		at := source.Range{File: file, Span: found.at}
		p.Define(reader.Model, at, d).Fault = &frontend.Fault{
			Rule: rule.OpaqueSQL, Message: "it is a Python model, and any of its columns may hold any of its inputs",
			Help: "write it in SQL, or keep governed data out of its inputs", At: at,
		}
	}
}

// readExternalModels adds the tables that the project reads and does not build.
func (p *project) readExternalModels() {
	files := p.files("external_models", ".yaml")
	for _, base := range []string{"external_models.yaml", "schema.yaml"} {
		name := path.Join(p.dir, base)
		if text, err := source.ReadFile(p.fsys, name, maxFile); err == nil {
			files = append(files, &source.File{Path: name, Text: text})
			p.Own(name)
			break
		}
	}
	nodes := map[string]*reader.Node{} // each gateway may list a table again
	for _, file := range files {
		parsed, err := reader.ParseValue(file.Text)
		if err != nil {
			p.fail(file, "the YAML is broken: "+err.Error(), "mend the file: until then the columns of its tables are not known")
		}
		for _, entry := range (reader.Entry{Dict: jinja.NewDict("tables", parsed)}).List("tables") {
			name := strings.NewReplacer(`"`, "", "`", "", "[", "", "]", "").Replace(entry.Text("name"))
			if name == "" {
				continue
			}
			if nodes[name] == nil {
				d := &reader.Definition{Aside: true}
				d.Database, d.Schema, d.Identifier = splitName(name)
				nodes[name] = p.Define(reader.Source, file.Find(d.Identifier), d)
			}
			// They are documented, not listed: the file is often older than the table.
			for column := range entry.Map("columns").All() {
				doc := reader.ColumnDoc{Name: jinja.Str(column), Description: entry.Map("column_descriptions").Text(jinja.Str(column))}
				nodes[name].Document(doc, nodes[name].At)
			}
		}
	}
}
