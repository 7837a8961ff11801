package redact

import "strings"

// Definition is SQL for a routine that will be parsed again. A word that stays in sight elsewhere is
// no secret but a variable or a parameter, as in IF password = given THEN, and so is left.
func Definition(text string) string {
	shown := SQL(text)
	if shown == text {
		return text
	}
	inSight := map[string]bool{}
	for word := range strings.FieldsFuncSeq(strings.ToLower(shown), func(c rune) bool { return c > 0x7f || !isWord(byte(c)) }) {
		inSight[word] = true
	}
	result := []byte(shown)
	for start := 0; start < len(text); start++ {
		end := start
		for end < len(text) && shown[end] != text[end] {
			end++
		}
		isQuoted := start > 0 && isQuote(text[start-1])
		if !isQuoted && inSight[strings.ToLower(text[start:end])] {
			copy(result[start:end], text[start:end])
		}
		start = end
	}
	return string(result)
}
