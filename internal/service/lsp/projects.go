package lsp

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"go.lsp.dev/protocol"

	"github.com/govlint/govlint/internal/gate/check"
	"github.com/govlint/govlint/internal/project"
	"github.com/govlint/govlint/internal/project/session"
)

// An openProject is a project with at least one open file.
type openProject struct {
	dir string
	// session is nil if the folder cannot be opened, and err says why.
	session *session.Session
	err     error
	// overlaid are the documents whose texts the session has, by their names in the project.
	overlaid map[string]*document
	// all follows the open documents, and one the document that was last asked about.
	all, one check.Watch
}

func holds(folder, path string) bool {
	rel, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(rel)
}

// projectFolder returns the folder of the project that "govlint check" would judge a file by, if run in the editor's folder.
func (s *server) projectFolder(path string) string {
	if s.opts.Project != "" {
		return s.opts.Project
	}
	root := ""
	for _, folder := range s.roots {
		if holds(folder, path) && len(folder) > len(root) {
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

// foldersOf returns the folder of a document's project, and then those further down whose own policies judge it too.
func (s *server) foldersOf(doc *document) []string {
	if s.folders[doc.path] == nil {
		outer := s.projectFolder(doc.path)
		folders := []string{outer}
		for dir := filepath.Dir(doc.path); dir != outer && holds(outer, dir); dir = filepath.Dir(dir) {
			if check.HasOwnPolicies(dir) {
				folders = append(folders, dir)
			}
		}
		s.folders[doc.path] = folders
	}
	return s.folders[doc.path]
}

func (s *server) projectAt(dir string) *openProject {
	if s.projects[dir] == nil || s.projects[dir].err != nil {
		opts := s.opts
		opts.Project = dir
		p := &openProject{dir: dir}
		p.session, p.err = check.NewSession(opts)
		s.projects[dir] = p
	}
	return s.projects[dir]
}

// viewAt returns a view of a project with the text of every open document, since a project may read files outside its folder.
func (s *server) viewAt(dir string) *view {
	p := s.projectAt(dir)
	v := &view{dir: dir, opts: s.opts, err: p.err, watch: &p.all, files: map[string]*file{}}
	if p.err != nil {
		return v
	}
	ws := p.session.Snapshot().Workspace()
	v.open = map[string]*document{}
	for _, doc := range s.documents {
		v.open[ws.Name(doc.path)] = doc
	}
	var changes []session.Change
	for name := range p.overlaid {
		if v.open[name] == nil {
			changes = append(changes, session.Change{Path: name, FromDisk: true})
		}
	}
	for name, doc := range v.open {
		if p.overlaid[name] != doc {
			text, _ := doc.contents()
			changes = append(changes, session.Change{Path: name, Text: text})
		}
	}
	if len(changes) > 0 {
		p.session.Update(changes...)
	}
	p.overlaid = v.open
	v.snapshot = p.session.Snapshot()
	return v
}

// views returns one of each project that has open documents, and lets go of the others.
func (s *server) views() []*view {
	byFolder := map[string]*view{}
	for _, id := range slices.Sorted(maps.Keys(s.documents)) {
		doc := s.documents[id]
		for _, dir := range s.foldersOf(doc) {
			if byFolder[dir] == nil {
				byFolder[dir] = s.viewAt(dir)
			}
			byFolder[dir].own = append(byFolder[dir].own, doc)
		}
	}
	maps.DeleteFunc(s.projects, func(dir string, _ *openProject) bool { return byFolder[dir] == nil })
	return slices.SortedFunc(maps.Values(byFolder), func(a, b *view) int { return cmp.Compare(a.dir, b.dir) })
}

// viewsOf returns a view of each project that judges a buffer, with that buffer's document as the only one to check.
func (s *server) viewsOf(id protocol.TextDocumentIdentifier) []*view {
	s.mu.Lock()
	defer s.mu.Unlock()
	doc := s.documentWith(id.URI)
	if doc == nil {
		return nil
	}
	var views []*view
	for _, dir := range s.foldersOf(doc) {
		if v := s.viewAt(dir); v.err == nil {
			v.own = []*document{doc}
			v.watch = &s.projects[dir].one
			views = append(views, v)
		}
	}
	return views
}

func (s *server) sessions() []*session.Session {
	s.mu.Lock()
	defer s.mu.Unlock()
	var all []*session.Session
	for _, p := range s.projects {
		if p.session != nil {
			all = append(all, p.session)
		}
	}
	return all
}

func (s *server) didChangeFolders(params *protocol.DidChangeWorkspaceFoldersParams) {
	for _, gone := range params.Event.Removed {
		s.roots = slices.DeleteFunc(s.roots, func(root string) bool { return root == gone.URI.FsPath() })
	}
	s.addRoots(params.Event.Added)
	clear(s.folders)
	s.restartRound()
}

func (s *server) addRoots(folders []protocol.WorkspaceFolder) {
	for _, folder := range folders {
		if folder.URI.IsFile() {
			s.roots = append(s.roots, filepath.Clean(folder.URI.FsPath()))
		}
	}
}

// didSave looks at the disk again, for an editor that does not watch it.
func (s *server) didSave() {
	if !s.canWatch {
		s.noteDiskChange()
	}
}

func (s *server) didChangeFiles(params *protocol.DidChangeWatchedFilesParams) {
	for _, event := range params.Changes {
		isEdit := event.Type == protocol.FileChangeTypeChanged && s.documents[event.URI] != nil
		if !isEdit && !strings.Contains(event.URI.Path(), "/.git/") {
			s.noteDiskChange()
		}
	}
}

// noteDiskChange lets the round that is under way end, or a build that keeps writing files would starve every one.
func (s *server) noteDiskChange() {
	s.diskChanged = true
	s.requestRound()
}
