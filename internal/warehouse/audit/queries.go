package audit

import (
	"sort"
	"strings"
	"time"

	"github.com/govlint/govlint/internal/base/parallel"
	"github.com/govlint/govlint/internal/govern/engine"
	"github.com/govlint/govlint/internal/govern/link"
	"github.com/govlint/govlint/internal/warehouse/history"
	"github.com/govlint/govlint/parser"
)

// A query is an entry that is expected to be one statement which only reads. Most of a history is.
type query struct {
	entry history.Entry
	situation
	outcome *outcome
	err     error
}

// A queryKey is equal for two queries only if their outcomes are. It has the whole text, since literals can change a verdict.
type queryKey struct {
	sql, role, database, schema, path string
	dialect                           parser.Dialect
	// policies tells apart the periods in which different policies are in force.
	policies int
	// day tells apart the days, since a declassification may end on any.
	day time.Time
}

const (
	// maxBatch is the most text that waits to be judged.
	maxBatch = 256 << 10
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
	for i := range len(text) {
		switch text[i] {
		case ';':
			return false
		case ':', 'i', 'I', '_':
			rest := text[i:]
			if startsWith(rest, ":=") || startsWith(rest, "into") || startsWith(rest, "_config") {
				return false
			}
		}
	}
	return !startsWith(start, "with") || !link.MayWrite(text)
}

// startsWith ignores letter case. The prefix has at least two bytes, and a look at the second spares most comparisons.
func startsWith(text, prefix string) bool {
	return len(text) >= len(prefix) && text[1]|0x20 == prefix[1]|0x20 && strings.EqualFold(text[:len(prefix)], prefix)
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

func (r *replay) enqueue(q query) error {
	r.batch = append(r.batch, q)
	r.batchSize += len(q.entry.SQL) + overhead
	if r.batchSize < maxBatch {
		return nil
	}
	return r.flush()
}

func (r *replay) keyOf(q *query) (key queryKey, reusable bool) {
	return queryKey{
		sql: q.entry.SQL, role: q.who.role, database: q.database, schema: q.schema, path: q.names.Path(), dialect: q.dialect,
		day:      q.at.Truncate(24 * time.Hour),
		policies: sort.Search(len(r.changes), func(i int) bool { return r.changes[i].After(q.at) }),
	}, q.names.HasOnlyPath()
}

// flush judges the queries that wait, side by side, and counts them in order.
func (r *replay) flush() error {
	if len(r.batch) == 0 {
		return nil
	}
	if err := r.compile(); err != nil {
		return err
	}
	var unjudged []*query
	for i := range r.batch {
		q := &r.batch[i]
		if key, reusable := r.keyOf(q); reusable {
			q.outcome, _ = r.outcomes.get(key)
		}
		if q.outcome == nil {
			unjudged = append(unjudged, q)
		}
	}
	parallel.Each(len(unjudged), func(i int) { unjudged[i].outcome, unjudged[i].err = r.queryOutcome(unjudged[i]) })
	for _, q := range unjudged {
		if key, reusable := r.keyOf(q); reusable && q.outcome != nil && !q.outcome.timed {
			r.outcomes.put(key, q.outcome, len(key.sql)+overhead*(1+len(q.outcome.reads)+len(q.outcome.breaches)))
		}
	}
	version := r.tables.Version()
	for i := range r.batch {
		if err := r.countQuery(&r.batch[i], version); err != nil {
			return err
		}
	}
	clear(r.batch)
	r.batch = r.batch[:0]
	r.batchSize = 0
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
