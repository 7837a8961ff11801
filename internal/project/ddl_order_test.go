package project

import (
	"slices"
	"testing"
)

func TestSortDDL(t *testing.T) {
	want := []string{"m/2_a.sql", "m/10_a.sql", "m/z/V1__a.sql", "m/V1.1__a.sql", "m/V1_2__a.sql", "m/a/V1.10__a.sql", "m/V2__a.sql", "m/R__views.sql"}
	got := slices.Sorted(slices.Values(want))
	SortDDL(got)
	if !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}
