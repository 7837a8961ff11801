package store

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"golang.org/x/mod/sumdb/tlog"
)

// ErrTampered means that the ledger is not what was written.
var ErrTampered = errors.New("the ledger has been altered")

// A Checkpoint commits to the first Size records of a ledger. Kept outside the
// database, it exposes even someone who rewrote every hash inside it.
type Checkpoint struct {
	Workspace string
	Size      int64
	Root      tlog.Hash
}

const checkpointOrigin = "govlint/ledger/v1/"

// String gives three lines: origin, size and root hash.
func (c Checkpoint) String() string {
	return fmt.Sprintf("%s%s\n%d\n%s\n", checkpointOrigin, c.Workspace, c.Size, c.Root)
}

// ParseCheckpoints reads one or more checkpoints, however they are spaced.
func ParseCheckpoints(text string) ([]Checkpoint, error) {
	malformed := errors.New("not a checkpoint: expected the three lines that govlint ledger checkpoint prints")
	words := strings.Fields(text)
	if len(words) == 0 || len(words)%3 != 0 {
		return nil, malformed
	}
	var checkpoints []Checkpoint
	for lines := range slices.Chunk(words, 3) {
		workspace, ok := strings.CutPrefix(lines[0], checkpointOrigin)
		size, sizeErr := strconv.ParseInt(lines[1], 10, 64)
		root, rootErr := tlog.ParseHash(lines[2])
		if !ok || sizeErr != nil || size < 0 || rootErr != nil {
			return nil, malformed
		}
		checkpoints = append(checkpoints, Checkpoint{workspace, size, root})
	}
	return checkpoints, nil
}

// Checkpoint returns the ledger's present head.
func (r *Reader) Checkpoint(ctx context.Context, workspace string) (Checkpoint, error) {
	head, _, err := r.head(ctx, workspace)
	return head, err
}

// head also returns the highest record number, read at the same instant.
func (r *Reader) head(ctx context.Context, workspace string) (head Checkpoint, last int64, err error) {
	var edge []byte
	err = r.row(ctx, "SELECT ledger_size, ledger_tree, (SELECT coalesce(max(seq), 0) FROM ledger WHERE workspace = $1) FROM workspaces WHERE name = $1",
		workspace).Scan(&head.Size, &edge, &last)
	if err != nil {
		return head, 0, missing(err, "workspace", workspace)
	}
	var t tree
	if err := t.load(head.Size, edge); err != nil {
		return head, 0, tampered("%v", err)
	}
	head.Workspace = workspace
	head.Root, err = t.root()
	return head, last, err
}

func tampered(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrTampered, fmt.Sprintf(format, args...))
}

// VerifyLedger hashes every record again, and holds the result against the stored head
// and the given checkpoints. It returns the head that it verified, and may run beside writers.
func (r *Reader) VerifyLedger(ctx context.Context, workspace string, checkpoints ...Checkpoint) (Checkpoint, error) {
	head, last, err := r.head(ctx, workspace)
	if err != nil {
		return head, err
	}
	if last > head.Size {
		return head, tampered("it holds record %d, but its head covers only %d", last, head.Size)
	}
	v := verifier{workspace: workspace, expected: map[int64][]tlog.Hash{}, assets: map[string]int64{}, hours: map[int64]span{}}
	for _, c := range checkpoints {
		if c.Workspace != workspace {
			return head, fmt.Errorf("the checkpoint is of workspace %q, not %q", c.Workspace, workspace)
		}
		if c.Size > head.Size {
			return head, tampered("it was cut off: a checkpoint covers %d records, and only %d are left", c.Size, head.Size)
		}
		v.expected[c.Size] = append(v.expected[c.Size], c.Root)
	}
	for v.tree.size < head.Size {
		page, err := list(ctx, r, v.next, "SELECT "+searchColumns+", hash, body FROM ledger WHERE workspace = $1 AND seq > $2 AND seq <= $3 ORDER BY seq LIMIT $4",
			workspace, v.tree.size, head.Size, scanPage)
		if err != nil {
			return head, err
		}
		if len(page) == 0 {
			return head, tampered("it was cut off: records %d to %d are missing", v.tree.size+1, head.Size)
		}
	}
	if root, err := v.tree.root(); err != nil {
		return head, err
	} else if root != head.Root {
		return head, tampered("its records do not add up to its head")
	}
	if err := v.checkHours(ctx, r); err != nil {
		return head, err
	}
	return head, v.checkAssets(ctx, r, head.Size)
}

// A verifier rebuilds a ledger's tree from its records.
type verifier struct {
	workspace string
	tree      tree
	expected  map[int64][]tlog.Hash // roots by size
	assets    map[string]int64      // for each name, the sum of its records' numbers
	hours     map[int64]span
}

func (v *verifier) next(row scanner) (struct{}, error) {
	columns := make([]any, insertRecord.width-2)
	targets := make([]any, len(columns), insertRecord.width)
	for i := range columns {
		targets[i] = &columns[i]
	}
	var hash, body []byte
	if err := row.Scan(append(targets, &hash, &body)...); err != nil {
		return struct{}{}, err
	}
	return struct{}{}, v.check(columns, hash, body)
}

func (v *verifier) check(columns []any, hash, body []byte) error {
	seq, leaf := v.tree.size+1, tlog.RecordHash(body)
	var record Record
	switch {
	case columns[1] != seq:
		return tampered("record %d is missing", seq)
	case !bytes.Equal(hash, leaf[:]) || json.Unmarshal(body, &record) != nil:
		return tampered("record %d was edited", seq)
	case record.Seq != seq:
		return tampered("record %d was moved to position %d", record.Seq, seq)
	case !slices.Equal(record.searchValues(), columns):
		return tampered("the search columns of record %d were edited", seq)
	}
	for _, name := range record.assetNames() {
		v.assets[name] += seq
	}
	v.hours[hourOf(record.At)] = v.hours[hourOf(record.At)].with(seq)
	if err := v.tree.add(leaf); err != nil {
		return err
	}
	for _, want := range v.expected[seq] {
		if root, err := v.tree.root(); err != nil {
			return err
		} else if root != want {
			return tampered("its first %d records do not match the checkpoint", seq)
		}
	}
	return nil
}

// checkHours finds a record that was hidden from searches by time. A span may have grown since the head was read.
func (v *verifier) checkHours(ctx context.Context, r *Reader) error {
	_, err := list(ctx, r, func(row scanner) (hour int64, err error) {
		var stored span
		err = row.Scan(&hour, &stored.first, &stored.last)
		if seen := v.hours[hour]; stored.first <= seen.first && seen.last <= stored.last {
			delete(v.hours, hour)
		}
		return hour, err
	}, "SELECT hour, first_seq, last_seq FROM ledger_hours WHERE workspace = $1", v.workspace)
	if err == nil && len(v.hours) > 0 {
		return tampered("its index of times does not match its records")
	}
	return err
}

// checkAssets finds a record that was hidden from searches by asset.
func (v *verifier) checkAssets(ctx context.Context, r *Reader, size int64) error {
	_, err := list(ctx, r, func(row scanner) (name string, err error) {
		var sum int64
		err = row.Scan(&name, &sum)
		v.assets[name] -= sum
		return name, err
	}, "SELECT name, CAST(sum(seq) AS BIGINT) FROM ledger_assets WHERE workspace = $1 AND seq <= $2 GROUP BY name", v.workspace, size)
	if err != nil {
		return err
	}
	for _, difference := range v.assets {
		if difference != 0 {
			return tampered("its index of assets does not match its records")
		}
	}
	return nil
}
