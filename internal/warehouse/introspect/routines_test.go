package introspect

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/dev/testenv"
	"github.com/govlint/govlint/internal/govern/catalogfile"
	"github.com/govlint/govlint/internal/sql/resolver"
	"github.com/govlint/govlint/parser"
)

// shownAfterImport writes an import to a catalog file, reads that back, and lists the columns that some SQL then shows.
func shownAfterImport(t *testing.T, r *Result, dialect parser.Dialect, sql string) (shown, file string) {
	t.Helper()
	files := []source.File{{Path: "catalog.yaml"}}
	for round := range 2 {
		editor, err := catalogfile.Edit(files, "", "")
		if err != nil {
			t.Fatal(err)
		}
		changes := editor.Merge(r.Import, false)
		if round == 1 {
			if len(changes) > 0 {
				t.Errorf("a second import changes %v", changes)
			}
			break
		}
		if files, err = editor.Close(); err != nil {
			t.Fatal(err)
		}
	}
	contents, err := catalogfile.Parse(files, "", "")
	if err != nil {
		t.Fatal(err)
	}
	catalog := resolver.NewCatalog(contents.Tables...)
	catalog.AddRoutines(contents.Routines...)
	var all []string
	for _, s := range resolver.Statements(parser.Parse(dialect, sql), resolver.Options{Catalog: catalog, Database: contents.Database, Schema: contents.Schema}) {
		for _, read := range s.Reads {
			if read.Use == resolver.UseOutput {
				all = append(all, read.Column)
			}
		}
		for _, problem := range slices.Concat(s.Problems, s.UnreadBodies) {
			all = append(all, problem.Message)
		}
	}
	return fmt.Sprint(all), files[0].Text
}

func TestPostgresRoutines(t *testing.T) {
	address := testenv.Postgres(t)
	execute(t, "pgx", address, `
		CREATE SCHEMA care;
		CREATE TABLE care.patients (id int, tax text, name text, town text, password text);
		CREATE FUNCTION care.label(n int) RETURNS text LANGUAGE plpgsql SET search_path = care, pg_temp AS $$
		DECLARE v text;
		BEGIN
			SELECT tax INTO v FROM patients WHERE id = n;	
			RETURN v;
		END $$;
		CREATE FUNCTION care.label(n int, short boolean) RETURNS text LANGUAGE sql BEGIN ATOMIC SELECT name FROM care.patients; END;
		CREATE PROCEDURE first_town(INOUT t text DEFAULT NULL) LANGUAGE sql AS 'SELECT town FROM care.patients';
		CREATE FUNCTION logs_in(given text) RETURNS boolean LANGUAGE plpgsql AS $$
		DECLARE password text := 'hunter2';
		BEGIN RETURN password = given; END $$;
		CREATE FUNCTION inner_upper(text) RETURNS text LANGUAGE internal AS 'upper';
		CREATE FUNCTION ignored() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NEW; END';`)
	const sql = "SELECT care.label(7); SELECT care.label(7, true); CALL first_town(); SELECT logs_in('a'); SELECT inner_upper('a')"
	const want = "[tax name town the function inner_upper is not understood: a routine in another language hides which columns are read]"
	live, err := Server(t.Context(), address, Options{As: "prod"})
	if err != nil {
		t.Fatal(err)
	}
	dumped, err := Files(dump(t, "pg_dump", "--schema-only", address), Options{Schema: "public"})
	if err != nil {
		t.Fatal(err)
	}
	for _, r := range []*Result{live, dumped} {
		shown, file := shownAfterImport(t, r, parser.Postgres, sql)
		if shown != want || strings.Contains(file, "hunter2") || r == live && strings.Contains(file, "ignored") {
			t.Errorf("got %s from\n%s", shown, file)
		}
	}
}

func TestMySQLRoutines(t *testing.T) {
	config := testenv.MySQL(t)
	config.MultiStatements = true
	execute(t, "mysql", config.FormatDSN(), `
		CREATE TABLE patients (id int, tax text, name text, town text);
		CREATE FUNCTION label(n int) RETURNS text READS SQL DATA COMMENT 'it''s a label'
		BEGIN DECLARE v text; SELECT concat('it''s ', tax) INTO v FROM patients WHERE id = n; RETURN v; END;
		CREATE PROCEDURE towns(OUT first_name text) BEGIN SELECT town FROM patients; SELECT name INTO first_name FROM patients LIMIT 1; END;
		SET sql_mode = 'ANSI_QUOTES';
		CREATE PROCEDURE quoted() SELECT "tax" FROM patients;`)
	r, err := Server(t.Context(), mysqlURL(config), Options{As: "prod"})
	if err != nil {
		t.Fatal(err)
	}
	shown, file := shownAfterImport(t, r, parser.MySQL, "SELECT label(7); CALL towns(@n); CALL quoted()")
	if shown != "[tax town name a procedure call hides which columns are read]" || strings.Contains(file, "DEFINER") {
		t.Errorf("got %s from\n%s", shown, file)
	}
	if len(r.Warnings) != 1 || !strings.Contains(r.Warnings[0], ".quoted") {
		t.Error(r.Warnings)
	}
}
