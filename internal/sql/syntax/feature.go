package syntax

// A feature is one way in which dialects differ. Syntax that can have only one
// meaning needs no feature: it is accepted wherever it is written.
type feature uint8

// Lexical features.
const (
	nestedComments     feature = iota // /* a /* b */ c */
	hashComments                      // # to the end of the line
	slashComments                     // // to the end of the line
	spacedComments                    // -- needs a space after it, and only a line feed ends it
	continuedComments                 // a backslash carries a -- comment over the line's end
	executedComments                  // /*! code */
	backslashEscapes                  // 'it\'s'
	numericEscapes                    // '\x73', '\163' and '\u0073'
	escapeStrings                     // E'it\'s'
	unicodeEscapes                    // U&'\0073' and U&"\0073"
	rawStrings                        // r'\d'
	rawQuoteEscapes                   // in a raw string, \' does not end the string
	tripleQuotes                      // '''it's'''
	doubleQuotedText                  // "text" is a string
	dollarQuotes                      // $$text$$
	dollarTags                        // $tag$text$tag$
	backtickNames                     // `name`
	dottedQuotes                      // `a.b.c` is three parts of a table's name, and takes backslash escapes
	bracketNames                      // [name]
	hashNames                         // #temporary
	cutNames                          // a name ends after 63 bytes
	digitNames                        // 1st_place
	numberSuffixes                    // 1L, 2.5BD
	digitSeparators                   // 1_000
	atVariables                       // @name and @@name
	dollarVariables                   // $name is a session variable, and $1 a column
	dollarWords                       // $action and $path are names, and $1.50 is money
	stages                            // @stage/path and file://path
	substitutions                     // ${name} or $(name), replaced by the client
	ampersandVariables                // &name and <% name %>, likewise
	customOperators                   // any run of operator characters is an operator
	unicodeSpaces                     // a no-break space separates tokens
	metaCommands                      // psql's \commands and :variables
	lineCommands                      // a line such as :setvar, !set or .mode is for the client
	goBatches                         // GO on a line of its own
	delimiterCommand                  // DELIMITER //
	notebookCells                     // -- COMMAND ---------- ends a statement

	// Expressions.
	logicalSymbols   // || is OR, && is AND, and XOR, DIV, MOD and := are operators
	stringAliases    // SELECT a 'name'; so only dates and times are typed literals
	typedLiterals    // DATE '2024-01-01'
	colonPaths       // column:field.field
	lambdas          // x -> x + 1 in any call
	listLambdas      // x -> x + 1 in list functions only, since -> also reads JSON
	bracketLists     // [1, 2] and [x FOR x IN list]
	braceStructs     // {'a': 1}
	odbcEscapes      // {d '2024-01-01'}, {fn now()} and {oj a JOIN b ON c}
	angleTypes       // ARRAY<INT64>[1] and STRUCT<a INT64>(1)
	hashPositions    // #2
	columnsStar      // COLUMNS('regexp')
	nameFunction     // IDENTIFIER('name')
	priorOperator    // CONNECT BY, PRIOR and the (+) of an outer join
	subscriptWords   // list[OFFSET(0)]
	bareIntervals    // INTERVAL n DAY, with any expression as n
	typeFirstCasts   // CONVERT(type, value)
	updateTests      // UPDATE(a) asks whether a trigger's statement sets a column
	chainedCalls     // (value).f(x)
	approximateCalls // APPROXIMATE count(DISTINCT x)
	softKeywords     // a keyword names a table or a column where it can mean nothing else: from = to
	bareFieldNames   // STRUCT(x a), without AS
	namedTuples      // (x AS a, y AS b), in VALUES too
	rowLocators      // %%physloc%%
	assignArguments  // f(name := value)

	// Queries.
	trailingCommas  // SELECT a, FROM t
	emptySelect     // SELECT FROM t
	topClause       // SELECT TOP 5
	selectModifiers // SELECT SQL_NO_CACHE
	selectAsStruct  // SELECT AS STRUCT
	starExcept      // * EXCEPT (a)
	starExclude     // * EXCLUDE a
	starReplace     // * REPLACE (x AS a), * RENAME and * ILIKE
	prefixAliases   // SELECT name: value
	equalsAliases   // SELECT name = value, and SELECT @x = value
	qualifyClause   // QUALIFY
	orderByAll      // ORDER BY ALL
	groupByAuto     // GROUP BY AUTO
	scriptColumns   // SELECT TRANSFORM (a) USING 'script'
	bareColumnLists // SELECT f(x) (a, b) and FROM (query) (a, b), with neither AS nor a name
	crossConditions // CROSS JOIN b ON c
	excludeLists    // SELECT * EXCLUDE a, b leaves out both
	fromFirst       // FROM t SELECT a, or FROM t alone
	pipeSyntax      // |> WHERE a
	stepwiseSet     // in |> SET a = 1, b = a, the second value sees the first
	pivotStatements // PIVOT t ON a
	pivotClauses    // t PIVOT (...) and t UNPIVOT (...)
	rowPatterns     // MATCH_RECOGNIZE
	semiJoins       // SEMI JOIN and ANTI JOIN
	aliasedValues   // (VALUES (1) AS t (a)), with the alias inside
	qualifiedUsing  // JOIN b USING (a.id), which means USING (id)
	nearestJoins    // JOIN t NEAREST 3 BY DISTANCE x
	dashedNames     // my-project.dataset.table, and the wildcard table_*
	stringTables    // FROM 'file.csv'
	formatTables    // FROM csv.`path`, FROM STREAM t and FROM t@v1
	tableBranches   // INSERT INTO t@branch
	tableHints      // t WITH (NOLOCK), t (NOLOCK) and OPTION (...)
	indexHints      // USE INDEX (i), PARTITION (p) and FROM DUAL
	onlyTables      // FROM ONLY t, and FROM t *
	intoVariables   // SELECT ... INTO names variables, never a table

	// Statements.
	optionalSemicolons // the next statement's keyword ends this one
	outputClause       // OUTPUT inserted.a
	multiInsert        // INSERT ALL and INSERT FIRST
	fromInserts        // FROM t INSERT INTO a SELECT ... INSERT INTO b SELECT ...
	insertModifiers    // INSERT IGNORE, UPDATE LOW_PRIORITY
	copyClones         // CREATE TABLE a COPY b
	scriptBlocks       // BEGIN ... END, IF and loops, outside routines too
	declareSections    // DECLARE a int; b int; BEGIN, and a := 1
	sandboxedFunctions // a function in another language cannot run SQL
	stringBodies       // a routine's body is a string
	usesDatabase       // USE name picks a database rather than a schema
	usesEither         // USE name may pick either
	describesData      // SUMMARIZE
	describesQueries   // DESCRIBE query gives its columns' names and types, and does not run it
	histogramTables    // FROM histogram(t, column)

	// Grants.
	inheritedGrants     // a right on a schema or a database holds for the tables in it
	accountGrants       // GRANT ... ON ACCOUNT
	databasesAreSchemas // ON DATABASE d names a schema
	typedGrantees       // TO "group:name"

	featureCount
)

type features [featureCount]bool

func having(list ...feature) (set features) {
	for _, f := range list {
		set[f] = true
	}
	return set
}
