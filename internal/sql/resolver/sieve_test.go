package resolver_test

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/govlint/govlint/internal/sql/resolver"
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

func TestASieveGivesWhatExpandWould(t *testing.T) {
	columns, found := []string{resolver.AnyColumn, "a", "b", "c", "d"}, 0
	for seed := range uint64(300) {
		r := rand.New(rand.NewPCG(seed, 0))
		catalog, picked := tangle(r, columns), map[resolver.Ref]bool{}
		for range 3 {
			picked[resolver.Ref{Table: fmt.Sprint("t", r.IntN(9)), Column: columns[r.IntN(len(columns))]}] = true
		}
		sieve := catalog.Sieve(func(table *resolver.Table, column string) bool { return picked[table.Ref(column)] })
		for _, table := range catalog.Tables() {
			for _, column := range columns {
				read := resolver.Read{Table: table, Column: column}
				want := slices.DeleteFunc(catalog.Expand(read), func(up resolver.Upstream) bool { return !picked[up.Ref()] })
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
	catalog, asked := resolver.NewCatalog(), 0
	for i := range depth {
		from := resolver.Origin{Ref: resolver.Ref{Table: fmt.Sprint("t", i+1), Column: "a"}}
		catalog.Add(&resolver.Table{Name: fmt.Sprint("t", i), Derived: true, Columns: []resolver.Column{{Name: "a", Origins: []resolver.Origin{from}}}})
	}
	sieve := catalog.Sieve(func(*resolver.Table, string) bool { asked++; return false })
	for _, table := range catalog.Tables() {
		sieve(resolver.Read{Table: table, Column: "a"})
	}
	if asked != depth+1 {
		t.Errorf("it asked %d times about %d columns", asked, depth+1)
	}
}

// Every column of a model that could not be analysed has all of its parents' columns as origins.
func TestASieveGoesThroughSharedOriginsOnce(t *testing.T) {
	const width = 300
	raw, unknown, mart := &resolver.Table{Name: "raw"}, &resolver.Table{Name: "unknown", Derived: true}, &resolver.Table{Name: "mart", Derived: true}
	for i := range width {
		name := fmt.Sprint("c", i)
		unknown.Rest = append(unknown.Rest, resolver.Origin{Ref: raw.Ref(name)})
		mart.Columns = append(mart.Columns, resolver.Column{Name: name, Origins: []resolver.Origin{{Ref: unknown.Ref(name)}}})
	}
	asked := 0
	// The catalog lacks raw, so nothing is remembered about its columns one by one.
	sieve := resolver.NewCatalog(unknown, mart).Sieve(func(*resolver.Table, string) bool { asked++; return false })
	for _, c := range mart.Columns {
		if got := sieve(resolver.Read{Table: mart, Column: c.Name}); len(got) > 0 {
			t.Fatalf("%s: %+v", c.Name, got)
		}
	}
	if asked > 3*width {
		t.Errorf("it asked %d times about %d columns", asked, 3*width)
	}
}

func TestACatalogTellsManyNamesakesApart(t *testing.T) {
	catalog := resolver.NewCatalog()
	for _, description := range []string{"old", "new"} {
		for i := range 30 {
			catalog.Add(&resolver.Table{Database: fmt.Sprint("d", i%2), Schema: fmt.Sprint("Tenant", i/2), Name: "orders", Description: description})
			for j := range i + 1 {
				ref := resolver.Ref{Database: fmt.Sprint("D", j%2), Schema: fmt.Sprint("TENANT", j/2), Table: "Orders"}
				if got := catalog.Table(ref); got == nil || got.Description != description || !slices.Equal(catalog.Find(ref), []*resolver.Table{got}) {
					t.Fatalf("%s among %d: %+v", ref, i+1, got)
				}
			}
		}
	}
	if got := catalog.Table(resolver.Ref{Schema: "tenant1", Table: "orders"}); got != nil || len(catalog.Tables()) != 30 {
		t.Errorf("%+v among %d", got, len(catalog.Tables()))
	}
}
