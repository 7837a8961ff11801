package compile

import (
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/frontend/dbt/library"
	"github.com/govlint/govlint/internal/frontend/dbt/reader"
	"github.com/govlint/govlint/internal/frontend/jinja"
)

// sharedBuiltin returns a member of dbt's context that is the same for every node, or nil.
func (r *run) sharedBuiltin(name string) value {
	switch name {
	case "log", "print", "debug", "write", "store_result", "store_raw_result", "doc":
		return returning("")
	case "exceptions":
		return &jinja.Object{Attr: func(_ *state, attr string) value {
			if strings.HasPrefix(attr, "warn") {
				return returning("")
			}
			return function(func(s *state, a args) value {
				s.Raise(strings.Join(strings.Fields(text(a.Get(0, "msg"))), " "))
				return nil
			})
		}}
	case "flags":
		return &jinja.Object{Attr: flag}
	case "invocation_args_dict":
		given := &jinja.Dict{}
		for _, option := range []string{
			"which", "full_refresh", "target", "select", "exclude", "selector", "defer", "empty",
			"invocation_command",
		} {
			given.Set(option, flag(nil, option))
		}
		given.Set("vars", r.opts.Vars.Clone())
		return given
	case "dbt_version":
		return r.dbtVersion()
	case "run_started_at", "invocation_id", "thread_id", "dbt_metadata_envs", "selected_resources", "metric",
		"validation", "sql_now":
		return harmless(name)
	case "function":
		return function(func(_ *state, a args) value { return r.schema() + "." + text(a.Get(len(a.Positional)-1, "")) })
	case "try_or_compiler_error":
		return function(func(s *state, a args) value {
			return s.Call(a.Get(1, "func"), a.From(2))
		})
	case "modules":
		return jinja.Freeze(jinja.NewDict(
			"pytz", harmless("pytz"),
			"datetime", harmless("datetime"),
			"re", r.library.Re(),
			"itertools", library.Itertools(),
		))
	}
	if f := r.library.Function(name, r.copiesShared); f != nil {
		return f
	}
	return nil
}

// dbtVersion is unknown where the project's own code asks for it. Packages ask often, and only to keep old versions working.
func (r *run) dbtVersion() value {
	const latest = "1.11.0"
	asks := func(file *source.File) bool { return file != nil && file.Find("dbt_version").End > 0 }
	inPackage := func(file *source.File) bool {
		return slices.ContainsFunc(r.Packages, func(pkg *reader.Package) bool { return pkg.Installed && strings.HasPrefix(file.Path, pkg.Dir+"/") })
	}
	files := slices.Clone(r.files)
	if r.node != nil {
		files = append(files, r.node.At.File)
	}
	if slices.ContainsFunc(files, func(file *source.File) bool { return asks(file) && !inPackage(file) }) {
		return &jinja.Unknown{Name: "dbt_version", Guess: latest}
	}
	return latest
}

// flag returns one of the options that dbt is run with.
func flag(_ *state, name string) value {
	name = strings.ToUpper(name)
	switch name {
	case "WHICH": // one of the two commands that build models
		return &jinja.Unknown{Name: "flags.WHICH", Guess: "run", Among: []value{"run", "build"}}
	case "STORE_FAILURES", "EMPTY":
		return false
	case "VARS":
		return &jinja.Dict{}
	}
	return &jinja.Unknown{Name: "flags." + name, Text: jinja.Harmless, Optional: name != "FULL_REFRESH"}
}

// runResults returns what an on-run-end hook is told of the run, which is taken to have built everything.
func (r *run) runResults(s *state, name string) value {
	r.share().SeekAll()
	outcome := jinja.NewList()
	seen := map[Relation]bool{}
	for _, n := range r.Nodes {
		schema := Relation{Database: n.Relation.Database, Schema: n.Relation.Schema}
		if name == "schemas" {
			schema.Database = ""
		}
		if n.Kind == reader.Source || n.Kind == reader.Operation || n.Supposed != nil || n.Materialized() == "ephemeral" {
			continue
		}
		switch {
		case name == "results":
			outcome.Items = append(outcome.Items, r.result(s, n))
		case seen[schema]:
		case name == "schemas":
			outcome.Items = append(outcome.Items, schema.Schema)
		default:
			outcome.Items = append(outcome.Items, jinja.NewTuple(schema.Database, schema.Schema))
		}
		seen[schema] = true
	}
	return outcome
}

func (r *run) result(s *state, n *Node) value {
	s.Charge(10)
	return &jinja.Object{Attr: func(s *state, attr string) value {
		if attr == "node" {
			return r.shared(s, n.value())
		}
		return harmless("a result's " + attr)
	}}
}
