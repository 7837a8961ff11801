package evaluator

import (
	"iter"
	"slices"
	"strings"
	"sync"

	"github.com/google/uuid"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/base/yamlfile"
	"github.com/govlint/govlint/internal/govern/attribute"
	"github.com/govlint/govlint/internal/govern/binding"
	"github.com/govlint/govlint/internal/govern/classify"
	"github.com/govlint/govlint/internal/govern/lineage"
	"github.com/govlint/govlint/internal/govern/policy"
	"github.com/govlint/govlint/internal/sql/resolver"
	"github.com/govlint/govlint/parser"
)

// Options is what a publication is compiled with, besides its policies.
type Options struct {
	Catalog     *resolver.Catalog
	Collections []Collection
	// CustomTypes are the ids of the catalog's "custom." types.
	CustomTypes []string
	// CustomTraits say what those types hold, by their ids in lower case.
	CustomTraits map[string]classify.Traits
	// Dialect, if set, is the one that policies write their SQL in. Otherwise it is that of the statement at hand.
	Dialect *parser.Dialect
	// ID names the publication. The ids of rows derive from it and, if it is a UUID, share its first eight digits.
	ID string
	// Verified says that an earlier Compile of the same policies and catalog succeeded, and returned
	// that catalog unchanged. The selectors are then not checked again, which spares a lazy catalog.
	Verified bool
	// Fallback says that the policies are the built-in ones: no table is ungoverned, and opaque SQL only warns.
	Fallback bool
	// StandIn, if set, is the built-in policy. It warns of the unreviewed columns that no other policy guards.
	StandIn *Policy
}

// A Publication is a set of policies compiled against a catalog. It never changes.
type Publication struct {
	options             Options
	id                  string
	policies            []*Policy
	index               *binding.Index
	fallback            bool
	standIn             *Policy
	purposes, scenarios []string
	customTraits        map[string]classify.Traits
	dialect             *parser.Dialect
	// filters maps each filterKey that has been asked for to its *filter.
	filters *sync.Map
	// attributes are the caller's, in a publication that ForCaller made.
	attributes attribute.Lookup
	// sharedLogin is set in one that ForSharedLogin made.
	sharedLogin     bool
	functions       func() map[string][]*Policy
	hasNative       bool
	needsConditions bool
	governed        func() *lineage.Filter
	hasCiphertext   func() bool
	listsRoles      func() bool
	// sorted and byID cover the whole catalog, so they wait until a tool needs them.
	sorted func() []*resolver.Table
	byID   func() map[uuid.UUID]*Row
}

// Compile checks policies against each other and the catalog, which must not change afterwards.
func Compile(policies []*Policy, opts Options) (*Publication, error) {
	p := &Publication{
		options: opts, id: opts.ID, policies: slices.Clone(policies), fallback: opts.Fallback, standIn: opts.StandIn,
		purposes: policy.Purposes(), scenarios: policy.Scenarios(), filters: new(sync.Map),
	}
	p.sorted = sync.OnceValue(p.sortTables)
	p.governed = sync.OnceValue(p.governedFilter)
	p.hasCiphertext = sync.OnceValue(p.findCiphertext)
	p.listsRoles = sync.OnceValue(p.findRoleLists)
	p.byID = sync.OnceValue(p.indexRows)
	slices.SortStableFunc(p.policies, func(a, b *Policy) int { return strings.Compare(a.Name(), b.Name()) })
	var errs yamlfile.Errors
	for i, pol := range p.policies {
		if i > 0 && p.policies[i-1].Name() == pol.Name() {
			errs.Addf(pol.Position("metadata.name"), "the policy name %q is already used at %s", pol.Name(), p.policies[i-1].Position("metadata.name"))
		}
		p.purposes = append(p.purposes, pol.Purposes()...)
		for _, move := range pol.Extensions.ScenarioMap {
			p.scenarios = append(p.scenarios, move.ScenarioKey)
		}
	}
	p.needsConditions = HasProvableRule(p.policies)
	p.hasNative = slices.ContainsFunc(p.policies, (*Policy).Native)
	p.customTraits = opts.CustomTraits
	p.dialect = opts.Dialect
	p.functions = sync.OnceValue(p.indexFunctions)
	p.purposes = distinct(p.purposes)
	p.scenarios = distinct(p.scenarios)
	var err error
	p.index, err = binding.NewIndex(p.policies, binding.Options{
		Catalog: opts.Catalog, Collections: opts.Collections, CustomTypes: opts.CustomTypes, Verified: opts.Verified, StandIn: opts.StandIn,
	})
	errs.Add(err)
	if len(errs) > 0 {
		return nil, errs.Err()
	}
	return p, nil
}

func distinct(keys []string) []string {
	slices.Sort(keys)
	return slices.Compact(keys)
}

// ID returns Options.ID.
func (p *Publication) ID() string { return p.id }

// Catalog returns the catalog to resolve SQL with: the one given, and the tables that policies declare.
func (p *Publication) Catalog() *resolver.Catalog { return p.index.Catalog }

// Lineage returns the graph of the catalog.
func (p *Publication) Lineage() *lineage.Graph { return p.index.Lineage }

// Policies returns the policies in order of name.
func (p *Publication) Policies() []*Policy { return slices.Clone(p.policies) }

// BuiltIn reports whether a policy is govlint's own, and not one of the project's.
func (p *Publication) BuiltIn(pol *Policy) bool { return p.fallback || pol == p.standIn }

// Warnings lists selector entries that reach nothing, unknown mask types and new scenarios.
// It reads the whole catalog.
func (p *Publication) Warnings() []*source.Error {
	if p.fallback {
		return nil
	}
	all := p.index.Warnings()
	for _, pol := range p.policies {
		all = append(all, pol.Warnings()...)
	}
	return all
}

// Misspellings lists the selector entries that were plainly meant for something else,
// in govlint/v1 policies or else in the others. It reads the whole catalog.
func (p *Publication) Misspellings(native bool) []*source.Error { return p.index.Misspellings(native) }

// Rows yields every row, table by table. It compiles the whole catalog.
func (p *Publication) Rows() iter.Seq[*Row] {
	return func(yield func(*Row) bool) {
		for _, table := range p.sorted() {
			for _, row := range p.index.Of(table).All() {
				own := row.Scope == table.Ref(row.Scope.Column) // and not a parent's
				if own && !yield(row) {
					return
				}
			}
		}
	}
}

func (p *Publication) sortTables() []*resolver.Table {
	tables := p.Catalog().Tables()
	slices.SortFunc(tables, func(a, b *resolver.Table) int { return binding.CompareRefs(a.Ref(""), b.Ref("")) })
	return tables
}

func (p *Publication) indexRows() map[uuid.UUID]*Row {
	byID := map[uuid.UUID]*Row{}
	for row := range p.Rows() {
		byID[p.uuid("row", row)] = row
	}
	return byID
}

// RowID returns the UUID of a row in this publication.
func (p *Publication) RowID(row *Row) string { return p.uuid("row", row).String() }

// ConflictID returns the UUID of a row's conflict group, or "".
func (p *Publication) ConflictID(row *Row) string {
	if row.Conflict == nil {
		return ""
	}
	return p.uuid("conflict", row.Conflict.Rows[0]).String()
}

// uuid begins like the publication's, so that an old id leads to its publication without a table of all rows.
func (p *Publication) uuid(kind string, row *Row) uuid.UUID {
	s := row.Scope
	id := policy.UUID(kind, p.id, row.Policy.Name(), row.Key, s.Database, s.Schema, s.Table, s.Column)
	if own, err := uuid.Parse(p.id); err == nil {
		copy(id[:4], own[:4])
	}
	return id
}

// Explain finds a row by its id. The Citation's Row is nil if there is none.
func (p *Publication) Explain(rowID string) (Citation, Status) {
	id, err := uuid.Parse(rowID)
	if err != nil || p.byID()[id] == nil {
		return Citation{}, Status{}
	}
	cited := compiled(p.byID()[id])
	return cited[0], statusOf(cited, &cited[0])
}
