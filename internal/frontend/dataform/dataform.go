// Package dataform reads a Dataform project: its .sqlx files, its actions.yaml, and the actions that its JavaScript defines.
//
// Any of Dataform's SQL may come out of JavaScript, so the project's scripts are run, in an interpreter
// that can reach nothing but the project's files. The actions are then described as dbt's nodes are.
package dataform

import (
	"cmp"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/frontend"
	"github.com/govlint/govlint/internal/frontend/dbt/reader"
	"github.com/govlint/govlint/internal/govern/rule"
)

// Definitions is the folder that holds a project's actions.
const Definitions = "definitions"

// Options describe the compilation that is imitated.
type Options struct {
	// Database and Vars override the project's settings.
	Database string
	Vars     map[string]string
	// Now is the clock that scripts see.
	Now time.Time
	// Timeout replaces DefaultTimeout, unless it is zero.
	Timeout time.Duration
}

// Present reports whether a folder holds a Dataform project: one with settings, or with a .sqlx file among its definitions.
func Present(fsys fs.FS, dir string) bool {
	t := &tree{fsys: fsys, dir: dir}
	if slices.ContainsFunc(settingsFiles, t.isFile) {
		return true
	}
	names, _ := t.list(Definitions) // what cannot be listed is no sign
	return slices.ContainsFunc(names, func(name string) bool { return path.Ext(name) == ".sqlx" })
}

// A compiled project is its actions, and the SQL of each.
type compiled struct {
	*compilation
	sql map[string]rendered // by key
}

// Read compiles the project in a folder. What cannot be compiled becomes a fault.
func Read(fsys fs.FS, dir string, opts Options) *reader.Project {
	s, settingsFile, err := readSettings(fsys, dir)
	s.Database = cmp.Or(opts.Database, s.Database)
	maps.Copy(s.Vars, opts.Vars)
	p := reader.NewProject(reader.Dataform, "dataform", settingsFile)
	p.Adapter = s.adapter()
	fail := func(id rule.ID, message, help string) {
		p.Faults = append(p.Faults, &frontend.Fault{Rule: id, Message: message, Help: help, At: source.Range{File: settingsFile}})
	}
	if err != nil {
		fail(rule.UnparsedSQL, "Dataform's settings cannot be read: "+err.Error(), "mend the file: until then its names and variables are lost")
	}
	t := &tree{fsys: fsys, dir: dir, files: map[string]*source.File{}}
	includes, definitions, err := t.sources()
	if err != nil {
		fail(rule.OpaqueSQL, "some of the Dataform project cannot be listed: "+err.Error(), "make it readable")
	}
	for _, name := range slices.Concat(includes, definitions) {
		p.Own(path.Join(dir, name))
	}
	deadline := time.Now().Add(cmp.Or(opts.Timeout, DefaultTimeout))
	compile := func(s settings, usual map[string]target) (compiled, error) {
		c := &compilation{
			vm: newInterpreter(opts.Now), tree: t, settings: s, usual: usual, modules: map[string]*module{}, byName: map[string][]*action{},
			strings: map[*source.File]stringIndex{}, lines: map[*source.File]*source.Lines{},
		}
		result := compiled{c, map[string]rendered{}}
		return result, supervise(c.vm, deadline, func() { result.run(includes, definitions) })
	}
	usual, err := compile(s, nil)
	var others []supposition
	if err == nil {
		others = suppositions(t, s.Vars, opts.Vars)
	}
	for _, other := range others {
		changed := s
		changed.Vars = maps.Clone(s.Vars)
		changed.Vars[other.name] = other.value
		var supposed compiled
		supposed, err = compile(changed, usual.relations())
		if err != nil {
			break
		}
		usual.addSupposed(supposed, other)
	}
	if err != nil {
		fail(rule.OpaqueSQL, "the Dataform project was not checked: "+err.Error(), "look for a loop that never ends")
		return p
	}
	usual.describe(p)
	return p
}

// sources lists the files that Dataform runs.
func (t *tree) sources() (includes, definitions []string, err error) {
	includes, problem := t.list("includes")
	includes = slices.DeleteFunc(includes, func(name string) bool { return path.Dir(name) != "includes" || path.Ext(name) != ".js" })
	definitions, err = t.list(Definitions)
	definitions = slices.DeleteFunc(definitions, func(name string) bool {
		return path.Ext(name) != ".sqlx" && path.Ext(name) != ".js" && path.Base(name) != "actions.yaml"
	})
	slices.Sort(definitions)
	return includes, definitions, cmp.Or(problem, err)
}

func (c compiled) run(includes, definitions []string) {
	c.defineGlobals(includes)
	for _, name := range includes {
		c.current = name
		_, _ = c.require(name) // an error is reported by the files that use it
		if file := c.tree.files[name]; file != nil {
			c.included = append(c.included, file)
		}
	}
	for _, name := range definitions {
		c.load(name)
	}
	c.settleTargets()
	for _, a := range c.actions {
		if a.fault == nil && a.kind != typeDeclaration {
			c.sql[a.key] = c.render(a)
		}
	}
}

func (c compiled) relations() map[string]target {
	relations := map[string]target{}
	for _, a := range c.actions {
		relations[a.key] = c.relationOf(a)
	}
	return relations
}

// addSupposed adds what a run with another value gives: other SQL for an action, or one more action.
func (c compiled) addSupposed(other compiled, s supposition) {
	known := c.relations()
	for _, a := range other.actions {
		theirs := other.sql[a.key]
		if _, ok := known[a.key]; !ok {
			c.actions = append(c.actions, a)
			c.sql[a.key] = theirs
			continue
		}
		own := c.sql[a.key]
		own.query = withSupposed(own.query, theirs.query, s)
		own.before = withSupposed(own.before, theirs.before, s)
		own.after = withSupposed(own.after, theirs.after, s)
		c.sql[a.key] = own
	}
}

// describe adds a node for each action.
func (c compiled) describe(p *reader.Project) {
	for _, file := range c.included {
		p.Own(file.Path)
	}
	ids := map[string]string{}
	nodes := make([]*reader.Node, len(c.actions))
	for i, a := range c.actions {
		p.Own(a.at.File.Path)
		nodes[i] = c.define(p, a)
		ids[a.key] = nodes[i].ID
	}
	for i, a := range c.actions {
		sql := c.sql[a.key]
		for _, renderings := range []reader.Renderings{sql.query, sql.before, sql.after} {
			for j := range renderings {
				r := &renderings[j]
				r.Files = c.included
				for k, key := range r.Needs {
					r.Needs[k] = ids[key]
				}
			}
		}
		for _, r := range sql.query {
			if r.Supposed == "" {
				nodes[i].Definition.Needs = append(nodes[i].Definition.Needs, r.Needs...)
			}
		}
	}
}

// createsFromQuery matches the statement by which an operation's output gets its columns from a query.
var createsFromQuery = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?is)\bcreate\s+(or\s+replace\s+)?(materialized\s+)?(table|view)\s[^;]*?\bas[\s(]+(select|with|from)\b`)
})

func (c compiled) define(p *reader.Project, a *action) *reader.Node {
	sql := c.sql[a.key]
	relation := c.relationOf(a)
	d := &reader.Definition{Database: relation.database, Schema: relation.schema, Identifier: relation.name, Materialized: a.kind, Tags: a.tags}
	d.Query = sql.query
	d.Text = a.at.File.Text[a.from.code.Start:a.from.code.End]
	for _, r := range sql.query {
		d.Text += "\n" + r.SQL
	}
	if len(sql.before) > 0 {
		d.Before = sql.before
	}
	if len(sql.after) > 0 {
		d.After = sql.after
	}
	kind := reader.Model
	switch {
	case a.fault != nil:
	case a.kind == typeDeclaration:
		kind = reader.Source
		d.Aside = path.Ext(a.at.File.Path) != ".sqlx"
	case a.kind == typeAssertion:
		kind = reader.Test
	case a.kind != typeOperations:
	case !a.hasOutput && onlySelects(sql.query):
		kind = reader.Analysis
		d.Materialized = "ephemeral"
	case !a.hasOutput:
		kind = reader.Operation
		d.After = sql.query
	case !c.createsItself(relation, sql.query): // a function, a model, or a table that later statements fill
		kind = reader.Source
		d.After = sql.query
	}
	n := p.Define(kind, a.at, d)
	n.Fault = a.fault
	for _, column := range a.columns {
		n.Document(column, a.at.File.Find(column.Name[strings.LastIndexByte(column.Name, '.')+1:]))
	}
	return n
}

// createsItself reports whether an operation's last query is the one that creates its output.
func (c compiled) createsItself(own target, query reader.Renderings) bool {
	if len(query) == 0 {
		return false
	}
	creations := createsFromQuery().FindAllString(query[0].SQL, -1)
	return len(creations) > 0 && strings.Contains(creations[len(creations)-1], c.settings.print(own))
}

var startsQuery = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?is)^(\s|--[^\n]*|/\*.*?\*/)*(select|with|from)\b`) })

// onlySelects reports whether an operation is one query, which is run for its result.
func onlySelects(query reader.Renderings) bool {
	return len(query) > 0 && startsQuery().MatchString(query[0].SQL) && !strings.Contains(strings.TrimRight(query[0].SQL, "; \t\r\n"), ";")
}
