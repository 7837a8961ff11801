package main

import "github.com/spf13/cobra"

// addCommands gives the root its commands, in the groups that --help shows.
func addCommands(root *cobra.Command, a *app) {
	group := func(id, title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: id, Title: title})
		for _, cmd := range commands {
			cmd.GroupID = id
		}
		root.AddCommand(commands...)
	}
	group("check", "Check SQL:",
		checkCommand(a),
		fixCommand(a),
		baselineCommand(a),
		hookCommand(a),
		reportCommand(a),
		lspCommand(a),
		explainCommand(a),
	)
	group("setup", "Set up a project and its policies:",
		initCommand(a),
		catalogCommand(a),
		policyCommand(a),
		exemptCommand(a),
	)
	group("ask", "Ask about your data:",
		lineageCommand(a),
		traceCommand(a),
		coverageCommand(a),
		authorizeCommand(a),
		auditCommand(a),
	)
	group("serve", "Answer AI agents:",
		mcpCommand(a),
		serveCommand(a),
		publishCommand(a),
	)
	group("review", "Review what agents ask for:",
		requestCommand(a),
		draftCommand(a),
		pullCommand(a),
		ledgerCommand(a),
	)
	group("administer", "Administer the server:",
		tokenCommand(a),
		clientCommand(a),
		stewardCommand(a),
		workspaceCommand(a),
		environmentCommand(a),
		publicationCommand(a),
		backupCommand(a),
	)
	group("other", "Other commands:", versionCommand(a))
	root.SetHelpCommandGroupID("other")
	root.SetCompletionCommandGroupID("other")
}
