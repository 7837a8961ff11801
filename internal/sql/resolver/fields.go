package resolver

import (
	"strings"

	"github.com/govlint/govlint/internal/sql/syntax"
)

// Types matter only where they decide which columns a result has. They are
// the catalog's own text, and a type that is not known is "".

// typeOf returns the type of v if it is a catalog column, or an element of one.
func (g *graph) typeOf(v value) string {
	const farthest = 32
	elements := 0
	for range farthest {
		n := &g.nodes[v]
		if n.effect == isColumn {
			kind := ""
			if c := n.table.Column(n.name); c != nil {
				kind = c.Type
			}
			for ; elements > 0 && elementType(kind) != ""; elements-- {
				kind = elementType(kind)
			}
			return kind
		}
		if n.effect == changes && (n.name == "unnest" || strings.HasPrefix(n.name, "explode") || strings.HasPrefix(n.name, "inline")) {
			elements++
		} else if n.effect != copies || n.form == putsField {
			break
		}
		in := g.edges[n.edges]
		if in.next != 0 {
			break
		}
		v = in.from
	}
	return ""
}

// typeArguments returns what stands in the brackets of a type that is one of the words.
func typeArguments(kind string, words ...string) string {
	kind = strings.TrimSpace(kind)
	open := strings.IndexAny(kind, "<(")
	if open < 0 || !ContainsName(words, strings.TrimSpace(kind[:open])) || !strings.ContainsAny(kind[len(kind)-1:], ">)") {
		return ""
	}
	return kind[open+1 : len(kind)-1]
}

func elementType(kind string) string {
	if element, ok := strings.CutSuffix(kind, "[]"); ok {
		return element
	}
	return typeArguments(kind, "array")
}

// fieldNames returns the names of a struct type's fields.
func fieldNames(kind string) []string {
	list := typeArguments(kind, "struct", "row")
	if strings.Contains(list, "'") {
		return nil // a comment may hold any bracket
	}
	var names []string
	for depth, start, i := 0, 0, 0; list != "" && i <= len(list); i++ {
		switch {
		case i == len(list) || list[i] == ',' && depth == 0:
			words := strings.FieldsFunc(list[start:i], func(c rune) bool { return c <= ' ' || c == ':' })
			if len(words) < 2 {
				return nil
			}
			names = append(names, strings.Trim(words[0], "`\""))
			start = i + 1
		case list[i] == '<' || list[i] == '(':
			depth++
		case list[i] == '>' || list[i] == ')':
			depth--
		}
	}
	return names
}

// knownFields returns a column for each field of v, or nil if the catalog does not list them.
// The last is spare, for the fields that were added since.
func (g *graph) knownFields(v value, at syntax.Span) []column {
	names := fieldNames(g.typeOf(v))
	if names == nil {
		return nil
	}
	rest := g.membersOf(v, at)
	rest.spare = true
	columns := make([]column, len(names), len(names)+1)
	for i, name := range names {
		columns[i] = column{name: identOf(name), item: at, value: g.namedField(v, syntax.Name{identOf(name)}, at), anyCase: true}
	}
	return append(columns, rest)
}

// allFields returns what a star takes from the struct v.
func (r *resolver) allFields(v value, at syntax.Span) []column {
	if columns := r.recordOf(v); columns != nil {
		return columns
	}
	if columns := r.knownFields(v, at); columns != nil {
		return columns
	}
	return []column{r.membersOf(v, at)}
}

// fieldsOf returns unlisted columns, each of which is some part of v.
func (g *graph) fieldsOf(v value, at syntax.Span) column {
	return column{name: anyName, item: at, unlisted: true, value: g.wrap(v, function("field", changes, at))}
}

// spareFieldsOf is fieldsOf for a value that may have no fields.
func (g *graph) spareFieldsOf(v value, at syntax.Span) column {
	c := g.fieldsOf(v, at)
	c.spare = true
	return c
}

// isScalar reports whether the catalog shows v to be one plain value.
func (g *graph) isScalar(v value) bool {
	kind := g.typeOf(v)
	return kind != "" && !strings.EqualFold(kind, "array") && typeArguments(kind, "struct", "row", "map") == "" && !strings.EqualFold(kind, "map")
}
