package detect

import (
	"slices"
	"testing"

	"github.com/govlint/govlint/parser"
)

func TestDialect(t *testing.T) {
	for sql, want := range map[string]parser.Dialect{
		"SELECT id FROM users":                                                        parser.Postgres,
		"SELECT TOP 5 [id] FROM [users] WITH (NOLOCK)":                                parser.TSQL,
		"CREATE TABLE users (id bigserial, settings jsonb); SELECT id, FROM users;":   parser.Postgres,
		"SELECT [m].[email] FROM [dbo].[members] AS [m]":                              parser.TSQL,
		"SELECT id FROM `shop.users` WHERE day = {{ ds }} {% if x %}AND a{% endif %}": parser.BigQuery,
		// Only dialects that take "email" for a string have # comments.
		"SELECT \"email\" FROM users # all of them, please": parser.Postgres,
		"SELECT database(), @@hostname":                     parser.MySQL,
		"SELECT div0(a, b) FROM t":                          parser.Snowflake,
		"SELECT SAFE_DIVIDE(a, b) FROM t":                   parser.BigQuery,
		"SELECT 'int64' FROM t -- was float64":              parser.Postgres,
		"SELECT jsonb FROM `users`":                         parser.MySQL,
	} {
		if got := Dialect(slices.Values([]string{sql})); got != want {
			t.Errorf("%s: got %s, want %s", sql, got, want)
		}
	}
}

func TestAMixtureIsNoThirdDialect(t *testing.T) {
	const quoted = `SELECT "Fee"::int FROM fees WHERE "Kind" ~ 'a'`
	guess := Choose([]string{quoted, quoted, "SELECT `fee` FROM `fees`"}, parser.Postgres)
	if guess.Dialect != parser.Postgres || guess.Refused == 0 {
		t.Errorf("got %+v, want postgres with a refusal", guess)
	}
	guess = Choose([]string{`SELECT "Fee"::int FROM fees`, "CREATE TABLE `fees` (fee int) ENGINE=InnoDB"}, parser.Postgres)
	if guess.Dialect == parser.MySQL && !guess.Mixed && guess.Refused == 0 {
		t.Errorf("got %+v, which would take the column Fee for a string", guess)
	}
}
