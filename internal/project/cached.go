package project

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"strings"
	"unicode/utf8"

	"github.com/govlint/govlint/internal/cache"
	"github.com/govlint/govlint/internal/catalogfile"
	"github.com/govlint/govlint/internal/policy"
	"github.com/govlint/govlint/internal/source"
	"github.com/govlint/govlint/parser"
	"github.com/govlint/govlint/resolve"
	"github.com/govlint/govlint/verdict"
)

// cacheFrom is the size in bytes from which a catalog, or a set of policies, is quicker to fetch than to parse.
const cacheFrom = 32 << 10

// A catalogHeader is the first line of a cached catalog. The next has the tables' names, and then
// each table has a line, so that a check decodes only the few that it reads.
type catalogHeader struct {
	Dialect          parser.Dialect
	DialectAssumed   bool
	Database, Schema string
	Collections      []verdict.Collection
	CustomTypes      []catalogfile.CustomType
	Warnings         []*source.Error
}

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
	if l.opts.CacheDir == "" || size < cacheFrom {
		return ""
	}
	key := cache.NewKey("catalog")
	if key == nil {
		return ""
	}
	key.Add(l.opts.Dialect, l.opts.Database, l.opts.Schema, l.Config.Dialect, l.Config.DefaultDatabase, l.Config.DefaultSchema, l.adapter)
	for i, name := range l.CatalogFiles {
		if len(l.opts.Catalog) > 0 {
			key.Add(name, l.opts.Catalog[i].Text)
		} else if key.AddFile(l.fsys, name) != nil {
			return ""
		}
	}
	return key.String()
}

func (l *loader) storeCatalog(files []source.File, warnings []*source.Error) {
	for _, file := range files {
		if !utf8.ValidString(file.Text) || strings.Contains(file.Text, "\x00") {
			return // JSON would change its names
		}
	}
	var buf bytes.Buffer
	out := json.NewEncoder(&buf)
	err := out.Encode(catalogHeader{l.Dialect, l.DialectAssumed, l.Database, l.Schema, l.Collections, l.CustomTypes, warnings})
	tables := l.Catalog.Tables()
	for _, t := range tables {
		name := t.Database + "\x00" + t.Schema + "\x00" + t.Name + "\x00"
		if strings.Contains(name, "\n") || strings.Count(name, "\x00") != 3 {
			return
		}
		buf.WriteString(name)
	}
	buf.WriteByte('\n')
	for i := 0; i < len(tables) && err == nil; i++ {
		err = out.Encode(tables[i])
	}
	if err == nil {
		cache.Dir(l.opts.CacheDir).Put(l.catalogKey, buf.Bytes())
	}
}

func (l *loader) fetchCatalog() bool {
	lines := bytes.Split(cache.Dir(l.opts.CacheDir).Get(l.catalogKey), []byte{'\n'})
	var h catalogHeader
	if len(lines) < 3 || json.Unmarshal(lines[0], &h) != nil {
		return false
	}
	parts, tables := strings.Split(string(lines[1]), "\x00"), lines[2:len(lines)-1]
	if len(parts) != 3*len(tables)+1 {
		return false
	}
	names := make([]resolve.Ref, len(tables))
	for i := range names {
		names[i] = resolve.Ref{Database: parts[3*i], Schema: parts[3*i+1], Table: parts[3*i+2]}
	}
	l.Catalog = resolve.LazyCatalog(names, func(i int, t *resolve.Table) {
		// Other goroutines read the table's name, so these fields shield it from being written again.
		into := struct {
			*resolve.Table
			Database string `json:"database"`
			Schema   string `json:"schema"`
			Name     string `json:"name"`
		}{Table: t}
		if err := json.Unmarshal(tables[i], &into); err != nil {
			// The entry passed its checksum. Going on would judge a table without its classes.
			panic(fmt.Sprintf("the cache in %s is damaged; delete it: %v", l.opts.CacheDir, err))
		}
	})
	l.Dialect, l.DialectAssumed, l.Database, l.Schema = h.Dialect, h.DialectAssumed, h.Database, h.Schema
	l.Collections, l.CustomTypes, l.Warnings = h.Collections, h.CustomTypes, append(l.Warnings, h.Warnings...)
	return true
}

// A policyEntry holds the policies of each file, and what came of compiling them against one catalog.
type policyEntry struct {
	Files [][]*verdict.Policy
	// Catalog is that catalog's key, or empty if they must be checked again.
	Catalog  string
	Warnings []*source.Error
}

// keyPolicies digests the policy files. It returns "" for ones that are not to be cached.
func (l *loader) keyPolicies() string {
	size := 0
	for _, file := range l.PolicyFiles {
		size += len(file.Text)
	}
	// Even a few policies are slow to check against a big catalog.
	if l.opts.CacheDir == "" || size == 0 || size < cacheFrom && l.catalogKey == "" {
		return ""
	}
	key := cache.NewKey("policies")
	if key == nil {
		return ""
	}
	for _, file := range l.PolicyFiles {
		key.Add(file.Path, file.Text)
	}
	return key.String()
}

func (l *loader) fetchPolicies(key string) *policyEntry {
	var entry policyEntry
	if key == "" || json.Unmarshal(cache.Dir(l.opts.CacheDir).Get(key), &entry) != nil || len(entry.Files) != len(l.PolicyFiles) {
		return nil
	}
	for i, policies := range entry.Files {
		policy.Attach(l.PolicyFiles[i], policies)
	}
	return &entry
}

func (l *loader) storePolicies(key string, entry *policyEntry) {
	if data, err := json.Marshal(entry); err == nil {
		cache.Dir(l.opts.CacheDir).Put(key, data)
	}
}
