package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/govlint/govlint/internal/govern/templates"
	"github.com/govlint/govlint/internal/project/locate"
	"github.com/govlint/govlint/internal/setup"
)

func initCommand(a *app) *cobra.Command {
	var flags projectFlags
	var opts setup.InitOptions
	var yes bool
	var list strings.Builder
	for _, t := range templates.List() {
		fmt.Fprintf(&list, "\n  %-22s %s", t.Name, t.Summary)
	}
	cmd := &cobra.Command{
		Use:   "init",
		Short: "Write a first config, catalog and policy",
		Long: `Look at the folder's SQL, DDL or dbt project, propose classes for the columns that look sensitive,
and write govlint.yaml, catalog.yaml and a policy. A file that exists is never changed.

Each guess has a confidence. --yes accepts the high ones, and on a terminal init asks. Policies hold a
column to a high or medium guess until somebody accepts or rejects it. A low one is only listed.

init checks the project with the new files before it writes them, and gives up any part of them
under which less SQL would be understood. It proposes audiences, as comments in govlint.yaml.

The templates are starting points, not legal advice:
` + list.String(),
		Example: `  govlint init --yes
  govlint init --template no-ai-training --template retention`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			w, err := locate.OpenNew(flags.dir)
			if err != nil {
				return err
			}
			opts.Dialect = flags.dialect
			opts.Accept = func(show func(io.Writer) error) (bool, error) {
				if in, ok := a.stdin.(*os.File); yes || !ok || !a.interactive || !term.IsTerminal(int(in.Fd())) {
					return yes, nil
				}
				return a.confirm(show, "Accept those of high confidence? You can correct them later in catalog.yaml.")
			}
			report, err := setup.Init(cmd.Context(), w, opts)
			return a.report("text", report, err)
		},
	}
	flags.addDir(cmd)
	flags.addDialect(cmd)
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "accept the guesses of high confidence")
	cmd.Flags().StringSliceVar(&opts.Templates, "template", nil, "the `name` of a policy to write (repeatable; default personal-data)")
	complete(cmd, "template", templates.Names())
	return cmd
}

// confirm asks a person. Enter means yes, and the end of input no.
func (a *app) confirm(show func(io.Writer) error, question string) (bool, error) {
	if err := show(a.stderr); err != nil {
		return false, err
	}
	fmt.Fprint(a.stderr, question, " [Y/n] ")
	answer, ended := bufio.NewReader(a.stdin).ReadString('\n')
	fmt.Fprintln(a.stderr)
	return ended == nil && strings.HasPrefix("yes", strings.ToLower(strings.TrimSpace(answer))), nil //nolint:gocritic // any start of "yes" will do
}
