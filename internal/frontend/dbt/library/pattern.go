package library

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/dlclark/regexp2/v2"
)

// The flags of Python's re.
const (
	ignoreCase  = 2
	multiline   = 8
	dotAll      = 16
	unicodeFlag = 32
	verbose     = 64
	asciiFlag   = 256
)

var flagLetters = map[rune]int{'i': ignoreCase, 'm': multiline, 's': dotAll, 'u': unicodeFlag, 'x': verbose, 'a': asciiFlag}

// matchTimeout ends a search that backtracks without end.
const matchTimeout = 5 * time.Second

// A pattern is one of Python's regular expressions, in the syntax of an engine that backtracks as Python's does.
type pattern struct {
	source string
	flags  int
	groups int
	names  []string // by the group's number, from 1; empty for one without
	// These find a match anywhere, at the start, of the whole text, and one that is not empty at the start.
	search, match, fullmatch, advance func() (*regexp2.Regexp, error)
}

var errSyntax = errors.New("a regular expression is broken, or uses syntax that is not supported")

func compilePattern(source string, flags int) (*pattern, error) {
	t := &translator{rest: source, pattern: &pattern{source: source, flags: flags}}
	if err := t.run(); err != nil {
		return nil, err
	}
	p, options := t.pattern, regexp2.None
	for flag, option := range map[int]regexp2.RegexOptions{ignoreCase: regexp2.IgnoreCase, multiline: regexp2.Multiline, dotAll: regexp2.Singleline} {
		if p.flags&flag != 0 {
			options |= option
		}
	}
	between := func(before, after string) func() (*regexp2.Regexp, error) {
		return sync.OnceValues(func() (*regexp2.Regexp, error) {
			re, err := regexp2.Compile(before+"(?:"+t.out.String()+")"+after, options)
			if err != nil {
				return nil, errSyntax
			}
			re.MatchTimeout = matchTimeout
			return re, nil
		})
	}
	p.search = between("", "")
	p.match = between(`\G`, "")
	p.fullmatch = between(`\G`, `\z`)
	p.advance = between("", `(?!\G)`)
	return p, nil
}

// differsOn reports whether the two engines put a character in different classes, or give it different cases.
func (p *pattern) differsOn(r rune) bool {
	switch {
	case r >= 0x1c && r <= 0x1f:
		return true
	case r <= unicode.MaxASCII:
		return false
	case p.flags&asciiFlag != 0, unicode.In(r, unicode.M, unicode.No, unicode.Nl, unicode.Pc, unicode.Cf):
		return true
	}
	simplePair := unicode.SimpleFold(unicode.SimpleFold(r)) == r && !strings.ContainsRune("İıßẞ", r)
	return !simplePair && (p.flags&ignoreCase != 0 || strings.Contains(p.source, "(?"))
}

// A translator writes every literal as an escape, so that only the syntax which it knows has a meaning.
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
	// solid is set once the alternative that is being read must take a character.
	solid, solidBefore bool
	lookaround         bool
}

var (
	leadingFlags = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\(\?([aimsux]+)\)`) })
	groupOpener  = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^\?(?:P<(\w+)>|P=(\w+)\)|<?[=!]|[ims]*(?:-[ims]+)?:)`)
	})
	quantifier = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?:[*+?]|\{(\d+|\d*,\d*)\})\??`) })
)

func (t *translator) run() error {
	for found := leadingFlags().FindStringSubmatch(t.rest); found != nil; found = leadingFlags().FindStringSubmatch(t.rest) {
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
	inside.solidBefore = inside.solid
	inside.solid = inside.solid || !kind.mayBeEmpty
}

func (t *translator) step() error {
	if repeats := quantifier().FindString(t.rest); repeats != "" {
		return t.quantify(repeats)
	}
	switch r := t.next(); {
	case t.flags&verbose != 0 && strings.ContainsRune(" \t\n\r\v\f", r):
	case t.flags&verbose != 0 && r == '#':
		_, t.rest, _ = strings.Cut(t.rest, "\n")
	case r == '.':
		t.atom(".", group{})
	case r == '^' || r == '$':
		t.atom(string(r), group{mayBeEmpty: true})
	case r == '|':
		inside := &t.open[len(t.open)-1]
		inside.mayBeEmpty = inside.mayBeEmpty || !inside.solid
		inside.solid = false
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
	if t.last.mayBeEmpty && repeats[0] != '?' || strings.HasPrefix(t.rest, "+") {
		return errSyntax
	}
	repeats = strings.Replace(repeats, "{,", "{0,", 1)
	t.out.WriteString(repeats)
	if repeats[0] == '*' || repeats[0] == '?' || strings.HasPrefix(repeats, "{0") {
		inside := &t.open[len(t.open)-1]
		inside.solid = inside.solidBefore
	}
	return nil
}

func (t *translator) openGroup() error {
	const deepest = 100
	opener := groupOpener().FindStringSubmatch(t.rest)
	if len(t.open) > deepest || opener == nil && strings.HasPrefix(t.rest, "?") {
		return errSyntax
	}
	if opener == nil {
		opener = make([]string, 3)
	}
	t.rest = t.rest[len(opener[0]):]
	switch {
	case opener[2] != "":
		return t.backReference(t.groupNamed(opener[2]))
	case opener[0] == "" || opener[1] != "": // the engine would number named groups last
		t.groups++
		t.names = append(t.names, opener[1])
		t.out.WriteByte('(')
		t.open = append(t.open, group{captures: true})
	default:
		t.out.WriteString("(" + opener[0])
		t.open = append(t.open, group{lookaround: !strings.HasSuffix(opener[0], ":")})
	}
	return nil
}

func (t *translator) closeGroup() error {
	closed := t.open[len(t.open)-1]
	if len(t.open) == 1 || closed.lookaround && closed.captures {
		return errSyntax
	}
	t.open = t.open[:len(t.open)-1]
	t.atom(")", group{captures: closed.captures, mayBeEmpty: closed.mayBeEmpty || !closed.solid || closed.lookaround})
	return nil
}

// groupNamed returns a group's number, or 0.
func (p *pattern) groupNamed(name string) int {
	for i, own := range p.names {
		if own == name && name != "" {
			return i + 1
		}
	}
	return 0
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

// escapedCharacter reads an escape that means the same inside a class and outside. The second result is set for a class such as \d.
func (t *translator) escapedCharacter() (string, bool, error) {
	r := t.next()
	if i := strings.IndexRune("abfnrtv", r); i >= 0 {
		return literal(rune("\a\b\f\n\r\t\v"[i])), false, nil
	}
	if size := map[rune]int{'x': 2, 'u': 4, 'U': 8}[r]; size > 0 && len(t.rest) >= size {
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
	case r < 0 || r <= unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r)):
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
