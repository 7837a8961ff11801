package syntax

import "sync"

// A Dialect is a table of features. The parser and the resolver ask what it
// allows, never which dialect it is.
type Dialect struct {
	Name    string
	Aliases []string
	Naming

	features features
	// Each list of words is separated by spaces.
	reserved   string // never a column's name, beyond commonReserved
	unreserved string // of commonReserved, but only clause words here
	clauses    string // may name a column, but start a clause where an alias could stand
	values     string // stand for a value without parentheses, beyond commonValues
	operators  string // infix words, beyond commonOperators
	// wordArguments lists "function:position" for each argument that is a keyword, such as a date part.
	wordArguments string
	// everyone lists the roles, besides PUBLIC, that all users have.
	everyone []string

	once  sync.Once
	words *vocabulary
}

const (
	postgresValues   = "true false default user current_user session_user current_role current_catalog current_schema localtime localtimestamp"
	postgresReserved = "all any asc both check column constraint desc do end except fetch for foreign grant leading limit offset only primary references returning some trailing unique window"
)

// Dialects lists every dialect.
var Dialects = []*Dialect{
	{
		Name: "postgres", Aliases: []string{"postgresql"}, Naming: postgresNaming,
		features: having(nestedComments, escapeStrings, unicodeEscapes, dollarQuotes, dollarTags, digitSeparators, cutNames,
			customOperators, metaCommands, typedLiterals, assignArguments, emptySelect, onlyTables, declareSections, stringBodies),
		reserved: postgresReserved, values: postgresValues + " system_user",
		operators:     "ilike similar isnull notnull overlaps operator",
		wordArguments: "normalize:1",
	},
	{
		Name: "mysql", Aliases: []string{"mariadb"}, Naming: mysqlNaming,
		features: having(hashComments, spacedComments, executedComments, backslashEscapes, doubleQuotedText, backtickNames,
			digitNames, atVariables, delimiterCommand, logicalSymbols, stringAliases, typedLiterals, odbcEscapes, bareIntervals,
			selectModifiers, qualifyClause, indexHints, crossConditions, intoVariables, insertModifiers, scriptBlocks, inheritedGrants),
		reserved:      "all asc desc for limit",
		clauses:       "straight_join use force ignore lock partition procedure returning do",
		values:        "true false default current_user localtime localtimestamp utc_date utc_time utc_timestamp",
		operators:     "regexp rlike xor div mod sounds member",
		wordArguments: "timestampadd:0 timestampdiff:0 get_format:0",
	},
	{
		Name: "snowflake", Naming: snowflakeNaming,
		features: having(slashComments, backslashEscapes, numericEscapes, dollarQuotes, dollarVariables, stages, ampersandVariables, lineCommands,
			unicodeSpaces,
			typedLiterals, colonPaths, lambdas, bracketLists, braceStructs, nameFunction, priorOperator, trailingCommas, topClause,
			starExclude, starReplace, qualifyClause, orderByAll, pivotClauses, rowPatterns, stringTables, intoVariables, multiInsert,
			aliasedValues, qualifiedUsing, scriptBlocks, declareSections, sandboxedFunctions, stringBodies, usesDatabase, accountGrants),
		reserved: "all qualify",
		clauses:  "directed minus sample asof match_condition start connect changes resample do",
		values:   "true false current_user localtime localtimestamp", operators: "ilike regexp rlike",
		wordArguments: "dateadd:0 datediff:0 date_part:0 date_trunc:0 timeadd:0 timediff:0 timestampadd:0 timestampdiff:0 last_day:1 extract:0",
	},
	{
		Name: "bigquery", Naming: bigqueryNaming,
		features: having(hashComments, backslashEscapes, numericEscapes, rawStrings, rawQuoteEscapes, tripleQuotes, doubleQuotedText,
			backtickNames, dottedQuotes, atVariables, unicodeSpaces, typedLiterals, lambdas, bracketLists, angleTypes, subscriptWords,
			bareIntervals, chainedCalls, trailingCommas, selectAsStruct, starExcept, starReplace, qualifyClause, fromFirst, pipeSyntax,
			pivotClauses, rowPatterns, dashedNames, intoVariables, copyClones, scriptBlocks, sandboxedFunctions, inheritedGrants, typedGrantees),
		everyone: []string{"allusers", "allauthenticatedusers"},
		reserved: "all asc desc end for limit window", clauses: "do assert_rows_modified",
		values: "true false default current_datetime",
		wordArguments: "date_diff:2 datetime_diff:2 time_diff:2 timestamp_diff:2 date_trunc:1 datetime_trunc:1 time_trunc:1 " +
			"timestamp_trunc:1 last_day:1 normalize:1 normalize_and_casefold:1",
	},
	{
		Name: "databricks", Aliases: []string{"spark"}, Naming: databricksNaming,
		features: having(nestedComments, continuedComments, backslashEscapes, numericEscapes, rawStrings, doubleQuotedText, dollarQuotes,
			backtickNames, digitNames, numberSuffixes, substitutions, unicodeSpaces, notebookCells, typedLiterals, colonPaths, lambdas,
			nameFunction, starExcept, qualifyClause, orderByAll, fromFirst, pipeSyntax, pivotClauses, rowPatterns, semiJoins,
			scriptColumns, bareColumnLists, crossConditions, bareFieldNames, namedTuples, fromInserts,
			aliasedValues, softKeywords, stepwiseSet, nearestJoins, formatTables, stringTables, intoVariables, scriptBlocks, sandboxedFunctions,
			describesQueries, inheritedGrants, databasesAreSchemas),
		everyone:   []string{"account users", "users"},
		unreserved: "order group",
		clauses:    "minus semi anti asof match_condition sort cluster distribute insert watermark do",
		values:     "true false current_user", operators: "ilike regexp rlike div",
		wordArguments: "dateadd:0/3 date_add:0/3 datediff:0/3 date_diff:0/3 timestampadd:0 timestampdiff:0 timediff:0",
	},
	{
		Name: "redshift", Naming: redshiftNaming,
		features: having(nestedComments, backslashEscapes, numericEscapes, escapeStrings, dollarQuotes, dollarTags, hashNames,
			customOperators, metaCommands, typedLiterals, priorOperator, typeFirstCasts, trailingCommas, topClause, starExclude, qualifyClause, orderByAll,
			pivotClauses, onlyTables, approximateCalls, namedTuples, excludeLists, declareSections, sandboxedFunctions, stringBodies),
		reserved: "all asc desc end for limit offset", clauses: "minus start connect",
		values:        "true false default user current_user session_user current_user_id current_schema current_aws_account current_namespace localtime localtimestamp",
		operators:     "ilike similar isnull notnull overlaps operator",
		wordArguments: "dateadd:0 datediff:0 date_part:0 datepart:0 pgdate_part:0",
	},
	{
		Name: "duckdb", Naming: duckdbNaming,
		features: having(nestedComments, escapeStrings, unicodeEscapes, dollarQuotes, dollarTags, digitSeparators, customOperators,
			unicodeSpaces, lineCommands, nearestJoins, stringAliases, typedLiterals, listLambdas,
			bracketLists, braceStructs, hashPositions, columnsStar, bareIntervals,
			chainedCalls, assignArguments, trailingCommas, starExclude, starExcept, starReplace, prefixAliases, qualifyClause, orderByAll, fromFirst,
			pivotStatements, pivotClauses, semiJoins, stringTables, onlyTables, usesEither, describesData, describesQueries, histogramTables),
		reserved: postgresReserved + " qualify", clauses: "semi anti asof positional",
		values:    "true false default current_user current_role current_catalog current_schema localtime localtimestamp",
		operators: "ilike similar isnull notnull glob overlaps operator",
	},
	{
		Name: "trino", Aliases: []string{"athena", "presto"}, Naming: trinoNaming,
		features: having(unicodeEscapes, backtickNames, digitSeparators, typedLiterals, lambdas, bracketLists, groupByAuto, rowPatterns, intoVariables,
			dollarQuotes, sandboxedFunctions, tableBranches, inheritedGrants),
		reserved:      "end for",
		values:        "true false current_user current_role current_catalog current_schema current_path localtime localtimestamp",
		wordArguments: "normalize:1",
	},
	{
		Name: "tsql", Aliases: []string{"mssql", "sqlserver"}, Naming: tsqlNaming,
		features: having(nestedComments, bracketNames, hashNames, atVariables, dollarWords, substitutions, unicodeSpaces, goBatches, lineCommands,
			stringAliases, odbcEscapes, typeFirstCasts, updateTests, rowLocators, chainedCalls, topClause, equalsAliases, pivotClauses, tableHints,
			optionalSemicolons, outputClause, scriptBlocks, usesDatabase, inheritedGrants),
		everyone: []string{"guest"},
		reserved: batchStarters + " all asc desc end for option", unreserved: "using", clauses: "output throw",
		values:        "default user current_user session_user system_user $action",
		wordArguments: "dateadd:0 datediff:0 datediff_big:0 datename:0 datepart:0 datetrunc:0 date_bucket:0",
	},
}
