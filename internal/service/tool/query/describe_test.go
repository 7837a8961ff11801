package query_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/govlint/govlint/internal/dev/mcptest"
	"github.com/govlint/govlint/internal/service/store"
)

func namesIn(list mcptest.JSON) string {
	var names []string
	for _, item := range list.List() {
		names = append(names, item.Get("name"))
	}
	return strings.Join(names, " ")
}

func TestTablesAreDescribedForTheCaller(t *testing.T) {
	t.Parallel()
	server := mcptest.Start(t, gymProject(t, "postgres"), mcptest.SQLite(t))
	agent := coach(server, "kim")
	all := agent.Call("describe_tables", "{}").Want(t, "dialect", "postgres",
		"tables.0.needs.0", "it may be used for operations.support, and no purpose was given",
		"tables.1.filters.0", "club_id IN (SELECT club_id FROM staff WHERE login = 'kim')",
		"tables.2.columns.1.mask", "hash; usable raw in join, count",
		"tables.3.columns.1.type", "varchar(40)", "tables.3.columns.4.mask", "full")
	wantText(t, all, "Tables that no policy governs are left out (1)")
	desk := server.Agent(store.Credential{Role: "desk", Scopes: []string{"query"}}).Call("describe_tables", `{"search":"locker"}`).Want(t, "tables.0.filters", "")
	for _, c := range []struct {
		list mcptest.JSON
		want string
	}{
		{all.At("tables"), "injuries lockers mailing members plans visits"},
		{all.At("tables.3.columns"), "id name town email phone opted_in"},
		{agent.Call("describe_tables", `{"search":"Members by town"}`).At("tables"), "members injuries lockers visits"},
		{agent.Call("describe_tables", `{"search":"staff"}`).At("tables"), ""},
		{desk.At("tables"), "lockers all_lockers"},
	} {
		if got := namesIn(c.list); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
	mcptest.JSON(records(t, server)[0].Body).Want(t, "detail.tool", "describe_tables")
}

func TestDescriptionsArePaged(t *testing.T) {
	t.Parallel()
	dir := configure(t, t.TempDir(), "postgres")
	var ddl string
	var want []string
	for i := range 60 {
		ddl += fmt.Sprintf("CREATE TABLE sales.t%02d (id int, \"Order\" int);", i)
		want = append(want, fmt.Sprintf("sales.t%02d", i))
	}
	write(t, dir, "schema.sql", ddl)
	write(t, dir, "policies/all.yaml", "apiVersion: govlint/v1\nkind: DataPolicy\nmetadata: {name: all}\n"+
		"spec: {selector: {schemas: [sales]}, classification: {sensitivity: internal, category: sales}}\n")
	agent := coach(mcptest.Start(t, dir, mcptest.SQLite(t)), "")
	page := agent.Call("describe_tables", "{}").Want(t, "tables.0.columns.1.name", `"Order"`)
	agent.Call("describe_tables", `{"search":"t0","cursor":%q}`, page.Get("next_cursor")).Want(t, "error.code", "cursor_expired")
	pages := []string{namesIn(page.At("tables"))}
	for page.Get("next_cursor") != "" {
		page = agent.Call("describe_tables", `{"cursor":%q}`, page.Get("next_cursor"))
		pages = append(pages, namesIn(page.At("tables")))
	}
	if len(pages) != 3 || strings.Join(pages, " ") != strings.Join(want, " ") {
		t.Errorf("got %q", pages)
	}
}
