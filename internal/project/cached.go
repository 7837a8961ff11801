package project

import (
	"bytes"
	"compress/flate"
	"encoding/json"
	"io"
	"io/fs"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/govlint/govlint/internal/base/diskcache"
	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/govern/catalogfile"
	"github.com/govlint/govlint/internal/govern/evaluator"
	"github.com/govlint/govlint/internal/govern/policy"
	"github.com/govlint/govlint/internal/sql/resolver"
	"github.com/govlint/govlint/parser"
)

// cacheFrom is the size in bytes from which a catalog, or a set of policies, is quicker to fetch than to parse.
const cacheFrom = 32 << 10

// A catalogHeader is the first line of a cached catalog. The next has the tables' names, and the
// rest is compressed blocks with a line for each table, so that a check decodes only the few that it reads.
type catalogHeader struct {
	Dialect          parser.Dialect
	DialectAssumed   bool
	Database, Schema string
	Collections      []evaluator.Collection
	CustomTypes      []catalogfile.CustomType
	Warnings, Faults []*source.Error
	Doubtful         []catalogfile.Class
	Routines         []*resolver.Routine
	BlockSizes       []int
}

const tablesPerBlock = 32

// keyCatalog digests all that the catalog is made from. It returns "" for one that is not to be cached.
func (l *loader) keyCatalog() string {
	var size int64
	for i, name := range l.CatalogFiles {
		if len(l.opts.Catalog) > 0 {
			size += int64(len(l.opts.Catalog[i].Text))
		} else if info, err := fs.Stat(l.fsys, name); err == nil && info.Size() <= source.MaxSQL {
			size += info.Size()
		} else {
			return ""
		}
	}
	if l.opts.CacheDir == "" || size < cacheFrom || l.opts.LocateViews {
		return ""
	}
	key := diskcache.NewKey("catalog")
	if key == nil {
		return ""
	}
	key.Add(l.opts.Dialect, l.opts.Database, l.opts.Schema, l.Config.Dialect, l.Config.DefaultDatabase, l.Config.DefaultSchema, l.adapter)
	key.Add(l.Config.Catalog...)
	for i, name := range l.CatalogFiles {
		key.Add(l.Config.dialectFor(name))
		if len(l.opts.Catalog) > 0 {
			key.Add(name, l.opts.Catalog[i].Text)
		} else if key.AddFile(l.fsys, name) != nil {
			return ""
		}
	}
	return key.String()
}

func (l *loader) storeCatalog(files []source.File, warnings, faults []*source.Error) {
	for _, file := range files {
		if !utf8.ValidString(file.Text) || strings.Contains(file.Text, "\x00") {
			return // JSON would change its names
		}
	}
	h := catalogHeader{l.Dialect, l.DialectAssumed, l.Database, l.Schema, l.Collections, l.CustomTypes, warnings, faults, l.doubtful, l.Catalog.Routines(), nil}
	var names, blocks bytes.Buffer
	packer, _ := flate.NewWriter(nil, flate.BestSpeed) // the level is valid
	for block := range slices.Chunk(l.Catalog.Tables(), tablesPerBlock) {
		start := blocks.Len()
		packer.Reset(&blocks)
		for _, t := range block {
			name := t.Database + "\x00" + t.Schema + "\x00" + t.Name + "\x00"
			if strings.Contains(name, "\n") || strings.Count(name, "\x00") != 3 || json.NewEncoder(packer).Encode(t) != nil {
				return
			}
			names.WriteString(name)
		}
		if packer.Close() != nil {
			return
		}
		h.BlockSizes = append(h.BlockSizes, blocks.Len()-start)
	}
	if header, err := json.Marshal(h); err == nil {
		diskcache.Dir(l.opts.CacheDir).Put(l.catalogKey, bytes.Join([][]byte{header, names.Bytes(), blocks.Bytes()}, newline))
	}
}

var newline = []byte{'\n'}

// unpackBlocks returns a function for each block, that gives its lines. It returns false if the sizes do not fit the data.
func unpackBlocks(data []byte, sizes []int) ([]func() [][]byte, bool) {
	blocks := make([]func() [][]byte, len(sizes))
	for i, size := range sizes {
		if size < 0 || size > len(data) {
			return nil, false
		}
		block := data[:size]
		data = data[size:]
		blocks[i] = sync.OnceValue(func() [][]byte {
			text, _ := io.ReadAll(flate.NewReader(bytes.NewReader(block))) // if it is cut short, its tables do not decode
			return bytes.Split(text, newline)
		})
	}
	return blocks, true
}

// decodeTable fills in all of a table but its name, which other goroutines are reading.
func decodeTable(line []byte, t *resolver.Table) bool {
	into := struct {
		*resolver.Table
		Database string `json:"database"`
		Schema   string `json:"schema"`
		Name     string `json:"name"`
	}{Table: t}
	return json.Unmarshal(line, &into) == nil
}

// uncachedCatalog returns a function that builds the catalog from its files. That gives nil if they no longer load.
func (l *loader) uncachedCatalog() func() *resolver.Catalog {
	again := *l
	again.Project = &Project{Config: l.Config, configDoc: l.configDoc}
	again.opts.CacheDir = ""
	again.faults = nil
	return func() *resolver.Catalog {
		if again.loadCatalog() != nil {
			return nil
		}
		return again.Catalog
	}
}

func (l *loader) fetchCatalog() bool {
	sections := bytes.SplitN(diskcache.Dir(l.opts.CacheDir).Get(l.catalogKey), newline, 3)
	var h catalogHeader
	if len(sections) < 3 || json.Unmarshal(sections[0], &h) != nil {
		return false
	}
	parts := strings.Split(string(sections[1]), "\x00")
	names := make([]resolver.Ref, len(parts)/3)
	for i := range names {
		names[i] = resolver.Ref{Database: parts[3*i], Schema: parts[3*i+1], Table: parts[3*i+2]}
	}
	blocks, ok := unpackBlocks(sections[2], h.BlockSizes)
	if !ok || len(blocks) != (len(names)+tablesPerBlock-1)/tablesPerBlock {
		return false
	}
	rebuilt := sync.OnceValue(l.uncachedCatalog())
	l.Catalog = resolver.LazyCatalog(names, func(i int, t *resolver.Table) {
		lines := blocks[i/tablesPerBlock]()
		if line := i % tablesPerBlock; line < len(lines) && decodeTable(lines[line], t) {
			return
		}
		// It is a miss after all. If the files no longer have the table, it stays one with unknown columns.
		if table := rebuilt().Table(names[i]); table != nil {
			line, _ := json.Marshal(table) // a table has nothing that cannot be encoded
			decodeTable(line, t)
		}
	})
	l.Dialect = h.Dialect
	l.DialectAssumed = h.DialectAssumed
	l.Database = h.Database
	l.Schema = h.Schema
	l.Collections = h.Collections
	l.CustomTypes = h.CustomTypes
	l.Warnings = append(l.Warnings, h.Warnings...)
	l.faults = append(l.faults, h.Faults...)
	l.doubtful = h.Doubtful
	l.Catalog.AddRoutines(h.Routines...)
	return true
}

// A policyEntry holds the policies of each file, and what came of compiling them against one catalog.
type policyEntry struct {
	Files [][]*evaluator.Policy
	// Catalog is that catalog's key, or empty if they must be checked again.
	Catalog                      string
	Warnings, Faults, GateFaults []*source.Error
}

// keyPolicies digests the policy files. It returns "" for ones that are not to be cached.
func (l *loader) keyPolicies(files []source.File, bigCatalog bool) string {
	size := 0
	for _, file := range files {
		size += len(file.Text)
	}
	// Even a few policies are slow to check against a big catalog.
	if l.opts.CacheDir == "" || size == 0 || size < cacheFrom && !bigCatalog {
		return ""
	}
	key := diskcache.NewKey("policies")
	if key == nil {
		return ""
	}
	for _, file := range files {
		key.Add(file.Path, file.Text)
	}
	return key.String()
}

func (l *loader) fetchPolicies(key string, files []source.File) *policyEntry {
	var entry policyEntry
	if key == "" || json.Unmarshal(diskcache.Dir(l.opts.CacheDir).Get(key), &entry) != nil || len(entry.Files) != len(files) {
		return nil
	}
	for i, policies := range entry.Files {
		policy.Attach(files[i], policies)
	}
	return &entry
}

func (l *loader) storePolicies(key string, entry *policyEntry) {
	if data, err := json.Marshal(entry); err == nil {
		diskcache.Dir(l.opts.CacheDir).Put(key, data)
	}
}
