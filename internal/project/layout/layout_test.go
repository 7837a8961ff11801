package layout

import (
	"slices"
	"testing"
)

func TestVersionsOfAFile(t *testing.T) {
	for pair, same := range map[[2]string]bool{
		{"v/list.sql", "v/list-2020-05-14_v2.sql"}:            true,
		{"db_nonprod/users_v1/q.sql", "db/users_v12/q.sql"}:   true,
		{"reports/q1.sql", "reports/q2.sql"}:                  false,
		{"reports/products.sql", "reports/ucts.sql"}:          false,
		{"reports/sales/list.sql", "reports/people/list.sql"}: false,
	} {
		if got := WithoutVersion(pair[0]) == WithoutVersion(pair[1]); got != same {
			t.Errorf("%v: same is %v", pair, got)
		}
	}
}

func TestCoverSelectsNoOtherFile(t *testing.T) {
	files := []string{"top[1].sql", "db/a/procs/1.sql", "db/b/procs/2.sql", "db/c/procs/3.sql", "db/c/procs/more/4.sql", "mixed/5.sql"}
	for other, want := range map[string][]string{
		"mixed/report.sql":      {"db/**/procs", "mixed/5.sql", `top\[1].sql`},
		"db/d/procs/export.sql": {"db/a/procs", "db/b/procs", "db/c/procs", "mixed", `top\[1].sql`},
	} {
		if got := Cover(files, []string{other}); !slices.Equal(got, want) {
			t.Errorf("beside %s: got %q, want %q", other, got, want)
		}
	}
}
