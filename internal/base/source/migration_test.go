package source

import "testing"

func TestRollbacksAreKnown(t *testing.T) {
	for name, want := range map[string]bool{
		"db/1_a.down.sql": true, "db/2024-01-01/down.sql": true, "003_a_DOWN.sql": true, "sql/U1.2__a.sql": true,
		"sqls/2024-a-down.sql": true, "1_a.rollback.psql": true, "db/revert/a.sql": true, "migrations/down/1_a.sql": true,
		"3_undo_a.sql": false, "db/1_a.up.sql": false, "views/drill_down.sql": false, "markdown.sql": false, "users__a.sql": false,
	} {
		if IsRollback(name) != want {
			t.Errorf("IsRollback(%q) is not %v", name, want)
		}
	}
	const up = "-- +goose Up\r\n-- migrate:downstream\nCREATE TABLE t (a int);\n"
	for _, marker := range []string{"-- +goose Down", "-- +migrate Down\r", "--migrate:down", "---- create above / drop below ----", "-- //@UNDO"} {
		if got := WithoutRollback(up + marker + "\nDROP TABLE t;"); got != up {
			t.Errorf("%q leaves %q", marker, got)
		}
	}
}
