package python_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/frontend"
	"github.com/govlint/govlint/internal/frontend/python"
	"github.com/govlint/govlint/internal/sql/resolver"
	"github.com/govlint/govlint/parser"
)

var update = flag.Bool("update", false, "rewrite what the archives expect")

// describe gives a line for each unit and fault of some files, which starts with the line of the unit's first word.
func describe(t *testing.T, files []txtar.File) []string {
	t.Helper()
	fsys := fstest.MapFS{}
	for _, f := range files {
		fsys[f.Name] = &fstest.MapFile{Data: f.Data}
	}
	reader, err := python.Open(t.Context(), frontend.Project{Files: fsys})
	if err != nil {
		t.Fatal(err)
	}
	var lines []string
	for _, f := range files {
		file := &source.File{Path: f.Name, Text: string(f.Data)}
		doc := frontend.List{reader}.Read(file, parser.Postgres)
		if doc == nil {
			continue
		}
		for _, unit := range doc.Units {
			first := int32(len(unit.SQL) - len(strings.TrimLeft(unit.SQL, " \r\n")))
			at := unit.Source(parser.Span{Start: first, End: first + 1})
			sql := strings.ReplaceAll(strings.Join(strings.Fields(unit.SQL), " "), resolver.AnyName, "§")
			line := fmt.Sprintf("%s:%d %s", f.Name, file.Range(at.Start, at.End).Position().Line, sql)
			if len(unit.Holes) > 0 {
				line += " [hole]"
			}
			if unit.Dialect != parser.Postgres {
				line += " [" + unit.Dialect.String() + "]"
			}
			if unit.RunBy != "" {
				line += " [run by " + unit.RunBy + "]"
			}
			lines = append(lines, line)
		}
		for _, fault := range doc.Faults {
			lines = append(lines, fmt.Sprintf("%s:%d %s", f.Name, fault.At.Position().Line, fault.Message))
		}
	}
	return slices.Compact(lines)
}

// Each archive starts with the SQL that its files must give.
func TestRead(t *testing.T) {
	names, _ := filepath.Glob("testdata/*.txtar")
	if len(names) == 0 {
		t.Fatal("no cases")
	}
	for _, name := range names {
		t.Run(filepath.Base(name), func(t *testing.T) {
			archive, err := txtar.ParseFile(name)
			if err != nil {
				t.Fatal(err)
			}
			if *update {
				archive.Comment = []byte(strings.Join(describe(t, archive.Files), "\n") + "\n")
				if err := os.WriteFile(name, txtar.Format(archive), 0o600); err != nil {
					t.Fatal(err)
				}
			}
			want := strings.Split(strings.TrimSpace(string(archive.Comment)), "\n")
			if diff := cmp.Diff(want, describe(t, archive.Files)); diff != "" {
				t.Errorf("-want +got:\n%s", diff)
			}
			for i, f := range archive.Files {
				archive.Files[i].Data = []byte(strings.ReplaceAll(string(f.Data), "\n", "\r\n"))
			}
			if diff := cmp.Diff(want, describe(t, archive.Files)); diff != "" {
				t.Errorf("with CRLF, -want +got:\n%s", diff)
			}
		})
	}
}

func TestCodeThatGrowsWithoutEndIsAHole(t *testing.T) {
	var tests strings.Builder
	for i := range 40 {
		fmt.Fprintf(&tests, "q += ', a%d' if x%d else ', b%d'\n", i, i, i)
	}
	for name, code := range map[string]string{
		"doubling":  "q = 'select a'\n" + strings.Repeat("q = q + q\n", 100),
		"wrapping":  "q = 'select a'\n" + strings.Repeat("if x(): q = f'select * from ({q}) t'\n", 100),
		"choosing":  "q = 'select a'\n" + tests.String(),
		"recursion": "def f(q): return f(q + q)\nq = f('select a')\n",
		"loops":     "n = [1, 2, 3, 4, 5, 6, 7, 8]\nq = 'select a'\nl = [(q := q + q) " + strings.Repeat("for i in n ", 12) + "]\nq = q + l[i]\n",
	} {
		t.Run(name, func(t *testing.T) {
			lines := describe(t, []txtar.File{{Name: "a.py", Data: []byte(code + "cur.execute(q)\n")}})
			if !slices.ContainsFunc(lines, func(line string) bool { return strings.HasSuffix(line, "[hole]") }) {
				t.Errorf("no hole in %.200q", lines)
			}
		})
	}
}
