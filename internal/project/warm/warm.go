// Package warm keeps the index of a project on disk, so that a check of a few models or scripts need not load the others.
package warm

import (
	"bytes"
	"context"
	"encoding/gob"
	"slices"
	"strconv"

	"github.com/govlint/govlint/internal/base/diskcache"
	"github.com/govlint/govlint/internal/base/inputs"
	"github.com/govlint/govlint/internal/project"
	"github.com/govlint/govlint/internal/project/locate"
)

// fewestNodes is the size from which a project is quicker to load in part.
const fewestNodes = 40

// An entry is an index, and all that was read to make it.
type entry struct {
	Index  *project.Index
	Inputs []inputs.Input
}

// A Loader loads the project of a workspace on the disk.
type Loader struct {
	Workspace *locate.Workspace
	Options   project.Options
	// Catalog is as for Workspace.Load.
	Catalog []string
	// Files are the names in the project of the paths that are to be checked.
	Files []string
}

// The kinds of entry.
const (
	modelsKind  = "models"
	scriptsKind = "scripts"
)

// key digests all but the files that a load depends on. It returns "" if the load is not to be cached.
func (l *Loader) key(kind string) string {
	opts := l.Options
	if opts.CacheDir == "" || opts.DBT.Manifest != "" {
		return ""
	}
	key := diskcache.NewKey(kind)
	if key == nil {
		return ""
	}
	key.Add(opts.Dialect, opts.Database, opts.Schema, opts.DBT.Target, opts.DBT.Vars, strconv.FormatBool(opts.SkipCrossCheck))
	key.Add(l.Workspace.Setting()...)
	for _, path := range l.Catalog {
		key.Add(l.Workspace.Name(path))
	}
	return key.String()
}

// Part loads only the models that a check of the files needs. It returns nil if there is no index that allows that.
func (l *Loader) Part(ctx context.Context) *project.Project {
	var stored entry
	if !l.namesFiles() || !l.fetch(modelsKind, &stored) || !stored.Index.Defines(l.Files) {
		return nil
	}
	edited, ok := inputs.Changed(l.Workspace.FS, stored.Inputs)
	if !ok {
		return nil
	}
	files := inputs.NewRecorder(l.Workspace.FS)
	p, index, err := stored.Index.Load(files, l.Files, edited, l.Options, func(opts project.Options) (*project.Project, error) {
		return l.Workspace.With(files).LoadContext(ctx, opts, l.Catalog)
	})
	if err != nil {
		return nil
	}
	// Edits elsewhere would widen every later check, until they are taken in.
	isElsewhere := func(name string) bool { return !slices.Contains(l.Files, name) }
	if slices.ContainsFunc(edited, isElsewhere) && files.Renew(stored.Inputs, edited) {
		l.store(modelsKind, entry{index, stored.Inputs})
	}
	return p
}

// Whole loads all of the project, checks its selectors, and keeps its index if it has one.
func (l *Loader) Whole(ctx context.Context) (*project.Project, error) {
	ws, opts := l.Workspace, l.Options
	files := inputs.NewRecorder(ws.FS)
	hasStrays := false
	if l.key(modelsKind) != "" {
		ws = ws.With(files).NotingStrays(func() { hasStrays = true })
		opts.Indexed = true
		opts.IndexScripts = l.namesFiles() // a check of all would pay for an index that it may never use
		opts.WithoutIndex = files.Stop
	}
	p, err := ws.LoadContext(ctx, opts, l.Catalog)
	if err != nil {
		return nil, err
	}
	if err := ws.CheckSelectors(p); err != nil {
		return nil, err
	}
	files.Stop()
	if index := p.ScriptIndex(); index != nil && !hasStrays {
		if read, steady := files.Inputs(); steady {
			l.store(scriptsKind, scriptEntry{index, read})
		}
	}
	// A path may have brought in a script that a search of the project does not find.
	isForeign := func(name string) bool { return name != "." && !p.Framework.Owns(name) && !p.Framework.Owns(name+"/") }
	if !opts.Indexed || p.DBT == nil || len(p.DBT.Nodes) < fewestNodes || slices.ContainsFunc(l.Files, isForeign) {
		return p, nil
	}
	read, steady := files.Inputs()
	if index := p.Index(); index != nil && steady {
		l.store(modelsKind, entry{index, read})
	}
	return p, nil
}

// fetch decodes the entry of a kind, and reports whether there is one.
func (l *Loader) fetch(kind string, into any) bool {
	key := l.key(kind)
	if key == "" {
		return false
	}
	data := diskcache.Dir(l.Options.CacheDir).Get(key)
	return data != nil && gob.NewDecoder(bytes.NewReader(data)).Decode(into) == nil
}

func (l *Loader) store(kind string, e any) {
	var data bytes.Buffer
	if gob.NewEncoder(&data).Encode(e) == nil {
		diskcache.Dir(l.Options.CacheDir).Put(l.key(kind), data.Bytes())
	}
}
