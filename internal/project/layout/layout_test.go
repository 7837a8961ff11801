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

func TestDestination(t *testing.T) {
	for name, want := range map[string]string{
		"north/models/extracts/crm/users.sql":        "extracts/crm",
		"models/extracts/crm/intermediate/users.sql": "",
		"models/marts/int_extracts__users.sql":       "",
		"sql/crm/users_export_v1/query.sql":          "sql/crm/users_export_v1/query.sql",
		"etl/extract/users.sql":                      "",
	} {
		if got := Destination(name); got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

func TestFills(t *testing.T) {
	for _, c := range []struct{ name, statement, want string }{
		{"sql/db/Sales/orders_v1/query.sql", "SELECT 1", "sales.orders_v1"},
		{"sales/orders.sql", "SELECT 1", "sales.orders"},
		{"orders.sql", "SELECT 1", ""},
		{"a/b.sql", "CREATE OR REPLACE VIEW\n `my-db.sales.Orders` AS SELECT 1", "sales.orders"},
		{"a/b.sql", "create table if not exists orders as select 1", "orders"},
		{"a/b.sql", "INSERT INTO [dbo].[Orders](id) SELECT 1", "dbo.orders"},
	} {
		if got := Fills(c.name, c.statement); got != c.want {
			t.Errorf("%s, %s: got %q, want %q", c.name, c.statement, got, c.want)
		}
	}
}
