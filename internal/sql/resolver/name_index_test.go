package resolver

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func randomName(random *rand.Rand, letters string) string {
	name := make([]byte, random.IntN(20))
	for i := range name {
		name[i] = 'a'
		if random.IntN(8) == 0 {
			name[i] = letters[random.IntN(len(letters))]
		}
	}
	return string(name)
}

func TestNameIndexFindsFirstPlace(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for size := range 100 {
		keys := make([]string, size)
		for i := range keys {
			keys[i] = randomName(random, "b\x00")
		}
		index := newNameIndex(keys)
		for range 100 {
			key := randomName(random, "b\x00")
			got, found := index.find(key)
			if want := slices.Index(keys, key); int(got) != want || found != (want >= 0) {
				t.Fatalf("%q in %q: got %d, want %d", key, keys, got, want)
			}
		}
	}
}

func TestFoldIsToLower(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 20_000 {
		name := randomName(random, "@AZ[_z\x7f\xc3\x89\xff")
		if got, want := Fold(name), strings.ToLower(name); got != want {
			t.Fatalf("Fold(%q) = %q, want %q", name, got, want)
		}
	}
}
