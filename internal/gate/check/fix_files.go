package check

import (
	"io/fs"
	"os"
	"slices"
	"sync"

	"github.com/govlint/govlint/internal/frontend/sqlfile"
	"github.com/govlint/govlint/internal/govern/fix"
	"github.com/govlint/govlint/internal/project"
)

// A fixer finds the fixes of one project, knowing the files that they could break.
type fixer struct {
	*checker
	others *fix.Project
	// migrations are the catalog's files.
	migrations func() []fs.FileInfo
}

func newFixer(c *checker) *fixer {
	return &fixer{
		checker:    c,
		others:     fix.NewProject(c.project.Engine(), c.allSQL, c.ws.Read),
		migrations: sync.OnceValue(c.statCatalog),
	}
}

// allSQL lists the project's SQL, whether or not it is checked, and the SQL in the paths that were given.
func (c *checker) allSQL() ([]string, error) {
	all, err := c.ws.Select(nil, c.ws.Foreign)
	if err != nil {
		return nil, err
	}
	given, _ := c.ws.Select(c.opts.Paths, c.ws.Foreign) // the check has reported what is wrong with them
	all.Found = slices.Concat(all.Found, given.Files(), c.project.CatalogFiles)
	return slices.DeleteFunc(all.Files(), func(name string) bool { return !sqlfile.IsSQL(name) || !c.ws.Has(name) }), nil
}

// statCatalog finds the files that the config calls the catalog, and those that a flag puts in their place.
func (c *checker) statCatalog() (files []fs.FileInfo) {
	names := c.project.CatalogFiles
	if len(c.opts.Catalog) > 0 {
		if own, err := project.Outline(c.ws.FS); err == nil {
			names = slices.Concat(names, own.CatalogFiles)
		}
	}
	for _, name := range names {
		if info, err := os.Stat(c.ws.Path(name)); err == nil {
			files = append(files, info)
		}
	}
	return files
}

// isMigration reports whether a file is part of the catalog, by this or any other name. One that has run must not change.
func (x *fixer) isMigration(name string) bool {
	if x.catalog[name] {
		return true
	}
	if x.opts.fixing == nil {
		return false
	}
	info, err := os.Stat(x.ws.Path(name))
	return err == nil && slices.ContainsFunc(x.migrations(), func(other fs.FileInfo) bool { return os.SameFile(info, other) })
}
