package jinja

import (
	"strings"

	"github.com/govlint/govlint/internal/base/source"
)

// A Block is a named block at the top of a file, such as a macro or a snapshot.
type Block struct {
	Name        string
	Whole, Body source.Span
}

// Blocks finds the blocks that the given tag opens, without parsing them,
// so that one odd block breaks only those who use it.
func Blocks(src, tag string) []Block {
	var blocks []Block
	var open Block
	depth := 0
	closer := "end" + tag
	for at := NextTag(src, 0); at < len(src); at = NextTag(src, at) {
		start := at
		if src[at+1] == '#' {
			at = after(src, at+2, "#}")
			continue
		}
		if src[at+1] == '{' {
			at = afterTag(src, at+2, "}}")
			continue
		}
		word, end := wordAfter(src, at+2)
		at = afterTag(src, end, "%}")
		switch word {
		case "raw":
			at = max(at, findEndOfRaw(src, at))
		case tag:
			depth++
			if depth == 1 {
				open.Name, _ = wordAfter(src, end)
				open.Whole.Start = start
				open.Body.Start = at
			}
		case closer:
			if depth == 1 {
				open.Whole.End = at
				open.Body.End = start
				blocks = append(blocks, open)
			}
			depth = max(0, depth-1)
		}
	}
	if depth > 0 { // parsing it will say what is wrong
		open.Whole.End = len(src)
		open.Body.End = len(src)
		blocks = append(blocks, open)
	}
	return blocks
}

func after(src string, from int, closer string) int {
	if i := strings.Index(src[from:], closer); i >= 0 {
		return from + i + len(closer)
	}
	return len(src)
}

// afterTag is after for the closer of a tag, which ends nothing inside a string.
func afterTag(src string, from int, closer string) int {
	for i := from; i < len(src); i++ {
		c := src[i]
		switch {
		case c == closer[0] && strings.HasPrefix(src[i:], closer):
			return i + len(closer)
		case c == '\'' || c == '"':
			i = closingQuote(src, i)
		}
	}
	return after(src, from, closer) // a quote is never closed
}

// closingQuote returns the offset of the quote that ends the string at start, or len(src).
func closingQuote(src string, start int) int {
	for i := start + 1; i < len(src); i++ {
		switch src[i] {
		case '\\':
			i++
		case src[start]:
			return i
		}
	}
	return len(src)
}
