package project

import (
	"cmp"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/frontend/dataform"
	"github.com/govlint/govlint/internal/frontend/dbt"
	"github.com/govlint/govlint/internal/frontend/dbt/reader"
	"github.com/govlint/govlint/internal/frontend/jinja"
	"github.com/govlint/govlint/internal/frontend/sqlmesh"
)

// A Repository says where the projects are whose models this one may read.
type Repository struct {
	// Top is the repository's folder, from the project's: "..", say. It is empty if there is nothing around the project.
	Top string
	// Dir is the project's folder, from Top.
	Dir string
	// Depth is how many folders down from Top a project may lie.
	Depth int
	// Foreign, if set, picks the files and folders further down that a project of their own judges.
	Foreign func(name string) bool
	// Within, if not nil, lists the only files and folders of the project that are searched.
	Within []string
}

func (r Repository) isForeign(name string) bool { return r.Foreign != nil && r.Foreign(name) }

// passesOver reports whether a folder neither leads to one of Within, nor lies in one.
func (r Repository) passesOver(folder string) bool {
	return r.Within != nil && !slices.ContainsFunc(r.Within, func(name string) bool {
		return name == "." || strings.HasPrefix(name+"/", folder+"/") || strings.HasPrefix(folder, name+"/")
	})
}

// readBuild reads the project of one tool.
func (l *loader) readBuild(b build) (*reader.Project, error) {
	if b.tool == reader.DBT {
		return reader.Read(l.fsys, reader.Options{Dir: b.dir, Folders: l.Config.DBT.Folders, Shared: l.packageFiles, Only: l.focus.models().Selection(b.dir)})
	}
	vars, err := dbt.ParseVars(l.vars())
	if err != nil {
		return nil, err
	}
	if b.tool == reader.SQLMesh {
		return sqlmesh.Read(l.fsys, b.dir, sqlmesh.Options{Vars: vars}), nil
	}
	opts := dataform.Options{Vars: map[string]string{}}
	for name, v := range vars.All() {
		opts.Vars[jinja.Str(name)] = jinja.Str(v)
		if _, isBool := v.(bool); isBool {
			opts.Vars[jinja.Str(name)] = strings.ToLower(jinja.Str(v))
		}
	}
	if b.dir == "." {
		opts.Database = cmp.Or(l.opts.Database, l.Config.DefaultDatabase)
	}
	opts.Now, err = Now()
	return dataform.Read(l.fsys, b.dir, opts), err
}

// analyseInner analyses the projects in folders below. It returns apart those that a project of their own judges.
func (l *loader) analyseInner() (judged []*dbt.Graph, foreign []build) {
	for _, b := range l.survey.builds {
		switch {
		case b.dir == "." || l.isPartOfRoot(b):
			continue
		case l.opts.Repository.isForeign(b.dir) || l.opts.Repository.isForeign(path.Join(b.dir, reader.ProjectFile)):
			foreign = append(foreign, b)
			continue
		}
		files, err := l.readBuild(b)
		var g *dbt.Graph
		if err == nil {
			g, err = l.analyse(files)
		}
		if err == nil {
			judged = append(judged, g)
			continue
		}
		if l.Unloaded == nil {
			l.Unloaded = map[string]error{}
		}
		l.Unloaded[b.dir] = err
	}
	return judged, foreign
}

// isPartOfRoot reports whether a folder is a package of the project at the root, or among its files.
func (l *loader) isPartOfRoot(b build) bool {
	if l.dbtFiles == nil {
		return false
	}
	isThere := func(pkg *reader.Package) bool { return pkg.Dir == b.dir }
	return slices.ContainsFunc(l.dbtFiles.Packages, isThere) || l.dbtFiles.Owns(path.Join(b.dir, reader.ProjectFile))
}

// neighbours lists the projects in the repository that lie outside this one.
func (l *loader) neighbours() []build {
	r := l.opts.Repository
	if r.Top == "" {
		return nil
	}
	own := path.Join(r.Top, r.Dir)
	builds := surveyFolder(l.fsys, r.Top, r.Depth, func(name string) bool { return name == own }).builds
	for i := range builds {
		builds[i].dir = shortest(builds[i].dir, r)
	}
	return slices.DeleteFunc(builds, l.isPartOfRoot)
}

// shortest rewrites a path that leads up to the top and back down: "../../src/core" is "../core" from src/mart.
func shortest(name string, r Repository) string {
	from := strings.Split(r.Dir, "/")
	to := strings.Split(strings.TrimPrefix(strings.TrimPrefix(name, r.Top), "/"), "/")
	for len(from) > 0 && len(to) > 0 && from[0] == to[0] {
		from = from[1:]
		to = to[1:]
	}
	return path.Join(strings.Repeat("../", len(from)), path.Join(to...))
}

// A neighbour is a project that is not judged here, and that others may read.
type neighbour struct {
	// settings has the neighbour's own config and catalog.
	settings *loader
	files    *reader.Project
	graph    *dbt.Graph
}

// analyseUpstream analyses those of the other projects that the judged ones read, directly or not.
// Plain SQL may read any that lies further down.
func (l *loader) analyseUpstream(judged []*dbt.Graph, foreign []build) (upstream []*dbt.Graph) {
	if l.focus != nil {
		return l.analyseKnownNeighbours()
	}
	around := sync.OnceValue(l.neighbours)
	if l.indexing != nil && len(judged) > 0 {
		l.indexing.hasNeighbours = len(foreign)+len(around()) > 0
	}
	readers := slices.Clone(judged)
	var waiting []*neighbour
	if l.hasPlainSQL() {
		for _, b := range foreign {
			if n := l.readNeighbour(b); l.analyseNeighbour(n) {
				upstream = append(upstream, n.graph)
				l.noteNeighbour(n, true)
				readers = append(readers, n.graph)
			}
		}
		foreign = nil
	}
	if !slices.ContainsFunc(readers, func(g *dbt.Graph) bool { return len(g.Wants()) > 0 }) {
		return upstream
	}
	for _, b := range slices.Concat(foreign, around()) {
		waiting = append(waiting, l.readNeighbour(b))
	}
	for i := 0; i < len(readers); i++ { // the list grows on the way
		wanted := map[string]bool{}
		for _, name := range readers[i].Wants() {
			wanted[name] = true
		}
		waiting = slices.DeleteFunc(waiting, func(n *neighbour) bool {
			isRead := n.files != nil && n.files.MayBuild(wanted) && l.analyseNeighbour(n) && readers[i].Reads(n.graph)
			if isRead {
				l.noteNeighbour(n, true)
				upstream = append(upstream, n.graph)
				readers = append(readers, n.graph)
			}
			return isRead
		})
	}
	return upstream
}

// hasPlainSQL reports whether there may be SQL to judge that belongs to no tool.
func (l *loader) hasPlainSQL() bool {
	return l.survey.hosts > 0 || slices.ContainsFunc(l.survey.sqlFiles, func(name string) bool { return !l.opts.Repository.isForeign(name) })
}

// readNeighbour reads a project's files, and its own govlint.yaml and catalog, whose marks go with its data.
func (l *loader) readNeighbour(b build) *neighbour {
	own := &loader{Project: &Project{focus: l.focus, indexing: l.indexing}, fsys: subfolder{l.fsys, b.dir}, opts: Options{Lenient: true, SkipCrossCheck: true}}
	if l.opts.Rules != nil {
		own.opts.Rules = subfolder{l.opts.Rules, b.dir}
	}
	n := &neighbour{settings: own}
	err := own.loadConfig()
	if err == nil {
		for i, folder := range own.Config.DBT.Folders {
			own.Config.DBT.Folders[i] = path.Join(b.dir, folder)
		}
		outer := *own
		outer.fsys = l.fsys
		outer.packageFiles = l.packageFiles
		n.files, err = outer.readBuild(b)
	}
	if err != nil {
		l.warnOfNeighbour(b.dir, err)
	}
	return n
}

// analyseNeighbour reports whether a neighbour has a graph.
func (l *loader) analyseNeighbour(n *neighbour) bool {
	if n.graph != nil || n.files == nil {
		return n.graph != nil
	}
	own := n.settings
	own.adapter = n.files.Adapter
	err := own.loadCatalog()
	if err == nil {
		if len(own.CatalogFiles) == 0 {
			own.Catalog = l.Catalog
		}
		own.Config.DBT.Marks = slices.Concat(l.Config.DBT.Marks, own.Config.DBT.Marks)
		own.dbtFiles = n.files
		n.graph, err = own.analyse(n.files)
	}
	if err != nil {
		l.warnOfNeighbour(n.files.Packages[0].Dir, err)
		n.files = nil
		return false
	}
	l.noteNeighbour(n, false)
	for _, t := range own.Catalog.Tables() {
		if len(l.Catalog.Find(t.Ref(""))) == 0 {
			l.borrowed = append(l.borrowed, t)
		}
	}
	return true
}

func (l *loader) warnOfNeighbour(dir string, err error) {
	first, _, _ := strings.Cut(err.Error(), "\n")
	l.Warnings = append(l.Warnings, source.Errorf(source.Position{Path: dir}, "this project could not be read, so no mark follows its data here: %s", first))
}

// A subfolder is a folder of a file system. Unlike with fs.Sub, its name and those in it may lead upward.
type subfolder struct {
	fsys fs.FS
	dir  string
}

func (s subfolder) Open(name string) (fs.File, error) { return s.fsys.Open(path.Join(s.dir, name)) }
