package jinja

import (
	"slices"
	"sync"
)

// A hook on every model often finds its node with graph.nodes.values() | selectattr('name', 'equalto', ...),
// which would cost the square of the project's size. So the values of a large frozen dict are indexed.

// rows are values that never change. They are safe for concurrent use.
type rows struct {
	items []Value
	// at has each item's position in the rows that these were selected from.
	at      []int
	indexes sync.Map // an attribute's name to a func() map[string]*rows
}

// where returns the rows whose attribute is a text. It returns nil if only comparing each could tell.
func (r *rows) where(attribute, text string) *rows {
	build, ok := r.indexes.Load(attribute)
	if !ok {
		build, _ = r.indexes.LoadOrStore(attribute, sync.OnceValue(func() map[string]*rows { return r.index(attribute) }))
	}
	index := build.(func() map[string]*rows)()
	if found := index[text]; found != nil || index == nil {
		return found
	}
	return &rows{}
}

func (r *rows) index(attribute string) map[string]*rows {
	index := map[string]*rows{}
	for i, item := range r.items {
		fields, _ := item.(*Dict)
		text, ok := fields.Field(attribute).(string)
		if !ok || mayHoldPlaceholder(text) {
			return nil
		}
		if index[text] == nil {
			index[text] = &rows{}
		}
		index[text].items = append(index[text].items, item)
		index[text].at = append(index[text].at, i)
	}
	return index
}

// A rowReader is a pass over rows. One that selects from another uses that one up as it goes, as a generator would.
type rowReader struct {
	*rows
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

// pass moves past the row at i, or to the end if there is none.
func (r *rowReader) pass(i int) {
	switch {
	case r.source == nil:
		r.next = min(i+1, len(r.items))
	case i < len(r.at):
		r.source.pass(r.at[i])
	default:
		r.source.pass(len(r.source.items))
	}
}

func (r *rowReader) step(*State) (Value, bool) {
	i := r.position()
	r.pass(i)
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
			source = &rowReader{rows: v.dict.rows}
		}
	case *Iterator:
		source = v.reader
	}
	attribute, _ := a.Get(0, "").(string)
	test, _ := a.Get(1, "").(string)
	text, isText := a.Get(2, "").(string)
	if source == nil || !isText || comparisonNamed(test) != "==" || !isName(attribute) || isDigit(attribute[0]) || mayHoldPlaceholder(text) {
		return nil
	}
	selected := source.where(attribute, text)
	if selected == nil {
		return nil
	}
	reader := &rowReader{rows: selected, source: source}
	return &Iterator{next: reader.step, reader: reader}
}
