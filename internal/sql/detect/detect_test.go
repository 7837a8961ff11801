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
