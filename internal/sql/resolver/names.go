package resolver

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/govlint/govlint/internal/sql/syntax"
)

// Where the engine may give a name to something other than what it seems to mean, both are read.

// matchNameless gathers the computed columns that have no alias. Engines name them in ways of their own.
func (r *resolver) matchNameless(m *match, rel *relation) {
	if rel == nil {
		return
	}
	r.spend(len(rel.columns))
	for i := range rel.columns {
		if c := &rel.columns[i]; c.nameless {
			r.admit(m, c.value, false)
		}
	}
}

// madeByEngine reports whether a name looks like one for a column without an alias: "count(*)", _col0.
func madeByEngine(name syntax.Ident) bool { return engineNames().MatchString(name.Key) }

var engineNames = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^_c(ol)?\d+$|[(+*/|:\[]|^case |^timezone$`) })

// columnBehind returns the column that takes the place of a keyword such as current_date, if one surely does.
func (r *resolver) columnBehind(sc *scope, word string, at syntax.Span) (value, bool) {
	if !r.naming.ColumnsBeatWords || word != "all" && !strings.HasPrefix(word, "current_") && !strings.HasPrefix(word, "local") {
		return constant, false
	}
	var m match
	for s := sc; s != nil && !m.found; s = s.parent {
		r.matchListedIn(&m, s.sources, identOf(word))
	}
	if !m.found {
		return constant, false
	}
	return r.wrap(m.value, node{effect: copies, name: word, span: at, hop: HopName, shown: true, mention: true}), true
}

// seeingAliases resolves a part of FROM in which the dialect may let the select list's aliases be named.
func (r *resolver) seeingAliases(resolve func()) {
	around := r.joinItems
	if r.naming.AliasesInJoins {
		r.joinItems = r.items
	}
	resolve()
	r.joinItems = around
}

// matchJoinAlias looks for a name in FROM among the aliases of the select list, which is not resolved yet.
func (r *resolver) matchJoinAlias(m *match, sc *scope, name syntax.Ident) {
	items := r.joinItems
	r.spend(len(items))
	i := slices.IndexFunc(items, func(item syntax.SelectItem) bool { return item.Alias.Key == name.Key })
	if i < 0 {
		return
	}
	problems := len(r.out.Problems)
	r.joinItems = nil
	r.admit(m, r.expr(sc, items[i].Expr), false)
	r.joinItems = items
	r.out.Problems = r.out.Problems[:problems] // the select list reports its own
}

// seesResultOnly reports whether e has no part that may look at the rows behind the result:
// a subquery, a window, a clause of an aggregate, or a function that may be an aggregate.
func (r *resolver) seesResultOnly(e syntax.Expr) bool {
	plain := true
	syntax.Walk(e, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Subquery:
			plain = false
		case *syntax.Call:
			key := n.Name[0].Key
			f := functionNamed(key)
			plain = plain && len(n.Name) == 1 && f.known && !f.gathers && !r.functions[key] && isBare(n)
		}
		return plain
	})
	return plain
}

// groupsByAliasedName reports whether a column that has the name of an alias may be a key of the groups.
func groupsByAliasedName(s *syntax.Select) bool {
	aliases := map[string]bool{}
	for i := range s.Items {
		aliases[s.Items[i].Alias.Key] = true
	}
	var isKey func(syntax.Expr) bool
	isKey = func(e syntax.Expr) bool {
		switch e := e.(type) {
		case *syntax.ColumnRef:
			return aliases[e.Name.Last().Key]
		case *syntax.Op:
			return (e.Op == syntax.OpList || e.Op == syntax.OpTuple) && slices.ContainsFunc(e.Args, isKey)
		case *syntax.Star, *syntax.Position:
			return true
		}
		return false
	}
	return slices.ContainsFunc(s.GroupBy, isKey) || slices.ContainsFunc(s.Items, func(item syntax.SelectItem) bool { return isKey(item.Expr) })
}

// refuseCaseDuplicates reports a name that picks columns by its letters alone, if a table has two that differ only in case.
func (r *resolver) refuseCaseDuplicates(sources []source, name syntax.Ident) {
	for i := range sources {
		if sources[i].table != nil {
			continue
		}
		var first *column
		sources[i].rel.named(name.Key, func(c *column) {
			if first == nil {
				first = c
			} else if !r.sameName(first.name, c.name) {
				r.problem(Unresolved, name.Span, fmt.Sprintf("two columns differ from %q at most in letter case", name.Name), "Give one of them another name.")
			}
		})
	}
}

// numberDuplicates renames each later column of a name: id, id_1, id_2.
func (r *resolver) numberDuplicates(rel *relation) *relation {
	r.spend(len(rel.columns))
	taken := make(map[string]int, len(rel.columns))
	numbered := rel
	for i, c := range rel.columns {
		name := c.name
		for !c.unlisted && !c.nameless && taken[name.Key] > 0 {
			n := taken[name.Key]
			taken[name.Key]++
			name = identOf(name.Name + "_" + strconv.Itoa(n))
		}
		taken[name.Key]++
		if name != c.name {
			if numbered == rel {
				numbered = &relation{columns: slices.Clone(rel.columns)}
			}
			numbered.columns[i].name = name
		}
	}
	return numbered
}

// sameButForASCIICase reports whether every engine that ignores case takes two spellings for one.
func sameButForASCIICase(a, b string) bool {
	if len(a) != len(b) {
		return false
	}
	for i := range len(a) {
		if a[i] != b[i] && max(a[i], b[i]) >= utf8.RuneSelf {
			return false
		}
	}
	return true
}

// isLookalike reports whether a function's name only looks like another, once it is folded and joined
// with dots: it has a dot inside a part, or a letter that folds to an ASCII one.
func isLookalike(name syntax.Name) bool {
	for i := range name {
		for _, c := range name[i].Name {
			if c == '.' || c == '\u017f' || c == '\u0130' || c == '\u212a' {
				return true
			}
		}
	}
	return false
}
