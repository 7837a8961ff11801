package dataform

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/frontend/dbt/reader"
)

// A release can give a variable another value than the settings do. The project is compiled
// again for the values that its code tests, and what only those runs give is marked as supposed.

// mostSuppositions bounds the further compilations.
const mostSuppositions = 8

// A supposition is another value for a variable.
type supposition struct{ name, value string }

func (s supposition) String() string { return "vars." + s.name + " is " + `"` + s.value + `"` }

// suppositions lists the values that the project's code compares a variable with, and the opposite of each true or false.
func suppositions(t *tree, vars, fixed map[string]string) (all []supposition) {
	add := func(name, value string) {
		_, given := fixed[name]
		s := supposition{name, value}
		if !given && value != vars[name] && !slices.Contains(all, s) && len(all) < mostSuppositions {
			all = append(all, s)
		}
	}
	opposites := map[string]string{"true": "false", "false": "true"}
	var names []string
	for _, name := range slices.Sorted(maps.Keys(vars)) {
		if opposite := opposites[vars[name]]; opposite != "" {
			add(name, opposite)
		}
		names = append(names, regexp.QuoteMeta(name))
	}
	if len(names) == 0 {
		return nil
	}
	// The name is matched alone, since code often takes it out of vars first.
	comparison := regexp.MustCompile(`\b(` + strings.Join(names, "|") + `)["']?\]?\s*[=!]==?\s*["'](\w[\w.-]*)["']`)
	for _, name := range slices.Sorted(maps.Keys(t.files)) {
		text := t.files[name].Text
		if strings.HasPrefix(name, "node_modules/") || !strings.Contains(text, "==") && !strings.Contains(text, "!=") {
			continue
		}
		for _, match := range comparison.FindAllStringSubmatch(text, -1) {
			if match[2] == vars[match[1]] && opposites[match[2]] == "" {
				add(match[1], "other")
			}
			add(match[1], match[2])
		}
	}
	return all
}

// withSupposed adds the branches of a supposed run that the usual one lacks.
func withSupposed(usual, supposed reader.Renderings, s supposition) reader.Renderings {
	for _, r := range supposed {
		same := func(other reader.Rendering) bool { return other.SQL == r.SQL }
		if r.Fault == nil && !slices.ContainsFunc(usual, same) {
			r.Supposed = s.String()
			usual = append(usual, r)
		}
	}
	return usual
}
