package catalogfile

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/base/yamlfile"
	"github.com/govlint/govlint/internal/sql/resolver"
)

// In each of these entries, @ stands for a number.
var (
	soundEntries = []string{
		"- {name: t@, columns: [{name: email, classification: {dataTypeId: pii.contact.email}}]}\n",
		"- name: t@\n  columns:\n  - name: phone\n    classification: {dataTypeId: pi.contact.phone@}\n",
		"-\n  name: t@\n  description: |+\n    text\n    - name: no\n    # kept\n\n",
		"# a comment\n\n- name: t@ # another\n  description: two\n    lines\n",
		"- name: v@\n  columns: [{name: a, origins: [{column: t0.emial}], declassify: {reason: r, owner: o}}]\n",
		"- {name: twice}\n", "- {name: t@, columns: [{name: a}, {name: A}]}\n", "- {name: t@, parents: [a.b.c.d]}\n",
	}
	awkwardEntries = []string{
		"- name: t@\n  description: \"one\n- name: two\"\n", "- {name: t@, description: 'one\n- two\nschema: three'}\n",
		"- {name: t@, tags: &tags [own]}\n", "- {name: t@, tags: *tags}\n", "- {naem: t@}\n", "- {name: t@\n", "-\n", "- name: t@\n\tschema: s\n",
		"- {name: t@, description: \"a\u2028b\"}\n", "- {name: t@, description: \"a\rb\"}\n", " - name: t@\n", "stray\n",
	}
	catalogHeads = []string{
		"", "database: db\nschema: public\n", "# top\n---\n", "collections: [{id: c, members: &tags [t0]}]\n", "database: \"a\n", "tables: []\n", "schema: s\n---\n",
	}
	catalogTails = []string{
		"", "", "database: late\n", "customTypes:\n  - {id: wrong}\n", "routines:\n- {name: f, sql: x}\n", "---\ntables: [{name: twice}]\n",
		"collections: [{id: d, members: *tags}]\n", "schema: b\"\n", "...\n",
	}
)

func randomCatalog(random *rand.Rand) string {
	pick := func(from []string) string { return from[random.IntN(len(from))] }
	indent := pick([]string{"", "  ", "    "})
	var text strings.Builder
	text.WriteString(pick(catalogHeads) + pick([]string{"tables:\n", "tables: # all\n"}))
	for i := range 1 + random.IntN(8) {
		entry := pick(soundEntries)
		if random.IntN(12) == 0 {
			entry = pick(awkwardEntries)
		}
		for line := range strings.Lines(strings.ReplaceAll(entry, "@", strconv.Itoa(i))) {
			text.WriteString(indent + line)
		}
	}
	text.WriteString(pick(catalogTails))
	return strings.ReplaceAll(text.String(), "\n", pick([]string{"\n", "\r\n"}))
}

func describe(t *testing.T, r *reader) string {
	t.Helper()
	data, err := json.Marshal(r.Contents)
	if err != nil {
		t.Fatal(err)
	}
	warnings, faults := r.StrayLinks(resolver.NewCatalog(r.Tables...))
	var marked []source.Position
	for _, m := range r.marked {
		marked = append(marked, m.at.position("name"))
	}
	return fmt.Sprint(string(data), r.errs.Err(), warnings, faults, marked)
}

func TestInPiecesEqualsWhole(t *testing.T) {
	cut := 0
	for seed := range uint64(1500) {
		random := rand.New(rand.NewPCG(seed, 1))
		files := []source.File{{Path: "a.yaml", Text: randomCatalog(random)}}
		if seed%5 == 0 {
			files = append(files, source.File{Path: "b.yaml", Text: randomCatalog(random)})
		}
		size := 1 + random.IntN(100)
		got := describe(t, read(files, "", "", size))
		want := describe(t, read(files, "", "", source.MaxYAML))
		if got != want {
			t.Fatalf("seed %d: %v\nin pieces: %s\nwhole: %s", seed, files, got, want)
		}
		r := newReader("", "")
		if rest, pieces := yamlfile.Split(files[0], "tables", size); pieces != nil && r.addPieces(rest, pieces) {
			cut++
		}
	}
	if cut < 200 {
		t.Errorf("only %d catalogs were read in pieces", cut)
	}
}

// edit compares the two ways of editing.
func TestALongFileIsEditedAsAShortOneIs(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	edited := 0
	for range 1000 {
		text := randomCatalog(random)
		if _, err := Parse([]source.File{{Text: text}}, "", ""); err != nil {
			continue
		}
		edited++
		merge(t, text, false, table("s.t0 id:int email"), table("s.t2 phone:text"), table("s.t3 id"), table("s.v1 a:int"))
		if t.Failed() {
			t.Fatalf("the catalog was:\n%s", text)
		}
	}
	if edited < 50 {
		t.Errorf("only %d catalogs loaded", edited)
	}
}
