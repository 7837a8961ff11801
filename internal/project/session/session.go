// Package session keeps a project loaded for as long as an editor, a server or another program needs it.
// After a change, it does again only the work that the change can reach.
package session

import (
	"sync"

	"github.com/govlint/govlint/internal/project"
	"github.com/govlint/govlint/internal/project/locate"
)

// Options say how a project is loaded.
type Options struct {
	project.Options
	// CatalogPaths are files to use in place of the project's catalog, as they were typed.
	CatalogPaths []string
}

// A Session holds the newest snapshot of a project. It is safe for concurrent use.
type Session struct {
	mu      sync.Mutex
	current *Snapshot
}

// New starts a session on a project's folder. Nothing is read until a snapshot is asked for it.
func New(ws *locate.Workspace, opts Options) *Session {
	return &Session{current: &Snapshot{
		ws:      ws,
		opts:    opts,
		files:   newFiles(ws.FS),
		loading: make(chan struct{}, 1),
		entries: map[Key]*entry{},
	}}
}

// A Change gives a file new contents. Path is its name in the project.
type Change struct {
	Path string
	// Text is an overlay: it stands in for the file on the disk, which need not exist.
	Text string
	// FromDisk takes the overlay away, and has the file read from the disk again.
	FromDisk bool
}

// Snapshot returns the newest snapshot.
func (s *Session) Snapshot() *Snapshot {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.current
}

// Update returns a snapshot with the changes made. Earlier snapshots stay as they were.
func (s *Session) Update(changes ...Change) *Snapshot {
	return s.advance(func(old *files) (*files, delta) { return old.with(changes) })
}

// Refresh returns a snapshot with whatever has changed on the disk. It reads again each file that was read before.
func (s *Session) Refresh() *Snapshot {
	return s.advance((*files).refreshed)
}

func (s *Session) advance(step func(*files) (*files, delta)) *Snapshot {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.current = s.current.next(step)
	return s.current
}
