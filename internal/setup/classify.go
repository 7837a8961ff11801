package setup

import (
	"slices"

	"github.com/govlint/govlint/internal/base/parallel"
	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/govern/classify"
	"github.com/govlint/govlint/internal/govern/engine"
	"github.com/govlint/govlint/internal/inspect"
	"github.com/govlint/govlint/internal/project"
	"github.com/govlint/govlint/internal/project/locate"
	"github.com/govlint/govlint/internal/sql/resolver"
	"github.com/govlint/govlint/parser"
)

const reviewGuesses = "Each column is held to its guess until you review it: govlint catalog classify --reject COLUMN, or --yes to accept all."

// ClassifyOptions say what becomes of the guesses. With neither set they are only listed.
type ClassifyOptions struct {
	// Write puts them in the catalog as guesses. Accept puts them there as accepted, with those that were waiting.
	Write, Accept bool
	// Accepted and Rejected name the columns that a person has reviewed. One of Accepted may end in =CLASS.
	Accepted, Rejected []string
}

// Classify proposes classes for a project's columns.
func Classify(w *locate.Workspace, load project.Options, opts ClassifyOptions) (*Report, error) {
	w = w.Linking([]string{w.Dir})
	p, err := loadTables(w, load)
	if err != nil {
		return nil, err
	}
	proposals, err := propose(w, p)
	if err != nil {
		return nil, err
	}
	c, err := openCatalog(w, p)
	if err != nil {
		return nil, err
	}
	r := newReport()
	if err := c.review(r, p, proposals, opts); err != nil {
		return nil, err
	}
	if len(r.Classes) > 0 && !opts.Write && !opts.Accept {
		err := c.save(r, false)
		r.sayWritten()
		return r, err
	}
	waiting := withReasons(c.Guesses(), proposals)
	if opts.Accept {
		proposals = append(waiting, proposals...)
	} else {
		for _, guess := range waiting {
			r.Classes = append(r.Classes, Class{Proposal: guess})
		}
	}
	c.classify(r, proposals, acceptIf(opts.Accept, classify.Medium))
	if opts.Write || opts.Accept {
		if err := c.save(r, false); err != nil {
			return nil, err
		}
	}
	r.sayClassified(opts, len(p.Engine().Catalog().Tables()) == 0)
	return r, nil
}

// loadTables loads a project with the tables that its scripts make, or without them if its policies are broken.
func loadTables(w *locate.Workspace, load project.Options) (*project.Project, error) {
	load.Lenient = true // it may be the very command that fills an empty catalog
	load.DefaultPolicy = true
	load.WritesNames = true
	if p, err := w.Load(load, nil); err == nil {
		return p, nil
	}
	load.SkipPolicies = true
	return w.Load(load, nil)
}

// withReasons gives the guesses that the catalog records the confidence and the reason that they would have today.
func withReasons(waiting, proposals []classify.Proposal) []classify.Proposal {
	fresh := map[resolver.Ref]classify.Guess{}
	for _, proposal := range proposals {
		fresh[proposal.Ref.Fold()] = proposal.Guess
	}
	for i := range waiting {
		if guess := fresh[waiting[i].Ref.Fold()]; guess.Class == waiting[i].Class && guess.Held() {
			waiting[i].Guess = guess
		}
	}
	return waiting
}

func (r *Report) sayClassified(opts ClassifyOptions, noTables bool) {
	switch {
	case len(r.Classes) == 0 && noTables:
		r.say("The catalog has no tables, and no SQL names a column that looks sensitive. Run govlint catalog import first.")
	case len(r.Classes) == 0:
		r.say("No column that lacks a class looks sensitive.")
	case opts.Accept:
		r.say("Accepted %s.", inspect.Count(r.count(accepted), "class", "classes"))
		r.sayWritten()
		r.say("govlint coverage shows whether a policy protects each.")
	case opts.Write:
		r.sayWritten()
		r.say(reviewGuesses)
	case r.count(guessed) > 0:
		r.say("%s, which policies act on. --reject COLUMN rejects one, --accept COLUMN accepts one, and --yes accepts all.", inspect.Count(r.count(guessed), "guess", "guesses"))
	}
	if n := r.count(doubtful); n > 0 {
		r.say("%s, which policies ignore until you --accept COLUMN.", inspect.Count(n, "doubtful guess", "doubtful guesses"))
	}
}

// acceptIf returns the test of which guesses are accepted: none, or those of some confidence or more.
func acceptIf(accepting bool, least classify.Confidence) func(classify.Guess) bool {
	return func(guess classify.Guess) bool { return accepting && guess.Confidence >= least }
}

// classify writes proposals to the editor, and reports those that changed it. Doubtful ones are only reported.
func (c *catalog) classify(r *Report, proposals []classify.Proposal, accepts func(classify.Guess) bool) {
	listed := map[resolver.Ref]bool{}
	for _, class := range r.Classes {
		listed[class.Ref.Fold()] = true
	}
	for _, proposal := range proposals {
		if !proposal.Held() {
			if !listed[proposal.Ref.Fold()] {
				r.Classes = append(r.Classes, Class{Proposal: proposal})
			}
			continue
		}
		listed[proposal.Ref.Fold()] = true
		accept := accepts(proposal.Guess)
		if written, ok := c.Classify(proposal, accept); ok {
			r.Classes = append(r.Classes, Class{written, accept})
		}
	}
	sortClasses(r.Classes)
}

// sqlFiles lists the files of SQL that a project checks. Its models and its DDL are in its catalog already.
func sqlFiles(w *locate.Workspace, p *project.Project) ([]string, error) {
	ddl := map[string]bool{}
	for _, name := range p.CatalogFiles {
		ddl[name] = true
	}
	found, err := w.Claiming(p.Frontends).Select(nil, func(name string) bool {
		return ddl[name] || p.Config.Excluded(name) || p.Framework != nil && p.Framework.Owns(name) || isProject(w, p, name)
	})
	return found.Files(), err
}

// isProject reports whether a folder holds a project of its own.
func isProject(w *locate.Workspace, p *project.Project, folder string) bool {
	return !p.Frontends.Claims(folder) && w.Has(folder+"/"+configName)
}

// statementsOf resolves the SQL in a file. One that cannot be read has none, and is left to check to report.
func statementsOf(w *locate.Workspace, p *project.Project, name string) (statements []resolver.Statement) {
	text, err := w.Read(name)
	if err != nil {
		return nil
	}
	for _, unit := range p.Read(&source.File{Path: name, Text: text}).Scripts() {
		statements = append(statements, p.Engine().Resolve(parser.Parse(unit.Dialect, unit.SQL), engine.Reads)...)
	}
	return statements
}

// propose guesses from the columns that the catalog and the scripts define, and from those that SQL reads of other tables.
func propose(w *locate.Workspace, p *project.Project) ([]classify.Proposal, error) {
	files, err := sqlFiles(w, p)
	if err != nil {
		return nil, err
	}
	proposer := classify.Proposer{Catalog: p.Engine().Catalog()}
	for _, t := range proposer.Catalog.Tables() {
		if resolver.HasAnyName(t.Ref("").String()) {
			continue
		}
		proposer.Table(t)
	}
	unlisted := make([][]resolver.Read, len(files))
	parallel.Each(len(files), func(i int) {
		for _, s := range statementsOf(w, p, files[i]) {
			for _, read := range s.Reads {
				if (read.Table.Open() || read.Field != "") && read.Column != resolver.AnyColumn && !resolver.HasAnyName(read.Ref().String()) {
					bare := resolver.Read{Table: read.Table, Column: read.Column}
					bare.Field = read.Field
					unlisted[i] = append(unlisted[i], bare)
				}
			}
		}
	})
	for _, read := range slices.Concat(unlisted...) {
		proposer.Read(read)
	}
	return proposer.Proposals, nil
}
