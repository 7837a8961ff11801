package reader

import (
	"cmp"
	"math/big"
	"slices"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/frontend/jinja"
)

// An Entry is a YAML mapping that knows where it is. The zero Entry is empty.
type Entry struct {
	*jinja.Dict
	doc *document
	// original is the mapping in the file, if this is a changed copy.
	original *jinja.Dict
}

type document struct {
	file      *source.File
	nameSpans map[*jinja.Dict]source.Span // of each mapping that has a name
}

// Text returns a scalar as text, and "" for anything else.
func (e Entry) Text(key string) string {
	switch v := e.Field(key).(type) {
	case string:
		return v
	case int, *big.Int, float64, bool, *jinja.Object, *jinja.Unknown:
		return jinja.Str(v)
	}
	return ""
}

// Map returns a nested mapping.
func (e Entry) Map(key string) Entry {
	d, _ := e.Field(key).(*jinja.Dict)
	return Entry{Dict: d, doc: e.doc}
}

// List returns the mappings in a list.
func (e Entry) List(key string) []Entry {
	items := Items(e.Field(key))
	entries := slices.Grow([]Entry(nil), len(items))
	for _, item := range items {
		if d, ok := item.(*jinja.Dict); ok {
			entries = append(entries, Entry{Dict: d, doc: e.doc})
		}
	}
	return entries
}

// Place returns where the mapping's name is written.
func (e Entry) Place() source.Range {
	if e.doc == nil {
		return source.Range{}
	}
	return source.Range{File: e.doc.file, Span: e.doc.nameSpans[cmp.Or(e.original, e.Dict)]}
}

// With returns the entry with another value for one key.
func (e Entry) With(key string, v jinja.Value) Entry {
	if e.Field(key) == v {
		return e
	}
	changed := e.Clone()
	changed.Set(key, v)
	return Entry{Dict: changed, doc: e.doc, original: cmp.Or(e.original, e.Dict)}
}

// Items reads a setting that may be one value or a list of them.
func Items(v jinja.Value) []jinja.Value {
	if l, ok := v.(*jinja.List); ok {
		return l.Items
	}
	if v == nil || !jinja.Defined(v) {
		return nil
	}
	return []jinja.Value{v}
}

// Texts is Items, as text.
func Texts(v jinja.Value) []string {
	var texts []string
	for _, item := range Items(v) {
		texts = append(texts, jinja.Str(item))
	}
	return texts
}
