package compile

import (
	"cmp"
	"strings"
	"sync"

	"github.com/govlint/govlint/internal/frontend/dbt/reader"
	"github.com/govlint/govlint/internal/frontend/jinja"
)

// setConfig is a call of config().
func (r *run) setConfig(s *state, a args) value {
	given, _ := a.Get(0, "").(*jinja.Dict)
	for _, settings := range []*jinja.Dict{given, a.Named} {
		for k, v := range settings.All() {
			key := text(k)
			switch {
			case r.warehouse != nil && isReadByTemplates(key):
				r.calls = append(r.calls, layer{key: key, written: v})
			case r.warehouse != nil:
			case key == "enabled":
				mergeSetting(r.node.Config, key, v == nil || s.Truth(jinja.Native(v)))
			default:
				mergeSetting(r.node.Config, key, s.Copy(v))
			}
		}
	}
	return ""
}

// config returns the node's settings as they are on this path.
func (r *run) config(s *state) *jinja.Dict {
	n := r.node
	if r.warehouse == nil || (!n.varies && (len(r.given) == 0 || len(r.calls) == 0)) {
		return n.Config
	}
	config := &jinja.Dict{}
	for key, v := range n.Config.All() {
		// A hook does not see the model's own calls of config().
		if !isReadByTemplates(text(key)) || r.code != n.Code {
			config.Set(key, v)
		}
	}
	for _, l := range n.layers {
		if isReadByTemplates(l.key) && (r.code == n.Code || holdsJinja(l.written, maxYAMLDepth)) {
			in := yamlScope{Compiler: r.Compiler, scenario: r.scenario, pkg: l.pkg, inProjectFile: l.inProjectFile}
			mergeSetting(config, l.key, s.With(in.newRun(nil, nil).global, func() value { return r.expand(s, l.written, true) }))
		}
	}
	for _, call := range r.calls {
		mergeSetting(config, call.key, call.written)
	}
	return config
}

func (r *run) configAttr(_ *state, attr string) value {
	switch attr {
	case "get", "require", "meta_get", "meta_require":
		return function(func(s *state, a args) value {
			if r.parsing {
				return ""
			}
			from := r.config(s)
			key := text(a.Get(0, "name"))
			if strings.HasPrefix(attr, "meta_") {
				from, _ = from.Get("meta").(*jinja.Dict)
			} else {
				key = settingName(key)
				if key == "materialized" || from.Field(key) == nil {
					from = withDefaults(r.node, from)
				}
			}
			if v, ok := from.Lookup(key); ok {
				return r.shared(s, v)
			}
			return a.Or(1, "default", nil)
		})
	case "set":
		return function(func(s *state, a args) value {
			return r.setConfig(s, args{Named: jinja.NewDict(a.Get(0, "name"), a.Get(1, "value"))})
		})
	case "persist_relation_docs", "persist_column_docs":
		return function(func(s *state, _ args) value {
			docs, _ := r.config(s).Get("persist_docs").(*jinja.Dict)
			key := "columns"
			if attr == "persist_relation_docs" {
				key = "relation"
			}
			return cmp.Or(docs.Get(key), value(false))
		})
	case "model":
		return nodeValue(r.Compiler, r.node, r.node.Config)
	}
	return undefined("config." + attr)
}

// withDefaults returns a config with the values that dbt gives the settings which the project leaves out.
func withDefaults(n *Node, config *jinja.Dict) *jinja.Dict {
	all := jinja.NewDict("enabled", true, "tags", jinja.NewList(), "meta", &jinja.Dict{}, "event_time", nil)
	if n.Kind == reader.Source {
		all.Set("freshness", nil)
		all.Update(config)
		return all
	}
	all.Grow(modelDefaults().Len() + config.Len())
	all.Update(modelDefaults())
	all.Update(config)
	if n.Kind == reader.Seed || n.Kind == reader.Snapshot || n.Kind == reader.Test {
		all.Set("materialized", cmp.Or(n.Materialized(), string(n.Kind)))
	} else {
		all.Set("materialized", cmp.Or(n.Materialized(), "view"))
	}
	return all
}

var modelDefaults = sync.OnceValue(func() *jinja.Dict {
	defaults := jinja.NewDict(
		"lookback", 1,
		"on_schema_change", "ignore",
		"on_configuration_change", "apply",
		"access", "protected",
		"docs", jinja.NewDict("show", true),
		"contract", jinja.NewDict("enforced", false, "alias_types", true),
	)
	for _, key := range []string{
		"alias", "schema", "database", "group", "incremental_strategy", "batch_size", "begin",
		"full_refresh", "unique_key", "concurrent_batches", "freshness",
	} {
		defaults.Set(key, nil)
	}
	for _, key := range []string{"persist_docs", "quoting", "column_types", "grants"} {
		defaults.Set(key, &jinja.Dict{})
	}
	for _, key := range []string{"pre-hook", "post-hook", "packages"} {
		defaults.Set(key, jinja.NewList())
	}
	jinja.Freeze(defaults)
	return defaults
})
