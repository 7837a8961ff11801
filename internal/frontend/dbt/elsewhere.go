package dbt

import (
	"maps"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/frontend/dbt/compile"
	"github.com/govlint/govlint/internal/frontend/dbt/reader"
	"github.com/govlint/govlint/internal/sql/resolver"
)

// An alias is a name, besides its relation's, by which a node's rows can be read: that of a source for another
// target, of the shards behind a wildcard, or of the view on a model's latest version. Each part is a pattern.
type alias struct {
	resolver.Ref
	node *Node
}

func patternsOf(ref resolver.Ref) resolver.Ref {
	return resolver.Ref{Database: partPattern(ref.Database), Schema: partPattern(ref.Schema), Table: strings.ToLower(patternOf(ref.Table))}
}

// overlaps reports whether two patterns of names may be one table.
func overlaps(a, b resolver.Ref) bool {
	either := func(x, y string) bool { return matches(x, y) || matches(y, x) }
	return either(a.Table, b.Table) && either(a.Database, b.Database) && (schemaMatches(a.Schema, b.Schema) || schemaMatches(b.Schema, a.Schema))
}

// aliasesOf lists a node's other names. One with a part that could be anything says too little.
func (b *builder) aliasesOf(n *Node) (names []resolver.Ref) {
	own := patternsOf(refOf(n.Relation))
	if n.Supposed != nil {
		return nil
	}
	if n.Pointer != "" {
		return []resolver.Ref{{Database: own.Database, Schema: own.Schema, Table: strings.ToLower(n.Pointer)}}
	}
	if n.Kind != reader.Source {
		return nil
	}
	for _, rel := range append([]compile.Relation{n.Relation}, b.compiler.ForOtherTargets(n.Node)...) {
		name := patternsOf(refOf(rel))
		vague := name.Schema == "*" && own.Schema != "*" || name.Table == "*" && rel.Identifier != "*"
		// Where only the database is not known, its own name already matches.
		same := name.Schema == own.Schema && name.Table == own.Table && (name.Database == own.Database || name.Database == "*")
		if !vague && (!same || isPattern(name.Table)) {
			names = append(names, name)
		}
	}
	return names
}

// indexAliases files every node's aliases, and then notes which other nodes each source may be through them.
func (b *builder) indexAliases() {
	b.aliases = map[string][]alias{}
	own := map[*Node][]resolver.Ref{}
	for _, n := range b.nodes {
		own[n] = b.aliasesOf(n)
		n.aliases = own[n]
		for _, name := range own[n] {
			key := name.Table
			if isPattern(key) {
				key = "*"
			}
			b.aliases[key] = append(b.aliases[key], alias{name, b.standIn(n.Node)})
		}
	}
	if len(b.aliases) == 0 {
		return
	}
	for _, source := range b.nodes {
		if source.Kind != reader.Source {
			continue
		}
		n := b.standIn(source.Node)
		found := b.aliased(patternsOf(refOf(source.Relation)))
		for _, name := range own[source] {
			found = slices.Concat(found, b.aliased(name), b.named(name))
		}
		for _, other := range found {
			if other != n && !slices.Contains(n.alsoIs, other) {
				n.alsoIs = append(n.alsoIs, other)
			}
		}
	}
}

// aliased returns the nodes that have an alias which a name may be.
func (b *builder) aliased(name resolver.Ref) (nodes []*Node) {
	keys := []string{name.Table, "*"}
	if isPattern(name.Table) {
		keys = slices.Sorted(maps.Keys(b.aliases))
	}
	for _, key := range keys {
		for _, a := range b.aliases[key] {
			if overlaps(a.Ref, name) && (name.Table != "*" || name.Schema != "*") {
				nodes = append(nodes, a.node)
			}
		}
	}
	return nodes
}

// named returns the nodes and the catalog's tables whose own relation a name may be.
func (b *builder) named(name resolver.Ref) (nodes []*Node) {
	candidates := b.byTable[name.Table]
	if isPattern(name.Table) {
		candidates = b.nodes
	}
	for _, n := range candidates {
		theirs := patternsOf(refOf(n.Queried()))
		if n.Kind != reader.Operation && n.same == nil && n.Supposed == nil && theirs.Schema != "*" && theirs.Table != "*" && overlaps(theirs, name) {
			nodes = append(nodes, n)
		}
	}
	for _, t := range b.cataloguedAs(name) {
		if !b.claimed[t] {
			nodes = append(nodes, b.table(t.Ref("")))
		}
	}
	return nodes
}
