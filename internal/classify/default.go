package classify

import (
	_ "embed"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/catalogfile"
	"github.com/govlint/govlint/internal/policy"
	"github.com/govlint/govlint/internal/source"
	"github.com/govlint/govlint/resolve"
)

//go:embed default.yaml
var defaultPolicy string

// DefaultPolicy returns the policy for a project that has none. It also selects the custom types that are sensitive.
func DefaultPolicy(custom []catalogfile.CustomType) ([]*policy.Policy, error) {
	policies, err := policy.Parse(source.File{Path: "(default policy)", Text: defaultPolicy})
	if err != nil {
		return nil, err
	}
	selector := &policies[0].Spec.Selector
	for _, t := range custom {
		if SensitiveType(t) {
			selector.TaxonomyTypes = append(selector.TaxonomyTypes, t.ID)
		}
	}
	return policies, nil
}

// SensitiveType reports whether a custom type is personal, confidential or restricted.
func SensitiveType(t catalogfile.CustomType) bool {
	return t.IsPII || t.Sensitivity == "confidential" || t.Sensitivity == "restricted"
}

// FromName is the reason that ForDefaultPolicy gives for a guess.
const FromName = "guessed from its name"

// ForDefaultPolicy gives a class to a column that has none, from its tags or else its name, and says which.
func ForDefaultPolicy(table *resolve.Table, column resolve.Column) (class, why string) {
	for _, tag := range column.Tags {
		if slices.Contains([]string{"pii", "phi", "pci", "sensitive", "secret"}, strings.ToLower(tag)) {
			return "sensitive", "tagged " + tag
		}
	}
	// A derived column is judged by where its value comes from: md5(email) AS email is no address.
	if table.System || len(column.Origins) > 0 || table.Derived && (column.Declared || table.Column(column.Name) == nil) {
		return "", ""
	}
	if class = Guess(table.Name, column.Name, column.Type); class == "" {
		return "", ""
	}
	return class, FromName
}
