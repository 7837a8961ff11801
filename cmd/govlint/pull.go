package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/govlint/govlint/internal/base/terminal"
	"github.com/govlint/govlint/internal/service/approval"
	"github.com/govlint/govlint/internal/service/store"
)

func pullCommand(a *app) *cobra.Command {
	var flags stateFlags
	var force bool
	cmd := &cobra.Command{
		Use:   "pull",
		Short: "Write approved drafts to the project's policy files",
		Long: `Write each policy that an approved draft changed to the file that holds it, or to a new one.
Other policies stay as they are. If the files have their own edit to such a policy, nothing is written.`,
		Args: cobra.NoArgs,
		RunE: flags.run(a, func(ctx context.Context, db *store.Store, _ []string) error {
			changes, err := approval.Changes(ctx, &db.Reader, flags.EnvironmentRef)
			if err != nil {
				return err
			}
			folder, p, err := flags.project.load(a)
			if err != nil {
				return err
			}
			pulled, err := approval.Pull(ctx, folder, p.PolicyFiles, changes, force)
			if err != nil {
				return err
			} else if len(pulled) == 0 {
				fmt.Fprintf(a.stdout, "The files have every draft that was approved for %s.\n", flags.Environment)
				return nil
			}
			for _, one := range pulled {
				fmt.Fprintf(a.stdout, "Wrote policy %s to %s.\n", terminal.Safe(one.Policy), terminal.Safe(folder.Show(one.Path)))
			}
			p, err = folder.Load(flags.project.options(), nil)
			if err != nil {
				return fmt.Errorf("with the approved policies, the project does not load: %w", err)
			}
			for _, change := range changes {
				if !change.In(p.PolicyFiles) {
					return fmt.Errorf("the project does not read the new file of policy %s: add it to policies in govlint.yaml", change.Policy)
				}
			}
			return nil
		}),
	}
	flags.addPlace(cmd)
	cmd.Flags().BoolVar(&force, "force", false, "overwrite the files' own edits to those policies")
	return cmd
}
