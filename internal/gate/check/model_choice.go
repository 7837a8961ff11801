package check

import (
	"maps"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/frontend"
)

// A choice is the share of a project's models that a scope asks for.
type choice struct {
	scope *scope
	// all is set when every model is reported. The sets are then empty.
	all bool
	// dependent are the models that a touched file can alter, and reported all that the scope holds.
	dependent, reported map[*frontend.Model]bool
	// downstream adds to those the models that a leak can go on to, and needed also those that it may have reached first.
	downstream, needed map[*frontend.Model]bool
}

// chooseModels returns the models that are in scope, or that depend on a file that is.
func (s *scope) chooseModels(build *frontend.Build) *choice {
	c := &choice{scope: s}
	unknown := maps.Clone(s.touched)
	var touched, others []*frontend.Model
	for _, m := range build.Models {
		isTouched := m.At.File != nil && s.touched[m.At.File.Path]
		for _, input := range m.Inputs {
			isTouched = isTouched || s.touched[input.Path]
			delete(unknown, input.Path)
		}
		switch {
		case isTouched:
			touched = append(touched, m)
		case m.At.File != nil && withinAny(m.At.File.Path, s.folders) || s.downstream.models[m.ID]:
			others = append(others, m)
		}
	}
	for _, e := range build.Exposures {
		delete(unknown, e.At.File.Path)
	}
	for _, fault := range build.Faults {
		delete(unknown, fault.At.File.Path)
	}
	// A file that no model is known to depend on may still have been used by any.
	c.all = s.whole || len(unknown) > 0
	if c.all {
		clear(s.downstream.models)
		return c
	}
	uses := make(map[*frontend.Model][]*frontend.Model, len(build.Models))
	users := make(map[*frontend.Model][]*frontend.Model, len(build.Models))
	for _, m := range build.Models {
		uses[m] = m.Uses()
		for _, used := range uses[m] {
			users[used] = append(users[used], m)
		}
	}
	usersOf := func(m *frontend.Model) []*frontend.Model { return users[m] }
	_, c.dependent = frontend.ReachableFrom(touched, usersOf)
	c.reported = maps.Clone(c.dependent)
	for _, m := range others {
		c.reported[m] = true
	}
	for m := range c.reported {
		if c.dependent[m] || c.holds(m.At) {
			delete(s.downstream.models, m.ID) // all that is wrong with it is wanted
		}
	}
	var downstream []*frontend.Model
	downstream, c.downstream = frontend.ReachableFrom(slices.Concat(touched, others), usersOf)
	_, c.needed = frontend.ReachableFrom(downstream, func(m *frontend.Model) []*frontend.Model { return uses[m] })
	return c
}

func (c *choice) reports(m *frontend.Model) bool { return c.all || c.reported[m] }
func (c *choice) needs(m *frontend.Model) bool   { return c.all || c.needed[m] }

// holds reports whether a place is in a file that was asked for.
func (c *choice) holds(at source.Range) bool {
	return c.all || at.File != nil && (c.scope.touched[at.File.Path] || withinAny(at.File.Path, c.scope.folders))
}

// digest is the same for two choices only if they report the same models of a project.
func (c *choice) digest() string {
	if c.all {
		return ""
	}
	s := c.scope
	lists := [][]string{s.folders, slices.Sorted(maps.Keys(s.touched)), slices.Sorted(maps.Keys(s.downstream.models))}
	var text strings.Builder
	for _, list := range lists {
		text.WriteString(strings.Join(list, "\x00") + "\x00\x00")
	}
	return text.String()
}
