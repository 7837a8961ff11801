package dbt

import (
	"path"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/frontend/dbt/reader"
)

// IsPlumbing reports whether a node is there only for other models: one of them reads it, and its
// name or a folder above it says that it is staging, intermediate, base, raw or temporary.
func (n *Node) IsPlumbing() bool { return n.IsRead && n.isNamedAsPlumbing() }

// isUnreadPlumbing reports whether a model would have no audience if another read it.
func (n *Node) isUnreadPlumbing() bool {
	return !n.IsRead && n.Kind == reader.Model && n.Owner == nil && n.Setting("access") != "public" && n.Materialized() != "external" && n.isNamedAsPlumbing()
}

func (n *Node) isNamedAsPlumbing() bool {
	folders := strings.Split(path.Dir(strings.TrimPrefix(n.At.File.Path, n.Package.Dir+"/")), "/")
	if n.Definition != nil {
		folders = append(folders, n.Definition.Schema)
	}
	return saysPlumbing(n.Name) || slices.ContainsFunc(folders, saysPlumbing)
}

// saysPlumbing looks at the first word and the last, so that fct_temp_readings and customer_base are no plumbing.
func saysPlumbing(name string) bool {
	words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return r < 'a' || r > 'z' && r < 0x80 })
	if len(words) == 0 {
		return false
	}
	anywhere := []string{"stg", "staging", "intermediate", "intermediates", "raw", "tmp", "temp", "temporary"}
	onlyFirst := []string{"int", "base"}
	onlyAlone := []string{"stage", "build", "prep", "interim"}
	first, last := words[0], words[len(words)-1]
	return slices.Contains(anywhere, first) || slices.Contains(onlyFirst, first) || slices.Contains(anywhere, last) || len(words) == 1 && slices.Contains(onlyAlone, first)
}
