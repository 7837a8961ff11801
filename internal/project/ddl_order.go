package project

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// SortDDL puts files in the order in which they are applied: by name, with numbers by their value.
// Flyway's migrations go by their version alone, in whichever folder they lie, and its repeatable ones come last.
func SortDDL(names []string) {
	slices.SortStableFunc(names, func(a, b string) int {
		kindA, versionA := flywayVersion(a)
		kindB, versionB := flywayVersion(b)
		return cmp.Or(cmp.Compare(kindA, kindB), slices.CompareFunc(versionA, versionB, compareNames), compareNames(a, b))
	})
}

// The kinds of file, in order.
const (
	unversioned = iota
	versioned
	repeatable
)

// flywayVersion reads a name such as V1.2__people.sql.
func flywayVersion(name string) (kind int, version []string) {
	prefix, _, ok := strings.Cut(strings.ToUpper(path.Base(name)), "__")
	switch {
	case !ok || prefix == "":
	case prefix == "R":
		return repeatable, nil
	case (prefix[0] == 'V' || prefix[0] == 'B') && len(prefix) > 1 && strings.Trim(prefix[1:], "0123456789._") == "":
		return versioned, strings.FieldsFunc(prefix[1:], func(r rune) bool { return r == '.' || r == '_' })
	}
	return unversioned, nil
}

// compareNames orders the numbers in names by value, so that migration 2 comes before 10.
func compareNames(a, b string) int {
	const digits = "0123456789"
	for a != "" && b != "" {
		restA := strings.TrimLeft(a, digits)
		restB := strings.TrimLeft(b, digits)
		x := strings.TrimLeft(a[:len(a)-len(restA)], "0")
		y := strings.TrimLeft(b[:len(b)-len(restB)], "0")
		if restA == a || restB == b {
			x = a[:1]
			y = b[:1]
			restA = a[1:]
			restB = b[1:]
		}
		if order := cmp.Or(len(x)-len(y), strings.Compare(x, y)); order != 0 {
			return order
		}
		a = restA
		b = restB
	}
	return len(a) - len(b)
}
