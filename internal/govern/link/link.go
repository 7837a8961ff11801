// Package link makes one graph of many scripts. It adds to a catalog the tables, views and routines
// that they create, and the values that they store, whatever the order in which they run. It is pure.
package link

import (
	"context"
	"slices"

	"github.com/govlint/govlint/internal/base/parallel"
	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/govern/engine"
	"github.com/govlint/govlint/internal/sql/resolver"
	"github.com/govlint/govlint/parser"
)

// A Script is SQL that runs in one session.
type Script struct {
	SQL     string
	Dialect parser.Dialect
	// Database and Schema, if set, take the place of the engine's defaults.
	Database, Schema string
	// File holds the SQL, and Map leads there from it.
	File *source.File
	Map  source.Map
	// When names the branch of a template that gives the SQL, or is empty.
	When string
	// Incomplete is set when a part of the SQL is not known.
	Incomplete bool
	// InCatalog is set when the catalog has taken in what the script creates and alters. Only its other writes then count.
	InCatalog bool
	// Unread is set on a file's own text, for which IsIdle holds. Only SQL and File then count, and Options.Read gives the rest.
	Unread bool
	// Routines, if set, are all that is wanted of a file outside Options.Part.
	Routines []*resolver.Routine
}

// Options say what is wanted of the scripts.
type Options struct {
	// Scans, if set, says whether to work out which rows each table takes of others.
	// Only row filters and consent rules need that. It is not called if no script stores anything.
	Scans func() bool
	// Read returns the scripts in the file of one that is Unread. It is called only if that names a routine which may store something.
	Read func(*source.File) []Script
	// Indexed lets the result be asked for its Index.
	Indexed bool
	// Part, if set, says that only its files' scripts are given.
	Part *Part
}

// A Result is a catalog with what scripts add to it.
type Result struct {
	// Catalog is the engine's own if they add nothing, and otherwise a copy.
	Catalog *resolver.Catalog
	// Written lists the tables that each file creates or stores values in, by its path.
	Written map[string][]*resolver.Table

	// resolved holds the paths of the files that define a routine or may store something, and callable the names of all routines.
	resolved map[string]bool
	callable Names
	// writtenBehind lists the tables that each file fills by writing to a view, and defined its routines.
	writtenBehind map[string][]*resolver.Table
	defined       map[string][]*resolver.Routine
	// named is nil without Options.Indexed. It has, by path, the names of the tables and routines that an outcome rested on.
	named map[string][]string
}

// MayChange reports whether giving a file another text could change the result.
func (r *Result) MayChange(path, text string) bool {
	return r.resolved[path] || MayWrite(text) || r.callable.In(text)
}

// Scripts links scripts. The result does not depend on the number of cores, and their order decides only that of origins.
//
// Each script is first resolved without knowing what the others create, which is enough for most.
// One that needs another's list of columns, for a star or for an INSERT by position, is resolved again after that one.
func Scripts(ctx context.Context, e engine.Engine, scripts []Script, opts Options) (*Result, error) {
	l := &linker{engine: e, opts: opts, base: e.Catalog()}
	l.result = &Result{resolved: map[string]bool{}, defined: map[string][]*resolver.Routine{}}
	if opts.Part != nil {
		l.base = opts.Part.withStandIns(l.base)
	}
	jobs := l.start(ctx, scripts)
	parallel.Each(len(jobs), func(i int) {
		if ctx.Err() == nil {
			jobs[i].outcome = l.resolve(jobs[i].Script, l.base)
		}
	})
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if opts.Indexed {
		l.result.named = map[string][]string{}
		l.noteNamed(jobs)
	}
	jobs = slices.DeleteFunc(jobs, func(j *job) bool { return j.storesNothing() })
	l.result.Catalog = l.base
	if len(jobs) == 0 {
		return l.result, nil
	}
	l.nameTables(jobs)
	if err := l.resolveAgain(ctx, jobs); err != nil {
		return nil, err
	}
	if opts.Indexed {
		l.noteNamed(jobs)
	}
	l.merge(jobs)
	return l.result, nil
}

func (l *linker) noteNamed(jobs []*job) {
	for _, j := range jobs {
		l.result.named[j.File.Path] = append(l.result.named[j.File.Path], j.named...)
	}
}

type linker struct {
	engine engine.Engine
	opts   Options
	result *Result
	// base is the engine's catalog with the scripts' routines, and shapes that with the columns of their tables too.
	base, shapes *resolver.Catalog
	// drafts holds the scripted tables, by their folded names.
	drafts map[resolver.Ref]*draft
	// added holds the scripts' routines, which the catalog's views were defined without.
	added map[*resolver.Routine]bool
}

// A job is a script that may store something, and what is known of that so far.
type job struct {
	*Script
	outcome
}

// start adds the scripts' routines to the catalog, and returns a job for each script that may store something.
func (l *linker) start(ctx context.Context, scripts []Script) []*job {
	hints := make([]hint, len(scripts))
	routines := make([][]*resolver.Routine, len(scripts))
	parallel.Each(len(scripts), func(i int) {
		s := &scripts[i]
		if s.Unread || s.Routines != nil {
			routines[i] = s.Routines
			return
		}
		hints[i] = hintOf(s.SQL)
		if hints[i].definesRoutine && !s.InCatalog && ctx.Err() == nil {
			routines[i] = l.engineFor(s, nil).Routines(s.SQL)
		}
		for _, routine := range routines[i] {
			routine.File = s.File.Path
		}
	})
	var addedNames Names
	if added := slices.Concat(routines...); len(added) > 0 {
		l.base = l.base.Clone()
		l.base.AddRoutines(added...)
		l.added = map[*resolver.Routine]bool{}
		for _, routine := range added {
			l.added[routine] = true
			addedNames.Add(routine.Name)
		}
	}
	all := l.base.Routines()
	callable := &l.result.callable
	for _, routine := range all {
		callable.Add(routine.Name)
	}
	storing := storingRoutines(all)
	wanted := make([]bool, len(scripts))
	parallel.Each(len(scripts), func(i int) {
		h, sql := hints[i], scripts[i].SQL
		if scripts[i].InCatalog {
			wanted[i] = h.mayCopy() || addedNames.In(sql)
		} else {
			wanted[i] = h.mayCopy() || h.defines || storing.In(sql) || h.stores && callable.In(sql)
		}
	})
	var jobs []*job
	for i := range scripts {
		if wanted[i] && scripts[i].Unread {
			for _, read := range l.opts.Read(scripts[i].File) {
				jobs = append(jobs, &job{Script: &read})
			}
		} else if wanted[i] {
			jobs = append(jobs, &job{Script: &scripts[i]})
		}
		if path := scripts[i].File.Path; len(routines[i]) > 0 {
			l.result.defined[path] = append(l.result.defined[path], routines[i]...)
		}
		if wanted[i] || len(routines[i]) > 0 {
			l.result.resolved[scripts[i].File.Path] = true
		}
	}
	return jobs
}

func (l *linker) engineFor(s *Script, catalog *resolver.Catalog) engine.Engine {
	return engine.WithoutPolicies(catalog, l.engine.Settings()).WithDialect(s.Dialect).WithDefaults(s.Database, s.Schema)
}
