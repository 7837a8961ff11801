package syntax

import "unsafe"

// A slab hands out nodes and lists from shared chunks, since one allocation
// for each would cost more than the parsing does.
type slab[T any] struct {
	chunk []T
	used  int // an index, since moving a slice would pay for a write barrier
	spent int // how many were in the chunks before this one
	stack []T // the lists being built, innermost last
}

func (s *slab[T]) grow(need int) {
	const chunkBytes = 4<<10 - 8 // less the allocator's header
	var zero T
	s.spent += s.used
	s.chunk = make([]T, max(min(len(s.chunk)*2+4, chunkBytes/int(unsafe.Sizeof(zero))), need))
	s.used = 0
}

// reuse takes back all that was handed out, and makes room for as much again in one chunk.
func (s *slab[T]) reuse() {
	if s.spent > 0 {
		s.chunk = make([]T, (s.spent+s.used)*3/2)
	} else {
		clear(s.chunk[:s.used])
	}
	s.used = 0
	s.spent = 0
}

// alloc returns a zero node.
func (s *slab[T]) alloc() *T {
	if s.used == len(s.chunk) {
		s.grow(1)
	}
	s.used++
	return &s.chunk[s.used-1]
}

// list returns n zero elements. Appending to them copies them.
func (s *slab[T]) list(n int) []T {
	if len(s.chunk)-s.used < n {
		s.grow(n)
	}
	s.used += n
	return s.chunk[s.used-n : s.used : s.used]
}

func (s *slab[T]) mark() int { return len(s.stack) }
func (s *slab[T]) push(v T)  { s.stack = append(s.stack, v) }

// take returns what was pushed since mark.
func (s *slab[T]) take(mark int) []T {
	if mark == len(s.stack) {
		return nil
	}
	list := s.list(len(s.stack) - mark)
	copy(list, s.stack[mark:])
	s.stack = s.stack[:mark]
	return list
}

// An arena holds the slabs of the common nodes. It serves several calls of
// Parse, but only arenaBytes of text: its chunks point at one another, so one
// kept for ever would keep every tree.
type arena struct {
	served   int
	exprs    slab[Expr]
	idents   slab[Ident]
	items    slab[SelectItem]
	tables   slab[Table]
	joins    slab[Join]
	whens    slab[When]
	literals slab[Literal]
	columns  slab[ColumnRef]
	ops      slab[Op]
	calls    slab[Call]
	casts    slab[Cast]
	names    slab[TableName]
	selects  slab[Select]
	queries  slab[Query]
	cteList  slab[CTE]
}

func (a *arena) reuse() {
	for _, s := range [...]interface{ reuse() }{
		&a.exprs, &a.idents, &a.items, &a.tables, &a.joins, &a.whens, &a.literals, &a.columns,
		&a.ops, &a.calls, &a.casts, &a.names, &a.selects, &a.queries, &a.cteList,
	} {
		s.reuse()
	}
}

const arenaBytes = 32 << 10
