package fix

import (
	"slices"

	"github.com/govlint/govlint/internal/sql/syntax"
	"github.com/govlint/govlint/parser"
)

// A script knows which statements of a file bear on each other, so that a trial need not resolve them all.
// Statements are in one group if a table that the file makes or alters links them.
type script struct {
	// leader is a forest over the statements. Its last node leads those that may bear on any: USE, variables, blocks.
	leader []int
	// changes is set for a statement that can alter what a later one means.
	changes []bool
	// members and changers list each group's statements, and those of them that change something.
	members, changers map[int][]int
}

func newScript(statements []parser.Statement) *script {
	n := len(statements)
	s := &script{leader: make([]int, n+1), changes: make([]bool, n), members: map[int][]int{}, changers: map[int][]int{}}
	for i := range s.leader {
		s.leader[i] = i
	}
	names := make([][]string, n)
	definer := map[string]int{}
	for i, statement := range statements {
		e := effectsOf(syntax.Unit(statement).Stmt())
		names[i] = append(e.named, e.defined...)
		s.changes[i] = e.global || e.writes || len(e.defined) > 0
		for _, name := range e.defined {
			definer[name] = i
		}
		if e.global {
			s.join(i, n)
		}
	}
	for i := range statements {
		for _, name := range names[i] {
			if other, ok := definer[name]; ok {
				s.join(i, other)
			}
		}
	}
	for i := range statements {
		group := s.group(i)
		s.members[group] = append(s.members[group], i)
		if s.changes[i] {
			s.changers[group] = append(s.changers[group], i)
		}
	}
	return s
}

func (s *script) group(i int) int {
	for s.leader[i] != i {
		s.leader[i] = s.leader[s.leader[i]]
		i = s.leader[i]
	}
	return i
}

func (s *script) join(a, b int) {
	a = s.group(a)
	b = s.group(b)
	s.leader[min(a, b)] = max(a, b)
}

// around returns, in order, the earlier statements that bear on one, and the later ones that it bears on.
func (s *script) around(index int) (earlier, later []int) {
	group, global := s.group(index), len(s.changes)
	needed := s.changers[group]
	if s.changes[index] {
		needed = s.members[group]
	}
	if group != global {
		needed = slices.Concat(needed, s.changers[global])
		slices.Sort(needed)
	}
	at, found := slices.BinarySearch(needed, index)
	switch {
	case !found:
	case group != global:
		later = needed[at+1:]
	default:
		for i := index + 1; i < global; i++ {
			later = append(later, i)
		}
	}
	return needed[:at], later
}

// effects is what a statement has to do with others. Tables go by their bare names, in lower case.
type effects struct {
	named, defined []string
	writes, global bool
}

func effectsOf(root syntax.Stmt) (e effects) {
	add := func(list *[]string, names ...syntax.Name) {
		for _, name := range names {
			if len(name) > 0 {
				*list = append(*list, name.Last().Key)
			}
		}
	}
	into := func(into *syntax.Into) {
		if into != nil {
			add(&e.defined, into.Table)
			e.global = e.global || len(into.Variables) > 0
		}
	}
	syntax.Walk(root, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.TableName:
			add(&e.named, n.Name)
		case *syntax.Select:
			into(n.Into)
			e.global = e.global || slices.ContainsFunc(n.Items, func(item syntax.SelectItem) bool { return item.Assign != nil })
		case *syntax.Create:
			add(&e.defined, n.Name)
			add(&e.named, slices.Concat(n.Like, n.Parents, []syntax.Name{n.Clone})...)
		case *syntax.Drop:
			add(&e.defined, n.Names...)
		case *syntax.Insert, *syntax.Update, *syntax.Delete, *syntax.Merge, *syntax.MultiInsert:
			e.writes = true
			if returning := returningOf(n); returning != nil {
				into(returning.Into)
			}
		case *syntax.Query, *syntax.Harmless, *syntax.Comment, *syntax.Load, *syntax.Opaque:
		case syntax.Stmt:
			e.global = true
		}
		return true
	})
	return e
}
