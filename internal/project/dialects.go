package project

import (
	"cmp"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/govlint/govlint/internal/base/prose"
	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/frontend/sqlfile"
	"github.com/govlint/govlint/internal/sql/detect"
	"github.com/govlint/govlint/parser"
)

// Where nothing names a dialect, one is guessed for the project, then for each folder, and in a folder that
// mixes several for each file. A guess rests on the files that are there, never on those that a run is given.

const (
	// A project's sample, and a folder's, has at most this many files, and this many bytes of each.
	projectSample = 48
	folderSample  = 12
	sampledBytes  = 32 << 10
	// maxGuessed is the size of the largest file that gets a guess of its own.
	maxGuessed = 1 << 20
)

// A guesser works out dialects from SQL. It is safe for concurrent use.
type guesser struct {
	fsys     fs.FS
	files    []string
	byFolder map[string][]string
	whole    func() detect.Guess
	folders  sync.Map // folder to func() detect.Guess
	// asked is set once a guess for a file has been wanted.
	asked atomic.Bool
}

// newGuesser returns a guesser that takes usual wherever the SQL allows it.
func newGuesser(fsys fs.FS, files []string, usual parser.Dialect, settled bool) *guesser {
	g := &guesser{fsys: fsys, files: files, byFolder: map[string][]string{}}
	for _, name := range files {
		g.byFolder[path.Dir(name)] = append(g.byFolder[path.Dir(name)], name)
	}
	g.whole = sync.OnceValue(func() detect.Guess {
		if settled {
			return detect.Guess{Dialect: usual}
		}
		if d, ok := g.fromOtherTools("."); ok {
			usual = d
		}
		return detect.Choose(g.sample(files, projectSample), usual)
	})
	return g
}

// spread takes at most so many names, evenly from a list.
func spread(names []string, most int) []string {
	taken := make([]string, min(len(names), most))
	for i := range taken {
		taken[i] = names[i*len(names)/len(taken)]
	}
	return taken
}

// sample reads the starts of some files, spread evenly over a list.
func (g *guesser) sample(names []string, most int) (texts []string) {
	for _, name := range spread(names, most) {
		file, err := g.fsys.Open(name)
		if err != nil {
			continue // its check says so
		}
		text, _ := source.Read(io.LimitReader(file, sampledBytes), sampledBytes)
		_ = file.Close() // it was only read
		// A statement that is cut short would count against every dialect.
		if end := max(strings.LastIndex(text, ";\n"), strings.LastIndex(text, ";\r")); len(text) > sampledBytes*9/10 && end > 0 {
			text = text[:end]
		}
		texts = append(texts, text)
	}
	return texts
}

var namedDialect = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^[\s"-]*(?:dialect|engine)"?\s*[=:]\s*["']?(\w+)`)
})

// fromOtherTools returns the dialect that SQLFluff's or sqlc's settings in a folder name.
func (g *guesser) fromOtherTools(folder string) (parser.Dialect, bool) {
	for _, base := range []string{".sqlfluff", "sqlc.yaml", "sqlc.yml", "sqlc.json"} {
		text, _ := source.ReadFile(g.fsys, path.Join(folder, base), maxGuessed) // most folders have none
		if text == "" {
			continue
		}
		if match := namedDialect().FindStringSubmatch(text); match != nil {
			return detect.Named(match[1])
		}
	}
	return 0, false
}

func (g *guesser) ofFolder(folder string) detect.Guess {
	guess, _ := g.folders.LoadOrStore(folder, sync.OnceValue(func() detect.Guess {
		names := g.byFolder[folder]
		whole := g.whole()
		if len(names) == len(g.files) && len(names) > 0 && whole.Telling {
			return whole
		}
		preferred := whole.Dialect
		texts := g.sample(names, folderSample)
		// A folder called postgres may as well hold what is loaded from there, so its name only breaks a tie where nothing else does.
		if named, ok := detect.Named(folder); ok && (!whole.Telling || detect.Choose(texts, preferred).Dialect != preferred) {
			preferred = named
		}
		return detect.Choose(texts, preferred)
	}))
	return guess.(func() detect.Guess)()
}

func (g *guesser) of(file *source.File) parser.Dialect {
	g.asked.Store(true)
	if !sqlfile.IsSQL(file.Path) && path.Ext(file.Path) != "" { // its front end knows better where its SQL is
		return g.whole().Dialect
	}
	folder := path.Dir(file.Path)
	guess := g.ofFolder(folder)
	named, isNamed := detect.Named(path.Ext(strings.TrimSuffix(file.Path, ".sql")))
	if isNamed {
		guess.Dialect = named
	}
	// The sample may have missed the few files whose names are quoted in another way.
	takesBackticks := slices.Contains([]parser.Dialect{parser.MySQL, parser.BigQuery, parser.Databricks, parser.Trino}, guess.Dialect)
	quotedOtherwise := !takesBackticks && strings.Contains(file.Text, "`") || guess.Dialect != parser.TSQL && strings.Contains(file.Text, "].[")
	// In a project of several dialects, MySQL would take another's quoted names for strings.
	if guess.Dialect == parser.MySQL && strings.Contains(file.Text, `"`) && !strings.Contains(file.Text, "`") {
		quotedOtherwise = quotedOtherwise || g.whole().Mixed || g.whole().Dialect != parser.MySQL
	}
	mixed := guess.Refused > 0 || guess.Mixed || isNamed || quotedOtherwise || !slices.Contains(g.byFolder[folder], file.Path)
	if !mixed || len(file.Text) > maxGuessed {
		return guess.Dialect
	}
	return detect.Choose([]string{file.Text}, guess.Dialect).Dialect
}

// startGuessing prepares the guesses, unless a flag, the config or the catalog names the dialect.
func (l *loader) startGuessing() {
	l.dialectFlag = l.opts.Dialect != ""
	if l.dialectFlag || l.Config.Dialect != "" || !l.DialectAssumed && l.dbtFiles == nil {
		return
	}
	files := slices.DeleteFunc(slices.Clone(l.survey.sqlFiles), func(name string) bool {
		return l.DBT != nil && l.DBT.Project.Owns(name) || l.opts.Repository.isForeign(name)
	})
	l.guesser = newGuesser(cmp.Or(l.opts.ScriptsFS, l.fsys), files, l.Dialect, !l.DialectAssumed)
	if f := l.scriptFocus; f != nil {
		l.guesser.recall(f.index, f.edited)
	}
}

// DialectOf returns the dialect of the SQL in a file: that of the flag, a context or the project, or else a guess.
func (p *Project) DialectOf(file *source.File) parser.Dialect {
	if named := p.Config.dialectFor(file.Path); named != "" && !p.dialectFlag {
		d, _ := parser.DialectNamed(named) // the config has been checked
		return d
	}
	if p.guesser == nil {
		return p.Dialect
	}
	return p.guesser.of(file)
}

// Guesses reports whether nothing names the dialect of a file.
func (p *Project) Guesses(name string) bool {
	return p.guesser != nil && p.Config.dialectFor(name) == ""
}

// DescribeGuesses says which dialects some files were taken to be in, or returns "" if that is only the default.
func (p *Project) DescribeGuesses(files map[string]parser.Dialect, show func(name string) string) string {
	folders := map[parser.Dialect][]string{}
	counts := map[parser.Dialect]int{}
	for name, d := range files {
		folders[d] = append(folders[d], path.Dir(name))
		counts[d]++
	}
	dialects := slices.SortedFunc(maps.Keys(counts), func(a, b parser.Dialect) int { return cmp.Or(counts[b]-counts[a], int(a)-int(b)) })
	if len(dialects) == 0 || len(dialects) == 1 && dialects[0] == p.Dialect && !p.guesser.whole().Telling {
		return ""
	}
	if len(dialects) == 1 {
		return fmt.Sprintf("the SQL was taken to be %s; to settle that, set dialect in govlint.yaml", dialects[0])
	}
	var parts []string
	for _, d := range dialects {
		slices.Sort(folders[d])
		shown := slices.Compact(folders[d])
		for i := range shown {
			shown[i] = show(shown[i])
		}
		parts = append(parts, fmt.Sprintf("%s in %s (%s)", d, prose.Count(counts[d], "file"), prose.Few(shown)))
	}
	return "the SQL was taken to be " + prose.List(parts, "and") + "; to settle that, give contexts in govlint.yaml a dialect"
}
