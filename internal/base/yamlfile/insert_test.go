package yamlfile

import (
	"testing"

	"github.com/govlint/govlint/internal/base/source"
)

func TestPrependKeepsTheRest(t *testing.T) {
	for text, want := range map[string]string{
		"m:\n  k: [a] # why\n":      "m:\n  k: [x, a] # why\n",
		"m:\n  k: []\n":             "m:\n  k: [x]\n",
		"m:\n  k:\n  - a\n":         "m:\n  k:\n  - x\n  - a\n",
		"m:\r\n  k:\r\n    - a\r\n": "m:\r\n  k:\r\n    - x\r\n    - a\r\n",
		"m:\n  k:\n  b: 1\n":        "m:\n  k:\n    - x\n  b: 1\n",
		"m:\n  b: 1\n":              "m:\n  k:\n    - x\n  b: 1\n",
		"é: 1\nm: {é: 1, k: [a]}":   "é: 1\nm: {é: 1, k: [x, a]}",
		"m: {b: 1}":                 "m: {k: [x], b: 1}",
		"m:\n  k: &shared [a]\n":    "",
		"l: &l [a]\nm:\n  k: *l\n":  "",
		"m:\n  k: a\n":              "",
	} {
		documents, err := Parse(source.File{Text: text})
		if err != nil {
			t.Fatal(err)
		}
		got, err := Prepend(text, documents[0].Find("m"), "k", "x")
		if got != want || (err == nil) != (want != "") {
			t.Errorf("%q: got %q, %v; want %q", text, got, err, want)
		}
	}
}
