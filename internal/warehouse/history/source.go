package history

import "github.com/govlint/govlint/parser"

// A Source is a kind of history.
type Source string

// The sources. Each of them has several formats, which are told apart by their shape.
const (
	Postgres   Source = "postgres"
	MySQL      Source = "mysql"
	Trino      Source = "trino"
	Snowflake  Source = "snowflake"
	BigQuery   Source = "bigquery"
	Databricks Source = "databricks"
	Redshift   Source = "redshift"
)

// SourceNames lists the sources.
func SourceNames() []string {
	return []string{string(Postgres), string(MySQL), string(Trino), string(Snowflake), string(BigQuery), string(Databricks), string(Redshift)}
}

var dialects = map[Source]parser.Dialect{
	Postgres: parser.Postgres, MySQL: parser.MySQL, Trino: parser.Trino, Snowflake: parser.Snowflake,
	BigQuery: parser.BigQuery, Databricks: parser.Databricks, Redshift: parser.Redshift,
}

// isLog reports whether a server wrote the source as things happened. The rows of any other may be in any order.
func (s Source) isLog() bool { return s == Postgres || s == MySQL }

// sourceOf says which source has a record with these fields. It returns "" if none has.
func sourceOf(r record) Source {
	switch {
	case r.has("errorseverity", "recorderrorseverity", "textpayload"):
		return Postgres
	case r.has("metadataquery", "metadataqueryid"):
		return Trino
	case r.has("statementtext"):
		return Databricks
	case r.has("useremail", "jobid"):
		return BigQuery
	case r.has("querytext") && r.has("rolename", "executionstatus", "schemaname"):
		return Snowflake
	case r.has("text", "querytext") && r.has("sequence", "userid", "status", "transactionid"):
		return Redshift
	case r.has("querytext"):
		return Snowflake
	}
	return ""
}
