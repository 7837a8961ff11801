package evaluator

import (
	"slices"
	"time"

	"github.com/govlint/govlint/internal/govern/lineage"
	"github.com/govlint/govlint/internal/govern/policy"
	"github.com/govlint/govlint/internal/sql/resolver"
)

// A GovernedRead is a use of a column that some rule restricts, whether or not it stands in this reader's way.
type GovernedRead struct {
	// Origin is the column as the rule names it, so a partition's is its parent's.
	Origin resolver.Ref
	Use    resolver.Use
	// Direct is set if it is the column that was read, and not one upstream.
	Direct bool
	// Named is set if the project names the column, so that the name does not come from the SQL alone.
	Named bool
	// Masked is set if the value is shown only through a function that all of its masks accept.
	Masked bool
}

// restricts reports whether a row can stand in a reader's way.
func restricts(row *Row) bool {
	return !row.Kind.Describes() && row.Kind != policy.KindWriteRole && row.Kind != policy.KindRetention
}

// GovernsTable reports whether some rule restricts reading a table as a whole.
func (p *Publication) GovernsTable(table *resolver.Table) bool {
	return slices.ContainsFunc(p.index.Of(table).Own, restricts)
}

func (p *Publication) governs(table *resolver.Table, column string) bool {
	if column == resolver.AnyColumn && len(p.index.Of(table).Names()) > 0 {
		return true
	}
	return p.GovernsTable(table) || slices.ContainsFunc(p.index.Of(table).Column(column), restricts)
}

// governedFilter finds the columns upstream that any rule restricts.
func (p *Publication) governedFilter() *lineage.Filter {
	filter := p.Lineage().Only(p.governs, p.index.EndsTrail)
	filter.AlsoFields(func(table *resolver.Table, column string, field resolver.FieldPath) bool {
		return slices.ContainsFunc(p.index.Of(table).Field(column, field), restricts)
	})
	return filter
}

// GovernedReads returns the governed columns that a read takes, its own and those upstream.
func (p *Publication) GovernedReads(read resolver.Read) []GovernedRead {
	all := p.appendGoverned(nil, &read)
	for i := range all {
		all[i].Direct = true
	}
	if read.Table.HasOrigins() {
		for _, up := range p.governed().Upstream(read) {
			all = p.appendGoverned(all, &up.Read)
		}
	}
	return all
}

func (p *Publication) appendGoverned(all []GovernedRead, read *resolver.Read) []GovernedRead {
	table := p.index.Of(read.Table)
	names := []string{read.Column}
	if read.Column == resolver.AnyColumn {
		for _, name := range table.Names() {
			if name != resolver.AnyColumn && read.Table.Column(name) == nil && !resolver.ContainsName(read.Except, name) {
				names = append(names, name)
			}
		}
	}
	for _, name := range names {
		rows := table.Field(name, read.Field)
		governing := rows
		if !slices.ContainsFunc(rows, restricts) {
			governing = table.Own
		}
		if i := slices.IndexFunc(governing, restricts); i >= 0 {
			scope := governing[i].Scope
			named := scope.Column != "" && governing[i].Guess == ""
			all = append(all, GovernedRead{Origin: scope.WithColumn(name), Use: read.Use, Named: named, Masked: isMasked(rows, read)})
		}
	}
	return all
}

func isMasked(rows []*Row, read *resolver.Read) bool {
	masked := false
	for _, row := range rows {
		if row.Kind == policy.KindMask {
			if !goesThroughMask(row, read) {
				return false
			}
			masked = true
		}
	}
	return masked && read.Use == resolver.UseOutput
}

// WithCatalog returns the publication for a catalog that has all of its tables, and perhaps more. It remembers nothing
// of what the first has worked out, so the catalog may be the same one, changed.
func (p *Publication) WithCatalog(catalog *resolver.Catalog) (*Publication, error) {
	opts := p.options
	opts.Catalog = catalog
	opts.Verified = true
	return Compile(p.policies, opts)
}

// FollowedAccess returns the access rules of the tables upstream that hold for a column of a view or a copy.
func (p *Publication) FollowedAccess(table *resolver.Table, column string) []*Row {
	var rows []*Row
	for _, followed := range p.index.FollowedAccess(resolver.Read{Table: table, Column: column}, time.Time{}) {
		rows = append(rows, followed.Row)
	}
	return rows
}
