package python

import (
	"maps"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/frontend/python/pyast"
)

func (e *evaluator) defineClass(def *pyast.Class) *class {
	outer := e.frame
	c := &class{Class: def, members: newScope(outer.scope, outer.scope.module)}
	for _, base := range def.Bases {
		if base.Name == "" {
			c.bases = append(c.bases, e.eval(base.Value))
		}
	}
	e.frame = &frame{scope: c.members, class: c}
	e.execAll(def.Body)
	e.frame = outer

	// A method that it inherits may run other SQL with this class's attributes.
	seen := map[string]bool{}
	for _, ancestor := range c.lineage() {
		for _, name := range slices.Sorted(maps.Keys(ancestor.members.vars)) {
			f, ok := ancestor.members.vars[name].(*function)
			if ok && !seen[name] && f.owner != nil && (ancestor == c || c.overrides()) {
				e.root.defined = append(e.root.defined, entry{function: f, class: c})
			}
			seen[name] = true
		}
	}
	return c
}

// overrides reports whether a class gives any name of its ancestors, or any string, a value of its own.
func (c *class) overrides() bool {
	for name, v := range c.members.vars {
		if holdsText(v) || c.inherited(name) != nil {
			return true
		}
	}
	return false
}

// lineage lists a class and those of the project that it derives from, the nearest first.
func (c *class) lineage() []*class {
	all := []*class{c}
	for i := 0; i < len(all); i++ {
		for _, base := range all[i].bases {
			if parent, ok := base.(*class); ok && !slices.Contains(all, parent) {
				all = append(all, parent)
			}
		}
	}
	return all
}

// member returns what a class or an ancestor defines, or nil.
func (c *class) member(name string) value {
	if v := c.members.vars[name]; v != nil {
		return v
	}
	return c.inherited(name)
}

func (c *class) inherited(name string) value {
	for _, ancestor := range c.lineage()[1:] {
		if v := ancestor.members.vars[name]; v != nil {
			return v
		}
	}
	return nil
}

// library returns the first base from outside the project, or an unknown.
func (c *class) library() *unknown {
	for _, ancestor := range c.lineage() {
		for _, base := range ancestor.bases {
			if u, ok := base.(*unknown); ok {
				return u
			}
		}
	}
	return &unknown{}
}

func (e *evaluator) instantiate(c *class, args arguments) value {
	o := &object{class: c, fields: map[string]value{}, born: slices.Clone(e.guards)}
	if init, ok := c.member("__init__").(*function); ok {
		e.follow(init, o, args)
	} else if isOperator(c.library().path) {
		e.callUnknown(c.library(), "", args)
	} else {
		o.takeFields(args)
	}
	// Airflow calls an operator's execute.
	if execute, ok := c.member("execute").(*function); ok && isOperator(c.library().path) {
		outer := e.params
		e.params = args.named["params"]
		e.follow(execute, o, arguments{isOpen: true, at: args.at})
		e.params = outer
	}
	return o
}

// takeFields is the __init__ of a dataclass, a named tuple and their kind.
func (o *object) takeFields(args arguments) {
	var fields []string
	for _, c := range slices.Backward(o.class.lineage()) {
		fields = append(fields, c.fields...)
	}
	for i, name := range fields {
		if v := args.get(i, name); v != nil {
			o.fields[name] = v
		}
	}
}

// anyInstance returns an object of a class, at any time in its life.
func (e *evaluator) anyInstance(c *class) *object {
	model := e.run.instances[c]
	if model == nil {
		model = &object{class: c, fields: map[string]value{}}
		e.run.instances[c] = model
		// Its root is not kept: what __init__ runs is found when it is checked itself.
		aside := &evaluator{run: e.run, root: newRoot(c.members.module, entry{}), frame: &frame{scope: c.members}}
		aside.initialize(model)
	}
	return &object{class: c, fields: maps.Clone(model.fields), born: slices.Clone(e.guards)}
}

func (e *evaluator) initialize(o *object) {
	c := o.class
	if init, ok := c.member("__init__").(*function); ok {
		e.runBody(init, o, arguments{isOpen: true, at: e.root.start})
	} else {
		e.openFields(o)
	}
	for _, ancestor := range c.lineage() {
		for _, name := range slices.Compact(slices.Sorted(slices.Values(ancestor.Reassigned))) {
			if old := e.attribute(o, name); holdsText(old) || isScalar(old) {
				o.fields[name] = anyOf(old, &unknown{path: name})
			}
		}
	}
}

// openFields lets the texts of a dataclass or its kind be others than their defaults, since whoever made it may have given any.
func (e *evaluator) openFields(o *object) {
	for _, ancestor := range o.class.lineage() {
		for _, name := range ancestor.fields {
			if name == strings.ToUpper(name) { // a constant
				continue
			}
			old := e.attribute(o, name)
			if text, ok := knownText(old); ok && text == "" { // it stands for no value
				o.fields[name] = &unknown{path: name}
			} else if holdsText(old) {
				o.fields[name] = anyOf(old, &unknown{path: name})
			}
		}
	}
}

func (e *evaluator) attribute(v value, name string) value {
	return each(v, func(v value) value {
		switch v := v.(type) {
		case *unknown:
			return v.derive("." + name)
		case moduleRef:
			return e.moduleAttribute(v, name)
		case *object:
			if field := v.fields[name]; field != nil {
				return field
			}
			return e.bound(v.class.member(name), v, v.class, name)
		case *class:
			return e.bound(v.member(name), nil, v, name)
		case super:
			if name == "__init__" && v.class.inherited(name) == nil {
				return v.class.library()
			}
			return e.bound(v.class.inherited(name), v.self, v.class, name)
		case *str:
			return pathAttribute(v, name)
		}
		return &unknown{path: name}
	})
}

// bound returns a class's member as it is seen from an object or, if self is nil, from the class.
func (e *evaluator) bound(member, self value, c *class, name string) value {
	f, isFunction := member.(*function)
	switch {
	case member == nil:
		return c.library().derive("()." + name)
	case member == none: // a subclass or a later assignment gives it a value
		return &unknown{path: name}
	case !isFunction || f.isDecorated("staticmethod"):
		return member
	case f.isDecorated("classmethod"):
		return method{f, c}
	case self == nil:
		return f
	case slices.ContainsFunc(f.Decorators, func(x pyast.Expr) bool { return strings.HasSuffix(pyast.LastName(x), "property") }):
		return e.follow(f, self, arguments{at: e.root.start})
	}
	return method{f, self}
}

// enter returns what "with" binds.
func (e *evaluator) enter(v value, at place) value {
	if o, ok := v.(*object); ok {
		for _, name := range []string{"__enter__", "__aenter__"} {
			if f, ok := o.class.member(name).(*function); ok {
				return e.follow(f, o, arguments{at: at})
			}
		}
	}
	return v
}

// callNamesakes follows a call on an object of unknown class into the project's methods of that name,
// if they take SQL. It reports whether there were any.
func (e *evaluator) callNamesakes(name string, args arguments) bool {
	const most = 3
	owners := e.run.program.methods[name]
	if len(owners) > most {
		return false
	}
	called := false
	for _, owner := range owners {
		c, ok := e.load(owner.module).vars[owner.class].(*class)
		if !ok {
			continue
		}
		if f, ok := c.member(name).(*function); ok && !slices.Contains(e.active, f.Function) {
			e.call(e.bound(f, e.anyInstance(c), c, name), args)
			called = true
		}
	}
	return called
}
