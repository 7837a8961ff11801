package main

import (
	"bufio"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/govlint/govlint/internal/base/terminal"
	"github.com/govlint/govlint/internal/service/store"
)

func stewardCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{Use: "steward", Short: "Manage the people who approve drafts and requests"}
	var auditor bool
	add := passwordCommand(a, "add NAME", "Create a steward's or an auditor's account", func(ctx context.Context, db *store.Store, workspace, name, password string) (string, error) {
		create := db.AddSteward
		if auditor {
			create = db.AddAuditor
		}
		account, err := create(ctx, workspace, name, password, store.LocalUser())
		return "Added " + account.Kind() + " " + account.Name, err
	})
	add.Flags().BoolVar(&auditor, "auditor", false, "the account reads every page, and changes nothing")
	reset := passwordCommand(a, "password NAME", "Give a steward a new password, and end their sessions", func(ctx context.Context, db *store.Store, workspace, name, password string) (string, error) {
		return "Changed the password of " + name, db.SetPassword(ctx, workspace, name, password, store.LocalUser())
	})
	cmd.AddCommand(add, stewardListCommand(a), reset, stewardRemoveCommand(a))
	return cmd
}

func passwordCommand(a *app, use, short string, set func(ctx context.Context, db *store.Store, workspace, name, password string) (string, error)) *cobra.Command {
	var flags stateFlags
	var chosen bool
	cmd := &cobra.Command{
		Use:   use,
		Short: short,
		Long:  short + ".\nStandard output gets a random password, once, unless --password-stdin gives one. Only its hash is stored.",
		Args:  cobra.ExactArgs(1),
		RunE: flags.run(a, func(ctx context.Context, db *store.Store, args []string) (err error) {
			password := rand.Text()
			if chosen {
				password, err = a.readPassword("New password: ")
				if err != nil {
					return err
				}
			}
			done, err := set(ctx, db, flags.Workspace, args[0], password)
			if err != nil {
				return err
			} else if chosen {
				fmt.Fprintf(a.stderr, "%s.\n", terminal.Safe(done))
				return nil
			}
			fmt.Fprintf(a.stderr, "%s. The password cannot be shown again.\n", terminal.Safe(done))
			_, err = fmt.Fprintln(a.stdout, password)
			return err
		}),
	}
	flags.addWorkspace(cmd)
	cmd.Flags().BoolVar(&chosen, "password-stdin", false, "read the password, of at least 12 characters, from standard input")
	return cmd
}

// readPassword asks at a terminal, without an echo, and otherwise takes the first line of input.
func (a *app) readPassword(prompt string) (string, error) {
	if in, ok := a.stdin.(*os.File); ok && term.IsTerminal(int(in.Fd())) {
		fmt.Fprint(a.stderr, prompt)
		password, err := term.ReadPassword(int(in.Fd()))
		fmt.Fprintln(a.stderr)
		return string(password), err
	}
	line, err := bufio.NewReader(io.LimitReader(a.stdin, 1024)).ReadString('\n')
	line = strings.TrimPrefix(strings.TrimRight(line, "\r\n"), "\uFEFF")
	if line != "" {
		return line, nil
	} else if err == nil || errors.Is(err, io.EOF) {
		err = errors.New("standard input holds no password")
	}
	return "", err
}

func stewardListCommand(a *app) *cobra.Command {
	var flags stateFlags
	list := listing[store.Steward]{
		none:   "No stewards. govlint steward add makes one.",
		header: []string{"Name", "Added", "Kind", "Signs in with"},
		row: func(s store.Steward) []string {
			method := "password"
			if s.Person != "" {
				method = "provider"
			}
			return []string{s.Name, showTime(s.CreatedAt), s.Kind(), method}
		},
	}
	cmd := &cobra.Command{
		Use:   "list",
		Short: "List a workspace's stewards and auditors",
		Args:  cobra.NoArgs,
		RunE: flags.run(a, func(ctx context.Context, db *store.Store, _ []string) error {
			stewards, err := db.Stewards(ctx, flags.Workspace)
			return list.print(a, stewards, err)
		}),
	}
	flags.addWorkspace(cmd)
	list.addFormat(cmd)
	return cmd
}

func stewardRemoveCommand(a *app) *cobra.Command {
	var flags stateFlags
	cmd := &cobra.Command{
		Use:   "remove NAME",
		Short: "End a steward's account, sessions and approvals of open requests",
		Args:  cobra.ExactArgs(1),
		RunE: flags.run(a, func(ctx context.Context, db *store.Store, args []string) error {
			err := db.RemoveSteward(ctx, flags.Workspace, args[0], store.LocalUser())
			if err == nil {
				fmt.Fprintf(a.stdout, "Removed steward %s.\n", terminal.Safe(args[0]))
			}
			return err
		}),
	}
	flags.addWorkspace(cmd)
	return cmd
}
