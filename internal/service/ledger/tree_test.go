package ledger

import (
	"fmt"
	"testing"

	"golang.org/x/mod/sumdb/tlog"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestTreeAgreesWithAFullLog(t *testing.T) {
	var stored []tlog.Hash
	full := tlog.HashReaderFunc(func(indexes []int64) (hashes []tlog.Hash, _ error) {
		for _, i := range indexes {
			hashes = append(hashes, stored[i])
		}
		return hashes, nil
	})
	var edge []byte
	for n := range int64(300) {
		reloaded := must(LoadTree(n, edge))
		data := fmt.Append(nil, n)
		must(reloaded.Append(data))
		stored = append(stored, must(tlog.StoredHashes(n, data, full))...)
		if got, want := must(reloaded.Root()), must(tlog.TreeHash(n+1, full)); got != want {
			t.Errorf("root of %d records: got %v, want %v", n+1, got, want)
		}
		edge = reloaded.Bytes()
	}
}
