//go:build cgo && !windows

package crosscheck

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	pgquery "github.com/pganalyze/pg_query_go/v6/parser"
)

var postgres = &grammar{engine: "PostgreSQL", read: readPostgres}

func readPostgres(text string, semicolon int, withTree bool) (reading, *refusal) {
	if !withTree {
		kinds, err := pgquery.IsUtilityStmt(text)
		return reading{statements: len(kinds)}, postgresRefusal(text, err)
	}
	if read, walked := walkPostgres(text, semicolon); walked {
		return read, nil
	}
	return scanPostgres(text, semicolon)
}

func postgresMention(k kind, name string) mention {
	const longest = 63
	return mention{kind: k, name: name, cut: len(name) > longest-utf8.UTFMax}
}

func postgresRefusal(text string, err error) *refusal {
	if err == nil {
		return nil
	}
	r := &refusal{offset: -1}
	var fault *pgquery.Error
	if !errors.As(err, &fault) || fault.Cursorpos < 1 {
		return r
	}
	r.offset = 0
	for range fault.Cursorpos - 1 { // it counts characters
		_, size := utf8.DecodeRuneInString(text[r.offset:])
		r.offset += size
	}
	r.message = fault.Message
	if problem, near, ok := strings.Cut(fault.Message, ` at or near "`); ok {
		near = strings.TrimSuffix(near, `"`)
		if strings.ContainsAny(near, "'$") { // it may be data
			r.message = problem + " at or near a string"
		} else {
			r.message = fmt.Sprintf("%s at or near %.40q", problem, near)
		}
	}
	return r
}
