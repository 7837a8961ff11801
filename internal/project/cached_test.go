package project

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/fstest"

	"github.com/govlint/govlint/internal/base/diskcache"
)

// bigProject has 30 columns in each table, and one policy, in a file of its own, for every ten tables.
func bigProject(tables int) fstest.MapFS {
	var catalog strings.Builder
	catalog.WriteString("database: db\nschema: s\ncollections: [{id: some, members: [t1, gone]}]\ntables:\n")
	for i := range tables {
		fmt.Fprintf(&catalog, "  - name: t%d\n    description: One row for each thing of kind %[1]d.\n    columns:\n", i)
		catalog.WriteString("      - name: email\n        dataType: text\n        classification: {dataTypeId: pii.contact.email}\n")
		for j := 1; j < 30; j++ {
			fmt.Fprintf(&catalog, "      - name: column_%d\n        dataType: integer\n", j)
		}
	}
	all := files("catalog.yaml", catalog.String(), "policies/mask.yaml", maskPolicy)
	for i := 10; i < tables; i += 10 {
		all[fmt.Sprintf("policies/p%d.yaml", i)] = &fstest.MapFile{Data: fmt.Appendf(nil, `apiVersion: govlint/v1
kind: DataPolicy
metadata:
  name: p%d
  description: Keeps contractors away from a few tables, and those tables away from models.
  businessContext: {domain: Things, steward: things@example.com}
spec:
  selector:
    tables: [t%[1]d, t%d, t%d]
  classification: {sensitivity: internal, category: operations}
  accessControl:
    deniedRoles: [contractor]
  aiGovernance: {allowTraining: false}
`, i, i+1, i+2)}
	}
	return all
}

// portrait is all that a loaded project says.
func portrait(t *testing.T, fsys fstest.MapFS, opts Options) string {
	p, err := Load(fsys, opts)
	if err != nil {
		return err.Error()
	}
	text := fmt.Sprintln(judge(t, p, "SELECT * FROM t10, v"), p.Warnings, p.DialectAssumed, p.CatalogFiles, string(must(p.Snapshot().Encode())(t)))
	for _, policy := range p.Publication.Policies() {
		text += fmt.Sprintln(policy.VersionID(), policy.Position("spec.selector"))
	}
	return text
}

func TestCacheGivesTheUncachedAnswer(t *testing.T) {
	fsys, cached := bigProject(40), Options{CacheDir: t.TempDir()}
	for name, file := range files("govlint.yaml", "catalog: [catalog.yaml, v.sql]", "v.sql", "CREATE VIEW v AS SELECT lower(email) AS e FROM t1",
		"policies/stale.yaml", strings.NewReplacer("mask}", "stale}", "taxonomyTypes: [pii]", "collections: [some]").Replace(maskPolicy)) {
		fsys[name] = file
	}
	edit := func(name, old, text string) func() {
		return func() { fsys[name].Data = []byte(strings.Replace(string(fsys[name].Data), old, text, 1)) }
	}
	entries := func() []string { return must(filepath.Glob(filepath.Join(cached.CacheDir, "*")))(t) }
	previous := ""
	for _, step := range []struct {
		name   string
		change func()
	}{
		{"at first", func() {}},
		{"a class of the same length", edit("catalog.yaml", "pii.contact", "xyz.contact")},
		{"a policy", edit("policies/p10.yaml", "allowTraining: false", "allowTraining: true ")},
		{"the config", edit("govlint.yaml", "catalog:", "default_schema: other\ncatalog:")},
		{"a flag", func() { cached.Dialect = "duckdb" }},
		{"a view", edit("v.sql", "lower", "md5")},
		{"a declared table", edit("policies/p20.yaml", "t21", "db.s.elsewhere")},
		{"a table that a policy names", edit("catalog.yaml", "name: t11\n", "name: renamed\n")},
	} {
		step.change()
		want := portrait(t, fsys, Options{Dialect: cached.Dialect})
		if want == previous {
			t.Fatalf("changing %s changed nothing", step.name)
		}
		previous = want
		for _, state := range []string{"cold", "warm", "damaged"} {
			if state == "damaged" {
				for _, entry := range entries() {
					data := must(os.ReadFile(entry))(t)
					data[len(data)/2]++
					must(0, os.WriteFile(entry, data, 0o600))(t)
				}
			}
			if got := portrait(t, fsys, cached); got != want {
				t.Fatalf("after %s, a %s cache gives\n%.400s\nand none\n%.400s", step.name, state, got, want)
			}
		}
	}
	if len(entries()) == 0 {
		t.Error("nothing was cached")
	}
}

func TestWarmLoadSkipsTheCatalog(t *testing.T) {
	fsys, opts := bigProject(200), Options{CacheDir: t.TempDir()}
	cold := testing.AllocsPerRun(1, func() { must(Load(fsys, Options{}))(t) })
	// The first run of AllocsPerRun is not counted, and fills the cache.
	if warm := testing.AllocsPerRun(1, func() { must(Load(fsys, opts))(t) }); warm > cold/20 {
		t.Errorf("%v allocations warm, %v cold", warm, cold)
	}
}

func TestCacheIsSharedSafely(t *testing.T) {
	fsys, opts := bigProject(40), Options{CacheDir: t.TempDir()}
	want := portrait(t, fsys, Options{})
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			for range 3 {
				if portrait(t, fsys, opts) != want {
					t.Error("a shared cache changed the answer")
				}
			}
		})
	}
	group.Wait()
	if opts.CacheDir = filepath.Join(os.DevNull, "unwritable"); portrait(t, fsys, opts) != want {
		t.Error("a cache that cannot be written changed the answer")
	}
}

// BenchmarkLoad shows that an uncached load costs the same for each column, however many there are.
func BenchmarkLoad(b *testing.B) {
	for _, tables := range []int{100, 1000, 10000} {
		b.Run(fmt.Sprint(30*tables, "-columns"), func(b *testing.B) {
			fsys := bigProject(tables)
			b.ReportAllocs()
			for b.Loop() {
				must(Load(fsys, Options{}))(b)
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*30*tables), "ns/column")
		})
	}
}

// BenchmarkWarmLoad is for profiling a load of 300,000 columns and 1,000 policies from the cache.
func BenchmarkWarmLoad(b *testing.B) {
	dir, opts := b.TempDir(), Options{CacheDir: b.TempDir()}
	must(0, os.CopyFS(dir, bigProject(10000)))(b)
	must(Load(Dir(dir), opts))(b)
	b.ReportAllocs()
	for b.Loop() {
		must(Load(Dir(dir), opts))(b)
	}
}

func TestAnEntryThatDoesNotDecodeIsAMiss(t *testing.T) {
	fsys := bigProject(40)
	want := portrait(t, fsys, Options{})
	for name, damage := range map[string]func([]byte) []byte{
		"a block of zeros":  func(data []byte) []byte { return append(data[:len(data)-40], make([]byte, 40)...) },
		"a block cut short": func(data []byte) []byte { return data[:len(data)-40] },
	} {
		opts := Options{CacheDir: t.TempDir()}
		portrait(t, fsys, opts)
		cache := diskcache.Dir(opts.CacheDir)
		for _, entry := range must(os.ReadDir(opts.CacheDir))(t) {
			key := strings.TrimSuffix(entry.Name(), ".entry")
			cache.Put(key, damage(cache.Get(key))) // with a checksum that fits
		}
		if portrait(t, fsys, opts) != want {
			t.Errorf("%s changed the answer", name)
		}
	}
}
