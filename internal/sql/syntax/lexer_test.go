package syntax

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// tokensOf lexes all of text: as the parser does or, if plain, one token at a time.
func tokensOf(d *Dialect, text string, plain bool) lexer {
	l := lexer{has: &d.features, words: d.vocabulary(), src: text, low: lowerASCII(text), keepComments: true}
	for len(l.toks) == 0 || l.toks[len(l.toks)-1].kind != tEOF {
		first := len(l.toks)
		l.open = l.open[:0]
		for len(l.toks) == first || l.toks[len(l.toks)-1].kind > tSemicolon {
			if !plain && l.scansCommon(first) {
				l.scanCommon()
			}
			l.scan(first)
		}
	}
	// The plain lexer leaves every quotation to be decoded. For the others, the text between the quotes must be the value.
	for i, t := range l.toks {
		if (t.kind == tString || t.kind == tQuoted) && !t.odd && l.decode(l.quotation(t), nil) == text[t.start+1:t.end-1] {
			l.toks[i].odd = true
		}
	}
	return l
}

func compareLexers(d *Dialect, text string) error {
	lower := []byte(text)
	for i, c := range lower {
		if 'A' <= c && c <= 'Z' {
			lower[i] = c - 'A' + 'a'
		}
	}
	if lowerASCII(text) != string(lower) {
		return fmt.Errorf("%q in lower case is %q", text, lowerASCII(text))
	}
	fast, plain := tokensOf(d, text, false), tokensOf(d, text, true)
	if !slices.Equal(fast.toks, plain.toks) || !slices.Equal(fast.comments, plain.comments) || fast.hasTemplates != plain.hasTemplates {
		return fmt.Errorf("%s: %q\n fast: %v\nplain: %v", d.Name, text, fast.toks, plain.toks)
	}
	return nil
}

// padding keeps the end of a text, which only the plain lexer reads, away from what is compared.
const padding = "                  "

var fragments = append(strings.Fields(`select FROM a t1 _x a_very_long_name_of_a_column go GO delimiter file e E n u r b x with values table
	0 1 42 0x1F 1e5 1. .5 1_0 . .. , ( ) ; = == => <= - -- /* */ /*! # // ' '' ''' 'a' " "" "a" "A_1" `+"` `a`"+` [ ] $ $$ ${ $( @ & \ : :: ! % é`),
	" ", " ", " ", " ", "\n", "\n", "\r\n", "\t", "         ", "\u00a0", "\ufeff", "\x1a")

func TestLexersAgree(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, d := range Dialects {
		texts := make([]string, 0, 20_000)
		for _, p := range loadProbes(t, d) {
			texts = append(texts, p.sql)
		}
		for len(texts) < cap(texts) {
			text := "a "
			for range 1 + random.IntN(12) {
				text += fragments[random.IntN(len(fragments))]
			}
			texts = append(texts, text)
		}
		for _, text := range texts {
			if err := compareLexers(d, text+padding); err != nil {
				t.Error(err)
				break
			}
		}
	}
}

func FuzzLexers(f *testing.F) {
	for i, d := range Dialects {
		for _, p := range loadProbes(f, d)[:20] {
			f.Add(uint8(i), p.sql+padding)
		}
	}
	f.Fuzz(func(t *testing.T, dialect uint8, text string) {
		if err := compareLexers(Dialects[int(dialect)%len(Dialects)], text); err != nil {
			t.Fatal(err)
		}
	})
}
