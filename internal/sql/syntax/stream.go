package syntax

// A Stream is a parsed text that does not hold the trees of its plain INSERTs, which are nearly all
// of a dump. It parses them again whenever it is read. Any other statement has the same tree each time.
type Stream struct {
	dialect  *Dialect
	src, low string
	held     []Unit
	// places has the index of each held statement among all, and count is how many there are in all.
	places []int
	count  int
	last   Unit
}

// NewStream parses a text.
func NewStream(d *Dialect, src string) *Stream {
	s := &Stream{dialect: d, src: src}
	if len(src) > MaxFileBytes {
		s.add(Parse(d, src)[0]) // which refuses it
		return s
	}
	s.low = lowerASCII(src)
	s.parse(func(u Unit) bool {
		s.add(u)
		return true
	})
	return s
}

func (s *Stream) add(u Unit) {
	if !isPlainInsert(u.stmt) {
		s.held = append(s.held, u)
		s.places = append(s.places, s.count)
	}
	s.count++
	s.last = u
}

func (s *Stream) parse(yield func(Unit) bool) {
	p := newLoweredParser(s.dialect, s.src, s.low)
	p.eachUnit(s.dialect, true, yield)
	p.release()
}

// Held returns the statements other than plain INSERTs.
func (s *Stream) Held() []Unit { return s.held }

// Last returns the last statement, or a zero Unit if there is none.
func (s *Stream) Last() Unit { return s.last }

// Each yields the statements that Parse would return. It may be called from within yield.
func (s *Stream) Each(yield func(Unit) bool) {
	if len(s.held) == s.count {
		for _, u := range s.held {
			if !yield(u) {
				return
			}
		}
		return
	}
	var place, next int
	s.parse(func(u Unit) bool {
		if next < len(s.held) && s.places[next] == place {
			u = s.held[next]
			next++
		}
		place++
		return yield(u)
	})
}

// isPlainInsert reports whether a statement is an INSERT that runs no other SQL.
// Nothing that looks ahead in a file remembers a node of such a statement.
func isPlainInsert(s Stmt) bool {
	_, plain := s.(*Insert)
	if !plain {
		return false
	}
	Walk(s, func(n Node) bool {
		switch n.(type) {
		case *Opaque, *Dynamic, *Wrapped, *Block, *Routine:
			plain = false
		}
		return plain
	})
	return plain
}

// A piece is some statements in a row whose trees share an arena, and so are freed together.
type piece struct {
	start   int32
	inserts bool
}

// pieceAfter returns the piece of the statement that starts here. A new one gets a new arena.
func (p *parser) pieceAfter(before piece) piece {
	inserts := p.key == "insert"
	if inserts == before.inserts && p.at.Start-before.start < arenaBytes {
		return before
	}
	*p.arena = arena{}
	return piece{start: p.at.Start, inserts: inserts}
}
