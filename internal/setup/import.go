package setup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/frontend/dbt/reader"
	"github.com/govlint/govlint/internal/govern/catalogfile"
	"github.com/govlint/govlint/internal/govern/classify"
	"github.com/govlint/govlint/internal/inspect"
	"github.com/govlint/govlint/internal/project"
	"github.com/govlint/govlint/internal/project/locate"
	"github.com/govlint/govlint/internal/sql/resolver"
	"github.com/govlint/govlint/internal/warehouse/introspect"
	"github.com/govlint/govlint/parser"
)

// ImportOptions say what is imported, and how.
type ImportOptions struct {
	// Sources are one server's URL, or files as typed.
	Sources []string
	// Dialect, Database and Schema override the project's.
	Dialect, Database, Schema string
	// Schemas and As mean what they do in introspect.Options.
	Schemas []string
	As      string
	// Accept accepts the classes that are guessed. Prune removes what the source lacks.
	Accept, Prune, DryRun bool
	// Check only compares the source with the catalog. Report.Changes then lists the drift.
	Check bool
}

// Import merges a source's tables into the project's catalog, and proposes classes for their columns.
func Import(ctx context.Context, w *locate.Workspace, opts ImportOptions) (*Report, error) {
	p, err := project.Outline(w.FS)
	if err != nil {
		return nil, err
	}
	// The source comes first: while a slow server answers, someone may still edit the catalog.
	var live *introspect.Result
	reading := introspect.Options{Schemas: opts.Schemas, As: opts.As, SourcesOnly: reader.Present(w.FS, "."), Pack: !opts.Check}
	if slices.ContainsFunc(opts.Sources, introspect.IsURL) {
		if len(opts.Sources) > 1 {
			return nil, errors.New("import a server on its own, without other sources")
		}
		live, err = introspect.Server(ctx, opts.Sources[0], reading)
		if err != nil {
			return nil, err
		}
	}
	c, err := openCatalog(w, p)
	if err != nil {
		return nil, err
	}
	found := live
	if found == nil {
		found, err = c.readFiles(p, opts, reading)
		if err != nil {
			return nil, err
		}
	}
	r := newReport()
	r.Warnings = append(r.Warnings, found.Warnings...)
	if own, err := parser.DialectNamed(p.Config.Dialect); live != nil && err == nil && own.String() != live.Connector {
		r.Warnings = append(r.Warnings, fmt.Sprintf("the server is %s, but %s says dialect: %s", live.Connector, p.ConfigFile, own))
	}
	if opts.Check {
		return r, checkDrift(r, w, found.Import, opts)
	}
	tables := len(found.Tables)
	columns := c.mergeAndClassify(r, found, opts)
	if err := c.save(r, opts.DryRun); err != nil {
		return nil, err
	}
	r.sayImported(tables, columns, opts)
	return r, nil
}

// mergeAndClassify returns the number of columns. A warehouse can have millions, so it uses up each table as it goes.
func (c *catalog) mergeAndClassify(r *Report, found *introspect.Result, opts ImportOptions) (columns int) {
	accepts := acceptIf(opts.Accept, classify.Medium)
	proposals := proposeByTable(found)
	in := found.Import
	in.Before = func(t *resolver.Table) {
		if found.IsPacked(t) {
			found.Unpack(t)
			proposals[t] = proposeFor(resolver.NewCatalog(t), t)
		}
	}
	in.After = func(t *resolver.Table) {
		var own Report
		c.classify(&own, proposals[t], accepts)
		r.Classes = append(r.Classes, own.Classes...)
		columns += len(t.Columns)
		delete(proposals, t)
		*t = resolver.Table{}
	}
	r.Changes = append(r.Changes, c.Merge(in, opts.Prune)...)
	c.classify(r, proposals[nil], accepts)
	return columns
}

// proposeByTable guesses the classes of the tables that have their columns. Under nil are those of other tables, which views read.
func proposeByTable(found *introspect.Result) map[*resolver.Table][]classify.Proposal {
	catalog := resolver.NewCatalog(found.Tables...)
	byTable := map[*resolver.Table][]classify.Proposal{}
	seen := map[resolver.Ref]bool{}
	for _, t := range found.Tables {
		for _, proposal := range proposeFor(catalog, t) {
			if !seen[proposal.Ref.Fold()] {
				seen[proposal.Ref.Fold()] = true
				owner := catalog.Table(proposal.Ref.WithColumn(""))
				byTable[owner] = append(byTable[owner], proposal)
			}
		}
	}
	return byTable
}

// proposeFor takes a new proposer for each table, since one remembers every column that it has seen.
func proposeFor(catalog *resolver.Catalog, t *resolver.Table) []classify.Proposal {
	proposer := classify.Proposer{Catalog: catalog}
	proposer.Table(t)
	return proposer.Proposals
}

func (c *catalog) readFiles(p *project.Project, opts ImportOptions, reading introspect.Options) (*introspect.Result, error) {
	database, schema := c.Defaults()
	reading.Database = cmp.Or(opts.Database, database)
	reading.Schema = cmp.Or(opts.Schema, schema)
	if dialect, err := parser.DialectNamed(cmp.Or(opts.Dialect, p.Config.Dialect, c.Connector())); err == nil {
		reading.Dialect = &dialect
	} else if opts.Dialect != "" {
		return nil, err
	}
	var files []source.File
	for _, path := range opts.Sources {
		names, err := sourceFiles(c.w, path)
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			text, err := c.w.Read(name)
			if err != nil {
				return nil, err
			}
			files = append(files, source.File{Path: c.w.Show(name), Text: text})
		}
	}
	return introspect.Files(files, reading)
}

// sourceFiles lists a file, or the DDL in a folder.
func sourceFiles(w *locate.Workspace, path string) ([]string, error) {
	if _, err := os.Stat(path); err != nil && strings.ContainsAny(path, "@=") {
		return nil, errors.New("the source is neither a file nor a URL (it is not shown, as it may hold a password); " +
			"write postgres://user@host/database or mysql://user@host/database")
	} else if inner, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, fmt.Errorf("%s: %w", path, inner.Err)
	}
	return project.FilesIn(w.FS, w.Name(path), ".sql", ".ddl")
}

func (r *Report) sayImported(tables, columns int, opts ImportOptions) {
	count := map[catalogfile.ChangeKind]int{}
	for _, c := range r.Changes {
		count[c.Kind]++
	}
	outcome := fmt.Sprintf("%d added, %d changed, %d removed", count[catalogfile.Added], count[catalogfile.Changed], count[catalogfile.Removed])
	if len(r.Changes) == count[catalogfile.Kept] {
		outcome = "nothing is new"
	}
	r.say("Read %s and %s: %s.", inspect.Count(tables, "table", "tables"), inspect.Count(columns, "column", "columns"), outcome)
	r.sayWritten()
	if opts.DryRun {
		r.say("Nothing was written.")
	}
	if count[catalogfile.Kept] > 0 {
		r.say("To remove what was kept, import again with --prune. If a column was renamed, first move its class to the new name.")
	}
	if len(r.Classes) > 0 && !opts.Accept && !opts.DryRun {
		r.say(reviewGuesses)
	}
}
