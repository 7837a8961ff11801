package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/olekukonko/tablewriter"
	"github.com/spf13/cobra"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/base/terminal"
	"github.com/govlint/govlint/internal/project/locate"
	"github.com/govlint/govlint/internal/service/store"
)

// stateFlags say where the server's state is, and which part of it is meant.
type stateFlags struct {
	project  projectFlags
	database string
	store.EnvironmentRef
	// existing refuses to create even the project's own database: an empty one would verify, export and back up without complaint.
	existing bool
}

// creatingCommands are the commands that may be the first to use a database.
var creatingCommands = []string{"create", "add", "set", "publish"}

// addDatabase adds --project and --database.
func (f *stateFlags) addDatabase(cmd *cobra.Command) {
	f.project.addDir(cmd)
	cmd.Flags().StringVar(&f.database, "database", "", "a postgres:// `URL` or a SQLite file (default: $GOVLINT_DATABASE, or .govlint/state.db in the project)")
}

// addWorkspace also adds --workspace.
func (f *stateFlags) addWorkspace(cmd *cobra.Command) {
	f.addDatabase(cmd)
	cmd.Flags().StringVar(&f.Workspace, "workspace", store.DefaultWorkspace, "the workspace's `name`")
}

// addPlace also adds --environment.
func (f *stateFlags) addPlace(cmd *cobra.Command) {
	f.addWorkspace(cmd)
	cmd.Flags().StringVar(&f.Environment, "environment", store.DefaultEnvironment, "the environment's `name`")
}

func (f *stateFlags) address() string { return cmp.Or(f.database, os.Getenv("GOVLINT_DATABASE")) }

// run returns a RunE that has the store open, and the workspace found.
func (f *stateFlags) run(a *app, do func(ctx context.Context, db *store.Store, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		address := f.address()
		// A mistyped address must not look like a database with nothing in it.
		existing := f.existing || address != "" && !slices.Contains(creatingCommands, cmd.Name())
		if address == "" {
			folder, found, err := locate.Open(f.project.dir)
			if err != nil {
				return err
			} else if !found {
				return store.ErrNoProject
			}
			address, err = store.ProjectFile(folder.Dir)
			if err != nil {
				return err
			}
		}
		db, err := store.Open(cmd.Context(), store.Config{Database: address, Now: a.now, MustExist: existing})
		if err != nil {
			return err
		}
		if cmd.Flags().Lookup("workspace") != nil {
			_, err = db.FindWorkspace(cmd.Context(), f.Workspace)
		}
		if err == nil {
			err = do(cmd.Context(), db, args)
		}
		if closeErr := db.Close(); closeErr != nil {
			return errors.Join(err, closeErr)
		}
		return err
	}
}

// A listing prints items as a table, or as JSON with all their fields.
type listing[T any] struct {
	format string
	// none is said on stderr in place of an empty table.
	none   string
	header []string
	row    func(T) []string
}

func (l *listing[T]) addFormat(cmd *cobra.Command) {
	l.format = "text"
	addChoice(cmd, &l.format, "format", "the output", "text", "json")
}

func (l *listing[T]) print(a *app, items []T, err error) error {
	switch {
	case err != nil:
		return err
	case l.format == "json":
		out := json.NewEncoder(a.stdout)
		out.SetIndent("", "  ")
		return out.Encode(append([]T{}, items...))
	case len(items) == 0:
		fmt.Fprintln(a.stderr, l.none)
		return nil
	}
	table := tablewriter.NewWriter(a.stdout)
	table.Header(l.header)
	for _, item := range items {
		cells := l.row(item)
		for i, cell := range cells {
			cells[i] = cmp.Or(terminal.Safe(cell), "-")
		}
		if err := table.Append(cells); err != nil {
			return err
		}
	}
	return table.Render()
}

// showTime leaves the zero time empty.
func showTime(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.UTC().Format(time.RFC3339)
}

// parseMoment reads a date, or a span such as 90d or 12h that leads from now in direction, 1 or -1.
func parseMoment(flag, text string, now time.Time, direction time.Duration) (time.Time, error) {
	if text == "" {
		return time.Time{}, nil
	}
	span := strings.ToLower(strings.TrimSpace(text))
	if days, ok := strings.CutSuffix(span, "d"); ok {
		if n, err := strconv.Atoi(days); err == nil {
			span = strconv.Itoa(n*24) + "h"
		}
	}
	if d, err := time.ParseDuration(span); err == nil {
		return now.Add(d * direction), nil
	}
	at, err := source.ParseTime(text)
	if err != nil {
		return at, fmt.Errorf("--%s: %w; or give a span, as in 90d or 12h", flag, err)
	}
	return at, nil
}
