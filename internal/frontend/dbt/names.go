package dbt

import (
	"cmp"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/frontend/dbt/compile"
	"github.com/govlint/govlint/internal/frontend/dbt/reader"
	"github.com/govlint/govlint/internal/frontend/jinja"
	"github.com/govlint/govlint/internal/sql/resolver"
)

func refOf(rel compile.Relation) resolver.Ref {
	return resolver.Ref{Database: rel.Database, Schema: rel.Schema, Table: rel.Identifier}
}

var placeholders = [...]string{jinja.UnknownText, compile.Queried, jinja.Harmless, jinja.Others}

// patternOf writes "*" for the parts of a name that only a real run could tell.
func patternOf(name string) string {
	if len(name) < len(jinja.UnknownText) || !strings.Contains(name, "govlint_") && !strings.Contains(name, "GOVLINT_") {
		return name
	}
	for _, p := range placeholders {
		name = strings.ReplaceAll(strings.ReplaceAll(name, p, "*"), strings.ToUpper(p), "*")
	}
	return name
}

func isPattern(name string) bool { return strings.IndexByte(name, '*') >= 0 }

// matches compares a name with another in which "*" stands for any text, in any letter case.
func matches(pattern, name string) bool {
	if !isPattern(pattern) {
		return strings.EqualFold(pattern, name)
	}
	part, pattern, _ := strings.Cut(strings.ToLower(pattern), "*")
	name, ok := strings.CutPrefix(strings.ToLower(name), part)
	for ok && isPattern(pattern) {
		part, pattern, _ = strings.Cut(pattern, "*")
		_, name, ok = strings.Cut(name, part)
	}
	return ok && strings.HasSuffix(name, pattern)
}

// partPattern is patternOf for a database or schema, which may also hold the target's.
func partPattern(part string) string {
	part = strings.ToLower(part)
	if !strings.Contains(part, "govlint_") {
		return cmp.Or(part, "*")
	}
	return cmp.Or(patternOf(strings.ReplaceAll(strings.ReplaceAll(part, compile.TargetDatabase, "*"), compile.TargetSchema, "*")), "*")
}

// known returns a database or schema, or "" if it is not wholly known.
func known(part string) string {
	if isPattern(partPattern(part)) {
		return ""
	}
	return part
}

// indexRelations lets SQL find nodes by their relations. A source that names the
// relation of another node is that node.
func (b *builder) indexRelations() {
	owners := map[resolver.Ref]*Node{}
	for _, n := range b.nodes { // in order of id, which puts sources last
		n.inSchema = partPattern(n.Relation.Schema)
		if n.Kind == reader.Operation || n.Supposed != nil {
			continue
		}
		key := refOf(n.Queried()).TableKey()
		owner, built := owners[key], resolver.Ref{}
		if n.Built != nil { // which knows the target's database and schema
			built = resolver.Ref{Database: n.Built.Database, Schema: n.Built.Schema, Table: n.Built.Identifier}.TableKey()
		}
		if owner == nil && built.Schema == key.Schema && built.Table == key.Table {
			owner = owners[built]
		}
		if owner != nil && n.Kind == reader.Source {
			n.same, owner.twins = owner, append(owner.twins, n)
			continue
		}
		owners[key] = n
		if built.Table == key.Table && n.Materialized() != "ephemeral" {
			owners[built] = n
		}
		b.byTable[key.Table] = append(b.byTable[key.Table], n)
		if n.Built != nil && !strings.EqualFold(n.Built.Identifier, key.Table) {
			built := strings.ToLower(n.Built.Identifier)
			b.byTable[built] = append(b.byTable[built], n)
		}
	}
}

// findLikes notices the sources that name another node's schema and table, where only the target could tell the two apart.
func (b *builder) findLikes() {
	byTable := map[string]*namesakes{}
	for _, n := range b.nodes {
		if n.Kind != reader.Source || n.same != nil || n.Supposed != nil {
			continue
		}
		database := partPattern(n.Relation.Database)
		schema := n.inSchema
		table := strings.ToLower(n.Relation.Identifier)
		if byTable[table] == nil {
			byTable[table] = fileBySchema(b.byTable[table])
		}
		for _, i := range slices.Sorted(slices.Values(slices.Concat(byTable[table].known[schema], byTable[table].vague))) {
			other := b.byTable[table][i]
			theirs := other.inSchema
			there := partPattern(other.Relation.Database)
			// Two sources in one file are different on purpose.
			if other != n && other.Materialized() != "ephemeral" && other.At.File != n.At.File && theirs != "*" && schemaMatches(theirs, schema) &&
				(matches(there, database) || matches(database, there)) {
				n.likes = append(n.likes, other)
			}
		}
	}
}

// namesakes holds positions in a list of nodes with one table name: by schema where that is wholly known.
type namesakes struct {
	known map[string][]int
	vague []int
}

func fileBySchema(nodes []*Node) *namesakes {
	filed := &namesakes{known: map[string][]int{}}
	for i, n := range nodes {
		if isPattern(n.inSchema) {
			filed.vague = append(filed.vague, i)
		} else {
			filed.known[n.inSchema] = append(filed.known[n.inSchema], i)
		}
	}
	return filed
}

// nameRelations gives each node its name in the catalog. A part that depends on the target is
// left empty, which matches any, unless it is needed to tell two nodes apart.
func (b *builder) nameRelations() {
	for _, n := range b.nodes {
		n.Ref = resolver.Ref{Database: known(n.Relation.Database), Schema: known(n.Relation.Schema), Table: patternOf(n.Relation.Identifier)}
	}
	b.findCatalogued()
	count := map[resolver.Ref]int{}
	for _, n := range b.nodes {
		if n.base != nil {
			n.Ref = n.base.Ref("")
		}
		if n.same == nil && n.Supposed == nil {
			count[n.Ref.TableKey()]++
		}
	}
	taken := map[resolver.Ref]bool{}
	for _, n := range b.nodes {
		if n.same != nil {
			n.Ref = n.same.Ref
			continue
		}
		if count[n.Ref.TableKey()] > 1 && n.Ref.Schema == "" {
			n.Ref.Schema = strings.Trim(partPattern(n.Relation.Schema), "*_")
		}
		if taken[n.Ref.TableKey()] || n.Supposed != nil && count[n.Ref.TableKey()] > 0 {
			n.Ref.Table = n.ID
		}
		taken[n.Ref.TableKey()] = true
	}
}

// schemaMatches allows for projects that use a custom schema without the target's in front.
func schemaMatches(pattern, schema string) bool {
	return matches(pattern, schema) || matches(strings.TrimPrefix(pattern, "*_"), schema)
}

// lookup finds the node that a table in SQL is or, failing that, those that it may be.
func (b *builder) lookup(written resolver.Ref) (sure *Node, possible []*Node) {
	if !anyTable(written) {
		b.history.Seek(written.Table)
	}
	database := partPattern(written.Database)
	schema := partPattern(written.Schema)
	candidates := b.byTable[resolver.Fold(written.Table)]
	if len(candidates) == 0 && isPattern(patternOf(written.Table)) || patternOf(written.Table) != written.Table {
		return nil, b.nodesLike(written)
	}
	is := func(d, s, table string) bool {
		return strings.EqualFold(s, written.Schema) && strings.EqualFold(table, written.Table) &&
			(matches(partPattern(d), database) || matches(database, partPattern(d)))
	}
	var exact []*Node
	for _, n := range candidates {
		if rel := n.Queried(); is(rel.Database, rel.Schema, rel.Identifier) || n.Built != nil && is(n.Built.Database, n.Built.Schema, n.Built.Identifier) {
			if refOf(rel).TableKey() == written.TableKey() {
				return n, nil
			}
			exact = append(exact, n)
		}
		if own := n.inSchema; n.Materialized() != "ephemeral" && (schemaMatches(own, schema) || matches(schema, own)) {
			possible = append(possible, n)
		}
	}
	switch len(exact) {
	case 0:
		return nil, possible
	case 1:
		return exact[0], nil
	}
	return nil, exact // in several databases
}

// nodesLike returns the nodes that a name which is only partly known may be. That the
// target's schema could have any name is no evidence here: every model would match.
func (b *builder) nodesLike(written resolver.Ref) (nodes []*Node) {
	if anyTable(written) {
		return nil
	}
	table := patternOf(written.Table)
	schema := patternOf(written.Schema)
	for _, n := range b.nodes {
		own := patternOf(n.Relation.Schema)
		inSchema := matches(schema, own) || matches(schema, strings.TrimPrefix(own, compile.TargetSchema+"_")) || matches(own, schema)
		if inSchema && n.same == nil && n.Supposed == nil && n.Kind != reader.Operation && n.Materialized() != "ephemeral" && matches(table, n.Relation.Identifier) {
			nodes = append(nodes, n)
		}
	}
	return nodes
}

// cataloguedLike returns the catalog's tables that a name which is only partly known may be.
func (b *builder) cataloguedLike(written resolver.Ref) (nodes []*Node) {
	pattern := patternOf(written.Table)
	schema := partPattern(written.Schema)
	if !isPattern(pattern) || anyTable(written) {
		return nil
	}
	for _, t := range b.Catalog.Tables() {
		if matches(pattern, t.Name) && (t.Schema == "" || schemaMatches(schema, t.Schema)) {
			nodes = append(nodes, b.table(t.Ref("")))
		}
	}
	return nodes
}

// table returns the node of a table that SQL names and no node builds.
func (b *builder) table(written resolver.Ref) *Node {
	ref := resolver.Ref{Database: known(written.Database), Schema: known(written.Schema), Table: patternOf(written.Table)}
	n := &Node{Node: &compile.Node{Node: &reader.Node{Kind: reader.Table, Name: ref.Table, Package: b.project.Packages[0]}}, Ref: ref}
	// One spelling, whichever model names the table first.
	n.base = b.catalogued(n)
	n.Ref = ref.TableKey()
	if n.base != nil {
		n.Ref = n.base.Ref("")
	}
	if existing, ok := b.outside.Load(n.Ref.TableKey()); ok {
		return existing.(*Node)
	}
	n.ID = "table." + n.Ref.String()
	n.Name = n.Ref.Table
	n.named = ref
	b.listColumns(n)
	n.done.Store(true)
	existing, _ := b.outside.LoadOrStore(n.Ref.TableKey(), n)
	return existing.(*Node)
}
