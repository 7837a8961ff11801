package lineage_test

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/govlint/govlint/internal/govern/lineage"
	"github.com/govlint/govlint/internal/sql/resolver"
	"github.com/govlint/govlint/parser"
)

// tangle makes relations that read each other at random: in cycles, through stars, and from tables and columns that are not listed.
func tangle(r *rand.Rand, columns []string) *resolver.Catalog {
	const tables = 8
	origins := func() (all []resolver.Origin) {
		for range r.IntN(3) {
			o := resolver.Origin{Ref: resolver.Ref{Table: fmt.Sprint("t", r.IntN(tables+1)), Column: columns[r.IntN(len(columns))]}}
			if o.Column == resolver.AnyColumn {
				o.ByName, o.Except = r.IntN(2) == 0, columns[1:1+r.IntN(3)]
			}
			o.Function, o.Use = []string{"", "", "md5"}[r.IntN(3)], []resolver.Use{resolver.UseOutput, resolver.UseOutput, resolver.UseFilter}[r.IntN(3)]
			if r.IntN(6) == 0 {
				o.Field = "f"
			}
			all = append(all, o)
		}
		return all
	}
	catalog := resolver.NewCatalog()
	for i := range tables {
		t := &resolver.Table{Name: fmt.Sprint("t", i), Derived: true, Partial: true, Rest: origins()}
		for _, name := range columns[1 : 1+r.IntN(len(columns))] {
			t.Columns = append(t.Columns, resolver.Column{Name: name, Origins: origins(), Declared: r.IntN(5) == 0})
		}
		catalog.Add(t)
	}
	return catalog
}

// layers makes relations that each read only earlier ones, by name, so that what is upstream can be remembered.
func layers(r *rand.Rand, columns []string) *resolver.Catalog {
	catalog := resolver.NewCatalog()
	for i := range 8 {
		t := &resolver.Table{Name: fmt.Sprint("t", i), Derived: true, Model: r.IntN(2) == 0}
		for _, name := range columns[1:] {
			c := resolver.Column{Name: name}
			for range r.IntN(4) * min(i, 1) {
				o := resolver.Origin{Ref: resolver.Ref{Table: fmt.Sprint("t", r.IntN(i)), Column: columns[1+r.IntN(len(columns)-1)]}}
				o.Function = []string{"", "", "md5", "left"}[r.IntN(4)]
				o.Derived = o.Function != "" || r.IntN(4) == 0
				o.Use = []resolver.Use{resolver.UseOutput, resolver.UseOutput, resolver.UseOutput, resolver.UseJoin, resolver.UseCount}[r.IntN(5)]
				c.Origins = append(c.Origins, o)
			}
			t.Columns = append(t.Columns, c)
		}
		catalog.Add(t)
	}
	return catalog
}

func never(*resolver.Table, string) bool { return false }

// A path is an Upstream in a form that can be compared.
type path struct {
	resolver.Read
	hops []lineage.Hop
}

func paths(found []lineage.Upstream) (all []path) {
	for _, up := range found {
		all = append(all, path{up.Read, up.Hops()})
	}
	return all
}

func TestAFilterGivesWhatAWholeWalkWould(t *testing.T) {
	columns, found := []string{resolver.AnyColumn, "a", "b", "c", "d"}, 0
	reads := []resolver.Read{
		{}, {Use: resolver.UseCount}, {Use: resolver.UseJoin, Peers: []resolver.Ref{{Table: "other", Column: "a"}}},
		{Transform: resolver.Transform{Function: "sha256", Derived: true}, Span: parser.Span{Start: 3, End: 9}},
		{Transform: resolver.Transform{Field: "g"}}, {Except: []string{"c"}, ByName: true},
	}
	for seed := range uint64(300) {
		r := rand.New(rand.NewPCG(seed, 0))
		catalog := []func(*rand.Rand, []string) *resolver.Catalog{tangle, layers}[seed%2](r, columns)
		picked := map[resolver.Ref]bool{}
		for range 3 + seed%7 {
			picked[resolver.Ref{Table: fmt.Sprint("t", r.IntN(9)), Column: columns[r.IntN(len(columns))]}] = true
		}
		graph := lineage.New(catalog)
		filter := graph.Only(func(table *resolver.Table, column string) bool { return picked[table.Ref(column)] }, never)
		for _, table := range catalog.Tables() {
			for _, column := range columns {
				read := reads[r.IntN(len(reads))]
				read.Table = table
				read.Column = column
				want := slices.DeleteFunc(graph.Upstream(read), func(up lineage.Upstream) bool { return !picked[up.Ref()] })
				if got := filter.Upstream(read); !reflect.DeepEqual(paths(got), paths(want)) {
					t.Fatalf("seed %d, %s:\n got %+v\nwant %+v", seed, read.Ref(), paths(got), paths(want))
				}
				found += len(want)
			}
		}
	}
	if found < 1000 {
		t.Errorf("only %d columns were found upstream", found)
	}
}

func TestAWalkDownstreamMeetsWhatAWalkUpstreamLeft(t *testing.T) {
	columns, met := []string{resolver.AnyColumn, "a", "b", "c", "d"}, 0
	for seed := range uint64(100) {
		graph := lineage.New(tangle(rand.New(rand.NewPCG(seed, 1)), columns))
		for _, table := range graph.Catalog().Tables() {
			for _, c := range table.Columns {
				for _, up := range graph.Upstream(resolver.Read{Table: table, Column: c.Name}) {
					// Upstream, a star is taken to hold even the names that a table between lists for other values.
					if up.Use != resolver.UseOutput || slices.ContainsFunc(up.Hops(), func(h lineage.Hop) bool { return h.Column == resolver.AnyColumn }) {
						continue
					}
					met++
					if !slices.ContainsFunc(graph.Downstream(up.Table, up.Column), func(s *lineage.Step) bool { return s.Ref() == table.Ref(c.Name) }) {
						t.Fatalf("seed %d: %s comes from %s, which does not lead to it", seed, table.Ref(c.Name), up.Ref())
					}
				}
			}
		}
	}
	if met < 1000 {
		t.Errorf("only %d paths were compared", met)
	}
}

func TestAStarThatLeavesAColumnOutDoesNotHideOneThatTakesIt(t *testing.T) {
	star := func(name string, from string, except ...string) *resolver.Table {
		origin := resolver.Origin{Ref: resolver.Ref{Table: from, Column: resolver.AnyColumn}, ByName: true, Except: except}
		return &resolver.Table{Name: name, Derived: true, Rest: []resolver.Origin{origin}}
	}
	both := star("both", "safe")
	both.Rest = append(both.Rest, star("", "whole").Rest...)
	graph := lineage.New(resolver.NewCatalog(star("safe", "raw", "ssn"), star("whole", "raw"), both))
	found := graph.Upstream(resolver.Read{Table: both, Column: resolver.AnyColumn})
	if !slices.ContainsFunc(found, func(up lineage.Upstream) bool { return up.Table.Name == "raw" && len(up.Except) == 0 }) {
		t.Errorf("every path to raw leaves ssn out: %+v", found)
	}
}

func TestAChainIsWalkedOnce(t *testing.T) {
	const depth = 500
	catalog, steps := resolver.NewCatalog(), 0
	for i := range depth {
		from := resolver.Origin{Ref: resolver.Ref{Table: fmt.Sprint("t", i+1), Column: "a"}}
		catalog.Add(&resolver.Table{Name: fmt.Sprint("t", i), Derived: true, Columns: []resolver.Column{{Name: "a", Origins: []resolver.Origin{from}}}})
	}
	isLast := func(t *resolver.Table, _ string) bool { return t.Unlisted }
	filter := lineage.New(catalog).Only(isLast, func(*resolver.Table, string) bool { steps++; return false })
	for i, table := range catalog.Tables() {
		if found := filter.Upstream(resolver.Read{Table: table, Column: "a"}); len(found) != 1 || len(found[0].Hops()) != depth-i {
			t.Fatalf("%s: %+v", table.Name, found)
		}
	}
	if steps > 3*depth {
		t.Errorf("it took %d steps through %d columns", steps, depth)
	}
}

func TestAFilterAsksAboutAUselessColumnOnce(t *testing.T) {
	const depth = 500
	catalog, asked := resolver.NewCatalog(), 0
	for i := range depth {
		from := resolver.Origin{Ref: resolver.Ref{Table: fmt.Sprint("t", i+1), Column: "a"}}
		catalog.Add(&resolver.Table{Name: fmt.Sprint("t", i), Derived: true, Columns: []resolver.Column{{Name: "a", Origins: []resolver.Origin{from}}}})
	}
	filter := lineage.New(catalog).Only(func(*resolver.Table, string) bool { asked++; return false }, never)
	for _, table := range catalog.Tables() {
		filter.Upstream(resolver.Read{Table: table, Column: "a"})
	}
	if asked != depth+1 {
		t.Errorf("it asked %d times about %d columns", asked, depth+1)
	}
}

// Every column of a model that could not be analysed has all of its parents' columns as origins.
func TestAFilterGoesThroughSharedOriginsOnce(t *testing.T) {
	const width = 300
	raw, unknown, mart := &resolver.Table{Name: "raw"}, &resolver.Table{Name: "unknown", Derived: true}, &resolver.Table{Name: "mart", Derived: true}
	for i := range width {
		name := fmt.Sprint("c", i)
		unknown.Rest = append(unknown.Rest, resolver.Origin{Ref: raw.Ref(name)})
		mart.Columns = append(mart.Columns, resolver.Column{Name: name, Origins: []resolver.Origin{{Ref: unknown.Ref(name)}}})
	}
	asked := 0
	filter := lineage.New(resolver.NewCatalog(unknown, mart)).Only(func(*resolver.Table, string) bool { asked++; return false }, never)
	for _, c := range mart.Columns {
		if got := filter.Upstream(resolver.Read{Table: mart, Column: c.Name}); len(got) > 0 {
			t.Fatalf("%s: %+v", c.Name, got)
		}
	}
	if asked > 3*width {
		t.Errorf("it asked %d times about %d columns", asked, 3*width)
	}
}

func TestTheEndsOfAPathAreThoseOfItsHops(t *testing.T) {
	const depth, n = 70, 5
	catalog := resolver.NewCatalog()
	for i := range depth {
		from := resolver.Origin{Ref: resolver.Ref{Table: fmt.Sprint("t", i+1), Column: "a"}}
		catalog.Add(&resolver.Table{Name: fmt.Sprint("t", i), Derived: true, Columns: []resolver.Column{{Name: "a", Origins: []resolver.Origin{from}}}})
	}
	filter := lineage.New(catalog).Only(func(t *resolver.Table, _ string) bool { return t.Unlisted }, never)
	for _, table := range catalog.Tables() {
		read := resolver.Read{Table: table, Column: "a"}
		for _, up := range slices.Concat(filter.Upstream(read), filter.UpstreamUntil(read, nil)) { // one remembered, one walked
			want := up.Hops()
			left := max(len(want)-2*n, 0)
			if left > 0 {
				want = slices.Delete(want, n, n+left)
			}
			if first, last, skipped := up.Ends(n); !slices.Equal(slices.Concat(first, last), want) || skipped != left {
				t.Fatalf("%s: %v, %d more, %v", table.Name, first, skipped, last)
			}
		}
	}
}
