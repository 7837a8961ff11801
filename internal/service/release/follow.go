package release

import (
	"context"
	"io/fs"
	"log/slog"
	"sync"
	"time"

	"github.com/govlint/govlint/internal/project"
	"github.com/govlint/govlint/internal/project/locate"
	"github.com/govlint/govlint/internal/service/store"
)

// A Watcher publishes a project's working files whenever they have changed.
// It looks before each call instead of waiting for events, so the call that
// follows an edit always sees it. Only scripts, if there are many, are looked at less often.
type Watcher struct {
	cache  *Cache
	folder *locate.Workspace
	place  store.EnvironmentRef
	by     string
	log    *slog.Logger

	mu     sync.Mutex
	read   *witness
	served *Compiled
	// fault is the last load error that was logged.
	fault string
}

// Watch publishes folder into place. A project that does not load is an error.
func (c *Cache) Watch(ctx context.Context, folder *locate.Workspace, place store.EnvironmentRef, by string, log *slog.Logger) (*Watcher, error) {
	f := &Watcher{cache: c, folder: folder, place: place, by: by, log: log}
	read, loaded, err := f.load()
	if err != nil {
		return nil, err
	}
	return f, f.publish(ctx, read, loaded)
}

// Current returns the publication of the files or, while they are broken, the last good one.
func (f *Watcher) Current(ctx context.Context) (*Compiled, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if !f.read.changed() {
		return f.served, nil
	}
	read, loaded, err := f.load()
	if err != nil {
		if f.fault != err.Error() {
			f.log.Error("the project does not load, so the last good publication stays", "error", err)
		}
		f.read = read
		f.fault = err.Error()
		return f.served, nil
	}
	err = f.publish(ctx, read, loaded)
	return f.served, err
}

func (f *Watcher) load() (*witness, *project.Project, error) {
	read := &witness{fsys: f.folder.FS, seen: map[string]stamp{}}
	read.scripts = &witness{fsys: f.folder.FS, seen: map[string]stamp{}}
	loaded, err := f.folder.With(read).Load(project.Options{ScriptsFS: read.scripts}, nil)
	return read, loaded, err
}

func (f *Watcher) publish(ctx context.Context, read *witness, loaded *project.Project) error {
	id, _, err := Publish(ctx, f.cache.store, f.place, loaded.Snapshot(), f.by, nil)
	if err != nil {
		return err
	}
	served, err := f.cache.Get(ctx, f.place.Workspace, id)
	if err != nil {
		return err
	}
	if f.served == nil || f.served.ID != id {
		for _, warning := range loaded.Warnings {
			f.log.Warn(warning.Error())
		}
	}
	f.read = read
	f.served = served
	f.fault = ""
	return nil
}

// A witness is a file system that remembers each name asked for, found or not.
type witness struct {
	fsys fs.FS
	mu   sync.Mutex
	seen map[string]stamp
	// racy is set when a file was so new that another write could leave its time unchanged.
	racy bool
	// scripts, if set, has seen the search for the project's scripts, which were last compared at scriptsChecked.
	scripts        *witness
	scriptsChecked time.Time
}

// A repository may have thousands of scripts. To look at them all would take longer than a call does.
const (
	fewScripts      = 200
	scriptsInterval = time.Second
)

// The zero stamp is that of a missing file.
type stamp struct {
	size, modified int64
	mode           fs.FileMode
}

// clockTick is above the step of file times on local file systems.
const clockTick = 20 * time.Millisecond

func stampOf(info fs.FileInfo, err error) stamp {
	if err != nil {
		return stamp{}
	}
	return stamp{info.Size(), info.ModTime().UnixNano(), info.Mode()}
}

func (w *witness) Stat(name string) (fs.FileInfo, error) {
	info, err := fs.Stat(w.fsys, name)
	w.mu.Lock()
	defer w.mu.Unlock()
	if _, ok := w.seen[name]; !ok {
		w.seen[name] = stampOf(info, err)
		w.racy = w.racy || err == nil && time.Since(info.ModTime()).Abs() < clockTick
	}
	return info, err
}

func (w *witness) Open(name string) (fs.File, error) {
	_, _ = w.Stat(name) // Open reports the same error
	return w.fsys.Open(name)
}

func (w *witness) changed() bool {
	for name, was := range w.seen {
		if stampOf(fs.Stat(w.fsys, name)) != was {
			return true
		}
	}
	return w.racy || w.scriptsChanged()
}

func (w *witness) scriptsChanged() bool {
	if w.scripts == nil || len(w.scripts.seen) > fewScripts && time.Since(w.scriptsChecked) < scriptsInterval {
		return false
	}
	changed := w.scripts.changed()
	if !changed { // else the next call must try again, if this one fails to publish
		w.scriptsChecked = time.Now()
	}
	return changed
}
