package query_test

import (
	"context"
	"crypto/rand"
	"database/sql"
	"encoding/json"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/govlint/govlint/internal/dev/mcptest"
	"github.com/govlint/govlint/internal/dev/testenv"
	"github.com/govlint/govlint/internal/service/ledger"
	"github.com/govlint/govlint/internal/service/store"
	"github.com/govlint/govlint/mcp"
)

// canary is in every value that the caller may not see.
const canary = "CANARY"

// A database is an empty database on a real server, with a login that may read all that is put in it.
type database struct {
	t       *testing.T
	dialect string
	admin   *sql.DB
	// url is the login's, and adminURL a superuser's.
	url, adminURL   string
	login, password string
}

func eachEngine(t *testing.T, test func(t *testing.T, db *database)) {
	t.Parallel()
	for name, open := range map[string]func(*testing.T) *database{
		"postgres": func(t *testing.T) *database { return openPostgres(t, testenv.Postgres(t)) }, "mysql": openMySQL,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, open(t))
		})
	}
}

func newDatabase(t *testing.T, dialect, driver, source string) *database {
	admin, err := sql.Open(driver, source)
	mcptest.Check(t, err)
	t.Cleanup(func() { mcptest.Check(t, admin.Close()) })
	return &database{t: t, dialect: dialect, admin: admin, login: "reader_" + strings.ToLower(rand.Text()[:10]), password: rand.Text()}
}

func openPostgres(t *testing.T, adminURL string) *database {
	db := newDatabase(t, "postgres", "pgx", adminURL)
	db.exec("CREATE ROLE " + db.login + " LOGIN PASSWORD '" + db.password + "'; ALTER DEFAULT PRIVILEGES GRANT SELECT ON TABLES TO " + db.login)
	t.Cleanup(func() { db.exec("DROP OWNED BY " + db.login + " CASCADE; DROP ROLE " + db.login) })
	address, err := url.Parse(adminURL)
	mcptest.Check(t, err)
	address.User = url.UserPassword(db.login, db.password)
	db.url = address.String()
	db.adminURL = adminURL
	return db
}

func openMySQL(t *testing.T) *database {
	config := testenv.MySQL(t)
	config.MultiStatements = true
	db := newDatabase(t, "mysql", "mysql", config.FormatDSN())
	db.exec("CREATE USER " + db.login + " IDENTIFIED BY '" + db.password + "'; GRANT SELECT, EXECUTE ON " + config.DBName + ".* TO " + db.login)
	t.Cleanup(func() { db.exec("DROP USER " + db.login) })
	address := url.URL{Scheme: "mysql", User: url.UserPassword(config.User, config.Passwd), Host: config.Addr, Path: "/" + config.DBName}
	if config.Net == "unix" {
		address.Host = ""
		address.RawQuery = url.Values{"socket": {config.Addr}}.Encode()
	}
	db.adminURL = address.String()
	address.User = url.UserPassword(db.login, db.password)
	db.url = address.String()
	return db
}

func (db *database) exec(statements string) {
	db.t.Helper()
	_, err := db.admin.ExecContext(context.Background(), statements) // also while the test is cleaned up
	mcptest.Check(db.t, err)
}

// pick returns what is for the database's engine.
func (db *database) pick(postgres, mysql string) string {
	if db.dialect == "postgres" {
		return postgres
	}
	return mysql
}

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	mcptest.Check(t, err)
	return string(data)
}

func write(t *testing.T, dir, name, text string) {
	t.Helper()
	mcptest.Check(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
	mcptest.Check(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644))
}

// configure makes a folder a project. The catalog calls the database gym, whatever the server does.
func configure(t *testing.T, dir, dialect string) string {
	place := "default_database: gym\ndefault_schema: public\n"
	if dialect == "mysql" {
		place = "default_schema: gym\n"
	}
	write(t, dir, "govlint.yaml", "dialect: "+dialect+"\ncatalog: [schema.sql]\n"+place)
	return dir
}

func gymProject(t *testing.T, dialect string) string {
	return configure(t, mcptest.Copy(t, "testdata/gym"), dialect)
}

// fillGym creates the tables of testdata/gym, and returns a project for them.
func (db *database) fillGym() string {
	db.exec(read(db.t, "testdata/gym/schema.sql"))
	db.exec(read(db.t, "testdata/rows.sql"))
	return gymProject(db.t, db.dialect)
}

// serve starts a server. When the test ends, its log and its ledger must hold no hidden value, and nothing of the URL.
func (db *database) serve(project string, warehouse mcp.Warehouse) *mcptest.Server {
	warehouse.URL = db.url
	server := mcptest.StartWithWarehouse(db.t, project, mcptest.SQLite(db.t), warehouse)
	db.t.Cleanup(func() {
		kept := server.Log.String()
		for _, record := range records(db.t, server) {
			kept += string(record.Body)
		}
		for _, secret := range []string{canary, db.login, db.password, "SELECT id"} {
			if strings.Contains(kept, secret) {
				db.t.Errorf("the log or the ledger holds %s", secret)
			}
		}
	})
	return server
}

func records(t *testing.T, server *mcptest.Server) []ledger.Record {
	t.Helper()
	all, err := server.Store.Records(context.Background(), ledger.Filter{Workspace: store.DefaultWorkspace, Kind: ledger.KindValidation}, 10_000)
	mcptest.Check(t, err)
	return all
}

func coach(server *mcptest.Server, login string) *mcptest.Client {
	credential := store.Credential{Role: "coach", Scopes: []string{"query"}}
	if login != "" {
		credential.Attributes = store.Attributes{"login": login}
	}
	return server.Agent(credential)
}

type arguments struct {
	SQL     string `json:"sql"`
	Purpose string `json:"purpose_key,omitempty"`
	MaxRows int    `json:"max_rows,omitempty"`
}

func (a arguments) String() string {
	data, _ := json.Marshal(a) // strings always encode
	return string(data)
}

// ask calls a tool, whose answer must hold no hidden value.
func ask(agent *mcptest.Client, tool string, with arguments) mcptest.JSON {
	agent.T.Helper()
	answer := agent.Call(tool, "%s", with)
	if strings.Contains(string(answer), canary) {
		agent.T.Errorf("%s\ngave a hidden value: %s", with.SQL, answer)
	}
	return answer
}

func run(agent *mcptest.Client, sql string) mcptest.JSON {
	agent.T.Helper()
	return ask(agent, "run_query", arguments{SQL: sql})
}

func wantText(t *testing.T, answer mcptest.JSON, text string) {
	t.Helper()
	if !strings.Contains(string(answer), text) {
		t.Errorf("no %s in %s", text, answer)
	}
}
