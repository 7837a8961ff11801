package main

import (
	"database/sql"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/govlint/govlint/internal/dev/mcptest"
	"github.com/govlint/govlint/internal/dev/testenv"
	"github.com/govlint/govlint/internal/service/store"
)

// stateCommands returns a line that gets as far as the database, for each command that has one.
func stateCommands(parent *cobra.Command) (lines map[*cobra.Command][]string) {
	lines = map[*cobra.Command][]string{}
	for _, cmd := range parent.Commands() {
		for sub, line := range stateCommands(cmd) {
			lines[sub] = line
		}
		if flag := cmd.Flags().Lookup("database"); flag == nil || !strings.Contains(flag.Usage, "GOVLINT_DATABASE") {
			continue
		}
		line := strings.Fields(cmd.CommandPath())[1:]
		if cmd.ValidateArgs(nil) != nil {
			line = append(line, "x")
		}
		cmd.Flags().VisitAll(func(flag *pflag.Flag) {
			if flag.Annotations[cobra.BashCompOneRequiredFlag] != nil || flag.Name == "quota" {
				line = append(line, "--"+flag.Name+"=1")
			} else if flag.Name == "listen" {
				line = append(line, "--listen=127.0.0.1:0")
			}
		})
		lines[cmd] = append(line, "--project", testenv.Root("examples", "shop"))
	}
	return lines
}

func TestEveryCommandRefusesAWrongDatabaseUntouched(t *testing.T) {
	newer, mistyped := mcptest.SQLite(t), mcptest.SQLite(t)
	db, err := store.Open(t.Context(), store.Config{Database: newer})
	mcptest.Check(t, err)
	mcptest.Check(t, db.Close())
	raw, err := sql.Open("sqlite", newer)
	mcptest.Check(t, err)
	_, err = raw.ExecContext(t.Context(), "INSERT INTO govlint_schema (version_id, is_applied) VALUES (9999, TRUE)")
	mcptest.Check(t, err)
	mcptest.Check(t, raw.Close())
	before, err := os.ReadFile(newer)
	mcptest.Check(t, err)

	refuses := func(line []string, database, why string) {
		var out strings.Builder
		if code := run(t.Context(), append(line, "--database", database), strings.NewReader(""), &out, &out); code != 2 || !strings.Contains(out.String(), why) {
			t.Errorf("%s: exit %d, want 2 and %q: %s", line, code, why, &out)
		}
	}
	lines := stateCommands(rootCommand(new(app)))
	if len(lines) < 30 {
		t.Errorf("only %d commands were found", len(lines))
	}
	for cmd, line := range lines {
		refuses(line, newer, "a newer govlint")
		if !slices.Contains(creatingCommands, cmd.Name()) && cmd.Name() != "serve" && cmd.Name() != "mcp" {
			refuses(line, mistyped, mistyped)
		}
	}
	if after, _ := os.ReadFile(newer); !slices.Equal(before, after) {
		t.Error("the newer database was changed")
	}
	if made, _ := filepath.Glob(mistyped + "*"); made != nil {
		t.Errorf("a mistyped address made %s", made)
	}
}
