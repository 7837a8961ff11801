package jinja

import (
	"fmt"
	"hash/crc32"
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
	// NamePrefix begins a word that stands for a name which only a real run could tell.
	NamePrefix = "govlint_target_"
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
	// Samples are texts that a loop over the value meets, after the item that stands for any.
	Samples []string
	// Among, unless empty, lists all that the value can be.
	Among []Value
	// filled is set on a text that is known not to be empty.
	filled bool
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
	return &Unknown{Name: shortened(u.Name + suffix), Text: u.Text, Samples: u.Samples}
}

const longestName = 200

// shortened keeps a loop that feeds an unknown back into itself from growing its name for ever. Names stay distinct.
func shortened(name string) string {
	if len(name) <= longestName {
		return name
	}
	return fmt.Sprintf("%s...%08x", strings.ToValidUTF8(name[:longestName/2], ""), crc32.ChecksumIEEE([]byte(name)))
}

// items returns what a loop over u visits. Tests on any of them agree.
func (u *Unknown) items() []Value {
	items := make([]Value, 1+len(u.Samples))
	for i, text := range append([]string{u.Text}, u.Samples...) {
		item := u.derive("[]")
		item.Text, item.Samples = text, nil
		items[i] = item
	}
	return items
}

// guessing is derive for an operation that can also be applied to the guess.
// The path may have ruled the guess out, so an operation that fails on it only leaves no guess.
func (u *Unknown) guessing(s *State, suffix string, apply func(Value) Value) *Unknown {
	d := u.derive(suffix)
	if u.Guess == nil {
		return d
	}
	depth := s.depth
	_ = func() (err error) {
		defer catch(&err)
		if guess := apply(u.Guess); Defined(guess) && firstUnknown(guess) == nil {
			d.Guess = guess
		}
		return nil
	}()
	s.depth = depth
	s.Charge(0) // the limit on steps still holds
	return d
}

// combine returns the unknown that an operator gives, when u is one of its operands.
func (u *Unknown) combine(s *State, a Value, op string, b Value) *Unknown {
	return (&Unknown{Text: u.Text}).derive(s.Text(label(a) + " " + op + " " + label(b)))
}

func filled(v Value) bool {
	if u, ok := v.(*Unknown); ok {
		return u.filled
	}
	return Str(v) != ""
}

// guessOf returns the guess of an unknown that has one, and any other value as it is.
func guessOf(v Value) Value {
	if u, ok := v.(*Unknown); ok && u.Guess != nil {
		return u.Guess
	}
	return v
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
	// Unlikely is set when this is not the side that is taken first.
	Unlikely bool
}

// A Path is one way through a template's unknown tests.
type Path struct {
	forced  []Choice
	parent  []Choice // what the path that this one branches off met
	Choices []Choice // what the render met, in order
	*Explorer
}

// Rewind lets the path be rendered again.
func (p *Path) Rewind() { p.Choices = nil }

// An Explorer lists the paths through a template. The zero Explorer is ready for use.
type Explorer struct {
	// Minor, if not nil, picks out tests. When a path meets more than MaxCombined of them, each
	// is still taken both ways, with all that it leads to, but not together with every other.
	Minor func(test string) bool
	// Truncated is set when there were more than MaxPaths.
	Truncated bool
	steps     int
}

func (e *Explorer) minor(test string) bool { return e.Minor != nil && e.Minor(test) }

// Paths yields paths until the combinations of choices have been rendered.
// The caller renders along each before it asks for the next.
func (e *Explorer) Paths() iter.Seq[*Path] {
	return func(yield func(*Path) bool) {
		queue, combine := []*Path{{Explorer: e}}, true
		for i := 0; i < len(queue); i++ {
			p := queue[i]
			if !yield(p) {
				return
			}
			minors := slices.DeleteFunc(slices.Clone(p.Choices), func(c Choice) bool { return !e.minor(c.Test) })
			combine = combine && len(minors) <= MaxCombined
			strayed := slices.ContainsFunc(minors, func(c Choice) bool { return c.Unlikely })
			for j := len(p.forced); j < len(p.Choices); j++ {
				test := p.Choices[j].Test
				if !combine && strayed && e.minor(test) && slices.ContainsFunc(p.parent, func(c Choice) bool { return c.Test == test }) {
					continue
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

// Decide answers a test that cannot be computed. The first path gets the answer first.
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
	p.Choices = append(p.Choices, Choice{test, holds, holds != first})
	return holds
}

// pick decides which of its possible values an unknown has.
func (s *State) pick(u *Unknown) Value {
	for _, v := range u.Among[1:] {
		if s.Decide(u.Name+" == "+repr(v), false) {
			return v
		}
	}
	return u.Among[0]
}

// unknownEquals decides u == v. Once u has equalled a value it equals no other.
func (s *State) unknownEquals(u *Unknown, v Value) bool {
	if other, ok := v.(*Unknown); ok {
		return other.Name == u.Name || s.Decide(u.Name+" == "+other.Name, false)
	}
	if bound, ok := s.bound[u.Name]; ok {
		return s.Equal(bound, v)
	}
	if len(u.Among) > 0 {
		return s.Equal(s.pick(u), v)
	}
	if u.Guess != nil && v == nil || u.filled && v == "" {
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
	case standsForName(a) != standsForName(b) && isName(a) && isName(b):
		return s.Decide(strings.ToLower(min(a, b)+" is "+max(a, b)), false)
	}
	return false
}

func isName(text string) bool {
	return text != "" && !strings.ContainsFunc(text, func(r rune) bool { return r < 0x80 && !isWord(byte(r)) && r != '-' })
}

func standsForName(text string) bool {
	return (strings.Contains(text, NamePrefix) || strings.Contains(text, "GOVLINT_TARGET_")) && isName(text)
}

// mayHold decides whether a name that is not wholly known holds a word that it does not show.
func (s *State) mayHold(name, word string) bool {
	return standsForName(name) && isName(word) && !standsForName(word) && s.Decide(strings.ToLower(name+" holds "+word), false)
}

func holdsUnknown(text string) bool {
	return strings.Contains(text, UnknownPrefix) || strings.Contains(text, "GOVLINT_UNKNOWN_")
}

func (s *State) mention(name string) {
	if !strings.EqualFold(name, Others) {
		s.result.Mentioned = append(s.result.Mentioned, name)
	}
}
