package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"

	"github.com/govlint/govlint/internal/base/terminal"
	"github.com/govlint/govlint/internal/service/approval"
	"github.com/govlint/govlint/internal/service/release"
	"github.com/govlint/govlint/internal/service/store"
)

func draftCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{Use: "draft", Short: "Review, approve and reject agents' policy drafts, as a steward"}
	approve := answerCommand(a, "approve", "Approve exactly one revision, which publishes it once enough stewards have", approval.Service.Approve)
	var reason string
	reject := answerCommand(a, "reject", "Decline exactly one revision", func(s approval.Service, ctx context.Context, by store.Steward, id string, revision int) (approval.Item, error) {
		return s.Reject(ctx, by, id, revision, reason)
	})
	reject.Flags().StringVar(&reason, "reason", "", "`text` that tells the agent why")
	cmd.AddCommand(draftListCommand(a), draftShowCommand(a), approve, reject)
	return cmd
}

func approvals(db *store.Store) approval.Service {
	return approval.Service{Store: db, Publications: release.NewCache(db)}
}

func draftListCommand(a *app) *cobra.Command {
	var flags stateFlags
	status := "all"
	statuses := map[string]store.DraftStatus{"draft": store.DraftInProgress, "pending": store.DraftPending, "rejected": store.DraftRejected, "published": store.DraftPublished}
	list := listing[approval.Item]{
		none:   "No drafts.",
		header: []string{"ID", "Policy", "Revision", "Status", "Environment", "Author", "Changed"},
		row: func(d approval.Item) []string {
			return []string{d.ID, d.Policy, strconv.Itoa(d.Revision), d.Describe(), d.Environment, d.Actor, showTime(d.UpdatedAt)}
		},
	}
	cmd := &cobra.Command{
		Use:   "list",
		Short: "List drafts, the last changed first",
		Args:  cobra.NoArgs,
		RunE: flags.run(a, func(ctx context.Context, db *store.Store, _ []string) error {
			items, err := approvals(db).List(ctx, store.DraftFilter{Workspace: flags.Workspace, Environment: flags.Environment, Status: statuses[status]})
			return list.print(a, items, err)
		}),
	}
	flags.addWorkspace(cmd)
	cmd.Flags().StringVar(&flags.Environment, "environment", "", "only this `environment`")
	addChoice(cmd, &status, "status", "which drafts", "all", "draft", "pending", "rejected", "published")
	list.addFormat(cmd)
	return cmd
}

func draftShowCommand(a *app) *cobra.Command {
	var flags stateFlags
	format := "text"
	cmd := &cobra.Command{
		Use:   "show ID",
		Short: "Show a draft's diff, its tests and the verdicts that it flips",
		Args:  cobra.ExactArgs(1),
		RunE: flags.run(a, func(ctx context.Context, db *store.Store, args []string) error {
			item, err := approvals(db).Show(ctx, flags.Workspace, args[0])
			if err != nil {
				return err
			}
			if format == "json" {
				return json.MarshalEncode(jsontext.NewEncoder(a.stdout, jsontext.WithIndent("  "), jsontext.AllowInvalidUTF8(true)), item)
			}
			if err := item.Write(a.stdout); err != nil || !item.CanApprove() {
				return err
			}
			// The request's id holds for this very review, and the draft's for whichever is the latest.
			_, err = fmt.Fprintf(a.stdout, "\nTo approve exactly this: govlint draft approve %s --revision %d --steward NAME\n", item.Request, item.Revision)
			return err
		}),
	}
	flags.addWorkspace(cmd)
	addChoice(cmd, &format, "format", "the output", "text", "json")
	return cmd
}

func answerCommand(a *app, verb, short string, answer func(approval.Service, context.Context, store.Steward, string, int) (approval.Item, error)) *cobra.Command {
	var flags stateFlags
	var name string
	var revision int
	cmd := &cobra.Command{
		Use:   verb + " ID --revision N --steward NAME",
		Short: short,
		Long: short + `.
ID is the draft's, or that of its publish request. The steward's password is $GOVLINT_STEWARD_PASSWORD,
or is asked for at a terminal, or is the first line of standard input.`,
		Args: cobra.ExactArgs(1),
		RunE: flags.run(a, func(ctx context.Context, db *store.Store, args []string) error {
			steward, err := a.signIn(ctx, db, flags.Workspace, cmp.Or(name, os.Getenv("GOVLINT_STEWARD")))
			if err != nil {
				return err
			}
			item, err := answer(approvals(db), ctx, steward, args[0], revision)
			if err != nil {
				return err
			}
			what := fmt.Sprintf("revision %d of %s", revision, terminal.Safe(item.Policy))
			switch {
			case verb == "reject":
				fmt.Fprintf(a.stdout, "Rejected %s.\n", what)
			case item.Status == store.DraftPublished:
				fmt.Fprintf(a.stdout, "Approved %s, and published it to %s as %s.\nNext: govlint pull writes it to the files.\n", what, item.Environment, item.Proposal.Result)
			default:
				fmt.Fprintf(a.stdout, "Approved %s. It is not published yet: %s.\n", what, item.Blockers[0].Explain())
			}
			return nil
		}),
	}
	flags.addWorkspace(cmd)
	cmd.Flags().IntVar(&revision, "revision", 0, "the `number` of the revision that you looked at")
	cmd.Flags().StringVar(&name, "steward", "", "your steward `name` (default: $GOVLINT_STEWARD)")
	_ = cmd.MarkFlagRequired("revision") // fails only for a flag that does not exist
	return cmd
}

func (a *app) signIn(ctx context.Context, db *store.Store, workspace, name string) (store.Steward, error) {
	if stewards, err := db.Stewards(ctx, workspace); err != nil || len(stewards) == 0 {
		return store.Steward{}, cmp.Or(err, errors.New("the workspace has no stewards: govlint steward add NAME makes one"))
	}
	if name == "" {
		return store.Steward{}, errors.New("say who you are with --steward NAME; govlint steward list has the names")
	}
	password := os.Getenv("GOVLINT_STEWARD_PASSWORD")
	if password == "" {
		var err error
		password, err = a.readPassword("Password: ")
		if err != nil {
			return store.Steward{}, fmt.Errorf("%w; give the steward's there, or in GOVLINT_STEWARD_PASSWORD", err)
		}
	}
	return db.SignIn(ctx, workspace, name, password)
}
