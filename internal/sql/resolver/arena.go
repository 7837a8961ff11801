package resolver

// An arena hands out lists that last until its reset, and then hands the same memory out again.
type arena[T any] struct{ block []T }

// list returns an empty list with room for n. Growing it further copies it.
func (a *arena[T]) list(n int) []T {
	if cap(a.block)-len(a.block) < n {
		a.block = make([]T, 0, max(n, min(2*cap(a.block)+16, 4096)))
	}
	start := len(a.block)
	a.block = a.block[:start+n]
	return a.block[start : start : start+n]
}

// extend is append that grows a list inside the arena.
func (a *arena[T]) extend(list, more []T) []T {
	if cap(list)-len(list) < len(more) {
		list = append(a.list(max(2*len(list), len(list)+len(more))), list...)
	}
	return append(list, more...)
}

// one returns a zero value.
func (a *arena[T]) one() *T { return &a.list(1)[:1][0] }

func (a *arena[T]) reset() {
	clear(a.block)
	a.block = a.block[:0]
}

// arenas hold what a SELECT block needs, for one simple statement.
type arenas struct {
	scopes    arena[scope]
	sources   arena[source]
	relations arena[relation]
	columns   arena[column]
}

func (a *arenas) reset() {
	a.scopes.reset()
	a.sources.reset()
	a.relations.reset()
	a.columns.reset()
}
