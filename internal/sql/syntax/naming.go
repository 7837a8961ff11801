package syntax

import "strings"

// A Folding says when two names are the same.
type Folding uint8

// The ways in which dialects compare names.
const (
	IgnoreCase  Folding = iota
	FoldToLower         // unquoted names are lower case, quoted ones exact
	FoldToUpper         // unquoted names are upper case, quoted ones exact
)

// PivotNames says how PIVOT names the column for max(x) AS m and the value 'a'.
type PivotNames uint8

// The ways in which dialects name pivoted columns.
const (
	AliasAmongSeveral PivotNames = iota // a_m if there are several aggregates, and else a
	AliasAfterValue                     // a_m
	AliasBeforeValue                    // m_a; without an alias, 1 gives _1
	AliasInsideQuotes                   // 'a_m', quotes included
)

// SystemNames says, in lower case, where an engine keeps its own relations, besides information_schema.
type SystemNames struct {
	Databases, Schemas []string
	Prefixes           []string // of names without a schema
	Tables             []string // in any schema
}

// Naming is the part of a Dialect that says what a name means.
type Naming struct {
	Folding Folding
	// ExactTableAliases makes table aliases and CTE names case-sensitive.
	ExactTableAliases bool
	// DefaultSchema is searched when nothing else names one.
	DefaultSchema string
	// LateralAliases lets a select item, and WHERE, use an earlier item's alias.
	LateralAliases bool
	// AliasesFirst makes an alias beat a column as a key of GROUP BY, and anywhere in HAVING, QUALIFY and ORDER BY.
	AliasesFirst bool
	// AliasesUnsure is set where the engine's choice between them there depends on more than the name.
	AliasesUnsure bool
	// AliasesInOrder lets an alias beat a column inside an expression of ORDER BY.
	AliasesInOrder bool
	// AliasesWinHaving and AliasesWinOrder are set where an alias surely beats a column there,
	// outside aggregates and subqueries, unless the rows are grouped by that column.
	AliasesWinHaving, AliasesWinOrder bool
	// WholeRows lets a table alias stand for the row.
	WholeRows bool
	// RowsFirst makes such an alias beat a column of the same name.
	RowsFirst bool
	// RowFunctions reads t.f as f(t).
	RowFunctions bool
	// Fields reads column.field as a struct field.
	Fields bool
	// PositionalFields matches the fields of two structs by position, as a UNION, a cast or a write brings them together.
	PositionalFields bool
	// TypesOfValues makes typeof look at the value, and not at its column's type.
	TypesOfValues bool
	// TablesBeatParameters reads t.a in a lambda as a column of the table t, even if t is a parameter.
	TablesBeatParameters bool
	// UnnestsRows makes UNNEST of an array of structs give a column for each field.
	UnnestsRows bool
	// ValueTables makes a row of UNNEST the element itself, so that only a struct has columns.
	ValueTables bool
	// Methods reads column.f(x) as f(column, x).
	Methods bool
	// ArrayJoins lets FROM name an array column: FROM orders o, o.items.
	ArrayJoins bool
	// ImplicitLateral lets any subquery in FROM see the tables to its left.
	ImplicitLateral bool
	// ImplicitRecursion lets a CTE name itself without RECURSIVE.
	ImplicitRecursion bool
	// ForwardCTEs lets a CTE of WITH RECURSIVE name a later one.
	ForwardCTEs bool
	// CTEsCapture looks up the table names in a CTE's body where it is used, not where it is defined.
	CTEsCapture bool
	// UsingKeepsPlace leaves a column of USING where the left table has it, and not in front.
	UsingKeepsPlace bool
	// UsingLeadsStars puts the columns of USING in front for t.* too.
	UsingLeadsStars bool
	// UnpivotValuesFirst puts UNPIVOT's values before the column of names.
	UnpivotValuesFirst bool
	PivotNames         PivotNames
	// ValuesPrefix and ValuesFrom name the columns of VALUES: "column" and 1 give column1.
	ValuesPrefix string
	ValuesFrom   int
	// NamesCasts names a cast of a column after the column.
	NamesCasts bool
	// NamesCalls names an output after its function: count(*) gives "count".
	NamesCalls bool
	// PlusConcatenates makes + join strings.
	PlusConcatenates bool
	// ShortCasts makes a cast to a text type without a length cut the value.
	ShortCasts bool
	// WholeChar makes a cast to CHAR without a length keep the whole value.
	WholeChar bool
	// TargetsInFrom lets UPDATE and DELETE name their target again in FROM.
	TargetsInFrom bool
	// LocalVariables makes a variable end with its script, and not with the session.
	LocalVariables bool
	// ColumnsBeatWords lets a column called current_date, or all, take the place of the keyword.
	ColumnsBeatWords bool
	// AliasesInJoins lets ON, and the arguments of a table function, use an alias of the select list.
	AliasesInJoins bool
	// NumbersDuplicates renames a subquery's second column of a name: id, id_1.
	NumbersDuplicates bool
	// NamesPaths names a:b.c after its last part.
	NamesPaths bool
	// SharedNames puts functions among the tables, so that what renames one renames the other.
	SharedNames bool
	// ParametersFirst makes a routine's parameter beat a column of the same name.
	ParametersFirst bool
	// Overloads lets routines of one name differ in their parameters.
	Overloads bool
	// CallersPath looks up the names in a routine's body where its caller would, and not in the routine's schema.
	CallersPath bool
	// AssignsInQueries is set where a function or a trigger can set a variable of the session.
	AssignsInQueries bool
	// RecurringCTEs lets a recursive CTE name all its rows so far as recurring.name.
	RecurringCTEs bool
	// QualifiedFunctions is set where a call of a user's stored function must name its schema.
	QualifiedFunctions bool
	// PureFunctions is set where a user's scalar function cannot read a table.
	PureFunctions bool
	// StopsAtErrors is set where a script always ends at the first statement that fails.
	StopsAtErrors bool
	// BuiltinSchemas are the qualifiers, in lower case, of built-in functions.
	BuiltinSchemas []string
	// ErrorPrefix is a qualifier that only turns a function's errors into NULL.
	ErrorPrefix string
	// System names the engine's own catalogs.
	System SystemNames
	// PseudoColumns are the hidden columns and niladic words, in lower case, that a bare name may be.
	PseudoColumns []string
}

const (
	redshiftPrefixes = "pg_ stl_ stv_ svl_ svv_ svcs_ sys_analyze_ sys_applied_ sys_auto_ sys_automatic_ sys_child_query_ sys_connection_log sys_copy_ " +
		"sys_cross_region_ sys_datashare_ sys_external_query_ sys_extra_compute_ sys_integration_ sys_load_ sys_mv_ sys_procedure_ sys_query_ " +
		"sys_redshift_ sys_restore_ sys_schema_quota_ sys_serverless_ sys_session_history sys_spatial_ sys_stream_scan_ sys_transaction_history " +
		"sys_udf_log sys_unload_ sys_userlog sys_vacuum_"
	compatibilityViews = "spt_values spt_monitor sysaltfiles syscacheobjects syscharsets syscolumns syscomments sysconfigures sysconstraints " +
		"syscurconfigs sysdatabases sysdepends sysdevices sysfilegroups sysfiles sysforeignkeys sysfulltextcatalogs sysindexes sysindexkeys " +
		"syslanguages syslockinfo syslogins sysmembers sysmessages sysobjects sysoledbusers sysperfinfo syspermissions sysprocesses sysprotects " +
		"sysreferences sysremotelogins sysservers systypes sysusers"
)

var (
	postgresNaming = Naming{
		Overloads: true, CallersPath: true,
		Folding: FoldToLower, DefaultSchema: "public", WholeRows: true, RowFunctions: true, NamesCalls: true,
		NamesCasts: true, ForwardCTEs: true, ValuesPrefix: "column", ValuesFrom: 1,
		BuiltinSchemas: []string{"pg_catalog"},
		System:         SystemNames{Schemas: []string{"pg_catalog", "timescaledb_information"}, Prefixes: []string{"pg_"}},
		PseudoColumns:  []string{"ctid", "xmin", "xmax", "cmin", "cmax", "tableoid"},
	}
	mysqlNaming = Naming{
		AssignsInQueries:  true,
		ExactTableAliases: true, AliasesUnsure: true, TargetsInFrom: true, CTEsCapture: true, LateralAliases: true,
		AliasesInOrder: true, AliasesWinHaving: true, WholeChar: true, ValuesPrefix: "column_",
		ParametersFirst: true, System: SystemNames{Schemas: []string{"mysql", "performance_schema", "sys"}},
		PseudoColumns: []string{"_rowid"},
	}
	snowflakeNaming = Naming{
		TypesOfValues: true,
		Overloads:     true,
		Folding:       FoldToUpper, DefaultSchema: "public", LateralAliases: true, ImplicitRecursion: true,
		AliasesInOrder: true,
		AliasesUnsure:  true,
		AliasesInJoins: true,
		ValuesPrefix:   "column",
		ValuesFrom:     1,
		PivotNames:     AliasInsideQuotes,
		System: SystemNames{
			Databases: []string{"snowflake"},
			Schemas:   []string{"account_usage", "organization_usage", "reader_account_usage", "data_sharing_usage"},
		},
		PseudoColumns: []string{
			"level", "connect_by_isleaf", "connect_by_iscycle", "sqlrowcount", "sqlid", "sqlfound", "sqlnotfound", "activity_count", "sqlcode", "sqlerrm", "sqlstate",
			"metadata$action", "metadata$isupdate", "metadata$row_id", "metadata$filename", "metadata$file_row_number",
			"metadata$file_content_key", "metadata$file_last_modified", "metadata$start_scan_time", "metadata$row_last_commit_time",
		},
	}
	bigqueryNaming = Naming{
		QualifiedFunctions: true, StopsAtErrors: true,
		PositionalFields: true,
		AliasesFirst:     true,
		WholeRows:        true,
		RowsFirst:        true,
		Fields:           true,
		UnnestsRows:      true,
		ValueTables:      true,
		ArrayJoins:       true,
		ForwardCTEs:      true, UnpivotValuesFirst: true, ColumnsBeatWords: true, LocalVariables: true, PivotNames: AliasBeforeValue,
		BuiltinSchemas: []string{"net"},
		ErrorPrefix:    "safe",
		System:         SystemNames{Tables: []string{"__tables__", "__tables_summary__"}},
		PseudoColumns:  []string{"_table_suffix", "_partitiontime", "_partitiondate", "_file_name", "_dbt_max_partition"},
	}
	databricksNaming = Naming{
		StopsAtErrors:    true,
		PositionalFields: true,
		DefaultSchema:    "default",
		LateralAliases:   true,
		Fields:           true,
		ColumnsBeatWords: true,
		NamesPaths:       true,
		UsingLeadsStars:  true,
		AliasesInOrder:   true,
		AliasesUnsure:    true,
		AliasesWinHaving: true,
		AliasesWinOrder:  true,
		NamesCasts:       true,
		ValuesPrefix:     "col",
		ValuesFrom:       1,
		BuiltinSchemas:   []string{"builtin"}, System: SystemNames{Databases: []string{"system"}},
		PseudoColumns: []string{
			"_metadata", "grouping__id", "_change_type", "_commit_version", "_commit_timestamp", "session_user",
			"user", "_rescued_data",
		},
	}
	redshiftNaming = Naming{
		PureFunctions: true,
		Overloads:     true, CallersPath: true,
		DefaultSchema: "public", LateralAliases: true, Fields: true, ArrayJoins: true, NamesCalls: true, PlusConcatenates: true,
		NamesCasts: true, ValuesPrefix: "column", ValuesFrom: 1, PivotNames: AliasAfterValue,
		BuiltinSchemas: []string{"pg_catalog"},
		System:         SystemNames{Schemas: []string{"pg_catalog"}, Prefixes: strings.Fields(redshiftPrefixes)},
		PseudoColumns: []string{
			"level", "sysdate", "$path", "$size", "$spectrum_oid", "oid", "ctid", "xmin", "xmax", "insertxid",
			"deletexid",
		},
	}
	duckdbNaming = Naming{
		PositionalFields: true,
		Overloads:        true, CallersPath: true,
		DefaultSchema: "main", LateralAliases: true, WholeRows: true, Fields: true, Methods: true, ImplicitLateral: true,
		AliasesInOrder:   true,
		AliasesUnsure:    true,
		AliasesWinHaving: true,
		UsingKeepsPlace:  true,
		WholeChar:        true,
		ValuesPrefix:     "col",
		ColumnsBeatWords: true, NumbersDuplicates: true, TablesBeatParameters: true, PivotNames: AliasAfterValue,
		RecurringCTEs: true, BuiltinSchemas: []string{"pg_catalog"},
		System: SystemNames{
			Databases: []string{"system"},
			Schemas:   []string{"pg_catalog"},
			Prefixes:  []string{"pg_", "duckdb_", "sqlite_", "pragma_database_"},
		},
		PseudoColumns: []string{"rowid", "user", "session_user"},
	}
	trinoNaming = Naming{
		PureFunctions:    true,
		PositionalFields: true,
		Overloads:        true,
		Fields:           true, UnnestsRows: true,
		AliasesInOrder: true, AliasesWinOrder: true, ValuesPrefix: "_col",
		BuiltinSchemas: []string{"builtin"}, System: SystemNames{Databases: []string{"system", "jmx"}},
		PseudoColumns: []string{"$path", "$bucket", "$partition", "$file_size", "$file_modified_time"},
	}
	tsqlNaming = Naming{
		QualifiedFunctions: true,
		DefaultSchema:      "dbo",
		Methods:            true,
		ImplicitRecursion:  true,
		PlusConcatenates:   true,
		ShortCasts:         true,
		TargetsInFrom:      true,
		UnpivotValuesFirst: true, SharedNames: true, LocalVariables: true,
		BuiltinSchemas: []string{"sys"},
		System: SystemNames{
			Databases: []string{"msdb"},
			Schemas:   []string{"sys", "queryinsights"},
			Tables:    strings.Fields(compatibilityViews),
		},
		PseudoColumns: []string{"$action"},
	}
)
