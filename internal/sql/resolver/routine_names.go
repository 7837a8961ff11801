package resolver

import (
	"iter"
	"strings"
)

// RoutineNames lists routines as their calls name them, in lower case and with spaces between them, innermost first.
// It is a string so that what holds it can be compared.
type RoutineNames string

// All yields each name.
func (n RoutineNames) All() iter.Seq[string] { return strings.FieldsSeq(string(n)) }

// First returns the innermost name, or "".
func (n RoutineNames) First() string {
	name, _, _ := strings.Cut(string(n), " ")
	return name
}

// with adds a name, unless it is there already or could be taken for several.
func (n RoutineNames) with(name string) RoutineNames {
	switch {
	case len(strings.Fields(name)) != 1 || name != strings.TrimSpace(name) || isAmong(name, string(n)):
		return n
	case n == "":
		return RoutineNames(name)
	}
	return n + " " + RoutineNames(name)
}

// then adds the names of later routines.
func (n RoutineNames) then(later RoutineNames) RoutineNames {
	for name := range later.All() {
		n = n.with(name)
	}
	return n
}

// shared returns the names that both lists have.
func (n RoutineNames) shared(other RoutineNames) RoutineNames {
	if n == other {
		return n
	}
	var both RoutineNames
	for name := range n.All() {
		if isAmong(name, string(other)) {
			both = both.with(name)
		}
	}
	return both
}
