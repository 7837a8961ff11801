package python

import (
	"maps"
	"slices"

	"github.com/govlint/govlint/internal/frontend/python/pyast"
)

// A scope holds the variables of a module, a class or a call.
type scope struct {
	vars   map[string]value
	parent *scope
	module *module
}

func newScope(parent *scope, m *module) *scope {
	return &scope{vars: map[string]value{}, parent: parent, module: m}
}

// A frame is a body of code that is being followed.
type frame struct {
	scope    *scope
	function *function
	self     value
	// class is set while a class's body is followed.
	class *class
	// stopped is set when no real run gets to the present statement.
	stopped bool
	// results are what the function returns, and yielded what it yields.
	results []value
	yielded *list
	// broke and continued hold the variables at each break and continue of the innermost loop.
	broke, continued []map[string]value
	loops            int
}

func (e *evaluator) here(span pyast.Expr) place { return place{e.frame.scope.module, span.Pos()} }

func (e *evaluator) execAll(body []pyast.Stmt) {
	for _, s := range body {
		if e.frame.stopped {
			return
		}
		e.steps++
		e.exec(s)
	}
}

func (e *evaluator) exec(s pyast.Stmt) {
	switch s := s.(type) {
	case *pyast.Eval:
		e.eval(s.Value)
		if s.IsAssert {
			e.narrow(s.Value, true)
		}
	case *pyast.Assign:
		e.execAssign(s)
	case *pyast.If:
		e.execIf(s)
	case *pyast.For:
		e.execLoop(s)
	case *pyast.With:
		for _, one := range s.Items {
			entered := each(e.eval(one.Value), func(v value) value { return e.enter(v, e.here(one.Value)) })
			e.assign(one.Target, entered)
		}
		e.execAll(s.Body)
	case *pyast.Try:
		e.execTry(s)
	case *pyast.Match:
		e.execMatch(s)
	case *pyast.Function:
		for _, decorator := range s.Decorators {
			e.eval(decorator)
		}
		e.set(s.Name, e.define(s))
	case *pyast.Class:
		e.set(s.Name, e.defineClass(s))
	case *pyast.Jump:
		e.jump(s)
	case *pyast.Import:
		e.execImport(s)
	case *pyast.Bad:
		for _, name := range s.Names {
			e.set(name, &unknown{path: name})
		}
		e.branch(&condition{arms: 2}, func() { e.execAll(s.Body) }, func() {})
	}
}

func (e *evaluator) execIf(s *pyast.If) {
	side := func(holds bool, body []pyast.Stmt) func() {
		return func() {
			e.narrow(s.Test, holds)
			e.execAll(body)
		}
	}
	e.decide(e.test(s.Test), side(true, s.Then), side(false, s.Else))
}

func (e *evaluator) set(name string, v value) { e.frame.scope.vars[name] = v }

func (e *evaluator) execAssign(s *pyast.Assign) {
	if name, ok := s.Targets[0].(*pyast.Name); ok && e.frame.class != nil {
		e.frame.class.fields = append(e.frame.class.fields, name.ID)
	}
	if s.Value == nil {
		return
	}
	v := e.eval(s.Value)
	if s.Op != "" {
		old := e.eval(s.Targets[0])
		if l, ok := old.(*list); ok && s.Op == "+" && !l.isTuple {
			l.extend(itemsOf(v), since(l.born, e.guards))
			return
		}
		v = e.operate(s.Op, old, v, e.here(s.Targets[0]), e.here(s.Value))
	}
	for _, target := range s.Targets {
		e.assign(target, v)
	}
}

func (e *evaluator) assign(target pyast.Expr, v value) {
	switch target := target.(type) {
	case *pyast.Name:
		e.set(target.ID, v)
	case *pyast.List:
		isStarred := func(x pyast.Expr) bool { _, ok := x.(*pyast.Unary); return ok }
		hasStar := slices.ContainsFunc(target.Items, isStarred)
		for i, part := range target.Items {
			if hasStar {
				e.assign(part, &unknown{})
			} else {
				e.assign(part, subscript(v, number(i)))
			}
		}
	case *pyast.Unary:
		e.assign(target.X, v)
	case *pyast.Attribute:
		for _, one := range alternatives(e.eval(target.X)) {
			e.setAttribute(one.value, target.Name, v)
		}
	case *pyast.Subscript:
		key := e.eval(target.Index)
		for _, one := range alternatives(e.eval(target.X)) {
			switch holder := one.value.(type) {
			case *dict:
				holder.set(key, v, since(holder.born, e.guards))
			case *list:
				holder.extend(openList(v), nil)
			}
		}
	}
}

func (e *evaluator) setAttribute(holder value, name string, v value) {
	switch holder := holder.(type) {
	case *object:
		holder.fields[name] = replaced(holder.fields[name], v, since(holder.born, e.guards))
	case *class:
		holder.members.vars[name] = replaced(holder.members.vars[name], v, e.guards)
	default:
		e.escape(v)
	}
}

func (e *evaluator) jump(s *pyast.Jump) {
	f := e.frame
	var v value = none
	if s.Value != nil {
		v = e.eval(s.Value)
	}
	switch s.Keyword {
	case "return":
		f.results = append(f.results, v)
	case "break":
		f.broke = append(f.broke, maps.Clone(f.scope.vars))
	case "continue":
		f.continued = append(f.continued, maps.Clone(f.scope.vars))
	}
	// A notebook's later cells are run by hand, and a module's functions are still defined.
	f.stopped = f.function != nil || s.Keyword != "raise" || len(e.guards) > 0
}

// An outcome is the result of a test: an arm of a condition or, if that is nil, a certainty.
type outcome struct {
	on *condition
	// holds says whether a certain test is true, and whether an uncertain one is true on the condition's first arm.
	holds bool
}

func (o outcome) not() outcome { return outcome{o.on, !o.holds} }

func undecided() outcome { return outcome{&condition{arms: 2}, true} }

// decide follows the side that a test takes, or both.
func (e *evaluator) decide(o outcome, then, otherwise func()) {
	if !o.holds {
		then, otherwise = otherwise, then
	}
	switch {
	case o.on == nil || slices.Contains(e.guards, guard{o.on, 0}):
		then()
	case slices.Contains(e.guards, guard{o.on, 1}):
		otherwise()
	default:
		e.branch(o.on, then, otherwise)
	}
}

// branch follows each arm of a condition from the same variables, and merges what they leave.
func (e *evaluator) branch(on *condition, arms ...func()) {
	e.fork(on.guards(), arms...)
}

// fork is branch for arms that have the given guards.
func (e *evaluator) fork(guards []guard, arms ...func()) {
	f := e.frame
	own := f.scope
	before := own.vars
	ends := make([]map[string]value, len(arms))
	for i, arm := range arms {
		own.vars = maps.Clone(before)
		e.steps += len(before) / 8
		e.guards = append(e.guards, guards[i])
		arm()
		e.guards = e.guards[:len(e.guards)-1]
		if !f.stopped {
			ends[i] = own.vars
		}
		f.stopped = false
	}
	e.join(guards, ends)
}

// join merges the variables at the end of each arm of a condition. An arm that stopped has none.
func (e *evaluator) join(guards []guard, ends []map[string]value) {
	var merged map[string]value
	var changed []string
	for _, vars := range ends {
		if merged == nil {
			merged = vars
			continue
		}
		for name, v := range vars {
			if merged[name] != v {
				changed = append(changed, name)
			}
		}
	}
	slices.Sort(changed)
	for _, name := range slices.Compact(changed) {
		var items []item
		for arm, vars := range ends {
			if v := vars[name]; v != nil {
				items = append(items, item{guards[arm : arm+1], v})
				e.steps += len(alternatives(v))
			}
		}
		merged[name] = merge(items)
	}
	e.frame.stopped = merged == nil
	if merged != nil {
		e.frame.scope.vars = merged
	}
}

// resume goes on from the present statement, or from any of the jumps to it.
func (e *evaluator) resume(jumps []map[string]value) {
	if len(jumps) == 0 {
		return
	}
	if !e.frame.stopped {
		jumps = append(jumps, e.frame.scope.vars)
	}
	e.join((&condition{arms: len(jumps)}).guards(), jumps)
}

// under follows code that a real run gets to only when some guards hold.
func (e *evaluator) under(when []guard, run func()) {
	if len(when) == 0 {
		run()
		return
	}
	g := when[0]
	if i := slices.IndexFunc(e.guards, func(old guard) bool { return old.on == g.on }); i >= 0 {
		if e.guards[i] == g {
			e.under(when[1:], run)
		}
		return
	}
	other := guard{g.on, 1 - g.arm}
	if g.on.arms != 2 { // there is no one guard for all the other arms
		either := undecided().on.guards()
		g = either[0]
		other = either[1]
	}
	e.fork([]guard{g, other}, func() { e.under(when[1:], run) }, func() {})
}

func (e *evaluator) execLoop(s *pyast.For) {
	f := e.frame
	outerBroke := f.broke
	outerContinued := f.continued
	f.broke = nil
	over := e.eval(s.Over)
	if s.Target == nil {
		over = &unknown{}
	}
	e.iterate(over, s.Target, func() {
		f.continued = nil
		e.execAll(s.Body)
		e.resume(f.continued)
	})
	broke := f.broke
	f.broke = outerBroke
	f.continued = outerContinued
	e.execAll(s.Else)
	e.resume(broke)
}

// iterate follows a loop's body for each item that is known, and otherwise once or twice for all.
func (e *evaluator) iterate(over value, target pyast.Expr, body func()) {
	f := e.frame
	f.loops++
	defer func() { f.loops-- }()
	l := itemsOf(over)
	var spent effort
	pass := func(v value) {
		spent = e.measure(spent, func() value {
			e.assign(target, v)
			body()
			return none
		})
	}
	items := slices.Clone(l.items) // the body may add to the list
	if l.isOpen {                  // a second item that is not known shows nothing new
		seen := false
		items = slices.DeleteFunc(items, func(one item) bool {
			_, isUnknown := one.value.(*unknown)
			repeats := isUnknown && seen
			seen = seen || isUnknown
			return repeats
		})
	}
	e.steps += len(l.items) / 8
	for i, one := range items {
		if f.stopped {
			return
		}
		if (e.isSpent() || spent.isWasted(idleSteps)) && i < len(items)-1 {
			one = item{value: anyOf((&list{items: items[i:]}).values()...)}
			e.branch(&condition{arms: 2}, func() { pass(one.value) }, func() {})
			return
		}
		if !l.isOpen {
			e.under(one.when, func() { pass(one.value) })
			continue
		}
		before := maps.Clone(f.scope.vars)
		e.branch(&condition{arms: 2}, func() {
			pass(one.value)
			// What one pass leaves in a string, the next may run.
			if f.loops <= 2 && !e.isSpent() && !f.stopped && replacesText(before, f.scope.vars, target) {
				pass(one.value)
			}
		}, func() {})
	}
}

// replacesText reports whether a variable held a string before a pass of a loop, and another value after it that does not start with it.
func replacesText(before, after map[string]value, target pyast.Expr) bool {
	for name, old := range before {
		s, isText := old.(*str)
		if own, ok := target.(*pyast.Name); !isText || after[name] == old || ok && own.ID == name {
			continue
		}
		grown, ok := after[name].(*str)
		if !ok || len(grown.pieces) < len(s.pieces) || !slices.Equal(grown.pieces[:len(s.pieces)], s.pieces) {
			return true
		}
	}
	return false
}

func (e *evaluator) execTry(s *pyast.Try) {
	f := e.frame
	before := maps.Clone(f.scope.vars)
	e.execAll(s.Body)
	raised := maps.Clone(f.scope.vars)
	e.execAll(s.Else)
	on := &condition{arms: 1 + len(s.Handlers)}
	ends := make([]map[string]value, on.arms)
	if !f.stopped {
		ends[0] = f.scope.vars
	}
	for i, handler := range s.Handlers {
		e.join(undecided().on.guards(), []map[string]value{maps.Clone(raised), before})
		e.guards = append(e.guards, guard{on, i + 1})
		e.execAll(handler)
		e.guards = e.guards[:len(e.guards)-1]
		if !f.stopped {
			ends[i+1] = f.scope.vars
		}
	}
	e.join(on.guards(), ends)
	stopped := f.stopped
	f.stopped = false
	e.execAll(s.Finally)
	f.stopped = f.stopped || stopped
}

func (e *evaluator) execMatch(s *pyast.Match) {
	e.eval(s.Subject)
	for _, name := range s.Captured {
		// The names of a guard are among them, so one that is set may keep its value.
		if old := e.frame.scope.vars[name]; old == nil && name != "_" && e.find(name) == nil {
			e.set(name, &unknown{path: name})
		}
	}
	var arms []func()
	for _, body := range s.Cases {
		arms = append(arms, func() { e.execAll(body) })
	}
	arms = append(arms, func() {})
	e.branch(&condition{arms: len(arms)}, arms...)
}
