package resolver

import (
	"slices"

	"github.com/govlint/govlint/parser"
)

// A Condition is something that is true of rows of one table. It is all of All, one of
// Any, or a Test. The zero Condition says nothing, and so is true of every row.
type Condition struct {
	All []Condition `json:"all,omitempty"`
	Any []Condition `json:"any,omitempty"`
	// Test is a predicate in a standard spelling, with a "?" for each of the Columns, which are in lower case.
	Test    string   `json:"test,omitempty"`
	Columns []string `json:"columns,omitempty"`

	// span is where a Test, or a choice among them, is written.
	span parser.Span
}

// IsZero reports whether the condition says nothing.
func (c *Condition) IsZero() bool { return c.Test == "" && len(c.All)+len(c.Any) == 0 }

func allOf(parts []Condition) Condition {
	var known []Condition
	for _, part := range parts {
		if len(part.All) > 0 {
			known = append(known, part.All...)
		} else if !part.IsZero() {
			known = append(known, part)
		}
	}
	if len(known) == 1 {
		return known[0]
	}
	return Condition{All: known}
}

func anyOf(parts []Condition, at parser.Span) Condition {
	switch {
	case len(parts) == 0 || slices.ContainsFunc(parts, func(part Condition) bool { return part.IsZero() }):
		return Condition{}
	case len(parts) == 1:
		return parts[0]
	}
	return Condition{Any: parts, span: at}
}

// Implies reports whether other is sure to be true of every row that c is true of.
func (c *Condition) Implies(other *Condition) bool {
	switch {
	case other.IsZero():
		return true
	case len(other.All) > 0:
		return every(other.All, c.Implies)
	case len(c.Any) > 0:
		return every(c.Any, func(part *Condition) bool { return part.Implies(other) })
	case c.Test != "" && other.Test != "":
		return c.sameTest(other)
	}
	return some(other.Any, c.Implies) || some(c.All, func(part *Condition) bool { return part.Implies(other) })
}

func (c *Condition) sameTest(other *Condition) bool {
	return c.Test == other.Test && slices.Equal(c.Columns, other.Columns)
}

func some(list []Condition, holds func(*Condition) bool) bool {
	for i := range list {
		if holds(&list[i]) {
			return true
		}
	}
	return false
}

func every(list []Condition, holds func(*Condition) bool) bool {
	return !some(list, func(c *Condition) bool { return !holds(c) })
}

// Restating returns the places where c does no more than repeat a filter that it implies.
// What is read there tells nothing that the filter does not.
func (c *Condition) Restating(filter *Condition) (places []parser.Span) {
	written := c.span != parser.Span{}
	if written && filter.Implies(c) && c.everyTest(filter.hasTest) {
		c.everyTest(func(test *Condition) bool {
			places = append(places, test.span)
			return true
		})
	}
	if !written {
		for _, part := range slices.Concat(c.All, c.Any) {
			places = append(places, part.Restating(filter)...)
		}
	}
	return places
}

func (c *Condition) everyTest(holds func(*Condition) bool) bool {
	if c.Test != "" {
		return holds(c)
	}
	within := func(part *Condition) bool { return part.everyTest(holds) }
	return every(c.All, within) && every(c.Any, within)
}

func (c *Condition) hasTest(test *Condition) bool {
	return !c.everyTest(func(own *Condition) bool { return !own.sameTest(test) })
}

// mapTests replaces each test by what change gives for it.
func (c *Condition) mapTests(change func(Condition) Condition) Condition {
	if c.Test != "" {
		return change(*c)
	}
	parts := slices.Concat(c.All, c.Any)
	for i := range parts {
		parts[i] = parts[i].mapTests(change)
	}
	if len(c.Any) > 0 {
		return anyOf(parts, c.span)
	}
	return allOf(parts)
}
