package sqlmesh

import (
	"errors"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/frontend/jinja"
)

// renderJinja returns the SQL of a Jinja block, which may hold SQLMesh's macros too.
func (e *expander) renderJinja(block token) tokens {
	inFile := block.span.End <= len(e.file.Text) && e.file.Text[block.span.Start:block.span.End] == block.text
	var parsed *jinja.Template
	var err error
	if inFile {
		parsed, err = jinja.ParseSpan(e.file.Text, block.span)
	} else {
		parsed, err = jinja.Parse(block.text)
	}
	var out *jinja.Output
	if err == nil {
		out, err = parsed.Render(e.global, e.path)
	}
	if err != nil {
		at := source.Span{Start: block.span.Start, End: block.span.Start}
		if cause, ok := errors.AsType[*jinja.Error](err); ok && inFile {
			at = cause.Span
		}
		e.fail(at, "its Jinja cannot be rendered: "+err.Error(), "mend the template, or define what it uses under macros/")
	}
	ts := e.lexicon.lex(out.Text)
	for i := range ts {
		ts[i].span = out.Map.Source(ts[i].span)
		if !inFile {
			ts[i].span = block.span
		}
	}
	return ts
}

// global gives a template the project's Jinja macros, and SQLMesh's own names.
func (e *expander) global(s *jinja.State, name string) jinja.Value {
	if macro := e.project.Packages[0].Macros[name]; macro != nil {
		parsed, err := macro.Parsed()
		if err != nil {
			s.Fail("the macro %s in %s is broken: %v", name, macro.File.Path, err)
		}
		if !slices.Contains(e.files, macro.File) {
			e.files = append(e.files, macro.File)
		}
		return parsed
	}
	switch name {
	case "var", "blueprint_var":
		return jinja.Func(e.jinjaVariable)
	case "this_model":
		return e.thisModel
	case "resolve_table":
		return jinja.Func(func(_ *jinja.State, a jinja.Args) jinja.Value { return a.Get(0, "table_name") })
	case "gateway":
		return jinja.Func(func(*jinja.State, jinja.Args) jinja.Value {
			return &jinja.Unknown{Name: "gateway()", Text: jinja.Harmless}
		})
	}
	if value, ok := e.blueprint[name]; ok {
		return jinjaValue(value)
	}
	if predefined(name) != "" {
		return &jinja.Unknown{Name: name, Text: jinja.Harmless}
	}
	if e.project.pythonMacros[strings.ToLower(name)] != nil {
		return &jinja.Unknown{Name: name}
	}
	return jinja.Undefined{Name: name}
}

func (e *expander) jinjaVariable(_ *jinja.State, a jinja.Args) jinja.Value {
	name := strings.ToLower(jinja.Str(a.Get(0, "var_name")))
	if value, ok := e.blueprint[name]; ok {
		return jinjaValue(value)
	}
	v, ok := e.configValue(name, false)
	if !ok {
		v = a.Or(1, "default", nil)
	}
	variable := &jinja.Unknown{Name: "var('" + name + "')"}
	switch v.(type) {
	case nil:
		if e.project.hasHiddenVariables() {
			return variable
		}
	case bool, string:
		if !e.project.isFixed(name) { // a test on it is then taken both ways
			variable.Guess = v
			return variable
		}
	}
	return v
}

// jinjaValue returns the value of a blueprint's variable.
func jinjaValue(value tokens) jinja.Value {
	switch first := value.at(0); {
	case first.nesting() == 1:
		list := jinja.NewList()
		inside, _ := value.inside()
		for _, item := range inside.split(",") {
			list.Items = append(list.Items, item.bare())
		}
		return list
	case len(value) != 1:
		return value.String()
	case first.is("true", "false"):
		return first.is("true")
	}
	return value.bare()
}
