package answer

import (
	"cmp"
	"slices"

	"github.com/govlint/govlint/internal/base/lists"
	"github.com/govlint/govlint/internal/base/prose"
	"github.com/govlint/govlint/internal/govern/engine"
	"github.com/govlint/govlint/internal/govern/evaluator"
	"github.com/govlint/govlint/internal/govern/lineage"
	"github.com/govlint/govlint/internal/govern/rule"
	"github.com/govlint/govlint/internal/service/ledger"
	"github.com/govlint/govlint/internal/sql/resolver"
)

// RecordReads puts into a query's record each base column that it reads, through views, partitions
// and stars, and the reason for its verdict. The reasons are in the policies' words, never the SQL's.
func RecordReads(record *ledger.Record, catalog *resolver.Catalog, result *engine.Result) {
	violations := result.Violations()
	if len(violations) > 0 {
		record.Reason = reasonFor(slices.MaxFunc(violations, compareViolations))
	}
	list := newReadList(catalog, result, violations)
	for read := range result.Reads() {
		if read.Use != resolver.UseUnused {
			list.addColumn(read)
		}
	}
	for i := range result.Statements {
		for _, access := range result.Statements[i].Tables {
			if access.Scanned {
				list.addTable(access.Table)
			}
		}
	}
	for _, read := range list.reads {
		record.Reads = append(record.Reads, read.finish())
	}
	record.Assets = distinctAssets(append(record.Assets, list.assets...))
}

// compareViolations puts the graver last. At one verdict, a denial is graver than a mask.
func compareViolations(a, b evaluator.Violation) int {
	if a.Verdict != b.Verdict || a.Citation == nil || b.Citation == nil {
		return cmp.Compare(a.Verdict, b.Verdict)
	}
	return cmp.Compare(b.Citation.Decision, a.Citation.Decision)
}

// reasonFor words a violation without its message, which may quote the SQL.
func reasonFor(v evaluator.Violation) string {
	switch {
	case v.Citation != nil:
		return v.Citation.Reason()
	case v.Rule == rule.UngovernedTable: // it names only tables
		return prose.Sentence(v.Message)
	case v.Label != "":
		return "The statement breaks the rule " + string(v.Rule) + ": " + v.Label + "."
	}
	return "The statement breaks the rule " + string(v.Rule) + "."
}

// sourcesOf lists the columns that a table or a column takes its values from, so that a search for one of them finds a question about it.
func sourcesOf(catalog *resolver.Catalog, asset resolver.Ref) (sources []ledger.Asset) {
	table := catalog.Table(asset)
	if table == nil {
		return nil
	}
	columns := []string{asset.Column}
	if asset.Column == "" {
		columns = evaluator.AllColumns(table).Names
	}
	for _, column := range columns {
		for _, up := range lineage.New(catalog).Upstream(resolver.Read{Table: table, Column: column}) {
			sources = append(sources, ledger.AssetOf(up.Ref()))
		}
	}
	return distinctAssets(sources)
}

func distinctAssets(assets []ledger.Asset) []ledger.Asset {
	seen := make(map[ledger.Asset]bool, len(assets))
	return slices.DeleteFunc(assets, func(asset ledger.Asset) bool {
		repeated := seen[asset]
		seen[asset] = true
		return repeated
	})
}

// A readList gathers the reads of one query by base column.
type readList struct {
	catalog *resolver.Catalog
	graph   *lineage.Graph
	reads   []*baseRead
	byRef   map[resolver.Ref]*baseRead
	// assets has all that a search should find the query under: the base columns, and those on the way to them.
	assets []ledger.Asset

	// tableRules are on a queried table as a whole, and columnRules are brought in by one read.
	tableRules  map[resolver.Ref][]*evaluator.Citation
	columnRules map[*resolver.Read][]columnRule
	ungoverned  map[resolver.Ref]string
	readTables  map[resolver.Ref]bool
}

type columnRule struct {
	citation *evaluator.Citation
	cause    *evaluator.Cause
}

func newReadList(catalog *resolver.Catalog, result *engine.Result, violations []evaluator.Violation) *readList {
	l := &readList{
		catalog:     catalog,
		graph:       lineage.New(catalog),
		byRef:       map[resolver.Ref]*baseRead{},
		tableRules:  map[resolver.Ref][]*evaluator.Citation{},
		columnRules: map[*resolver.Read][]columnRule{},
		ungoverned:  map[resolver.Ref]string{},
		readTables:  map[resolver.Ref]bool{},
	}
	for _, table := range result.Tables {
		for i := range table.Citations {
			l.addRule(table.Table, &table.Citations[i])
		}
	}
	for _, v := range violations {
		if v.Rule == rule.UngovernedTable {
			l.ungoverned[v.Ref.TableKey()] = reasonFor(v)
		}
	}
	return l
}

func (l *readList) addRule(table *resolver.Table, citation *evaluator.Citation) {
	if citation.Kind.Describes() {
		return
	}
	if len(citation.Causes) == 0 {
		l.tableRules[table.Key()] = append(l.tableRules[table.Key()], citation)
	}
	for i := range citation.Causes {
		cause := &citation.Causes[i]
		l.columnRules[cause.Read] = append(l.columnRules[cause.Read], columnRule{citation, cause})
	}
}

// addColumn adds the base columns behind one read of the query.
func (l *readList) addColumn(read *resolver.Read) {
	l.readTables[read.Table.Key()] = true
	l.assets = append(l.assets, ledger.AssetOf(read.Ref()))
	bases := make([]lineage.Upstream, 0, 1)
	for _, up := range l.graph.Upstream(*read) {
		l.assets = append(l.assets, ledger.AssetOf(up.Ref()))
		if !up.Table.Derived {
			bases = append(bases, up)
		}
	}
	if len(bases) == 0 || !read.Table.Derived { // a view may make a column from constants
		bases = append(bases, lineage.Upstream{Read: *read})
	}
	for _, up := range bases {
		for _, base := range l.entries(up.Table, up.Column, read.Ref()) {
			base.Uses = lists.AppendNew(base.Uses, up.Use.String())
			for _, r := range l.columnRules[read] {
				if r.isOnTheWayTo(&up) {
					base.consider(r.citation, r.cause.Met)
				}
			}
		}
	}
}

// isOnTheWayTo reports whether the rule is on a base column, or on a column between it and the query.
func (r columnRule) isOnTheWayTo(base *lineage.Upstream) bool {
	origin := r.cause.Origin
	return origin == nil || origin.Ref() == base.Ref() || slices.ContainsFunc(base.Hops(), func(hop lineage.Hop) bool { return hop.Ref == origin.Ref() })
}

// addTable adds a table of which the query reads rows, but no column.
func (l *readList) addTable(table *resolver.Table) {
	if l.readTables[table.Key()] {
		return
	}
	l.entries(table, "", table.Ref(""))
}

// entries returns the reads of a column in a table and in those that it is a partition of, since its rows are theirs too.
func (l *readList) entries(table *resolver.Table, column string, queried resolver.Ref) []*baseRead {
	own := l.entry(table.Ref(column), queried)
	own.InPartition = false
	reads := []*baseRead{own}
	for _, parent := range l.catalog.Ancestors(table) {
		reads = append(reads, l.entry(parent.Ref(column), queried))
	}
	return reads
}

// entry returns the read of a base column, under the rules of the table that the query names for it.
func (l *readList) entry(ref, queried resolver.Ref) *baseRead {
	base := l.byRef[ref]
	if base == nil {
		base = &baseRead{Read: ledger.Read{Asset: ledger.AssetOf(ref), InPartition: true}}
		l.byRef[ref] = base
		l.reads = append(l.reads, base)
		l.assets = append(l.assets, base.Asset)
	}
	if queried != ref {
		base.Through = lists.AppendNew(base.Through, queried.String())
	}
	for _, citation := range l.tableRules[queried.TableKey()] {
		base.consider(citation, false)
	}
	base.ungoverned = cmp.Or(base.ungoverned, l.ungoverned[queried.TableKey()])
	return base
}

// A baseRead is a ledger.Read in the making, with the strictest rule so far.
type baseRead struct {
	ledger.Read
	citation *evaluator.Citation
	verdict  evaluator.Verdict
	// metHere is set when this read satisfies a rule that another read of the query breaks.
	metHere    bool
	ungoverned string
}

func (b *baseRead) consider(citation *evaluator.Citation, met bool) {
	verdict := citation.Verdict()
	metHere := met && verdict != evaluator.Pass
	if metHere {
		verdict = evaluator.Pass
	}
	if b.citation == nil || verdict > b.verdict || verdict == b.verdict && isStricter(citation, b.citation) {
		b.citation = citation
		b.verdict = verdict
		b.metHere = metHere
	}
}

// isStricter prefers, of two equal decisions, the one on the column to the one on its table.
func isStricter(a, b *evaluator.Citation) bool {
	if a.Decision != b.Decision {
		return a.Decision < b.Decision
	}
	return a.Scope.Column != "" && b.Scope.Column == ""
}

func (b *baseRead) finish() ledger.Read {
	read := b.Read
	read.Verdict = b.verdict.String()
	switch {
	case b.ungoverned != "" && b.verdict == evaluator.Pass:
		read.Verdict = evaluator.Warn.String()
		read.Reason = b.ungoverned
	case b.citation == nil:
		read.Reason = "No rule restricts it."
	case b.metHere:
		read.Decision = evaluator.Allow.String()
		read.Policy = b.citation.Policy.Name()
		read.Reason = "This use is as policy " + read.Policy + " requires."
	default:
		read.Decision = b.citation.Decision.String()
		read.Policy = b.citation.Policy.Name()
		read.Reason = b.citation.Reason()
	}
	return read
}
