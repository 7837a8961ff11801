package syntax

// A Dialect is a table of features. The parser and the resolver ask what it
// allows, never which dialect it is.
type Dialect struct {
	Name    string
	Aliases []string
	Naming
}

// Dialects lists every dialect.
var Dialects = []*Dialect{
	{Name: "postgres", Aliases: []string{"postgresql"}, Naming: postgresNaming},
	{Name: "mysql", Aliases: []string{"mariadb"}, Naming: mysqlNaming},
	{Name: "snowflake", Naming: snowflakeNaming},
	{Name: "bigquery", Naming: bigqueryNaming},
	{Name: "databricks", Aliases: []string{"spark"}, Naming: databricksNaming},
	{Name: "redshift", Naming: redshiftNaming},
	{Name: "duckdb", Naming: duckdbNaming},
	{Name: "trino", Aliases: []string{"athena", "presto"}, Naming: trinoNaming},
	{Name: "tsql", Aliases: []string{"mssql", "sqlserver"}, Naming: tsqlNaming},
}
