package jinja

import (
	"slices"
	"strings"
	"unicode/utf8"
)

func (s *State) split(text string, a Args, fromRight bool) Value {
	s.Charge(len(text) / 2)
	limit := s.Int(a.Or(1, "maxsplit", -1))
	separator := a.Or(0, "sep", nil)
	if separator == "" {
		s.Fail("cannot split at an empty string")
	}
	cut := cutter(separator, fromRight)
	var parts []string
	for ; limit != 0; limit-- {
		part, rest, found := cut(text)
		if !found {
			break
		}
		parts = append(parts, part)
		text = rest
	}
	if separator != nil {
		parts = append(parts, text)
	} else if word := trimSide(text, fromRight); word != "" {
		parts = append(parts, word)
	}
	if fromRight {
		slices.Reverse(parts)
	}
	return Strings(parts)
}

func trimSide(text string, right bool) string {
	if right {
		return strings.TrimRightFunc(text, isSpaceRune)
	}
	return strings.TrimLeftFunc(text, isSpaceRune)
}

// cutter returns what takes one part from either end of a text. With no separator, a part is a word.
func cutter(separator Value, fromRight bool) func(string) (part, rest string, found bool) {
	at := Str(separator)
	return func(text string) (string, string, bool) {
		var i, size int
		switch {
		case separator != nil && fromRight:
			i = strings.LastIndex(text, at)
			size = len(at)
		case separator != nil:
			i = strings.Index(text, at)
			size = len(at)
		default:
			text = trimSide(text, fromRight)
			i = strings.IndexFunc(text, isSpaceRune)
			if fromRight {
				i = strings.LastIndexFunc(text, isSpaceRune)
			}
			_, size = utf8.DecodeRuneInString(text[max(i, 0):])
		}
		switch {
		case i < 0:
			return "", text, false
		case fromRight:
			return text[i+size:], text[:i], true
		}
		return text[:i], text[i+size:], true
	}
}

func splitLines(text string, keepEnds bool) (lines []string) {
	for text != "" {
		end := strings.IndexAny(text, "\n\r\v\f\x1c\x1d\x1e\u0085\u2028\u2029")
		if end < 0 {
			return append(lines, text)
		}
		_, size := utf8.DecodeRuneInString(text[end:])
		if strings.HasPrefix(text[end:], "\r\n") {
			size++
		}
		next := end + size
		if keepEnds {
			end = next
		}
		lines = append(lines, text[:end])
		text = text[next:]
	}
	return lines
}
