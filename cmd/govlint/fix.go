package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/gate/check"
	"github.com/govlint/govlint/internal/gate/report"
	"github.com/govlint/govlint/internal/govern/fix"
	"github.com/govlint/govlint/internal/project/locate"
)

func fixCommand(a *app) *cobra.Command {
	var flags checkFlags
	var how check.FixOptions
	cmd := &cobra.Command{
		Use:   "fix [PATH... | -]",
		Short: "Rewrite SQL so that it complies",
		Long: `Wrap each column that needs a mask in its policy's rewrite, under its old name, and print the
change as a diff. A fix is offered only if the new SQL parses and the finding is gone. It is applied
only if everything that uses the column is understood; otherwise it is shown, with the reason.

The exit status is 0 even if findings remain: govlint check is the gate.`,
		Example: `  govlint fix
  govlint fix reports/churn.sql --write
  govlint fix exports --drop --write`,
		RunE: func(cmd *cobra.Command, args []string) error {
			opts, err := flags.options(a, args)
			if err != nil {
				return err
			}
			if how.Write && slices.Contains(args, locate.Stdin) {
				return fixFilter(cmd, a, opts, how)
			}
			if how.Write {
				// Dying between two renames would fix some files and leave temporary ones. A second signal still ends it at once.
				ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
				defer stop()
				context.AfterFunc(ctx, stop)
				cmd.SetContext(ctx)
			}
			r, err := runFix(cmd, a, opts, how)
			if errors.Is(err, context.Canceled) {
				return errors.New("interrupted; no file was changed")
			} else if err != nil {
				return err
			}
			err = report.WriteFixes(a.stdout, r, report.FixView{Written: how.Write, Screen: a.screen, Color: a.color})
			fmt.Fprintln(a.stderr, report.FixSummary(r, how.Write))
			return err
		},
	}
	flags.add(cmd)
	set := cmd.Flags()
	set.BoolVar(&how.Write, "write", false, "replace the files; for standard input, print the fixed SQL")
	set.BoolVar(&how.Drop, "drop", false, "take the columns out of the result, in place of masking them")
	set.BoolVar(&flags.opts.NoBaseline, "no-baseline", false, "fix the findings in the baseline too")
	cmd.MarkFlagsMutuallyExclusive("baseline", "no-baseline")
	return cmd
}

func runFix(cmd *cobra.Command, a *app, opts check.Options, how check.FixOptions) (*report.Report, error) {
	progress := showProgress(a, &opts)
	r, err := check.Fix(cmd.Context(), opts, how)
	progress.Clear()
	if err == nil {
		printWarnings(a, r)
	}
	return r, err
}

// fixFilter copies standard input to standard output with its fixes made, as an editor's filter must.
func fixFilter(cmd *cobra.Command, a *app, opts check.Options, how check.FixOptions) error {
	if len(opts.Paths) > 1 {
		return errors.New("with --write, standard input cannot be fixed together with files")
	}
	data, err := io.ReadAll(io.LimitReader(a.stdin, source.MaxSQL+1))
	if err != nil {
		return err
	}
	opts.Stdin = bytes.NewReader(data)
	r, err := runFix(cmd, a, opts, how)
	if err != nil {
		return err
	}
	if p := r.Files[0].Patch; p != nil {
		data, err = fix.Encode(p.After, data)
		if err != nil {
			return fmt.Errorf("standard input: %w", err)
		}
	}
	_, err = a.stdout.Write(data)
	err = errors.Join(err, report.WriteFixes(a.stderr, r, report.FixView{Written: true}))
	fmt.Fprintln(a.stderr, report.FixSummary(r, true))
	return err
}
