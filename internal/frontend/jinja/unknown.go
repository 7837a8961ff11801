package jinja

import (
	"fmt"
	"hash/crc32"
	"slices"
	"strings"
	"sync"
)

// Placeholders are plain words, so that they survive quoting, joining and changes of case.
const (
	// UnknownPrefix begins the text of every Unknown that has no guess.
	UnknownPrefix = "govlint_unknown_"
	// UnknownText is what an Unknown prints unless it says otherwise.
	UnknownText = UnknownPrefix + "value"
	// Harmless is printed for a value that holds no data and names no column, such as the time.
	Harmless = UnknownPrefix + "clock"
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
	// Optional is set when the value may not be defined at all.
	Optional bool
	// Shown, unless nil, is called when the guess, or one made from it, is used as if it were known.
	Shown func()
	// filled is set on a value that is known to be true: a text that is not empty, or a number above zero.
	filled bool
	// counted is set on a length, and on what is computed from one.
	counted bool
}

func (u *Unknown) show() {
	if u.Shown != nil {
		u.Shown()
	}
}

func (u *Unknown) text() string {
	switch {
	case u.Guess != nil:
		u.show()
		return Str(u.Guess)
	case u.Text != "":
		return u.Text
	}
	return UnknownText
}

// derive returns the unknown that an operation, written as suffix, makes of u.
func (u *Unknown) derive(suffix string) *Unknown {
	return &Unknown{Name: shortened(u.Name + suffix), Text: u.Text, Samples: u.Samples, Shown: u.Shown, counted: u.counted}
}

// takeIn makes u print as an argument that went into it does, if that one has an origin and u has none.
func (u *Unknown) takeIn(s *State, a Args) {
	if u.Text != "" && u.Text != Harmless && u.Text != UnknownText {
		return
	}
	given := a.Positional
	if a.Named != nil {
		given = slices.Concat(given, a.Named.values)
	}
	for _, v := range given {
		if word := Placeholder(s.Text(guessOf(v))); word != "" && word != Harmless && word != UnknownText {
			u.Text = word
		}
	}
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
	before := *s
	err := attempt(func() {
		guess := apply(u.Guess)
		switch guess.(type) {
		case Undefined, *Unknown:
		case *Iterator, *view:
			d.Guess = s.list(guess)
		default:
			d.Guess = guess
		}
	})
	if err != nil {
		*s = before
	}
	s.Charge(0) // the limit on steps still holds
	return d
}

// Given returns what an operation gives when one of its arguments is not known. It is
// a plain text if that only has a placeholder in it, and otherwise an unknown.
func (s *State) Given(u *Unknown, operation string, apply func() Value) Value {
	if u.Guess != nil {
		return u.guessing(s, " in "+operation, func(Value) Value { return apply() })
	}
	stand := &Unknown{Guess: true}
	if text, ok := stand.guessing(s, "", func(Value) Value { return apply() }).Guess.(string); ok && holdsUnknown(text) {
		return text
	}
	return u.derive(" in " + operation)
}

// combine returns the unknown that an operator gives, when u is one of its operands.
func (u *Unknown) combine(s *State, a Value, op string, b Value) *Unknown {
	result := &Unknown{Name: shortened(s.Text(label(a) + " " + op + " " + label(b))), Text: u.Text, Shown: u.Shown, counted: u.counted}
	result.takeIn(s, Args{Positional: []Value{a, b}})
	if other, ok := b.(*Unknown); ok && other != u && other.Shown != nil {
		result.Shown = sync.OnceFunc(func() {
			u.show()
			other.show()
		})
	}
	return result
}

// label writes an operand into the name of a test.
func label(v Value) string {
	if u, ok := v.(*Unknown); ok {
		return u.Name
	}
	if text, ok := v.(string); ok && len(text) > longestName { // SQL that is being built, which is slow to quote
		return shortened(text)
	}
	return Repr(v)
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

// shownGuess is guessOf for a caller that goes on as if the guess were known.
func shownGuess(v Value) Value {
	if u, ok := v.(*Unknown); ok {
		u.show()
	}
	return guessOf(v)
}

func firstUnknown(values ...Value) *Unknown {
	for _, v := range values {
		if u, ok := v.(*Unknown); ok {
			return u
		}
	}
	return nil
}

// pick decides which of its possible values an unknown has.
func (s *State) pick(u *Unknown) Value {
	for _, v := range u.Among[1:] {
		if s.Decide(u.Name+" == "+Repr(v), false) {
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
	if u.Guess != nil && v == nil || u.filled && !s.Truth(v) {
		return false
	}
	if !s.Decide(u.Name+" == "+Repr(v), u.Guess != nil && s.Equal(u.Guess, v)) {
		return false
	}
	if s.bound == nil {
		s.bound = map[string]Value{}
	}
	s.bound[u.Name] = v
	return true
}

// orderUnknown decides one of <, <=, > and >=.
func (s *State) orderUnknown(op string, a, b Value) bool {
	if u, ok := a.(*Unknown); ok && u.counted && u.filled && isNumber(b) {
		if order, _ := compareNumbers(1, b); order > 0 || order == 0 && (op == ">=" || op == "<") {
			return holds(op, order)
		}
	}
	first := op[0] == '>'
	if x, y := guessOf(a), guessOf(b); isNumber(x) && isNumber(y) {
		first = s.compare(op, x, y)
	}
	return s.Decide(label(a)+" "+op+" "+label(b), first)
}

// differentStringsEqual compares two strings that differ as written, but may hold placeholders.
func (s *State) differentStringsEqual(a, b string) bool {
	switch {
	case !mayHoldPlaceholder(a) && !mayHoldPlaceholder(b):
	case isOthers(a):
		s.mention(b)
	case isOthers(b):
		s.mention(a)
	case a != "" && b != "" && (holdsUnknown(a) || holdsUnknown(b) || listsOthers(a) != listsOthers(b) && strings.Contains(a+b, ",")):
		return s.Decide("a computed text has the expected value", false)
	case standsForName(a) != standsForName(b) && isName(a) && isName(b):
		return s.Decide(strings.ToLower(min(a, b)+" is "+max(a, b)), false)
	}
	return false
}

// mayHoldPlaceholder is a quick test that most texts fail.
func mayHoldPlaceholder(text string) bool {
	return len(text) >= len(UnknownText) && (strings.Contains(text, "vlint_") || strings.Contains(text, "VLINT_"))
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

func listsOthers(text string) bool { return strings.Contains(strings.ToLower(text), Others) }

func isOthers(text string) bool { return len(text) == len(Others) && strings.EqualFold(text, Others) }

func holdsUnknown(text string) bool {
	return len(text) >= len(UnknownText) && (strings.Contains(text, UnknownPrefix) || strings.Contains(text, "GOVLINT_UNKNOWN_"))
}

func (s *State) mention(name string) {
	if !isOthers(name) {
		s.result.Mentioned = append(s.result.Mentioned, name)
	}
}
