package prose

import (
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// longest bounds the quadratic comparison; no name that people type is longer.
const longest = 256

// Nearest returns the candidate closest to word in any letter case, or "" if none
// is close. Of equally close ones it returns the first.
func Nearest(word string, candidates []string) string {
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

// Slip returns the candidate that word is a slip of the keyboard for, or "". It is far stricter than Nearest,
// since a run may stop on its answer: sales_eu and sales_us, or orders_2025 and orders_2026, are different names.
func Slip(word string, candidates []string) string {
	if len(word) > longest {
		return ""
	}
	letters := countLetters(word)
	for _, candidate := range candidates {
		gap := len(candidate) - len(word)
		if -2 <= gap && gap <= 2 && letters.near(candidate) && isSlip(strings.ToLower(word), strings.ToLower(candidate)) {
			return candidate
		}
	}
	return ""
}

// letterCounts rules most candidates out without allocating, since a catalog may have very many.
type letterCounts struct {
	letters [26]int16
	// digitSum tells most numbered names apart.
	digitSum int
}

func countLetters(word string) (c letterCounts) {
	for i := range len(word) {
		if lower := word[i] | 0x20; 'a' <= lower && lower <= 'z' {
			c.letters[lower-'a']++
		} else if '0' <= word[i] && word[i] <= '9' {
			c.digitSum += int(word[i])
		}
	}
	return c
}

// near is false if two edits cannot make up the difference, or the digits differ.
func (c *letterCounts) near(word string) bool {
	other := countLetters(word)
	var apart int16
	for i, count := range c.letters {
		apart += max(count-other.letters[i], other.letters[i]-count)
	}
	return apart <= 4 && c.digitSum == other.digitSum
}

func isSlip(a, b string) bool {
	if a == b {
		return false
	}
	isSeparator := func(r rune) bool { return strings.ContainsRune("_-. /", r) }
	first, second := strings.FieldsFunc(a, isSeparator), strings.FieldsFunc(b, isSeparator)
	if strings.Join(first, "") == strings.Join(second, "") {
		return !strings.ContainsAny(a, digits)
	}
	if len(first) != len(second) {
		return false
	}
	slips := 0
	for i := range first {
		if first[i] == second[i] {
			continue
		}
		if !misspells(first[i], second[i]) {
			return false
		}
		slips++
	}
	return slips == 1
}

const digits = "0123456789"

// misspells compares two words. A short one, or one with a number, differs from its neighbours on purpose.
func misspells(a, b string) bool {
	length := max(len(a), len(b))
	if length < 4 || strings.ContainsAny(a+b, digits) {
		return false
	}
	switch levenshtein.ComputeDistance(a, b) {
	case 1:
		return true
	case 2:
		return sameLetters(a, b) || a+"es" == b || b+"es" == a || length >= 8 && a[0] == b[0]
	}
	return false
}

func sameLetters(a, b string) bool {
	return slices.Equal(slices.Sorted(slices.Values([]byte(a))), slices.Sorted(slices.Values([]byte(b))))
}
