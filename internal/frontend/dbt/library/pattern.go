package library

import (
	"errors"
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
	p := t.pattern
	options := regexp2.None
	for flag, option := range map[int]regexp2.RegexOptions{
		ignoreCase: regexp2.IgnoreCase,
		multiline:  regexp2.Multiline,
		dotAll:     regexp2.Singleline,
	} {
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

// groupNamed returns a group's number, or 0.
func (p *pattern) groupNamed(name string) int {
	for i, own := range p.names {
		if own == name && name != "" {
			return i + 1
		}
	}
	return 0
}
