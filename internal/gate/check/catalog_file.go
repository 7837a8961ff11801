package check

import (
	"slices"

	"github.com/govlint/govlint/internal/govern/evaluator"
	"github.com/govlint/govlint/internal/govern/rule"
	"github.com/govlint/govlint/internal/sql/resolver"
)

// countsInCatalog picks what is reported in the catalog's own DDL: a migration that copies or exports rows.
// What it defines is judged where it is read, and its names may be those of an earlier schema.
func (c *checker) countsInCatalog(v *evaluator.Violation, statements []resolver.Statement) bool {
	switch kind := statements[v.Statement].Kind; {
	case v.Rule == rule.UngovernedTable || v.Rule == rule.UnknownFunction || v.Rule.Unchecked() && v.Rule != rule.OpaqueSQL:
		return false
	case kind == "create" || kind == "alter":
		// The catalog has taken in the old renames and masks, but a new one can part a column from its rules.
		return v.Rule == rule.ReviewRequired && (c.opts.Since != "" || slices.ContainsFunc(statements[v.Statement].Changes, widensAccess))
	}
	return true
}

// widensAccess reports whether a change is one that the catalog cannot take in, since it has no grants or controls.
func widensAccess(change resolver.Change) bool {
	return slices.Contains([]resolver.ChangeKind{resolver.Shared, resolver.Unprotected, resolver.Unmasked, resolver.Unfiltered, resolver.Granted}, change.Kind)
}
