package audit

import (
	"cmp"
	"hash/maphash"
	"math"
	"slices"
	"time"

	"github.com/govlint/govlint/internal/govern/engine"
	"github.com/govlint/govlint/internal/govern/evaluator"
	"github.com/govlint/govlint/internal/govern/link"
	"github.com/govlint/govlint/internal/project"
	"github.com/govlint/govlint/internal/sql/resolver"
	"github.com/govlint/govlint/internal/warehouse/history"
	"github.com/govlint/govlint/parser"
)

// A replay goes through a history in order, and keeps what each statement leaves for the next.
type replay struct {
	tallies
	opts    *Options
	project *project.Project
	// tables has the project's tables and those that the history makes. publication is compiled for its version.
	tables      *link.Timeline
	publication *evaluator.Publication
	governed    *governedColumns
	compiled    int
	connections recent[connectionKey, *connection]
	// Queries change nothing, and so can be judged side by side. Those in waiting come after those in judging, which may be nil.
	waiting     []query
	waitingSize int
	judging     *batch
	outcomes    recent[queryKey, remembered]
	seed        maphash.Seed
	// changes are the instants at which a policy starts or ends, in order.
	changes []time.Time
	entries int
}

type connectionKey struct {
	dialect parser.Dialect
	id      string
}

// maxConnections is how many connections with settings or temporary tables are sure to be remembered.
const maxConnections = 20_000

func newReplay(p *project.Project, opts *Options) *replay {
	r := &replay{opts: opts, project: p, tables: link.NewTimeline(p.Publication.Catalog()), compiled: -1, seed: maphash.MakeSeed()}
	r.tallies = tallies{
		config: &p.Config, maxPlaces: 10,
		reads: map[Access]*Read{}, violations: map[violationKey]*Violation{}, attempts: map[Access]*Attempt{},
		copies: map[Access]*Copy{}, ungoverned: map[resolver.Ref]*Ungoverned{},
	}
	if opts.ListUnchecked {
		r.maxPlaces = math.MaxInt
	}
	r.connections.budget = maxConnections
	r.outcomes.budget = outcomeBudget
	for _, policy := range p.Publication.Policies() {
		r.changes = append(r.changes, policy.Spec.Validity.EffectiveFrom, policy.Spec.Validity.EffectiveUntil)
	}
	slices.SortFunc(r.changes, time.Time.Compare)
	return r
}

// add takes the next entry of the history.
func (r *replay) add(e history.Entry) error {
	if e.Kind == history.Damaged {
		r.entries++
		r.addDamage(&e)
		return nil
	}
	key := connectionKey{e.Dialect, e.Connection}
	c, known := r.connections.get(key)
	// Process ids are used again, and a log may not say when.
	if !known || e.Kind == history.Reset || e.User != "" && e.User != c.user {
		r.connections.remove(key)
		c = &connection{user: e.User, database: e.Database}
		known = false
	}
	if e.Kind == history.Statement {
		r.entries++
	}
	if e.Kind != history.Reset {
		if err := r.run(&e, c); err != nil {
			return err
		}
	}
	remember := !c.isDefault() || e.Kind == history.Reset && e.User != ""
	if !known && remember && e.Connection != "" {
		r.connections.put(key, c, 1)
	}
	return nil
}

func (r *replay) run(e *history.Entry, c *connection) error {
	if e.Failed && c.transaction != nil {
		c.transaction.failed = true
	}
	switch {
	case e.Fault != "":
		r.count(e, r.actor(e, c), nil, e.Failed)
		return nil
	case e.Kind == history.Statement && looksLikeQuery(e):
		return r.enqueue(query{entry: *e, situation: r.situation(e, c)})
	}
	if err := r.flush(); err != nil {
		return err
	}
	return r.runStatements(e, c, nil)
}

// count tallies a statement, if it is in the period.
func (r *replay) count(e *history.Entry, who actor, out *outcome, failed bool) {
	if e.Kind == history.Statement && r.opts.covers(e.Time) {
		r.addStatement(e, who, out, failed)
	}
}

func (r *replay) actor(e *history.Entry, c *connection) actor {
	return actor{user: c.user, role: r.config.Audit.Role(cmp.Or(e.Role, c.actingAs()))}
}

// A situation is all that a statement's verdict depends on, besides its text and the tables.
type situation struct {
	who              actor
	dialect          parser.Dialect
	database, schema string
	names            *resolver.Connection
	at               time.Time
}

func (r *replay) situation(e *history.Entry, c *connection) situation {
	return situation{
		who: r.actor(e, c), dialect: e.Dialect, database: cmp.Or(e.Database, c.database), schema: e.Schema,
		names: c.names, at: cmp.Or(e.Time, r.opts.History.Now),
	}
}

// compile brings the publication up to date with the tables.
func (r *replay) compile() (err error) {
	if r.compiled != r.tables.Version() {
		r.compiled = r.tables.Version()
		r.outcomes.clear()
		r.publication, err = r.project.Publication.WithCatalog(r.tables.Catalog())
		r.governed = &governedColumns{publication: r.publication}
	}
	return err
}

// engine returns an engine for a statement, and the connection that the statement will change.
func (r *replay) engine(in *situation) (engine.Engine, *resolver.Connection) {
	settings := r.project.Engine().Settings()
	settings.SkipCrossCheck = r.opts.SkipCrossCheck
	names := in.names.Clone()
	return engine.New(r.publication, settings).WithDialect(in.dialect).WithDefaults(in.database, in.schema).On(names), names
}

// judge gives a statement the verdict that it had when it ran.
func (r *replay) judge(e engine.Engine, facts engine.Facts, in *situation) (*outcome, error) {
	purpose := cmp.Or(r.opts.Purpose, r.config.Audit.Purpose(in.who.role))
	judged, err := e.JudgeFacts(facts, evaluator.Context{Role: in.who.role, Purpose: purpose, Now: in.at})
	if err != nil {
		return nil, err
	}
	return outcomeOf(r.governed, judged), nil
}

// withParameters drops the breaches that the logged values of a statement's parameters disprove, as for "team = $1".
func (r *replay) withParameters(out *outcome, e *history.Entry, in *situation) (*outcome, error) {
	for _, values := range [][]string{asNumbers(e.Parameters), e.Parameters} {
		if len(values) == 0 || !slices.ContainsFunc(out.breaches, func(b breach) bool { return b.provable }) {
			break
		}
		judge, _ := r.engine(in)
		facts := judge.Analyze(withValues(e.Dialect, e.SQL, values), engine.Reads)
		if len(facts.Statements) != 1 {
			break
		}
		exact, err := r.judge(judge, facts, in)
		if err != nil {
			return nil, err
		}
		fewer := *out
		fewer.breaches = slices.DeleteFunc(slices.Clone(out.breaches), func(b breach) bool {
			return b.provable && exact.unchecked == "" && !slices.ContainsFunc(exact.breaches, b.isSame)
		})
		out = &fewer
	}
	return out, nil
}
