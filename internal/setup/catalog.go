// Package setup takes a folder from nothing to governed: it writes a first config and
// policies, imports tables into the catalog, and proposes classes for their columns.
package setup

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"slices"

	"github.com/govlint/govlint/internal/base/atomicfile"
	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/govern/catalogfile"
	"github.com/govlint/govlint/internal/project"
	"github.com/govlint/govlint/internal/project/locate"
)

const (
	configName  = "govlint.yaml"
	catalogName = "catalog.yaml"

	catalogHeader = `# The tables, and what their columns hold. Policies select columns by dataTypeId.
# A column that nobody has reviewed is held to its guessed class. To reject a guess, write dataTypeId: none.
`
)

// A catalog is a project's catalog files, open for editing.
type catalog struct {
	*catalogfile.Editor
	w     *locate.Workspace
	files []source.File
	// unlisted is set when the config lists catalog files, and not the one that is written.
	unlisted bool
}

// openCatalog opens the YAML files of a project's catalog, or a new one if it has none.
func openCatalog(w *locate.Workspace, p *project.Project) (*catalog, error) {
	c := &catalog{w: w}
	names := slices.DeleteFunc(slices.Clone(p.CatalogFiles), func(name string) bool { return !project.IsYAML(name) })
	if len(names) == 0 {
		names = []string{catalogName}
		c.unlisted = p.Config.Catalog != nil
	}
	for _, name := range names {
		text, err := source.ReadFile(w.FS, name, source.MaxYAML)
		if errors.Is(err, fs.ErrNotExist) {
			text = catalogHeader
		} else if err != nil {
			return nil, err
		}
		c.files = append(c.files, source.File{Path: name, Text: text})
	}
	var err error
	c.Editor, err = catalogfile.Edit(c.files, p.Config.DefaultDatabase, p.Config.DefaultSchema)
	return c, err
}

// save writes the files that changed, all or none, and says so in the report.
func (c *catalog) save(r *Report, dryRun bool) error {
	changed, err := c.Close()
	if err != nil || dryRun {
		return err
	}
	var files []atomicfile.File
	for _, file := range changed {
		files = append(files, atomicfile.File{Path: c.w.Path(file.Path), Data: []byte(file.Text)})
		r.Written = append(r.Written, c.w.Show(file.Path))
	}
	if err := atomicfile.WriteAll(context.Background(), files, 0o644); err != nil {
		return err
	}
	if c.unlisted && len(changed) > 0 {
		r.Warnings = append(r.Warnings, "add "+catalogName+" to the catalog: list in "+configName+", or govlint will not read it")
	}
	return nil
}

// sortClasses puts classes in the order of their columns' full names. It spells each name once, since an import can have very many.
func sortClasses(classes []Class) {
	names := make([]string, len(classes))
	order := make([]int, len(classes))
	for i := range classes {
		names[i] = classes[i].Ref.String()
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Or(cmp.Compare(names[a], names[b]), cmp.Compare(a, b)) })
	unsorted := slices.Clone(classes)
	for i, from := range order {
		classes[i] = unsorted[from]
	}
}
