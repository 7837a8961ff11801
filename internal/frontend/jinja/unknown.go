package jinja

import (
	"fmt"
	"hash/crc32"
	"slices"
	"strings"
	"sync"
)

// An Unknown is a value that only a real run could tell. Whatever is computed from it is unknown too.
// A test on it takes each branch in turn, on different paths. A loop over it has one unknown item.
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
	// nonEmpty is set on a value that is known to be true: a text that is not empty, or a number above zero.
	nonEmpty bool
	// isLength is set on a length, and on what is computed from one.
	isLength bool
}

// useGuess notes that the guess has been used as if it were the value.
func (u *Unknown) useGuess() {
	if u.Shown != nil {
		u.Shown()
	}
}

func (u *Unknown) text() string {
	switch {
	case u.Guess != nil:
		u.useGuess()
		return Str(u.Guess)
	case u.Text != "":
		return u.Text
	}
	return UnknownText
}

// derive returns the unknown that an operation, written as suffix, makes of u.
func (u *Unknown) derive(suffix string) *Unknown {
	return &Unknown{Name: shortened(u.Name + suffix), Text: u.Text, Samples: u.Samples, Shown: u.Shown, isLength: u.isLength}
}

// inheritPlaceholder passes on where a value came from. If an argument holds a specific placeholder, such as that of a
// query's result, and u has only a general one, u prints the argument's.
func (u *Unknown) inheritPlaceholder(s *State, a Args) {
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
		item.Text = text
		item.Samples = nil
		items[i] = item
	}
	return items
}

// deriveWithGuess is like derive, but also applies the operation to the guess. An operation that fails on the guess is
// no error, since the path may have ruled the guess out: the result just has no guess.
func (u *Unknown) deriveWithGuess(s *State, suffix string, apply func(Value) Value) *Unknown {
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

// Given returns the result of an operation of which one argument, u, is not known. If the operation gives a text
// that holds a placeholder, that text is the result. Otherwise the result is unknown.
func (s *State) Given(u *Unknown, operation string, apply func() Value) Value {
	if u.Guess != nil {
		return u.deriveWithGuess(s, " in "+operation, func(Value) Value { return apply() })
	}
	probe := &Unknown{Guess: true} // any guess has the operation tried
	result := probe.deriveWithGuess(s, "", func(Value) Value { return apply() })
	if text, ok := result.Guess.(string); ok && holdsUnknown(text) {
		return text
	}
	return u.derive(" in " + operation)
}

// combine returns the unknown that an operator gives, when u is one of its operands.
func (u *Unknown) combine(s *State, a Value, op string, b Value) *Unknown {
	result := &Unknown{
		Name:     shortened(s.Text(label(a) + " " + op + " " + label(b))),
		Text:     u.Text,
		Shown:    u.Shown,
		isLength: u.isLength,
	}
	result.inheritPlaceholder(s, Args{Positional: []Value{a, b}})
	if other, ok := b.(*Unknown); ok && other != u && other.Shown != nil {
		result.Shown = sync.OnceFunc(func() {
			u.useGuess()
			other.useGuess()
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

// isNonEmpty reports whether v is known to print as a text that is not empty.
func isNonEmpty(v Value) bool {
	if u, ok := v.(*Unknown); ok {
		return u.nonEmpty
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

// usedGuess is guessOf for a caller that goes on as if the guess were known.
func usedGuess(v Value) Value {
	if u, ok := v.(*Unknown); ok {
		u.useGuess()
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
