package main

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/govlint/govlint/internal/service/store"
	"github.com/govlint/govlint/internal/service/tool"
	"github.com/govlint/govlint/mcp"
)

// callerFlags say who the agent is that talks over stdio. Over HTTP, its token does.
type callerFlags struct {
	role, purpose      string
	scopes, attributes []string
}

var callerFlagNames = []string{"role", "purpose", "scopes", "attribute"}

func (f *callerFlags) add(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.role, "role", "", "the `role` that the agent acts in")
	cmd.Flags().StringVar(&f.purpose, "purpose", "", "the one `purpose` that its calls are judged for (default: what each call declares)")
	cmd.Flags().StringSliceVar(&f.scopes, "scopes", nil, "the tools that it gets, a `list` of read, request and query (default: read and request, and query if there is a warehouse)")
	cmd.Flags().StringArrayVar(&f.attributes, "attribute", nil, "a `NAME=VALUE` that row filters read as {caller.NAME} (repeatable)")
}

func (f *callerFlags) options() (mcp.Options, error) {
	scopes := strings.Fields(strings.ToLower(strings.Join(f.scopes, " ")))
	if err := tool.CheckLocalScopes(scopes); err != nil {
		return mcp.Options{}, err
	}
	attributes, err := store.ParseAttributes(f.attributes)
	return mcp.Options{Purpose: f.purpose, Scopes: scopes, Attributes: attributes}, err
}

// arguments returns the flags as govlint mcp takes them, and whether they give the query tools.
func (f *callerFlags) arguments() (args []string, queries bool, err error) {
	options, err := f.options()
	if f.role != "" {
		args = append(args, "--role", f.role)
	}
	if f.purpose != "" {
		args = append(args, "--purpose", f.purpose)
	}
	if len(options.Scopes) > 0 {
		args = append(args, "--scopes", strings.Join(options.Scopes, ","))
	}
	for _, attribute := range f.attributes {
		args = append(args, "--attribute", attribute)
	}
	return args, slices.Contains(options.Scopes, tool.ScopeQuery), err
}
