package resolver_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/govlint/govlint/internal/sql/resolver"
)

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
