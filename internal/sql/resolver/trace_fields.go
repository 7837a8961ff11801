package resolver

import "cmp"

// A trace carries the field that is wanted of each value, and so leaves the other fields behind. Only the
// nodes that say how they treat fields let that through. At any other, all of every input is wanted again.

// A form is what a node does to the fields of the values that enter it.
type form uint8

const (
	unknownForm form = iota // a function loses them, and a copy keeps them
	sameFields
	otherFields // loses them, though it is a copy
	takesField  // gives the part node.path of its input
	takesColumn // gives unlisted columns, each of which is the field of its name
	putsField   // puts its input at the one step node.path
)

// maxWords bounds the paths of a statement, which can multiply with each choice between two fields.
const maxWords = 20_000

// crossFields updates d for the way back through n. It reports whether the way goes on.
// The column is the unlisted one that was wanted of n.
func (t *tracer) crossFields(n *node, d *demand, column word) bool {
	switch n.form {
	case sameFields:
	case otherFields:
		d.loseFields()
	case takesField:
		t.take(d, FieldPath(t.words[n.path]))
	case takesColumn:
		t.takeColumn(d, column, FieldPath(t.words[n.path]))
	case putsField:
		return t.put(d, FieldPath(t.words[n.path]))
	case unknownForm:
		if d.field == noWord && (!d.placed || d.reshaped) {
			break
		}
		if n.effect == shuffles || n.effect >= normalises || t.positional && t.merges(n) {
			d.loseFields()
		}
	}
	return true
}

// merges reports whether several values flow into a node.
func (g *graph) merges(n *node) bool {
	inputs := 0
	for e := n.edges; e != 0 && inputs < 2; e = g.edges[e].next {
		if g.edges[e].use == UseOutput {
			inputs++
		}
	}
	return inputs > 1
}

// loseFields wants all of a value. If a part was wanted, that part is no longer known to be a field, and taking it is a change like any other.
func (d *demand) loseFields() {
	if d.field != noWord {
		d.field = noWord
		d.onField = noWord
		d.repacked = false
		if d.use == UseCount {
			d.use = UseFilter
		}
	}
	d.reshaped = d.placed
}

func (t *tracer) take(d *demand, path FieldPath) {
	longer, whole := path.join(FieldPath(t.words[d.field]))
	if !whole || len(t.words) > maxWords {
		d.loseFields()
		longer = path
	}
	d.field = t.word(string(longer))
}

// takeColumn is given the step to all the members that are left, if a star leaves some out.
func (t *tracer) takeColumn(d *demand, column word, rest FieldPath) {
	if column == anyWord && d.placed && !d.reshaped && d.field == noWord && d.into == noWord {
		d.spread = true
		return
	}
	step, isKey := keyStep(t.words[column])
	if !isKey {
		d.loseFields()
		step = cmp.Or(rest, AnyMember)
	}
	t.take(d, step)
}

func (t *tracer) put(d *demand, step FieldPath) bool {
	m := meet(step, FieldPath(t.words[d.field]))
	switch {
	case m.apart:
		return false
	case m.unsure:
		d.loseFields()
	case m.around == "":
		d.field = t.word(string(m.inside))
	default: // whatever comes next is applied to all that is around the value
		d.onField = noWord
		if d.use == UseCount {
			d.use = UseFilter
		}
		if d.placed && !d.reshaped {
			into, whole := FieldPath(t.words[d.into]).join(step)
			d.reshaped = !whole || len(t.words) > maxWords
			if !d.reshaped {
				d.into = t.word(string(into))
			}
		}
	}
	return true
}

// transformOf spells out what a trace found.
func (t *tracer) transformOf(d demand) Transform {
	found := Transform{
		Function: t.words[d.function], Routines: RoutineNames(t.words[d.routines]), Within: RoutineNames(t.words[d.within]),
		Field: FieldPath(t.words[d.field]), Into: FieldPath(t.words[d.into]), OnField: RoutineNames(t.words[d.onField]),
		Repacked: d.repacked, Spread: d.spread,
		Local: d.local, Concatenated: d.concatenated, Derived: d.derived, Aggregated: d.aggregated, Summarized: d.summarized,
		Compared: d.compared, Spelled: d.spelled,
	}
	if d.placed && d.use == UseOutput {
		found.setKeepsFields(!d.reshaped)
	}
	return found
}
