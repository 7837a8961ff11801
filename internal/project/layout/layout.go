// Package layout guesses what a file of SQL is for, from its path and its text.
//
// A guess only groups findings and proposes settings. It never lets SQL pass.
package layout

import (
	"path"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/base/lazy"
	"github.com/govlint/govlint/internal/base/source"
)

// The roles that are proposed for the SQL of a program, and for the SQL that changes its tables.
const (
	Application = "application"
	Migration   = "migration"
)

var (
	word = lazy.Regexp(`\p{Lu}?\p{Ll}+|\p{Lu}+`)
	// acronymEnd is where a word follows capitals, as in SQLMaintenance.
	acronymEnd = lazy.Regexp(`(\p{Lu})(\p{Lu}\p{Ll}{2})`)
	// namedQuery is how sqlc, HugSQL, aiosql, pgtyped and their like name a query for a program to call.
	namedQuery = lazy.Regexp(`(?m)^(--\s*:?name:?\s+\w|/\*\s*@name\s)`)
	routine    = lazy.Regexp(`(?im)^\s*(create|alter)\s+(or\s+\w+\s+|definer\s*=\s*\S+\s+)*(proc|procedure|function|trigger)\s`)
	export     = lazy.Regexp(`(?i)\binto\s+(outfile|dumpfile)\b|\bexport\s+data\b|\bunload\s*\(|\bcopy\s+into\s+['@]|\bto\s+(stdout|program)\b|\bcopy\b[^;]*\bto\s+'`)
	version    = lazy.Regexp(`(?i)\d{4}[-_]?\d\d[-_]?\d\d|(^|[^\pL\d])(v\d+|bak|backup|copy|dev|legacy|new|nonprod|old|preprod|prod|production|qa|stage|uat)($|[^\pL\d])`)
)

// words splits a name, in snake case or in camel case, into words in lower case.
func words(name string) []string {
	found := word().FindAllString(acronymEnd().ReplaceAllString(name, "$1 $2"), -1)
	for i := range found {
		found[i] = strings.ToLower(found[i])
	}
	return found
}

func hasWord(name, wanted string) bool {
	return slices.ContainsFunc(words(name), func(w string) bool { return slices.Contains(strings.Fields(wanted), w) })
}

// HasProgramSQL reports whether a text has the named queries of a code generator, or defines routines.
func HasProgramSQL(text string) bool {
	mayNameQuery := strings.Contains(text, "--") && strings.Contains(text, "name") || strings.Contains(text, "@name")
	return mayNameQuery && namedQuery().MatchString(text) || routineStems.In(text) && routine().MatchString(text)
}

// The patterns are slow, and are not tried on a text without these.
var (
	routineStems = source.NewStems("proc", "function", "trigger")
	exportStems  = source.NewStems("outfile", "dumpfile", "export", "unload", "copy", "stdout", "program")
)

// IsForReaders reports whether a file's name, its folder's or its SQL says that its results go to people or leave the database.
func IsForReaders(name, text string) bool {
	const readers = "adhoc analyses analysis analytics dashboard dashboards export exports extract extracts feed feeds notebooks report reporting reports"
	own := words(strings.TrimSuffix(path.Base(name), path.Ext(name)))
	// A name such as incident_report_by_id only reads a table of reports.
	leads := len(own) > 0 && hasWord(own[0], readers)
	return leads || hasWord(path.Base(name), "export") || hasWord(path.Base(path.Dir(name)), readers) || exportStems.In(text) && export().MatchString(text)
}

// IsDataLayer reports whether a program's module is named, or lies in a folder that is named, for the code that serves its users.
func IsDataLayer(name string) bool {
	const serves = "api app auth backend controllers crud dal dao daos endpoints handlers persistence repositories repository routers routes server services"
	const batch = "bin dags etl jobs pipelines scripts tools"
	return hasWord(strings.TrimSuffix(name, path.Ext(name)), serves) && !hasWord(path.Dir(name), batch)
}

// IsAmongMigrations reports whether a folder above a file is named for migrations.
func IsAmongMigrations(name string) bool {
	return hasWord(path.Dir(name), "alembic flyway liquibase migrate migration migrations migrator")
}

// Templates is the name of a folder whose SQL runs only once a program has filled it in.
const Templates = "templates"

// neverRuns are the names of folders whose SQL is not usually run as it stands.
var neverRuns = []string{"__mocks__", "__tests__", "archive", "archived", "deprecated", "examples", "fixtures", "mocks", "obsolete", Templates, "test", "testdata", "tests"}

// IdleFolder returns a glob for the highest folder above a file that is named for SQL which never runs as it stands, or "".
func IdleFolder(name string) string {
	folders := strings.Split(path.Dir(name), "/")
	switch i := slices.IndexFunc(folders, func(folder string) bool { return slices.Contains(neverRuns, strings.ToLower(folder)) }); {
	case i < 0:
		return ""
	case i > 1:
		return folders[0] + "/**/" + folders[i]
	default:
		return path.Join(folders[:i+1]...)
	}
}

// testFiles are the names by which test runners find their modules.
var testFiles = []string{"conftest.py", "test_*.py", "*_test.py", "*_tests.py", "tests.py"}

// Idle is IdleFolder, or else a glob for the test modules that are named as a file is.
func Idle(name string) string {
	if folder := IdleFolder(name); folder != "" {
		return folder
	}
	for _, pattern := range testFiles {
		if matches, _ := path.Match(pattern, path.Base(name)); matches {
			return "**/" + pattern
		}
	}
	return ""
}

// IsUpkeep reports whether a path is named for a migration, or for the maintenance of a database.
func IsUpkeep(name string) bool {
	return IsAmongMigrations(name) || hasWord(name, "backup housekeeping maintenance reindex restore vacuum")
}

// IsSpare reports whether a path is named for an old copy, or for an environment that is not production.
func IsSpare(name string) bool {
	return hasWord(name, "bak backup copy dev legacy nonprod old preprod qa stage uat")
}

// WithoutVersion returns the same text for the paths that differ only by a version, a date or an environment.
func WithoutVersion(name string) string {
	for version().MatchString(name) { // two in a row share the mark between them
		name = version().ReplaceAllString(name, "${1}${3}")
	}
	return strings.Map(func(r rune) rune {
		if strings.ContainsRune("-_. ", r) {
			return -1
		}
		return r
	}, name)
}
