package project

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/frontend/dbt"
	"github.com/govlint/govlint/internal/frontend/dbt/reader"
	"github.com/govlint/govlint/internal/govern/link"
	"github.com/govlint/govlint/internal/govern/policy"
)

// An Index is what a load of a whole dbt project leaves, so that a later check of some of its models need load no others.
// It does not change, and can be stored.
type Index struct {
	Models *dbt.Outline
	// Neighbours are the other projects that were analysed, in order.
	Neighbours []Neighbour
	// Warnings are those of the whole project. An edit that could change one needs a load of all.
	Warnings []source.Error
	// Env names the environment variables that templates could read, and EnvDigest stands for their values.
	Env       []string
	EnvDigest string
}

// A Neighbour is a project beside the one that is loaded. With Read set, it is upstream of it.
type Neighbour struct {
	Tool reader.Tool
	Dir  string
	Read bool
}

// indexing is what a load records for an Index.
type indexing struct {
	neighbours []Neighbour
	// hasNeighbours is set if there are other projects, analysed or not.
	hasNeighbours bool
	// hasLookalikes is set if the catalog has an entry that may have been meant for a model.
	hasLookalikes bool
	// scriptNames are the names of nodes and written tables that scripts use.
	scriptNames []string
	warnings    []source.Error
	env         []string
}

// A focus makes a load one of some models.
type focus struct {
	*dbt.Focus
	index *Index
}

// ErrNeedsAll is why a project cannot be loaded in part.
var ErrNeedsAll = errors.New("all of the project is needed")

// IsPartial reports whether the project has only the models that a check of some files needs.
func (p *Project) IsPartial() bool { return p.focus != nil }

// OmitsModel reports whether there may be a model with an id that a partial project lacks.
func (p *Project) OmitsModel(id string) bool {
	return p.focus != nil && p.focus.index.Models.HasModel(id)
}

// Index returns the index of a project that was loaded whole with Options.Indexed, or nil if it can have none.
func (p *Project) Index() *Index {
	if p.indexing == nil || p.DBT == nil || p.IsPartial() || len(p.Unloaded) > 0 || p.Publication.Catalog() != p.wholeCatalog() {
		return nil
	}
	outline := p.DBT.Outline()
	if outline == nil {
		return nil
	}
	outline.Surroundings = dbt.Surroundings{
		Neighbours: p.indexing.hasNeighbours || len(outline.Parts) > 1,
		WatchAll:   p.indexing.hasLookalikes,
		Scripted:   p.indexing.scriptNames,
		Routines:   len(p.wholeCatalog().Routines()) > len(p.Catalog.Routines()),
	}
	for _, rules := range p.Publication.Policies() {
		for _, entry := range rules.Spec.Selector.Columns {
			column, _ := policy.ColumnRef(entry)
			outline.Watched = append(outline.Watched, strings.ToLower(column.Table))
			for _, field := range policy.FieldRefs(entry) {
				outline.Watched = append(outline.Watched, strings.ToLower(field.Table))
			}
		}
	}
	slices.Sort(outline.Watched)
	outline.Watched = slices.Compact(outline.Watched)
	x := p.indexing
	return &Index{Models: outline, Neighbours: x.neighbours, Warnings: x.warnings, Env: x.env, EnvDigest: digestEnv(x.env)}
}

func digestEnv(names []string) string {
	hash := sha256.New()
	for _, name := range names {
		value, isSet := os.LookupEnv(name)
		fmt.Fprintf(hash, "%t%q", isSet, value)
	}
	return string(hash.Sum(nil))
}

// Defines reports whether each of some files is the code or the properties of models.
func (x *Index) Defines(files []string) bool { return x.Models.Defines(files) }

// noteScriptNames records which tables of the models the project's scripts may read or write.
func (l *loader) noteScriptNames(scripts []link.Script) {
	if l.indexing == nil || l.DBT == nil || len(scripts) == 0 {
		return
	}
	var sought link.Names
	byWord := map[string][]string{}
	for _, name := range l.DBT.Names() {
		word := sought.Add(name)
		byWord[word] = append(byWord[word], name)
	}
	var names []string
	for _, script := range scripts {
		for word := range sought.FoundIn(script.SQL) {
			names = append(names, byWord[word]...)
			delete(byWord, word)
		}
	}
	for _, tables := range l.linked.Written {
		for _, table := range tables {
			names = append(names, strings.ToLower(table.Name))
		}
	}
	slices.Sort(names)
	l.indexing.scriptNames = slices.Compact(names)
}

// noteWarnings keeps the warnings as they are before their paths are shown to anyone.
func (l *loader) noteWarnings() error {
	if l.focus != nil {
		l.Warnings = nil
		for _, warning := range l.focus.index.Warnings {
			l.Warnings = append(l.Warnings, &warning)
		}
	}
	if l.indexing != nil {
		for _, warning := range l.Warnings {
			l.indexing.warnings = append(l.indexing.warnings, *warning)
		}
	}
	return nil
}

// Load loads the part of a project that a check of some files needs, by calling load with options that are otherwise opts.
// Since the index was made, nothing may have changed in fsys but the contents of the edited files.
// It also returns the index as it is after those edits. Any error is ErrNeedsAll, with the reason.
func (x *Index) Load(fsys fs.FS, files, edited []string, opts Options, load func(Options) (*Project, error)) (*Project, *Index, error) {
	fail := func(why error) (*Project, *Index, error) { return nil, nil, fmt.Errorf("%w: %w", ErrNeedsAll, why) }
	if x.EnvDigest != digestEnv(x.Env) {
		return fail(errors.New("an environment variable has changed"))
	}
	edits := map[string]string{}
	for _, name := range edited {
		text, err := source.ReadFile(fsys, name, source.MaxYAML)
		if err != nil {
			return fail(err)
		}
		edits[name] = text
	}
	chosen, err := x.Models.Focus(files, edits)
	opts.Indexed = false
	for err == nil {
		opts.focus = &focus{chosen, x}
		var p *Project
		p, err = load(opts)
		if err != nil {
			break
		}
		if slices.ContainsFunc(p.CatalogFiles, func(name string) bool { return slices.Contains(edited, name) }) {
			return fail(errors.New("the catalog has changed"))
		}
		var next *dbt.Outline
		next, chosen, err = chosen.Review(p.DBT)
		if next != nil {
			renewed := *x
			renewed.Models = next
			return p, &renewed, nil
		}
	}
	return fail(err)
}

// models returns the focus on the models, or nil for a load of all.
func (f *focus) models() *dbt.Focus {
	if f == nil {
		return nil
	}
	return f.Focus
}

// analyseKnownNeighbours analyses the projects that a load of all did.
func (l *loader) analyseKnownNeighbours() (upstream []*dbt.Graph) {
	graphs := map[string]*dbt.Graph{}
	for _, known := range l.focus.index.Neighbours {
		if graphs[known.Dir] == nil {
			n := l.readNeighbour(build{known.Tool, known.Dir})
			l.analyseNeighbour(n)
			graphs[known.Dir] = n.graph
		}
		if g := graphs[known.Dir]; known.Read && g != nil {
			upstream = append(upstream, g)
		}
	}
	return upstream
}

func (l *loader) noteNeighbour(n *neighbour, read bool) {
	if l.indexing != nil {
		l.indexing.neighbours = append(l.indexing.neighbours, Neighbour{Tool: n.graph.Project.Tool, Dir: n.graph.Dir(), Read: read})
	}
}
