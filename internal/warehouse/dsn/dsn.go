// Package dsn reads the URL of a PostgreSQL or MySQL server. No error holds the URL.
package dsn

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/go-sql-driver/mysql"
	"github.com/jackc/pgx/v5"
)

// ConnectTimeout bounds the opening of a connection, unless a postgres:// URL sets connect_timeout.
const ConnectTimeout = 10 * time.Second

// ErrScheme means that a URL is of some other kind of server.
var ErrScheme = errors.New("the URL must begin with postgres:// or mysql://")

var errBadURL = errors.New("the URL is not valid (it is not shown, as it may hold a password); " +
	"write scheme://user@host:port/database, and percent-encode any / ? # @ or % in a part of it")

// Settings are those of one of the two drivers. The other is nil.
type Settings struct {
	Postgres *pgx.ConnConfig
	MySQL    *mysql.Config
}

// Parse reads a URL.
func Parse(address string) (Settings, error) {
	scheme, rest, _ := strings.Cut(strings.TrimSpace(address), "://")
	// Such a URL would be cut in the wrong place, and a part of the password shown as a host or a database.
	if end := strings.IndexAny(rest, "/?#"); end >= 0 && strings.Contains(rest[:end], ":") && strings.Contains(rest[end:], "@") {
		return Settings{}, errBadURL
	}
	scheme, _, _ = strings.Cut(strings.ToLower(scheme), "+") // SQLAlchemy names its driver after a plus
	switch scheme {
	case "postgres", "postgresql":
		config, err := parsePostgres("postgres://" + rest)
		return Settings{Postgres: config}, err
	case "mysql", "mariadb":
		config, err := parseMySQL("mysql://" + rest)
		return Settings{MySQL: config}, err
	}
	return Settings{}, ErrScheme
}

func parsePostgres(address string) (*pgx.ConnConfig, error) {
	config, err := pgx.ParseConfig(address)
	if err != nil {
		return nil, fmt.Errorf("%w; or one of its settings, such as sslmode or sslrootcert, is wrong", errBadURL)
	}
	config.ConnectTimeout = cmp.Or(config.ConnectTimeout, ConnectTimeout)
	config.DefaultQueryExecMode = pgx.QueryExecModeExec // a pooler may not keep prepared statements
	return config, nil
}

func parseMySQL(address string) (*mysql.Config, error) {
	u, err := url.Parse(address)
	if err != nil {
		return nil, errBadURL
	}
	query := u.Query()
	for key := range query {
		if key != "socket" && key != "tls" {
			return nil, fmt.Errorf("%w; a mysql:// URL takes only the settings socket and tls", errBadURL)
		}
	}
	password, _ := u.User.Password()
	config := mysql.NewConfig()
	config.User = cmp.Or(u.User.Username(), "root")
	config.Passwd = cmp.Or(password, os.Getenv("MYSQL_PWD"))
	config.Net = "tcp"
	config.DBName = strings.TrimPrefix(u.Path, "/")
	config.Addr = net.JoinHostPort(cmp.Or(u.Hostname(), "127.0.0.1"), cmp.Or(u.Port(), "3306")) // the driver would bracket [::1] twice
	if socket := query.Get("socket"); socket != "" {
		config.Net = "unix"
		config.Addr = socket
	}
	config.TLSConfig = cmp.Or(query.Get("tls"), "preferred")
	config.Timeout = ConnectTimeout
	config.Logger = &mysql.NopLogger{}
	return config, nil
}

// WithoutPassword keeps only the text of a driver's error, which may hold its settings. It also guards
// against a password that is a user's or a database's name too, or that a server echoes.
func WithoutPassword(err error, password string) error {
	if err == nil {
		return nil
	}
	message := err.Error()
	if password != "" {
		message = strings.ReplaceAll(message, password, "***")
	}
	return errors.New(message)
}
