// Package history reads what warehouses record of the statements that they ran: PostgreSQL's and
// MySQL's logs, Trino's events, and exports from Snowflake, BigQuery, Databricks and Redshift.
// It turns them all into entries, in order of time, and holds only a few in memory.
package history

import (
	"time"

	"github.com/govlint/govlint/parser"
)

// A Kind says what an entry stands for.
type Kind uint8

// The kinds of entry.
const (
	// Statement is SQL that a client sent. It may be several statements.
	Statement Kind = iota
	// Setup is SQL that only prepares a connection, such as the USE that a client's command stands for.
	Setup
	// Script is SQL whose statements follow as entries of their own, but for its declarations.
	Script
	// Reset says that a connection began or ended, so that nothing of its past carries over.
	Reset
	// Damaged is a line that could not be read. Entry.Fault says why.
	Damaged
)

// An Entry is one event of a history. A field that the source lacks is empty.
type Entry struct {
	Kind    Kind
	Path    string
	Line    int
	Time    time.Time
	Dialect parser.Dialect
	// Connection is the same for the statements that share settings and temporary tables.
	Connection string
	// User is the login. Role is set if the source says which role ran the statement.
	User, Role string
	// Database and Schema complete the names of tables.
	Database, Schema string
	SQL              string
	// Parameters are the values of $1, $2 and so on, as SQL constants.
	Parameters []string
	// Prepared is the SQL that an EXECUTE runs, where the source gives it.
	Prepared string
	// Destination is the quoted name of the table that a query's result went to.
	Destination string
	// MayHaveFailed is set where the source does not tell failures from successes.
	Failed, MayHaveFailed bool
	// Fault says why the text is incomplete, or why a line is damaged. It never quotes the history.
	Fault string
}

// size is roughly the memory that an entry holds.
func (e *Entry) size() int {
	const fixed = 300
	total := fixed + len(e.SQL) + len(e.Prepared)
	for _, value := range e.Parameters {
		total += len(value)
	}
	return total
}

// The reasons why a statement's text cannot be checked.
const (
	cutShort = "the source cut its text short"
	withheld = "the source does not give its text"
)
