package main

import "github.com/spf13/cobra"

// commands lists the top-level commands, one a line.
func commands(a *app) []*cobra.Command {
	return []*cobra.Command{
		baselineCommand(a),
		catalogCommand(a),
		checkCommand(a),
		explainCommand(a),
		fixCommand(a),
		hookCommand(a),
		initCommand(a),
		lineageCommand(a),
		policyCommand(a),
		authorizeCommand(a),
		coverageCommand(a),
		traceCommand(a),
		reportCommand(a),
		mcpCommand(a),
		serveCommand(a),
		tokenCommand(a),
		clientCommand(a),
		publishCommand(a),
		pullCommand(a),
		publicationCommand(a),
		workspaceCommand(a),
		environmentCommand(a),
		requestCommand(a),
		draftCommand(a),
		stewardCommand(a),
		ledgerCommand(a),
		backupCommand(a),
		versionCommand(a),
	}
}
