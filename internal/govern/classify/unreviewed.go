package classify

import (
	"cmp"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/sql/resolver"
)

// None is the class of a column that holds nothing sensitive. It rejects a guess.
const None = "none"

// tagged is the class of a column that is known to be sensitive, and no more.
const tagged = "sensitive"

// How Unreviewed begins the account of a guess.
const (
	guessedFrom = "guessed from "
	notAccepted = "a guess that nobody has accepted"
)

// IsGuess reports whether what Unreviewed says of a class is that it was guessed, and not that a person tagged it.
func IsGuess(why string) bool { return why == notAccepted || strings.HasPrefix(why, guessedFrom) }

// Unreviewed is Guesser.Unreviewed for one column.
func Unreviewed(table *resolver.Table, column resolver.Column) (class, why string) {
	return For(table).Unreviewed(column)
}

// Unreviewed returns the class that a column without one is held to, and where that comes from:
// the guess that the catalog records, the column's tags, or a new guess.
func (g *Guesser) Unreviewed(column resolver.Column) (class, why string) {
	if column.Guess != "" {
		return column.Guess, notAccepted
	}
	if guess := g.fromTag(column); guess.Class != "" {
		return guess.Class, "tagged " + sensitiveTag(column)
	}
	// A derived column is judged by where its value comes from: md5(email) AS email is no address.
	// A model's column that comes from no other is a constant, as in NULL AS email.
	table := g.table
	if table.System || table.Model || table.Derived && isExplained(table, column) {
		return "", ""
	}
	guess := g.Guess(column)
	if !guess.Held() {
		return "", ""
	}
	return guess.Class, guessedFrom + guess.Reason
}

// isExplained reports whether the origins of a derived relation say all that one of its columns holds.
// One that scripts define may have gained a column elsewhere.
func isExplained(table *resolver.Table, column resolver.Column) bool {
	if len(column.Origins) > 0 || column.Declared {
		return true
	}
	return table.Column(column.Name) == nil && (!table.Scripted || len(table.Rest) > 0)
}

// fromTag is for a column that a person has called sensitive. Its name may say how.
func (g *Guesser) fromTag(column resolver.Column) Guess {
	tag := sensitiveTag(column)
	if tag == "" {
		return Guess{}
	}
	class := g.Guess(resolver.Column{Name: column.Name}).Class
	return Guess{cmp.Or(class, tagged), High, "its tag " + tag}
}

func sensitiveTag(column resolver.Column) string {
	for _, tag := range column.Tags {
		if slices.Contains([]string{"pii", "phi", "pci", "sensitive", "secret"}, strings.ToLower(tag)) {
			return tag
		}
	}
	return ""
}
