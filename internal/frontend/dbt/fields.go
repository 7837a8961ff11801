package dbt

import (
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/sql/resolver"
)

// A FieldMark is what YAML says of one field of a column.
type FieldMark struct {
	Path resolver.FieldPath
	Marked
}

// fieldOf returns the keys by which a name in YAML leads into a column. They are empty if it
// is the column's own name, or if only the whole column is sure to hold what it means.
func fieldOf(name string, c *Column) resolver.FieldPath {
	root := rootOf(name)
	if isPattern(name) || !strings.EqualFold(root, c.Name) {
		return ""
	}
	_, rest := cutQuoted(name)
	path, _ := resolver.ParseFieldPath(strings.TrimPrefix(rest, root))
	if strings.Contains(string(path), resolver.AnyMember) {
		return ""
	}
	return resolver.FieldPath(strings.Join(path.Keys(), "."))
}

// markField gives marks to a field. Those that say who is shown the column hold for all of it.
func (c *Column) markField(path resolver.FieldPath, marks Marked) {
	c.Masked = c.Masked || marks.Masked
	c.Published = c.Published || marks.Published
	if marks.any() && c.MarkAt.File == nil {
		c.MarkAt = marks.MarkAt
	}
	if !marks.any() && !marks.Cleared {
		return
	}
	i := slices.IndexFunc(c.Fields, func(f FieldMark) bool { return f.Path == path })
	if i < 0 {
		i = len(c.Fields)
		c.Fields = append(c.Fields, FieldMark{Path: path})
	}
	c.Fields[i].merge(marks)
}

// Sensitive reports whether a mark asks for the protection of the column, or of one of its fields.
func (c *Column) Sensitive() bool {
	return c.Marked.Sensitive() || slices.ContainsFunc(c.Fields, FieldMark.Sensitive)
}

func (p Publishing) fields(n *Node, c *Column) []resolver.Column {
	var fields []resolver.Column
	for _, field := range c.Fields {
		keys := field.Path.Keys()
		class := p.class(n, &Column{Name: keys[len(keys)-1], Marked: field.Marked})
		fields = append(fields, resolver.Column{Name: string(field.Path), Class: class, Tags: field.Tags})
	}
	return fields
}
