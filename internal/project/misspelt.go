package project

import (
	"maps"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/base/prose"
	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/govern/catalogfile"
	"github.com/govlint/govlint/internal/govern/classify"
	"github.com/govlint/govlint/internal/sql/resolver"
)

// checkClasses stops on a misspelt class that a policy would have selected, and warns of any other.
func (l *loader) checkClasses() error {
	policies := l.Publication.Policies()
	for _, class := range l.doubtful {
		doubt := source.Errorf(class.At, "%s", classify.Misspelt(class.Name))
		if selectsClass(policies, classify.Meant(class.Name)) && !selectsClass(policies, class.Name) {
			l.faults = append(l.faults, doubt)
		} else {
			l.Warnings = append(l.Warnings, doubt)
		}
	}
	return nil
}

// checkDBTNames finds the catalog's entries whose marks were meant for a dbt source, seed or model.
func (l *loader) checkDBTNames() error {
	yaml := slices.IndexFunc(l.CatalogFiles, IsYAML)
	if l.DBT == nil || yaml < 0 {
		return nil
	}
	var tables []*resolver.Table
	ofDBT := map[string]bool{}
	for _, n := range l.DBT.Nodes {
		ofDBT[resolver.Fold(n.Ref.Table)] = true
		ofDBT[strings.ToLower(n.Name)] = true
		if t := l.Catalog.Table(n.Ref); t != nil && !slices.ContainsFunc(t.Columns, func(c resolver.Column) bool { return c.Class != "" }) {
			tables = append(tables, t)
		}
	}
	names := slices.Collect(maps.Keys(ofDBT))
	others := catalogfile.NewLookalikes(tables)
	for _, entry := range l.Catalog.Tables() {
		// An import gives types, and lists tables that dbt does not use.
		typed := slices.ContainsFunc(entry.Columns, func(c resolver.Column) bool { return c.Type != "" })
		if typed || ofDBT[strings.ToLower(entry.Name)] {
			continue
		}
		if l.indexing != nil && prose.Slip(entry.Name, names) != "" {
			l.indexing.hasLookalikes = true
		}
		if meant := others.Of(entry); meant != nil {
			l.fault(source.Position{Path: l.CatalogFiles[yaml]},
				"dbt has no %s, so its classes and tags protect nothing; did you mean %q? If these are two tables, give this one's columns their dataType", entry.Ref(""), meant.Ref(""))
		}
	}
	return nil
}
