package main

import (
	"time"

	"github.com/spf13/cobra"

	"github.com/govlint/govlint/internal/service/lsp"
)

func lspCommand(a *app) *cobra.Command {
	var flags checkFlags
	cmd := &cobra.Command{
		Use:   "lsp",
		Short: "Show findings in an editor as you type",
		Long: `Serve the Language Server Protocol on standard input and output. An editor starts this command
itself, and then shows what govlint check would find in each open file, before it is saved.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			opts, err := flags.options(a, nil)
			if err != nil {
				return err
			}
			opts.Stdin = nil
			opts.Context.Now = time.Time{} // the server runs for days, so each check reads the clock
			return lsp.Serve(cmd.Context(), a.stdin, a.stdout, opts)
		},
	}
	flags.add(cmd)
	// Some editors add this flag to every server's command.
	cmd.Flags().Bool("stdio", true, "use standard input and output, as it always does")
	return cmd
}
