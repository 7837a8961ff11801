package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/govlint/govlint/internal/base/terminal"
	"github.com/govlint/govlint/internal/project"
	"github.com/govlint/govlint/internal/project/locate"
	"github.com/govlint/govlint/parser"
)

// projectFlags say where the project is, and override its govlint.yaml.
type projectFlags struct {
	dir, dialect, database, schema string
	catalog                        []string
	dbt                            project.DBTOptions
	// locateViews is set by a command that shows where the catalog's views are written.
	locateViews bool
}

// addDir adds --project alone.
func (f *projectFlags) addDir(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.dir, "project", "", "the project's `folder` (default: the nearest with govlint.yaml, catalog.yaml or dbt_project.yml)")
	_ = cmd.MarkFlagDirname("project") // fails only for a flag that does not exist
}

// add adds --project and the flags that override govlint.yaml.
func (f *projectFlags) add(cmd *cobra.Command) {
	f.addDir(cmd)
	f.addDialect(cmd)
	f.addDefaults(cmd)
	flags := cmd.Flags()
	flags.StringArrayVar(&f.catalog, "catalog", nil, "a catalog `file`, YAML or DDL, in place of the project's (repeatable)")
	flags.StringVar(&f.dbt.Target, "target", "", "dbt's target `name` (default: every branch on it is checked)")
	flags.StringVar(&f.dbt.Vars, "vars", "", "dbt's variables, as a `YAML` mapping")
	flags.StringVar(&f.dbt.Manifest, "manifest", "", "a dbt manifest `file`, beside the project's files or in place of them")
}

func (f *projectFlags) addDialect(cmd *cobra.Command) {
	var dialects []string
	for _, d := range parser.Dialects() {
		dialects = append(dialects, d.String())
	}
	cmd.Flags().StringVar(&f.dialect, "dialect", "", "the SQL `dialect`: "+strings.Join(dialects, ", "))
	complete(cmd, "dialect", dialects)
}

func (f *projectFlags) addDefaults(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.database, "default-database", "", "the `database` of table names that have none")
	cmd.Flags().StringVar(&f.schema, "default-schema", "", "the `schema` of table names that have none")
}

func (f *projectFlags) options() project.Options {
	return project.Options{Dialect: f.dialect, Database: f.database, Schema: f.schema, CacheDir: project.UserCacheDir(), DBT: f.dbt, LocateViews: f.locateViews}
}

// load reads the project, without the default policy, and prints its warnings.
func (f *projectFlags) load(a *app) (*locate.Workspace, *project.Project, error) {
	return f.loadFor(a, nil)
}

// loadFor is load for a command that takes paths: outside any project, it takes that of the first path.
func (f *projectFlags) loadFor(a *app, paths []string) (*locate.Workspace, *project.Project, error) {
	w, found, err := locate.Open(f.dir)
	switch {
	case err != nil || found:
	case len(paths) > 0:
		if dir, ok := w.ProjectOf(paths[0]); ok {
			w, _, err = locate.Open(dir)
		}
	case len(f.catalog) == 0 && f.dbt.Manifest == "":
		w, err = locate.OpenOne("")
	}
	if err != nil {
		return nil, nil, err
	}
	p, err := w.Load(f.options(), f.catalog)
	if err != nil {
		return nil, nil, err
	}
	for _, warning := range p.Warnings {
		fmt.Fprintln(a.stderr, "govlint: warning:", terminal.Safe(warning.Error()))
	}
	return w, p, nil
}

func addCrossCheck(cmd *cobra.Command, on *bool) {
	cmd.Flags().BoolVar(on, "cross-check", true, "have PostgreSQL's and MySQL's own grammars check govlint's parser")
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
