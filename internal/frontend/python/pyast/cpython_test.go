package pyast_test

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/dev/testenv"
	"github.com/govlint/govlint/internal/frontend/python/pyast"
)

// A reading is a source and its strings, as testdata/strings.py gives them: each in hex, with a NUL for each field.
type reading struct {
	Source  string
	Valid   bool
	Strings []string
}

func askCPython(t *testing.T, sources []string) []reading {
	t.Helper()
	input, err := json.Marshal(sources)
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(t.Context(), testenv.Program(t, "python3"), "-W", "ignore", "testdata/strings.py")
	cmd.Stdin = bytes.NewReader(input)
	output, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	var readings []reading
	if err := json.Unmarshal(output, &readings); err != nil {
		t.Fatal(err)
	}
	return readings
}

// collect finds the strings of a tree, and checks that what is said to be verbatim is.
func collect(t *testing.T, src string, v reflect.Value, found *[]string) {
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface:
		if !v.IsNil() {
			collect(t, src, v.Elem(), found)
		}
	case reflect.Slice:
		for i := range v.Len() {
			collect(t, src, v.Index(i), found)
		}
	case reflect.Struct:
		if s, ok := v.Interface().(pyast.String); ok {
			var text strings.Builder
			for _, part := range s.Parts {
				if part.Verbatim && src[part.Span.Start:part.Span.End] != part.Text {
					t.Errorf("%q is not at %v of %q", part.Text, part.Span, src)
				}
				text.WriteString(part.Text)
				if part.Field != nil {
					text.WriteByte(0)
				}
			}
			*found = append(*found, hex.EncodeToString([]byte(text.String())))
		}
		for i := range v.NumField() {
			collect(t, src, v.Field(i), found)
		}
	}
}

func compare(t *testing.T, readings []reading) (valid int) {
	t.Helper()
	for _, want := range readings {
		module := pyast.Parse(want.Source, source.Span{End: len(want.Source)})
		if !want.Valid {
			continue
		}
		valid++
		for _, e := range module.Errors {
			t.Errorf("%s, in %q", e.Message, want.Source[e.Skipped.Start:e.Skipped.End])
		}
		got := []string{}
		collect(t, want.Source, reflect.ValueOf(module.Body), &got)
		slices.Sort(got)
		if !slices.Equal(got, want.Strings) {
			t.Errorf("%.300q\n got %.300s\nwant %.300s", want.Source, fmt.Sprint(got), fmt.Sprint(want.Strings))
		}
	}
	return valid
}

func TestGeneratedLiteralsReadAsInCPython(t *testing.T) {
	prefixes := []string{"", "", "", "r", "R", "u", "b", "rb", "Br", "f", "f", "F", "rf", "fR"}
	quotes := []string{`'`, `"`, `'''`, `"""`}
	pieces := []string{
		"select ", "a", "é", "#", "%s", " ", "\t", "'", `"`, "\n", "\r\n", "\r", `\`, `\\`, `\'`, `\"`, `\n`, `\t`, `\a`, `\q`, `\8`,
		"\\\n", "\\\r\n", `\0`, `\101`, `\1019`, `\377`, `\x41`, `\xe9`, `\u00e9`, `\U0001F600`, "{{", "}}", "{", "}", "{x}", "{x!r}",
		"{x:>3}", "{x:{w}d}", "{x=}", "{ x = }", "{d['k']}", `{d["k"]}`, "{f(a, b=1)}", "{x != 1}", "{ {1: 2}[1] }", "{(lambda: 1)()}", "{x:=3}",
	}
	random := rand.New(rand.NewPCG(17, 0))
	pick := func(from []string) string { return from[random.IntN(len(from))] }
	literal := func() string {
		quote := pick(quotes)
		text := pick(prefixes) + quote
		for range random.IntN(5) {
			text += pick(pieces)
		}
		return text + quote
	}
	var sources []string
	for range 4000 {
		sources = append(sources, "x = "+literal()+pick([]string{"", "\n", " # it's\n"}))
		sources = append(sources, "f("+literal()+pick([]string{" ", "\n  # '\n", " + ", ", "})+literal()+")\n")
	}
	if valid := compare(t, askCPython(t, sources)); valid < 3000 {
		t.Errorf("only %d sources were valid", valid)
	}
}

// Given no sources, the script takes some modules of its own library.
func TestLibraryReadsAsInCPython(t *testing.T) {
	if valid := compare(t, askCPython(t, []string{})); valid < 10 {
		t.Errorf("only %d modules were read", valid)
	}
}

func TestABadLineHidesOnlyItself(t *testing.T) {
	src := "a = 'one'\nb = = 2\nif a ? b:\n    c = 'two'\nd = 'open\ne = f'{x['k']}' 'three'\n" + strings.Repeat("(", 5000)
	module := pyast.Parse(src, source.Span{End: len(src)})
	var got []string
	collect(t, src, reflect.ValueOf(module.Body), &got)
	var want []string
	for _, text := range []string{"one", "two", "\x00three", "k"} {
		want = append(want, hex.EncodeToString([]byte(text)))
	}
	if !slices.Equal(got, want) || len(module.Errors) != 4 {
		t.Errorf("strings %v, errors %v", got, module.Errors)
	}
}
