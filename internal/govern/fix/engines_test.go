package fix_test

import (
	"crypto/md5"
	"flag"
	"fmt"
	"maps"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/govlint/govlint/internal/dev/testenv"
	"github.com/govlint/govlint/internal/govern/fix"
	"github.com/govlint/govlint/internal/project"
)

var (
	scripts   = flag.Int("scripts", 500, "how many generated scripts to fix for each engine")
	firstSeed = flag.Uint64("seed", 1, "the seed of the first script")
)

// The mask scrambles the order and the length of values, yet can be undone to compare them.
const maskBody = `'<' || md5(x) || ':' || x || '>'`

var masked = regexp.MustCompile(`<([0-9a-f]{32}):([^<>]*)>`)

// unmasked undoes one mask. What was masked twice, or changed after it was masked, keeps a trace.
func unmasked(text string) string {
	return masked.ReplaceAllStringFunc(text, func(mask string) string {
		parts := masked.FindStringSubmatch(mask)
		if fmt.Sprintf("%x", md5.Sum([]byte(parts[2]))) != parts[1] {
			return mask
		}
		return parts[2]
	})
}

// A result is the header and the rows that a statement returns.
type result [][]string

// An execution has a result for each statement of a script, or the first error.
type execution struct {
	results []result
	failure string
}

// A database runs each script on the same data.
type database func(scripts [][]string) []execution

func onPostgres(t *testing.T) database {
	conn, err := pgconn.Connect(t.Context(), testenv.Postgres(t))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { conn.Close(t.Context()) })
	must := func(sql string) {
		if _, err := conn.Exec(t.Context(), sql).ReadAll(); err != nil {
			t.Fatal(err)
		}
	}
	must(generatedSchema + generatedRows + "SET jit = off; CREATE FUNCTION m(x text) RETURNS text LANGUAGE sql IMMUTABLE AS $$ SELECT " + maskBody + " $$")
	execute := func(script []string) (e execution) {
		must("BEGIN")
		defer must("ROLLBACK")
		for _, sql := range script {
			all, err := conn.Exec(t.Context(), sql).ReadAll()
			if err != nil {
				return execution{failure: err.Error()}
			}
			var rows result
			for _, cells := range all[0].Rows {
				var header, row []string
				for i, cell := range cells {
					header, row = append(header, all[0].FieldDescriptions[i].Name), append(row, string(cell))
				}
				if rows == nil {
					rows = result{header}
				}
				rows = append(rows, row)
			}
			e.results = append(e.results, rows)
		}
		return e
	}
	return func(scripts [][]string) (all []execution) {
		for _, script := range scripts {
			all = append(all, execute(script))
		}
		return all
	}
}

func onDuckDB(t *testing.T) database {
	program := testenv.Program(t, "duckdb")
	return func(scripts [][]string) (all []execution) {
		var input strings.Builder
		input.WriteString(generatedSchema + generatedRows + "SET threads = 1; CREATE MACRO m(x) AS " + maskBody + ";\n.bail off\n.mode list\n.headers on\n")
		for _, script := range scripts {
			input.WriteString(".print ==script\nBEGIN;\n")
			for _, sql := range script {
				input.WriteString(".print ==statement\n" + sql + ";\n")
			}
			input.WriteString("ROLLBACK;\n")
		}
		cmd := exec.CommandContext(t.Context(), program, "-batch", "-init", "/dev/null")
		cmd.Stdin = strings.NewReader(input.String())
		output, err := cmd.CombinedOutput()
		printed := strings.Split(string(output), "==script\n")[1:]
		if len(printed) != len(scripts) { // any error in a script gives a status of 1, so that says nothing
			t.Fatalf("%v: %.500s", err, output)
		}
		for _, text := range printed {
			all = append(all, parseDuckDB(text))
		}
		return all
	}
}

func parseDuckDB(text string) (e execution) {
	if _, message, failed := strings.Cut(text, "Error: "); failed {
		return execution{failure: message}
	}
	for _, printed := range strings.Split(text, "==statement\n")[1:] {
		var rows result
		for line := range strings.Lines(printed) {
			rows = append(rows, strings.Split(strings.TrimSuffix(line, "\n"), "|"))
		}
		e.results = append(e.results, rows)
	}
	return e
}

// differ says how a result differs from the old one, beyond masks and, with drop, columns that are gone.
func differ(old, now result, drop bool) string {
	if len(old) < 2 || len(now) < 2 {
		if max(len(old), 1) != max(len(now), 1) {
			return "only one has rows"
		}
		return ""
	}
	var kept []int
	for i, name := range old[0] {
		if len(kept) < len(now[0]) && now[0][len(kept)] == name {
			kept = append(kept, i)
		}
	}
	if len(kept) != len(now[0]) || !drop && len(kept) != len(old[0]) {
		return fmt.Sprintf("the columns %v became %v", old[0], now[0])
	}
	var want, got []string
	for _, row := range old[1:] {
		var cells []string
		for _, i := range kept {
			cells = append(cells, row[i])
		}
		want = append(want, strings.Join(cells, "|"))
	}
	for _, row := range now[1:] {
		got = append(got, strings.Join(row, "|"))
	}
	for _, rows := range [][]string{want, got} {
		for i := range rows {
			if !drop {
				rows[i] = unmasked(rows[i])
			}
		}
		slices.Sort(rows)
	}
	for i := range min(len(want), len(got)) {
		if want[i] != got[i] {
			return fmt.Sprintf("the row %s became %s", want[i], got[i])
		}
	}
	if len(want) != len(got) {
		return fmt.Sprintf("%d rows became %d", len(want), len(got))
	}
	return ""
}

const separator = ";\n"

// fixFiles fixes each file of a project.
func fixFiles(t *testing.T, p *project.Project, files map[string]string, drop bool) map[string]string {
	opts := fix.Options{Drop: drop}
	list := func() ([]string, error) { return slices.Sorted(maps.Keys(files)), nil }
	opts.Project = fix.NewProject(p.Engine(), list, func(path string) (string, error) { return files[path], nil })
	fixed := map[string]string{}
	for path, sql := range files {
		opts.Path = path
		r, err := fix.SQL(p.Engine(), sql, now, opts)
		if err != nil {
			t.Fatal(err)
		}
		fixed[path] = r.SQL
	}
	return fixed
}

// A trial is a script that a fix has changed. Both versions end by showing every table.
type trial struct {
	seed          uint64
	drop, refixed bool
	old, fixed    []string
}

func newTrial(t *testing.T, seed uint64, projects []*project.Project, file string) (trial, bool) {
	g := newGenerator(seed, projects[0].Dialect.String() == "duckdb", file)
	tr := trial{seed: seed, drop: g.oneIn(3), old: g.script()}
	p, cut := pick(g, projects...), len(tr.old)
	if g.oneIn(4) {
		cut = 1 + g.IntN(cut)
	}
	files := map[string]string{"schema.sql": generatedSchema, "1.sql": strings.Join(tr.old[:cut], separator), "2.sql": strings.Join(tr.old[cut:], separator)}
	fixed := fixFiles(t, p, files, tr.drop)
	if maps.Equal(files, fixed) {
		return tr, false
	}
	// A second run must do no harm either. It finds work only where one fix has cleared the way for another.
	again := fixFiles(t, p, fixed, tr.drop)
	tr.refixed = !maps.Equal(again, fixed)
	if g.oneIn(2) {
		fixed = again
	}
	tr.fixed = strings.Split(strings.TrimSuffix(fixed["1.sql"]+separator+fixed["2.sql"], separator), separator)
	for _, r := range g.relations {
		tr.old, tr.fixed = append(tr.old, "SELECT * FROM "+r.name), append(tr.fixed, "SELECT * FROM "+r.name)
	}
	return tr, true
}

func (tr trial) compare(old, fixed execution) string {
	if fixed.failure != "" {
		return fixed.failure
	}
	for i := range old.results {
		if difference := differ(old.results[i], fixed.results[i], tr.drop); difference != "" {
			return fmt.Sprintf("in statement %d, %s", i+1, difference)
		}
	}
	return ""
}

// TestAppliedFixesOnEngines runs generated scripts before and after their fixes, and compares all that they return and store.
// For a long run: go test ./internal/govern/fix -run OnEngines -scripts 100000 -seed N -timeout 0.
func TestAppliedFixesOnEngines(t *testing.T) {
	for dialect, open := range map[string]func(*testing.T) database{pg: onPostgres, "duckdb": onDuckDB} {
		t.Run(dialect, func(t *testing.T) {
			t.Parallel()
			execute, file := open(t), filepath.Join(t.TempDir(), "rows.csv")
			var projects []*project.Project
			for _, allowIn := range []string{"", "join, count", anyUses, anyUses} {
				for _, rewrite := range []string{"m({}::text)", "m(trim({}))"} {
					projects = append(projects, load(t, dialect, generatedSchema, maskPolicy("people.email, people.born, people.phone", allowIn, "m", rewrite)))
				}
			}
			const batch = 2000
			compared, refixed := 0, 0
			for start := 0; start < *scripts; start += batch {
				var trials []trial
				var both [][]string
				for i := start; i < min(start+batch, *scripts); i++ {
					if tr, changed := newTrial(t, *firstSeed+uint64(i), projects, file); changed {
						trials, both = append(trials, tr), append(both, tr.old, tr.fixed)
					}
				}
				done := execute(both)
				for i, tr := range trials {
					if done[2*i].failure != "" {
						continue
					}
					compared++
					if tr.refixed {
						refixed++
					}
					if difference := tr.compare(done[2*i], done[2*i+1]); difference != "" {
						t.Errorf("seed %d: %s\n%s\nwas fixed as\n%s", tr.seed, difference, strings.Join(tr.old, separator), strings.Join(tr.fixed, separator))
					}
				}
			}
			t.Logf("%d of %d scripts ran and were changed, %d of them again by a second run", compared, *scripts, refixed)
			if refixed > 1+compared/200 {
				t.Error("one run should nearly always be enough")
			}
			if compared < *scripts/4 {
				t.Error("that is too few to show anything")
			}
		})
	}
}
