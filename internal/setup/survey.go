package setup

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/govern/engine"
	"github.com/govlint/govlint/internal/project"
	"github.com/govlint/govlint/internal/project/locate"
	"github.com/govlint/govlint/internal/sql/detect"
	"github.com/govlint/govlint/internal/sql/resolver"
	"github.com/govlint/govlint/internal/sql/syntax"
	"github.com/govlint/govlint/parser"
)

// A survey is what a folder's SQL files turn out to be.
type survey struct {
	dialect parser.Dialect
	// guessed is set when only the SQL says which dialect it is.
	guessed bool
	// schema are the files that define tables, and queries the others.
	schema, queries []string
	warnings        []string
}

// A role is what a SQL file is for.
type role uint8

const (
	plain   role = iota // it neither defines a table nor is a query: views, grants, indexes
	defines             // it creates or alters tables
	queries             // it returns or copies rows, and so is for checking
)

func surveyFolder(w *locate.Workspace, p *project.Project) (*survey, error) {
	files, err := sqlFiles(w, p)
	if err != nil {
		return nil, err
	}
	s := &survey{dialect: p.Dialect, guessed: p.DialectAssumed && p.DBT == nil}
	if s.guessed {
		s.dialect = detect.Dialect(func(yield func(string) bool) {
			for _, name := range files {
				if text, err := w.Read(name); err == nil && !yield(text) {
					return
				}
			}
		})
	}
	for _, name := range files {
		text, err := w.Read(name)
		if err != nil {
			return nil, err
		}
		role, problem := roleOf(parser.Parse(s.dialect, source.WithoutRollback(text)))
		if isMigration(name) {
			role = defines
		}
		switch {
		case role == defines && problem != nil:
			s.warnings = append(s.warnings, fmt.Sprintf("%s is not used as the catalog, since it does not parse as %s: %v", w.Show(name), s.dialect, problem))
			fallthrough
		case role != defines || source.IsRollback(name):
			s.queries = append(s.queries, name)
		default:
			s.schema = append(s.schema, name)
		}
	}
	project.SortDDL(s.schema)
	return s, nil
}

// isMigration reports whether a file lies in a folder of migrations, where all files shape the tables.
func isMigration(name string) bool {
	return slices.ContainsFunc(strings.Split(strings.ToLower(path.Dir(name)), "/"), func(folder string) bool {
		return folder == "migrations" || folder == "migration" || folder == "migrate"
	})
}

func roleOf(statements []parser.Statement) (found role, problem error) {
	var visit func(syntax.Stmt)
	visit = func(s syntax.Stmt) {
		switch s := s.(type) {
		case *syntax.Create:
			if s.Query != nil && !s.View {
				found = queries
			} else if !s.View && !s.Temporary {
				found = max(found, defines)
			}
		case *syntax.Alter:
			if len(s.Actions) > 0 {
				found = max(found, defines)
			}
		case *syntax.Block:
			for _, inner := range s.Body {
				visit(inner)
			}
		}
	}
	for _, s := range statements {
		if err := s.Err(); err != nil && problem == nil {
			problem = err
		} else if err == nil {
			visit(syntax.Unit(s).Stmt())
		}
	}
	// Dumps and migrations have statements that read nothing, such as SELECT set_config(...), so facts decide.
	if found == defines && copiesRows(statements) {
		found = queries
	}
	return found, problem
}

// patterns names the schema files in the config: by their folder where it holds no other SQL, so that later ones count too.
func (s *survey) patterns() []string {
	mixed := map[string]bool{".": true}
	for _, name := range s.queries {
		undoes := isMigration(name) && source.IsRollback(name) // a glob leaves it out
		for dir := path.Dir(name); !mixed[dir] && !undoes; dir = path.Dir(dir) {
			mixed[dir] = true
		}
	}
	var all []string
	for _, name := range s.schema {
		pattern := name
		for dir := path.Dir(name); !mixed[dir] && !strings.ContainsAny(dir, "*?[{"); dir = path.Dir(dir) {
			pattern = dir + "/**/*" + path.Ext(name)
			if isMigration(name) && !isMigration(dir) {
				break // queries may yet be put beside the migrations
			}
		}
		if !slices.Contains(all, pattern) {
			all = append(all, pattern)
		}
	}
	return all
}

// copiesRows reports whether a statement returns a table's values, or writes them elsewhere.
func copiesRows(statements []parser.Statement) bool {
	resolved := engine.WithoutPolicies(nil, engine.Settings{}).Resolve(statements, engine.Reads)
	return slices.ContainsFunc(resolved, func(s resolver.Statement) bool {
		return s.Kind != "create" && s.Kind != "alter" && s.Kind != "update" &&
			slices.ContainsFunc(s.Reads, func(r resolver.Read) bool { return r.Use == resolver.UseOutput && !r.Table.System })
	})
}
