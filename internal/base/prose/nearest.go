package prose

import (
	"strings"

	"github.com/agnivade/levenshtein"
)

// maxWordLength bounds the quadratic comparison; no name that people type is longer.
const maxWordLength = 256

// Nearest returns the candidate closest to word in any letter case, or "" if none
// is close. Of equally close ones it returns the first.
func Nearest(word string, candidates []string) string {
	if len(word) > maxWordLength {
		return ""
	}
	word = strings.ToLower(word)
	best := ""
	bestDistance := max(2, len(word)/3) + 1
	for _, candidate := range candidates {
		if abs(len(candidate)-len(word)) >= bestDistance {
			continue
		}
		distance := levenshtein.ComputeDistance(word, strings.ToLower(candidate))
		if distance < bestDistance && distance < max(len(word), len(candidate)) {
			best = candidate
			bestDistance = distance
		}
	}
	return best
}

func abs[T int | int16](n T) T {
	if n < 0 {
		return -n
	}
	return n
}
