package reader

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// attachRecords gives each node its record, and returns the files that have changed since the manifest was written.
func (r *reader) attachRecords(m *manifest) (stale []string) {
	changed := map[string]bool{}
	present := map[string]bool{}
	for _, n := range r.Nodes {
		present[n.ID] = true
		rec := cmp.Or(m.Nodes[n.ID], m.Sources[n.ID])
		if rec == nil {
			continue
		}
		n.Built = &Built{
			Database: rec.Database, Schema: rec.Schema, Identifier: cmp.Or(rec.Identifier, rec.Alias, rec.Name),
			Compiled: cmp.Or(rec.Compiled, rec.CompiledSQL), Needs: rec.DependsOn.Nodes,
		}
		if n.HasCode() && !sameText(n.At.File.Text[n.At.Start:n.At.End], cmp.Or(rec.RawCode, rec.RawSQL)) {
			changed[n.ID] = true
			n.Built.Stale = true
			stale = append(stale, n.At.File.Path)
		}
	}
	for id, rec := range m.Nodes {
		if rec.Kind == Model && !present[id] && r.only == nil && r.Package(rec.Package) != nil {
			changed[id] = true
			stale = append(stale, cleanPath(rec.Path))
		}
	}
	for id, rec := range m.Macros {
		if pkg := r.Package(rec.Package); pkg != nil && !pkg.FromManifest && strings.Contains(rec.MacroSQL, "macro") {
			if macro := pkg.Macros[rec.Name]; macro == nil || !sameText(macro.Text, rec.MacroSQL) {
				changed[id] = true
				if macro != nil {
					stale = append(stale, macro.File.Path)
				}
			}
		}
	}
	if r.only != nil { // most nodes are not here to compare
		clear(changed)
		for _, id := range r.only.Changed {
			changed[id] = true
		}
	}
	r.Listing.Changed = slices.Sorted(maps.Keys(changed))
	for _, n := range r.Nodes {
		if n.Built != nil && n.Built.Compiled != "" {
			n.Built.Doubt = m.whyStale(n, changed)
		}
	}
	slices.Sort(stale)
	return slices.Compact(stale)
}

func sameText(a, b string) bool {
	clean := func(text string) string { return strings.ReplaceAll(strings.TrimSpace(text), "\r\n", "\n") }
	return clean(a) == clean(b)
}

// whyStale says why a node's compiled SQL may not show all that its code does today.
func (m *manifest) whyStale(n *Node, changed map[string]bool) string {
	code := []string{n.At.File.Text}
	if reason := dependsOnRun(code[0], "is_incremental", "target."); reason != "" {
		return reason
	}
	seen := map[string]bool{n.ID: true}
	for queue := []string{n.ID}; len(queue) > 0; queue = queue[1:] {
		if changed[queue[0]] {
			return queue[0] + " has changed since"
		}
		rec := cmp.Or(m.Nodes[queue[0]], m.Macros[queue[0]])
		if rec == nil || (len(changed) == 0 && rec.Kind != "macro" && queue[0] != n.ID) {
			continue
		}
		if rec.Package != "dbt" {
			code = append(code, rec.MacroSQL)
		}
		for _, id := range slices.Concat(rec.DependsOn.Nodes, rec.DependsOn.Macros) {
			if !seen[id] {
				seen[id] = true
				queue = append(queue, id)
			}
		}
	}
	if n.Package.FromManifest {
		return "" // there are no files for it to be older than
	}
	for _, text := range code {
		reason := dependsOnRun(text, "var(", "target.name", "get_columns_in_relation", "graph.", "model.columns")
		if reason != "" {
			return reason
		}
	}
	return ""
}

// dependsOnRun says why code may compile differently in another run, if it has one of signs. Otherwise it returns "".
func dependsOnRun(code string, signs ...string) string {
	for _, sign := range signs {
		if strings.Contains(code, sign) {
			return "it shows only one outcome of " + strings.TrimRight(sign, ".(")
		}
	}
	return ""
}
