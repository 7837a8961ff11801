package main

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/govlint/govlint/parser"
)

// projectFlags say where the project is, and override its govlint.yaml.
type projectFlags struct {
	dir, dialect, database, schema string
	catalog                        []string
}

// addDir adds --project alone.
func (f *projectFlags) addDir(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.dir, "project", "", "the project's `folder` (default: the nearest with govlint.yaml, catalog.yaml or dbt_project.yml)")
	_ = cmd.MarkFlagDirname("project") // fails only for a flag that does not exist
}

// add adds --project and the flags that override govlint.yaml.
func (f *projectFlags) add(cmd *cobra.Command) {
	f.addDir(cmd)
	var dialects []string
	for _, d := range parser.Dialects() {
		dialects = append(dialects, d.String())
	}
	flags := cmd.Flags()
	flags.StringVar(&f.dialect, "dialect", "", "the SQL `dialect`: "+strings.Join(dialects, ", "))
	flags.StringArrayVar(&f.catalog, "catalog", nil, "a catalog `file`, YAML or DDL, in place of the project's (repeatable)")
	flags.StringVar(&f.database, "default-database", "", "the `database` of table names that have none")
	flags.StringVar(&f.schema, "default-schema", "", "the `schema` of table names that have none")
	complete(cmd, "dialect", dialects)
}

// A choice is a flag that takes one of a few words, in any letter case.
type choice struct {
	value *string
	words []string
}

// addChoice adds a flag that takes one of words. What value holds is the default.
func addChoice(cmd *cobra.Command, value *string, name, usage string, words ...string) {
	cmd.Flags().Var(choice{value, words}, name, usage+": "+strings.Join(words, ", "))
	complete(cmd, name, words)
}

func (c choice) String() string { return *c.value }
func (choice) Type() string     { return "word" }

func (c choice) Set(word string) error {
	word = strings.ToLower(word)
	if !slices.Contains(c.words, word) {
		return fmt.Errorf("use one of %s", strings.Join(c.words, ", "))
	}
	*c.value = word
	return nil
}

func complete(cmd *cobra.Command, flag string, words []string) {
	// This fails only for a flag that does not exist.
	_ = cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp))
}

// parseTime reads a date, or a date and a time. Without a zone it is in UTC.
func parseTime(text string) (time.Time, error) {
	spelled := strings.ToUpper(strings.Replace(strings.TrimSpace(text), " ", "T", 1))
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05", "2006-01-02T15:04", time.DateOnly, "2006/01/02"} {
		if at, err := time.Parse(layout, spelled); err == nil {
			return at, nil
		}
	}
	return time.Time{}, fmt.Errorf("%q is not a time; write 2026-01-31 or 2026-01-31T09:00:00Z", text)
}
