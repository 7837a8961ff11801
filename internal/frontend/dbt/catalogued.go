package dbt

import (
	"cmp"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/frontend/dbt/compile"
	"github.com/govlint/govlint/internal/frontend/dbt/reader"
	"github.com/govlint/govlint/internal/sql/resolver"
)

// The project's catalog names tables as one run of dbt did. Its classes are the node's, whatever this run calls it.

// findCatalogued gives each node the catalog's entries for it.
func (b *builder) findCatalogued() {
	b.claimed = map[*resolver.Table]bool{}
	b.catalogByName = map[string][]*resolver.Table{}
	for _, n := range b.nodes {
		n.base = b.catalogued(n)
		if n.base != nil {
			b.claimed[n.base] = true
		}
	}
	unclaimed := map[string]bool{}
	for _, t := range b.Catalog.Tables() {
		name := strings.ToLower(t.Name)
		b.catalogByName[name] = append(b.catalogByName[name], t)
		if !b.claimed[t] {
			unclaimed[name] = true
		}
	}
	if len(unclaimed) == 0 {
		return
	}
	for _, n := range b.nodes {
		mayBeListed := unclaimed[strings.ToLower(n.Relation.Identifier)] || b.compiler.HasComputedIdentifier(n.Node)
		if mayBeListed && n.Kind != reader.Operation && n.Kind != reader.Test && n.Materialized() != "ephemeral" {
			b.findForOtherRuns(n)
		}
	}
}

// catalogued returns the project catalog's one table that is surely the node's, or nil.
func (b *builder) catalogued(n *Node) *resolver.Table {
	schema := partPattern(n.Relation.Schema)
	found := slices.DeleteFunc(b.Catalog.Find(n.Ref), func(t *resolver.Table) bool {
		return n.Kind != reader.Table && t.Schema != "" && (schema == "*" || !schemaMatches(schema, t.Schema)) || n.copies(t)
	})
	if len(found) != 1 {
		return nil
	}
	return found[0]
}

// copies reports whether a table of a model's own name is one that it reads from another database, and so is not the model.
func (n *Node) copies(t *resolver.Table) bool {
	d := n.Definition
	if d == nil || t.Database == "" || strings.EqualFold(t.Database, d.Database) {
		return false
	}
	text := strings.NewReplacer(`"`, "", "`", "", "[", "", "]", "").Replace(strings.ToLower(d.Text))
	return n.Derived() && strings.Contains(text, strings.ToLower(t.Ref("").String()))
}

// findForOtherRuns looks for a node under the names that other variables and targets give it.
func (b *builder) findForOtherRuns(n *Node) {
	for _, rel := range b.compiler.ForOtherRuns(n.Node) {
		name := patternsOf(refOf(rel))
		if strings.EqualFold(rel.Schema, compile.TargetSchema) || name.Table == "*" { // that is no evidence
			continue
		}
		found := slices.DeleteFunc(b.cataloguedAs(name), func(t *resolver.Table) bool { return b.claimed[t] || n.copies(t) })
		if n.base == nil && len(found) == 1 && name.Schema != "*" && !isPattern(name.Table) {
			n.base = found[0]
			b.claimed[n.base] = true
			continue
		}
		for _, t := range found {
			if !slices.Contains(n.alsoListed, t) {
				n.alsoListed = append(n.alsoListed, t)
			}
		}
	}
}

// cataloguedAs returns the catalog's tables that fit a pattern.
func (b *builder) cataloguedAs(name resolver.Ref) (tables []*resolver.Table) {
	candidates := b.catalogByName[name.Table]
	if isPattern(name.Table) {
		candidates = b.Catalog.Tables()
	}
	for _, t := range candidates {
		if overlaps(name, patternsOf(t.Ref(""))) {
			tables = append(tables, t)
		}
	}
	return tables
}

// inheritClasses marks the node's columns as the catalog does under its other names. A verdict of harmless is not taken over.
func (n *Node) inheritClasses(harmless string) {
	if n.base != nil {
		for _, listed := range n.base.Columns {
			if listed.Class != "" || listed.Guess != "" || len(listed.Tags) > 0 || listed.Declassified != nil {
				n.markable(listed.Name) // it may be behind a star
			}
		}
	}
	for _, t := range n.alsoListed {
		for _, listed := range t.Columns {
			if listed.Class == harmless || listed.Class == "" && len(listed.Tags) == 0 {
				continue
			}
			if c := n.markable(listed.Name); c != nil {
				c.Class = cmp.Or(c.Class, listed.Class)
				c.tag(listed.Tags...)
			}
		}
	}
}
