package compile

import (
	"slices"
	"strconv"
	"strings"

	"github.com/govlint/govlint/internal/frontend/dbt/reader"
	"github.com/govlint/govlint/internal/frontend/jinja"
)

// findVar looks on the command line, in the root project, and then in the package.
func (r *run) findVar(name string) (value, bool) {
	if v, ok := r.opts.Vars.Lookup(name); ok {
		return v, true
	}
	for _, pkg := range []*reader.Package{r.Packages[0], r.pkg} {
		vars, _ := pkg.Settings.Get("vars").(*jinja.Dict)
		scoped, _ := vars.Get(r.pkg.Name).(*jinja.Dict)
		if v, ok := scoped.Lookup(name); ok {
			return v, true
		}
		if v, ok := vars.Lookup(name); ok {
			return v, true
		}
	}
	return nil, false
}

func (r *run) variable(s *state, a args) value {
	name := text(a.Get(0, "var_name"))
	if v, ok := r.vars[name]; ok {
		return v
	}
	fallback, hasDefault := a.Lookup(1, "default")
	v, isSet := r.findVar(name)
	switch {
	case !isSet && !hasDefault, r.anyVars && isScalar(v) && (isSet || isScalar(fallback)):
		return &jinja.Unknown{Name: "var('" + name + "')"}
	case !isSet:
		return r.unsetVar(name, fallback)
	case hasDefault && r.hidesVar(s, name):
		return fallback
	}
	if _, isText := v.(string); isText { // dbt does not look inside a list or a mapping
		v = r.expand(s, v, false)
	} else {
		v = r.shared(s, v)
	}
	if r.vars == nil {
		r.vars = map[string]value{}
	}
	r.vars[name] = v
	return v
}

func isScalar(v value) bool {
	switch v.(type) {
	case *jinja.List, *jinja.Dict:
		return false
	}
	return true
}

// hidesVar decides whether dbt_project.yml fails to see a variable that it sets itself, as it does in dbt Core.
func (r *run) hidesVar(s *state, name string) bool {
	_, given := r.opts.Vars.Lookup(name)
	return r.inProjectFile && !given && s.Decide("dbt_project.yml cannot read its own vars", true)
}

// unsetVar returns a variable that the project does not set. If it is a boolean, a run can flip it.
func (r *run) unsetVar(name string, fallback value) value {
	spelling, isText := fallback.(string)
	on, isBool := fallback.(bool)
	if isText {
		on = strings.EqualFold(spelling, "true")
		isBool = on || strings.EqualFold(spelling, "false")
	}
	// Most models read this variable of dbt_utils, and it changes no column's lineage, so it is not worth a second render.
	if !isBool || name == "surrogate_key_treat_nulls_as_empty_strings" {
		return fallback
	}
	condition := func(state bool) string { return "var('" + name + "') is " + strconv.FormatBool(state) }
	if !r.assumes(condition(!on)) {
		if !r.assumes(condition(on)) {
			r.see(condition(!on))
		}
		return fallback
	}
	switch {
	case !isText:
		return !on
	case spelling == strings.ToLower(spelling):
		return strconv.FormatBool(!on)
	case spelling == strings.ToUpper(spelling):
		return strings.ToUpper(strconv.FormatBool(!on))
	}
	return jinja.Str(!on)
}

func (r *run) envVar(_ *state, a args) value {
	name := text(a.Get(0, "var"))
	if v, ok := r.opts.Env[name]; ok {
		return v
	}
	fallback := a.Or(1, "default", nil)
	if slices.Contains(r.opts.Unset, name) && fallback != nil {
		return fallback
	}
	// Production is where the variable is set, so a test on it takes both sides even when it has a default.
	u := &jinja.Unknown{Name: "env_var('" + name + "')", Guess: fallback}
	if fallback == nil || isLiteral(fallback) {
		return u
	}
	return r.guessed(u)
}

// isLiteral reports whether a default is a constant in SQL. Whatever takes its place is then taken to be one too.
func isLiteral(fallback value) bool {
	written := strings.ToLower(strings.TrimSpace(jinja.Str(fallback)))
	_, err := strconv.ParseFloat(written, 64)
	return err == nil || written == "true" || written == "false" || strings.HasPrefix(written, "'")
}

// guessed returns an unknown whose guess stands in for it, unless the render supposes that it has another value.
func (r *run) guessed(u *jinja.Unknown) value {
	condition := u.Name + " has another value"
	if r.anyTarget || r.assumes(condition) {
		u.Guess = nil
		return u
	}
	u.Shown = func() { r.see(condition) }
	return u
}

func (r *run) target() value {
	known := func(attr, given, guess string) value {
		if given != "" {
			return given
		}
		return &jinja.Unknown{Name: "target." + attr, Guess: guess}
	}
	return mapping(func(_ *state, attr string) value {
		switch attr {
		case "type":
			return r.opts.Adapter
		case "name", "target_name":
			if r.opts.Target != "" {
				return r.opts.Target
			}
			return r.guessed(&jinja.Unknown{Name: "target.name", Guess: "prod"})
		case "schema", "dataset":
			return known("schema", r.opts.Schema, TargetSchema)
		case "database", "dbname", "project", "catalog":
			return known("database", r.opts.Database, TargetDatabase)
		case "profile_name":
			return text(r.Packages[0].Settings.Get("profile"))
		}
		return &jinja.Unknown{Name: "target." + attr, Text: jinja.Harmless, Optional: true}
	})
}
