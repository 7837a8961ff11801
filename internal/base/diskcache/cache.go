// Package diskcache keeps disposable results on disk, under a digest of what they were made from.
//
// It never fails: an entry that is missing, damaged or from another build is a miss, and one that
// cannot be written is dropped. Entries appear whole or not at all, so processes can share a folder.
package diskcache

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"hash"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// A Key is the digest of an entry's inputs.
type Key struct{ hash hash.Hash }

// NewKey starts the key of one kind of entry. It returns nil if this build cannot be told from another.
func NewKey(kind string) *Key {
	program, err := os.Executable()
	if err != nil {
		return nil
	}
	info, err := os.Stat(program)
	if err != nil {
		return nil
	}
	k := &Key{sha256.New()}
	k.Add(kind, program, fmt.Sprint(info.Size(), info.ModTime().UnixNano()))
	return k
}

// Add makes texts part of the key.
func (k *Key) Add(texts ...string) {
	for _, text := range texts {
		k.hash.Write(binary.AppendUvarint(nil, uint64(len(text))))
		_, _ = io.WriteString(k.hash, text) // a hash takes everything
	}
}

// AddFile makes a file's name and bytes part of the key, without holding the file in memory.
func (k *Key) AddFile(fsys fs.FS, name string) error {
	f, err := fsys.Open(name)
	if err != nil {
		return err
	}
	defer f.Close()
	content := sha256.New()
	// The wrapper hides WriteTo, which would copy in small pieces.
	_, err = io.CopyBuffer(content, struct{ io.Reader }{f}, make([]byte, 128<<10))
	k.Add(name, string(content.Sum(nil)))
	return err
}

func (k *Key) String() string { return hex.EncodeToString(k.hash.Sum(nil)) }

// A Dir is a folder of entries.
type Dir string

const (
	suffix = ".entry"
	// keep is how many entries a folder holds: a few versions of a few projects.
	keep = 24
)

// Get returns the entry under a key, or nil.
func (d Dir) Get(key string) []byte {
	data, err := os.ReadFile(filepath.Join(string(d), key+suffix))
	if err != nil || len(data) < crc32.Size {
		return nil
	}
	data, sum := data[:len(data)-crc32.Size], data[len(data)-crc32.Size:]
	if crc32.ChecksumIEEE(data) != binary.BigEndian.Uint32(sum) {
		return nil
	}
	return data
}

// Put stores an entry, and removes the oldest ones.
func (d Dir) Put(key string, data []byte) {
	if os.MkdirAll(string(d), 0o700) != nil {
		return
	}
	f, err := os.CreateTemp(string(d), "new-*"+suffix)
	if err != nil {
		return
	}
	_, err = f.Write(binary.BigEndian.AppendUint32(data, crc32.ChecksumIEEE(data)))
	if f.Close() != nil || err != nil || os.Rename(f.Name(), filepath.Join(string(d), key+suffix)) != nil {
		os.Remove(f.Name())
	}
	d.trim()
}

func (d Dir) trim() {
	entries, _ := os.ReadDir(string(d))
	written := map[string]time.Time{}
	var names []string
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && filepath.Ext(entry.Name()) == suffix {
			names = append(names, entry.Name())
			written[entry.Name()] = info.ModTime()
		}
	}
	slices.SortFunc(names, func(a, b string) int { return written[b].Compare(written[a]) })
	for _, name := range names[min(keep, len(names)):] {
		os.Remove(filepath.Join(string(d), name))
	}
}
