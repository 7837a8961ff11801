package classify

import (
	"cmp"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/sql/resolver"
)

// None is the class of a column that holds nothing sensitive. It rejects a guess.
const None = "none"

// The reasons that Unreviewed gives for a guess.
const (
	FromName    = "guessed from its name"
	NotAccepted = "a guess that nobody has accepted"
)

// Unreviewed returns the class that a column without one is held to, and where that comes from:
// the guess that the catalog records, the column's tags, or its name.
func Unreviewed(table *resolver.Table, column resolver.Column) (class, why string) {
	if column.Guess != "" {
		return column.Guess, NotAccepted
	}
	if tag := sensitiveTag(column); tag != "" { // a person has said that it is sensitive, and the name may say how
		return cmp.Or(Guess(table.Name, column.Name, ""), tagged), "tagged " + tag
	}
	// A derived column is judged by where its value comes from: md5(email) AS email is no address.
	// A model's column that comes from no other is a constant, as in NULL AS email.
	if table.System || table.Model || len(column.Origins) > 0 || table.Derived && (column.Declared || table.Column(column.Name) == nil) {
		return "", ""
	}
	class = Guess(table.Name, column.Name, column.Type)
	if class == "" {
		return "", ""
	}
	return class, FromName
}

// tagged is the class of a column that is known to be sensitive, and no more.
const tagged = "sensitive"

func sensitiveTag(column resolver.Column) string {
	for _, tag := range column.Tags {
		if slices.Contains([]string{"pii", "phi", "pci", "sensitive", "secret"}, strings.ToLower(tag)) {
			return tag
		}
	}
	return ""
}
