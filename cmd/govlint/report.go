package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/govlint/govlint/internal/base/atomicfile"
	"github.com/govlint/govlint/internal/base/terminal"
	"github.com/govlint/govlint/internal/render/htmlreport"
)

func reportCommand(a *app) *cobra.Command {
	var flags checkFlags
	var output string
	cmd := &cobra.Command{
		Use:   "report",
		Short: "Write the verdicts and the flow of sensitive columns as one HTML file",
		Long: `Check the whole project, and write a page that needs no server: the findings, the coverage, and a
graph of where each sensitive column flows and where it is masked.

The exit status is 0 once the file is written, whatever it reports. Gate with "govlint check".`,
		Example: "  govlint report --output govlint.html",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := refuseEmpty(cmd, "project", "output"); err != nil {
				return err
			}
			if output != "-" && !slices.Contains([]string{".html", ".htm"}, strings.ToLower(filepath.Ext(output))) {
				return fmt.Errorf("--output %s: the name must end in .html, or be - for standard output", output)
			}
			opts, err := flags.options(a, nil)
			if err != nil {
				return err
			}
			r, page, err := htmlreport.Check(cmd.Context(), opts)
			if err != nil {
				return err
			}
			printWarnings(a, r)
			if output == "-" {
				_, err = a.stdout.Write(page)
				return err
			}
			if err := os.MkdirAll(filepath.Dir(output), 0o750); err != nil {
				return err
			}
			if err := atomicfile.Write(output, page, 0o644); err != nil {
				return err
			}
			fmt.Fprintf(a.stderr, "Wrote %s. %s\n", terminal.Safe(output), r.Summary())
			return nil
		},
	}
	flags.add(cmd)
	cmd.Flags().StringVar(&output, "output", "govlint.html", "the `file` to write, or - for standard output")
	cmd.Flags().BoolVar(&flags.opts.NoBaseline, "no-baseline", false, "report the findings in the baseline too")
	cmd.MarkFlagsMutuallyExclusive("baseline", "no-baseline")
	return cmd
}
