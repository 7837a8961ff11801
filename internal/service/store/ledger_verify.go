package store

import (
	"context"
	"slices"

	"github.com/govlint/govlint/internal/service/ledger"
)

// Checkpoint returns the head of a workspace's ledger: the checkpoint that covers every record.
func (r *Reader) Checkpoint(ctx context.Context, workspace string) (ledger.Checkpoint, error) {
	head, _, err := r.ledgerHead(ctx, workspace)
	return head, err
}

// ledgerHead also returns the highest number of a stored record, read at the same instant.
func (r *Reader) ledgerHead(ctx context.Context, workspace string) (head ledger.Checkpoint, lastSeq int64, err error) {
	const query = `SELECT ledger_size, ledger_tree, (SELECT coalesce(max(seq), 0) FROM ledger WHERE workspace = $1)
		FROM workspaces WHERE name = $1`
	var edge []byte
	if err := r.row(ctx, query, workspace).Scan(&head.Size, &edge, &lastSeq); err != nil {
		return head, 0, notFoundIfNoRows(err, "workspace", workspace)
	}
	tree, err := ledger.LoadTree(head.Size, edge)
	if err != nil {
		return head, 0, ledger.Tampered("%v", err)
	}
	head.Workspace = workspace
	head.Root, err = tree.Root()
	return head, lastSeq, err
}

// VerifyLedger hashes every record again, and compares the result with the stored head and the
// given checkpoints. It also checks the search indexes, since an edit there would hide a record.
// It may run while others write, and returns the head that it verified.
func (r *Reader) VerifyLedger(ctx context.Context, workspace string, checkpoints ...ledger.Checkpoint) (ledger.Checkpoint, error) {
	head, lastSeq, err := r.ledgerHead(ctx, workspace)
	if err != nil {
		return head, err
	}
	if lastSeq > head.Size {
		return head, ledger.Tampered("it holds record %d, but its head covers only %d", lastSeq, head.Size)
	}
	verifier, err := ledger.NewVerifier(head, checkpoints)
	if err != nil {
		return head, err
	}
	check := &ledgerCheck{reader: r, head: head, verifier: verifier, hours: hourIndex{}, seqSums: map[string]int64{}}
	if err := check.records(ctx); err != nil {
		return head, err
	}
	if err := check.hourIndex(ctx); err != nil {
		return head, err
	}
	return head, check.assetIndex(ctx)
}

// A ledgerCheck verifies the records, and works out from them what the indexes should hold.
type ledgerCheck struct {
	reader   *Reader
	head     ledger.Checkpoint
	verifier *ledger.Verifier
	hours    hourIndex
	// seqSums has, for each key of ledger_assets, the sum of its records' numbers. A missing row
	// changes the sum, and sums take far less memory than the rows would.
	seqSums map[string]int64
}

func (c *ledgerCheck) records(ctx context.Context) error {
	const query = "SELECT seq, hash, body, " + searchColumns + ` FROM ledger
		WHERE workspace = $1 AND seq > $2 AND seq <= $3 ORDER BY seq LIMIT $4`
	for c.verifier.Verified() < c.head.Size {
		verified := c.verifier.Verified()
		if err := c.reader.eachRow(ctx, c.record, query, c.head.Workspace, verified, c.head.Size, scanPage); err != nil {
			return err
		}
		if c.verifier.Verified() == verified {
			break // the last records are missing, which Finish reports
		}
	}
	return c.verifier.Finish()
}

func (c *ledgerCheck) record(row scanner) error {
	var seq int64
	var hash, body []byte
	storedValues := make([]any, searchColumnCount)
	targets := []any{&seq, &hash, &body}
	for i := range storedValues {
		targets = append(targets, &storedValues[i])
	}
	if err := row.Scan(targets...); err != nil {
		return err
	}
	record, err := c.verifier.Add(seq, hash, body)
	if err != nil {
		return err
	}
	if !slices.Equal(searchValues(&record), storedValues) {
		return ledger.Tampered("the search columns of record %d were edited", seq)
	}
	for _, key := range assetKeys(&record) {
		c.seqSums[key] += seq
	}
	c.hours.add(&record)
	return nil
}

// hourIndex finds a record that was hidden from searches by time.
func (c *ledgerCheck) hourIndex(ctx context.Context) error {
	stored := hourIndex{}
	read := func(row scanner) error {
		var hour int64
		var seqs seqRange
		err := row.Scan(&hour, &seqs.first, &seqs.last)
		stored[hour] = seqs
		return err
	}
	const query = "SELECT hour, first_seq, last_seq FROM ledger_hours WHERE workspace = $1"
	if err := c.reader.eachRow(ctx, read, query, c.head.Workspace); err != nil {
		return err
	}
	for hour, expected := range c.hours {
		// The stored range may be wider, because of records that came after the head was read.
		if stored[hour].first > expected.first || stored[hour].last < expected.last {
			return ledger.Tampered("its index of times does not match its records")
		}
	}
	return nil
}

// assetIndex finds a record that was hidden from searches by asset.
func (c *ledgerCheck) assetIndex(ctx context.Context) error {
	subtractStored := func(row scanner) error {
		var key string
		var sum int64
		err := row.Scan(&key, &sum)
		c.seqSums[key] -= sum
		return err
	}
	const query = "SELECT name, CAST(sum(seq) AS BIGINT) FROM ledger_assets WHERE workspace = $1 AND seq <= $2 GROUP BY name"
	if err := c.reader.eachRow(ctx, subtractStored, query, c.head.Workspace, c.head.Size); err != nil {
		return err
	}
	for _, difference := range c.seqSums {
		if difference != 0 {
			return ledger.Tampered("its index of assets does not match its records")
		}
	}
	return nil
}
