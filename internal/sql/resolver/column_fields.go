package resolver

import (
	"iter"
	"slices"
	"strings"
)

// NestFields turns each column that is named as a path, such as profile.allergies, into a field of the
// column that the path starts at. That one must be able to have fields. With open, it need not be listed.
func NestFields(columns []Column, open bool) []Column {
	if !slices.ContainsFunc(columns, func(c Column) bool { return strings.Contains(c.Name, ".") }) {
		return columns
	}
	var kept, fields []Column
	for _, c := range columns {
		root, _, isPath := SplitField(c.Name)
		i := columnIndex(columns, root)
		if isPath && len(c.Origins) == 0 && (i >= 0 && MayHaveFields(columns[i].Type) || i < 0 && open && c.Type == "") {
			fields = append(fields, c)
		} else {
			kept = append(kept, c)
		}
	}
	for _, field := range fields {
		root, path, _ := SplitField(field.Name)
		i := columnIndex(kept, root)
		if i < 0 {
			i = len(kept)
			kept = append(kept, Column{Name: root, Declared: field.Declared})
		}
		field.Name = string(path)
		field.Declared = false
		kept[i].Fields = append(slices.Clip(kept[i].Fields), field)
	}
	return kept
}

// SplitField splits profile.allergies into a column and the keys of a field. The result is false for any other name.
func SplitField(name string) (column string, field FieldPath, ok bool) {
	column, rest, _ := strings.Cut(name, ".")
	path, whole := ParseFieldPath(rest)
	field = FieldPath(strings.Join(path.Keys(), "."))
	return strings.TrimSuffix(column, "[]"), field, whole && column != "" && field != ""
}

// MayHaveFields reports whether a type is not known to be that of one plain value.
func MayHaveFields(kind string) bool {
	kind = strings.ToLower(kind)
	for word := range strings.FieldsSeq("struct record row json variant object super map array hstore [] user-defined") {
		if strings.Contains(kind, word) {
			return true
		}
	}
	return kind == ""
}

// ColumnsAndFields yields each column, and after it each of its listed fields, under a name such as profile.allergies.
func (t *Table) ColumnsAndFields() iter.Seq[Column] {
	return func(yield func(Column) bool) {
		for _, c := range t.Columns {
			if !yield(c) {
				return
			}
			for _, field := range c.Fields {
				field.Name = c.Name + "." + field.Name
				if !yield(field) {
					return
				}
			}
		}
	}
}

// ColumnOrField finds what ColumnsAndFields yields under a name, in any letter case. It returns nil if there is nothing.
func (t *Table) ColumnOrField(name string) *Column {
	if c := t.Column(name); c != nil {
		return c
	}
	root, path, _ := SplitField(name)
	if c := t.Column(root); c != nil {
		if i := columnIndex(c.Fields, string(path)); i >= 0 {
			return &c.Fields[i]
		}
	}
	return nil
}

// MergeFields returns the fields of a column with the classes and tags of others, where they have none.
func MergeFields(fields, others []Column) []Column {
	if len(others) == 0 {
		return fields
	}
	fields = slices.Clone(fields)
	for _, other := range others {
		i := columnIndex(fields, other.Name)
		if i < 0 {
			fields = append(fields, other)
			continue
		}
		if fields[i].Class == "" {
			fields[i].Class = other.Class
		}
		fields[i].Tags = slices.Concat(fields[i].Tags, other.Tags)
	}
	return fields
}

// IsAccepted reports whether the column, or a field of it, has its class only by a guess that was accepted with others.
func (c *Column) IsAccepted(field FieldPath) bool {
	if field == "" {
		return c.Accepted && len(c.Tags) == 0
	}
	return slices.ContainsFunc(c.Fields, func(f Column) bool { return f.Name == string(field) && f.IsAccepted("") })
}
