package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/govlint/govlint/internal/base/collector"
	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/base/terminal"
	"github.com/govlint/govlint/internal/base/version"
)

// An exitCode ends a command that has already said all that it has to say.
// Any other error is printed, and exits with errTrouble's code.
type exitCode int

const (
	errFindings exitCode = 1 // the job was done, and the answer is no
	errTrouble  exitCode = 2 // the job could not be done
)

func (c exitCode) Error() string { return fmt.Sprintf("exit status %d", int(c)) }

// An app is what commands know of the outside. Results go to stdout, and all else to stderr.
type app struct {
	stdin          io.Reader
	stdout, stderr io.Writer
	// now is the clock, which GOVLINT_NOW stops at a given time.
	now func() time.Time
	// screen is set when stdout is a terminal, color when it shows colour, and interactive when stderr is a terminal.
	screen, color, interactive bool
}

func run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	output := &terminal.Output{To: stdout}
	a := &app{
		stdin: stdin, stdout: output, stderr: stderr, now: time.Now,
		screen: terminal.Is(stdout), color: terminal.Color(stdout), interactive: terminal.Is(stderr),
	}
	root := rootFor(a, args)
	root.SetArgs(asPreCommitMeans(args))
	err := a.setClock(os.Getenv("GOVLINT_NOW"))
	if err == nil {
		err = root.ExecuteContext(ctx)
	}
	if lost := output.Err(); lost != nil && (err == nil || errors.Is(err, errFindings)) {
		err = lost // whichever command it was, its result did not arrive
	}
	if err == nil {
		return 0
	}
	if code, ok := errors.AsType[exitCode](err); ok {
		return int(code)
	}
	fmt.Fprintln(stderr, "govlint:", terminal.SafeLines(hidePasswords(err.Error())))
	return int(errTrouble)
}

// hidePasswords covers a database's URL that was typed where a path or a command goes, and that the error repeats.
func hidePasswords(message string) string {
	return regexp.MustCompile(`(\w\w:[/\\]+[^\s:/@]*:)\S*(@)|(password=)[^\s&"]+`).ReplaceAllString(message, "$1$3***$2")
}

// rootFor leaves out all other commands for a check, which a hook may run for each file.
func rootFor(a *app, args []string) *cobra.Command {
	if len(args) == 0 || args[0] != "check" {
		return rootCommand(a)
	}
	root := bareRoot(a)
	root.AddCommand(checkCommand(a))
	return root
}

func rootCommand(a *app) *cobra.Command {
	root := bareRoot(a)
	addCommands(root, a)
	refuseUnknownSubcommands(root)
	return root
}

func bareRoot(a *app) *cobra.Command {
	root := &cobra.Command{
		Use:   "govlint",
		Short: "Check SQL against data-governance policies",
		Long: `govlint works out which columns SQL reads and judges each against your policies.

Start with "govlint check" in a folder of SQL files or a dbt project. It needs no set-up.

Exit status: 0 when all is well, 1 for findings, 2 when govlint could not do its job.`,
		Version:       version.String(),
		SilenceUsage:  true,
		SilenceErrors: true,
		PersistentPreRun: func(cmd *cobra.Command, _ []string) {
			if slices.Contains([]string{"check", "fix", "baseline", "report", "init", "lineage", "trace", "coverage"}, cmd.Name()) {
				collector.ShortLived()
			}
		},
	}
	root.SetIn(a.stdin)
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	root.SetVersionTemplate("govlint {{.Version}}\n")
	root.SetFlagErrorFunc(flagError)
	return root
}

// refuseUnknownSubcommands keeps a typo after a group's name from printing help and exiting 0.
func refuseUnknownSubcommands(parent *cobra.Command) {
	for _, cmd := range parent.Commands() {
		if cmd.HasSubCommands() && !cmd.Runnable() {
			cmd.Args = cobra.NoArgs
			cmd.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
		}
		refuseUnknownSubcommands(cmd)
	}
}

func flagError(cmd *cobra.Command, err error) error {
	return fmt.Errorf("%w\nRun \"%s --help\" for usage", err, cmd.CommandPath())
}

func (a *app) setClock(value string) error {
	if value == "" {
		return nil
	}
	at, err := source.ParseTime(value)
	if err != nil {
		return fmt.Errorf("GOVLINT_NOW: %w", err)
	}
	a.now = func() time.Time { return at }
	return nil
}
