package reader

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/base/source"
)

// MaxManifest is the size in bytes of the largest artifact that is read.
const MaxManifest = 1 << 30

type catalog struct {
	Nodes, Sources map[string]struct {
		Columns map[string]struct {
			Name, Type string
			Index      int
		}
	}
}

func readJSON[T any](fsys fs.FS, name string) (*T, error) {
	text, err := source.ReadFile(fsys, name, MaxManifest)
	if err != nil {
		return nil, err
	}
	v := new(T)
	err = json.Unmarshal([]byte(text), v)
	if _, ok := errors.AsType[*json.SyntaxError](err); ok {
		err = json.Unmarshal([]byte(quoteNonFinite(text)), v)
	}
	// A field of another type than expected is left empty, and the rest is still decoded.
	mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err)
	if err != nil && (!ok || mismatch.Field == "") {
		return nil, fmt.Errorf("%s is not a dbt artifact: %w", name, err)
	}
	return v, nil
}

func (r *reader) warn(name, format string, args ...any) {
	r.Warnings = append(r.Warnings, source.Errorf(source.Position{Path: name}, format, args...))
}

func (r *reader) readArtifacts(opts Options) error {
	fsys := cmp.Or(opts.ManifestFS, r.fsys)
	name := opts.Manifest
	if name == "" {
		name = path.Join(r.Packages[0].setting("target-path", "target"), "manifest.json")
		if !fs.ValidPath(name) {
			return nil
		}
		name = path.Join(r.dir, name)
	}
	catalogName := path.Join(path.Dir(name), "catalog.json")
	if r.only != nil {
		r.useArtifactsAgain(name, catalogName)
		return nil
	}
	m, err := readJSON[manifest](fsys, name)
	if err == nil && !strings.Contains(m.Metadata.Schema, "/manifest/") {
		err = fmt.Errorf("%s is not a dbt manifest", name)
	}
	switch {
	case err == nil:
		r.useManifest(m, name)
		r.dropUnused(m)
		r.Listing.Manifest = m
	case opts.Manifest != "":
		return err
	case !errors.Is(err, fs.ErrNotExist):
		r.warn("", "%v; it was not used", err)
	}
	if c, err := readJSON[catalog](fsys, catalogName); err == nil {
		r.useCatalog(c, catalogName)
		r.Listing.Catalog = c
	} else if !errors.Is(err, fs.ErrNotExist) {
		r.warn("", "%v; it was not used", err)
	}
	return nil
}

func (r *reader) useArtifactsAgain(manifestName, catalogName string) {
	if r.only.Manifest != nil {
		r.useManifest(r.only.Manifest, manifestName)
	}
	if r.only.Catalog != nil {
		r.useCatalog(r.only.Catalog, catalogName)
	}
}

func (r *reader) useCatalog(c *catalog, name string) {
	r.Artifacts = append(r.Artifacts, name)
	for _, n := range r.Nodes {
		table, ok := c.Sources[n.ID]
		if !ok {
			table = c.Nodes[n.ID]
		}
		keys := slices.Sorted(maps.Keys(table.Columns))
		slices.SortStableFunc(keys, func(a, b string) int { return table.Columns[a].Index - table.Columns[b].Index })
		for _, key := range keys {
			if !strings.Contains(key, ".") { // BigQuery lists a struct's fields too
				n.Listed = append(n.Listed, Column{
					Name:      cmp.Or(table.Columns[key].Name, key),
					Type:      table.Columns[key].Type,
					ExactName: true,
					ExactType: true,
				})
			}
		}
	}
}
