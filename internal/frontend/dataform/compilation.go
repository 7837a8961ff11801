package dataform

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/dop251/goja"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/frontend"
	"github.com/govlint/govlint/internal/govern/rule"
)

// A compilation is one run of a project's JavaScript, as "dataform compile" makes.
type compilation struct {
	vm       *goja.Runtime
	tree     *tree
	settings settings
	modules  map[string]*module
	// included are the project's own files that scripts have required.
	included []*source.File
	// current is the file whose actions are being defined, and first the index of its first.
	current string
	first   int
	actions []*action
	byName  map[string][]*action
	strings map[*source.File]stringIndex
	lines   map[*source.File]*source.Lines
	// usual has each action's relation in the compilation with the project's own variables, by key.
	usual map[string]target
}

// try runs code that may throw.
func (c *compilation) try(run func()) error {
	guarded, _ := goja.AssertFunction(c.vm.ToValue(func(goja.FunctionCall) goja.Value {
		run()
		return goja.Undefined()
	}))
	_, err := guarded(goja.Undefined())
	if stopped, ok := errors.AsType[*goja.InterruptedError](err); ok {
		panic(stopped)
	}
	return err
}

func (c *compilation) throw(format string, args ...any) {
	panic(c.vm.NewGoError(fmt.Errorf(format, args...)))
}

func (c *compilation) evaluate(name, code string) goja.Value {
	v, err := c.vm.RunScript(name, code)
	if exception, ok := errors.AsType[*goja.Exception](err); ok {
		panic(exception)
	} else if err != nil {
		c.throw("%v", err)
	}
	return v
}

func (c *compilation) call(function goja.Value, args ...goja.Value) goja.Value {
	callable, ok := goja.AssertFunction(function)
	if !ok {
		c.throw("a function is expected")
	}
	v, err := callable(goja.Undefined(), args...)
	must(err)
	return v
}

func opaque(at source.Range, message, help string) *frontend.Fault {
	return &frontend.Fault{Rule: rule.OpaqueSQL, Message: message, Help: help, At: at}
}

// failure words what a script threw. The SQL that it would have given could read any table.
func (c *compilation) failure(err error, at source.Range) *frontend.Fault {
	const longest = 200
	message := "it calls itself too deeply"
	if exception, ok := errors.AsType[*goja.Exception](err); ok {
		_ = c.try(func() { message = exception.Value().String() }) // a thrown object's toString may throw too
	}
	message, _, _ = strings.Cut(strings.TrimPrefix(message, "GoError: "), "\n")
	message = strings.ToValidUTF8(message[:min(len(message), longest)], "")
	fault := opaque(at, "its JavaScript stops: "+message, "mend it until dataform compile accepts it, with its packages in node_modules")
	fault.AnyTable = true
	return fault
}

// defineGlobals gives scripts Dataform's session, and the files at the top of includes/ by their names.
func (c *compilation) defineGlobals(includes []string) {
	global := c.vm.GlobalObject()
	session := c.vm.NewObject()
	for name, kind := range map[string]string{
		"publish": typeView, "operate": typeOperations, "assert": typeAssertion, "declare": typeDeclaration, "test": typeTest, "notebook": typeTest,
	} {
		define := func(first, second goja.Value) *goja.Object { return c.define(kind, first, second) }
		must(global.Set(name, define))
		must(session.Set(name, define))
	}
	must(session.Set("projectConfig", c.projectConfig()))
	must(session.Set("actions", c.vm.NewArray()))
	must(global.Set("dataform", session))
	must(global.Set("global", global))
	must(global.Set("jitData", func() {}))
	must(global.Set("getContents", func() string { return "" })) // it reads Markdown, for descriptions
	console := c.vm.NewObject()
	for _, name := range []string{"log", "info", "warn", "error", "debug"} {
		must(console.Set(name, func() {}))
	}
	must(global.Set("console", console))
	for _, name := range includes {
		// One that fails stops only the files that use it.
		getter := c.vm.ToValue(func() goja.Value {
			exports, err := c.require(name)
			must(err)
			return exports
		})
		_ = global.DefineAccessorProperty(stem(name), getter, nil, goja.FLAG_TRUE, goja.FLAG_TRUE) // only undefined and the like refuse
	}
}

func (c *compilation) projectConfig() *goja.Object {
	s := &c.settings
	vars := c.vm.NewObject()
	for _, name := range slices.Sorted(maps.Keys(s.Vars)) {
		must(vars.Set(name, s.Vars[name]))
	}
	config := c.vm.NewObject()
	must(config.Set("vars", vars))
	for name, value := range map[string]string{
		"warehouse": s.Warehouse, "defaultLocation": s.Location, "defaultDatabase": s.Database, "defaultSchema": s.Schema,
		"assertionSchema": s.AssertionSchema, "databaseSuffix": s.DatabaseSuffix, "schemaSuffix": s.SchemaSuffix, "tablePrefix": s.TablePrefix,
	} {
		// They are left out of listings, whose order would be the map's.
		must(config.DefineDataProperty(name, c.vm.ToValue(value), goja.FLAG_TRUE, goja.FLAG_TRUE, goja.FLAG_FALSE))
	}
	return config
}

// stem returns a file's name up to its first dot, which is what Dataform calls its action.
func stem(name string) string {
	first, _, _ := strings.Cut(path.Base(name), ".")
	return first
}

func (c *compilation) add(kind string, at source.Range) *action {
	a := &action{kind: kind, at: at}
	a.from = origin{code: source.Span{Start: at.Start, End: len(at.File.Text)}, label: at.Span}
	c.actions = append(c.actions, a)
	return a
}

// define is a call of publish, operate, assert or declare, which takes a name, a config or a query.
func (c *compilation) define(kind string, first, second goja.Value) *goja.Object {
	a := c.add(kind, c.caller(c.vm.CaptureCallStack(0, nil)))
	if config, ok := first.(*goja.Object); ok {
		c.configure(a, config)
	} else {
		a.target.name = text(first)
	}
	if config, ok := second.(*goja.Object); ok && config.ClassName() == "Object" {
		c.configure(a, config)
	} else if isSet(second) {
		a.query = []block{contextable(second)}
	}
	return c.builder(a)
}

// caller returns the innermost line of a stack that is in the current file, or else that file's start.
func (c *compilation) caller(stack []goja.StackFrame) source.Range {
	file, _ := c.tree.read(c.current) // an error is reported when the file is run
	for _, frame := range stack {
		if frame.SrcName() != c.current || path.Ext(c.current) != ".js" {
			continue
		}
		lines := c.linesOf(file)
		number := min(max(frame.Position().Line, 1), lines.Count())
		line := lines.Line(number)
		code := strings.TrimSpace(line)
		start := lines.Start(number) + strings.Index(line, code)
		return file.Range(start, start+len(code))
	}
	return source.Range{File: file}
}

// load defines the actions of one file.
func (c *compilation) load(name string) {
	c.current = name
	c.first = len(c.actions)
	file, err := c.tree.read(name)
	switch {
	case err != nil:
		c.addFailed(opaque(source.Range{File: file}, "the file cannot be read: "+err.Error(), "make it a readable file, or list it under exclude"))
	case path.Ext(name) == ".sqlx":
		c.loadSQLX(file)
	case path.Ext(name) == ".yaml":
		if err := c.try(func() { c.loadActionConfigs(file) }); err != nil {
			c.addFailed(c.failure(err, source.Range{File: file}))
		}
	default:
		c.loadScript()
	}
}

func (c *compilation) loadScript() {
	_, err := c.require(c.current)
	if err != nil {
		var stack []goja.StackFrame
		if exception, ok := errors.AsType[*goja.Exception](err); ok {
			stack = exception.Stack()
		}
		c.addFailed(c.failure(err, c.caller(stack)))
	}
	// An action's code ends where that of the next begins.
	var starts []int
	for _, a := range c.actions[c.first:] {
		starts = append(starts, a.at.Start)
	}
	slices.Sort(starts)
	for _, a := range c.actions[c.first:] {
		if next, _ := slices.BinarySearch(starts, a.at.Start+1); next < len(starts) {
			a.from.code.End = starts[next]
		}
	}
}

// addFailed adds an action that stands for those that a file may have defined.
func (c *compilation) addFailed(fault *frontend.Fault) {
	fault.AnyTable = true
	a := c.add(typeTable, fault.At)
	a.target.name = stem(c.current)
	a.fault = fault
}

// loadActionConfigs reads an actions.yaml, whose entries name files of plain SQL.
func (c *compilation) loadActionConfigs(file *source.File) {
	kinds := map[string]string{
		"table": typeTable, "view": typeView, "incrementalTable": typeIncremental, "assertion": typeAssertion,
		"operation": typeOperations, "declaration": typeDeclaration, "dataPreparation": typeTable,
	}
	for _, item := range c.items(c.fromYAML(file).ToObject(c.vm).Get("actions")) {
		entry := item.ToObject(c.vm)
		for _, key := range entry.Keys() {
			if kinds[key] == "" {
				continue
			}
			config := entry.Get(key).ToObject(c.vm)
			a := c.add(kinds[key], file.Find(text(config.Get("name"))))
			c.configure(a, config)
			if filename := text(config.Get("filename")); filename != "" {
				c.takeSQL(a, path.Join(path.Dir(c.current), filename))
			}
		}
	}
	c.included = append(c.included, file)
}

// takeSQL makes a file of plain SQL an action's query.
func (c *compilation) takeSQL(a *action, name string) {
	file, err := c.tree.read(name)
	if err != nil {
		c.throw("%v", err)
	}
	a.target.name = cmp.Or(a.target.name, stem(name))
	a.at = source.Range{File: file}
	a.from = origin{}
	a.query = []block{func(r *rendering) { r.sql.Copy(file.Text, 0) }}
}

// sqlxHead gives a .sqlx file's expressions the names that Dataform does.
const sqlxHead = "(function (require, ctx) { const {self, ref, resolve, name, when, incremental, schema, database} = ctx; {"

func (c *compilation) loadSQLX(file *source.File) {
	parsed := parseSQLX(file.Text)
	a := c.add(typeOperations, source.Range{File: file})
	a.target.name = stem(c.current)
	if parsed.unclosed != nil {
		a.kind = typeTable
		a.fault = &frontend.Fault{Rule: rule.UnparsedSQL, Message: "this brace is never closed", Help: "close it", At: source.Range{File: file, Span: *parsed.unclosed}}
		return
	}
	require := c.requireFrom(c.current)
	if config := file.Text[parsed.config.Start:parsed.config.End]; config != "" {
		err := c.try(func() {
			c.configure(a, c.call(c.evaluate(c.current, "(function (require) { return "+config+" })"), require).ToObject(c.vm))
		})
		if err != nil {
			a.kind = typeTable
			a.fault = c.failure(err, file.Range(parsed.config.Start, parsed.config.Start+1))
			return
		}
	}
	var code strings.Builder
	code.WriteString(sqlxHead)
	for _, script := range parsed.scripts {
		code.WriteString(file.Text[script.Start:script.End] + "\n")
	}
	code.WriteString(";return [")
	for _, expression := range parsed.placeholders {
		code.WriteString("() => `${" + file.Text[expression.Start:expression.End] + "}`,")
	}
	code.WriteString("]}})")
	var function goja.Value
	if err := c.try(func() { function = c.evaluate(c.current, code.String()) }); err != nil {
		first := append(slices.Concat(parsed.scripts, parsed.placeholders), source.Span{})[0]
		a.fault = c.failure(err, file.Range(first.Start, first.Start))
		return
	}
	c.strings[file] = indexStrings(file.Text, slices.Concat(parsed.scripts, parsed.placeholders)...)
	blocks := func(pieces []piece) []block {
		if len(pieces) == 0 {
			return nil
		}
		return []block{func(r *rendering) { r.writePieces(pieces, c.call(function, require, r.context).ToObject(c.vm)) }}
	}
	a.query = blocks(parsed.body)
	a.where = blocks(parsed.where)
	a.before = append(a.before, blocks(parsed.before)...)
	a.after = append(a.after, blocks(parsed.after)...)
}

// settleTargets gives each action the project's database and schema, where it names none.
func (c *compilation) settleTargets() {
	c.actions = slices.DeleteFunc(c.actions, func(a *action) bool { return a.kind == typeTest }) // its rows are made up
	counts := map[string]int{}
	for _, a := range c.actions {
		site := a.at.File.Path + ":" + strconv.Itoa(a.at.Start)
		if path.Ext(a.at.File.Path) == ".js" { // one line may define many
			site += " " + a.target.name
		}
		counts[site]++
		a.key = site + " " + strconv.Itoa(counts[site])
		schema := c.settings.Schema
		if a.kind == typeAssertion {
			schema = c.settings.AssertionSchema
		}
		a.target.schema = cmp.Or(a.target.schema, schema)
		a.target.database = cmp.Or(a.target.database, c.settings.Database)
		c.byName[a.target.name] = append(c.byName[a.target.name], a)
	}
}

// relationOf returns the relation that an action stands for.
func (c *compilation) relationOf(a *action) target {
	if usual, ok := c.usual[a.key]; ok {
		return usual
	}
	if a.kind == typeDeclaration {
		return a.target
	}
	return c.settings.built(a.target)
}

func (c *compilation) linesOf(file *source.File) *source.Lines {
	if c.lines[file] == nil {
		c.lines[file] = source.NewLines(file.Text)
	}
	return c.lines[file]
}

func (c *compilation) stringsOf(file *source.File) stringIndex {
	index, ok := c.strings[file]
	if !ok && path.Ext(file.Path) == ".js" {
		index = indexStrings(file.Text, source.Span{End: len(file.Text)})
		c.strings[file] = index
	}
	return index
}
