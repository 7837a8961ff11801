package python

import (
	"slices"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/frontend/python/pyast"
)

// A value is what is known of an expression without running it.
type value interface{ isValue() }

// A place is a span of a module's text.
type place struct {
	module *module
	source.Span
}

// A condition is a decision that only a real run makes.
type condition struct{ arms int }

func (c *condition) guards() []guard {
	all := make([]guard, c.arms)
	for i := range all {
		all[i] = guard{c, i}
	}
	return all
}

// A guard says which way a condition went. The first arm of a test is the true one.
type guard struct {
	on  *condition
	arm int
}

// An item is a value that is there only when all its guards hold.
type item struct {
	when  []guard
	value value
}

type (
	// A constant is a number, None, True or False, as written.
	constant string

	// An unknown is a value that only a real run has.
	unknown struct {
		// path says how it was reached, as in psycopg2.connect().cursor().
		path string
		// imported is set when the path starts at a library, and not at a variable.
		imported bool
		// isScalar is set when it prints as a number or a date.
		isScalar bool
		// isExpression is set on a statement that SQLAlchemy or its like builds from objects, which is no text.
		isExpression bool
		// truth is made when it is first tested, so that later tests agree.
		truth *condition
	}

	// A choice is one of several values.
	choice struct{ items []item }

	// A list is any sequence or set. One unknown item may stand for many.
	list struct {
		items   []item
		isTuple bool
		// isOpen is set when its length is not known.
		isOpen bool
		// born are the guards under which it was made.
		born []guard
	}

	dict struct {
		keys   []value
		values map[string]value // by the text of a key that is known
		// others are the values under keys that are not known.
		others []value
		born   []guard
	}

	function struct {
		*pyast.Function
		closure  *scope
		defaults []value
		// owner is the class that defines it, if any.
		owner *class
	}

	// A method is a function and the object or class that it was taken from.
	method struct {
		*function
		self value
	}

	class struct {
		*pyast.Class
		bases   []value
		members *scope
		// fields are the annotated names, which a dataclass takes as arguments.
		fields []string
	}

	object struct {
		class  *class
		fields map[string]value
		born   []guard
	}

	// A super is an object as the bases of a class see it.
	super struct {
		class *class
		self  value
	}

	// A moduleRef is a module or a package of the project, by its path without an extension.
	moduleRef struct{ path string }

	// A textTemplate is a string.Template or, with isJinja, a Jinja template.
	textTemplate struct {
		text    *str
		isJinja bool
	}

	// An openFile is a file that has been opened.
	openFile struct{ name *str }

	// A dataFrame is one of Spark's that a query gives whole.
	dataFrame struct{ query *str }

	// A partial is a callable with some of its arguments given.
	partial struct {
		callee value
		args   arguments
	}
)

const (
	none       constant = "None"
	trueValue  constant = "True"
	falseValue constant = "False"
)

func (constant) isValue()      {}
func (*str) isValue()          {}
func (*unknown) isValue()      {}
func (*choice) isValue()       {}
func (*list) isValue()         {}
func (*dict) isValue()         {}
func (*function) isValue()     {}
func (method) isValue()        {}
func (*class) isValue()        {}
func (*object) isValue()       {}
func (super) isValue()         {}
func (moduleRef) isValue()     {}
func (*textTemplate) isValue() {}
func (*openFile) isValue()     {}
func (*dataFrame) isValue()    {}
func (*partial) isValue()      {}

// derive returns what an attribute or a call makes of an unknown.
func (u *unknown) derive(suffix string) *unknown {
	const longestPath = 200
	path := u.path + suffix
	if len(path) > longestPath { // its ends say the most
		path = path[:longestPath/2] + path[len(path)-longestPath/4:]
	}
	return &unknown{path: path, imported: u.imported, isScalar: u.isScalar, isExpression: u.isExpression}
}

// The most that a choice holds: strings, other values, and guards on each. The rest is unknown.
const (
	maxAlternatives = 256
	maxOthers       = 8
	maxGuards       = 6
)

// alternatives lists the values that v may be.
func alternatives(v value) []item {
	if c, ok := v.(*choice); ok {
		return c.items
	}
	return []item{{value: v}}
}

// anyOf returns a value that is one of several, for no known reason.
func anyOf(values ...value) value {
	on := &condition{arms: len(values)}
	items := make([]item, len(values))
	for i, v := range values {
		items[i] = item{[]guard{{on, i}}, v}
	}
	return merge(items)
}

// merge returns a value that is one of several, each under its own guards.
func merge(items []item) value {
	if len(items) == 0 {
		return &unknown{}
	}
	if !slices.ContainsFunc(items, func(other item) bool { return other.value != items[0].value }) {
		return items[0].value
	}
	var flat []item
	var vague *unknown
	var vagueWhen []guard
	texts := 0
	// Once two are taken for one, their guards no longer say when each is there.
	isBlurred := false
	for _, outer := range items {
		for _, inner := range alternatives(outer.value) {
			v := inner.value
			_, isText := v.(*str)
			switch {
			case slices.ContainsFunc(flat, func(old item) bool { return old.value == v }):
				isBlurred = true
				continue
			case isText && texts == maxAlternatives, !isText && len(flat)-texts == maxOthers:
				v = &unknown{}
			case isText:
				texts++
			}
			isBlurred = isBlurred || len(outer.when)+len(inner.when) > maxGuards
			if u, ok := v.(*unknown); ok {
				isBlurred = isBlurred || vague != nil
				vague = vaguer(vague, u)
				vagueWhen = slices.Concat(outer.when, inner.when)
			} else {
				flat = append(flat, item{slices.Concat(outer.when, inner.when), v})
			}
		}
	}
	if vague != nil {
		flat = append(flat, item{vagueWhen, vague})
	}
	if isBlurred {
		on := &condition{arms: len(flat)}
		for i := range flat {
			flat[i].when = []guard{{on, i}}
		}
	}
	switch len(flat) {
	case 1:
		return flat[0].value
	case texts:
		return mergeText(flat)
	}
	return &choice{items: flat}
}

// vaguer returns an unknown that stands for either of two. The first may be nil.
func vaguer(a, b *unknown) *unknown {
	if a == nil {
		return b
	}
	kept := a
	if a.path == "" {
		kept = b
	}
	return &unknown{path: kept.path, imported: kept.imported, isScalar: a.isScalar && b.isScalar, isExpression: a.isExpression && b.isExpression}
}

// each applies f to every value that v may be.
func each(v value, f func(value) value) value {
	c, ok := v.(*choice)
	if !ok {
		return f(v)
	}
	var items []item
	for _, one := range c.items {
		if one.value != none { // a real run would stop there
			items = append(items, item{one.when, f(one.value)})
		}
	}
	return merge(items)
}

// since returns those of the present guards that were not there when something was made.
func since(born, now []guard) []guard {
	common := 0
	for common < min(len(born), len(now)) && born[common] == now[common] {
		common++
	}
	return slices.Clone(now[common:])
}

// replaced returns what a field holds after it is set under some guards.
func replaced(old, given value, when []guard) value {
	if old == nil || len(when) == 0 {
		return given
	}
	return anyOf(given, old)
}

func newList(values ...value) *list {
	l := &list{items: make([]item, len(values))}
	for i, v := range values {
		l.items[i].value = v
	}
	return l
}

// isExact reports whether the list's items and their positions are all known.
func (l *list) isExact() bool {
	return !l.isOpen && !slices.ContainsFunc(l.items, func(one item) bool { return len(one.when) > 0 })
}

func (l *list) values() []value {
	values := make([]value, len(l.items))
	for i, one := range l.items {
		values[i] = one.value
	}
	return values
}

// extend adds the items of another list, under further guards.
func (l *list) extend(other *list, when []guard) {
	const maxItems = 2000
	if len(l.items)+len(other.items) > maxItems {
		other = openList(&unknown{})
		l.items = l.items[:min(len(l.items), maxItems)]
	}
	for _, one := range other.items {
		own := slices.Concat(when, one.when)
		if len(own) > maxGuards {
			own = []guard{{&condition{arms: 2}, 0}}
		}
		l.items = append(l.items, item{own, one.value})
	}
	l.isOpen = l.isOpen || other.isOpen
}

func openList(v value) *list { return &list{items: []item{{value: v}}, isOpen: true} }

// itemsOf returns what a loop over a value meets.
func itemsOf(v value) *list {
	switch v := v.(type) {
	case *list:
		return v
	case *dict:
		keys := newList(v.keys...)
		if len(v.others) > 0 {
			keys.extend(openList(&unknown{}), nil)
		}
		return keys
	case *choice:
		all := &list{}
		for _, one := range v.items {
			if one.value != none {
				all.extend(itemsOf(one.value), one.when)
			}
		}
		return all
	case *unknown:
		return openList(&unknown{isScalar: v.isScalar})
	}
	return openList(&unknown{})
}

// keyOf returns the text by which a dict holds a key, if the key is known.
func keyOf(v value) (string, bool) {
	switch v := v.(type) {
	case constant:
		return "\x00" + string(v), true
	case *str:
		return v.known()
	}
	return "", false
}

func newDict(born []guard) *dict { return &dict{values: map[string]value{}, born: slices.Clone(born)} }

func (d *dict) set(key, v value, when []guard) {
	text, known := keyOf(key)
	if !known {
		if len(d.others) < maxAlternatives {
			d.others = append(d.others, v)
		}
		return
	}
	if d.values[text] == nil {
		d.keys = append(d.keys, key)
	}
	d.values[text] = replaced(d.values[text], v, when)
}

// get returns all that a key may give. The fallback, unless nil, is what a missing key gives.
func (d *dict) get(key, fallback value) value {
	found := slices.Clone(d.others)
	text, known := keyOf(key)
	switch {
	case known && d.values[text] != nil:
		return d.values[text]
	case !known:
		found = append(found, d.knownValues()...)
	}
	if fallback != nil {
		found = append(found, fallback)
	}
	return anyOf(found...)
}

func (d *dict) knownValues() []value {
	values := make([]value, len(d.keys))
	for i, key := range d.keys {
		text, _ := keyOf(key)
		values[i] = d.values[text]
	}
	return values
}

func (d *dict) update(from value, when []guard) {
	other, ok := from.(*dict)
	if !ok {
		// What is not known may replace any entry, but entries that the code writes out are still checked.
		d.set(&unknown{}, &unknown{}, when)
		return
	}
	for i, v := range other.knownValues() {
		d.set(other.keys[i], v, when)
	}
	for _, v := range other.others {
		d.set(&unknown{}, v, when)
	}
}
