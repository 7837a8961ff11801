// Package prose shapes the text of messages, and suggests what a misspelt word was meant to be.
package prose

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Clip shortens text to limit characters, the last of which is then an ellipsis.
func Clip(text string, limit int) string {
	if len(text) <= limit || utf8.RuneCountInString(text) <= limit {
		return text
	}
	return string([]rune(text)[:limit-1]) + "…"
}

// List joins words as in "a, b or c".
func List(words []string, conjunction string) string {
	if len(words) < 2 {
		return strings.Join(words, "")
	}
	return strings.Join(words[:len(words)-1], ", ") + " " + conjunction + " " + words[len(words)-1]
}

// Few lists the first words of many, as in "a, b, c and 4 more".
func Few(words []string) string {
	const shown = 3
	if len(words) <= shown+1 {
		return List(words, "and")
	}
	return strings.Join(words[:shown], ", ") + " and " + strconv.Itoa(len(words)-shown) + " more"
}

// Sentence gives a clause a capital letter and a full stop.
func Sentence(clause string) string {
	first, size := utf8.DecodeRuneInString(clause)
	return string(unicode.ToUpper(first)) + strings.TrimSuffix(clause[size:], ".") + "."
}

// Count writes a number with its noun, as in "1 file" and "2 files".
func Count(n int, noun string) string {
	switch {
	case n == 1:
	case strings.HasSuffix(noun, "ry"):
		noun = strings.TrimSuffix(noun, "y") + "ies"
	default:
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}
