package fix

import (
	"slices"
	"strings"
	"sync"

	"github.com/govlint/govlint/internal/sql/resolver"
	"github.com/govlint/govlint/internal/sql/syntax"
	"github.com/govlint/govlint/parser"
)

// A tree is one statement's syntax, with the way up from each node and what each name means.
type tree struct {
	*file
	index int
	// text is what the spans index.
	text    string
	dialect *syntax.Dialect
	facts   *resolver.Statement
	// group is set on the statement that is being fixed. It has what the others do before that.
	group *group
	// nodes has parents before their children.
	nodes  []syntax.Node
	parent map[syntax.Node]syntax.Node
	// items finds the select item that an expression is the whole of.
	items map[syntax.Node]*syntax.SelectItem
	// mentions has one entry for a column reference, and one for each column of a star.
	mentions map[syntax.Node][]*resolver.Mention
	// These say whether a star may stand for more than the resolver lists.
	hasOpaqueStar, followsAlter func() bool
}

func newTree(f *file, index int, statement parser.Statement, facts *resolver.Statement) *tree {
	unit := syntax.Unit(statement)
	t := &tree{
		file: f, index: index, text: unit.Source(), dialect: unit.Dialect(), facts: facts,
		parent: map[syntax.Node]syntax.Node{}, items: map[syntax.Node]*syntax.SelectItem{}, mentions: map[syntax.Node][]*resolver.Mention{},
	}
	bySpan := map[parser.Span][]*resolver.Mention{}
	for i := range facts.Mentions {
		m := &facts.Mentions[i]
		bySpan[m.Span] = append(bySpan[m.Span], m)
	}
	t.hasOpaqueStar = sync.OnceValue(t.findOpaqueStar)
	t.followsAlter = sync.OnceValue(t.findAlter)
	t.add(unit.Stmt())
	// A cursor's query stands in the tree again wherever it is looped over, and is resolved each time.
	visits := map[syntax.Node]int{}
	t.nodes = slices.DeleteFunc(t.nodes, func(n syntax.Node) bool {
		visits[n]++
		return visits[n] > 1
	})
	for _, n := range t.nodes {
		switch all := bySpan[parser.Span(n.Pos())]; n.(type) {
		case *syntax.ColumnRef:
			t.mentions[n] = all
		case *syntax.Star:
			t.mentions[n] = all[:len(all)/visits[n]]
		}
	}
	return t
}

func (t *tree) add(n syntax.Node) {
	t.nodes = append(t.nodes, n)
	list := itemsOf(n)
	for i := range list {
		t.items[list[i].Expr] = &list[i]
	}
	syntax.Walk(n, func(child syntax.Node) bool {
		if child != n {
			t.parent[child] = n
			t.add(child)
		}
		return child == n
	})
}

// itemsOf returns the select list of a SELECT, a RETURNING clause or a star's REPLACE.
func itemsOf(n syntax.Node) []syntax.SelectItem {
	switch n := n.(type) {
	case *syntax.Select:
		return n.Items
	case *syntax.Star:
		return n.Replace
	}
	if returning := returningOf(n); returning != nil {
		return returning.Items
	}
	return nil
}

func returningOf(n syntax.Node) *syntax.Returning {
	switch n := n.(type) {
	case *syntax.Insert:
		return n.Returning
	case *syntax.Update:
		return n.Returning
	case *syntax.Delete:
		return n.Returning
	case *syntax.Merge:
		return n.Returning
	}
	return nil
}

func (t *tree) source(span syntax.Span) string { return t.text[span.Start:span.End] }

// consumer returns what takes a block's rows: a CTE's query, a *Derived, a *Subquery, or nil for the statement itself.
func (t *tree) consumer(block syntax.Node) syntax.Node {
	for n := block; ; n = t.parent[n] {
		switch parent := t.parent[n].(type) {
		case *syntax.SetOp:
		case *syntax.Query:
			last := len(parent.Pipes) - 1
			if last < 0 && parent.Body != n || last >= 0 && parent.Pipes[last].Query != n {
				return n
			}
		case *syntax.Derived, *syntax.Subquery:
			return parent
		default:
			return nil
		}
	}
}

// outermost returns the highest set operation that a block is an arm of, or else the block.
func (t *tree) outermost(block syntax.Node) syntax.Node {
	top := block
	for n := block; ; n = t.parent[n] {
		switch parent := t.parent[n].(type) {
		case *syntax.SetOp:
			top = parent
		case *syntax.Query:
			if parent.Body != n {
				return top
			}
		default:
			return top
		}
	}
}

// arms returns the blocks of a set operation, or the block that n is.
func arms(n syntax.Node) []syntax.Node {
	switch n := n.(type) {
	case *syntax.Query:
		return arms(n.Body)
	case *syntax.SetOp:
		all := arms(n.First)
		for _, arm := range n.Arms {
			all = append(all, arms(arm.Body)...)
		}
		return all
	}
	return []syntax.Node{n}
}

func firstArm(n syntax.Node) syntax.Node {
	switch n := n.(type) {
	case *syntax.Query:
		return firstArm(n.Body)
	case *syntax.SetOp:
		return firstArm(n.First)
	}
	return n
}

// orderOf returns the ORDER BY keys that see a block's or a set operation's columns.
func (t *tree) orderOf(n syntax.Node) (keys []syntax.Expr) {
	for {
		q, ok := t.parent[n].(*syntax.Query)
		if !ok || q.Body != n {
			return keys
		}
		keys = append(keys, q.OrderBy...)
		n = q
	}
}

// setByName reports whether any set operation at the top of a query matches columns by name.
func setByName(n syntax.Node) bool {
	switch n := n.(type) {
	case *syntax.Query:
		return setByName(n.Body)
	case *syntax.SetOp:
		return setByName(n.First) || slices.ContainsFunc(n.Arms, func(arm syntax.SetArm) bool { return arm.ByName || setByName(arm.Body) })
	}
	return false
}

// A slot is one column of a block's result: an item, or a column of the star that the item is.
type slot struct {
	item   *syntax.SelectItem
	column *resolver.Mention
}

// slots returns a block's columns, and how many of the first have a known position.
func (t *tree) slots(block syntax.Node) (all []slot, placed int) {
	list, known := itemsOf(block), true
	for i := range list {
		star, ok := list[i].Expr.(*syntax.Star)
		if !ok {
			all = append(all, slot{item: &list[i]})
			known = known && len(list[i].Aliases) == 0
		} else {
			open := slices.ContainsFunc(t.mentions[star], func(m *resolver.Mention) bool { return m.Name == resolver.AnyColumn })
			known = known && !open && len(star.Replace) == 0
			for _, m := range t.mentions[star] {
				all = append(all, slot{&list[i], m})
			}
		}
		if known {
			placed = len(all)
		}
	}
	return all, placed
}

// key returns a slot's name in lower case, or "".
func (s slot) key() string {
	if s.column != nil {
		return bareName(s.column.Name)
	}
	if ref, ok := s.item.Expr.(*syntax.ColumnRef); ok && s.item.Alias.Key == "" {
		return ref.Name.Last().Key
	}
	return s.item.Alias.Key
}

func bareName(spelled string) string { return strings.ToLower(strings.Trim(spelled, "\"`[]")) }

// commentsIn returns the comments that start in a range.
func (t *tree) commentsIn(start, end int32) []syntax.Span {
	comments := t.comments()
	at := func(offset int32) int {
		i, _ := slices.BinarySearchFunc(comments, offset, func(c syntax.Span, offset int32) int { return int(c.Start - offset) })
		return i
	}
	return comments[at(start):at(end)]
}

// spelledLike writes a keyword in the letter case of the statement's first word.
func (t *tree) spelledLike(keyword string) string {
	if first := t.text[t.facts.Span.Start]; first >= 'a' && first <= 'z' {
		return strings.ToLower(keyword)
	}
	return keyword
}
