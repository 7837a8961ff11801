package setup

import (
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/frontend/sqlfile"
	"github.com/govlint/govlint/internal/govern/catalogfile"
	"github.com/govlint/govlint/internal/govern/classify"
	"github.com/govlint/govlint/internal/inspect"
	"github.com/govlint/govlint/internal/project"
	"github.com/govlint/govlint/internal/project/locate"
	"github.com/govlint/govlint/internal/sql/resolver"
)

// A drift compares a source's tables with the whole catalog, its DDL included.
// What the catalog merely leaves unsaid, such as a type or a description, is no drift.
type drift struct {
	*Report
	// typed is false when DDL gives the types, since it spells them otherwise than a server does.
	typed bool
}

// checkDrift reports how a source's tables differ from the project's catalog.
func checkDrift(r *Report, w *locate.Workspace, in catalogfile.Import, opts ImportOptions) error {
	source := in.Tables
	p, err := w.Load(project.Options{Dialect: opts.Dialect, SkipPolicies: true, Lenient: true}, nil)
	if err != nil {
		return err
	}
	hasDDL := slices.ContainsFunc(p.CatalogFiles, sqlfile.IsSQL)
	d := drift{Report: r, typed: !hasDDL}
	seen := map[*resolver.Table]bool{}
	schemas := map[[2]string]bool{}
	for _, table := range source {
		listed := p.Catalog.Table(table.Ref(""))
		if found := p.Catalog.Find(table.Ref("")); listed == nil && len(found) == 1 {
			listed = found[0]
		}
		if listed == nil {
			d.add(catalogfile.Added, table.Ref(""), "not in the catalog")
			schemas[schemaOf(table)] = true
			continue
		}
		seen[listed] = true
		schemas[schemaOf(listed)] = true
		if !listed.Model { // a model's columns are those of its SQL
			d.compare(listed, table)
		}
	}
	for _, listed := range p.Catalog.Tables() {
		if !seen[listed] && !listed.Model && schemas[schemaOf(listed)] {
			d.add(catalogfile.Removed, listed.Ref(""), "not in the source")
		}
	}
	d.compareRoutines(p.Catalog.Routines(), in.Routines)
	switch {
	case len(r.Changes) == 0:
		r.say("The catalog agrees with the source's %s.", inspect.Count(len(source), "table", "tables"))
	case hasDDL:
		r.say("The source has drifted from the catalog in %s. Refresh the catalog's DDL, or import without --check.", inspect.Count(len(r.Changes), "place", "places"))
	default:
		r.say("The source has drifted from the catalog in %s. Import with --prune in place of --check, and review the result.", inspect.Count(len(r.Changes), "place", "places"))
	}
	return nil
}

// compareRoutines lists the source's routines that the catalog lacks, or has with another body.
func (d drift) compareRoutines(listed, source []*resolver.Routine) {
	byName := map[string][]*resolver.Routine{}
	for _, routine := range listed {
		key := strings.ToLower(routine.Name)
		byName[key] = append(byName[key], routine)
	}
	for _, routine := range source {
		namesakes := slices.DeleteFunc(slices.Clone(byName[strings.ToLower(routine.Name)]), func(other *resolver.Routine) bool {
			return !mayBe(other.Ref(), routine.Ref())
		})
		isSame := func(other *resolver.Routine) bool {
			return slices.Equal(strings.Fields(other.SQL), strings.Fields(routine.SQL))
		}
		switch {
		case len(namesakes) == 0:
			d.add(catalogfile.Added, routine.Ref(), "this routine is not in the catalog")
		case d.typed && !slices.ContainsFunc(namesakes, isSame): // a server spells a definition otherwise than DDL does
			d.add(catalogfile.Changed, routine.Ref(), "routine")
		}
	}
}

func schemaOf(t *resolver.Table) [2]string {
	return [2]string{strings.ToLower(t.Database), strings.ToLower(t.Schema)}
}

func (d drift) add(kind catalogfile.ChangeKind, ref resolver.Ref, detail string) {
	d.Changes = append(d.Changes, catalogfile.Change{Kind: kind, Ref: ref, Detail: detail})
}

func (d drift) compare(listed, table *resolver.Table) {
	var sourceOrder, listedOrder []*resolver.Column
	for _, column := range table.Columns {
		known := listed.Column(column.Name)
		ref := listed.Ref(column.Name)
		switch {
		case known == nil:
			d.add(catalogfile.Added, ref, describeNew(table, column))
			continue
		case d.typed && known.Type != "" && column.Type != "" && !strings.EqualFold(known.Type, column.Type):
			d.add(catalogfile.Changed, ref, "type "+column.Type+", was "+known.Type)
		case !sameOrigins(known.Origins, column.Origins):
			d.add(catalogfile.Changed, ref, "origins")
		}
		sourceOrder = append(sourceOrder, known)
	}
	for i, column := range listed.Columns {
		if table.Column(column.Name) != nil {
			listedOrder = append(listedOrder, &listed.Columns[i])
		} else if !table.Open() {
			d.add(catalogfile.Removed, listed.Ref(column.Name), "not in the source")
		}
	}
	if !listed.Open() && !slices.Equal(sourceOrder, listedOrder) {
		d.add(catalogfile.Changed, listed.Ref(""), "order of columns")
	}
	if !sameOrigins(listed.Rest, table.Rest) {
		d.add(catalogfile.Changed, listed.Ref(""), "origins")
	}
	for _, parent := range table.Parents {
		if !slices.ContainsFunc(listed.Parents, func(known resolver.Ref) bool { return mayBe(known, parent) }) {
			d.add(catalogfile.Changed, listed.Ref(""), "parent "+parent.String())
		}
	}
}

func describeNew(table *resolver.Table, column resolver.Column) string {
	if class, _ := classify.Unreviewed(table, column); class != "" {
		return "not in the catalog; it looks like " + class
	}
	return "not in the catalog"
}

// sameOrigins reports whether the catalog knows of each origin that the source gives. A person may have added others.
func sameOrigins(listed, source []resolver.Origin) bool {
	return !slices.ContainsFunc(source, func(origin resolver.Origin) bool {
		return !slices.ContainsFunc(listed, func(known resolver.Origin) bool {
			return mayBe(known.Ref, origin.Ref) && known.Use == origin.Use && known.Function == origin.Function
		})
	})
}
