package audit

import (
	"hash/maphash"
	"slices"
	"sort"
	"strings"
	"sync"
	"time"

	"github.com/govlint/govlint/internal/base/parallel"
	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/govern/engine"
	"github.com/govlint/govlint/internal/govern/link"
	"github.com/govlint/govlint/internal/warehouse/history"
	"github.com/govlint/govlint/parser"
)

// A query is an entry that is expected to be one statement which only reads. Most of a history is.
type query struct {
	entry history.Entry
	situation
	key     queryKey
	outcome *outcome
	err     error
}

// A remembered outcome serves a query with the same key and the same whole text, since literals can change a verdict.
type remembered struct {
	sql     string
	outcome *outcome
}

type queryKey struct {
	// sql is a hash, so that a long text is hashed once and not at each look-up.
	sql                          uint64
	role, database, schema, path string
	dialect                      parser.Dialect
	// policies tells apart the periods in which different policies are in force.
	policies int
	// day tells apart the days, since a declassification may end on any.
	day time.Time
}

const (
	// maxBatch is the most text that waits to be judged.
	maxBatch = 1 << 20
	// outcomeBudget is roughly the memory for remembering the outcomes of queries that come again.
	outcomeBudget = 2 << 20
	// overhead stands for the memory of a query besides its text.
	overhead = 512
)

// looksLikeQuery tells without parsing that an entry is one query, which leaves nothing behind in its connection.
func looksLikeQuery(e *history.Entry) bool {
	text := strings.TrimRight(e.SQL, "; \t\r\n")
	start := strings.TrimLeft(skipComments(text), "( \t\r\n")
	if e.Destination != "" || !startsWith(start, "select") && !startsWith(start, "with") {
		return false
	}
	if strings.Contains(text, ";") || strings.Contains(text, ":=") || settingStems().In(text) {
		return false
	}
	return !startsWith(start, "with") || !link.MayWrite(text)
}

var settingStems = sync.OnceValue(func() *source.Stems { return source.NewStems("into", "_config") })

// startsWith ignores letter case.
func startsWith(text, prefix string) bool {
	return len(text) >= len(prefix) && strings.EqualFold(text[:len(prefix)], prefix)
}

// skipComments drops the comments that tools put before a query. What it gets wrong, queryOutcome finds out.
func skipComments(text string) string {
	for {
		text = strings.TrimLeft(text, " \t\r\n")
		switch {
		case strings.HasPrefix(text, "--"):
			_, text, _ = strings.Cut(text, "\n")
		case strings.HasPrefix(text, "/*"):
			_, text, _ = strings.Cut(text, "*/")
		default:
			return text
		}
	}
}

// A batch is queries that are judged side by side, while the next are read.
type batch struct {
	queries []query
	// unjudged are those whose outcomes were not remembered. judged is closed once they have theirs.
	unjudged []*query
	judged   chan struct{}
	// version is that of the tables that they are judged by.
	version int
}

func (r *replay) enqueue(q query) error {
	q.key = r.keyOf(&q)
	r.waiting = append(r.waiting, q)
	r.waitingSize += len(q.entry.SQL) + overhead
	if r.waitingSize < maxBatch {
		return nil
	}
	return r.advance()
}

func (r *replay) keyOf(q *query) queryKey {
	return queryKey{
		sql: maphash.String(r.seed, q.entry.SQL), role: q.who.role, database: q.database, schema: q.schema, path: q.names.Path(), dialect: q.dialect,
		day:      q.at.Truncate(24 * time.Hour),
		policies: sort.Search(len(r.changes), func(i int) bool { return r.changes[i].After(q.at) }),
	}
}

// flush judges and counts all the queries so far.
func (r *replay) flush() error {
	for r.judging != nil || len(r.waiting) > 0 {
		if err := r.advance(); err != nil {
			return err
		}
	}
	return nil
}

// advance counts the batch that is being judged, and starts on the queries that wait.
func (r *replay) advance() error {
	done := r.await()
	if done == nil {
		return r.start()
	}
	for _, q := range done.unjudged {
		if q.names.HasOnlyPath() && q.outcome != nil && !q.outcome.timed {
			r.outcomes.put(q.key, remembered{q.entry.SQL, q.outcome}, len(q.entry.SQL)+overhead*(1+len(q.outcome.reads)+len(q.outcome.breaches)))
		}
	}
	// A query that turns out to do more may change the tables, and so must run before the next are judged.
	mayChangeTables := slices.ContainsFunc(done.unjudged, func(q *query) bool { return q.outcome == nil })
	if mayChangeTables {
		if err := r.countBatch(done); err != nil {
			return err
		}
		return r.start()
	}
	if err := r.start(); err != nil {
		return err
	}
	return r.countBatch(done)
}

// await returns the batch that was being judged, or nil.
func (r *replay) await() *batch {
	done := r.judging
	r.judging = nil
	if done != nil {
		<-done.judged
	}
	return done
}

// start begins to judge the queries that wait. The tables must not change until await has returned.
func (r *replay) start() error {
	if len(r.waiting) == 0 {
		return nil
	}
	if err := r.compile(); err != nil {
		return err
	}
	b := &batch{queries: r.waiting, judged: make(chan struct{}), version: r.tables.Version()}
	for i := range b.queries {
		q := &b.queries[i]
		if known, ok := r.outcomes.get(q.key); ok && known.sql == q.entry.SQL && q.names.HasOnlyPath() {
			q.outcome = known.outcome
		} else {
			b.unjudged = append(b.unjudged, q)
		}
	}
	r.judging = b
	r.waiting = make([]query, 0, len(b.queries))
	r.waitingSize = 0
	go func() {
		defer close(b.judged)
		parallel.Each(len(b.unjudged), func(i int) { b.unjudged[i].outcome, b.unjudged[i].err = r.queryOutcome(b.unjudged[i]) })
	}()
	return nil
}

func (r *replay) countBatch(b *batch) error {
	for i := range b.queries {
		if err := r.countQuery(&b.queries[i], b.version); err != nil {
			return err
		}
	}
	return nil
}

// queryOutcome judges a query. It returns nil if the query turns out to do more, as by calling a function that writes.
func (r *replay) queryOutcome(q *query) (*outcome, error) {
	judge, _ := r.engine(&q.situation)
	facts := judge.Analyze(q.entry.SQL, engine.Reads)
	if len(facts.Statements) != 1 || len(facts.Statements[0].Writes) > 0 {
		return nil, nil
	}
	return r.judge(judge, facts, &q.situation)
}

// countQuery counts a query that was judged at a version of the tables, or else runs it as any statement.
func (r *replay) countQuery(q *query, version int) error {
	if q.err != nil {
		return q.err
	}
	if q.outcome == nil || version != r.tables.Version() {
		// Its connection may have moved on, so it runs on one that is as that was.
		entry := q.entry
		entry.Database = q.database
		return r.runStatements(&entry, &connection{user: q.who.user, names: q.names}, &q.who)
	}
	out, err := r.withParameters(q.outcome, &q.entry, &q.situation)
	if err == nil {
		r.count(&q.entry, q.who, out, q.entry.Failed)
	}
	return err
}
