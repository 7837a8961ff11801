package main

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/jackc/pgx/v5"

	"github.com/govlint/govlint/internal/dev/testenv"
)

// From a real schema to SQL that complies, with no file edited by hand.
func TestFromNothingToGoverned(t *testing.T) {
	address, dir := testenv.Postgres(t), t.TempDir()
	db, err := pgx.Connect(t.Context(), address)
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close(t.Context())
	if _, err := db.Exec(t.Context(), `
		CREATE TABLE customers (id int PRIMARY KEY, name text, email varchar(80), born_on date, email_opt_in boolean);
		CREATE TABLE products (id int, name text);
		CREATE TABLE orders (customer_id int, product_id int, total numeric);
		CREATE VIEW mailing AS SELECT id, lower(email) AS contact FROM customers WHERE email_opt_in;
		INSERT INTO customers VALUES (1, 'First Buyer', 'One@example.com', '1990-01-02', true), (2, 'Zweite Käuferin', NULL, NULL, false);
		INSERT INTO products VALUES (7, 'Kettle');
		INSERT INTO orders VALUES (1, 7, 20), (2, 7, 25);`); err != nil {
		t.Fatal(err)
	}
	// Each query, and the places of the columns that must come back hashed.
	queries := map[string][]int{
		"SELECT c.name, email, p.name AS product, total\nFROM customers c, orders o, products p -- all of them\nWHERE o.customer_id = c.id AND p.id = o.product_id ORDER BY total;\n": {0, 1},
		"SELECT * FROM customers ORDER BY id;\n": {1, 2, 3},
		"SELECT id, contact FROM mailing;\n":     {1},
	}
	paths := map[string]string{}
	for sql := range queries {
		paths[sql] = filepath.Join(dir, fmt.Sprintf("q%d.sql", len(paths)))
		if err := os.WriteFile(paths[sql], []byte(sql), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("GOVLINT_CACHE_DIR", "off")
	for _, step := range []struct {
		command string
		status  int
	}{{"init --yes", 0}, {"catalog import --yes " + address, 0}, {"check", 1}, {"fix --write", 0}, {"check --fail-on warn", 0}, {"coverage --strict", 0}} {
		var out bytes.Buffer
		if got := run(t.Context(), append(strings.Fields(step.command), "--project", dir), nil, &out, &out); got != step.status {
			t.Fatalf("govlint %s: exit status %d, want %d\n%s", step.command, got, step.status, &out)
		}
	}
	for sql, hashed := range queries {
		fixed, err := os.ReadFile(paths[sql])
		if err != nil {
			t.Fatal(err)
		}
		want := textRows(t, db, sql)
		for _, row := range want[1:] {
			for _, i := range hashed {
				if row[i] != "NULL" {
					row[i] = fmt.Sprintf("%x", sha256.Sum256([]byte(row[i])))
				}
			}
		}
		if diff := cmp.Diff(want, textRows(t, db, string(fixed))); diff != "" || len(want) < 2 {
			t.Errorf("%s\n%s", fixed, diff)
		}
	}
}

// textRows returns a query's column names, and then its rows as PostgreSQL prints them.
func textRows(t *testing.T, db *pgx.Conn, sql string) [][]string {
	t.Helper()
	results, err := db.PgConn().Exec(t.Context(), sql).ReadAll()
	if err != nil {
		t.Fatalf("%s: %v", sql, err)
	}
	all := [][]string{nil}
	for _, field := range results[0].FieldDescriptions {
		all[0] = append(all[0], field.Name)
	}
	for _, values := range results[0].Rows {
		var row []string
		for _, value := range values {
			if value == nil {
				value = []byte("NULL")
			}
			row = append(row, string(value))
		}
		all = append(all, row)
	}
	return all
}
