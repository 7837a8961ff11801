package rule

// All returns every rule, in the order of the docs.
func All() []Rule {
	return []Rule{{
		ID: MaskRequired, Severity: "fail",
		Summary: "A masked column is read raw.",
		Why: "Filtering, sorting or grouping by a value gives it away as surely as returning it, so every use counts unless " +
			"the policy's `allowIn` accepts it. A policy that is not enforced only warns, as does a guess in a project without policies.",
		Fix: "Drop the column, pass it through a function in the policy's `satisfiedBy`, or run the SQL under an exempt role. " +
			"If the warehouse applies the mask, say so in the policy with `appliedBy: warehouse`.",
		Bad: "SELECT email FROM customers;", Good: "SELECT mask_email(email) FROM customers;",
	}, {
		ID: AccessDenied, Severity: "fail",
		Summary: "The role may not read this table or column, or may not write to it.",
		Why: "A policy denies the role, allows only others, leaves it out of `writeRoles`, or limits how far back the role may read. " +
			"The role comes from `--role` or from `contexts` in govlint.yaml, never from the SQL file. " +
			"A policy that is not enforced only warns.",
		Fix:   "Leave the table or column out, give the file the role that really runs it, or ask the policy's steward for access.",
		Flags: "--role analyst",
		Bad:   "SELECT sum(amount) FROM payments;", Good: "SELECT sum(total) FROM orders;",
	}, {
		ID: UseProhibited, Severity: "fail",
		Summary: "The data may not be used for this purpose.",
		Why: "A policy prohibits the purpose, the AI use or the transfer. Such rules follow the value through views and models. " +
			"They are checked only when the SQL has a purpose or a scenario. A policy that is not enforced only warns.",
		Fix:   "Use other data, or ask the policy's steward. Masking does not lift a prohibition.",
		Flags: "--purpose ai.training",
		Bad:   "SELECT body FROM support_tickets;", Good: "SELECT name FROM products;",
	}, {
		ID: ReviewRequired, Severity: "fail",
		Summary: "A person has to decide.",
		Why: "The policies neither allow nor deny: the role or purpose that a rule needs is missing, the purpose is not among " +
			"the permitted ones, or DDL renames, copies or shares governed data, takes a control off it, or grants it against its policy.",
		Fix: "Give the missing role or purpose. Otherwise have the steward review the change, and update the policy with it.",
		Bad: "ALTER TABLE customers RENAME COLUMN email TO contact;", Good: "ALTER TABLE customers ADD COLUMN locale text;",
	}, {
		ID: PolicyConflict, Severity: "fail",
		Summary: "Two policies contradict each other.",
		Why:     "One allows what another of the same rank denies, and govlint does not pick a side.",
		Fix:     "Narrow one policy's selector, or give one a clearly higher `priority`.",
	}, {
		ID: ConditionUnmet, Severity: "fail",
		Summary: "The read is allowed only on a condition.",
		Why: "A row filter or a consent rule applies, and the SQL does not keep to it for each mention of the table. " +
			"Or the condition is one that no SQL can show: an approval, anonymization, a restriction on models or a retention period. " +
			"A policy that is not enforced only warns.",
		Fix: "Add the predicate to the WHERE clause. If the warehouse applies a row filter, say so in the policy with `appliedBy: warehouse`. " +
			"If a process meets the condition, list `condition-unmet` under `suppressible` and say so in a suppression comment.",
		Flags: "--role marketer --purpose marketing.advertising",
		Bad:   "SELECT mask_email(email) FROM customers;", Good: "SELECT mask_email(email) FROM customers WHERE marketing_opt_in;",
	}, {
		ID: UngovernedTable, Severity: "warn",
		Summary: "No policy reaches this table.",
		Why: "Nobody has said what the table holds, so its passing would mean nothing. Each table is reported once in a run. " +
			"A project without policies, and a dbt model, never get this finding.",
		Fix: "Select the table in a policy; a `classification` alone is enough. Or set `ungoverned-table: note` under `rules`.",
		Bad: "SELECT * FROM customers_backup;", Good: "SELECT * FROM products;",
	}, {
		ID: UnparsedSQL, Severity: "fail",
		Summary: "A statement could not be parsed.",
		Why:     "What was not understood could read anything, so it never passes. The file's other statements are still checked.",
		Fix:     "Correct the syntax, or name the right dialect with `--dialect` or in govlint.yaml.",
		Bad:     "SELECT id FROM customers WHERE;", Good: "SELECT id FROM customers;",
	}, {
		ID: UnresolvedName, Severity: "fail",
		Summary: "A name matches nothing, or several things.",
		Why:     "No table in scope has the column, or several tables of the catalog have the name. Either the SQL or the catalog is wrong.",
		Fix:     "Correct or qualify the name, or bring the catalog up to date.",
		Bad:     "SELECT contry FROM customers;", Good: "SELECT country FROM customers;",
	}, {
		ID: OpaqueSQL, Severity: "fail",
		Summary: "A statement hides what it reads.",
		Why: "SQL that is put together at run time, a call of a procedure or a table function whose body govlint lacks, and a call of any routine " +
			"whose body it cannot read, can read any column. " +
			"With no policies in the project, this only warns.",
		Fix: "Write the query out, or add the routine's definition to the repository or the catalog. If it cannot be, list `opaque-sql` under `suppressible` and give the reason in a suppression comment.",
		Bad: "CALL export_table('customers');", Good: "SELECT id, country FROM customers;",
	}, {
		ID: UnknownFunction, Severity: "fail",
		Summary: "A statement calls a function that has no definition.",
		Why: "A function's body can read any table, whatever its arguments are. A name without a schema only warns, " +
			"since it may be a built-in function that govlint does not list. Each function is reported once in a run. " +
			"A project without policies never gets this finding, and nor do Redshift and Trino, whose functions cannot read tables.",
		Fix: "Add its `CREATE FUNCTION` to the repository, or run `govlint catalog import`. " +
			"If it reads only its arguments, list it under `accessControl.readOnlyFunctions` in a policy.",
		Bad: "SELECT crm.label(id) FROM products;", Good: "SELECT upper(name) FROM products;",
	}, {
		ID: ParserDisagreement, Severity: "fail",
		Summary: "The engine's own grammar reads a statement differently.",
		Why: "PostgreSQL and MySQL statements are parsed a second time, with those engines' grammars. " +
			"If that finds other statement boundaries, or a name that govlint missed, the verdict cannot be trusted.",
		Fix: "Simplify the quoting or comments at that place, and report the statement as a bug in govlint.",
	}, {
		ID: InvalidComment, Severity: "warn",
		Summary: "A govlint comment cannot be obeyed.",
		Why: "It names an unknown rule, lacks its reason, has expired or tries to choose a role. It then has no effect. " +
			"A purpose that is unknown, or differs from an earlier one, fails: the rules on use would go unchecked.",
		Fix: "Write `-- govlint: ignore RULE -- reason` or `-- govlint: purpose=KEY`.",
		Bad: "-- govlint: role=privacy_admin\nSELECT id FROM customers;", Good: "-- govlint: purpose=analytics.reporting\nSELECT id FROM customers;",
	}, {
		ID: UnusedSuppression, Severity: "note",
		Summary: "A suppression silences nothing.",
		Why:     "Left in place, it would hide the next finding there.",
		Fix:     "Remove the comment.",
		Bad:     "SELECT id FROM customers; -- govlint: ignore mask-required -- needed for the audit", Good: "SELECT id FROM customers;",
	}}
}
