package syntax

import (
	"iter"
	"slices"
)

// A Token is a word, a symbol, a quoted name or a constant.
type Token struct {
	Span
	// Text is in lower case for a word or a symbol, and as written for the others.
	Text     string
	IsWord   bool
	IsString bool
}

// Tokens splits text as the dialect does, and leaves out spaces and comments. It gives what the
// tree does not keep, such as which operator an OpOther is, or that a query locks its rows.
func Tokens(d *Dialect, text string) []Token { return slices.Collect(EachToken(d, text)) }

// EachToken yields what Tokens returns, and holds only one statement's at a time.
func EachToken(d *Dialect, text string) iter.Seq[Token] {
	return func(yield func(Token) bool) {
		p := newParser(d, text)
		defer p.release()
		p.seek(0)
		for p.tok.kind != tEOF {
			token := Token{Span: p.at, Text: p.key, IsWord: p.tok.kind == tWord, IsString: p.tok.kind == tString}
			if p.tok.kind < tWord {
				token.Text = text[p.at.Start:p.at.End]
			}
			if !yield(token) {
				return
			}
			if p.tok.kind == tSemicolon {
				p.nextStatement()
			} else {
				p.next()
			}
		}
	}
}
