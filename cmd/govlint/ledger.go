package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/base/terminal"
	"github.com/govlint/govlint/internal/inspect"
	"github.com/govlint/govlint/internal/service/ledger"
	"github.com/govlint/govlint/internal/service/store"
)

func ledgerCommand(a *app) *cobra.Command {
	cmd := ledgerRecordsCommand(a, "ledger", "List, export and verify the record of every decision", "text")
	cmd.Example = "  govlint ledger --asset customers.email --outcome fail --since 7d"
	cmd.AddCommand(
		ledgerRecordsCommand(a, "list", "List the newest records, as govlint ledger does", "text"),
		ledgerRecordsCommand(a, "export", "Write all matching records, oldest first", "jsonl"),
		ledgerAccessCommand(a), ledgerCheckpointCommand(a), ledgerVerifyCommand(a),
	)
	return cmd
}

const ledgerPage = 50

// periodFlags are --since and --until.
type periodFlags struct{ since, until string }

func (p *periodFlags) add(cmd *cobra.Command) {
	cmd.Flags().StringVar(&p.since, "since", "", "from this `time`, or this long ago, such as 7d")
	cmd.Flags().StringVar(&p.until, "until", "", "before this `time`, or this long ago")
}

func (p *periodFlags) parse(now time.Time) (since, until time.Time, err error) {
	since, err = parseMoment("since", p.since, now, -1)
	if err != nil {
		return since, until, err
	}
	until, err = parseMoment("until", p.until, now, -1)
	return since, until, err
}

func ledgerRecordsCommand(a *app, use, short, format string) *cobra.Command {
	flags := stateFlags{existing: true}
	var filter ledger.Filter
	var kind, result string
	var period periodFlags
	var limit int
	list := listing[ledger.Record]{
		none:   "No records match.",
		header: []string{"Seq", "At", "ID", "Kind", "Actor", "Role", "Outcome", "Assets", "Result"},
		row: func(r ledger.Record) []string {
			assets := r.AssetList()
			if len(r.Assets) > 1 {
				assets = fmt.Sprintf("%s and %d more", r.Assets[0], len(r.Assets)-1)
			}
			return []string{strconv.FormatInt(r.Seq, 10), showTime(r.At), r.ID, string(r.Kind), r.Actor, r.Role, r.Outcome, assets, string(r.Result)}
		},
	}
	cmd := &cobra.Command{
		Use:   use,
		Short: short,
		Args:  cobra.NoArgs,
		RunE: flags.run(a, func(ctx context.Context, db *store.Store, _ []string) (err error) {
			filter.Workspace = flags.Workspace
			filter.Kind = ledger.Kind(kind)
			filter.Outcome = strings.ToLower(filter.Outcome)
			filter.Result = ledger.Result(result)
			filter.Since, filter.Until, err = period.parse(db.Now())
			if err != nil {
				return err
			}
			if limit < 0 {
				return errors.New("--limit cannot be negative")
			}
			if format == "text" {
				if limit == 0 {
					limit = ledgerPage
				}
				records, err := db.Records(ctx, filter, limit)
				return list.print(a, records, err)
			}
			filter.OldestFirst = true
			filter.Limit = limit
			if format == "csv" {
				return ledger.WriteCSV(a.stdout, db.ScanRecords(ctx, filter))
			}
			return ledger.WriteJSONL(a.stdout, db.ScanRecords(ctx, filter))
		}),
	}
	flags.addWorkspace(cmd)
	f := cmd.Flags()
	f.StringVar(&filter.Environment, "environment", "", "only this `environment`")
	addChoice(cmd, &kind, "kind", "only this kind", "authorization", "validation", "action")
	f.StringVar(&filter.Actor, "actor", "", "only calls by, or on behalf of, this token's or person's `name`")
	f.StringVar(&filter.Subject, "subject", "", "only this credential's `id`")
	f.StringVar(&filter.Role, "role", "", "only this `role`")
	f.StringVar(&filter.Purpose, "purpose", "", "only this `purpose`")
	f.StringVar(&filter.Outcome, "outcome", "", "only this verdict, decision or `action`, such as fail, deny or published")
	f.StringVar(&filter.Asset, "asset", "", "only this `table`, column or table.column")
	addChoice(cmd, &result, "result", "only decisions with this result", "allowed", "allowed_by_exception", "warned", "refused")
	period.add(cmd)
	f.Int64Var(&filter.After, "after", 0, "only records after this `number`")
	f.IntVar(&limit, "limit", 0, "the most `records` (default: the newest 50 as text, and otherwise all, oldest first)")
	addChoice(cmd, &format, "format", "the output", "text", "jsonl", "csv")
	return cmd
}

func ledgerCheckpointCommand(a *app) *cobra.Command {
	flags := stateFlags{existing: true}
	cmd := &cobra.Command{
		Use:   "checkpoint",
		Short: "Print the ledger's head, to keep elsewhere",
		Long: `Print three lines that commit to every record so far. Kept where the database's administrators
cannot write, they let "govlint ledger verify" expose a ledger that was rewritten or cut off.`,
		Example: "  govlint ledger checkpoint >> checkpoints.txt",
		Args:    cobra.NoArgs,
		RunE: flags.run(a, func(ctx context.Context, db *store.Store, _ []string) error {
			head, err := db.Checkpoint(ctx, flags.Workspace)
			if err == nil {
				_, err = fmt.Fprint(a.stdout, head)
			}
			return err
		}),
	}
	flags.addWorkspace(cmd)
	return cmd
}

func ledgerVerifyCommand(a *app) *cobra.Command {
	flags := stateFlags{existing: true}
	var path string
	cmd := &cobra.Command{
		Use:   "verify",
		Short: "Find an edited, dropped, reordered or cut-off record",
		Long:  "Hash every record again, and compare with the stored head and any checkpoints. The exit status is 1 if the ledger was altered.",
		Args:  cobra.NoArgs,
		RunE: flags.run(a, func(ctx context.Context, db *store.Store, _ []string) error {
			checkpoints, err := readCheckpoints(path)
			if err != nil {
				return err
			}
			head, err := db.VerifyLedger(ctx, flags.Workspace, checkpoints...)
			if errors.Is(err, ledger.ErrTampered) {
				fmt.Fprintf(a.stdout, "FAILED: %s.\n", terminal.Safe(err.Error()))
				return errFindings
			} else if err != nil {
				return err
			}
			fmt.Fprintf(a.stdout, "The ledger is whole: %s, %s.\n",
				inspect.Count(int(head.Size), "record", "records"), inspect.Count(len(checkpoints), "checkpoint", "checkpoints"))
			return nil
		}),
	}
	flags.addWorkspace(cmd)
	cmd.Flags().StringVar(&path, "checkpoint", "", "a `file` of earlier checkpoints to hold the ledger to")
	return cmd
}

func readCheckpoints(path string) ([]ledger.Checkpoint, error) {
	if path == "" {
		return nil, nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := source.Read(file, source.MaxYAML)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return ledger.ParseCheckpoints(text)
}
