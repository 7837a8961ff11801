package binding

import (
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/govlint/govlint/internal/base/yamlfile"
	"github.com/govlint/govlint/internal/govern/lineage"
	"github.com/govlint/govlint/internal/govern/policy"
	"github.com/govlint/govlint/internal/sql/resolver"
)

// Options is what policies are matched against.
type Options struct {
	Catalog     *resolver.Catalog
	Collections []Collection
	CustomTypes []string
	// Verified puts off looking up the names in selectors. None may be an error, or declare a table.
	Verified bool
	// StandIn, if set, is a policy whose mask holds the unreviewed columns that no other policy guards.
	StandIn *policy.Policy
}

// An Index finds the rows of a table. It files selector entries by the name, class or tag that
// they ask for, and compiles a table's rows on first use: a query reads few tables of a big catalog.
type Index struct {
	// Catalog is Options.Catalog and the tables that policies declare.
	Catalog *resolver.Catalog
	// Lineage is the graph of Catalog.
	Lineage *lineage.Graph

	// governed finds the columns whose rules follow a value. Once it has met a
	// declassification that has an end, dated is set, and days has a filter for each day.
	governed *lineage.Filter
	dated    atomic.Bool
	daysMu   sync.Mutex
	days     map[time.Time]*lineage.Filter
	access   accessTrails

	opts  Options
	rules []rule
	// lookUp fills in unresolved and declared, once.
	lookUp               func()
	unresolved, declared []Unresolved
	byName               map[string][]target
	byClass              map[string][]target
	byTag                map[string][]target
	anywhere             []target
	tables               sync.Map // *resolver.Table of the catalog to *Table
	// guesses is set when a guessed class can give a column rows. standIn is the mask of Options.StandIn.
	guesses   bool
	standIn   *policy.Instruction
	namesakes namesakes
}

// A rule is a policy, its place in the order of names, and its instructions.
type rule struct {
	*policy.Policy
	order        int
	instructions func() []*policy.Instruction
}

// A target is one selector entry. The empty parts of ref match anything.
type target struct {
	rule *rule
	ref  resolver.Ref
	path Path
	// field is set if entry, which is the whole text, is read as a field of the column.
	field resolver.FieldPath
	entry string
}

// NewIndex files policies, which must be in order of name. It fails on a misspelt govlint/v1 target.
func NewIndex(policies []*policy.Policy, opts Options) (*Index, error) {
	x := &Index{
		Catalog: opts.Catalog, opts: opts, rules: make([]rule, len(policies)),
		byName: make(map[string][]target, len(policies)), byClass: map[string][]target{}, byTag: map[string][]target{},
	}
	for i, p := range policies {
		x.rules[i] = rule{p, i, sync.OnceValue(p.Instructions)}
		x.file(&x.rules[i])
	}
	x.prepareGuesses()
	x.lookUp = sync.OnceFunc(x.lookUpNames)
	if opts.Verified {
		x.prepareLineage()
		return x, nil
	}
	var errs yamlfile.Errors
	for _, u := range x.Unresolved() {
		if u.Source == BySelector && u.Policy.Native() && !errs.Full() {
			errs.Add(x.Describe(u))
		}
	}
	x.prepareLineage()
	return x, errs.Err()
}

func (x *Index) file(r *rule) {
	s := &r.Spec.Selector
	for _, entry := range s.Tables {
		ref, _ := policy.TableRef(entry)
		add(x.byName, ref.Table, target{rule: r, ref: ref})
	}
	for _, entry := range s.Columns {
		if ref, ok := policy.ColumnRef(entry); ok {
			add(x.byName, ref.Table, target{rule: r, ref: ref})
		}
		for _, name := range policy.FieldRefs(entry) {
			if r.Native() {
				add(x.byName, name.Table, target{rule: r, ref: name.Ref, field: name.Field, entry: entry})
			}
		}
	}
	for _, id := range s.Collections {
		collection, _ := x.collection(id)
		for _, member := range collection.Members {
			ref, _ := policy.TableRef(member)
			add(x.byName, ref.Table, target{rule: r, ref: ref, path: Path{ByCollection, collection.ID}})
		}
	}
	for _, class := range s.TaxonomyTypes {
		add(x.byClass, class, target{rule: r, path: Path{ByTaxonomy, class}})
	}
	if s.Targeted() {
		return
	}
	for _, tag := range s.Tags {
		add(x.byTag, tag, target{rule: r})
	}
	if len(s.Tags) == 0 {
		x.anywhere = append(x.anywhere, target{rule: r})
	}
}

func add(targets map[string][]target, key string, t target) {
	key = strings.ToLower(key)
	targets[key] = append(targets[key], t)
}

func (x *Index) collection(id string) (Collection, bool) {
	for _, c := range x.opts.Collections {
		if strings.EqualFold(c.ID, id) {
			return c, true
		}
	}
	return Collection{}, false
}

// reaches reports whether the entry selects a table, or a column that the table may have.
// A database or schema that is not known matches, so that no table escapes its rules by a short name.
func (t target) reaches(table *resolver.Table) bool {
	return samePart(t.ref.Database, table.Database) && samePart(t.ref.Schema, table.Schema) &&
		t.rule.admits(table.Database, table.Schema) &&
		(t.ref.Column == "" || table.Open() || findColumn(table, t.ref.Column) >= 0)
}

// findColumn spares a table the index that its Column method builds.
func findColumn(table *resolver.Table, name string) int {
	return slices.IndexFunc(table.Columns, func(c resolver.Column) bool { return strings.EqualFold(c.Name, name) })
}

func (r *rule) admits(database, schema string) bool {
	among := func(list []string, name string) bool {
		return len(list) == 0 || name == "" || resolver.ContainsName(list, name)
	}
	return among(r.Spec.Selector.Databases, database) && among(r.Spec.Selector.Schemas, schema)
}

func samePart(a, b string) bool { return a == "" || b == "" || strings.EqualFold(a, b) }
