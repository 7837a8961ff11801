package dbt

import (
	"errors"
	"maps"
	"slices"

	"github.com/govlint/govlint/internal/frontend/dbt/reader"
)

// Review looks at the graph that was loaded with a focus. If its nodes are as a load of all would give them, it returns
// the outline as it is after the edits. If they needed others, it returns a wider focus. An error says why all are needed.
func (f *Focus) Review(g *Graph) (next *Outline, wider *Focus, err error) {
	o := f.outline
	if g == nil || !slices.EqualFunc(g.Parts(), o.Parts, func(g *Graph, part *PartOutline) bool { return g.Dir() == part.Dir && len(g.Project.Faults) == 0 }) {
		return nil, nil, errors.New("a project no longer loads")
	}
	found := 0
	for i, part := range g.Parts() {
		for _, key := range part.keys() {
			if _, known := f.positionOf(i, key); !known {
				return nil, nil, errors.New(key.ID + " is new")
			}
			found++
		}
	}
	next = &Outline{Nodes: slices.Clone(o.Nodes), HookTables: o.HookTables, Exposed: o.Exposed, Surroundings: o.Surroundings, index: o.indexed()}
	g.outlineNodes(o.indexed().positions, next.Nodes)
	wider, err = f.widened(next.Nodes)
	if wider != nil || err != nil {
		return nil, wider, err
	}
	if found != len(positionsOf(f.loaded)) {
		return nil, nil, errors.New("a node is gone")
	}
	for _, i := range positionsOf(f.loaded) {
		if why := o.difference(o.Nodes[i], next.Nodes[i], f.altered[i]); why != "" {
			return nil, nil, errors.New(o.Nodes[i].ID + ": " + why)
		}
	}
	if !slices.Equal(readFlags(next.Nodes), f.isRead) {
		return nil, nil, errors.New("a model has gained its first reader or lost its last, which bears on its audience")
	}
	for i, part := range g.Parts() {
		renewed, err := f.reviewPart(o.Parts[i], part)
		if err != nil {
			return nil, nil, err
		}
		next.Parts = append(next.Parts, renewed)
	}
	return next, nil, nil
}

// widened returns a focus that has all that the load looked for, or nil if this one has.
func (f *Focus) widened(nodes []*NodeOutline) (*Focus, error) {
	wider := f.outline.newFocus(f.edited)
	wider.altered = f.altered
	names := slices.Collect(maps.Keys(f.names))
	names = slices.DeleteFunc(names, isPattern) // those are the names of nodes, which nothing has sought
	f.sought.Range(func(name, _ any) bool {
		names = append(names, name.(string))
		return true
	})
	var tables []string
	for _, i := range positionsOf(f.altered) {
		tables = append(tables, nodes[i].Tables...)
	}
	if err := wider.load(append(positionsOf(f.loaded), f.rivals(nodes)...), names, tables); err != nil {
		return nil, err
	}
	if slices.Equal(wider.loaded, f.loaded) && wider.scripts == f.scripts {
		return nil, nil
	}
	return wider, nil
}

// difference says how a node has changed that others could notice, or that no edit accounts for. It returns "" if it has not.
func (o *Outline) difference(was, is *NodeOutline, altered bool) string {
	isWatched := func(name string) bool { return slices.Contains(o.Watched, name) }
	switch {
	case was.Disabled != is.Disabled || was.Public != is.Public || !slices.Equal(was.Names, is.Names):
		return "its names, settings, marks or hooks have changed"
	case !altered && (was.Digests != is.Digests || was.Failed != is.Failed || !slices.Equal(was.Parents, is.Parents)):
		return "it depends on a node that was left out"
	case was.Columns != is.Columns && (o.WatchAll || slices.ContainsFunc(is.Names, isWatched)):
		return "the project's settings name its columns"
	case was.Needs != is.Needs && o.Parts[is.Part].SeesGraph:
		return "a template can see what it refers to"
	case o.Neighbours && was.Named != is.Named:
		return "it names other tables, which may be another project's"
	}
	return ""
}

// resampled returns a sample with the SQL that its edited models now have.
func (f *Focus) resampled(sample []SampledModel, project *reader.Project) []SampledModel {
	sample = slices.Clone(sample)
	for _, n := range project.Nodes {
		if n.Kind != reader.Model || !f.edited[n.At.File.Path] {
			continue
		}
		if i := slices.IndexFunc(sample, func(old SampledModel) bool { return old.Path == n.At.File.Path }); i >= 0 {
			sample[i] = sampled(n)
		}
	}
	return sample
}

// reviewPart returns a part's outline with the sections that its edited files now have.
func (f *Focus) reviewPart(was *PartOutline, g *Graph) (*PartOutline, error) {
	renewed := *was
	renewed.Sample = f.resampled(was.Sample, g.Project)
	if !slices.Equal(was.Builds, g.history.builds) || was.Kept != g.history.kept || !guessesAlike(was.Sample, renewed.Sample) {
		return nil, errors.New(was.Dir + " may now be better read in another way")
	}
	for _, stray := range g.Project.Strays {
		if file := stray.Place().File; file == nil || f.edited[file.Path] {
			return nil, errors.New("an edited file describes no node by the name " + stray.Text("name"))
		}
	}
	for _, file := range g.Project.Listing.Files {
		if !f.edited[file.Path] {
			continue
		}
		files := slices.Clone(renewed.Listing.Files)
		i := slices.IndexFunc(files, func(old reader.ListedFile) bool { return old.Path == file.Path })
		sameName := func(a, b reader.Section) bool { return a.Name == b.Name }
		if files[i].Stores != file.Stores || !slices.Equal(files[i].Versions, file.Versions) || !slices.EqualFunc(files[i].Sections, file.Sections, sameName) {
			return nil, errors.New(file.Path + " is about other nodes than it was")
		}
		files[i] = file
		listing := *was.Listing
		listing.Files = files
		renewed.Listing = &listing
	}
	return &renewed, nil
}
