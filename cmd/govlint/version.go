package main

import (
	"fmt"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/govlint/govlint/internal/base/version"
	"github.com/govlint/govlint/internal/sql/crosscheck"
	"github.com/govlint/govlint/parser"
)

func versionCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the version, and what this build includes",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			postgres := "pg_query_go"
			if !crosscheck.Covers(parser.Postgres) {
				postgres = "absent (it needs cgo, and does not build on Windows)"
			}
			_, err := fmt.Fprintf(a.stdout, "govlint %s (%s, %s/%s)\ncross-check of postgres: %s\ncross-check of mysql: vitess\n",
				version.String(), runtime.Version(), runtime.GOOS, runtime.GOARCH, postgres)
			return err
		},
	}
}
