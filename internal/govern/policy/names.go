package policy

import (
	"strings"

	"github.com/govlint/govlint/internal/sql/resolver"
)

// Targeted reports whether the selector names its targets. If not, its tags or else its scope choose them.
func (s *Selector) Targeted() bool {
	return len(s.Tables)+len(s.Columns)+len(s.Collections)+len(s.TaxonomyTypes) > 0
}

// TableRef reads table, schema.table or database.schema.table.
func TableRef(name string) (resolver.Ref, bool) {
	p, ok := splitName(name, 1, 3)
	return resolver.Ref{Database: p[1], Schema: p[2], Table: p[3]}, ok
}

// ColumnRef reads a table's name followed by a column's.
func ColumnRef(name string) (resolver.Ref, bool) {
	p, ok := splitName(name, 2, 4)
	return resolver.Ref{Database: p[0], Schema: p[1], Table: p[2], Column: p[3]}, ok
}

// A FieldRef names a field of a struct or of JSON, in a column.
type FieldRef struct {
	resolver.Ref
	Field resolver.FieldPath
}

// FieldRefs returns each way to read a name as a column's followed by keys. Only a catalog can tell which is meant.
func FieldRefs(name string) []FieldRef {
	var parts []string
	for more := true; more; {
		var part string
		part, name, more = cutPart(name)
		if part == "" || part == resolver.AnyColumn {
			return nil
		}
		parts = append(parts, part)
	}
	var all []FieldRef
	for end := 2; end < len(parts) && end <= 4; end++ {
		parts[end-1] = strings.TrimSuffix(parts[end-1], "[]")
		column, _ := ColumnRef(Join(parts[:end]...))
		path, whole := resolver.ParseFieldPath(strings.Join(parts[end:], "."))
		if keys := path.Keys(); whole && len(keys) > 0 {
			all = append(all, FieldRef{column, resolver.FieldPath(strings.Join(keys, "."))})
		}
	}
	return all
}

// Join writes the parts of a name so that TableRef and ColumnRef read them back.
func Join(parts ...string) string {
	quoted := make([]string, len(parts))
	for i, part := range parts {
		switch {
		case !strings.ContainsAny(part, ".\"`[") && part == strings.TrimSpace(part):
			quoted[i] = part
		case !strings.Contains(part, `"`):
			quoted[i] = `"` + part + `"`
		case !strings.Contains(part, "`"):
			quoted[i] = "`" + part + "`"
		default:
			quoted[i] = "[" + part + "]"
		}
	}
	return strings.Join(quoted, ".")
}

// splitName cuts a name at its dots, and aligns the parts to the right. Quotes keep a part whole.
func splitName(name string, least, most int) (parts [4]string, ok bool) {
	n := 0
	for more := true; more; n++ {
		var part string
		part, name, more = cutPart(name)
		if part == "" || part == resolver.AnyColumn || n == most {
			return parts, false
		}
		parts = [4]string{parts[1], parts[2], parts[3], part}
	}
	return parts, n >= least
}

func cutPart(name string) (part, rest string, more bool) {
	for _, quotes := range [...]string{`""`, "``", "[]"} {
		if inner, ok := strings.CutPrefix(name, quotes[:1]); ok {
			part, rest, ok = strings.Cut(inner, quotes[1:])
			if !ok || rest != "" && rest[0] != '.' {
				return "", "", false
			}
			rest, more = strings.CutPrefix(rest, ".")
			return part, rest, more
		}
	}
	part, rest, more = strings.Cut(name, ".")
	return strings.TrimSpace(part), rest, more
}
