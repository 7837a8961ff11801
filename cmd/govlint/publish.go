package main

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/govlint/govlint/internal/inspect"
	"github.com/govlint/govlint/internal/service/approval"
	"github.com/govlint/govlint/internal/service/release"
	"github.com/govlint/govlint/internal/service/store"
)

var errLocalEnvironment = errors.New(`the environment "local" follows the working files, for govlint mcp alone`)

func publishCommand(a *app) *cobra.Command {
	var flags stateFlags
	var force bool
	cmd := &cobra.Command{
		Use:   "publish",
		Short: "Publish the project's policies and catalog to the server",
		Long: `Snapshot the project's files, and point an environment at the snapshot. Running servers answer
from it at their next call. Ids from earlier publications stay explainable.

It exits 1 and publishes nothing if a test in a policy fails.
It refuses to undo an approved draft that the files lack: govlint pull writes that to them.`,
		Args: cobra.NoArgs,
		RunE: flags.run(a, func(ctx context.Context, db *store.Store, _ []string) error {
			if flags.Environment == store.LocalEnvironment {
				return errLocalEnvironment
			}
			w, p, err := flags.project.load(a)
			if err != nil {
				return err
			}
			policies := len(p.Publication.Policies())
			if policies == 0 {
				return errors.New("the project has no policies to publish; govlint init writes a first one")
			}
			if failed := inspect.FailedTests(p, a.now()); len(failed) > 0 {
				for i := range failed {
					failed[i].Path = w.Show(failed[i].Path)
				}
				if err := failed.List(a.stderr); err != nil {
					return err
				}
				fmt.Fprintf(a.stderr, "Nothing was published: %s. Mend the policy, or what the test expects.\n", inspect.Count(len(failed), "test fails", "tests fail"))
				return errFindings
			}
			guard := func(tx *store.Tx) error {
				return approval.Guard(ctx, tx, flags.EnvironmentRef, p.PolicyFiles, force, store.LocalUser())
			}
			id, changed, err := release.Publish(ctx, db, flags.EnvironmentRef, p.Snapshot(), store.LocalUser(), guard)
			if err != nil {
				return err
			}
			if changed {
				fmt.Fprintf(a.stdout, "Published %s to %s as %s.\n", inspect.Count(policies, "policy", "policies"), flags.Environment, id)
			} else {
				fmt.Fprintf(a.stdout, "Nothing changed: %s already serves %s.\n", flags.Environment, id)
			}
			return nil
		}),
	}
	flags.addPlace(cmd)
	cmd.Flags().BoolVar(&force, "force", false, "publish even if that undoes an approved draft")
	return cmd
}

func publicationCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{Use: "publication", Short: "List an environment's publications, and go back to one"}
	cmd.AddCommand(publicationListCommand(a), publicationRollbackCommand(a))
	return cmd
}

func publicationListCommand(a *app) *cobra.Command {
	var flags stateFlags
	list := listing[store.Release]{
		none:   "Nothing is published. govlint publish sends the project's files.",
		header: []string{"Release", "Publication", "Policies", "From", "By", "At"},
		row: func(r store.Release) []string {
			return []string{strconv.FormatInt(r.Number, 10), r.Publication, strconv.Itoa(r.Policies), string(r.Origin), r.By, showTime(r.At)}
		},
	}
	cmd := &cobra.Command{
		Use:   "list",
		Short: "List what an environment has served, the current publication first",
		Args:  cobra.NoArgs,
		RunE: flags.run(a, func(ctx context.Context, db *store.Store, _ []string) error {
			releases, err := db.Releases(ctx, flags.EnvironmentRef)
			return list.print(a, releases, err)
		}),
	}
	flags.addPlace(cmd)
	list.addFormat(cmd)
	return cmd
}

func publicationRollbackCommand(a *app) *cobra.Command {
	var flags stateFlags
	cmd := &cobra.Command{
		Use:   "rollback [PUBLICATION]",
		Short: "Serve an earlier publication again",
		Long:  "Point an environment at the publication whose id begins with PUBLICATION, or at the one before the current.",
		Args:  cobra.MaximumNArgs(1),
		RunE: flags.run(a, func(ctx context.Context, db *store.Store, args []string) error {
			if flags.Environment == store.LocalEnvironment {
				return errLocalEnvironment
			}
			id, err := db.Rollback(ctx, flags.EnvironmentRef, append(args, "")[0], store.LocalUser())
			if err == nil {
				fmt.Fprintf(a.stdout, "%s now serves %s.\n", flags.Environment, id)
			}
			return err
		}),
	}
	flags.addPlace(cmd)
	return cmd
}
