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
	var caller callerFlags
	var address string
	cmd := &cobra.Command{
		Use:   "config CLIENT",
		Short: "Print the settings that connect an agent",
		Long: "Print the JSON for one of " + strings.Join(client.Names(), ", ") + `.
It starts govlint in this project or, with --url, reaches a server with the token in $` + client.TokenVariable + `.
With --scopes query, the settings pass on $` + client.WarehouseVariable + ", so that they need not hold the database's URL.",
		Example:   "  govlint mcp config claude-code --role analyst > .mcp.json\n  govlint mcp config claude-code --role analyst --scopes query > .mcp.json",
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
				settings, err = localSettings(client, program, flags.dir, &caller)
			}
			if err != nil {
				return err
			}
			fmt.Fprintf(a.stderr, "Add this to %s:\n", client.File)
			_, err = fmt.Fprintf(a.stdout, "%s\n", settings)
			if _, queries, _ := caller.arguments(); queries {
				fmt.Fprintln(a.stderr, client.WarehouseHint())
			}
			return err
		},
	}
	flags.addDir(cmd)
	caller.add(cmd)
	cmd.Flags().StringVar(&address, "url", "", "the `URL` of a govlint server, whose token sets the role")
	for _, local := range callerFlagNames {
		cmd.MarkFlagsMutuallyExclusive("url", local)
	}
	return cmd
}

func localSettings(client client.Client, program, dir string, caller *callerFlags) ([]byte, error) {
	folder, found, err := locate.Open(dir)
	if err != nil {
		return nil, err
	} else if !found {
		return nil, store.ErrNoProject
	}
	args, queries, err := caller.arguments()
	if err != nil {
		return nil, err
	}
	return client.Local(program, append([]string{"mcp", "--project", folder.Dir}, args...), queries)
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
