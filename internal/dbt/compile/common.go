package compile

import (
	"strings"

	"github.com/govlint/govlint/internal/dbt/library"
	"github.com/govlint/govlint/internal/jinja"
)

// common returns a member of dbt's context that is the same for every node, or nil.
func (r *run) common(name string) value {
	switch name {
	case "log", "print", "debug", "write", "store_result", "store_raw_result", "doc":
		return returning("")
	case "exceptions":
		return &jinja.Object{Text: name, Attr: func(_ *state, attr string) value {
			if strings.HasPrefix(attr, "warn") {
				return returning("")
			}
			return function(func(s *state, a args) value {
				s.Raise(strings.Join(strings.Fields(text(a.Get(0, "msg"))), " "))
				return nil
			})
		}}
	case "flags":
		return &jinja.Object{Text: name, Attr: flag}
	case "invocation_args_dict":
		given := &jinja.Dict{}
		for _, option := range []string{"which", "vars", "full_refresh", "target", "select", "exclude", "selector", "defer", "empty", "invocation_command"} {
			given.Set(option, flag(nil, option))
		}
		return given
	case "dbt_version":
		return "1.11.0"
	case "run_started_at", "invocation_id", "thread_id", "dbt_metadata_envs", "selected_resources", "metric", "validation":
		return harmless(name)
	case "function":
		return function(func(_ *state, a args) value { return r.schema() + "." + text(a.Get(len(a.Positional)-1, "")) })
	case "try_or_compiler_error":
		return function(func(s *state, a args) value {
			return s.Call(a.Get(1, "func"), args{Positional: a.Positional[min(2, len(a.Positional)):], Named: a.Named})
		})
	case "results", "schemas", "database_schemas":
		return jinja.NewList() // what a run did, which is no data of the warehouse
	case "modules":
		return jinja.Freeze(jinja.NewDict("pytz", harmless("pytz"), "datetime", harmless("datetime"), "re", r.library.Re(), "itertools", library.Itertools()))
	}
	if f := r.library.Function(name, r.private); f != nil {
		return f
	}
	return nil
}

// flag returns one of the options that dbt is run with.
func flag(_ *state, name string) value {
	switch name = strings.ToUpper(name); name {
	case "WHICH": // one of the two commands that build models
		return &jinja.Unknown{Name: "flags.WHICH", Guess: "run", Among: []value{"run", "build"}}
	case "STORE_FAILURES", "EMPTY":
		return false
	case "VARS":
		return &jinja.Dict{}
	}
	return harmless("flags." + name)
}
