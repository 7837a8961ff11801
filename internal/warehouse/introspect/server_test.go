package introspect

import (
	"database/sql"
	"fmt"
	"net/url"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/go-sql-driver/mysql"
	"github.com/google/go-cmp/cmp"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/dev/testenv"
	"github.com/govlint/govlint/internal/sql/resolver"
)

// outline has a line for each table: its columns, each with its origins, and its parents.
func outline(r *Result) []string {
	origins := func(list []resolver.Origin) (text string) {
		for _, o := range list {
			text += "<" + strings.TrimPrefix(o.Function+":", ":") + o.Table + "." + o.Column
		}
		return text
	}
	var lines []string
	for _, t := range r.Tables {
		line := t.Name + origins(t.Rest) + ":"
		for _, c := range t.Columns {
			line += " " + c.Name + origins(c.Origins)
		}
		for _, parent := range t.Parents {
			line += " ^" + parent.Table
		}
		lines = append(lines, line)
	}
	slices.Sort(lines)
	return lines
}

func expect(t *testing.T, r *Result, err error, want ...string) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(want, append(outline(r), r.Warnings...)); diff != "" {
		t.Error(diff)
	}
}

func execute(t *testing.T, driver, dsn, statements string) {
	t.Helper()
	db, err := sql.Open(driver, dsn)
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	if _, err := db.ExecContext(t.Context(), statements); err != nil {
		t.Fatal(err)
	}
}

func dump(t *testing.T, program string, args ...string) []source.File {
	t.Helper()
	out, err := exec.CommandContext(t.Context(), testenv.Program(t, program), args...).Output()
	if err != nil {
		t.Fatal(err)
	}
	return []source.File{{Path: "dump.sql", Text: string(out)}}
}

func TestPostgres(t *testing.T) {
	address := testenv.Postgres(t)
	execute(t, "pgx", address, `
		CREATE TABLE people (id serial PRIMARY KEY, gone int, "E-mail" varchar(80), domain text GENERATED ALWAYS AS (split_part("E-mail", '@', 2)) STORED);
		ALTER TABLE people DROP COLUMN gone;
		COMMENT ON TABLE people IS 'Everyone.';
		COMMENT ON COLUMN people."E-mail" IS 'It''s where we write.';
		CREATE FUNCTION hide(text) RETURNS text LANGUAGE sql IMMUTABLE RETURN md5($1);
		CREATE SCHEMA log;
		CREATE TABLE log.visits (at date, ip inet) PARTITION BY RANGE (at);
		CREATE TABLE log.visits_1 PARTITION OF log.visits DEFAULT;
		CREATE VIEW z_contacts (n, contact) AS SELECT id, lower("E-mail") FROM people;
		CREATE MATERIALIZED VIEW log.a_keys AS SELECT md5(contact) AS k, hide(contact) AS h, v.ip FROM z_contacts, log.visits v;`)
	want := []string{
		"a_keys: k<md5:z_contacts.contact h<md5:z_contacts.contact ip<visits.ip",
		"people: id E-mail domain<split_part:people.E-mail",
		"visits: at ip", "visits_1: at ip ^visits",
		"z_contacts: n<people.id contact<people.E-mail",
	}
	r, err := Server(t.Context(), address, Options{As: "prod"})
	expect(t, r, err, want...)
	people := resolver.NewCatalog(r.Tables...).Table(resolver.Ref{Database: "prod", Schema: "public", Table: "people"})
	got := fmt.Sprint(r.Connector, "|", r.Database, "|", r.Schema, "|", people.Description, "|", people.Columns[1].Type, "|", people.Columns[1].Description, "|", people.Columns[2].Origins[0].Ref)
	if want := "postgres|prod|public|Everyone.|character varying(80)|It's where we write.|prod.public.people.E-mail"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}

	r, err = Server(t.Context(), address, Options{Schemas: []string{"LOG"}})
	expect(t, r, err, want[0], want[2], want[3])

	r, err = Files(dump(t, "pg_dump", "--schema-only", address), Options{})
	expect(t, r, err, want...)
}

func mysqlURL(config *mysql.Config) string {
	u := url.URL{Scheme: "mysql", User: url.UserPassword(config.User, config.Passwd), Host: config.Addr, Path: "/" + config.DBName}
	if config.Net == "unix" {
		u.Host, u.RawQuery = "", url.Values{"socket": {config.Addr}}.Encode()
	}
	return u.String()
}

func TestMySQL(t *testing.T) {
	config := testenv.MySQL(t)
	config.MultiStatements = true
	execute(t, "mysql", config.FormatDSN(), "CREATE TABLE people (id int PRIMARY KEY AUTO_INCREMENT, `E mail` varchar(80) COMMENT 'Where we write.', active tinyint(1),"+
		"domain varchar(80) AS (substring_index(`E mail`, '@', -1))) COMMENT 'Everyone.';"+
		"CREATE VIEW z_contacts AS SELECT id AS n, lower(`E mail`) AS contact FROM people WHERE active;"+
		"CREATE VIEW a_keys AS SELECT sha2(contact, 256) AS k FROM z_contacts")
	want := []string{
		"a_keys: k<sha2:z_contacts.contact",
		"people: id E mail active domain<substring_index:people.E mail",
		"z_contacts: n<people.id contact<people.E mail",
	}
	r, err := Server(t.Context(), mysqlURL(config), Options{As: "prod"})
	expect(t, r, err, want...)
	people := resolver.NewCatalog(r.Tables...).Table(resolver.Ref{Schema: "prod", Table: "people"})
	got := fmt.Sprint(r.Connector, "|", r.Schema, "|", people.Description, "|", people.Columns[2].Type, "|", people.Columns[1].Description)
	if want := "mysql|prod|Everyone.|tinyint(1)|Where we write."; got != want {
		t.Errorf("got %s, want %s", got, want)
	}

	args := []string{"--no-defaults", "--no-data", "--user", config.User, "--password=" + config.Passwd, "--socket", config.Addr, config.DBName}
	if host, port, _ := strings.Cut(config.Addr, ":"); config.Net == "tcp" {
		args = append(args, "--protocol=tcp", "--host", host, "--port", port)
	}
	r, err = Files(dump(t, "mysqldump", args...), Options{})
	expect(t, r, err, want...)
}

// None of these addresses leads to a server.
func TestNoErrorHoldsThePassword(t *testing.T) {
	nowhere := url.QueryEscape(filepath.Join(t.TempDir(), "none"))
	for _, address := range []string{
		"postgres://me:hunter2@/db?host=" + nowhere,
		"postgres://hunter2:hunter2@/hunter2?host=" + nowhere,
		"postgres://me@/db?password=hunter2&host=" + nowhere,
		"postgres://me@/db?password=hunter2&sslmode=wrong&port=x&host=" + nowhere,
		"postgres://me:1/hunter2@/db?host=" + nowhere,
		"postgres://me:hunter2%zz@/db?host=" + nowhere,
		"postgres://me:hunter2#x@/db?host=" + nowhere,
		"postgress://me:hunter2@/db",
		"mysql://me:hunter2@/db?socket=" + nowhere,
		"mysql://me:hunter2 %@/db?socket=" + nowhere,
		"mysql://me@/db?password=hunter2&socket=" + nowhere,
	} {
		if _, err := Server(t.Context(), address, Options{}); err == nil || strings.Contains(fmt.Sprintf("%v %#v", err, err), "hunter2") {
			t.Errorf("%s: %v", address, err)
		}
	}
}

func TestRefusedLoginHidesThePassword(t *testing.T) {
	config := testenv.MySQL(t)
	config.User, config.Passwd = "nobody", "hunter2"
	if _, err := Server(t.Context(), mysqlURL(config), Options{}); err == nil || !strings.Contains(err.Error(), "nobody") || strings.Contains(err.Error(), "hunter2") {
		t.Error(err)
	}
}
