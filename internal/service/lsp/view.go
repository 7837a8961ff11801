package lsp

import (
	"context"
	"maps"
	"slices"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/gate/check"
	"github.com/govlint/govlint/internal/gate/report"
	"github.com/govlint/govlint/internal/project"
	"github.com/govlint/govlint/internal/project/session"
)

// A view is a project at one moment, with the documents that were then open.
type view struct {
	dir  string
	opts check.Options
	// snapshot is nil if the folder cannot be opened, and err says why.
	snapshot *session.Snapshot
	err      error
	watch    *check.Watch
	// open has all documents, by their names in the project. own are those that the project is to judge.
	open map[string]*document
	own  []*document
	// files are those that positions have been worked out in, by name.
	files map[string]*file
}

func (v *view) nameOf(doc *document) string { return v.snapshot.Workspace().Name(doc.path) }

// file returns a file as the snapshot has it. One that cannot be read is empty.
func (v *view) file(name string) *file {
	if v.files[name] != nil {
		return v.files[name]
	}
	if doc := v.open[name]; doc != nil {
		v.files[name] = doc.file()
		return v.files[name]
	}
	ws := v.snapshot.Workspace()
	contents, _ := ws.Read(name)
	t := newText(contents)
	v.files[name] = &file{text: t, parts: []part{{text: t, uri: uri.File(ws.Path(name))}}}
	return v.files[name]
}

func (v *view) location(at report.Location) protocol.Location {
	f := v.file(at.Path)
	return f.show(f.spanOf(at))
}

// check reports on the documents that hold SQL or bear on it, and on what lies downstream of them.
func (v *view) check(ctx context.Context) (*project.Project, *report.Report, error) {
	if v.err != nil {
		return nil, nil, v.err
	}
	p, files, err := v.watch.Check(ctx, v.snapshot, v.opts, v.paths)
	return p, &report.Report{Files: files}, err
}

// checkWithFixes is check for a view of one document, whose findings then have their fixes.
func (v *view) checkWithFixes(ctx context.Context) (*project.Project, *report.Report, error) {
	p, err := v.snapshot.ProjectFor(ctx, []string{v.nameOf(v.own[0])})
	if err != nil {
		return nil, nil, err
	}
	opts := v.opts
	opts.Unfolded = true
	opts.Paths = v.paths(p)
	r, err := check.Snapshot(ctx, v.snapshot, opts)
	return p, r, err
}

func (v *view) paths(p *project.Project) (paths []string) {
	for _, name := range slices.Sorted(maps.Keys(v.open)) {
		doc := v.open[name]
		isOwn := slices.Contains(v.own, doc) && bearsOnSQL(p, name)
		isBorrowed := !holds(v.dir, doc.path) && isPartOf(p, name) // as a local dbt package is
		if isOwn || isBorrowed {
			paths = append(paths, "./"+name) // so that a file named "-" is not standard input
		}
	}
	return paths
}

func bearsOnSQL(p *project.Project, name string) bool {
	return isPartOf(p, name) || p.Frontends.Claims(name)
}

// isPartOf reports whether a file gives a project its rules, its catalog or its models.
func isPartOf(p *project.Project, name string) bool {
	isPolicy := slices.ContainsFunc(p.PolicyFiles, func(f source.File) bool { return f.Path == name })
	return isPolicy || name == p.ConfigFile || slices.Contains(p.CatalogFiles, name) || isModelFile(p, name)
}

func isModelFile(p *project.Project, name string) bool {
	return p.Framework != nil && p.Framework.Owns(name)
}
