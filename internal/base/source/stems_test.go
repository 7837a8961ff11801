package source

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestStemsFindWhatContainsDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, list := range [][]string{{"abc", "bcab"}, {"abca", "cb_a", "aabbc"}} {
		stems := NewStems(list...)
		found := 0
		for range 20_000 {
			const letters = "abcABC_\x7f\xe1"
			text := make([]byte, random.IntN(12))
			for i := range text {
				text[i] = letters[random.IntN(len(letters))]
			}
			want := slices.ContainsFunc(list, func(stem string) bool { return strings.Contains(strings.ToLower(string(text)), stem) })
			if stems.In(string(text)) != want {
				t.Fatalf("%q in %q: want %v", list, text, want)
			}
			if want {
				found++
			}
		}
		if found == 0 {
			t.Errorf("no text had any of %q", list)
		}
	}
}
