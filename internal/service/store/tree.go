package store

import (
	"errors"
	"math/bits"

	"golang.org/x/mod/sumdb/tlog"
)

// A tree is the right edge of a ledger's Merkle tree: the hash of one complete
// subtree for each set bit of its size. That is all that an append needs to read.
type tree struct {
	size int64
	edge [64]tlog.Hash // by level
}

var errDamagedHead = errors.New("the ledger's head is damaged: its size and its hashes do not fit together")

func (t *tree) load(size int64, edge []byte) error {
	if size < 0 || len(edge) != bits.OnesCount64(uint64(size))*tlog.HashSize {
		return errDamagedHead
	}
	t.size = size
	for level := range t.edge {
		if size>>level&1 == 1 {
			edge = edge[copy(t.edge[level][:], edge):]
		}
	}
	return nil
}

func (t *tree) bytes() []byte {
	var edge []byte
	for level := range t.edge {
		if t.size>>level&1 == 1 {
			edge = append(edge, t.edge[level][:]...)
		}
	}
	return edge
}

// ReadHashes makes a tree a tlog.HashReader for appending and for its own root.
func (t *tree) ReadHashes(indexes []int64) ([]tlog.Hash, error) {
	hashes := make([]tlog.Hash, len(indexes))
	for i, index := range indexes {
		level, _ := tlog.SplitStoredHashIndex(index)
		hashes[i] = t.edge[level]
	}
	return hashes, nil
}

func (t *tree) add(leaf tlog.Hash) error {
	hashes, err := tlog.StoredHashesForRecordHash(t.size, leaf, t)
	if err != nil {
		return err
	}
	t.edge[len(hashes)-1] = hashes[len(hashes)-1]
	t.size++
	return nil
}

func (t *tree) root() (tlog.Hash, error) { return tlog.TreeHash(t.size, t) }
