package classify

import (
	"slices"

	"github.com/govlint/govlint/internal/sql/resolver"
)

// IsBroadGroup reports whether so many people share each value of a class, and so openly, that figures for each value show no one.
func IsBroadGroup(class string) bool {
	return class == gender || class == "pii.demographic.marital_status"
}

// MayTellPeopleApart reports whether a table may have a column that says whose a row is:
// a key that is not known to be a thing's, or personal data other than a broad group.
func MayTellPeopleApart(table *resolver.Table) bool {
	g := For(table)
	isWhole := !table.Open() || table.Scripted && table.Derived && len(table.Rest) == 0
	return !isWhole || slices.ContainsFunc(table.Columns, func(column resolver.Column) bool {
		name := g.words(column.Name)
		isKey := name.has(link) || name.last().is(numberWord|codeWord) && !name.has(statistic) || len(name) == 1 && name.has(person|personOrThing)
		m, isPersonal := g.lexicon.match(name)
		if isKey && !isPersonal && !name.has(thing) || refersToPerson(name) {
			return true
		}
		if isPersonal {
			return !m.class.category && !name.has(thing)
		}
		return g.Guess(column).Held()
	})
}
