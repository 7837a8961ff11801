package store

import (
	"cmp"
	"context"
	"iter"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/govlint/govlint/internal/service/ledger"
)

func scanRecord(row scanner) (ledger.Record, error) {
	var body []byte
	if err := row.Scan(&body); err != nil {
		return ledger.Record{}, err
	}
	return ledger.Decode(body)
}

// Record returns one record of a workspace. The caller must check who may see it.
func (r *Reader) Record(ctx context.Context, workspace, id string) (ledger.Record, error) {
	const query = "SELECT body FROM ledger WHERE id = $1 AND workspace = $2"
	record, err := scanRecord(r.row(ctx, query, fold(id), workspace))
	return record, notFoundIfNoRows(err, "record", id)
}

// Records returns up to limit records. Each field of the filter has an index, so a page costs the
// same in a ledger of any size.
func (r *Reader) Records(ctx context.Context, f ledger.Filter, limit int) ([]ledger.Record, error) {
	probes, err := r.probes(ctx, f)
	if err != nil {
		return nil, err
	}
	f.After, f.Before, err = r.seqBounds(ctx, f)
	if err != nil {
		return nil, err
	}
	var records []ledger.Record
	for _, p := range probes {
		found, err := r.matchesAlong(ctx, p, f, limit)
		if err != nil {
			return nil, err
		}
		records = append(records, found...)
		slices.SortFunc(records, func(a, b ledger.Record) int { return cmp.Compare(a.Seq, b.Seq) })
		if !f.OldestFirst {
			slices.Reverse(records)
		}
		records = slices.CompactFunc(records, func(a, b ledger.Record) bool { return a.Seq == b.Seq })
		records = records[:min(len(records), limit)]
	}
	return records, nil
}

// matchesAlong returns at least limit of the matching records that a probe reaches, if there are so many.
func (r *Reader) matchesAlong(ctx context.Context, p probe, f ledger.Filter, limit int) ([]ledger.Record, error) {
	var matches []ledger.Record
	for len(matches) < limit {
		page, err := r.candidates(ctx, p, f, limit)
		if err != nil {
			return nil, err
		}
		for _, record := range page {
			if matchesActorAndResult(f, &record) {
				matches = append(matches, record)
			}
		}
		if len(page) < limit {
			break
		}
		f = f.Past(page[len(page)-1].Seq)
	}
	return matches, nil
}

// matchesActorAndResult tests what SQL cannot: the engines fold letter case differently, and a brief record has no result there.
func matchesActorAndResult(f ledger.Filter, record *ledger.Record) bool {
	actor := fold(f.Actor)
	byActor := actor == "" || actor == fold(record.Actor) || actor == fold(record.OnBehalfOf)
	return byActor && (f.Result == "" || f.Result == record.Result)
}

// candidates returns up to limit records that a probe reaches, and that match all but the filter's Actor and Result.
func (r *Reader) candidates(ctx context.Context, p probe, f ledger.Filter, limit int) ([]ledger.Record, error) {
	tables := "ledger l"
	seq := "l.seq"
	var where whereClause
	where.add("l.workspace = ?", f.Workspace)
	switch {
	case p.assetName != "":
		// CROSS JOIN makes SQLite start from the index of assets.
		tables = "ledger_assets a CROSS JOIN ledger l"
		seq = "a.seq"
		where.add("a.workspace = $1 AND l.seq = a.seq AND a.name = ?", p.assetKey)
		// This is "contains", in a form that both engines have.
		where.add("replace(l.assets, ?, '') <> l.assets", assetLine(p.assetName))
	case p.value != "":
		where.add(p.condition, p.value)
	case p.condition != "":
		where.conditions = append(where.conditions, p.condition)
	}
	if p.condition == "" {
		where.addIfSet("l.result IN ('', ?)", string(f.Result))
	}
	where.addIfSet("l.environment = ?", f.Environment)
	where.addIfSet("l.kind = ?", string(f.Kind))
	where.addIfSet("l.subject = ?", f.Subject)
	// The indexes of roles and purposes leave out empty ones, and are used only if the query does too.
	where.addIfSet("l.role <> '' AND l.role = ?", strings.ToLower(f.Role))
	where.addIfSet("l.purpose <> '' AND l.purpose = ?", f.Purpose)
	where.addIfSet("l.outcome = ?", f.Outcome)
	if !f.Since.IsZero() {
		where.add("l.recorded_at >= ?", f.Since.UnixMilli())
	}
	if !f.Until.IsZero() {
		where.add("l.recorded_at < ?", f.Until.UnixMilli())
	}
	if f.After > 0 {
		where.add(seq+" > ?", f.After)
	}
	if f.Before > 0 {
		where.add(seq+" < ?", f.Before)
	}
	order := seq + " DESC"
	if f.OldestFirst {
		order = seq
	}
	query := "SELECT l.body FROM " + tables + where.String() + " ORDER BY " + order + " LIMIT " + strconv.Itoa(limit)
	return list(ctx, r, scanRecord, query, where.args...)
}

// seqBounds returns the filter's After and Before, narrowed to the records of the hours that its
// times cover. Times have no index of their own.
func (r *Reader) seqBounds(ctx context.Context, f ledger.Filter) (after, before int64, err error) {
	if f.Since.IsZero() && f.Until.IsZero() {
		return f.After, f.Before, nil
	}
	firstHour := int64(math.MinInt64)
	if !f.Since.IsZero() {
		firstHour = hourOf(f.Since)
	}
	lastHour := int64(math.MaxInt64)
	if !f.Until.IsZero() {
		lastHour = hourOf(f.Until)
	}
	const query = `SELECT coalesce(min(first_seq), 0), coalesce(max(last_seq), 0) FROM ledger_hours
		WHERE workspace = $1 AND hour BETWEEN $2 AND $3`
	var seqs seqRange
	if err := r.row(ctx, query, f.Workspace, firstHour, lastHour).Scan(&seqs.first, &seqs.last); err != nil {
		return 0, 0, err
	}
	after = max(f.After, seqs.first-1)
	before = seqs.last + 1
	if f.Before != 0 {
		before = min(before, f.Before)
	}
	return after, before, nil
}

// scanPage is how many records a long read holds at once.
const scanPage = 1000

// ScanRecords yields every matching record. It reads a page at a time, and stops after an error.
func (r *Reader) ScanRecords(ctx context.Context, f ledger.Filter) iter.Seq2[ledger.Record, error] {
	return func(yield func(ledger.Record, error) bool) {
		yielded := 0
		for {
			page, err := r.Records(ctx, f, scanPage)
			if err != nil {
				yield(ledger.Record{}, err)
				return
			}
			for _, record := range page {
				if !yield(record, nil) {
					return
				}
				yielded++
				if yielded == f.Limit {
					return
				}
			}
			if len(page) < scanPage {
				return
			}
			f = f.Past(page[len(page)-1].Seq)
		}
	}
}
