package syntax

// A slab hands out nodes and lists from shared chunks, since one allocation
// for each would cost more than the parsing does.
type slab[T any] struct {
	free  []T
	stack []T // the lists being built, innermost last
	chunk int
}

func (s *slab[T]) grow(need int) {
	s.chunk = min(s.chunk*2+4, 128)
	s.free = make([]T, max(s.chunk, need))
}

// alloc returns a zero node.
func (s *slab[T]) alloc() *T {
	if len(s.free) == 0 {
		s.grow(1)
	}
	node := &s.free[0]
	s.free = s.free[1:]
	return node
}

// list returns n zero elements. Appending to them copies them.
func (s *slab[T]) list(n int) []T {
	if len(s.free) < n {
		s.grow(n)
	}
	list := s.free[:n:n]
	s.free = s.free[n:]
	return list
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
}

const arenaBytes = 64 << 10
