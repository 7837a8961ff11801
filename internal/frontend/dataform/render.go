package dataform

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/dop251/goja"

	"github.com/govlint/govlint/internal/base/prose"
	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/frontend"
	"github.com/govlint/govlint/internal/frontend/dbt/reader"
	"github.com/govlint/govlint/internal/govern/rule"
)

// A rendering is one block of an action's SQL, while it is written.
type rendering struct {
	*compilation
	action      *action
	incremental bool
	context     *goja.Object
	sql         source.Builder
	// at is the code that is running.
	at    source.Span
	needs []string
	fault *frontend.Fault
	// added has the operations that the code itself adds to the action.
	added *action
}

// rendered is the SQL of an action, for each way in which it may run. Needs holds the keys of actions.
type rendered struct {
	query, before, after reader.Renderings
}

// render writes an action's SQL: for its first run and, if it is incremental, for the later ones.
func (c *compilation) render(a *action) (out rendered) {
	for _, incremental := range []bool{false, true} {
		if incremental && a.kind != typeIncremental {
			break
		}
		added := &action{}
		write := func(to reader.Renderings, blocks ...block) reader.Renderings {
			if len(blocks) == 0 {
				return to
			}
			r := &rendering{compilation: c, action: a, incremental: incremental, at: a.from.label, added: added}
			return addBranch(to, r.run(blocks))
		}
		if incremental && len(a.where) > 0 {
			out.query = write(out.query, a.filtered)
		} else {
			out.query = write(out.query, a.query...)
		}
		out.before = write(out.before, slices.Concat(a.before, added.before)...)
		out.after = write(out.after, slices.Concat(a.after, added.after)...)
	}
	return out
}

// addBranch adds the rendering of a later run to that of the first, if it differs.
func addBranch(first reader.Renderings, r reader.Rendering) reader.Renderings {
	if len(first) == 0 {
		return reader.Renderings{r}
	}
	if first[0].Fault != nil || r.SQL == first[0].SQL && r.Fault == nil {
		return first
	}
	first[0].When = "not incremental()"
	r.When = "incremental()"
	return append(first, r)
}

// filtered writes the query of a later run, as Dataform wraps it in an incremental_where.
func (a *action) filtered(r *rendering) {
	r.sql.Write("select * from (", a.from.label)
	for _, write := range a.query {
		write(r)
	}
	r.sql.Write("\n) as subquery where ", a.from.label)
	a.where[0](r)
}

func (r *rendering) run(blocks []block) reader.Rendering {
	r.attempt(func() {
		r.context = r.newContext()
		for i, write := range blocks {
			if i > 0 {
				r.endStatement(r.at)
			}
			write(r)
		}
	})
	return reader.Rendering{SQL: r.sql.String(), Map: r.sql.Map(), Needs: r.needs, Fault: r.fault}
}

// attempt keeps the first failure, and goes on, so that what the rest refers to is known.
func (r *rendering) attempt(run func()) {
	if err := r.try(run); err != nil {
		r.fault = cmp.Or(r.fault, r.failure(err, r.here()))
	}
}

func (r *rendering) here() source.Range { return source.Range{File: r.action.at.File, Span: r.at} }

func (r *rendering) endStatement(at source.Span) { r.sql.Write("\n;\n", at) }

// contextable returns the block of a string, an array of statements, or a function of the context that gives either.
func contextable(v goja.Value) block {
	return func(r *rendering) {
		file := r.action.at.File
		for i, statement := range r.texts(r.apply(v)) {
			if i > 0 {
				r.endStatement(r.at)
			}
			r.stringsOf(file).write(&r.sql, statement, file.Text, r.action.from)
		}
	}
}

func (r *rendering) apply(v goja.Value) goja.Value {
	if _, ok := goja.AssertFunction(v); ok {
		return r.call(v, r.context)
	}
	return v
}

// writePieces writes a block of a .sqlx file. Expressions has a function for each of the file's placeholders.
func (r *rendering) writePieces(pieces []piece, expressions *goja.Object) {
	file := r.action.at.File
	for _, p := range pieces {
		switch p.kind {
		case literal:
			r.sql.Copy(file.Text[p.span.Start:p.span.End], p.span.Start)
		case separator:
			r.endStatement(p.span)
		case placeholder:
			r.at = p.span
			r.attempt(func() {
				result := r.call(expressions.Get(strconv.Itoa(p.index))).String()
				r.stringsOf(file).write(&r.sql, result, file.Text, origin{code: p.span, label: p.span})
			})
		}
	}
}

// newContext returns the object that Dataform calls ctx.
func (r *rendering) newContext() *goja.Object {
	own := r.relationOf(r.action)
	ctx := r.vm.NewObject()
	must(ctx.Set("self", func() string { return r.settings.print(own) }))
	must(ctx.Set("name", func() string { return own.name }))
	must(ctx.Set("schema", func() string { return own.schema }))
	must(ctx.Set("database", func() string { return own.database }))
	must(ctx.Set("incremental", func() bool { return r.incremental }))
	must(ctx.Set("ref", r.ref))
	must(ctx.Set("resolve", r.ref))
	must(ctx.Set("apply", r.apply))
	must(ctx.Set("when", func(call goja.FunctionCall) goja.Value {
		switch {
		case call.Argument(0).ToBoolean():
			return call.Argument(1)
		case goja.IsUndefined(call.Argument(2)):
			return r.vm.ToValue("")
		}
		return call.Argument(2)
	}))
	for _, name := range []string{"preOps", "postOps", "where", "tags", "dependencies", "disabled", "bigquery", "description", "hasOutput"} {
		must(ctx.Set(name, func(v goja.Value) string {
			if isSet(v) {
				r.set(r.added, name, v)
			}
			return ""
		}))
	}
	return ctx
}

// ref prints the relation of the one action that its arguments name.
func (r *rendering) ref(call goja.FunctionCall) goja.Value {
	wanted := r.referenceOf(call)
	found := slices.DeleteFunc(slices.Clone(r.byName[wanted.name]), func(a *action) bool {
		return wanted.schema != "" && wanted.schema != a.target.schema || wanted.database != "" && wanted.database != a.target.database
	})
	for _, a := range found {
		if a != r.action && !slices.Contains(r.needs, a.key) {
			r.needs = append(r.needs, a.key)
		}
	}
	// A table that is declared twice is still one table.
	found = slices.CompactFunc(found, func(a, b *action) bool { return a.target == b.target })
	if len(found) == 1 {
		return r.vm.ToValue(r.settings.print(r.relationOf(found[0])))
	}
	fault := &frontend.Fault{Rule: rule.UnresolvedName, At: r.here()}
	if len(found) > 1 {
		fault.Message = fmt.Sprintf("%d actions are called %s", len(found), wanted.join("."))
		fault.Help = "give ref the schema too"
	} else {
		fault.Message = "no action is called " + wanted.join(".")
		fault.Help = "declare it, or correct the name"
		fault.AnyTable = true
		if near := prose.Nearest(wanted.name, slices.Sorted(maps.Keys(r.byName))); near != "" && near != wanted.name {
			fault.Help = "did you mean " + near + "?"
		}
	}
	r.fault = cmp.Or(r.fault, fault)
	return r.vm.ToValue(r.settings.print(wanted))
}

// referenceOf reads a target object, or up to three names that end in the action's own.
func (r *rendering) referenceOf(call goja.FunctionCall) target {
	if object, ok := call.Argument(0).(*goja.Object); ok && object.ClassName() != "Array" {
		return target{
			database: cmp.Or(text(object.Get("database")), text(object.Get("project"))),
			schema:   cmp.Or(text(object.Get("schema")), text(object.Get("dataset"))),
			name:     text(object.Get("name")),
		}
	}
	parts := make([]string, 3)
	for _, argument := range call.Arguments {
		parts = append(parts, r.texts(argument)...)
	}
	parts = parts[len(parts)-3:]
	return target{database: parts[0], schema: parts[1], name: strings.TrimSpace(parts[2])}
}
