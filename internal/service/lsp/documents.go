package lsp

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/gate/check"
	"github.com/govlint/govlint/internal/gate/report"
	"github.com/govlint/govlint/internal/project"
	"github.com/govlint/govlint/internal/project/session"
)

// A document is a file that is open in the editor. It never changes: an edit makes a new one.
type document struct {
	uri     uri.URI
	version int32
	// file has the name in the project.
	file    *source.File
	project *openProject
}

// An openProject is a project with at least one open file.
type openProject struct {
	dir     string
	session *session.Session
}

func (p *openProject) path(name string) string {
	if path := filepath.FromSlash(name); filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(p.dir, name)
}

// projectFolder returns the folder of the project that "govlint check" would judge a file by, if run in the editor's folder.
func (s *server) projectFolder(path string) string {
	if s.opts.Project != "" {
		return s.opts.Project
	}
	root := ""
	for _, folder := range s.roots {
		if rel, err := filepath.Rel(folder, path); err == nil && filepath.IsLocal(rel) && len(folder) > len(root) {
			root = folder
		}
	}
	if root != "" {
		if around, found := project.Find(root); found {
			return around
		}
	}
	if nearest, found := project.Find(filepath.Dir(path)); found {
		return nearest
	}
	return cmp.Or(root, filepath.Dir(path))
}

func (s *server) openProjectOf(path string) (*openProject, error) {
	dir, err := filepath.Abs(s.projectFolder(path))
	if err != nil {
		return nil, err
	}
	if s.projects[dir] == nil {
		opts := s.opts
		opts.Project = dir
		opened, err := check.NewSession(opts)
		if err != nil {
			return nil, err
		}
		s.projects[dir] = &openProject{dir: dir, session: opened}
	}
	return s.projects[dir], nil
}

func (s *server) didOpen(params *protocol.DidOpenTextDocumentParams) error {
	item := params.TextDocument
	if !item.URI.IsFile() {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	p, err := s.openProjectOf(item.URI.FsPath())
	if err != nil {
		return err
	}
	name := p.session.Snapshot().Workspace().Name(item.URI.FsPath())
	s.diskChanged = s.diskChanged || !s.canWatch
	s.store(&document{uri: item.URI, version: item.Version, file: &source.File{Path: name, Text: item.Text}, project: p})
	return nil
}

func (s *server) didChange(params *protocol.DidChangeTextDocumentParams) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	old := s.documents[params.TextDocument.URI.FsPath()]
	if old == nil || len(params.ContentChanges) == 0 {
		return nil
	}
	whole, ok := params.ContentChanges[len(params.ContentChanges)-1].(*protocol.TextDocumentContentChangeWholeDocument)
	if !ok {
		return errors.New("the server asked for whole documents, and was sent a part of one")
	}
	doc := *old
	doc.version = params.TextDocument.Version
	doc.file = &source.File{Path: old.file.Path, Text: whole.Text}
	s.store(&doc)
	return nil
}

// store puts a document's text over the file on the disk.
func (s *server) store(doc *document) {
	doc.file.Text = strings.TrimPrefix(doc.file.Text, "\ufeff")
	s.documents[doc.uri.FsPath()] = doc
	doc.project.session.Update(session.Change{Path: doc.file.Path, Text: doc.file.Text})
	s.schedule()
}

func (s *server) didClose(params *protocol.DidCloseTextDocumentParams) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	path := params.TextDocument.URI.FsPath()
	doc := s.documents[path]
	if doc == nil {
		return nil
	}
	delete(s.documents, path)
	doc.project.session.Update(session.Change{Path: doc.file.Path, FromDisk: true})
	s.schedule()
	return nil
}

// didSave looks at the disk again, for an editor that does not watch it.
func (s *server) didSave() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.canWatch {
		s.diskChanged = true
		s.schedule()
	}
}

func (s *server) didChangeFiles(params *protocol.DidChangeWatchedFilesParams) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, event := range params.Changes {
		isOpen := s.documents[event.URI.FsPath()] != nil
		if !isOpen && !strings.Contains(event.URI.Path(), "/.git/") {
			s.diskChanged = true
			s.schedule()
		}
	}
	return nil
}

// schedule cancels the diagnostics that are under way, and asks for new ones. The caller holds s.mu.
func (s *server) schedule() {
	s.stopRound()
	select {
	case s.wake <- struct{}{}:
	default:
	}
}

// A view is a project's open documents, with the snapshot that has their text.
type view struct {
	*openProject
	snapshot  *session.Snapshot
	documents []*document
	// texts holds the files that positions have been worked out in, by name.
	texts map[string]*text
}

func newView(p *openProject) *view {
	return &view{openProject: p, snapshot: p.session.Snapshot(), texts: map[string]*text{}}
}

// viewOf returns a view of one document. It returns nil if the document is not open.
func (s *server) viewOf(id protocol.TextDocumentIdentifier) *view {
	s.mu.Lock()
	defer s.mu.Unlock()
	doc := s.documents[id.URI.FsPath()]
	if doc == nil {
		return nil
	}
	v := newView(doc.project)
	v.documents = []*document{doc}
	return v
}

// text returns a file as the snapshot has it. One that cannot be read is empty.
func (v *view) text(name string) *text {
	if v.texts[name] == nil {
		contents, _ := v.snapshot.Workspace().Read(name)
		v.texts[name] = newText(contents)
	}
	return v.texts[name]
}

func (v *view) location(at report.Location) protocol.Location {
	return protocol.Location{URI: uri.File(v.path(at.Path)), Range: v.text(at.Path).rangeOf(at)}
}

// check reports on the documents that hold SQL or bear on it, and on what lies downstream of them.
func (v *view) check(ctx context.Context, opts check.Options) (*report.Report, error) {
	p, err := v.snapshot.Project(ctx)
	if err != nil {
		return nil, err
	}
	for _, doc := range v.documents {
		if bearsOnSQL(p, doc.file.Path) {
			opts.Paths = append(opts.Paths, "./"+doc.file.Path) // so that a file named "-" is not standard input
		}
	}
	if len(opts.Paths) == 0 {
		return &report.Report{}, nil
	}
	return check.Snapshot(ctx, v.snapshot, opts)
}

func bearsOnSQL(p *project.Project, name string) bool {
	isPolicy := slices.ContainsFunc(p.PolicyFiles, func(f source.File) bool { return f.Path == name })
	isRule := isPolicy || name == p.ConfigFile || slices.Contains(p.CatalogFiles, name)
	return isRule || p.Frontends.Claims(name) || p.Framework != nil && p.Framework.Owns(name)
}
