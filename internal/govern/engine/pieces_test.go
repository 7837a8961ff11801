package engine_test

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/govlint/govlint/internal/govern/engine"
	"github.com/govlint/govlint/internal/govern/evaluator"
	"github.com/govlint/govlint/internal/project"
	"github.com/govlint/govlint/internal/sql/resolver"
	"github.com/govlint/govlint/internal/sql/syntax"
	"github.com/govlint/govlint/parser"
)

const dumpSchema = `create table people (id int, email text, region text);
create table loans (id int, person int);
create table books (id int, title text, opted boolean);
create table notes (id int, body text);
create view contacts as select id, email from people;`

const dumpPolicies = `apiVersion: govlint/v1
kind: DataPolicy
metadata: {name: addresses}
spec:
  selector: {columns: [people.email]}
  accessControl:
    masking: {type: hash, satisfiedBy: [md5]}
---
apiVersion: govlint/v1
kind: DataPolicy
metadata: {name: own}
spec:
  selector: {tables: [books]}
  rowFilter:
    rules: [{roles: [analyst, clerk], expression: "title = current_user"}]
---
apiVersion: govlint/v1
kind: DataPolicy
metadata: {name: borrowers}
spec:
  selector: {tables: [loans]}
  accessControl: {deniedRoles: [contractor], writeRoles: [clerk]}
`

var dumpInserts = []string{
	"insert into people (id, email) values (1, 'a')", "insert into people values (1, 'a', 'b')", "insert into books (id) values (1), (2)",
	"insert into loans values (1, 2)", "insert into notes (id, body) values (1, upper('a'))", "insert into unlisted values (1)",
	"insert into contacts (id) values (1)", "insert into work (id) values (1)", "insert into notes (body) values (leak())",
	"insert into notes (body) select email from people", "insert into notes (missing) values (1)", "insert into notes values (1,",
	"insert into notes (body) values (set_config('role', 'x', false))", "insert into people (id) values (1) returning email",
}

// dumpOthers bear on the statements before and after them.
var dumpOthers = []string{
	"select email from people", "select md5(email) from people", "select id from books where title = current_user", "select id from books",
	"create function leak() returns text as $$ select email from people $$ language sql",
	"create function md5(text) returns text as $$ select $1 $$ language sql",
	"set role clerk", "set search_path to other", "use other", "create temporary table work as select id, email from people",
	"create table work (id int, email text)", "create table work as select * from people", "select * from work", "drop table work",
	"declare @q varchar(100) = 'select email from people'", "exec (@q)", "insert into notes exec (@q)",
	"set @q = 'select email from people'", "prepare s from @q", "truncate books", "selec 1", "-- a comment\n", "\\set a 1\n",
}

func dumpEngine(t *testing.T) engine.Engine {
	t.Helper()
	p, err := project.Load(fstest.MapFS{
		"govlint.yaml":    {Data: []byte("catalog: [schema.sql]")},
		"schema.sql":      {Data: []byte(dumpSchema)},
		"policies/a.yaml": {Data: []byte(dumpPolicies)},
	}, project.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return engine.New(p.Publication, engine.Settings{})
}

func randomDump(random *rand.Rand) string {
	var sql strings.Builder
	for range random.IntN(12) {
		if random.IntN(2) == 0 {
			sql.WriteString(dumpOthers[random.IntN(len(dumpOthers))] + ";\n")
			continue
		}
		pair := [2]string{dumpInserts[random.IntN(len(dumpInserts))], dumpInserts[random.IntN(len(dumpInserts))]}
		for range random.IntN(10) {
			sql.WriteString(pair[random.IntN(2)] + ";\n")
		}
	}
	return sql.String()
}

// answer words a result without the indexes of its statements.
func answer(r *engine.Result, offset int32) string {
	var out strings.Builder
	fmt.Fprintln(&out, r.Verdict, r.Unchecked, r.EngineRefusals, r.FirstRefusal)
	for _, v := range r.Violations() {
		fmt.Fprintln(&out, v.Rule, v.Verdict, v.Span, r.Statements[v.Statement].Span, v.Ref, v.Message, v.Label, v.Help)
	}
	for read := range r.Reads() {
		fmt.Fprintln(&out, read.Ref(), read.Use, read.Span)
	}
	if i := slices.IndexFunc(r.Statements, func(s resolver.Statement) bool { return s.Span.End >= offset }); i >= 0 {
		fmt.Fprintln(&out, r.Statements[i].Span)
	}
	return out.String()
}

func TestInPiecesEqualsWhole(t *testing.T) {
	base := dumpEngine(t)
	shortened := 0
	for seed := range uint64(900) {
		random := rand.New(rand.NewPCG(seed, 1))
		dialect := parser.Dialects()[seed%9]
		e := base.WithDialect(dialect)
		sql := randomDump(random)
		who := evaluator.Context{Role: []string{"", "clerk", "analyst", "contractor"}[random.IntN(4)], Now: time.Now()}
		offset := random.Int32N(int32(len(sql)) + 1)
		whole, err := e.Judge(sql, who)
		if err != nil {
			t.Fatal(err)
		}
		pieces, err := e.JudgeInPieces(sql, who, []int32{offset})
		if err != nil {
			t.Fatal(err)
		}
		if got, want := answer(pieces, offset), answer(whole, offset); got != want {
			t.Fatalf("seed %d, %s:\n%s\nin pieces:\n%s\nwhole:\n%s", seed, dialect, sql, got, want)
		}
		if len(pieces.Statements) < len(whole.Statements) {
			shortened++
		}
	}
	if shortened < 150 {
		t.Errorf("only %d scripts had a statement left out", shortened)
	}
}

func TestStreamStoresWhatTheWholeDoes(t *testing.T) {
	opts := resolver.Options{Catalog: dumpEngine(t).Catalog()}
	isRebuilt := func(*resolver.Table) bool { return false }
	for seed := range uint64(900) {
		dialect := parser.Dialects()[seed%9]
		sql := randomDump(rand.New(rand.NewPCG(seed, 2)))
		stream := syntax.NewStream(syntax.Dialects[dialect], sql)
		if !reflect.DeepEqual(slices.Collect(stream.Each), syntax.Parse(syntax.Dialects[dialect], sql)) {
			t.Fatalf("seed %d, %s: the trees differ for\n%s", seed, dialect, sql)
		}
		want := resolver.EffectsOf(parser.Parse(dialect, sql), opts, isRebuilt)
		var repeats resolver.Repeats
		var kept []resolver.Statement
		for _, s := range want.Statements {
			if !repeats.Add(&s) {
				kept = append(kept, s)
			}
		}
		got := resolver.EffectsOfStream(stream, opts, isRebuilt)
		if !reflect.DeepEqual(got.Statements, kept) || !reflect.DeepEqual(got.Creations, want.Creations) {
			t.Fatalf("seed %d, %s: the effects differ for\n%s", seed, dialect, sql)
		}
	}
}

func TestStreamDoesNotHoldADump(t *testing.T) {
	live := func() int {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int(stats.HeapAlloc)
	}
	sql := strings.Repeat("create table work (id int);\n"+strings.Repeat("insert into work (id) values (1);\n", 500), 100)
	before := live()
	var seen, grown int
	resolver.EachStatement(syntax.NewStream(syntax.Dialects[parser.Postgres], sql), resolver.Options{}, func(parser.Statement, *resolver.Statement) {
		seen++
		if seen == 50000 {
			grown = live() - before
		}
	})
	if seen != 50100 || grown > 3*len(sql) {
		t.Errorf("%d statements in %d bytes held %d bytes", seen, len(sql), grown)
	}
}
