package compile

import (
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/frontend/dbt/reader"
	"github.com/govlint/govlint/internal/frontend/jinja"
)

// mergeSetting merges a value into a config: lists of some kinds add up, and mappings of some merge by key.
func mergeSetting(config *jinja.Dict, key string, v value) {
	key = settingName(key)
	switch key {
	case "pre-hook", "post-hook", "tags", "sql_header", "packages":
		v = jinja.NewList(slices.Concat(reader.Items(config.Get(key)), reader.Items(v))...)
	case "meta", "quoting", "column_types", "docs", "contract", "snapshot_meta_column_names":
		before, _ := config.Get(key).(*jinja.Dict)
		added, _ := v.(*jinja.Dict)
		merged := before.Clone()
		merged.Update(added)
		v = merged
	case "grants":
		v = mergeGrants(config.Get(key), v, false)
	}
	config.Set(key, v)
}

// mergeGrants replaces the grantees of each privilege, or adds to them if it has a plus or keep is set.
func mergeGrants(before, added value, keep bool) *jinja.Dict {
	earlier, _ := before.(*jinja.Dict)
	later, isMapping := added.(*jinja.Dict)
	if !isMapping && len(reader.Items(added)) > 0 { // it is not known who gets what
		later = jinja.NewDict("select", jinja.UnknownText)
	}
	merged := earlier.Clone()
	for key, grantees := range later.All() {
		privilege, plus := strings.CutPrefix(text(key), "+")
		var kept []value
		if plus || keep {
			kept = reader.Items(merged.Get(privilege))
		}
		merged.Set(privilege, jinja.NewList(slices.Concat(kept, reader.Items(grantees))...))
	}
	return merged
}

// mostRevealing returns, of the values that a setting has for different targets, the one that leaves most to check.
func (y yamlScope) mostRevealing(key string, written value) value {
	most := value("ephemeral") // which every other value outweighs
	for v := range y.values(written) {
		if word, ok := jinja.AsString(v); ok {
			v = strings.TrimSpace(word)
		}
		most = moreRevealing(key, most, v)
	}
	return most
}

// moreRevealing returns whichever value of a setting has more to check. An ephemeral model has
// no readers, an incremental one has a second branch, and an external one is a file.
func moreRevealing(key string, a, b value) value {
	switch {
	case key == "grants":
		return mergeGrants(a, b, true)
	case a == "ephemeral", b == "incremental" && a != "external", b == "external", b == "public":
		return b
	}
	return a
}
