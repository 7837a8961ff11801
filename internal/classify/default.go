package classify

import (
	"slices"
	"strings"

	"github.com/govlint/govlint/resolve"
)

// FromName is the reason that ForDefaultPolicy gives for a guess.
const FromName = "guessed from its name"

// ForDefaultPolicy gives a class to a column that has none, from its tags or else its name, and says which.
func ForDefaultPolicy(table *resolve.Table, column resolve.Column) (class, why string) {
	if tag := sensitiveTag(column); tag != "" {
		return tagged, "tagged " + tag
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

// tagged is the class of a column that is known to be sensitive, and no more.
const tagged = "sensitive"

func sensitiveTag(column resolve.Column) string {
	for _, tag := range column.Tags {
		if slices.Contains([]string{"pii", "phi", "pci", "sensitive", "secret"}, strings.ToLower(tag)) {
			return tag
		}
	}
	return ""
}
