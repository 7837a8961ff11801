package python

import (
	"path"
	"strings"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/frontend/notebook"
	"github.com/govlint/govlint/internal/frontend/python/pyast"
)

// A run follows the code of a program once.
type run struct {
	program *program
	// scopes holds the variables of each module that has been loaded.
	scopes  map[*module]*scope
	roots   []*root
	efforts map[*pyast.Function]effort
	// searches holds the files of SQL that each ending of a path stands for.
	searches map[string][]*module
	// seen holds each text that has been found.
	seen map[string]bool
	// instances holds an object of each class whose __init__ has been followed with its parameters unknown.
	instances map[*class]*object
	// escaped holds the functions that code which is not followed may call.
	escaped map[*function]bool
}

// An entry is a function that may be called from outside, and the class whose method it is.
type entry struct {
	function *function
	class    *class
}

// A root is where following begins: a module's top level, or a function with its parameters unknown.
type root struct {
	entry
	// start is a place in the module that holds it.
	start place
	found []query
	// followed holds the functions that it calls, and defined those that it defines.
	followed map[*function]bool
	defined  []entry
}

// An evaluator follows the code of one root.
type evaluator struct {
	run   *run
	root  *root
	frame *frame
	// guards say which way the conditions around the present code went.
	guards []guard
	// calls and active are the arguments and the functions of the calls that are open.
	calls  []arguments
	active []*pyast.Function
	steps  int
	// inOperator is set while an Airflow operator's arguments are read. params are that operator's, or nil.
	inOperator bool
	params     value
}

func newRun(p *program) *run {
	return &run{
		searches:  map[string][]*module{},
		program:   p,
		scopes:    map[*module]*scope{},
		efforts:   map[*pyast.Function]effort{},
		seen:      map[string]bool{},
		instances: map[*class]*object{},
		escaped:   map[*function]bool{},
	}
}

func newRoot(m *module, from entry) *root {
	return &root{entry: from, start: place{module: m}, followed: map[*function]bool{}}
}

func (r *run) begin(m *module, from entry) *evaluator {
	root := newRoot(m, from)
	r.roots = append(r.roots, root)
	return &evaluator{run: r, root: root}
}

// load follows a module's top level, once, and returns its variables.
func (r *run) load(m *module) *scope {
	if own := r.scopes[m]; own != nil {
		return own
	}
	own := newScope(nil, m)
	r.scopes[m] = own
	e := r.begin(m, entry{})
	e.frame = &frame{scope: own}
	for i, cell := range m.cells {
		e.frame.stopped = false
		switch cell.Language {
		case notebook.Python:
			e.execAll(m.code[i].Body)
		case notebook.SQL:
			e.sqlCell(cell.Span, cell.Dialect, false)
		case notebook.Run:
			e.runNotebook(m.text[cell.Start:cell.End])
		case notebook.Other: // reported with the module's faults
		}
	}
	return own
}

func (e *evaluator) load(m *module) *scope { return e.run.load(m) }

// queries follows some modules and their functions, and returns the SQL that they run.
//
// A function that the project calls is judged by what its callers give it. One that nothing calls,
// or that is handed to other code, is followed with its parameters unknown.
func (r *run) queries(modules []*module) []query {
	for _, m := range modules {
		if r.program.nearModules[m] || m == r.program.alone {
			r.load(m)
		}
	}
	near := r.program.nearFunctions
	for i := 0; i < len(r.roots); i++ { //nolint:intrange // a function may import a module, which adds to them
		if top := r.roots[i]; top.function == nil && r.program.isChecked(top.start.module) {
			for _, one := range top.defined {
				if near[one.function.Function] || one.function.Name == "lambda" || r.program.alone != nil {
					e := r.begin(top.start.module, one)
					e.enterFunction(one)
					e.enterNested()
				}
			}
		}
	}
	called := map[*function]bool{}
	for _, one := range r.roots {
		for f := range one.followed {
			called[f] = called[f] || f != one.function && r.program.isChecked(one.start.module)
		}
	}
	var found []query
	covered := map[*function]bool{}
	kept := map[*root]bool{}
	// The second pass takes the functions that only call each other.
	for _, isReached := range []map[*function]bool{called, covered} {
		for _, one := range r.roots {
			if kept[one] || !r.program.isChecked(one.start.module) || isReached[one.function] && !r.escaped[one.function] && !one.isInherited() {
				continue
			}
			kept[one] = true
			found = append(found, one.found...)
			for f := range one.followed {
				covered[f] = true
			}
		}
	}
	return found
}

// isInherited reports whether the root is a method that takes nothing, of a subclass. What it runs depends on the class alone.
func (r *root) isInherited() bool {
	return r.class != nil && r.function.owner != r.class && len(r.function.Params) == 1 && r.class.member("__init__") == nil
}

// enterFunction follows a function as if it were called from outside.
func (e *evaluator) enterFunction(from entry) {
	f := from.function
	e.frame = &frame{scope: f.closure}
	var self value
	switch {
	case from.class == nil || f.isDecorated("staticmethod"):
	case f.isDecorated("classmethod"):
		self = from.class
	case f.Name == "__init__":
		self = &object{class: from.class, fields: map[string]value{}}
	default:
		self = e.anyInstance(from.class)
	}
	e.runBody(f, self, arguments{isOpen: true, at: e.root.start})
}

// enterNested follows the functions that a root defined and did not call.
func (e *evaluator) enterNested() {
	entered := map[*pyast.Function]int{}
	for i := 0; i < len(e.root.defined); i++ { //nolint:intrange // a function may define others
		one := e.root.defined[i]
		const mostClosures = 64
		if e.root.followed[one.function] && !e.run.escaped[one.function] || entered[one.function.Function] == mostClosures {
			continue
		}
		entered[one.function.Function]++
		e.enterFunction(one)
	}
}

func (e *evaluator) execImport(s *pyast.Import) {
	from := e.frame.scope.module
	if s.From == "" && s.Level == 0 {
		name := s.Name
		if s.As == "" { // import a.b binds a
			name, _, _ = strings.Cut(name, ".")
			e.set(name, e.importModule(from, name, 0))
		} else {
			e.set(s.As, e.importModule(from, name, 0))
		}
		return
	}
	imported := e.importModule(from, s.From, s.Level)
	switch ref, inProject := imported.(moduleRef); {
	case s.Name == "*" && inProject:
		e.importAll(e.run.program.moduleAt(ref.path))
	case s.Name == "*":
	case s.As != "":
		e.set(s.As, e.attribute(imported, s.Name))
	default:
		e.set(s.Name, e.attribute(imported, s.Name))
	}
}

func (e *evaluator) importModule(from *module, name string, level int) value {
	if found, ok := e.run.program.resolve(from, name, level); ok {
		return moduleRef{found}
	}
	return &unknown{path: name, imported: level == 0}
}

func (e *evaluator) importAll(m *module) {
	if m != nil {
		for name, v := range e.load(m).vars {
			e.set(name, v)
		}
	}
}

// runNotebook takes in the variables of the notebook that %run names.
func (e *evaluator) runNotebook(arguments string) {
	words := strings.Fields(arguments)
	if len(words) == 0 {
		return
	}
	name := path.Join(path.Dir(e.frame.scope.module.file.Path), strings.Trim(words[0], `"'`))
	for _, extension := range []string{"", ".py", ".ipynb"} {
		e.importAll(e.run.program.modules[name+extension])
	}
}

func (e *evaluator) moduleAttribute(ref moduleRef, name string) value {
	p := e.run.program
	if m := p.moduleAt(ref.path); m != nil {
		own := e.load(m)
		outer := e.frame
		e.frame = &frame{scope: own}
		v := e.find(name)
		e.frame = outer
		if v != nil {
			return v
		}
	}
	if below := path.Join(ref.path, name); p.exists(below) {
		return moduleRef{below}
	}
	// A folder may only share its name with a library.
	return &unknown{path: path.Base(ref.path) + "." + name, imported: true}
}

// whole returns the span of all of a text.
func whole(text string) source.Span { return source.Span{End: len(text)} }
