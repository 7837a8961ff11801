package attribute

import (
	"errors"
	"testing"

	"github.com/govlint/govlint/parser"
)

func TestAValueStaysOneConstant(t *testing.T) {
	for _, c := range []struct {
		dialect          parser.Dialect
		sql, value, want string
	}{
		{parser.Postgres, "team = {caller.team}", "red", "team = 'red'"},
		{parser.Postgres, "team = '{caller.team}'", "red", "team = 'red'"},
		{parser.Postgres, "team IN ({ Caller.TEAM }, {caller.team})", "red", "team IN ('red', 'red')"},
		{parser.Postgres, "team = {caller.team}", `x' OR '1'='1`, `team = 'x'' OR ''1''=''1'`},
		{parser.Postgres, "team = {caller.team}", `a\`, `team = 'a\'`},
		{parser.Postgres, "team = {caller.team}", "{caller.team}", "team = '{caller.team}'"},
		{parser.Postgres, "tags = '{a,b}'", "red", "tags = '{a,b}'"},
		{parser.MySQL, "team = {caller.team}", `\' OR 1 -- `, `team = '\\'' OR 1 -- '`},
		{parser.MySQL, "team = {caller.team}", `a\n`, `team = 'a\\n'`},
		{parser.BigQuery, "team = {caller.team}", `O'Neil`, `team = 'O\'Neil'`},
	} {
		got, err := Bind(c.dialect, c.sql, func(string) string { return c.value })
		if err != nil || got != c.want {
			t.Errorf("%s with %q in %s: got %q, %v; want %q", c.sql, c.value, c.dialect, got, err, c.want)
		}
	}
}

func TestAPlaceholderMustStandAlone(t *testing.T) {
	for _, sql := range []string{"team LIKE '{caller.team}%'", "team = E{caller.team}", "team = $$ {caller.team} $$", `"{caller.team}" = 1`} {
		if got, err := Bind(parser.Postgres, sql, Any); err == nil {
			t.Errorf("%s gave %s", sql, got)
		}
	}
}

func TestAMissingAttributeIsNamed(t *testing.T) {
	_, err := Bind(parser.Postgres, "team = {caller.team}", nil)
	if !errors.Is(err, ErrMissing) || err.Error() != "the caller has no attribute team" {
		t.Error(err)
	}
}
