package ledger

import (
	"bytes"
	"errors"
	"fmt"

	"golang.org/x/mod/sumdb/tlog"
)

// ErrTampered means that the ledger is not what was written.
var ErrTampered = errors.New("the ledger has been altered")

// Tampered returns an ErrTampered that says what was found.
func Tampered(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrTampered, fmt.Sprintf(format, args...))
}

// A Verifier builds a ledger's tree again from its records, and compares it with the stored head
// and with earlier checkpoints. Give it each record in order, and then call Finish.
type Verifier struct {
	head Checkpoint
	tree Tree
	// expectedRoots holds the checkpoints' root hashes, by size.
	expectedRoots map[int64][]tlog.Hash
}

// NewVerifier returns a verifier for the ledger whose stored head is given.
func NewVerifier(head Checkpoint, checkpoints []Checkpoint) (*Verifier, error) {
	v := &Verifier{head: head, expectedRoots: map[int64][]tlog.Hash{}}
	for _, c := range checkpoints {
		if c.Workspace != head.Workspace {
			return nil, fmt.Errorf("the checkpoint is of workspace %q, not %q", c.Workspace, head.Workspace)
		}
		if c.Size > head.Size {
			return nil, Tampered("it was cut off: a checkpoint covers %d records, and only %d are left", c.Size, head.Size)
		}
		v.expectedRoots[c.Size] = append(v.expectedRoots[c.Size], c.Root)
	}
	return v, nil
}

// Verified returns how many records have been checked.
func (v *Verifier) Verified() int64 { return v.tree.Size() }

// Add checks the next record, given the number, the hash and the JSON that are stored for it.
func (v *Verifier) Add(storedSeq int64, storedHash, body []byte) (Record, error) {
	seq := v.tree.Size() + 1
	if storedSeq != seq {
		return Record{}, Tampered("record %d is missing", seq)
	}
	hash, err := v.tree.Append(body)
	if err != nil {
		return Record{}, err
	}
	record, err := Decode(body)
	if err != nil || !bytes.Equal(storedHash, hash[:]) {
		return Record{}, Tampered("record %d was edited", seq)
	}
	if record.Seq != seq {
		return Record{}, Tampered("record %d was moved to position %d", record.Seq, seq)
	}
	for _, expected := range v.expectedRoots[seq] {
		root, err := v.tree.Root()
		if err != nil {
			return Record{}, err
		}
		if root != expected {
			return Record{}, Tampered("its first %d records do not match the checkpoint", seq)
		}
	}
	return record, nil
}

// Finish checks that the records that were added are exactly those that the head covers.
func (v *Verifier) Finish() error {
	if v.tree.Size() < v.head.Size {
		return Tampered("it was cut off: records %d to %d are missing", v.tree.Size()+1, v.head.Size)
	}
	root, err := v.tree.Root()
	if err != nil {
		return err
	}
	if root != v.head.Root {
		return Tampered("its records do not add up to its head")
	}
	return nil
}
