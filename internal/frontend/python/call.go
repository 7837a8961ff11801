package python

import (
	"maps"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/frontend/python/pyast"
	"github.com/govlint/govlint/internal/frontend/template"
)

// The limits on following calls. Past them a function is checked by itself, with its parameters unknown.
const (
	maxCallDepth = 16
	maxSteps     = 50_000 // for one module's top level, or one function
)

// arguments are those of a call.
type arguments struct {
	positional []value
	named      map[string]value
	// isOpen is set when there may be others, unpacked from what is not known.
	isOpen bool
	// at is the call, and places are where its unknown arguments are written.
	at     place
	places map[value]place
}

// get returns the argument at a position or with a name, or nil.
func (a arguments) get(position int, names ...string) value {
	if 0 <= position && position < len(a.positional) {
		return a.positional[position]
	}
	for _, name := range names {
		if v := a.named[name]; v != nil {
			return v
		}
	}
	return nil
}

func (a arguments) names() []string { return slices.Sorted(maps.Keys(a.named)) }

func (a arguments) all() []value {
	all := slices.Clone(a.positional)
	for _, name := range a.names() {
		all = append(all, a.named[name])
	}
	return all
}

func (a *arguments) setNamed(name string, v value) {
	if a.named == nil {
		a.named = map[string]value{}
	}
	a.named[name] = v
}

// unpack adds the entries of a mapping as named arguments.
func (a *arguments) unpack(v value) {
	d, ok := v.(*dict)
	a.isOpen = a.isOpen || !ok || len(d.others) > 0
	if ok {
		for name, entry := range d.values {
			a.setNamed(name, entry)
		}
	}
}

func (e *evaluator) evalArguments(x *pyast.Call) arguments {
	args := arguments{at: e.here(x)}
	lost := false // the positions after a list of unknown length
	for _, arg := range x.Args {
		v := e.eval(arg.Value)
		if _, isText := v.(*str); !isText {
			if args.places == nil {
				args.places = map[value]place{}
			}
			args.places[v] = e.here(arg.Value)
		}
		switch arg.Name {
		case "":
			if !lost {
				args.positional = append(args.positional, v)
			}
		case "*":
			l := itemsOf(v)
			lost = lost || !l.isExact()
			args.isOpen = args.isOpen || lost
			if !lost {
				args.positional = append(args.positional, l.values()...)
			}
		case "**":
			args.unpack(v)
		default:
			args.setNamed(arg.Name, v)
		}
	}
	return args
}

// placeOf returns where an argument was first given, through any wrappers.
func (e *evaluator) placeOf(v value, args arguments) place {
	for _, outer := range e.calls {
		if at, ok := outer.places[v]; ok {
			return at
		}
	}
	if at, ok := args.places[v]; ok {
		return at
	}
	return args.at
}

func (e *evaluator) evalCall(x *pyast.Call) value {
	attr, isMethod := x.Func.(*pyast.Attribute)
	if !isMethod {
		callee := e.eval(x.Func)
		return e.call(callee, e.evalArguments(x))
	}
	receiver := e.eval(attr.X)
	args := e.evalArguments(x)
	return each(receiver, func(v value) value { return e.callMethod(v, attr.Name, pyast.LastName(attr.X), args) })
}

func (e *evaluator) callMethod(receiver value, name, spelt string, args arguments) value {
	var result value
	switch v := receiver.(type) {
	case *str:
		result = e.textMethod(v, name, args)
	case *list:
		result = e.listMethod(v, name, args)
	case *dict:
		result = e.dictMethod(v, name, args)
	case *textTemplate:
		result = e.templateMethod(v, name, args)
	case *openFile:
		result = e.fileMethod(v, name, args)
	case *dataFrame:
		result = e.frameMethod(v, name, args)
	case *function, *partial, *class:
		result = e.taskMethod(v, name, args)
	}
	if result != nil {
		return result
	}
	return each(e.attribute(receiver, name), func(callee value) value {
		if u, ok := callee.(*unknown); ok {
			return e.callUnknown(u, spelt, args)
		}
		return e.call(callee, args)
	})
}

func (e *evaluator) call(callee value, args arguments) value {
	return each(callee, func(callee value) value {
		switch f := callee.(type) {
		case *function:
			return e.follow(f, nil, args)
		case method:
			return e.follow(f.function, f.self, args)
		case *class:
			return e.instantiate(f, args)
		case *partial:
			return e.call(f.callee, f.args.then(args))
		case *object:
			return e.call(e.attribute(f, "__call__"), args)
		case *unknown:
			return e.callUnknown(f, "", args)
		}
		return &unknown{}
	})
}

// then returns the arguments of a call that adds others to these.
func (a arguments) then(later arguments) arguments {
	both := later
	both.positional = slices.Concat(a.positional, later.positional)
	both.isOpen = a.isOpen || later.isOpen
	both.named = nil
	for _, from := range []arguments{a, later} {
		for name, v := range from.named {
			both.setNamed(name, v)
		}
	}
	return both
}

func (e *evaluator) isSpent() bool { return e.steps > maxSteps }

// escape notes that a function may be called by code that is not followed.
func (e *evaluator) escape(v value) {
	for _, one := range alternatives(v) {
		switch f := one.value.(type) {
		case *function:
			e.run.escaped[f] = true
		case method:
			e.run.escaped[f.function] = true
		case *partial:
			e.call(f, arguments{isOpen: true, at: f.args.at})
		}
	}
}

// follow goes into a function of the project.
func (e *evaluator) follow(f *function, self value, args arguments) value {
	if slices.Contains(e.active, f.Function) || len(e.calls) >= maxCallDepth || e.isSpent() || !e.isWorthFollowing(f, args) {
		e.run.escaped[f] = true
		e.weigh(f.Name, "", args) // the SQL that it is given is still checked
		for _, arg := range args.all() {
			e.escape(arg)
			if l, ok := arg.(*list); ok && !l.isTuple && !l.isOpen && slices.Contains(f.Calls, "append") {
				l.extend(openList(&unknown{}), nil)
			}
		}
		return &unknown{}
	}
	e.root.followed[f] = true
	e.calls = append(e.calls, args)
	var result value
	e.run.efforts[f.Function] = e.measure(e.run.efforts[f.Function], func() value {
		result = e.runBody(f, self, args)
		return result
	})
	e.calls = e.calls[:len(e.calls)-1]
	return result
}

func (e *evaluator) runBody(f *function, self value, args arguments) value {
	outer := e.frame
	e.frame = &frame{scope: newScope(f.closure, f.closure.module), function: f, self: self}
	e.active = append(e.active, f.Function)
	if self != nil {
		args.positional = append([]value{self}, args.positional...)
	}
	e.bind(f, args)
	e.execAll(f.Body)
	own := e.frame
	e.active = e.active[:len(e.active)-1]
	e.frame = outer
	switch {
	case own.yielded != nil && (f.isDecorated("contextmanager") || f.isDecorated("asynccontextmanager")):
		return anyOf(own.yielded.values()...)
	case own.yielded != nil:
		return own.yielded
	case f.isDecorated("sql") || f.isDecorated("transform") || f.isDecorated("run_raw_sql"): // Airflow runs what it returns
		e.inOperator = true
		e.found(anyOf(own.results...), likely, "", args)
		e.inOperator = false
		return &unknown{}
	case len(own.results) == 0: // it may be a stub that a subclass or a decorator fills in
		return &unknown{}
	}
	return anyOf(own.results...)
}

func (f *function) isDecorated(name string) bool {
	return slices.ContainsFunc(f.Decorators, func(x pyast.Expr) bool { return pyast.LastName(x) == name })
}

func (e *evaluator) bind(f *function, args arguments) {
	rest := args.positional
	named := maps.Clone(args.named)
	for i, param := range f.Params {
		var v value
		switch {
		case param.Stars == "*":
			v = &list{items: newList(rest...).items, isTuple: true}
			if args.isOpen {
				v.(*list).extend(openList(&unknown{}), nil)
			}
			rest = nil
		case param.Stars == "**":
			v = e.dictOf(arguments{named: named, isOpen: args.isOpen, at: args.at})
		case len(rest) > 0 && !param.KeywordOnly:
			v = rest[0]
			rest = rest[1:]
		case named[param.Name] != nil:
			v = named[param.Name]
			delete(named, param.Name)
		case f.defaults[i] != nil && !args.isOpen:
			v = f.defaults[i]
		case holdsText(f.defaults[i]):
			v = anyOf(f.defaults[i], e.unknownParameter(param))
		default:
			v = e.unknownParameter(param)
		}
		if u, ok := v.(*unknown); ok && !u.isScalar && isScalarType(param.Type) {
			v = e.unknownParameter(param)
		}
		e.set(param.Name, v)
	}
}

func (e *evaluator) dictOf(args arguments) *dict {
	d := newDict(e.guards)
	for _, name := range args.names() {
		d.set(written(name, args.at), args.named[name], nil)
	}
	if args.isOpen {
		d.update(&unknown{}, nil)
	}
	return d
}

func isScalarType(x pyast.Expr) bool {
	switch x := x.(type) {
	case *pyast.Binary:
		return isScalarType(x.X) && isScalarType(x.Y)
	case *pyast.Constant:
		return true
	case *pyast.Subscript:
		return pyast.LastName(x.X) == "Optional" && isScalarType(x.Index)
	}
	return slices.Contains([]string{"int", "float", "bool", "date", "datetime", "Decimal", "UUID"}, pyast.LastName(x))
}

// unknownParameter returns what its annotation says of a parameter that is not given.
func (e *evaluator) unknownParameter(param pyast.Param) value {
	switch annotation := param.Type.(type) {
	case *pyast.Subscript:
		if pyast.LastName(annotation.X) != "Literal" {
			break
		}
		allowed := e.eval(annotation.Index)
		if l, ok := allowed.(*list); ok {
			return anyOf(l.values()...)
		}
		return allowed
	case *pyast.Name, *pyast.Attribute:
		switch t := e.eval(param.Type).(type) {
		case *class:
			if t.member("__init__") != nil || len(t.fields) > 0 {
				return e.anyInstance(t)
			}
		case *unknown:
			if t.imported && !isScalarType(param.Type) && !strings.HasPrefix(t.path, "typing") {
				return t.derive("()")
			}
		}
	}
	return &unknown{path: param.Name, isScalar: isScalarType(param.Type) || e.frame.scope.module.importsAirflow && template.IsRunValue(param.Name)}
}

// entryDecorators make a function one that a command line, a web request or a queue calls.
var entryDecorators = strings.Fields("command group callback route get post put patch delete api_view tool shared_task")

func (e *evaluator) define(def *pyast.Function) *function {
	f := &function{Function: def, closure: e.frame.scope, owner: e.frame.class, defaults: make([]value, len(def.Params))}
	for i, param := range def.Params {
		if param.Default != nil {
			f.defaults[i] = e.eval(param.Default)
		}
	}
	if slices.ContainsFunc(entryDecorators, f.isDecorated) {
		e.run.escaped[f] = true
	}
	if f.owner != nil { // a method does not see its class's names
		f.closure = f.closure.parent
	} else {
		e.root.defined = append(e.root.defined, entry{function: f})
	}
	return f
}
