package reader

import (
	"slices"
	"testing"
	"testing/fstest"
)

func TestArtifactsMayHoldPythonsNonFiniteNumbers(t *testing.T) {
	fsys := fstest.MapFS{"manifest.json": {Data: []byte(`[NaN, Infinity, -Infinity, "a \" NaN"]`)}}
	got, err := readJSON[[]string](fsys, "manifest.json")
	if err != nil {
		t.Fatal(err)
	}
	if want := []string{"NaN", "Infinity", "-Infinity", `a " NaN`}; !slices.Equal(*got, want) {
		t.Errorf("got %q, want %q", *got, want)
	}
}
