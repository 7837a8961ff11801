package store

import (
	"context"
	"iter"
	"math"
	"strconv"
	"strings"
	"time"
)

// A Filter selects ledger records. Its zero fields match anything, and each of
// the others has an index, so a page costs the same in a ledger of any size.
type Filter struct {
	Workspace   string // required
	Environment string
	Kind        Kind
	Subject     string
	Actor       string
	Role        string
	Purpose     string
	Outcome     string
	// Asset is the end of a table's or a column's dotted name, from the table's
	// name or further left: customers, customers.email, shop.public.customers.
	Asset string
	// Since is inclusive and Until exclusive.
	Since, Until time.Time
	// After and Before bound Seq, exclusively. Pass a page's last Seq to get the next page.
	After, Before int64
	// OldestFirst puts the oldest record first, instead of the newest.
	OldestFirst bool
	// Limit, unless it is 0, ends a Scan.
	Limit int
}

// conditions builds a WHERE clause and its arguments.
type conditions struct {
	terms []string
	args  []any
}

// add appends a term, in which ? stands for value.
func (c *conditions) add(term string, value any) {
	c.args = append(c.args, value)
	c.terms = append(c.terms, strings.ReplaceAll(term, "?", "$"+strconv.Itoa(len(c.args))))
}

// match adds a term unless value is empty.
func (c *conditions) match(term, value string) {
	if value != "" {
		c.add(term, storable(value))
	}
}

func (c *conditions) String() string { return " WHERE " + strings.Join(c.terms, " AND ") }

// Records returns up to limit records.
func (r *Reader) Records(ctx context.Context, f Filter, limit int) ([]Record, error) {
	from, seq := "ledger l", "l.seq"
	var where conditions
	where.add("l.workspace = ?", f.Workspace)
	if f.Asset != "" {
		name, err := r.assetName(ctx, f.Workspace, fold(f.Asset))
		if err != nil {
			return nil, err
		}
		// CROSS JOIN makes SQLite start from the asset's index.
		from, seq = "ledger_assets a CROSS JOIN ledger l", "a.seq"
		where.add("a.workspace = $1 AND l.seq = a.seq AND a.name = ?", name)
		where.add("replace(l.assets, ?, '') <> l.assets", "."+fold(f.Asset)+"\n")
	}
	where.match("l.environment = ?", f.Environment)
	where.match("l.kind = ?", string(f.Kind))
	where.match("l.subject = ?", f.Subject)
	where.match("l.actor = ?", f.Actor)
	where.match("l.role <> '' AND l.role = ?", strings.ToLower(f.Role))
	where.match("l.purpose <> '' AND l.purpose = ?", f.Purpose)
	where.match("l.outcome = ?", f.Outcome)
	if err := r.narrowByTime(ctx, &f, &where); err != nil {
		return nil, err
	}
	if f.After > 0 {
		where.add(seq+" > ?", f.After)
	}
	if f.Before > 0 {
		where.add(seq+" < ?", f.Before)
	}
	if !f.OldestFirst {
		seq += " DESC"
	}
	return list(ctx, r, scanRecord, "SELECT l.body FROM "+from+where.String()+" ORDER BY "+seq+" LIMIT "+strconv.Itoa(max(limit, 0)), where.args...)
}

// assetName finds the key of ledger_assets for a dotted name, which may end in a table or a column.
func (r *Reader) assetName(ctx context.Context, workspace, dotted string) (string, error) {
	parts := strings.Split(dotted, ".")
	last := len(parts) - 1
	if last == 0 {
		return indexed(dotted), nil
	}
	column := indexed(parts[last-1] + "." + parts[last])
	var known bool
	err := r.row(ctx, "SELECT EXISTS (SELECT 1 FROM ledger_assets WHERE workspace = $1 AND name = $2)", workspace, column).Scan(&known)
	if known || last == 3 {
		return column, err
	}
	return indexed(parts[last]), err
}

func (r *Reader) narrowByTime(ctx context.Context, f *Filter, where *conditions) error {
	if f.Since.IsZero() && f.Until.IsZero() {
		return nil
	}
	low, high := int64(math.MinInt64), int64(math.MaxInt64)
	if !f.Since.IsZero() {
		low = hourOf(f.Since)
		where.add("l.recorded_at >= ?", f.Since.UnixMilli())
	}
	if !f.Until.IsZero() {
		high = hourOf(f.Until)
		where.add("l.recorded_at < ?", f.Until.UnixMilli())
	}
	var first, last int64
	err := r.row(ctx, "SELECT coalesce(min(first_seq), 0), coalesce(max(last_seq), 0) FROM ledger_hours WHERE workspace = $1 AND hour BETWEEN $2 AND $3",
		f.Workspace, low, high).Scan(&first, &last)
	f.After = max(f.After, first-1)
	if f.Before == 0 || f.Before > last {
		f.Before = last + 1
	}
	return err
}

// scanPage is how many records a long read holds at once.
const scanPage = 1000

// ScanRecords yields every matching record, a page at a time, and stops after an error.
func (r *Reader) ScanRecords(ctx context.Context, f Filter) iter.Seq2[Record, error] {
	return func(yield func(Record, error) bool) {
		for seen := 0; ; {
			page, err := r.Records(ctx, f, scanPage)
			if err != nil {
				yield(Record{}, err)
				return
			}
			for _, record := range page {
				if seen++; !yield(record, nil) || seen == f.Limit {
					return
				}
			}
			if len(page) < scanPage {
				return
			}
			if last := page[len(page)-1].Seq; f.OldestFirst {
				f.After = last
			} else {
				f.Before = last
			}
		}
	}
}
