package setup

import (
	"database/sql"
	"fmt"
	"os"
	"testing"

	"github.com/govlint/govlint/internal/dev/testenv"
	"github.com/govlint/govlint/internal/project/locate"
)

// A server spells types and views in its own way, and that must not count as drift from the DDL that made them.
func TestALiveDatabaseDriftsOnlyWhenItChanges(t *testing.T) {
	url := testenv.Postgres(t)
	db, err := sql.Open("pgx", url)
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	shop := testenv.Root("examples", "shop")
	schema, err := os.ReadFile(shop + "/schema.sql")
	if err != nil {
		t.Fatal(err)
	}
	w, _, err := locate.Open(shop)
	if err != nil {
		t.Fatal(err)
	}
	for _, step := range []struct{ ddl, want string }{
		{string(schema), "[]"},
		{"ALTER TABLE customers ADD ssn text", "[{added shop.public.customers.ssn not in the catalog; it looks like pii.government_id.national_id}]"},
	} {
		if _, err := db.ExecContext(t.Context(), step.ddl); err != nil {
			t.Fatal(err)
		}
		r, err := Import(t.Context(), w, ImportOptions{Sources: []string{url}, As: "shop", Check: true})
		if err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprint(r.Changes); got != step.want {
			t.Errorf("got %s, want %s", got, step.want)
		}
	}
}
