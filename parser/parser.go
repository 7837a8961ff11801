// Package parser turns SQL text into statements, in one of nine dialects.
// It is pure, and safe for concurrent use.
package parser

import (
	"fmt"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/sql/syntax"
)

// A Dialect is a flavour of SQL. The zero Dialect is Postgres.
type Dialect uint8

// The dialects.
const (
	Postgres Dialect = iota
	MySQL
	Snowflake
	BigQuery
	Databricks
	Redshift
	DuckDB
	Trino
	TSQL
)

// Dialects lists every dialect.
func Dialects() []Dialect {
	return []Dialect{Postgres, MySQL, Snowflake, BigQuery, Databricks, Redshift, DuckDB, Trino, TSQL}
}

// String returns the name that users write, such as "bigquery", and "" for a value that is no dialect.
func (d Dialect) String() string {
	if d > TSQL {
		return ""
	}
	return syntax.Dialects[d].Name
}

// MarshalText encodes the dialect as its name.
func (d Dialect) MarshalText() ([]byte, error) {
	if d > TSQL {
		return nil, fmt.Errorf("%d is not a dialect", d)
	}
	return []byte(d.String()), nil
}

// UnmarshalText decodes a dialect's name.
func (d *Dialect) UnmarshalText(text []byte) error {
	named, err := DialectNamed(string(text))
	if err == nil {
		*d = named
	}
	return err
}

// DialectNamed finds a dialect by its name or an alias, in any letter case.
func DialectNamed(name string) (Dialect, error) {
	key := strings.ToLower(strings.TrimSpace(name))
	var names []string
	for i, d := range syntax.Dialects {
		if d.Name == key || slices.Contains(d.Aliases, key) {
			return Dialect(i), nil
		}
		names = append(names, d.Name)
	}
	return 0, fmt.Errorf("unknown dialect %q; use one of %s", name, strings.Join(names, ", "))
}

// A Span is a half-open range of bytes in the parsed text.
type Span struct{ Start, End int32 }

// An Error says where and why a statement was refused.
type Error struct {
	Span    Span
	Message string
}

func (e *Error) Error() string { return e.Message }

// A Statement is one parsed statement, ready for package resolve.
type Statement syntax.Unit

// Span covers the statement without its terminator.
func (s Statement) Span() Span { return Span(syntax.Unit(s).Span()) }

// Err returns an *Error if the statement was refused, and nil otherwise.
func (s Statement) Err() error {
	if s == (Statement{}) {
		return &Error{Message: "this statement was not made by parser.Parse"}
	}
	if err := syntax.Unit(s).Err(); err != nil {
		return &Error{Span: Span(err.Span), Message: err.Message}
	}
	return nil
}

// Parse splits sql into statements and parses each. A statement that is
// refused carries its error, and does not hide the next one.
func Parse(d Dialect, sql string) []Statement {
	if d > TSQL {
		return []Statement{Statement(syntax.Refused(fmt.Sprintf("%d is not a dialect", d)))}
	}
	units := syntax.Parse(syntax.Dialects[d], sql)
	statements := make([]Statement, len(units))
	for i, u := range units {
		statements[i] = Statement(u)
	}
	return statements
}
