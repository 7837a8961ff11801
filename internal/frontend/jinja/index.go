package jinja

import (
	"slices"
	"sync"
)

// A hook on every model often finds its node with graph.nodes.values() | selectattr('name', 'equalto', ...),
// which would cost the square of the project's size. So the values of a large frozen dict are indexed.

// An indexedRows is a list of dicts that never changes, with an index for each attribute that has been searched.
// It is safe for concurrent use.
type indexedRows struct {
	items []Value
	// at has each item's position in the rows that these were selected from.
	at      []int
	indexes sync.Map // an attribute's name to a func() map[string]*rows
}

// where returns the rows whose attribute is a text. It returns nil if only comparing each could tell.
func (r *indexedRows) where(attribute, text string) *indexedRows {
	build, ok := r.indexes.Load(attribute)
	if !ok {
		build, _ = r.indexes.LoadOrStore(attribute, sync.OnceValue(func() map[string]*indexedRows { return r.index(attribute) }))
	}
	index := build.(func() map[string]*indexedRows)()
	if found := index[text]; found != nil || index == nil {
		return found
	}
	return &indexedRows{}
}

func (r *indexedRows) index(attribute string) map[string]*indexedRows {
	index := map[string]*indexedRows{}
	for i, item := range r.items {
		fields, _ := item.(*Dict)
		text, ok := fields.Field(attribute).(string)
		if !ok || mayHoldPlaceholder(text) {
			return nil
		}
		if index[text] == nil {
			index[text] = &indexedRows{}
		}
		index[text].items = append(index[text].items, item)
		index[text].at = append(index[text].at, i)
	}
	return index
}

// A rowReader is a pass over rows. One that selects from another uses that one up as it goes, as a generator would.
type rowReader struct {
	*indexedRows
	source *rowReader
	next   int // if there is no source
}

func (r *rowReader) position() int {
	if r.source == nil {
		return r.next
	}
	i, _ := slices.BinarySearch(r.at, r.source.position())
	return i
}

// skipPast moves past the row at i, or to the end if there is none.
func (r *rowReader) skipPast(i int) {
	switch {
	case r.source == nil:
		r.next = min(i+1, len(r.items))
	case i < len(r.at):
		r.source.skipPast(r.at[i])
	default:
		r.source.skipPast(len(r.source.items))
	}
}

func (r *rowReader) step(*State) (Value, bool) {
	i := r.position()
	r.skipPast(i)
	if i == len(r.items) {
		return nil, false
	}
	return r.items[i], true
}

// selectIndexed is selectattr for a test of equality with a text. It returns nil where there is no index to use.
func selectIndexed(v Value, a Args) *Iterator {
	var source *rowReader
	switch v := v.(type) {
	case *view:
		if v.part == valuesPart && v.dict != nil && v.dict.rows != nil {
			source = &rowReader{indexedRows: v.dict.rows}
		}
	case *Iterator:
		source = v.reader
	}
	attribute, _ := a.Get(0, "").(string)
	test, _ := a.Get(1, "").(string)
	text, isText := a.Get(2, "").(string)
	if source == nil || !isText || comparisonNamed(test) != "==" {
		return nil
	}
	if !isName(attribute) || isDigit(attribute[0]) || mayHoldPlaceholder(text) {
		return nil
	}
	selected := source.where(attribute, text)
	if selected == nil {
		return nil
	}
	reader := &rowReader{indexedRows: selected, source: source}
	return &Iterator{next: reader.step, reader: reader}
}
