package project

// ruleNames lists the rules that a config may name.
func ruleNames() []string {
	return []string{
		"mask-required", "access-denied", "use-prohibited", "review-required", "policy-conflict", "condition-unmet",
		"ungoverned-table", "unparsed-sql", "unresolved-name", "opaque-sql", "parser-disagreement",
		"unused-suppression", "invalid-comment",
	}
}
