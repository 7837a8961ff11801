package setup

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/base/atomicfile"
	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/gate/check"
	"github.com/govlint/govlint/internal/gate/report"
	"github.com/govlint/govlint/internal/govern/classify"
	"github.com/govlint/govlint/internal/govern/templates"
	"github.com/govlint/govlint/internal/project"
	"github.com/govlint/govlint/internal/project/locate"
	"github.com/govlint/govlint/parser"
)

// InitOptions say how a project is started.
type InitOptions struct {
	// Dialect is a dialect's name. If it is empty, the project or its SQL decides.
	Dialect string
	// Templates names the policies to write. With none, a project without policies gets personal-data.
	Templates []string
	// Accept says whether the confident guesses are accepted. Show prints all, for a person to decide.
	Accept func(show func(io.Writer) error) (bool, error)
}

// A starter works out a project's first files. It writes none until it has checked them all.
type starter struct {
	*Report
	w    *locate.Workspace
	opts InitOptions
	// outline is what the folder has already, and p the project with the DDL that is to be its catalog.
	outline, p *project.Project
	found      *survey
	accept     bool
	policies   []source.File
	kept       []string
}

func (s *starter) hasConfig() bool  { return s.outline.ConfigFile != "" }
func (s *starter) hasCatalog() bool { return len(s.outline.CatalogFiles) > 0 }

// Init writes the config, the catalog and the policies that a folder lacks. It changes no file that exists.
func Init(ctx context.Context, w *locate.Workspace, opts InitOptions) (*Report, error) {
	chosen, err := chooseTemplates(opts.Templates)
	if err != nil {
		return nil, err
	}
	w = w.Linking([]string{w.Dir}) // the folder is to be a project
	s := &starter{Report: newReport(), w: w, opts: opts}
	s.shortened = true
	s.outline, err = project.Outline(w.FS)
	if err != nil {
		return nil, err
	}
	before, err := s.checkAsItIs(ctx)
	if err != nil {
		return nil, err
	}
	found, err := surveyFolder(w, s.p)
	if err != nil {
		return nil, err
	}
	s.found = found
	var first plan
	if s.hasConfig() {
		found.dialect = s.p.Dialect
		s.kept = append(s.kept, s.outline.ConfigFile)
	} else {
		first = s.planConfig(found)
	}
	if s.hasCatalog() {
		s.kept = append(s.kept, s.outline.CatalogFiles[0])
	} else if err := s.planClasses(&first); err != nil {
		return nil, err
	}
	s.planPolicies(chosen, found.dialect)
	final, err := s.settle(ctx, first, before)
	if err != nil {
		return nil, err
	}
	if !s.hasConfig() {
		final.audiences = proposeAudiences(final.Project, found, final.Report)
		final.exclusions = proposeExclusions(final.Report)
	}
	files, err := s.files(final.plan, s.Report)
	if err != nil {
		return nil, err
	}
	if err := s.write(files); err != nil {
		return nil, err
	}
	s.describe(found, final)
	s.advise(final)
	return s.Report, nil
}

// checkAsItIs loads the project, and returns what check makes of it today.
func (s *starter) checkAsItIs(ctx context.Context) (*report.Report, error) {
	before, err := check.Trial(ctx, s.w, s.opts.Dialect)
	if err == nil {
		s.p = before.Project
		return before.Report, nil
	}
	// The policies that are wanted may be the very ones that the config names, and that are missing.
	s.p, err = s.w.Load(project.Options{Dialect: s.opts.Dialect, SkipPolicies: true}, nil)
	return &report.Report{}, err
}

// chooseTemplates lets personal-data also mask the classes of the two stricter templates that are not chosen.
func chooseTemplates(names []string) ([]templates.Template, error) {
	if len(names) == 0 {
		names = []string{templates.PersonalData}
	}
	wanted := map[string]bool{}
	for _, name := range names {
		t, err := templates.Named(name)
		if err != nil {
			return nil, err
		}
		wanted[t.Name] = true
	}
	all := templates.List()
	personal := &all[slices.Index(templates.Names(), templates.PersonalData)]
	for _, t := range all {
		if (t.Name == templates.PaymentCards || t.Name == templates.HealthData) && !wanted[t.Name] {
			personal.Classes = append(personal.Classes, t.Classes...)
		}
	}
	return slices.DeleteFunc(all, func(t templates.Template) bool { return !wanted[t.Name] }), nil
}

// planConfig chooses the dialect and the DDL, and loads the project as it is with them.
func (s *starter) planConfig(found *survey) plan {
	var p plan
	// A guess of the default dialect is no evidence, and must not outrank what an import finds.
	if !s.p.DialectAssumed || found.dialect != parser.Postgres {
		p.dialect = found.dialect.String()
	}
	if s.p.Tool != "" { // its models are its tables
		return p
	}
	schema := found.schema()
	s.Warnings = append(s.Warnings, schema.warnings(s.w, found.dialect)...)
	// Of two orders, the right one loses no column: an old CREATE TABLE has fewer than the current one.
	most := -1
	var failure error
	for _, ddl := range schema.orders() {
		loaded, err := s.loadDDL(plan{dialect: p.dialect, ddl: ddl})
		if err != nil {
			failure = err
		} else if n := countColumns(loaded); n > most {
			most = n
			p.ddl = ddl
			s.p = loaded
		}
	}
	if most < 0 {
		reason, _, _ := strings.Cut(failure.Error(), "\n")
		s.Warnings = append(s.Warnings, "the DDL is not used as the catalog: "+reason)
		return p
	}
	for _, table := range s.p.Catalog.Tables() {
		// What a file that is left out adds to a table is not known.
		if !table.Derived && schema.mayChange(table.Name) {
			p.partial = append(p.partial, table.Ref(""))
		}
	}
	return p
}

func countColumns(p *project.Project) (n int) {
	for _, table := range p.Catalog.Tables() {
		n += len(table.Columns)
	}
	return n
}

func (s *starter) planClasses(p *plan) (err error) {
	tables := s.p
	if tables.Publication == nil { // it was loaded without what scripts make
		w, err := s.under(*p)
		if err != nil {
			return err
		}
		tables, err = loadTables(w, project.Options{Dialect: s.opts.Dialect})
		if err != nil {
			return err
		}
	}
	p.proposals, err = propose(s.w, tables)
	if err != nil {
		return err
	}
	p.tellNamesakesApart(s.w, tables.Engine().Catalog(), tables.ScriptFiles)
	if !slices.ContainsFunc(p.proposals, func(proposal classify.Proposal) bool { return proposal.Confidence == classify.High }) {
		return nil
	}
	s.accept, err = s.opts.Accept(func(out io.Writer) error {
		var classes []Class
		for _, proposal := range p.proposals {
			classes = append(classes, Class{Proposal: proposal})
		}
		sortClasses(classes)
		return writeParagraphs(out, append([]string{"These columns look sensitive:"}, classLines(classes)...))
	})
	return err
}

func (s *starter) planPolicies(chosen []templates.Template, dialect parser.Dialect) {
	if len(s.outline.PolicyFiles) > 0 && len(s.opts.Templates) == 0 {
		s.kept = append(s.kept, "the policies")
		return
	}
	folder := "policies"
	if listed := s.outline.Config.Policies; listed != nil {
		if i := slices.IndexFunc(listed, func(name string) bool { return isFolder(s.w.Path(name)) }); i >= 0 {
			folder = listed[i]
		} else {
			s.Warnings = append(s.Warnings, "add the folder policies to the policies: list in "+s.p.ConfigFile+", or govlint will not read it")
		}
	}
	for _, t := range chosen {
		if name := folder + "/" + t.Name + ".yaml"; s.w.Has(name) {
			s.kept = append(s.kept, name)
		} else {
			s.policies = append(s.policies, source.File{Path: name, Text: t.Text(dialect)})
		}
	}
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// write creates all the files, or none. The config goes last: a run that is
// killed between two files leaves a folder that init can still finish.
func (s *starter) write(planned []source.File) error {
	var files, config []atomicfile.File
	var folders []string
	for _, file := range planned {
		path := s.w.Path(file.Path)
		if os.Mkdir(filepath.Dir(path), 0o755) == nil { // if it cannot be made, the write says why
			folders = append(folders, filepath.Dir(path))
		}
		if file.Path == configName {
			config = append(config, atomicfile.File{Path: path, Data: []byte(file.Text)})
		} else {
			files = append(files, atomicfile.File{Path: path, Data: []byte(file.Text)})
		}
		s.Written = append(s.Written, s.w.Show(file.Path))
	}
	err := atomicfile.WriteAll(context.Background(), slices.Concat(files, config), 0o644)
	if err != nil {
		for _, folder := range folders {
			_ = os.Remove(folder) // it stays if it is not empty
		}
	}
	return err
}
