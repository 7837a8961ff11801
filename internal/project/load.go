package project

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/base/yamlfile"
	"github.com/govlint/govlint/internal/frontend/dbt/reader"
	"github.com/govlint/govlint/internal/govern/catalogfile"
	"github.com/govlint/govlint/internal/sql/detect"
	"github.com/govlint/govlint/internal/sql/redact"
	"github.com/govlint/govlint/internal/sql/resolver"
	"github.com/govlint/govlint/parser"
)

// A loader fills in a Project, step by step.
type loader struct {
	*Project
	fsys fs.FS
	opts Options
	ctx  context.Context
	// adapter is the dialect that dbt's profile or manifest names, if any. It must be set before loadCatalog.
	adapter  string
	dbtFiles *reader.Project
	// packageFiles is shared by all the dbt projects that are read from fsys.
	packageFiles *reader.SharedFiles
	survey       *survey
	// borrowed are the tables in the catalogs of the other projects that this one may read.
	borrowed []*resolver.Table
	// catalogKey is the catalog's key in the cache. A step that changes the catalog must clear it.
	catalogKey  string
	policyFiles func() (policyFiles, error)
	// faults are the files and names that load, but protect nothing.
	faults []*source.Error
	// doubtful are the catalog's classes that look misspelt.
	doubtful []catalogfile.Class
}

// Load reads the project at the root of fsys. A nil fsys is a project without files.
// Mistakes in the files come back as *source.Error values, joined.
func Load(fsys fs.FS, opts Options) (*Project, error) {
	return LoadContext(context.Background(), fsys, opts)
}

// LoadContext is Load, which gives up at its next step once ctx is done.
func LoadContext(ctx context.Context, fsys fs.FS, opts Options) (*Project, error) {
	if fsys == nil {
		fsys = noFiles{}
	}
	l := &loader{Project: &Project{skipCrossCheck: opts.SkipCrossCheck, focus: opts.focus, scriptFocus: opts.ScriptFocus}, fsys: fsys, opts: opts, ctx: ctx}
	if opts.Indexed {
		l.indexing = &indexing{}
	}
	for _, step := range l.steps() {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if err := step(); err != nil {
			return nil, err
		}
	}
	return l.Project, nil
}

func (l *loader) steps() []func() error {
	steps := []func() error{l.loadConfig, l.startPolicies, l.readDBT, l.loadCatalog, l.loadDBT}
	if l.focus != nil { // the load that made the index has looked for mistakes
		return append(steps, l.openFrontends, l.linkScripts, l.loadPolicies, l.noteWarnings)
	}
	steps = append(steps, l.checkDBTNames, l.openFrontends, l.keepMarks, l.findMisnamed)
	if !l.opts.SkipPolicies {
		steps = append(steps, l.linkScripts, l.loadPolicies, l.findUnreadPolicies, l.checkClasses, l.checkContexts, l.checkAudit)
	}
	return append(steps, l.reportFaults, l.noteWarnings, l.checkScriptFocus)
}

func (l *loader) fault(at source.Position, format string, args ...any) {
	l.faults = append(l.faults, source.Errorf(at, format, args...))
}

func (l *loader) reportFaults() error {
	if l.opts.Lenient {
		l.Warnings = append(l.Warnings, l.faults...)
		return nil
	}
	var errs yamlfile.Errors
	for _, fault := range l.faults {
		errs.Add(fault)
	}
	return errs.Err()
}

// Outline reads only a project's config, and finds its CatalogFiles and its PolicyFiles, without their text.
// It serves the commands that write those files, and so cannot expect them to load.
func Outline(fsys fs.FS) (*Project, error) {
	l := &loader{Project: &Project{}, fsys: fsys}
	if err := l.loadConfig(); err != nil {
		return nil, err
	}
	var err error
	l.CatalogFiles, err = l.catalogNames()
	if err != nil {
		return nil, err
	}
	names, err := l.policyNames()
	for _, name := range names {
		l.PolicyFiles = append(l.PolicyFiles, source.File{Path: name})
	}
	return l.Project, err
}

// list returns the files that a config key names, each once.
func (l *loader) list(fsys fs.FS, key string, patterns []string, extensions ...string) ([]string, error) {
	var names []string
	seen := map[string]bool{}
	for i, pattern := range patterns {
		if unwanted, ok := strings.CutPrefix(pattern, "!"); ok && key == "catalog" {
			names = slices.DeleteFunc(names, func(name string) bool { return name == unwanted || matchAny([]string{unwanted}, name) })
			continue
		}
		found, err := FilesIn(fsys, pattern, extensions...)
		if errors.Is(err, fs.ErrNotExist) {
			return nil, source.Errorf(l.configDoc.Position(key, strconv.Itoa(i)), "%s: no file or folder matches %q", key, pattern)
		} else if err != nil {
			return nil, err
		}
		for _, name := range found {
			if !seen[name] {
				seen[name] = true
				names = append(names, name)
			}
		}
	}
	return names, nil
}

func (l *loader) catalogNames() ([]string, error) {
	if l.Config.Catalog != nil {
		return l.list(l.fsys, "catalog", l.Config.Catalog, ".yaml", ".yml", ".sql", ".ddl")
	}
	name, err := either(l.fsys, "catalog")
	if name == "" {
		return nil, err
	}
	return []string{name}, nil
}

func (l *loader) policyNames() ([]string, error) {
	if l.Config.Policies != nil {
		return l.list(l.rules(), "policies", l.Config.Policies, ".yaml", ".yml")
	}
	if info, err := fs.Stat(l.rules(), "policies"); errors.Is(err, fs.ErrNotExist) || err == nil && !info.IsDir() {
		return nil, nil
	}
	return expand(l.rules(), "policies", ".yaml", ".yml")
}

// IsYAML tells a catalog's YAML from its DDL.
func IsYAML(name string) bool { return hasExtension(name, ".yaml", ".yml", ".json") }

func readAll(fsys fs.FS, names []string) ([]source.File, error) {
	files := make([]source.File, len(names))
	for i, name := range names {
		limit := int64(source.MaxSQL)
		if IsYAML(name) {
			limit = source.MaxYAML
		}
		text, err := source.ReadFile(fsys, name, limit)
		if err != nil {
			return nil, err
		}
		files[i] = source.File{Path: name, Text: text}
	}
	return files, nil
}

func (l *loader) loadCatalog() (err error) {
	files := l.opts.Catalog
	for _, file := range files {
		l.CatalogFiles = append(l.CatalogFiles, file.Path)
	}
	if len(files) == 0 {
		l.CatalogFiles, err = l.catalogNames()
		if err != nil {
			return err
		}
	}
	l.catalogKey = l.keyCatalog()
	if l.catalogKey != "" && l.fetchCatalog() {
		return nil
	}
	if len(files) == 0 {
		files, err = readAll(l.fsys, l.CatalogFiles)
		if err != nil {
			return err
		}
	}
	earlierWarnings := len(l.Warnings)
	earlierFaults := len(l.faults)
	if err := l.buildCatalog(files); err != nil {
		return err
	}
	if l.catalogKey != "" && l.catalogKey == l.keyCatalog() {
		l.storeCatalog(files, l.Warnings[earlierWarnings:], l.faults[earlierFaults:])
	} else {
		l.catalogKey = "" // not cached, or a file changed while it was read
	}
	return nil
}

func (l *loader) buildCatalog(files []source.File) error {
	var yaml, ddl []source.File
	for _, file := range files {
		if IsYAML(file.Path) {
			yaml = append(yaml, file)
		} else {
			ddl = append(ddl, file)
		}
	}
	// Flags say where a query runs. They name the catalog's tables only if nothing else
	// does, or a flag could part a table's columns from its classes.
	database := cmp.Or(l.Config.DefaultDatabase, l.opts.Database)
	schema := cmp.Or(l.Config.DefaultSchema, l.opts.Schema)
	contents, err := catalogfile.Parse(yaml, database, schema)
	if err != nil {
		return err
	}
	l.Catalog = resolver.NewCatalog(contents.Tables...)
	l.Collections = contents.Collections
	l.CustomTypes = contents.CustomTypes
	l.Database = cmp.Or(l.opts.Database, l.Config.DefaultDatabase, contents.Database)
	l.Schema = cmp.Or(l.opts.Schema, l.Config.DefaultSchema, contents.Schema)
	if err := l.settleDialect(contents.Connector); err != nil {
		return err
	}
	for _, routine := range contents.Routines {
		routine.Dialect = l.Dialect.String()
	}
	l.Catalog.AddRoutines(contents.Routines...)
	err = l.define(ddl, resolver.Options{Database: cmp.Or(contents.Database, database), Schema: cmp.Or(contents.Schema, schema)})
	warnings, faults := contents.StrayLinks(l.Catalog)
	l.Warnings = append(l.Warnings, warnings...)
	l.faults = slices.Concat(l.faults, faults, contents.MisspeltTables(l.Catalog))
	l.doubtful = contents.Doubtful
	for _, name := range contents.Empty {
		l.fault(source.Position{Path: name}, "the catalog file is empty; restore it, remove it and run govlint init, or write tables: [] if that is meant")
	}
	return err
}

func (l *loader) settleDialect(connector string) (err error) {
	if name := cmp.Or(l.opts.Dialect, l.Config.Dialect); name != "" {
		l.Dialect, err = parser.DialectNamed(name)
		return err
	}
	for _, name := range []string{l.adapter, connector} {
		if dialect, unknown := parser.DialectNamed(name); unknown == nil {
			l.Dialect = dialect
			return nil
		}
	}
	l.DialectAssumed = true
	return nil
}

// define adds what DDL files create. A statement that does not parse, or a listed column that its
// table lacks, is an error; a view that is not fully understood is a warning.
func (l *loader) define(files []source.File, opts resolver.Options) error {
	if len(files) == 0 {
		return nil
	}
	parsed := make([][]parser.Statement, len(files))
	var sources []*source.File
	for i, file := range files {
		text := source.WithoutRollback(file.Text)
		if l.opts.LocateViews {
			sources = append(sources, &source.File{Path: file.Path, Text: text})
		}
		parsed[i] = parser.Parse(l.ddlDialect(file.Path, text), text)
		// A folder of migrations may have an empty one, but an empty dump is one that failed.
		if len(parsed[i]) == 0 && (len(files) == 1 || slices.Contains(l.Config.Catalog, file.Path)) {
			l.fault(source.Position{Path: file.Path}, "the catalog file is empty; restore it, or take it out of the catalog")
		}
	}
	var errs yamlfile.Errors
	for i, problems := range l.Catalog.DefineIn(sources, parsed, opts) {
		if len(problems) == 0 {
			continue
		}
		lines := source.NewLines(files[i].Text)
		for _, problem := range problems {
			e := &source.Error{Position: source.Position{Path: files[i].Path}, Message: problem.Message}
			e.Message = redact.Message(e.Message, files[i].Text, int(problem.Span.Start), int(problem.Span.End))
			if problem.Help != "" {
				e.Message += "; " + problem.Help
			}
			placed := problem.Span != parser.Span{}
			if placed {
				e.Line, e.Column = lines.Locate(int(problem.Span.Start))
			}
			if placed && problem.Kind != resolver.Unparsed {
				l.Warnings = append(l.Warnings, e)
			} else {
				errs.Add(e)
			}
		}
	}
	return errs.Err()
}

// ddlDialect returns the dialect of a DDL file: the config's, unless the file does not parse in it and a flag chose another.
// If nothing names one, it is guessed.
func (l *loader) ddlDialect(name, text string) parser.Dialect {
	own, err := parser.DialectNamed(cmp.Or(l.Config.dialectFor(name), l.Config.Dialect))
	if err != nil && l.DialectAssumed {
		return detect.Choose([]string{text[:min(len(text), maxGuessed)]}, l.Dialect).Dialect
	}
	if err != nil || own == l.Dialect {
		return l.Dialect
	}
	for _, s := range parser.Parse(own, text) {
		if s.Err() != nil {
			return l.Dialect
		}
	}
	return own
}
