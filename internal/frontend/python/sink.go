package python

import (
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/base/lazy"
	"github.com/govlint/govlint/internal/frontend/hole"
)

// A certainty says how surely a call's argument is SQL.
type certainty uint8

const (
	// possible is for a call that may take any text. The text counts if it parses as SQL.
	possible certainty = iota
	// likely is for a method with the name of a database's. The text counts if it has the shape of SQL.
	likely
	// certain is for a database's own call. A value that is not known is a hole.
	certain
)

var (
	// databaseOnly are the functions that nothing but a database's library has.
	databaseOnly = strings.Fields(`executemany executescript exec_driver_sql execute_string copy_expert get_pandas_df get_pandas_df_by_chunks
		get_records read_sql read_sql_query read_gbq read_gbq_query read_database read_database_uri query_and_wait execute_values execute_batch
		copy_from_query fetchval fetchrow start_query_execution execute_sql sql_query raw_sql run_sql`)
	// tableReaders take the name of a table, and perhaps of its columns.
	tableReaders = strings.Fields("read_sql_table copy_to copy_from_table")
	// databaseMethods run SQL if their receiver is a database's.
	databaseMethods = strings.Fields("execute execute_async execute_statement execute_query exec query query_df sql run raw get_first get_df fetch fetch_all fetch_one fetch_val scalar scalars prepare copy")
	// sqlParameters are the names under which calls take SQL.
	sqlParameters = strings.Fields(`sql query operation statement stmt sqlQuery sql_query query_or_table query_string QueryString Sql sql_text
		sql_statement raw_query select_query hql bql sql1 sql2 source_sql copy_sql preoperator postoperator mysql_preoperator mysql_postoperator`)
	cursorNames     = strings.Fields("cur curs cursor crsr cs spark sqlcontext")
	connectionNames = strings.Fields("conn con cnx cnxn connection db database duckdb")
	// vagueNames are given to other things too.
	vagueNames = strings.Fields("engine hook session sess tx txn pool")
	// drivers are the words in the names of the libraries, hooks and operators that talk to a database.
	drivers = strings.Fields(`sql psycopg asyncpg pg8000 postgres duckdb odbc jdbc oracle snowflake bigquery spark databricks redshift
		trino presto athena hive mariadb clickhouse vertica teradata impala django.db dbapi generictransfer`)
	// textOnly are the libraries and functions that look at SQL, or show it, and never run it.
	textOnly = strings.Fields("sqlglot sqlparse sqlfluff pglast logging logger log re print assert parse format validate mock patch error exception expect")
)

var (
	sqlShape = lazy.Regexp(`(?is)^(\s|\(|--[^\n]*\n|#[^\n]*\n|/\*.*?\*/|\{[%#].*?[%#]\}|` + hole.Unknown + `\s)*(select\s.*\bfrom\s|with\s.*\bas\s*\(|insert\s+(\w+\s+){0,3}(into|overwrite)\s|` +
		`update\s.*\bset\s.*=|delete\s+from\s|merge\s.*\busing\s|(create|alter|drop|truncate|cache)\s+(\w+\s+){0,4}(table|view|schema|function|procedure|index)\s|` +
		`copy\s.*\b(from|to)\s|unload\s*\(|export\s+data\s|(grant|revoke)\s.*\bon\s|call\s+[\w.` + "`" + `"-]+\s*\(|(declare|begin|set|use)\b.*;.*\b(select|insert|update|delete|merge)\s)`)
	// sqlStart is what any statement begins with.
	sqlStart = lazy.Regexp(`(?i)^\s*(\(|--|#|/\*|\{[{%#]|\$\{|govlint_unknown|(select|with|insert|update|delete|merge|create|alter|drop|truncate|copy|unload|export|grant|revoke|` +
		`call|exec|execute|declare|begin|do|set|use|from|table|values|replace|upsert|explain|analyze|vacuum|optimize|refresh|cache|show|describe|desc|summarize|pivot|load|if|comment|attach|prepare)\b)`)
	databaseWord = lazy.Regexp(`(?i)sql|query|exec|fetch|select|^run|^read|_df$|^get_data|^load_|^export|^copy|^stream`)
)

// buildsExpression reports whether a call gives a statement that is made of objects.
func buildsExpression(callee *unknown) bool {
	_, name := lastName(callee.path)
	switch name {
	case "select", "insert", "update", "delete", "union", "union_all", "where", "filter", "filter_by", "returning", "order_by", "group_by":
		return true
	case "execute", "scalar", "scalars", "first", "one", "all", "create_engine", "sessionmaker", "Session", "inspect":
		return false
	}
	return callee.isExpression || callee.imported && strings.HasPrefix(callee.path, "sqlalchemy") && !strings.Contains(callee.path, "()")
}

func isOperator(path string) bool {
	return strings.HasSuffix(path, "Operator") || strings.HasSuffix(path, "Sensor") || strings.HasSuffix(path, "GenericTransfer") || strings.HasSuffix(path, "OperatorAsync")
}

func namesDriver(path string) bool {
	path = strings.ToLower(path)
	return slices.ContainsFunc(drivers, func(word string) bool { return strings.Contains(path, word) })
}

// hasWord reports whether a name such as pg_conn or dbCursor2 ends in one of some words, or starts with one.
func hasWord(name string, words []string) bool {
	name = strings.Trim(strings.ToLower(name), "_0123456789")
	parts := strings.Split(name, "_")
	return slices.Contains(words, parts[0]) || slices.Contains(words, parts[len(parts)-1]) ||
		slices.ContainsFunc(words, func(word string) bool { return len(word) > len("conn") && strings.HasSuffix(name, word) })
}

// dialectOf names the dialect that a library, a hook or an operator speaks, or returns "".
func dialectOf(path string) string {
	path = strings.ToLower(path)
	if _, name := lastName(path); strings.Contains(name, "operator") { // FooToBarOperator queries Foo
		path = name
	}
	dialect := ""
	first := len(path)
	for _, sign := range [][2]string{
		{"spark", "databricks"}, {"databricks", "databricks"}, {"hive", "databricks"}, {"bigquery", "bigquery"}, {"gbq", "bigquery"},
		{"snowflake", "snowflake"}, {"duckdb", "duckdb"}, {"mssql", "tsql"}, {"mysql", "mysql"}, {"mariadb", "mysql"},
		{"trino", "trino"}, {"presto", "trino"}, {"athena", "trino"}, {"redshift", "redshift"}, {"sqlite", sqlite},
		{"psycopg", postgres}, {"postgres", postgres}, {"asyncpg", postgres},
	} {
		if i := strings.Index(path, sign[0]); i >= 0 && i < first {
			first = i
			dialect = sign[1]
		}
	}
	return dialect
}

// databaseCall checks what a call of a library is given. It returns the call's result if that matters, and else nil.
func (e *evaluator) databaseCall(callee *unknown, spelt string, args arguments) value {
	owner, name := lastName(callee.path)
	switch {
	case isOperator(callee.path):
		e.operator(callee.path, args)
		return &unknown{}
	case isOperator(owner) && name == "partial":
		return &partial{callee: &unknown{path: owner, imported: true}, args: args}
	case len(args.positional)+len(args.named) == 0 && !args.isOpen:
		return nil
	}
	isMethod := slices.Contains(databaseMethods, name)
	isKnown := isMethod || slices.Contains(databaseOnly, name) || slices.Contains(tableReaders, name)
	if !isKnown && e.run.program.methods[name] == nil && !slices.ContainsFunc(args.all(), holdsText) {
		return nil
	}
	dialect := dialectOf(spelt + "." + name)
	if callee.imported || dialect == "" {
		dialect = dialectOf(callee.path + "." + spelt)
	}
	if name == "copy_to" && !looksLikeCursor(owner, spelt) {
		return nil
	}
	given := sqlArgument(owner, name, args)
	switch {
	case given == nil:
	case name == "table" && dialect == "databricks":
		return &dataFrame{query: selectAll(given, args.at)}
	case slices.Contains(tableReaders, name), (name == "read_sql" || name == "read_gbq") && isTableName(given):
		e.found(selectColumns(given, args), certain, dialect, args)
		return nil
	case slices.Contains(databaseOnly, name), isMethod && e.isDatabase(callee, spelt, given):
		e.found(given, certain, dialect, args)
		if name == "sql" && holdsText(given) {
			return &dataFrame{query: toText(given, args.at)}
		}
		return nil
	case !callee.imported && owner != "" && e.callNamesakes(name, args):
		return nil
	case isMethod && !slices.Contains([]string{"run", "fetch"}, name):
		e.found(given, likely, dialect, args)
		return nil
	}
	e.weigh(callee.path, dialect, args)
	return nil
}

// isDatabase reports whether a method with a common name is called on a database's cursor or connection.
func (e *evaluator) isDatabase(callee *unknown, spelt string, given value) bool {
	owner, name := lastName(callee.path)
	isCursor := looksLikeCursor(owner, spelt)
	isDriver := callee.imported && isDriverObject(owner)
	isConnection := hasWord(spelt, connectionNames) && (!callee.imported || isDriver || e.frame.scope.module.importsDriver)
	isNamed := isConnection || hasWord(spelt, vagueNames)
	switch name {
	case "execute", "execute_async":
		argument, isUnknown := unknownName(given)
		if hasWord(spelt, []string{"session", "sess"}) && isUnknown { // an ORM's session takes no plain string
			return hasWord(argument, []string{"sql"})
		}
		return isCursor || isConnection || isDriver && !strings.Contains(owner, "Operator") ||
			isNamed && (e.frame.scope.module.importsDriver || hasWord(argument, sqlParameters))
	case "sql":
		return isCursor || isDriver || isNamed
	case "query":
		return isDriver && dialectOf(owner) != "" && !strings.HasPrefix(owner, "sqlalchemy") || hasWord(spelt, []string{"bq", "bigquery"})
	case "run", "get_first", "get_df":
		return isDriver && strings.HasSuffix(owner, "Hook()") || hasWord(spelt, []string{"hook"}) && namesDriver(spelt)
	case "copy":
		return isCursor && !hasWord(spelt, []string{"spark"})
	case "raw":
		return spelt == "objects"
	}
	return isDriver && name == "fetch"
}

// weigh checks a call that is not known to run SQL, if its name or its parameter's suggests that it does.
func (e *evaluator) weigh(path, dialect string, args arguments) {
	_, name := lastName(path)
	root, _, _ := strings.Cut(path, ".")
	if !slices.ContainsFunc(args.all(), looksLikeSQL) && name != "option" || hasWord(name, textOnly) || hasWord(root, textOnly) {
		return
	}
	if key, _ := knownText(args.get(0, "")); name == "option" && (key == "query" || key == "dbtable") {
		e.found(subquery(args.get(1, ""), key, args.at), likely, "", args)
		return
	}
	for _, key := range sqlParameters {
		if v := args.named[key]; v != nil {
			e.found(v, possible, dialect, args)
		}
	}
	if databaseWord().MatchString(name) || root == "subprocess" {
		for _, v := range args.positional {
			e.found(v, possible, dialect, args)
		}
	}
}

// subquery returns what Spark's JDBC reader runs for an option.
func subquery(v value, option string, at place) value {
	if s, ok := v.(*str); ok && option == "dbtable" && strings.HasPrefix(strings.TrimSpace(s.sample()), "(") {
		return selectAll(s, at)
	}
	return v
}

func selectAll(table value, at place) *str {
	return concat(written("SELECT * FROM ", at), toText(table, at))
}

// selectColumns returns the query that a call makes of a table's name and its other arguments.
func selectColumns(table value, args arguments) *str {
	name := toText(table, args.at)
	if schema := args.get(-1, "schema", "schema_name"); schema != nil && schema != none {
		name = concat(toText(schema, args.at), written(".", args.at), name)
	}
	columns := args.named["columns"]
	if columns == nil || columns == none {
		return selectAll(name, args.at)
	}
	return concat(written("SELECT ", args.at), join(written(", ", args.at), columns, args.at), written(" FROM ", args.at), name)
}

func isTableName(v value) bool {
	name, known := knownText(v)
	return known && name != "" && !strings.ContainsAny(name, " \t\n(")
}

// operator checks what an Airflow operator is given.
func (e *evaluator) operator(path string, args arguments) {
	if callable := args.named["python_callable"]; callable != nil {
		given := arguments{at: args.at}
		if positional := args.named["op_args"]; positional != nil {
			given.isOpen = !itemsOf(positional).isExact()
			given.positional = itemsOf(positional).values()
		}
		if named := args.named["op_kwargs"]; named != nil {
			given.unpack(named)
		}
		e.call(callable, given)
	}
	outer := e.params
	e.params = args.named["params"]
	e.inOperator = true
	_, name := lastName(path)
	sure := likely
	if namesDriver(name) && !strings.Contains(name, "Submit") {
		sure = certain
	}
	for _, key := range sqlParameters {
		switch v := args.named[key]; {
		case v == nil:
		case key == "sql":
			e.found(v, certain, dialectOf(path), args)
		default:
			e.found(v, sure, dialectOf(path), args)
		}
	}
	if job, ok := args.named["configuration"].(*dict); ok && job.values["query"] != nil {
		e.found(subscript(job.values["query"], written("query", args.at)), certain, dialectOf(path), args)
	}
	e.inOperator = false
	e.params = outer
}

// frameMethod follows a DataFrame that is given a name, under which later SQL reads it.
func (e *evaluator) frameMethod(f *dataFrame, name string, args arguments) value {
	switch name {
	case "cache", "persist", "alias":
		return f
	case "createOrReplaceTempView", "createTempView", "registerTempTable", "createGlobalTempView", "createOrReplaceGlobalTempView":
		if view, known := knownText(args.get(0, "name", "viewName")); known {
			e.found(concat(written("CREATE OR REPLACE TEMP VIEW "+view+" AS ", args.at), f.query), certain, "databricks", args)
		}
	}
	return &unknown{path: "frame." + name + "()"}
}

// sqlArgument returns the argument of a call that would hold its SQL or its table's name, or nil.
func sqlArgument(owner, name string, args arguments) value {
	position := 0
	if name == "execute_values" || name == "copy_to" || name == "execute_batch" || name == "read_sql" && strings.HasPrefix(owner, "connectorx") {
		position = 1
	}
	given := args.get(position, sqlParameters...)
	if slices.Contains(tableReaders, name) {
		given = args.get(position, "table", "table_name")
	}
	if given == nil && args.isOpen && len(args.positional) == 0 {
		return &unknown{}
	}
	return given
}

// unknownName returns the name that an unknown value was reached by, and whether the value is unknown.
func unknownName(v value) (name string, isUnknown bool) {
	u, isUnknown := v.(*unknown)
	if isUnknown {
		_, name = lastName(u.path)
	}
	return name, isUnknown
}

func looksLikeCursor(path, spelt string) bool {
	return strings.HasSuffix(path, "cursor()") || hasWord(spelt, cursorNames)
}

// isDriverObject reports whether a path leads to something of a database driver's that can run SQL.
func isDriverObject(path string) bool {
	return namesDriver(path) && !hasWord(strings.Split(path, ".")[0], textOnly) && !strings.Contains(path, "read_")
}
