package jinja

import (
	"iter"
	"slices"
	"strings"
)

// Placeholders are plain words, so that they survive quoting, joining and changes of case.
const (
	// UnknownPrefix begins the text of every Unknown that has no guess.
	UnknownPrefix = "govlint_unknown_"
	// UnknownText is what an Unknown prints unless it says otherwise.
	UnknownText = UnknownPrefix + "value"
	// Others is the name that stands for the rest of a list of names that is only partly known.
	// It equals no other string; what it is compared with is reported in Output.Mentioned.
	Others = "govlint_other_columns"
)

// An Unknown is a value that only a real run could tell. Whatever is computed from it is
// unknown too. Tested, it takes each side in turn; looped over, it has one unknown item.
type Unknown struct {
	// Name is the expression that gave the value. Tests on the same Name agree within a render.
	Name string
	// Guess, unless nil, is what is printed, and picks the side that is taken first.
	Guess Value
	// Text is printed when there is no guess. It defaults to UnknownText.
	Text string
}

func (u *Unknown) text() string {
	switch {
	case u.Guess != nil:
		return Str(u.Guess)
	case u.Text != "":
		return u.Text
	}
	return UnknownText
}

// derive returns the unknown that an operation, written as suffix, makes of u.
func (u *Unknown) derive(suffix string) *Unknown {
	const longest = 200 // a loop that feeds an unknown back into itself must not grow its name for ever
	if len(u.Name)+len(suffix) > longest {
		suffix = ""
	}
	return &Unknown{Name: u.Name + suffix, Text: u.Text}
}

// guessing is derive for an operation that can also be applied to the guess.
func (u *Unknown) guessing(suffix string, apply func(Value) Value) *Unknown {
	d := u.derive(suffix)
	if u.Guess != nil {
		d.Guess = apply(u.Guess)
	}
	return d
}

func firstUnknown(values ...Value) *Unknown {
	for _, v := range values {
		if u, ok := v.(*Unknown); ok {
			return u
		}
	}
	return nil
}

// A Choice is the side that a render took at a test of something unknown.
type Choice struct {
	Test  string
	Holds bool
}

// A Path is one way through a template's unknown tests.
type Path struct {
	forced  []Choice
	Choices []Choice // what the render met, in order
	steps   *int     // shared by the paths of one Explorer
}

// An Explorer lists the paths through a template. The zero Explorer is ready for use.
type Explorer struct {
	// Truncated is set when there were more than MaxPaths.
	Truncated bool
	steps     int
}

// Paths yields paths until every combination of choices has been rendered.
// The caller renders along each before it asks for the next.
func (e *Explorer) Paths() iter.Seq[*Path] {
	return func(yield func(*Path) bool) {
		queue := [][]Choice{nil}
		for i := 0; i < len(queue); i++ {
			p := &Path{forced: queue[i], steps: &e.steps}
			if !yield(p) {
				return
			}
			for j := len(p.forced); j < len(p.Choices); j++ {
				if len(queue) == MaxPaths {
					e.Truncated = true
					break
				}
				other := slices.Clone(p.Choices[:j+1])
				other[j].Holds = !other[j].Holds
				queue = append(queue, other)
			}
		}
	}
}

// Decide answers a test that cannot be computed. The first path gets the answer first.
func (s *State) Decide(test string, first bool) bool {
	same := func(c Choice) bool { return c.Test == test }
	p := s.path
	s.Charge(len(p.Choices))
	if i := slices.IndexFunc(p.Choices, same); i >= 0 {
		return p.Choices[i].Holds
	}
	if i := slices.IndexFunc(p.forced, same); i >= 0 {
		first = p.forced[i].Holds
	}
	p.Choices = append(p.Choices, Choice{test, first})
	return first
}

// unknownEquals decides u == v. Once u has equalled a value it equals no other.
func (s *State) unknownEquals(u *Unknown, v Value) bool {
	if other, ok := v.(*Unknown); ok {
		return other.Name == u.Name || s.Decide(u.Name+" == "+other.Name, false)
	}
	if bound, ok := s.bound[u.Name]; ok {
		return s.Equal(bound, v)
	}
	if u.Guess != nil && v == nil {
		return false
	}
	if !s.Decide(u.Name+" == "+repr(v), u.Guess != nil && s.Equal(u.Guess, v)) {
		return false
	}
	if s.bound == nil {
		s.bound = map[string]Value{}
	}
	s.bound[u.Name] = v
	return true
}

// differentStringsEqual compares two strings that differ as written, but may hold placeholders.
func (s *State) differentStringsEqual(a, b string) bool {
	switch {
	case len(a) < len(Others) && len(b) < len(Others):
	case strings.EqualFold(a, Others):
		s.mention(b)
	case strings.EqualFold(b, Others):
		s.mention(a)
	case a != "" && b != "" && (holdsUnknown(a) || holdsUnknown(b)):
		return s.Decide("a computed text has the expected value", false)
	}
	return false
}

func holdsUnknown(text string) bool {
	return strings.Contains(text, UnknownPrefix) || strings.Contains(text, "GOVLINT_UNKNOWN_")
}

func (s *State) mention(name string) {
	if !strings.EqualFold(name, Others) {
		s.result.Mentioned = append(s.result.Mentioned, name)
	}
}
