package check

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/gate/report"
	"github.com/govlint/govlint/internal/govern/evaluator"
	"github.com/govlint/govlint/internal/project/locate"
	"github.com/govlint/govlint/internal/project/session"
	"github.com/govlint/govlint/internal/sql/resolver"
)

// NewSession starts a session on a project, which is loaded as opts say. Paths in its reports are from the project's folder.
func NewSession(opts Options) (*session.Session, error) {
	ws, err := locate.OpenOne(opts.Project)
	if err != nil {
		return nil, err
	}
	load := session.Options{Options: opts.loadOptions()}
	for _, path := range opts.Catalog {
		load.CatalogPaths = append(load.CatalogPaths, ws.Name(path))
	}
	return session.New(ws.FromInside(), load), nil
}

// Snapshot is Check for a snapshot of a session that began with the same options.
// It judges again only the files that a change has reached. Paths are from the project's folder.
func Snapshot(ctx context.Context, snapshot *session.Snapshot, opts Options) (*report.Report, error) {
	if err := opts.settleFor(snapshot); err != nil {
		return nil, err
	}
	return checkParts(ctx, []locate.Part{{Workspace: snapshot.Workspace(), Paths: opts.Paths}}, &opts)
}

func (o *Options) settleFor(snapshot *session.Snapshot) error {
	if !o.comparesNothing() {
		return errors.New("an open project is checked as it is in the working tree, and is not compared with git")
	}
	clockGiven := !o.Context.Now.IsZero()
	if err := o.settle(); err != nil {
		return err
	}
	if !clockGiven && !slices.Equal(o.Paths, []string{locate.Stdin}) {
		// What was judged at another time is judged again, which a clock that ticks by the minute makes rare.
		o.Context.Now = o.Context.Now.Truncate(time.Minute)
	}
	o.snapshot = snapshot
	return nil
}

// A question holds all the options that change what is said about a file or a model.
type question struct {
	who                                   evaluator.Context
	tracksUses, coversDownstream, columns bool
	// models is the digest of a choice.
	models string
	// document is the digest of what the front end found in the file.
	document [sha256.Size]byte
}

func (c *checker) question() question {
	return question{who: c.opts.Context, tracksUses: c.tracksUses, coversDownstream: c.baselineCoversDownstream(), columns: c.wantsColumns()}
}

// file returns the judgement of a file, which the caller may change.
func (c *checker) file(name string) (report.File, comments, error) {
	snapshot := c.snapshot
	if name == locate.StdinName {
		snapshot = nil
	}
	asked := c.question()
	var read documentDigest
	if snapshot != nil {
		read = c.digestDocument(name)
		asked.document = read.sum
	}
	j, err := session.Derive(snapshot, session.Key{Kind: "file", Name: name}, asked, func() (*judgedFile, session.Inputs, error) {
		j, err := c.judgeFile(name)
		if err != nil {
			return nil, session.Inputs{}, err
		}
		j.inputs.Files = append(j.inputs.Files, read.files...)
		return j, j.inputs, nil
	})
	if err != nil {
		return report.File{}, comments{}, err
	}
	c.include(&j.remarks)
	if snapshot == nil {
		return j.file, j.comments, nil
	}
	return j.file.Clone(), j.comments, nil
}

// A documentDigest stands for the SQL that a front end finds in a file. That can change while
// the file does not, as when another file passes it a value, or decides its folder's dialect.
type documentDigest struct {
	sum [sha256.Size]byte
	// files are the file itself, and those that the front end says it depends on.
	files []string
}

// digestDocument reads a file again whenever the project has been loaded again.
func (c *checker) digestDocument(name string) documentDigest {
	digest, _ := session.Derive(c.snapshot, session.Key{Kind: "document", Name: name}, 0, func() (documentDigest, session.Inputs, error) {
		text, err := c.ws.Read(name)
		if err != nil {
			return documentDigest{}, session.Inputs{}, err // judging it says why
		}
		doc := c.project.Read(&source.File{Path: name, Text: text})
		digest := documentDigest{files: append([]string{name}, doc.Inputs...)}
		hash := sha256.New()
		for _, unit := range doc.Units {
			unit.Escape = nil
			fmt.Fprintln(hash, unit)
			if unit.RunBy != "" {
				digest.files = append(digest.files, unit.RunBy)
			}
		}
		for _, fault := range doc.Faults {
			fault.At.File = nil
			fmt.Fprintln(hash, fault)
		}
		hash.Sum(digest.sum[:0])
		return digest, session.Inputs{Files: digest.files, Project: true}, nil
	})
	return digest
}

// models returns the judgement of the models in a scope, which the caller may change.
func (c *checker) models(ctx context.Context, s *scope) ([]report.File, error) {
	if c.build() == nil {
		return nil, nil
	}
	asked := c.question()
	chosen := s.chooseModels(c.build())
	asked.models = chosen.digest()
	key := session.Key{Kind: "models", Name: "some"}
	if chosen.all {
		key.Name = "all"
	}
	j, err := session.Derive(c.snapshot, key, asked, func() (*judgedModels, session.Inputs, error) {
		j, err := c.judgeModels(ctx, chosen)
		return j, session.Inputs{Project: true}, err
	})
	if err != nil {
		return nil, err
	}
	c.include(j.remarks)
	c.shown = j.shown
	c.nodes = j.nodes
	if c.snapshot == nil {
		return j.files, nil
	}
	files := make([]report.File, len(j.files))
	for i := range files {
		files[i] = j.files[i].Clone()
	}
	return files, nil
}

// addTables records the tables that statements touch, so that the file is judged again when one of them changes.
func (j *judgedFile) addTables(statements []resolver.Statement) {
	seen := map[*resolver.Table]bool{nil: true}
	add := func(table *resolver.Table) {
		if !seen[table] {
			seen[table] = true
			j.inputs.Tables = append(j.inputs.Tables, strings.Clone(table.Name))
		}
	}
	for i := range statements {
		s := &statements[i]
		for k := range s.Tables {
			add(s.Tables[k].Table)
		}
		for k := range s.Reads {
			add(s.Reads[k].Table)
		}
		for k := range s.Writes {
			add(s.Writes[k].Table)
		}
		// A grant or a rename can bear on a whole schema.
		j.inputs.Project = j.inputs.Project || len(s.Changes) > 0
	}
}
