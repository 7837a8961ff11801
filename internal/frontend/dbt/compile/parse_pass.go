package compile

import (
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/frontend/dbt/reader"
	"github.com/govlint/govlint/internal/frontend/jinja"
)

// parsePass renders a node without a warehouse, for its config() calls and its references.
// The config is that of the first path on which the node is enabled, with what the others add to check.
func (y yamlScope) parsePass(n *Node) {
	base := n.Config
	var chosen *jinja.Dict
	for path := range (&jinja.Explorer{Minor: dependsOnData}).Paths() {
		n.Config = base
		_, out, err := y.render(n.Code, n, nil, path)
		n.Code.incomplete = n.Code.incomplete || err != nil || out.Incomplete
		switch {
		case chosen == nil || chosen.Get("enabled") == false:
			chosen = n.Config
		case n.Config.Get("enabled") != false:
			n.varies = n.varies || ownSettingsDiffer(chosen, n.Config) || ownSettingsDiffer(n.Config, chosen)
			mergeAlternative(chosen, n.Config)
		}
		// While dbt parses, the warehouse is not asked.
		dependsOnRun := slices.ContainsFunc(path.Choices, func(c jinja.Choice) bool { return !dependsOnData(c.Test) })
		if !dependsOnRun && chosen.Get("enabled") != false {
			break
		}
	}
	n.Config = chosen
}

func ownSettingsDiffer(a, b *jinja.Dict) bool {
	for key, v := range a.All() {
		if isReadByTemplates(text(key)) && jinja.Repr(v) != jinja.Repr(b.Get(key)) {
			return true
		}
	}
	return false
}

// mergeAlternative adds to config what another path's config would give to check.
func mergeAlternative(config, other *jinja.Dict) {
	for _, key := range []string{"pre-hook", "post-hook", "sql_header", "tags"} {
		for _, item := range reader.Items(other.Get(key)) {
			if !slices.Contains(reader.Texts(config.Get(key)), jinja.Str(item)) {
				mergeSetting(config, key, item)
			}
		}
	}
	if stores(other) {
		config.Set("store_failures_as", "table")
	}
	for _, key := range []string{"materialized", "access", "grants"} {
		if config.Get(key) != nil || other.Get(key) != nil {
			config.Set(key, moreRevealing(key, config.Get(key), other.Get(key)))
		}
	}
}

// readPythonConfig reads the constant arguments of dbt.config(), which are written as Jinja's would be.
func (y yamlScope) readPythonConfig(n *Node) {
	_, rest, _ := strings.Cut(n.At.File.Text, "dbt.config(")
	if arguments, _, ok := strings.Cut(rest, ")"); ok {
		if t, err := jinja.Parse("{{ config(" + arguments + ") }}"); err == nil {
			_, _ = t.Render(y.newRun(n, nil).global, nil) // a config that is computed is left out
		}
	}
}
