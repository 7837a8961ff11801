// Package sqlfile is the front end for files of plain SQL.
package sqlfile

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/frontend"
	"github.com/govlint/govlint/internal/govern/rule"
	"github.com/govlint/govlint/parser"
)

var extensions = []string{
	".sql", ".ddl", ".dml", ".psql", ".pgsql", ".plpgsql", ".mysql", ".tsql", ".hql", ".bqsql", ".sparksql", ".snowsql",
	".prc", ".sproc", ".vw", ".viw", ".udf", ".fnc", ".trg",
}

// IsSQL reports whether a name has one of the extensions of SQL, in any letter case.
func IsSQL(name string) bool {
	return slices.Contains(extensions, strings.ToLower(path.Ext(name)))
}

// A Frontend takes a file's whole text as one script.
type Frontend struct{}

// Open is a frontend.Opener.
func Open(context.Context, frontend.Project) (frontend.Frontend, error) { return Frontend{}, nil }

// Claims implements frontend.Frontend.
func (Frontend) Claims(name string) bool { return IsSQL(name) }

// Read implements frontend.Frontend. It takes any file.
func (Frontend) Read(file *source.File, dialect parser.Dialect) *frontend.Document {
	if isBinary(file.Text) {
		return &frontend.Document{Faults: []frontend.Fault{{
			Rule:    rule.UnparsedSQL,
			Message: "this is not a text file: it holds NUL bytes",
			Help:    "save it as UTF-8, or as UTF-16 with a byte order mark; or list it under exclude in govlint.yaml",
			At:      file.Range(0, 0),
		}}}
	}
	return &frontend.Document{Units: []frontend.Unit{{SQL: file.Text, Dialect: dialect}}}
}

// IsVerbatim implements frontend.Frontend.
func (Frontend) IsVerbatim(*source.File) bool { return true }

// isBinary leaves a stray NUL to the parser, which points at it and checks the other statements.
func isBinary(text string) bool {
	const stray = 3
	return strings.Count(text, "\x00") > stray
}
