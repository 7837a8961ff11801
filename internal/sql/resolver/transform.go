package resolver

// A Transform is what happens to a value between its column and its use.
// The zero Transform is a plain copy.
type Transform struct {
	// Function is the first function that changes the value: lower case, with its
	// qualifier. It is "cast", "case" or "operator" for those. Casts to text or binary
	// that cannot shorten the value, lower, upper, one-argument trims, coalesce,
	// nullif with an empty string and concatenation do not count as changes.
	Function string `json:"function,omitempty"`
	// Routines are the functions that were followed into while the value was still whole.
	// Function, if there is one, is then inside them or after them.
	Routines RoutineNames `json:"routines,omitempty"`
	// Within are the functions in whose bodies the column itself is named.
	Within RoutineNames `json:"-"`

	// Field is the part of the column that is taken. Into, for the source of a column, is the part of that column which it becomes.
	Field FieldPath `json:"field,omitempty"`
	Into  FieldPath `json:"into,omitempty"`
	// OnField is set where Function only takes a field out, or puts one in and takes it out again.
	// It names the routines and the first function that the field itself then goes through.
	OnField RoutineNames `json:"on_field,omitempty"`
	// Repacked is set when every change is of that kind.
	Repacked bool `json:"repacked,omitempty"`
	// The fields inside a source arrive under their own names if it is not Derived. These two mark the exceptions.
	KeepsFields bool `json:"keeps_fields,omitempty"`
	Reshaped    bool `json:"reshaped,omitempty"`
	// Spread is set on a source of unlisted columns when each of them is the field of its name, as after s.*.
	Spread bool `json:"spread,omitempty"`

	// Local is set when the checked SQL defines Function itself.
	Local bool `json:"local,omitempty"`
	// Concatenated is set when the value is joined to other text before Function.
	Concatenated bool `json:"concatenated,omitempty"`
	// Derived is set when any function or operator at all is on the way.
	Derived bool `json:"derived,omitempty"`
	// Aggregated is set when one of them is an aggregate.
	Aggregated bool `json:"aggregated,omitempty"`
	// Summarized is set on the source of a column that is a statistic of a group of rows, or the key of one.
	Summarized bool `json:"summarized,omitempty"`
	// These two are set on a source that only steers a column. Compared says that its whole value is compared with
	// a constant that could be one person's, and Spelled that the result gives away the value, or the part that is tested.
	Compared bool `json:"compared,omitempty"`
	Spelled  bool `json:"spelled,omitempty"`
	// Supposed is set when a dbt model passes the value on only in a run that changes a setting from its default.
	Supposed bool `json:"supposed,omitempty"`
}

// Unplaced returns the transform of a source without what only a source has, such as where its fields land, as a read has it.
func (t Transform) Unplaced() Transform {
	t.Into = ""
	t.KeepsFields = false
	t.Reshaped = false
	t.Spread = false
	t.Summarized = false
	t.Compared = false
	t.Spelled = false
	return t
}

func (t Transform) isCopy() bool { return t.Unplaced() == Transform{} }

func (t Transform) keepsFields() bool { return t.KeepsFields || !t.Derived && !t.Reshaped }

func (t *Transform) setKeepsFields(keeps bool) {
	t.KeepsFields = keeps && t.Derived
	t.Reshaped = !keeps && !t.Derived
}

// Reaches reports whether a value that goes through t is in the part that next takes.
func (t Transform) Reaches(next Transform) bool { return !meet(t.Into, next.Field).apart }

// Then returns the transform of a value that goes through t and then next.
func (t Transform) Then(next Transform) Transform {
	t, _ = t.then(next)
	return t
}

// then also reports whether next takes the very value, or a field that is known, and not what is around it or some part of it.
func (t Transform) then(next Transform) (both Transform, exact bool) {
	m := meet(t.Into, next.Field)
	known := !m.apart && !m.unsure
	if known && m.inside != "" {
		known = t.keepsFields()
		if known {
			t.Field, known = t.Field.join(m.inside)
		}
	}
	keeps := known && t.keepsFields() && next.keepsFields()
	t.Into = next.Into
	if known && m.around != "" && next.keepsFields() {
		var whole bool
		t.Into, whole = next.Into.join(m.around)
		keeps = keeps && whole
	}
	if m.around != "" && !next.keepsFields() {
		t.Repacked = false
	}
	t.Spread = next.Spread
	exact = known && m.around == ""
	if !known {
		next.OnField = ""
		next.Repacked = false
	}
	t.Compared = next.Compared && (t.Function == "" || t.Function == "cast" || t.Repacked)
	t.Spelled = next.Spelled
	t.addChanges(next, exact)
	t.Derived = t.Derived || next.Derived
	t.Aggregated = t.Aggregated || next.Aggregated
	t.Summarized = t.Summarized || next.Summarized
	t.Supposed = t.Supposed || next.Supposed
	t.setKeepsFields(keeps)
	return t, exact
}

// addChanges takes in the first change of next, if t makes none that counts.
func (t *Transform) addChanges(next Transform, exact bool) {
	switch {
	case t.Function == "":
		t.Function = next.Function
		t.Local = next.Local
		t.Routines = t.Routines.then(next.Routines)
		t.OnField = next.OnField
		t.Repacked = next.Repacked
	case t.Repacked:
		if exact {
			t.OnField = t.OnField.then(next.firstChanges())
		}
		t.Repacked = next.Function == "" || next.Repacked
	default:
		return
	}
	t.Concatenated = t.Concatenated || next.Concatenated
}

// firstChanges names all that could be the mask of a value that goes through t.
func (t Transform) firstChanges() RoutineNames {
	names := t.Routines
	if !t.Local && !t.Repacked {
		names = names.with(t.Function)
	}
	return names.then(t.OnField)
}
