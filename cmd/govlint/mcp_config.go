package main

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/govlint/govlint/internal/project/locate"
	"github.com/govlint/govlint/internal/service/client"
	"github.com/govlint/govlint/internal/service/store"
)

func mcpConfigCommand(a *app) *cobra.Command {
	var flags projectFlags
	var role, purpose, address string
	cmd := &cobra.Command{
		Use:   "config CLIENT",
		Short: "Print the settings that connect an agent",
		Long: "Print the JSON for one of " + strings.Join(client.Names(), ", ") + `.
It starts govlint in this project or, with --url, reaches a server with the token in $` + client.TokenVariable + ".",
		Example:   "  govlint mcp config claude-code --role analyst > .mcp.json",
		ValidArgs: client.Names(),
		Args:      cobra.MaximumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			client, err := client.Named(append(args, "")[0])
			if err != nil {
				return err
			}
			// Desktop programs have neither the shell's PATH nor its current folder.
			program, err := os.Executable()
			if err != nil {
				return err
			}
			var settings []byte
			if address != "" {
				settings, err = remoteSettings(client, program, address)
			} else {
				settings, err = localSettings(client, program, flags.dir, role, purpose)
			}
			if err != nil {
				return err
			}
			fmt.Fprintf(a.stderr, "Add this to %s:\n", client.File)
			_, err = fmt.Fprintf(a.stdout, "%s\n", settings)
			return err
		},
	}
	flags.addDir(cmd)
	cmd.Flags().StringVar(&role, "role", "", "the `role` that the agent acts in")
	cmd.Flags().StringVar(&purpose, "purpose", "", "the one `purpose` that its calls are judged for (default: what each call declares)")
	cmd.Flags().StringVar(&address, "url", "", "the `URL` of a govlint server, whose token sets the role")
	cmd.MarkFlagsMutuallyExclusive("url", "role")
	cmd.MarkFlagsMutuallyExclusive("url", "purpose")
	return cmd
}

func localSettings(client client.Client, program, dir, role, purpose string) ([]byte, error) {
	folder, found, err := locate.Open(dir)
	if err != nil {
		return nil, err
	} else if !found {
		return nil, store.ErrNoProject
	}
	args := []string{"mcp", "--project", folder.Dir}
	if role != "" {
		args = append(args, "--role", role)
	}
	if purpose != "" {
		args = append(args, "--purpose", purpose)
	}
	return client.Local(program, args)
}

func remoteSettings(client client.Client, program, address string) ([]byte, error) {
	u, err := url.Parse(address)
	if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return nil, errors.New("--url must look like https://govlint.example.com/mcp")
	}
	if strings.Trim(u.Path, "/") == "" {
		u.Path = "/mcp"
	}
	return client.Remote(program, u.String())
}
