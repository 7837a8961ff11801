package crosscheck

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/govlint/govlint/internal/sql/syntax"
)

type kind uint8

const (
	table kind = 1 << iota
	column
	star // its name is its qualifier, or empty
)

// A mention is a table, column or star in an engine's tree.
type mention struct {
	name string // unqualified
	kind kind
	// cut is set when the engine may have shortened the name.
	cut bool
}

func (m mention) String() string {
	switch {
	case m.kind == table:
		return fmt.Sprintf("the table %q", m.name)
	case m.kind == column:
		return fmt.Sprintf("the column %q", m.name)
	case m.name == "":
		return "a star"
	}
	return fmt.Sprintf("a star over %q", m.name)
}

// names says, for each name in govlint's tree, what it stands for there.
type names map[string]kind

var spareNames = sync.Pool{New: func() any { return names{} }}

func namesIn(s syntax.Stmt) names {
	found := spareNames.Get().(names)
	syntax.Walk(s, found.visit)
	return found
}

func (n names) release() {
	const kept = 256 // clearing a big map would slow every later statement
	if len(n) <= kept {
		clear(n)
		spareNames.Put(n)
	}
}

func (n names) has(m mention) bool {
	if n[m.name]&m.kind != 0 { // most names are in lower case already
		return true
	}
	key := strings.ToLower(m.name)
	if n[key]&m.kind != 0 {
		return true
	}
	if m.cut {
		for name, k := range n {
			if k&m.kind != 0 && strings.HasPrefix(name, key) {
				return true
			}
		}
	}
	return false
}

func (n names) add(k kind, name syntax.Name) {
	if len(name) > 0 {
		n[name.Last().Key] |= k
	}
}

func (n names) addEach(k kind, list []syntax.Ident) {
	for _, id := range list {
		n[id.Key] |= k
	}
}

func (n names) assignments(list []syntax.Assignment) {
	for _, a := range list {
		for _, name := range a.Columns {
			n.add(column, name)
		}
	}
}

func (n names) visit(node syntax.Node) bool {
	switch x := node.(type) {
	case *syntax.ColumnRef:
		n.add(column, x.Name)
	case *syntax.TableName:
		n.add(table, x.Name)
	case *syntax.Star:
		n.add(star, x.Table)
		if x.Table == nil {
			n[""] |= star
		}
	case *syntax.Literal:
		if x.Kind == syntax.Word { // the engines take some keywords for columns
			n[x.Value] |= column
		}
	case *syntax.Call:
		if len(x.Args) == 1 && x.Filter == nil && x.Over == nil && x.OrderBy == nil && x.Within == nil {
			s, ok := x.Args[0].(*syntax.Star)
			return !ok || s.Table != nil || s.Of != nil // the star of count(*) must not stand in for another
		}
	case *syntax.Select:
		if x.Into != nil {
			n.add(table, x.Into.Table)
		}
	case *syntax.Insert:
		n.assignments(x.Set)
	case *syntax.Update:
		n.assignments(x.Set)
	case *syntax.Create:
		for _, name := range slices.Concat(x.Like, x.Parents, []syntax.Name{x.Name}) {
			n.add(table, name)
		}
	case *syntax.Routine:
		n.add(table, x.On)
	case *syntax.Assign:
		n.addEach(column, x.Names)
	}
	return true
}
