package parser_test

import (
	"errors"
	"fmt"

	"github.com/govlint/govlint/parser"
)

func ExampleParse() {
	sql := "SELECT * EXCLUDE ssn FROM people; SELECT FROM people; DELETE FROM visits WHERE note = ';'"
	for _, statement := range parser.Parse(parser.Snowflake, sql) {
		var fault *parser.Error
		if errors.As(statement.Err(), &fault) {
			fmt.Printf("byte %d: %s\n", fault.Span.Start, fault.Message)
			continue
		}
		span := statement.Span()
		fmt.Println(sql[span.Start:span.End])
	}
	// Output:
	// SELECT * EXCLUDE ssn FROM people
	// byte 41: syntax error at or near "FROM": expected an expression
	// DELETE FROM visits WHERE note = ';'
}

func ExampleDialectNamed() {
	dialect, _ := parser.DialectNamed("MariaDB")
	fmt.Println(dialect)
	_, err := parser.DialectNamed("oracle")
	fmt.Println(err)
	// Output:
	// mysql
	// unknown dialect "oracle"; use one of postgres, mysql, snowflake, bigquery, databricks, redshift, duckdb, trino, tsql
}
