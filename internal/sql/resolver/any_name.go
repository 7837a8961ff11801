package resolver

import (
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/sql/syntax"
)

// AnyName is the word that stands for a part of a name which only a real run has.
// In the name of a database or a schema, it matches any text.
const AnyName = "govlint_any"

// shownAnyName takes its place in the name of a table that is reported.
const shownAnyName = "{?}"

// HasAnyName reports whether a part of a name is not known.
func HasAnyName(name string) bool {
	return strings.Contains(name, AnyName) || strings.Contains(name, shownAnyName)
}

// ShowAnyName spells the unknown parts of a name as a report does.
func ShowAnyName(name string) string { return strings.ReplaceAll(name, AnyName, shownAnyName) }

// MayBe reports whether a name with parts that are not known may be another, in any letter case.
func MayBe(pattern, name string) bool {
	pattern = strings.ReplaceAll(pattern, shownAnyName, AnyName)
	parts := strings.Split(strings.ToLower(pattern), AnyName)
	rest, ok := strings.CutPrefix(strings.ToLower(name), parts[0])
	if !ok || len(parts) == 1 {
		return ok && rest == ""
	}
	for _, part := range parts[1 : len(parts)-1] {
		if _, rest, ok = strings.Cut(rest, part); !ok {
			return false
		}
	}
	return strings.HasSuffix(rest, parts[len(parts)-1])
}

// eitherMayBe is MayBe for two names, of which either or neither may have unknown parts.
func eitherMayBe(a, b string) bool {
	return strings.Contains(a, AnyName) && MayBe(a, b) || strings.Contains(b, AnyName) && MayBe(b, a)
}

// withoutAnyName returns a name as it is reported. A database or schema that is not known is left empty, which matches any.
func (r Ref) withoutAnyName() Ref {
	if strings.Contains(r.Database, AnyName) {
		r.Database = ""
	}
	if strings.Contains(r.Schema, AnyName) {
		r.Schema = ""
	}
	r.Table = ShowAnyName(r.Table)
	return r
}

// tablesInAnySchema returns the tables that a name may mean, if there are several because its database or schema is not known.
func (r *resolver) tablesInAnySchema(name syntax.Name) []*Table {
	found := r.candidates(name)
	if len(found) < 2 {
		return nil
	}
	ref := r.path.complete(written(name))
	if strings.Contains(ref.Database, AnyName) || strings.Contains(ref.Schema, AnyName) {
		return found
	}
	// Several projects' sources and models may share a name. SQL that is to be run must still say which it means.
	if !r.wantEffects && slices.ContainsFunc(found, func(t *Table) bool { return t.Model || t.Open() }) {
		return slices.Concat(found, r.catalog.ScriptedLike(written(name)))
	}
	return nil
}
