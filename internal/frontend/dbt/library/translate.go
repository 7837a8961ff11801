package library

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode"
)

// A translator rewrites one of Python's patterns for the regexp2 engine. It writes every literal character as an
// escape, so that syntax which it does not know cannot take on another meaning.
type translator struct {
	*pattern
	rest string
	out  strings.Builder
	open []group
	// last describes what a quantifier would repeat.
	last group
}

// A group describes a part of a pattern.
type group struct {
	captures   bool // it has a capturing group in it
	mayBeEmpty bool
	// needsInput is set once the alternative that is being read must match at least one character.
	// neededInputBefore is its value before the last atom, which a quantifier may make optional.
	needsInput, neededInputBefore bool
	lookaround                    bool
}

var (
	leadingFlags = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\(\?([aimsux]+)\)`) })
	groupOpener  = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^\?(?:P<(\w+)>|P=(\w+)\)|<?[=!]|[ims]*(?:-[ims]+)?:)`)
	})
	quantifier = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?:[*+?]|\{(\d+|\d*,\d*)\})\??`) })
)

func (t *translator) run() error {
	for {
		found := leadingFlags().FindStringSubmatch(t.rest)
		if found == nil {
			break
		}
		for _, letter := range found[1] {
			t.flags |= flagLetters[letter]
		}
		t.rest = t.rest[len(found[0]):]
	}
	t.open = []group{{}}
	for t.rest != "" {
		if err := t.step(); err != nil {
			return err
		}
	}
	if len(t.open) > 1 {
		return errSyntax
	}
	return nil
}

func (t *translator) next() rune {
	for _, r := range t.rest {
		t.rest = strings.TrimPrefix(t.rest, string(r))
		return r
	}
	return -1
}

func (t *translator) accept(text string) bool {
	var found bool
	t.rest, found = strings.CutPrefix(t.rest, text)
	return found
}

// atom writes something that a quantifier could follow.
func (t *translator) atom(text string, kind group) {
	t.out.WriteString(text)
	t.last = kind
	inside := &t.open[len(t.open)-1]
	inside.captures = inside.captures || kind.captures
	inside.neededInputBefore = inside.needsInput
	inside.needsInput = inside.needsInput || !kind.mayBeEmpty
}

func (t *translator) step() error {
	if repeats := quantifier().FindString(t.rest); repeats != "" {
		return t.quantify(repeats)
	}
	r := t.next()
	switch {
	case t.flags&verbose != 0 && strings.ContainsRune(" \t\n\r\v\f", r):
	case t.flags&verbose != 0 && r == '#':
		_, t.rest, _ = strings.Cut(t.rest, "\n")
	case r == '.':
		t.atom(".", group{})
	case r == '^' || r == '$':
		t.atom(string(r), group{mayBeEmpty: true})
	case r == '|':
		inside := &t.open[len(t.open)-1]
		inside.mayBeEmpty = inside.mayBeEmpty || !inside.needsInput
		inside.needsInput = false
		t.out.WriteByte('|')
	case r == '(':
		return t.openGroup()
	case r == ')':
		return t.closeGroup()
	case r == '[':
		return t.class()
	case r == '\\':
		return t.escape()
	default:
		t.atom(literal(r), group{})
	}
	return nil
}

func (t *translator) quantify(repeats string) error {
	t.rest = t.rest[len(repeats):]
	// The engines disagree on when a repeat of nothing ends, and on what it captures.
	if (t.last.mayBeEmpty && repeats[0] != '?') || strings.HasPrefix(t.rest, "+") {
		return errSyntax
	}
	repeats = strings.Replace(repeats, "{,", "{0,", 1)
	t.out.WriteString(repeats)
	if repeats[0] == '*' || repeats[0] == '?' || strings.HasPrefix(repeats, "{0") {
		inside := &t.open[len(t.open)-1]
		inside.needsInput = inside.neededInputBefore
	}
	return nil
}

func (t *translator) openGroup() error {
	const deepest = 100
	opener := groupOpener().FindStringSubmatch(t.rest)
	if len(t.open) > deepest || (opener == nil && strings.HasPrefix(t.rest, "?")) {
		return errSyntax
	}
	if opener == nil {
		opener = make([]string, 3)
	}
	t.rest = t.rest[len(opener[0]):]
	prefix := opener[0]
	definedName := opener[1]
	referredName := opener[2]
	switch {
	case referredName != "":
		return t.backReference(t.groupNamed(referredName))
	case prefix == "" || definedName != "": // the name is dropped, since the engine would number named groups last
		t.groups++
		t.names = append(t.names, definedName)
		t.out.WriteByte('(')
		t.open = append(t.open, group{captures: true})
	default:
		t.out.WriteString("(" + prefix)
		t.open = append(t.open, group{lookaround: !strings.HasSuffix(prefix, ":")})
	}
	return nil
}

func (t *translator) closeGroup() error {
	closed := t.open[len(t.open)-1]
	if len(t.open) == 1 || (closed.lookaround && closed.captures) {
		return errSyntax
	}
	t.open = t.open[:len(t.open)-1]
	t.atom(")", group{captures: closed.captures, mayBeEmpty: closed.mayBeEmpty || !closed.needsInput || closed.lookaround})
	return nil
}

func (t *translator) backReference(number int) error {
	if number < 1 || number > t.groups {
		return errSyntax
	}
	t.atom(`\k<`+strconv.Itoa(number)+`>`, group{})
	return nil
}

func literal(r rune) string {
	if r > unicode.MaxASCII {
		return string(r)
	}
	return fmt.Sprintf(`\x%02x`, r)
}

func (t *translator) escape() error {
	digits := len(t.rest) - len(strings.TrimLeft(t.rest, "0123456789"))
	switch {
	case digits > 0 && digits < 3 && t.rest[0] != '0':
		number, _ := strconv.Atoi(t.rest[:digits]) // they are digits
		t.rest = t.rest[digits:]
		return t.backReference(number)
	case t.accept("A"):
		t.atom(`\A`, group{mayBeEmpty: true})
	case t.accept("Z"):
		t.atom(`\z`, group{mayBeEmpty: true})
	case t.accept("b"):
		t.atom(`\b`, group{mayBeEmpty: true})
	case t.accept("B"): // Python finds none in an empty text
		t.atom(`(?!\A\z)\B`, group{mayBeEmpty: true})
	default:
		text, _, err := t.escapedCharacter()
		t.atom(text, group{})
		return err
	}
	return nil
}

// escapedCharacter reads an escape that means the same inside a class and outside.
// The second result is set for a class such as \d.
func (t *translator) escapedCharacter() (string, bool, error) {
	r := t.next()
	if i := strings.IndexRune("abfnrtv", r); i >= 0 {
		return literal(rune("\a\b\f\n\r\t\v"[i])), false, nil
	}
	hexDigits := map[rune]int{'x': 2, 'u': 4, 'U': 8}
	if size := hexDigits[r]; size > 0 && len(t.rest) >= size {
		code, err := strconv.ParseUint(t.rest[:size], 16, 21)
		if err != nil || unicode.Is(unicode.Cs, rune(code)) {
			return "", false, errSyntax
		}
		t.rest = t.rest[size:]
		return literal(rune(code)), false, nil
	}
	switch {
	case strings.ContainsRune("dDsSwW", r):
		return `\` + string(r), true, nil
	case r < 0 || (r <= unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r))):
		return "", false, errSyntax
	}
	return literal(r), false, nil
}

func (t *translator) class() error {
	var b strings.Builder
	b.WriteByte('[')
	if t.accept("^") {
		b.WriteByte('^')
	}
	for first := true; first || !t.accept("]"); first = false {
		from, isClass, err := t.classMember()
		if err != nil {
			return err
		}
		b.WriteString(from)
		if strings.HasPrefix(t.rest, "-]") || !t.accept("-") {
			continue
		}
		to, toClass, err := t.classMember()
		if err != nil || isClass || toClass {
			return errSyntax
		}
		b.WriteString("-" + to)
	}
	t.atom(b.String()+"]", group{})
	return nil
}

func (t *translator) classMember() (string, bool, error) {
	switch r := t.next(); r {
	case -1:
		return "", false, errSyntax
	case '\\':
		return t.escapedCharacter()
	default:
		return literal(r), false, nil
	}
}
