package store

import (
	"context"
	"iter"
	"math"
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
	tables := "ledger l"
	seq := "l.seq"
	var where whereClause
	where.add("l.workspace = ?", f.Workspace)
	if f.Asset != "" {
		key, err := r.findAssetKey(ctx, f.Workspace, fold(f.Asset))
		if err != nil {
			return nil, err
		}
		// CROSS JOIN makes SQLite start from the index of assets.
		tables = "ledger_assets a CROSS JOIN ledger l"
		seq = "a.seq"
		where.add("a.workspace = $1 AND l.seq = a.seq AND a.name = ?", key)
		// This is "contains", in a form that both engines have.
		where.add("replace(l.assets, ?, '') <> l.assets", assetLine(fold(f.Asset)))
	}
	where.addIfSet("l.environment = ?", f.Environment)
	where.addIfSet("l.kind = ?", string(f.Kind))
	where.addIfSet("l.subject = ?", f.Subject)
	where.addIfSet("l.actor = ?", f.Actor)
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
	after, before, err := r.seqBounds(ctx, f)
	if err != nil {
		return nil, err
	}
	if after > 0 {
		where.add(seq+" > ?", after)
	}
	if before > 0 {
		where.add(seq+" < ?", before)
	}
	order := seq + " DESC"
	if f.OldestFirst {
		order = seq
	}
	query := "SELECT l.body FROM " + tables + where.String() + " ORDER BY " + order + " LIMIT " + strconv.Itoa(max(limit, 0))
	return list(ctx, r, scanRecord, query, where.args...)
}

// findAssetKey returns the key in ledger_assets for a dotted name. "a.b" may be a schema and a
// table, or a table and a column. It is taken as a column if the ledger knows one of that name.
func (r *Reader) findAssetKey(ctx context.Context, workspace, name string) (string, error) {
	parts := strings.Split(name, ".")
	if len(parts) == 1 {
		return indexKey(name), nil
	}
	asTable := indexKey(parts[len(parts)-1])
	asColumn := indexKey(strings.Join(parts[len(parts)-2:], "."))
	const partsOfFullColumnName = 4
	if len(parts) == partsOfFullColumnName {
		return asColumn, nil
	}
	const query = "SELECT EXISTS (SELECT 1 FROM ledger_assets WHERE workspace = $1 AND name = $2)"
	var isColumn bool
	if err := r.row(ctx, query, workspace, asColumn).Scan(&isColumn); err != nil {
		return "", err
	}
	if isColumn {
		return asColumn, nil
	}
	return asTable, nil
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
			last := page[len(page)-1].Seq
			if f.OldestFirst {
				f.After = last
			} else {
				f.Before = last
			}
		}
	}
}
