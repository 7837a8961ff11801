// Package nearest suggests what a misspelt word was meant to be.
package nearest

import (
	"strings"

	"github.com/agnivade/levenshtein"
)

// longest bounds the quadratic comparison; no name that people type is longer.
const longest = 256

// Word returns the candidate closest to word in any letter case, or "" if none
// is close. Of equally close ones it returns the first.
func Word(word string, candidates []string) string {
	if len(word) > longest {
		return ""
	}
	word = strings.ToLower(word)
	best, bestDistance := "", max(2, len(word)/3)+1
	for _, candidate := range candidates {
		if gap := len(candidate) - len(word); max(gap, -gap) >= bestDistance {
			continue
		}
		distance := levenshtein.ComputeDistance(word, strings.ToLower(candidate))
		if distance < bestDistance && distance < max(len(word), len(candidate)) {
			best, bestDistance = candidate, distance
		}
	}
	return best
}
