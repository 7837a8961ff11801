package main

import "github.com/spf13/cobra"

// commands lists the top-level commands, one a line.
func commands(a *app) []*cobra.Command {
	return []*cobra.Command{
		lineageCommand(a),
		versionCommand(a),
	}
}
