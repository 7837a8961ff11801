package main

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/govlint/govlint/internal/base/git"
	"github.com/govlint/govlint/internal/base/terminal"
	"github.com/govlint/govlint/internal/project/locate"
)

func hookCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{Use: "hook", Short: "Check staged SQL before each git commit"}
	cmd.AddCommand(hookInstallCommand(a), hookUninstallCommand(a))
	return cmd
}

func hookInstallCommand(a *app) *cobra.Command {
	var flags projectFlags
	cmd := &cobra.Command{
		Use:   "install",
		Short: "Write a git pre-commit hook that runs govlint check --staged",
		Long:  "Write a git pre-commit hook that runs govlint check --staged. Another tool's hook is never overwritten.",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			w, _, err := locate.Open(flags.dir)
			if err != nil {
				return err
			}
			repo, err := git.Open(cmd.Context(), w.Dir)
			if err != nil {
				return err
			}
			var project string // without one, the hook finds every project in the repository
			if flags.dir != "" {
				project, err = repo.Rel(w.Dir)
				if err != nil {
					return err
				}
			}
			binary, err := os.Executable()
			if err != nil {
				return err
			}
			path, err := repo.InstallHook(cmd.Context(), binary, project)
			if err == nil {
				fmt.Fprintln(a.stdout, "Installed", terminal.Safe(filepath.ToSlash(path)))
			}
			return err
		},
	}
	flags.addDir(cmd)
	return cmd
}

func hookUninstallCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "uninstall",
		Short: "Remove the hook that govlint hook install wrote",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			repo, err := git.Open(cmd.Context(), ".")
			if err != nil {
				return err
			}
			path, err := repo.UninstallHook(cmd.Context())
			if err == nil {
				fmt.Fprintln(a.stdout, "Removed", terminal.Safe(filepath.ToSlash(path)))
			}
			return err
		},
	}
}
