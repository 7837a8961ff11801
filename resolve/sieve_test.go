package resolve_test

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/govlint/govlint/resolve"
)

// tangle makes relations that read each other at random: in cycles, through stars, and from tables and columns that are not listed.
func tangle(r *rand.Rand, columns []string) *resolve.Catalog {
	const tables = 8
	origins := func() (all []resolve.Origin) {
		for range r.IntN(3) {
			o := resolve.Origin{Ref: resolve.Ref{Table: fmt.Sprint("t", r.IntN(tables+1)), Column: columns[r.IntN(len(columns))]}}
			if o.Column == resolve.AnyColumn {
				o.ByName, o.Except = r.IntN(2) == 0, columns[1:1+r.IntN(3)]
			}
			o.Function, o.Use = []string{"", "", "md5"}[r.IntN(3)], []resolve.Use{resolve.UseOutput, resolve.UseOutput, resolve.UseFilter}[r.IntN(3)]
			all = append(all, o)
		}
		return all
	}
	catalog := resolve.NewCatalog()
	for i := range tables {
		t := &resolve.Table{Name: fmt.Sprint("t", i), Derived: true, Partial: true, Rest: origins()}
		for _, name := range columns[1 : 1+r.IntN(len(columns))] {
			t.Columns = append(t.Columns, resolve.Column{Name: name, Origins: origins(), Declared: r.IntN(5) == 0})
		}
		catalog.Add(t)
	}
	return catalog
}

func TestASieveGivesWhatExpandWould(t *testing.T) {
	columns, found := []string{resolve.AnyColumn, "a", "b", "c", "d"}, 0
	for seed := range uint64(300) {
		r := rand.New(rand.NewPCG(seed, 0))
		catalog, picked := tangle(r, columns), map[resolve.Ref]bool{}
		for range 3 {
			picked[resolve.Ref{Table: fmt.Sprint("t", r.IntN(9)), Column: columns[r.IntN(len(columns))]}] = true
		}
		sieve := catalog.Sieve(func(table *resolve.Table, column string) bool { return picked[table.Ref(column)] })
		for _, table := range catalog.Tables() {
			for _, column := range columns {
				read := resolve.Read{Table: table, Column: column}
				want := slices.DeleteFunc(catalog.Expand(read), func(up resolve.Upstream) bool { return !picked[up.Ref()] })
				if got := sieve(read); len(got)+len(want) > 0 && !reflect.DeepEqual(got, want) {
					t.Fatalf("seed %d, %s:\n got %+v\nwant %+v", seed, read.Ref(), got, want)
				}
				found += len(want)
			}
		}
	}
	if found < 1000 {
		t.Errorf("only %d columns were found upstream", found)
	}
}

func TestASieveAsksAboutABarrenColumnOnce(t *testing.T) {
	const depth = 500
	catalog, asked := resolve.NewCatalog(), 0
	for i := range depth {
		from := resolve.Origin{Ref: resolve.Ref{Table: fmt.Sprint("t", i+1), Column: "a"}}
		catalog.Add(&resolve.Table{Name: fmt.Sprint("t", i), Derived: true, Columns: []resolve.Column{{Name: "a", Origins: []resolve.Origin{from}}}})
	}
	sieve := catalog.Sieve(func(*resolve.Table, string) bool { asked++; return false })
	for _, table := range catalog.Tables() {
		sieve(resolve.Read{Table: table, Column: "a"})
	}
	if asked != depth+1 {
		t.Errorf("it asked %d times about %d columns", asked, depth+1)
	}
}

// Every column of a model that could not be analysed has all of its parents' columns as origins.
func TestASieveGoesThroughSharedOriginsOnce(t *testing.T) {
	const width = 300
	raw, unknown, mart := &resolve.Table{Name: "raw"}, &resolve.Table{Name: "unknown", Derived: true}, &resolve.Table{Name: "mart", Derived: true}
	for i := range width {
		name := fmt.Sprint("c", i)
		unknown.Rest = append(unknown.Rest, resolve.Origin{Ref: raw.Ref(name)})
		mart.Columns = append(mart.Columns, resolve.Column{Name: name, Origins: []resolve.Origin{{Ref: unknown.Ref(name)}}})
	}
	asked := 0
	// The catalog lacks raw, so nothing is remembered about its columns one by one.
	sieve := resolve.NewCatalog(unknown, mart).Sieve(func(*resolve.Table, string) bool { asked++; return false })
	for _, c := range mart.Columns {
		if got := sieve(resolve.Read{Table: mart, Column: c.Name}); len(got) > 0 {
			t.Fatalf("%s: %+v", c.Name, got)
		}
	}
	if asked > 3*width {
		t.Errorf("it asked %d times about %d columns", asked, 3*width)
	}
}

func TestACatalogTellsManyNamesakesApart(t *testing.T) {
	catalog := resolve.NewCatalog()
	for _, description := range []string{"old", "new"} {
		for i := range 30 {
			catalog.Add(&resolve.Table{Database: fmt.Sprint("d", i%2), Schema: fmt.Sprint("Tenant", i/2), Name: "orders", Description: description})
			for j := range i + 1 {
				ref := resolve.Ref{Database: fmt.Sprint("D", j%2), Schema: fmt.Sprint("TENANT", j/2), Table: "Orders"}
				if got := catalog.Table(ref); got == nil || got.Description != description || !slices.Equal(catalog.Find(ref), []*resolve.Table{got}) {
					t.Fatalf("%s among %d: %+v", ref, i+1, got)
				}
			}
		}
	}
	if got := catalog.Table(resolve.Ref{Schema: "tenant1", Table: "orders"}); got != nil || len(catalog.Tables()) != 30 {
		t.Errorf("%+v among %d", got, len(catalog.Tables()))
	}
}
