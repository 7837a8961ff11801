package jinja

import (
	"regexp"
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

// mayHoldPlaceholder is a quick test that most texts fail.
func mayHoldPlaceholder(text string) bool {
	return len(text) >= len(UnknownText) && (strings.Contains(text, "vlint_") || strings.Contains(text, "VLINT_"))
}

func isName(text string) bool {
	return text != "" && !strings.ContainsFunc(text, func(r rune) bool { return r < 0x80 && !isWord(byte(r)) && r != '-' })
}

// standsForName reports whether text is a name with a part that stands for the target's database or schema.
func standsForName(text string) bool {
	return (strings.Contains(text, NamePrefix) || strings.Contains(text, "GOVLINT_TARGET_")) && isName(text)
}

func listsOthers(text string) bool { return strings.Contains(strings.ToLower(text), Others) }

func isOthers(text string) bool {
	return len(text) == len(Others) && strings.EqualFold(text, Others)
}

func holdsUnknown(text string) bool {
	return len(text) >= len(UnknownText) && (strings.Contains(text, UnknownPrefix) || strings.Contains(text, "GOVLINT_UNKNOWN_"))
}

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
			for prefix != Others && end < len(text) && isLetter(text[end]) {
				end++
			}
			return text[start:end]
		}
	}
	return ""
}

// placeholderForPart returns the placeholder for a part of what placeholder stands for. A part of an unlisted column's name
// is no column's name, so Others becomes a general unknown.
func placeholderForPart(placeholder string) string {
	if isOthers(placeholder) {
		return UnknownText
	}
	return placeholder
}

// Uncut returns the result of an operation on a name or, if the operation cut into a placeholder, a whole placeholder.
// The pieces would look like a real name, and the lineage of whatever the placeholder stands for would be lost.
func Uncut(name, result string) string {
	p := placeholderIn(name)
	if p == "" || strings.Contains(result, strings.ToLower(p)) || strings.Contains(result, strings.ToUpper(p)) {
		return result
	}
	return placeholderForPart(p)
}

// Veiled returns a name that is not wholly known as an unknown, and nil for any other text.
func Veiled(text string) *Unknown {
	if p := placeholderIn(text); p != "" {
		return &Unknown{Name: "a name that only a real run has", Text: placeholderForPart(p)}
	}
	return nil
}

var unknownWords = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)` + UnknownPrefix + `[a-z]{5}`) })

// Placeholder returns the most specific placeholder in a text, or "". One that says where the value came from,
// such as a query's result, is preferred to UnknownText, and that to Harmless.
func Placeholder(text string) (word string) {
	if !holdsUnknown(text) {
		return ""
	}
	for _, found := range unknownWords().FindAllString(text, -1) {
		found = strings.ToLower(found)
		if word == "" || word == Harmless || (word == UnknownText && found != Harmless) {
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

// onName applies a string method to a name that holds the placeholder p.
func (s *State) onName(method textMethod, name, text, p string, a Args) Value {
	const standIn = "\ue000" // no name has it, and no method changes it
	switch name {
	case "lower", "upper", "casefold", "startswith", "endswith", "format", "format_map", "join":
		return method(s, text, a)
	case "split", "rsplit", "partition", "rpartition":
		if standsForName(text) { // the parts around the target's name are known
			return s.Map(method(s, strings.ReplaceAll(text, p, standIn), a), func(v Value) Value {
				return strings.ReplaceAll(Str(v), standIn, p)
			})
		}
	case "replace", "removeprefix", "removesuffix":
		old := Str(a.Get(0, "old"))
		if placeholderIn(old) != "" {
			return method(s, text, a)
		}
		if isOthers(p) && isName(old) { // an unlisted name may hold it
			return placeholderForPart(p)
		}
	}
	if result, ok := method(s, text, a).(string); ok {
		return Uncut(text, result)
	}
	return Veiled(text).derive("." + name + a.String())
}

// aroundPlaceholders applies a string method to a longer text, such as SQL, and leaves the placeholders in it whole.
func (s *State) aroundPlaceholders(method textMethod, name, text string, a Args) Value {
	const firstStandIn = '\ue000' // for private use, so no method changes it
	switch name {
	case "count", "wordcount":
		return &Unknown{Name: shortened(label(text) + "." + name + a.String()), Text: Harmless}
	case "find", "rfind", "index", "rindex": // the guess is right for a slice of this text
		call := shortened(label(text) + "." + name + a.String())
		return &Unknown{Name: call, Guess: method(s, text, a), isLength: true}
	}
	cuts := []string{
		"title", "capitalize", "swapcase", "replace", "translate", "truncate", "split", "rsplit",
		"partition", "rpartition", "strip", "lstrip", "rstrip",
	}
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
