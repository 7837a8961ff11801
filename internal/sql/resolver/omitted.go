package resolver

// Omitted returns a stand-in for a table whose origins have not been worked out. No answer that used it can be
// trusted, so a catalog calls onUse whenever it hands the stand-in out: by its name, or else in a list of all tables.
func (t *Table) Omitted(onUse func(t *Table, byName bool)) *Table {
	standIn := t.Copy()
	standIn.onUse = onUse
	return standIn
}

func (t *Table) noteUse(byName bool) {
	if t.onUse != nil {
		t.onUse(t, byName)
	}
}
