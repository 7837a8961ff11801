package jinja

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// placeholderIn returns the first placeholder in a name, which may be in quotes.
// It returns "" for a name without one, and for any longer text, such as SQL.
func placeholderIn(text string) string {
	const longest = 256 // more than any warehouse allows
	if len(text) > longest || !mayHoldPlaceholder(text) || !isName(strings.Trim(text, "\"`")) {
		return ""
	}
	for start := range len(text) {
		for _, prefix := range []string{Others, UnknownPrefix, NamePrefix} {
			end := start + len(prefix)
			if end > len(text) || !strings.EqualFold(text[start:end], prefix) {
				continue
			}
			for prefix != Others && end < len(text) && text[end]|0x20 >= 'a' && text[end]|0x20 <= 'z' {
				end++
			}
			return text[start:end]
		}
	}
	return ""
}

// remnant returns what stands for a part of a placeholder. A part of an unlisted name is no longer that name.
func remnant(placeholder string) string {
	if isOthers(placeholder) {
		return UnknownText
	}
	return placeholder
}

// Uncut returns the result of an operation on a name, unless that cut into a placeholder.
// The pieces would pass for a real name, and so end the trail of whatever the placeholder stands for.
func Uncut(name, result string) string {
	p := placeholderIn(name)
	if p == "" || strings.Contains(result, strings.ToLower(p)) || strings.Contains(result, strings.ToUpper(p)) {
		return result
	}
	return remnant(p)
}

// Veiled returns a name that is not wholly known as an unknown, and nil for any other text.
func Veiled(text string) *Unknown {
	if p := placeholderIn(text); p != "" {
		return &Unknown{Name: "a name that only a real run has", Text: remnant(p)}
	}
	return nil
}

// onName applies a string method to a name that holds the placeholder p.
func (s *State) onName(method textMethod, name, text, p string, a Args) Value {
	const standIn = "\ue000" // no name has it, and no method changes it
	switch name {
	case "lower", "upper", "casefold", "startswith", "endswith", "format", "format_map", "join":
		return method(s, text, a)
	case "split", "rsplit", "partition", "rpartition":
		if standsForName(text) { // the parts around the target's name are known
			return s.Map(method(s, strings.ReplaceAll(text, p, standIn), a), func(v Value) Value { return strings.ReplaceAll(Str(v), standIn, p) })
		}
	case "replace", "removeprefix", "removesuffix":
		old := Str(a.Get(0, "old"))
		if placeholderIn(old) != "" {
			return method(s, text, a)
		}
		if isOthers(p) && isName(old) { // an unlisted name may hold it
			return remnant(p)
		}
	}
	if result, ok := method(s, text, a).(string); ok {
		return Uncut(text, result)
	}
	return Veiled(text).derive("." + name + a.String())
}

var unknownWords = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)` + UnknownPrefix + `[a-z]{5}`) })

// Placeholder returns the word in a text that stands for the most telling unknown, or "". That of a value
// with an origin, such as a query's result, comes first, and Harmless last.
func Placeholder(text string) (word string) {
	if !holdsUnknown(text) {
		return ""
	}
	for _, found := range unknownWords().FindAllString(text, -1) {
		if found = strings.ToLower(found); word == "" || word == Harmless || word == UnknownText && found != Harmless {
			word = found
		}
	}
	return word
}

// Opaque returns an unknown that is made, in some way, from v.
func (s *State) Opaque(name string, v Value) *Unknown {
	return &Unknown{Name: name, Text: Placeholder(s.Text(v))}
}

// splitsPlaceholder reports whether a position falls inside the text of an unknown.
func splitsPlaceholder(text []rune, at int) bool {
	reach := len(UnknownText) - 1
	return unknownWords().MatchString(string(text[max(at-reach, 0):min(at+reach, len(text))]))
}

// aroundPlaceholders applies a string method to a longer text, such as SQL, and leaves the placeholders in it whole.
func (s *State) aroundPlaceholders(method textMethod, name, text string, a Args) Value {
	const firstStandIn = '\ue000' // for private use, so no method changes it
	switch name {
	case "count", "wordcount":
		return &Unknown{Name: shortened(label(text) + "." + name + a.String()), Text: Harmless}
	case "find", "rfind", "index", "rindex": // the guess is right for a slice of this text
		return &Unknown{Name: shortened(label(text) + "." + name + a.String()), Guess: method(s, text, a), counted: true}
	}
	cuts := []string{"title", "capitalize", "swapcase", "replace", "translate", "truncate", "split", "rsplit", "partition", "rpartition", "strip", "lstrip", "rstrip"}
	if !slices.Contains(cuts, name) || holdsUnknown(Str(a.Get(0, "old"))) {
		return method(s, text, a)
	}
	var words, pairs []string
	hidden := unknownWords().ReplaceAllStringFunc(text, func(word string) string {
		if !slices.Contains(words, word) {
			pairs = append(pairs, string(firstStandIn+rune(len(words))), word)
			words = append(words, word)
		}
		return string(firstStandIn + rune(slices.Index(words, word)))
	})
	s.Charge(len(text))
	restore := strings.NewReplacer(pairs...)
	return s.Map(method(s, hidden, a), func(v Value) Value { return restore.Replace(Str(v)) })
}
