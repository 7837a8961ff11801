package audit

// A recent is a map that forgets what has not been used for long, so that its size is bounded.
// It keeps two generations, and drops the older when the newer is full.
type recent[K comparable, V any] struct {
	// budget is the most weight that one generation holds.
	budget, weight int
	newer, older   map[K]weighed[V]
	// forgotten counts the entries that were dropped.
	forgotten int
}

type weighed[V any] struct {
	value  V
	weight int
}

func (r *recent[K, V]) get(key K) (V, bool) {
	if entry, ok := r.newer[key]; ok {
		return entry.value, true
	}
	entry, ok := r.older[key]
	if ok {
		r.put(key, entry.value, entry.weight)
	}
	return entry.value, ok
}

func (r *recent[K, V]) put(key K, value V, weight int) {
	r.remove(key)
	if r.newer == nil || r.weight+weight > r.budget {
		r.forgotten += len(r.older)
		r.older = r.newer
		r.newer = map[K]weighed[V]{}
		r.weight = 0
	}
	r.newer[key] = weighed[V]{value, weight}
	r.weight += weight
}

func (r *recent[K, V]) remove(key K) {
	r.weight -= r.newer[key].weight
	delete(r.newer, key)
	delete(r.older, key)
}

func (r *recent[K, V]) clear() {
	*r = recent[K, V]{budget: r.budget}
}
