package ledger

import (
	"errors"
	"math/bits"

	"golang.org/x/mod/sumdb/tlog"
)

// A Tree is the right edge of a ledger's Merkle tree, which is all that an append has to read.
//
// The records split into complete subtrees, one for each bit that is set in their number: 13
// records are subtrees of 8, 4 and 1. The edge is the hash of each. The zero Tree is empty.
type Tree struct {
	size int64
	edge [64]tlog.Hash // edge[level] is the hash of the subtree of 2^level records
}

var errDamagedHead = errors.New("the ledger's head is damaged: its size and its hashes do not fit together")

// LoadTree returns the tree of size records whose edge Bytes has encoded.
func LoadTree(size int64, edge []byte) (*Tree, error) {
	subtrees := bits.OnesCount64(uint64(size))
	if size < 0 || len(edge) != subtrees*tlog.HashSize {
		return nil, errDamagedHead
	}
	t := &Tree{size: size}
	for level := range t.edge {
		if t.hasSubtree(level) {
			t.edge[level] = tlog.Hash(edge[:tlog.HashSize])
			edge = edge[tlog.HashSize:]
		}
	}
	return t, nil
}

func (t *Tree) hasSubtree(level int) bool {
	return t.size&(1<<level) != 0
}

// Size returns the number of records.
func (t *Tree) Size() int64 { return t.size }

// Bytes encodes the edge, the smallest subtree first.
func (t *Tree) Bytes() []byte {
	var edge []byte
	for level := range t.edge {
		if t.hasSubtree(level) {
			edge = append(edge, t.edge[level][:]...)
		}
	}
	return edge
}

// Append adds an encoded record, and returns the record's hash.
func (t *Tree) Append(body []byte) (tlog.Hash, error) {
	leaf := tlog.RecordHash(body)
	// These are the hashes of the subtrees that the record completes, by level. The highest
	// contains the others.
	completed, err := tlog.StoredHashesForRecordHash(t.size, leaf, tlog.HashReaderFunc(t.readHashes))
	if err != nil {
		return tlog.Hash{}, err
	}
	highest := len(completed) - 1
	t.edge[highest] = completed[highest]
	t.size++
	return leaf, nil
}

// Root returns the hash that covers every record.
func (t *Tree) Root() (tlog.Hash, error) {
	return tlog.TreeHash(t.size, tlog.HashReaderFunc(t.readHashes))
}

// readHashes serves package tlog, which asks only for hashes on the edge when it appends a
// record or computes the root.
func (t *Tree) readHashes(indexes []int64) ([]tlog.Hash, error) {
	hashes := make([]tlog.Hash, len(indexes))
	for i, index := range indexes {
		level, _ := tlog.SplitStoredHashIndex(index)
		hashes[i] = t.edge[level]
	}
	return hashes, nil
}
