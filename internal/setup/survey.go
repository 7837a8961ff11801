package setup

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/govlint/govlint/internal/base/parallel"
	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/frontend/sqlfile"
	"github.com/govlint/govlint/internal/govern/engine"
	"github.com/govlint/govlint/internal/project"
	"github.com/govlint/govlint/internal/project/layout"
	"github.com/govlint/govlint/internal/project/locate"
	"github.com/govlint/govlint/internal/sql/detect"
	"github.com/govlint/govlint/internal/sql/resolver"
	"github.com/govlint/govlint/internal/sql/syntax"
	"github.com/govlint/govlint/parser"
)

// A survey is what a folder's files of plain SQL turn out to be.
type survey struct {
	dialect parser.Dialect
	// guessed is set when only the SQL says which dialect it is.
	guessed bool
	// scripts are in the order of project.SortDDL.
	scripts []*script
}

// A script is what one file does.
type script struct {
	name string
	// creates, alters and views name tables and views, in lower case and without their schemas.
	creates, alters, views []string
	// reports is set when it returns rows or makes a table of them, and copies when it does that or writes them elsewhere.
	reports, copies bool
	// forApplication is set when it has the named queries of a code generator, or routines.
	forApplication bool
	// grantees are the roles that it lets read something.
	grantees []string
	// own is the dialect that check would take it for, with no config.
	own parser.Dialect
	// template is set when it is SQL only once its blanks are filled in.
	template bool
	// problem says why it does not parse.
	problem error
}

func (s *script) shapesTables() bool { return len(s.creates)+len(s.alters) > 0 }

func surveyFolder(w *locate.Workspace, p *project.Project) (*survey, error) {
	names, err := sqlFiles(w, p)
	if err != nil {
		return nil, err
	}
	names = slices.DeleteFunc(names, func(name string) bool { return !sqlfile.IsSQL(name) })
	project.SortDDL(names)
	s := &survey{dialect: p.Dialect, guessed: p.DialectAssumed && p.Tool == "", scripts: make([]*script, len(names))}
	if s.guessed {
		s.dialect = detect.Dialect(func(yield func(string) bool) {
			for _, name := range names {
				if text, err := w.Read(name); err == nil && !yield(text) {
					return
				}
			}
		})
	}
	parallel.Each(len(names), func(i int) {
		text, err := w.Read(names[i])
		s.scripts[i] = readScript(names[i], text, s.dialect)
		s.scripts[i].own = p.DialectOf(&source.File{Path: names[i], Text: text})
		if err != nil { // check says so too
			s.scripts[i].problem = err
		}
	})
	return s, nil
}

// alteredTable finds the tables of the statements that do not parse.
var alteredTable = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)\b(?:alter|create)\s+table\s+(?:if\s+(?:not\s+)?exists\s+|only\s+)*(?:[^\s(;]*\.)?\W?(\w+)`)
})

func readScript(name, text string, dialect parser.Dialect) *script {
	s := &script{name: name, forApplication: layout.HasProgramSQL(text)}
	text = source.WithoutRollback(text)
	statements := parser.Parse(dialect, text)
	for _, statement := range statements {
		if statement.Err() == nil {
			s.note(syntax.Unit(statement).Stmt())
		} else if s.problem == nil {
			s.problem = statement.Err()
		}
	}
	if s.problem != nil {
		s.template = strings.Contains(text, "{{") || strings.Contains(text, "{%")
		for _, found := range alteredTable().FindAllStringSubmatch(text, -1) {
			s.alters = append(s.alters, strings.ToLower(found[1]))
		}
	}
	// Dumps and migrations have statements that read nothing, such as SELECT set_config(...), so facts decide.
	for _, statement := range engine.WithoutPolicies(nil, engine.Settings{}).Resolve(statements, engine.Reads) {
		s.noteFacts(statement)
	}
	return s
}

func (s *script) note(statement syntax.Stmt) {
	switch st := statement.(type) {
	case *syntax.Create:
		name := strings.ToLower(st.Name.Last().Name)
		switch {
		case st.Temporary || strings.HasPrefix(name, "#") || strings.HasPrefix(name, "@"):
		case st.View:
			s.views = append(s.views, name)
		case st.Query != nil:
			s.reports = true
			s.copies = true
		default:
			s.creates = append(s.creates, name)
		}
	case *syntax.Alter:
		if len(st.Actions) > 0 {
			s.alters = append(s.alters, strings.ToLower(st.Name.Last().Name))
		}
	case *syntax.Block:
		for _, inner := range st.Body {
			s.note(inner)
		}
	}
}

func (s *script) noteFacts(statement resolver.Statement) {
	takesValues := slices.ContainsFunc(statement.Reads, func(r resolver.Read) bool { return r.Use == resolver.UseOutput && !r.Table.System })
	if takesValues && !slices.Contains([]string{"create", "alter", "update"}, statement.Kind) {
		s.copies = true
		s.reports = s.reports || statement.Kind == "select"
	}
	for _, change := range statement.Changes {
		if change.Kind == resolver.Granted && change.Role != "public" && !slices.Contains(s.grantees, change.Role) {
			s.grantees = append(s.grantees, change.Role)
		}
	}
}

// numbered reports whether a file's place in a series is in its name, or in that of a folder of its own.
func numbered(name string) bool {
	return numberedName().MatchString(path.Base(name)) || numberedName().MatchString(path.Base(path.Dir(name)))
}

var numberedName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)^([a-z]{0,12}[-_.]?)\d`) })

// seriesOf returns the folder of the series that a file may belong to. Some tools give each migration a folder of its own.
func seriesOf(name string) string {
	dir := path.Dir(name)
	if dir != "." && numberedName().MatchString(path.Base(dir)) {
		return path.Dir(dir)
	}
	return dir
}

// namesMigrations reports whether a file lies in a folder that tools keep for migrations.
func namesMigrations(name string) bool { return migrationsFolder(name) != "" }

func migrationsFolder(name string) string {
	folders := strings.Split(path.Dir(name), "/")
	i := slices.IndexFunc(folders, func(folder string) bool {
		return slices.Contains([]string{"migrations", "migration", "migrate"}, strings.ToLower(folder))
	})
	return path.Join(folders[:i+1]...)
}

var changesWord = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)migrat|upgrade|changelog|changeset|patch|delta|evolution|flyway|liquibase`)
})

// migrations returns the files that are steps in the making of the tables, whatever else they do:
// those in a folder named for that, and any numbered series that alters tables and seldom reports on them.
func (s *survey) migrations() map[*script]bool {
	type tally struct{ all, numbered, creates, alters, reports int }
	tallies := map[string]*tally{}
	count := func(n *int, holds bool) {
		if holds {
			*n++
		}
	}
	for _, file := range s.scripts {
		series := seriesOf(file.name)
		if tallies[series] == nil {
			tallies[series] = &tally{}
		}
		t := tallies[series]
		t.all++
		count(&t.numbered, numbered(file.name))
		count(&t.creates, len(file.creates) > 0)
		count(&t.alters, len(file.alters) > 0)
		count(&t.reports, file.reports && !file.forApplication)
	}
	// A folder may also be named for some other kind of migration.
	shaped := map[string]bool{}
	for _, file := range s.scripts {
		shaped[migrationsFolder(file.name)] = shaped[migrationsFolder(file.name)] || file.shapesTables()
	}
	found := map[*script]bool{}
	for _, file := range s.scripts {
		series := seriesOf(file.name)
		t := tallies[series]
		changes := t.alters > 0 || t.creates > 0 && changesWord().MatchString(series)
		inSeries := numbered(file.name) && t.numbered*2 > t.all && t.reports*4 <= t.all && changes
		found[file] = inSeries || namesMigrations(file.name) && shaped[migrationsFolder(file.name)]
	}
	return found
}
