package python

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/govlint/govlint/internal/base/parallel"
	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/frontend"
	"github.com/govlint/govlint/internal/frontend/hole"
	"github.com/govlint/govlint/internal/frontend/notebook"
	"github.com/govlint/govlint/internal/frontend/python/pyast"
	"github.com/govlint/govlint/internal/frontend/template"
	"github.com/govlint/govlint/internal/sql/resolver"
)

// maxModuleSize is the largest Python file or notebook's code that is read.
const maxModuleSize = 16 << 20

// A module is a Python file, a notebook, or a file of SQL that one of them reads. It never changes.
type module struct {
	file *source.File
	// text is its code, and toFile leads from there to the file.
	text   string
	toFile source.Map
	cells  []notebook.Cell
	// code has an entry for each cell, which is nil unless the cell is Python.
	code []*pyast.Module
	// failure says why it was not read.
	failure *notebook.Error

	isNotebook, isSQL bool
	// isExcluded is set when the config leaves it out.
	isExcluded                                 bool
	importsDriver, importsAirflow, mentionsSQL bool
	rebound                                    map[string]bool
}

func newModule(file *source.File) *module {
	m := &module{file: file, text: file.Text, rebound: map[string]bool{}}
	m.cells = []notebook.Cell{{Span: whole(file.Text)}}
	book, err := notebook.Read(file)
	if book != nil {
		m.text = book.Text
		m.toFile = book.Map
		m.cells = book.Cells
		m.isNotebook = true
	}
	m.failure, _ = errors.AsType[*notebook.Error](err)
	if len(m.text) > maxModuleSize && m.failure == nil {
		m.failure = &notebook.Error{Message: "its code is larger than the limit of 16 MiB"}
	}
	if m.failure != nil {
		m.cells = nil
	}
	m.mentionsSQL = m.failure == nil && mentionsSQL(m.text)
	m.code = make([]*pyast.Module, len(m.cells))
	for i, cell := range m.cells {
		if cell.Language != notebook.Python {
			continue
		}
		m.code[i] = pyast.Parse(m.text, cell.Span)
		for _, name := range m.code[i].Rebound {
			m.rebound[name] = true
		}
		for _, one := range m.code[i].Imports {
			name := strings.TrimPrefix(one.From+"."+one.Name, ".")
			m.importsDriver = m.importsDriver || namesDriver(name)
			m.importsAirflow = m.importsAirflow || strings.HasPrefix(name, "airflow")
		}
	}
	return m
}

// A program is the Python of a project.
type program struct {
	project frontend.Project
	modules map[string]*module // by path
	inOrder []*module
	// alone, unless nil, is the one module that is checked.
	alone *module
	// packages holds the paths of modules without their extensions, and of the folders above them, by their last names.
	packages map[string][]string
	// methods lists, by name, the classes with a method that takes SQL.
	methods map[string][]methodOwner
	// nearFunctions may have to do with SQL, and nearModules hold such code.
	nearFunctions map[*pyast.Function]bool
	nearModules   map[*module]bool
	// sqlNames are the paths of the files of SQL.
	sqlNames []string

	mu       sync.Mutex
	sqlFiles map[string]*module
}

type methodOwner struct {
	module *module
	class  string
}

func isPython(name string) bool {
	extension := strings.ToLower(path.Ext(name))
	return extension == ".py" || extension == ".ipynb"
}

// readProgram reads every Python file and notebook of a project. One that cannot be read is reported when it is checked.
func readProgram(project frontend.Project) *program {
	var names, sqlNames []string
	_ = fs.WalkDir(project.Files, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case entry.IsDir():
			if name != "." && isInstalled(project.Files, name) {
				return fs.SkipDir
			}
		case isPython(name) && entry.Type().IsRegular():
			names = append(names, name)
		case (template.Frontend{}).Claims(name):
			sqlNames = append(sqlNames, name)
		}
		return nil //nolint:nilerr // the search for files to check reports what cannot be listed
	})
	modules := make([]*module, len(names))
	parallel.Each(len(names), func(i int) {
		if text, err := source.ReadFile(project.Files, names[i], source.MaxSQL); err == nil {
			modules[i] = newModule(&source.File{Path: names[i], Text: text})
			modules[i].isExcluded = isExcluded(project, names[i])
		}
	})
	return newProgram(project, slices.DeleteFunc(modules, func(m *module) bool { return m == nil }), sqlNames)
}

// isInstalled reports whether a folder holds what tools write, not what people do.
func isInstalled(files fs.FS, folder string) bool {
	base := path.Base(folder)
	if base[0] == '.' || slices.Contains([]string{"node_modules", "site-packages", "__pycache__", "dbt_packages"}, base) {
		return true
	}
	if !strings.Contains(strings.ToLower(base), "env") {
		return false
	}
	_, err := fs.Stat(files, path.Join(folder, "pyvenv.cfg"))
	return err == nil
}

func isExcluded(project frontend.Project, name string) bool {
	for ; project.Excluded != nil && name != "."; name = path.Dir(name) {
		if project.Excluded(name) {
			return true
		}
	}
	return false
}

func newProgram(project frontend.Project, modules []*module, sqlNames []string) *program {
	p := &program{
		inOrder:       modules,
		project:       project,
		modules:       map[string]*module{},
		packages:      map[string][]string{},
		methods:       map[string][]methodOwner{},
		nearFunctions: map[*pyast.Function]bool{},
		nearModules:   map[*module]bool{},
		sqlNames:      sqlNames,
		sqlFiles:      map[string]*module{},
	}
	seen := map[string]bool{}
	for _, m := range modules {
		p.modules[m.file.Path] = m
		name, isModule := strings.CutSuffix(m.file.Path, ".py")
		for ; isModule && !seen[name] && path.Dir(name) != name; name = path.Dir(name) {
			seen[name] = true
			p.packages[path.Base(name)] = append(p.packages[path.Base(name)], name)
		}
		p.addMethods(m)
	}
	p.findNearSQL()
	return p
}

func (p *program) addMethods(m *module) {
	if m.isNotebook || len(m.code) == 0 {
		return
	}
	takesSQL := func(param pyast.Param) bool { return hasWord(param.Name, []string{"sql", "query"}) }
	for _, s := range m.code[0].Body {
		c, ok := s.(*pyast.Class)
		if !ok {
			continue
		}
		for _, member := range c.Body {
			if f, ok := member.(*pyast.Function); ok && f.Name != "__init__" && slices.ContainsFunc(f.Params, takesSQL) {
				p.methods[f.Name] = append(p.methods[f.Name], methodOwner{m, c.Name})
			}
		}
	}
}

// with returns the program as it would be with a file's text changed, or with the file added.
func (p *program) with(file *source.File) *program {
	modules := slices.DeleteFunc(slices.Clone(p.inOrder), func(m *module) bool { return m.file.Path == file.Path })
	return newProgram(p.project, append(modules, newModule(file)), p.sqlNames)
}

// only returns the program as a module from outside it sees it. All the SQL that this module runs is reported in it.
func (p *program) only(m *module) *program {
	return &program{
		project:  p.project,
		modules:  p.modules,
		alone:    m,
		packages: p.packages,
		methods:  p.methods,
		sqlNames: p.sqlNames,
		sqlFiles: map[string]*module{},
	}
}

// isChecked reports whether SQL can be reported in a module.
func (p *program) isChecked(m *module) bool { return m == p.alone || p.alone == nil && !m.isExcluded }

// moduleAt returns the module, or the package's __init__, at a path without an extension. It may be nil.
func (p *program) moduleAt(name string) *module {
	if m := p.modules[name+".py"]; m != nil {
		return m
	}
	return p.modules[path.Join(name, "__init__.py")]
}

func (p *program) exists(name string) bool { return slices.Contains(p.packages[path.Base(name)], name) }

// libraries are never taken for a file or a folder of the project that has the same name.
var libraries = strings.Fields(`airflow sqlalchemy pandas psycopg psycopg2 snowflake google pyspark duckdb sqlite3 mysql databricks trino jinja2
	os io re string textwrap pathlib typing datetime time functools collections logging glob copy inspect`)

// resolve finds what an import names. Python's search path is not known, so the folders
// above the importer are tried, the nearest first, and then any that has just that module.
func (p *program) resolve(from *module, dotted string, level int) (string, bool) {
	name := strings.ReplaceAll(dotted, ".", "/")
	folder := path.Dir(from.file.Path)
	if level > 0 {
		name = path.Join(folder, strings.Repeat("../", level-1), name)
		return name, name == "." || p.exists(name)
	}
	if first, _, _ := strings.Cut(dotted, "."); slices.Contains(libraries, first) {
		return "", false
	}
	for ; ; folder = path.Dir(folder) {
		if near := path.Join(folder, name); p.exists(near) && near+".py" != from.file.Path {
			return near, true
		}
		if path.Dir(folder) == folder {
			break
		}
	}
	var found []string
	for _, candidate := range p.packages[path.Base(name)] {
		top, ends := strings.CutSuffix(candidate, "/"+name)
		if ends && p.modules[path.Join(top, "__init__.py")] == nil && candidate+".py" != from.file.Path {
			found = append(found, candidate)
		}
	}
	if len(found) != 1 {
		return "", false
	}
	return found[0], true
}

// sqlFile returns the one module for a file of SQL, in a list, or nothing if the file is nil.
func (p *program) sqlFile(file *source.File) []*module {
	if file == nil {
		return nil
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	m := p.sqlFiles[file.Path]
	if m == nil {
		m = &module{file: file, text: file.Text, isSQL: true, isExcluded: isExcluded(p.project, file.Path)}
		p.sqlFiles[file.Path] = m
	}
	return []*module{m}
}

// sqlFilesLike returns the files of SQL whose paths end in a name that may have holes, unless there are too many.
func (p *program) sqlFilesLike(ending string) []*module {
	like := resolver.AnyName + "/" + strings.ReplaceAll(ending, hole.Unknown, resolver.AnyName)
	last := ending
	if i := strings.LastIndex(ending, hole.Unknown); i >= 0 {
		last = ending[i+len(hole.Unknown):]
	}
	var names []string
	for _, name := range p.sqlNames {
		if strings.HasSuffix(name, strings.TrimPrefix(last, "/")) && resolver.MayBe(like, "/"+name) {
			names = append(names, name)
		}
		if len(names) > maxAlternatives {
			return nil
		}
	}
	var found []*module
	for _, name := range names {
		found = append(found, p.sqlFile(template.ReadIn(p.project.Files, name))...)
	}
	return found
}
