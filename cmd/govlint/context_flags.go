package main

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/base/terminal"
	"github.com/govlint/govlint/internal/govern/evaluator"
)

// contextFlags say who asks, what for and when.
type contextFlags struct {
	who  evaluator.Context
	asOf string
}

func (f *contextFlags) addAsOf(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.asOf, "as-of", "", "judge as at this `time`, such as 2026-01-31")
}

func (f *contextFlags) add(cmd *cobra.Command) {
	flags, who := cmd.Flags(), &f.who
	flags.StringVar(&who.Role, "role", "", "the `role` that reads the data")
	flags.StringVar(&who.Purpose, "purpose", "", "what the data is for: a `key` such as analytics.reporting")
	flags.StringVar(&who.Scenario, "scenario", "", "the `scenario` to judge, such as ai.training")
	flags.StringVar(&who.Operation, "operation", "", "a transfer's `operation`, such as export")
	flags.StringVar(&who.DestinationSystem, "destination-system", "", "the `system` that receives the data")
	flags.StringVar(&who.DestinationJurisdiction, "destination-jurisdiction", "", "the `jurisdiction` in which the data lands")
	flags.StringVar(&who.ConsumerJurisdiction, "consumer-jurisdiction", "", "the `jurisdiction` from which it is read")
	f.addAsOf(cmd)
}

func (f *contextFlags) context(a *app) (ctx evaluator.Context, err error) {
	ctx = f.who
	ctx.Now = a.now()
	if f.asOf != "" {
		ctx.AsOf, err = source.ParseTime(f.asOf)
		if err != nil {
			return ctx, fmt.Errorf("--as-of: %w", err)
		}
	}
	return ctx, nil
}

// writeAs prints a result as "text" or "json".
func writeAs(a *app, format string, result interface{ Write(io.Writer) error }) error {
	if format == "text" {
		return result.Write(a.stdout)
	}
	out := terminal.JSON(a.stdout)
	out.SetIndent("", "  ")
	return out.Encode(result)
}

func findingsIf(found bool) error {
	if found {
		return errFindings
	}
	return nil
}
