// Package frontend is the seam between the files that people write and the engine that judges SQL.
// Each kind of file has a Frontend, in a package below this one, which turns it into units of SQL.
package frontend

import (
	"context"
	"io/fs"
	"slices"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/govern/rule"
	"github.com/govlint/govlint/internal/sql/resolver"
	"github.com/govlint/govlint/parser"
)

// A Frontend reads one kind of file. It must be safe for concurrent use.
type Frontend interface {
	// Claims reports whether a file of this name may be of its kind.
	Claims(name string) bool
	// Read finds the SQL in a file that it claims. The dialect is the one that the project gives the file.
	// It returns nil if the content shows that the file is of another kind, and the next front end is then asked.
	Read(file *source.File, dialect parser.Dialect) *Document
	// IsVerbatim is a quick test that, in any dialect, Read finds no SQL in a file but its text as it stands. It may say no when in doubt.
	IsVerbatim(file *source.File) bool
}

// An Opener prepares a front end for a project. It returns nil if the project has no use for it.
type Opener func(ctx context.Context, project Project) (Frontend, error)

// A Project is what a front end may know of the project that it is opened for.
type Project struct {
	Files   fs.FS
	Dialect parser.Dialect
	// DialectAssumed is set when neither a flag nor the config named the dialect.
	DialectAssumed bool
	// Database and Schema complete the table names that lack them.
	Database, Schema string
	// Catalog holds the tables that are known so far. A front end must not change it.
	Catalog *resolver.Catalog
	// Excluded reports whether the config leaves a file or a folder out.
	Excluded func(name string) bool
	// MayBeRun, if set, rules out that code in another file runs a file of SQL, which spares following that code.
	MayBeRun func(name string) bool
	// Show returns the name of a file as the user would type it.
	Show func(name string) string
}

// A Document is the SQL in one file. With no units and no faults, the file holds none, and is not reported.
type Document struct {
	Units []Unit
	// Faults say what in the file could not be read.
	Faults []Fault
	// Comments are the spans of the host language's own comments, in which a "govlint:" directive
	// is obeyed. The comments in a unit's SQL are found without them.
	Comments []source.Span
	// Inputs are the other files whose change can alter the units, such as those that a template includes.
	Inputs []string
	// Runs are the other files in which SQL that this one runs is written and reported. To check this file is to check those.
	Runs []string
}

// A Fault is a reason why something could not be analysed.
type Fault struct {
	// Rule is one of those for SQL that could not be checked.
	Rule          rule.ID
	Message, Help string
	At            source.Range
	// AnyTable is set when the code reads a table whose name could be any.
	AnyTable bool
	// AnyColumn is set when it reads a column whose name is not wholly known.
	AnyColumn bool
	// Shared, if set, names a cause that lies outside the code, and that other faults may have too.
	Shared string
	// Missing, if set, is the model or the source that the code names and the project lacks.
	Missing string
	// Raised is set when the code stops itself, so that its own tool runs nothing either.
	Raised bool
}

// A List is a project's front ends, in the order in which they are asked.
type List []Frontend

// Claims reports whether any front end may read a file of this name.
func (l List) Claims(name string) bool {
	for _, f := range l {
		if f.Claims(name) {
			return true
		}
	}
	return false
}

// IsVerbatim reports whether all the front ends that claim a file take its text as it stands.
func (l List) IsVerbatim(file *source.File) bool {
	return !slices.ContainsFunc(l, func(f Frontend) bool { return f.Claims(file.Path) && !f.IsVerbatim(file) })
}

// Read gives a file to the first front end that takes it. It returns nil if none does.
func (l List) Read(file *source.File, dialect parser.Dialect) *Document {
	for _, f := range l {
		if !f.Claims(file.Path) {
			continue
		}
		if doc := f.Read(file, dialect); doc != nil {
			return doc
		}
	}
	return nil
}
