package resolver

// A numbering gives numbers to the names, lists and base columns of one statement.
type numbering struct {
	words   []string
	wordIDs map[string]word
	lists   [][]string

	bases []base
	// slots holds the number of each listed column, in a run for each table; 0 for none yet.
	slots    []baseID
	tables   map[*Table]run
	unlisted map[baseColumn]baseID
}

// A run is a part of a list.
type run struct{ start, end int32 }

// A word is a name's place in numbering.words.
type word int32

const (
	noWord word = iota
	anyWord
)

// A nameList is a place in numbering.lists. The zero nameList is empty.
type nameList int32

// A baseID is a place in numbering.bases. It starts at 1.
type baseID int32

type baseColumn struct {
	table *Table
	name  string
}

type base struct {
	baseColumn
	slot int32 // -1 for an unlisted column
	// facts is 1 + the first of its facts, while reads are gathered.
	facts int32
	// peers are the columns that it is joined to.
	peers []Ref
}

func (n *numbering) reset() {
	for i := range n.bases {
		if slot := n.bases[i].slot; slot >= 0 {
			n.slots[slot] = 0
		}
	}
	clear(n.bases)
	clear(n.words)
	clear(n.lists)
	n.bases = append(n.bases[:0], base{slot: -1})
	n.slots = n.slots[:0]
	n.words = append(n.words[:0], "", AnyColumn)
	n.lists = append(n.lists[:0], nil)
	n.wordIDs = emptied(n.wordIDs)
	n.tables = emptied(n.tables)
	n.unlisted = emptied(n.unlisted)
}

func (n *numbering) word(name string) word {
	if name == "" {
		return noWord
	}
	id, ok := n.wordIDs[name]
	if !ok {
		id = word(len(n.words))
		n.words = append(n.words, name)
		n.wordIDs[name] = id
	}
	return id
}

func (n *numbering) list(names []string) nameList {
	if len(names) == 0 {
		return 0
	}
	n.lists = append(n.lists, names)
	return nameList(len(n.lists) - 1)
}

// listedBase numbers the i-th column of a table.
func (n *numbering) listedBase(t *Table, i int32) baseID {
	own := n.tables[t]
	if i >= own.end-own.start { // a new table, or one that the statement has widened
		own = run{int32(len(n.slots)), int32(len(n.slots) + len(t.Columns))}
		n.tables[t] = own
		// What lies past the length is zero already, so a wide table costs nothing.
		if int(own.end) <= cap(n.slots) {
			n.slots = n.slots[:own.end]
		} else {
			n.slots = append(n.slots, make([]baseID, len(t.Columns))...)
		}
	}
	slot := &n.slots[own.start+i]
	if *slot == 0 {
		*slot = baseID(len(n.bases))
		n.bases = append(n.bases, base{baseColumn: baseColumn{t, t.Columns[i].Name}, slot: own.start + i})
	}
	return *slot
}

// namedBase numbers a column that its table may not list.
func (n *numbering) namedBase(t *Table, name string) baseID {
	id, ok := n.unlisted[baseColumn{t, name}]
	if !ok {
		id = baseID(len(n.bases))
		n.bases = append(n.bases, base{baseColumn: baseColumn{t, name}, slot: -1})
		n.unlisted[baseColumn{t, name}] = id
	}
	return id
}
