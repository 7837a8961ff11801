package prose

import (
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Slip returns the candidate that word is a typing mistake for, or "". It is far stricter than Nearest,
// since a run may stop on its answer: sales_eu and sales_us, or orders_2025 and orders_2026, are different names.
func Slip(word string, candidates []string) string {
	if len(word) > maxWordLength {
		return ""
	}
	letters := countLetters(word)
	for _, candidate := range candidates {
		if abs(len(candidate)-len(word)) > 2 || !letters.mayBeNear(candidate) {
			continue
		}
		if isTypo(strings.ToLower(word), strings.ToLower(candidate)) {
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
		lower := word[i] | 0x20 // an ASCII letter in lower case
		if 'a' <= lower && lower <= 'z' {
			c.letters[lower-'a']++
		} else if '0' <= word[i] && word[i] <= '9' {
			c.digitSum += int(word[i])
		}
	}
	return c
}

// mayBeNear is false if two edits cannot make up the difference, or the digits differ.
func (c *letterCounts) mayBeNear(word string) bool {
	other := countLetters(word)
	var apart int16
	for i, count := range c.letters {
		apart += abs(count - other.letters[i])
	}
	return apart <= 4 && c.digitSum == other.digitSum
}

// isTypo reports whether two names differ only in their separators, or by one misspelt word.
func isTypo(a, b string) bool {
	if a == b {
		return false
	}
	isSeparator := func(r rune) bool { return strings.ContainsRune("_-. /", r) }
	first := strings.FieldsFunc(a, isSeparator)
	second := strings.FieldsFunc(b, isSeparator)
	if strings.Join(first, "") == strings.Join(second, "") {
		return !strings.ContainsAny(a, digits)
	}
	if len(first) != len(second) {
		return false
	}
	typos := 0
	for i := range first {
		if first[i] == second[i] {
			continue
		}
		if !misspells(first[i], second[i]) {
			return false
		}
		typos++
	}
	return typos == 1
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
		isPlural := a+"es" == b || b+"es" == a
		return isPlural || sameLetters(a, b) || (length >= 8 && a[0] == b[0])
	}
	return false
}

func sameLetters(a, b string) bool {
	return slices.Equal(slices.Sorted(slices.Values([]byte(a))), slices.Sorted(slices.Values([]byte(b))))
}
