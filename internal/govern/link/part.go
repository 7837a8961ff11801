package link

import (
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/govlint/govlint/internal/sql/resolver"
)

// A Part is the files of an Index that are to be linked for a check of a few.
//
// It has all that is downstream of those few, since only there can an edit change anything. What they need upstream is a
// forecast. So the tables of the other files are there as stand-ins, and a run that uses one must be made again with more.
type Part struct {
	index *Index
	// Files says which of the index's files are in the part.
	Files []bool
	// writers and users file the index's files by key.
	writers, users map[string][]int
	// needed has the keys whose writers are all in the part.
	needed map[string]bool

	// listsCount is as for CountLists.
	listsCount atomic.Bool
	mu         sync.Mutex
	missed     map[string]bool
}

// Part returns the part for some files that are to be checked, or may have changed. Their present texts are given by path.
func (x *Index) Part(texts map[string]string) *Part {
	p := &Part{index: x, Files: make([]bool, len(x.Files)), writers: map[string][]int{}, users: map[string][]int{}, needed: map[string]bool{}}
	for i := range x.Files {
		for _, t := range x.Files[i].Writes {
			key := keyOf(t.Table)
			p.writers[key] = append(p.writers[key], i)
		}
		for _, key := range x.Files[i].Uses {
			p.users[key] = append(p.users[key], i)
		}
	}
	wanted := slices.Clone(x.Pinned)
	var roots []int
	for path, text := range texts {
		i, _ := x.Find(path)
		roots = append(roots, i)
		wanted = append(wanted, p.newWords(&x.Files[i], text)...)
	}
	reached := p.addDownstream(roots)
	for i := range x.Files {
		f := &x.Files[i]
		isJudged := p.Files[i] || hasWord(f.Words, reached)
		if isJudged {
			wanted = f.appendNeeds(wanted)
		}
	}
	p.need(wanted)
	return p
}

// newWords returns the keys of written tables that a file has gained.
func (p *Part) newWords(f *Footprint, text string) (keys []string) {
	had := strings.Fields(f.Words)
	for word := range words(text) {
		if _, isOld := slices.BinarySearch(had, string(word)); !isOld && p.writers[string(word)] != nil {
			keys = append(keys, string(word))
		}
	}
	return keys
}

func hasWord(list string, among map[string]bool) bool {
	for word := range strings.FieldsSeq(list) {
		if among[word] {
			return true
		}
	}
	return false
}

// appendNeeds appends the keys that resolving a file is likely to look up.
func (f *Footprint) appendNeeds(keys []string) []string {
	if len(f.Writes) == 0 {
		keys = slices.AppendSeq(keys, strings.FieldsSeq(f.Words))
	}
	return append(f.appendWrites(keys), f.Uses...)
}

func (f *Footprint) appendWrites(keys []string) []string {
	for _, t := range f.Writes {
		keys = append(keys, keyOf(t.Table))
	}
	return keys
}

// addDownstream adds some files and all that draw on them, and returns the keys of what those write and define.
func (p *Part) addDownstream(files []int) map[string]bool {
	reached := map[string]bool{}
	var queue []string
	add := func(files []int) {
		for _, i := range files {
			if p.Files[i] {
				continue
			}
			p.Files[i] = true
			queue = p.index.Files[i].appendWrites(queue)
			for _, name := range p.index.Files[i].Defines {
				queue = append(queue, keyOf(name))
			}
		}
	}
	add(files)
	for ; len(queue) > 0; queue = queue[1:] {
		if key := queue[0]; !reached[key] {
			reached[key] = true
			queue = append(queue, p.index.Readers[key]...)
			add(p.users[key])
		}
	}
	return reached
}

// need adds the files that write some tables, and all that those draw on.
func (p *Part) need(keys []string) {
	for ; len(keys) > 0; keys = keys[1:] {
		if p.needed[keys[0]] {
			continue
		}
		p.needed[keys[0]] = true
		for _, i := range p.writers[keys[0]] {
			if !p.Files[i] {
				p.Files[i] = true
				keys = p.index.Files[i].appendNeeds(keys)
			}
		}
	}
}

// withStandIns returns a catalog with a stand-in for each table whose writers are not all in the part.
func (p *Part) withStandIns(base *resolver.Catalog) *resolver.Catalog {
	catalog := base
	onUse := p.noteUse
	added := map[resolver.Ref]bool{}
	for i := range p.index.Files {
		for _, written := range p.index.Files[i].Writes {
			if added[written.Ref] || p.needed[keyOf(written.Table)] {
				continue
			}
			if len(added) == 0 {
				catalog = base.Clone()
			}
			added[written.Ref] = true
			table := base.Table(written.Ref)
			if table == nil {
				table = &resolver.Table{Database: written.Database, Schema: written.Schema, Name: written.Table, Scripted: true}
			}
			catalog.Add(table.Omitted(onUse))
		}
	}
	return catalog
}

func (p *Part) noteUse(t *resolver.Table, byName bool) {
	if !byName && !p.listsCount.Load() {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.missed == nil {
		p.missed = map[string]bool{}
	}
	p.missed[keyOf(t.Name)] = true
}

// CountLists says whether a list of all tables is a use of the stand-ins in it. At first it is not: loading
// a project takes from such a list only names, the catalog's own marks, and origins that the index has pinned.
func (p *Part) CountLists(counts bool) { p.listsCount.Store(counts) }

// Missed reports whether a stand-in has been used.
func (p *Part) Missed() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return len(p.missed) > 0
}

// Widened returns a new part that also has the tables which were missed.
func (p *Part) Widened() *Part {
	p.mu.Lock()
	defer p.mu.Unlock()
	wider := &Part{index: p.index, Files: slices.Clone(p.Files), writers: p.writers, users: p.users, needed: maps.Clone(p.needed)}
	wider.need(slices.Collect(maps.Keys(p.missed)))
	return wider
}

// Holds reports whether the part's files still write the tables, and define the routines, that they did. If not, any other file may be affected.
func (p *Part) Holds(linked *Result) bool {
	for i := range p.index.Files {
		if !p.Files[i] {
			continue
		}
		before := &p.index.Files[i]
		now := linked.footprint(before.Path)
		if !slices.Equal(now.Writes, before.Writes) || !slices.Equal(now.Defines, before.Defines) {
			return false
		}
	}
	return true
}
