package testenv

import (
	"context"
	"crypto/rand"
	"database/sql"
	"net/url"
	"strings"
	"testing"

	"github.com/go-sql-driver/mysql"
	_ "github.com/jackc/pgx/v5/stdlib" // the "pgx" driver
)

// Postgres creates an empty database for one test and returns its URL.
func Postgres(t testing.TB) string {
	t.Helper()
	admin := Setting(t, "GOVLINT_TEST_POSTGRES", "the URL of a PostgreSQL superuser")
	target, err := url.Parse(admin)
	if err != nil {
		t.Fatal(err)
	}
	target.Path = "/" + createDatabase(t, "pgx", admin, " WITH (FORCE)")
	return target.String()
}

// MySQL creates an empty database for one test and returns its driver settings.
func MySQL(t testing.TB) *mysql.Config {
	t.Helper()
	admin := Setting(t, "GOVLINT_TEST_MYSQL", "the DSN of a MySQL administrator")
	config, err := mysql.ParseDSN(admin)
	if err != nil {
		t.Fatal(err)
	}
	config.DBName = createDatabase(t, "mysql", admin, "")
	return config
}

func createDatabase(t testing.TB, driver, admin, dropOptions string) string {
	t.Helper()
	db, err := sql.Open(driver, admin)
	if err != nil {
		t.Fatal(err)
	}
	name := "govlint_" + strings.ToLower(rand.Text()[:12])
	if _, err := db.ExecContext(t.Context(), "CREATE DATABASE "+name); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		defer db.Close()
		if _, err := db.ExecContext(context.Background(), "DROP DATABASE "+name+dropOptions); err != nil {
			t.Error(err)
		}
	})
	return name
}
