package classify

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// A word is a part of a name, in lower case and without accents.
type word struct {
	text, singular string
	entry
}

func (w word) is(roles role) bool { return w.roles&roles != 0 }
func (w word) plural() bool       { return w.text != w.singular }

// A phrase is some words in a row.
type phrase []word

func (p phrase) has(roles role) bool {
	return slices.ContainsFunc(p, func(w word) bool { return w.is(roles) })
}

func (p phrase) hasText(text string) bool {
	return slices.ContainsFunc(p, func(w word) bool { return w.text == text })
}

// first and last return a word without roles if there is none.
func (p phrase) first() word {
	if len(p) == 0 {
		return word{}
	}
	return p[0]
}

func (p phrase) last() word {
	if len(p) == 0 {
		return word{}
	}
	return p[len(p)-1]
}

// key joins the words as the lexicon does.
func (p phrase) key() string {
	if len(p) == 1 {
		return p[0].text
	}
	var key strings.Builder
	for _, w := range p {
		key.WriteString(w.text)
	}
	return key.String()
}

// longestName is how many bytes of a name are read. No warehouse allows more.
const longestName = 300

// split returns the words of a name in snake case, camel case or none, without digits and connectives.
func (l *lexicon) split(name string) phrase {
	const mostKept, longestKept = 1 << 14, 64 // queries can make up any number of names
	if known, ok := l.splits.Load(name); ok {
		return slices.Clone(known.(phrase))
	}
	if len(name) > longestKept || l.splitCount.Load() >= mostKept {
		return l.splitAnew(name)
	}
	name = strings.Clone(name) // a slice of a query would keep all its text alive
	words := l.splitAnew(name)
	l.splits.Store(name, words)
	l.splitCount.Add(1)
	return slices.Clone(words)
}

func (l *lexicon) splitAnew(name string) phrase {
	var all phrase
	name = withoutAccents(name[:min(len(name), longestName)])
	for run := range strings.FieldsFuncSeq(name, func(r rune) bool { return !unicode.IsLetter(r) }) {
		start := 0
		for i := 1; i <= len(run); i++ {
			if i == len(run) || isUpper(run[i]) && (!isUpper(run[i-1]) || i+1 < len(run) && !isUpper(run[i+1])) {
				all = l.appendParts(all, strings.ToLower(run[start:i]))
				start = i
			}
		}
	}
	return slices.DeleteFunc(all, func(w word) bool { return w.is(connective) })
}

func isUpper(b byte) bool { return 'A' <= b && b <= 'Z' }

func withoutAccents(name string) string {
	if !strings.ContainsFunc(name, func(r rune) bool { return r > unicode.MaxASCII }) {
		return name
	}
	return strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Mn, r) {
			return -1
		}
		return r
	}, norm.NFD.String(strings.ReplaceAll(name, "ß", "ss")))
}

const (
	// longestWord bounds the search for the parts of a word, which can backtrack.
	longestWord = 32
	// distinctive is the length from which a phrase does not end another word by chance.
	distinctive = 7
)

// appendParts takes "homephonenumber" apart if every part is a known word, or the
// last is a distinctive phrase, as in "lesseelastname". "microphone" stays whole.
func (l *lexicon) appendParts(all phrase, text string) phrase {
	if len(text) > longestWord {
		return append(all, word{text: text, singular: text})
	}
	whole := l.lookUp(text)
	if _, isPhrase := l.phrases[text]; whole.roles != 0 || isPhrase && len(text) < distinctive {
		return append(all, whole)
	}
	if parts, ok := l.parts(all, text, anyLanguage, true); ok {
		return parts
	}
	for start := 1; start <= len(text)-distinctive; start++ {
		if _, ok := l.phrases[text[start:]]; ok {
			return append(all, l.lookUp(text[:start]), l.lookUp(text[start:]))
		}
	}
	return append(all, whole)
}

// shortParts are the only words of two letters that are looked for inside another, since most would be found by chance.
var shortParts = []string{"at", "by", "cd", "de", "dt", "id", "in", "ip", "is", "nm", "no", "nr", "of", "on", "to"}

// parts takes them all from one of some languages, or from English, which the others borrow from.
func (l *lexicon) parts(all phrase, text string, languages language, atStart bool) (phrase, bool) {
	for end := len(text); end >= 2; end-- {
		if end == 2 && !slices.Contains(shortParts, text[:end]) {
			break
		}
		part := l.lookUp(text[:end])
		atEnd := end == len(text)
		shared := languages
		if part.languages&english == 0 {
			shared &= part.languages
		}
		if shared == 0 || part.is(connective) && (atStart || atEnd) {
			continue
		}
		if atEnd {
			return append(all, part), true
		}
		if parts, ok := l.parts(append(all, part), text[end:], shared, false); ok {
			return parts, true
		}
	}
	return all, false
}

// abbreviates reports whether short is a word's first letter and some of its others, in order.
func abbreviates(short, long string) bool {
	if long == "" || short[0] != long[0] {
		return false
	}
	for _, letter := range short {
		_, rest, found := strings.Cut(long, string(letter))
		if !found {
			return false
		}
		long = rest
	}
	return true
}
