package templates

import (
	_ "embed"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/govern/catalogfile"
	"github.com/govlint/govlint/internal/govern/policy"
	"github.com/govlint/govlint/parser"
)

//go:embed default.yaml
var defaultPolicy string

// Default returns the policy for a project that has none. It also selects the custom types that are sensitive.
func Default(custom []catalogfile.CustomType) ([]*policy.Policy, error) {
	policies, err := policy.Parse(source.File{Path: "(default policy)", Text: defaultPolicy})
	if err != nil {
		return nil, err
	}
	selector := &policies[0].Spec.Selector
	mask := policies[0].Masking()
	for _, t := range custom {
		if t.Sensitive() {
			selector.TaxonomyTypes = append(selector.TaxonomyTypes, t.ID)
		}
	}
	for _, dialect := range parser.Dialects() {
		mask.Rewrite[dialect.String()] = hashes[dialect].rewrite
	}
	return policies, nil
}
