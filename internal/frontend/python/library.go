package python

import (
	"slices"
	"strings"
)

// lastName returns the name at the end of a path, and the path before it.
func lastName(path string) (owner, name string) {
	i := strings.LastIndexByte(path, '.')
	return path[:max(i, 0)], path[i+1:]
}

// callUnknown calls what the project does not define. Spelt is the last name of its receiver, if it has one.
func (e *evaluator) callUnknown(callee *unknown, spelt string, args arguments) value {
	owner, name := lastName(callee.path)
	var result value
	switch {
	case owner == "" && !callee.imported:
		result = e.builtin(name, args)
	case callee.imported:
		result = e.libraryFunction(owner, name, args)
	}
	if result == nil {
		result = e.anyMethod(name, args)
	}
	if result == nil {
		result = e.databaseCall(callee, spelt, args)
	}
	if result != nil {
		return result
	}
	for _, arg := range args.all() {
		e.escape(arg)
	}
	unseen := callee.derive("()")
	unseen.isScalar = unseen.isScalar && name != "join" && name != "format" || givesScalar(callee.path)
	unseen.isExpression = buildsExpression(callee)
	for _, arg := range args.positional {
		if unseen.isExpression && looksLikeSQL(arg) { // a whole query inside one that is built
			e.found(arg, likely, "", args)
		}
	}
	return unseen
}

// givesScalar reports whether a function gives a number, a date or an identifier.
func givesScalar(path string) bool {
	root, _, _ := strings.Cut(path, ".")
	_, name := lastName(path)
	return slices.Contains([]string{"datetime", "pendulum", "arrow", "time", "uuid", "math", "dateutil"}, root) ||
		slices.Contains([]string{"strftime", "isoformat", "to_date_string", "to_datetime_string", "hexdigest", "timestamp", "randint"}, name)
}

// builtin returns nil for a function that it does not know.
func (e *evaluator) builtin(name string, args arguments) value {
	first := args.get(0, "file")
	switch name {
	case "int", "float", "len", "round", "bool", "abs", "range":
		return &unknown{isScalar: true}
	case "dict":
		d := newDict(e.guards)
		if first != nil {
			d.update(first, nil)
		}
		d.update(e.dictOf(args), nil)
		return d
	case "super":
		if f := e.frame.function; f != nil && f.owner != nil && e.frame.self != nil {
			return super{f.owner, e.frame.self}
		}
	case "list", "tuple", "set", "frozenset", "sorted", "reversed", "iter":
		l := &list{isTuple: name == "tuple", born: slices.Clone(e.guards)}
		if first != nil {
			l.extend(itemsOf(first), nil)
		}
		return l
	}
	if first == nil {
		return nil
	}
	switch name {
	case "str":
		if holdsText(first) || isScalar(first) {
			return toText(first, args.at)
		}
		return first
	case "repr":
		return formatted(first, "r", "", args.at)
	case "open":
		return &openFile{name: toText(first, args.at)}
	case "enumerate":
		return zip([]value{&unknown{isScalar: true}, first})
	case "zip":
		return zip(args.positional)
	case "map":
		return e.mapped(first, args)
	case "filter":
		return &list{items: itemsOf(args.get(1, "")).items, isOpen: true}
	case "getattr":
		if attr, known := knownText(args.get(1, "")); known {
			return e.attribute(first, attr)
		}
	}
	return nil
}

// zip pairs the items of lists. A list that is not known gives any of its items each time.
func zip(lists []value) *list {
	longest := &list{}
	for _, v := range lists {
		if l := itemsOf(v); len(l.items) > len(longest.items) || longest.isOpen && len(l.items) > 0 && !l.isOpen {
			longest = l
		}
	}
	pairs := &list{isOpen: longest.isOpen}
	for i, one := range longest.items {
		pair := &list{isTuple: true}
		for _, v := range lists {
			l := itemsOf(v)
			if len(l.items) == len(longest.items) && (v == longest || l.isExact()) {
				pair.extend(newList(l.items[i].value), nil)
			} else {
				pair.extend(newList(subscript(l, &unknown{})), nil)
			}
		}
		pairs.items = append(pairs.items, item{one.when, pair})
	}
	return pairs
}

func (e *evaluator) mapped(f value, args arguments) value {
	over := itemsOf(args.get(1, ""))
	results := &list{isOpen: over.isOpen}
	for _, one := range over.items {
		result := e.call(f, arguments{positional: []value{one.value}, isOpen: len(args.positional) > 2, at: args.at})
		results.items = append(results.items, item{one.when, result})
	}
	return results
}

// libraryFunction returns nil for a function that it does not know.
func (e *evaluator) libraryFunction(owner, name string, args arguments) value {
	root, _, _ := strings.Cut(owner, ".")
	first := args.get(0, "text", "source", "template")
	isPsycopg := strings.HasPrefix(root, "psycopg")
	if isPsycopg && (name == "Literal" || name == "Placeholder") {
		return holeAt(args.at, true)
	}
	if first == nil {
		return e.pathFunction(owner, name, args)
	}
	asText := func() *str { return toText(first, e.placeOf(first, args)) }
	switch root + "." + name {
	case "textwrap.dedent", "textwrap.indent", "inspect.cleandoc", "sqlparse.format", "copy.copy":
		return first
	case "copy.deepcopy":
		if _, isText := first.(*str); isText {
			return first
		}
	case "sqlparse.split":
		return openList(first)
	case "typing.cast":
		return args.get(1, "")
	case "functools.partial":
		given := args
		given.positional = args.positional[min(1, len(args.positional)):]
		return &partial{callee: first, args: given}
	case "string.Template", "jinja2.Template":
		return &textTemplate{text: asText(), isJinja: root == "jinja2"}
	case "collections.OrderedDict", "types.MappingProxyType":
		return first
	}
	switch {
	case name == "text" && (strings.Contains(root, "sql") || strings.Contains(owner, "SQLAlchemy")), root == "sqlalchemy" && name == "DDL", isPsycopg && name == "SQL":
		if s, ok := first.(*str); ok {
			return s
		}
		return asText()
	case isPsycopg && name == "Identifier":
		quote := written(`"`, args.at)
		return concat(quote, join(written(`"."`, args.at), newList(args.positional...), args.at), quote)
	case isPsycopg && name == "Composed":
		return join(newStr(), first, args.at)
	}
	return e.pathFunction(owner, name, args)
}

// anyMethod calls the methods that mean the same whatever they are called on. It returns nil for any other.
func (e *evaluator) anyMethod(name string, args arguments) value {
	first := args.get(0, "name", "source")
	switch {
	case name == "mogrify" && holdsText(first):
		return first
	case name == "from_string" && holdsText(first):
		return &textTemplate{text: toText(first, args.at), isJinja: true}
	case (name == "render_template" || name == "render_template_string") && looksLikeSQL(first):
		return e.render(toText(first, args.at), nil, args.at)
	case name == "get_template" && holdsText(first):
		return &textTemplate{text: e.readFile(toText(first, args.at), args.at), isJinja: true}
	case (name == "submit" || name == "to_thread") && isCallable(first): // an executor calls it
		given := args
		given.positional = args.positional[min(1, len(args.positional)):]
		return e.call(first, given)
	}
	return nil
}

func isCallable(v value) bool {
	switch v.(type) {
	case *function, method, *partial:
		return true
	}
	return false
}

func (e *evaluator) listMethod(l *list, name string, args arguments) value {
	when := since(l.born, e.guards)
	first := args.get(0, "")
	switch {
	case name == "copy":
		return &list{items: slices.Clone(l.items), isOpen: l.isOpen, born: slices.Clone(e.guards)}
	case name == "pop":
		return anyOf(l.values()...)
	case first == nil:
	case name == "append" || name == "add":
		l.extend(newList(first), when)
	case name == "extend" || name == "update":
		l.extend(itemsOf(first), when)
	case name == "insert" && len(args.positional) == 2:
		at, known := integer(first)
		if !known || at < 0 || at > len(l.items) {
			at = len(l.items)
		}
		l.items = slices.Insert(slices.Clone(l.items), at, item{when, args.positional[1]})
	case name == "remove" && len(when) == 0:
		if i := slices.IndexFunc(l.items, func(one item) bool { return compare("==", one.value, first) == outcome{holds: true} }); i >= 0 {
			l.items = slices.Delete(slices.Clone(l.items), i, i+1)
		}
	}
	return &unknown{}
}

func (e *evaluator) dictMethod(d *dict, name string, args arguments) value {
	first := args.get(0, "")
	switch name {
	case "get", "pop", "setdefault":
		fallback := args.get(1, "default")
		if fallback == nil {
			fallback = none
		}
		found := d.get(first, fallback)
		if name == "setdefault" {
			d.set(first, found, nil)
		}
		return found
	case "keys":
		return itemsOf(d)
	case "values", "items":
		l := &list{isOpen: len(d.others) > 0}
		for i, v := range slices.Concat(d.knownValues(), d.others) {
			var key value = &unknown{}
			if i < len(d.keys) {
				key = d.keys[i]
			}
			if name == "items" {
				v = &list{items: newList(key, v).items, isTuple: true}
			}
			l.items = append(l.items, item{value: v})
		}
		return l
	case "update":
		when := since(d.born, e.guards)
		if first != nil {
			d.update(first, when)
		}
		d.update(e.dictOf(args), when)
	case "copy":
		copied := newDict(e.guards)
		copied.update(d, nil)
		return copied
	}
	return &unknown{}
}

// taskMethod calls what Airflow adds to a task or an operator. It returns nil for any other method.
func (e *evaluator) taskMethod(task value, name string, args arguments) value {
	if c, ok := task.(*class); ok && c.member(name) != nil {
		return nil
	}
	switch name {
	case "override":
		return task
	case "partial":
		return &partial{callee: task, args: args}
	case "expand":
		one := arguments{at: args.at}
		for _, name := range args.names() {
			one.setNamed(name, anyOf(itemsOf(args.named[name]).values()...))
		}
		e.call(task, one)
		return &unknown{}
	}
	if isCallable(task) { // such as Celery's delay
		e.escape(task)
	}
	return nil
}
