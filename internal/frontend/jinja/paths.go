package jinja

import (
	"iter"
	"slices"
)

// A Choice is the side that a render took at a test of something unknown.
type Choice struct {
	Test  string
	Holds bool
	// Unlikely is set when this is not the side that is taken first.
	Unlikely bool
}

// A Path is one combination of answers to a template's unknown tests.
type Path struct {
	forced  []Choice // the answers that this path must give
	parent  []Choice // the choices of the path that this one branches off
	Choices []Choice // the tests that the render came to, in order
	*Explorer
}

// Rewind lets the path be rendered again.
func (p *Path) Rewind() { p.Choices = nil }

// An Explorer lists the paths through a template. The zero Explorer is ready for use.
type Explorer struct {
	// Minor, if not nil, picks out tests. When a path meets more than MaxCombined of them, each
	// is still taken both ways, with all that it leads to, but not together with every other.
	Minor func(test string) bool
	// Environment is nil for dbt.
	Environment *Environment
	// Truncated is set when there were more than MaxPaths.
	Truncated bool
	steps     int
}

func (e *Explorer) minor(test string) bool { return e.Minor != nil && e.Minor(test) }

// Paths yields paths until the combinations of choices have been rendered.
// The caller renders along each before it asks for the next.
func (e *Explorer) Paths() iter.Seq[*Path] {
	return func(yield func(*Path) bool) {
		queue := []*Path{{Explorer: e}}
		combine := true
		for i := 0; i < len(queue); i++ {
			p := queue[i]
			if !yield(p) {
				return
			}
			minors := slices.DeleteFunc(slices.Clone(p.Choices), func(c Choice) bool { return !e.minor(c.Test) })
			combine = combine && len(minors) <= MaxCombined
			tookUnlikelyMinor := slices.ContainsFunc(minors, func(c Choice) bool { return c.Unlikely })
			for j := len(p.forced); j < len(p.Choices); j++ {
				test := p.Choices[j].Test
				sameTest := func(c Choice) bool { return c.Test == test }
				if !combine && tookUnlikelyMinor && e.minor(test) && slices.ContainsFunc(p.parent, sameTest) {
					continue // the parent has queued the other branch of this test
				}
				if len(queue) == MaxPaths {
					e.Truncated = true
					break
				}
				other := slices.Clone(p.Choices[:j+1])
				other[j].Holds = !other[j].Holds
				queue = append(queue, &Path{forced: other, parent: p.Choices, Explorer: e})
			}
		}
	}
}

// Decide answers a test that cannot be computed. The first path to reach the test gets the answer first, and a
// later path gets the other one. Within a path, the same test always gets the same answer.
func (s *State) Decide(test string, first bool) bool {
	same := func(c Choice) bool { return c.Test == test }
	p := s.path
	s.Charge(len(p.Choices))
	if i := slices.IndexFunc(p.Choices, same); i >= 0 {
		return p.Choices[i].Holds
	}
	holds := first
	if i := slices.IndexFunc(p.forced, same); i >= 0 {
		holds = p.forced[i].Holds
	}
	p.Choices = append(p.Choices, Choice{Test: test, Holds: holds, Unlikely: holds != first})
	return holds
}
