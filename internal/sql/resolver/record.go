package resolver

import (
	"slices"

	"github.com/govlint/govlint/internal/sql/syntax"
)

// A record is a row or a struct that the statement itself puts together. One field of it holds only what went into that field.

func (r *resolver) noteRecord(v value, fields []column) {
	if r.records == nil {
		r.records = map[value][]column{}
	}
	r.records[v] = fields
}

// isRecord reports whether a constructor's arguments all have names: STRUCT(x AS a), {'a': x}.
func isRecord(args []syntax.Expr) bool {
	return len(args) > 0 && !slices.ContainsFunc(args, func(arg syntax.Expr) bool {
		_, named := arg.(*syntax.Named)
		return !named
	})
}

// constructedFields returns the fields of a call that builds a struct, or nil unless each has a known name.
func constructedFields(f callee, e *syntax.Call) []syntax.Expr {
	switch {
	case !f.known || f.receiver != constant || !isBare(e):
	case f.name == "named_struct":
		return pairedFields(e.Args)
	case isRecord(e.Args):
		return e.Args
	default:
		return impliedFields(e.Args)
	}
	return nil
}

// impliedFields returns the fields of struct(a, b AS c), or nil unless each has a name or is a column.
func impliedFields(args []syntax.Expr) []syntax.Expr {
	fields := slices.Clone(args)
	for i, arg := range args {
		if ref, ok := arg.(*syntax.ColumnRef); ok {
			fields[i] = &syntax.Named{Span: ref.Span, Name: ref.Name.Last(), Value: ref}
		}
	}
	if !isRecord(fields) {
		return nil
	}
	return fields
}

// pairedFields returns the fields of named_struct('a', x, 'b', y), or nil unless each name is a constant.
func pairedFields(args []syntax.Expr) (fields []syntax.Expr) {
	for pair := range slices.Chunk(args, 2) {
		name, ok := pair[0].(*syntax.Literal)
		if !ok || name.Kind != syntax.String || len(pair) < 2 {
			return nil
		}
		if _, many := pair[1].(*syntax.Star); many {
			return nil
		}
		fields = append(fields, &syntax.Named{Name: identOf(name.Value), Value: pair[1]})
	}
	return fields
}

// valueTable returns the result of a SELECT. After AS VALUE, the fields of the value are its columns.
func (r *resolver) valueTable(s *syntax.Select, rel *relation) *relation {
	if !s.AsValue || len(counted(rel.columns)) != 1 {
		return rel
	}
	fields := slices.Clone(r.allFields(rel.columns[0].value, rel.columns[0].item))
	for i := range fields {
		fields[i].item = rel.columns[0].item
		fields[i].value = r.wrap(fields[i].value, node{effect: copies, name: fields[i].name.Name, span: fields[i].item, hop: HopStar, shown: true})
	}
	return &relation{columns: fields}
}

// record returns the value of such a constructor.
func (r *resolver) record(sc *scope, name string, at syntax.Span, args []syntax.Expr) value {
	v := r.add(r.repacking(name, sameFields, "", at))
	fields := make([]column, 0, len(args))
	for _, arg := range args {
		if field, ok := arg.(*syntax.Named); ok {
			fields = append(fields, column{name: field.Name, value: r.expr(sc, field.Value)})
		}
	}
	r.assemble(v, fields)
	r.noteRecord(v, fields)
	return v
}

// recordOf returns the fields of v, if it is surely a record or an array of them. The caller must not change them.
func (r *resolver) recordOf(v value) []column {
	if len(r.records) == 0 || r.recursing() {
		return nil
	}
	for r.nodes[v].effect == copies && r.nodes[v].form == unknownForm {
		in := r.edges[r.nodes[v].edges]
		r.spend(1)
		if in.next != 0 || in.use != UseOutput {
			return nil
		}
		v = in.from
	}
	r.spend(len(r.records[v]))
	return r.records[v]
}

// recordField returns one field of v, if v is surely a record that has it.
func (r *resolver) recordField(v value, name syntax.Ident) (value, bool) {
	var m match
	for _, c := range r.recordOf(v) {
		if c.name.Key == name.Key {
			r.admit(&m, c.value, true)
		}
	}
	return m.value, m.found
}

// mayHaveField reports whether v may be a struct with a field of that name.
func (r *resolver) mayHaveField(v value, name syntax.Ident) bool {
	if fields := r.recordOf(v); fields != nil {
		return slices.ContainsFunc(fields, func(c column) bool { return c.unlisted || c.name.Key == name.Key })
	}
	return v != constant
}

// carryRecord makes a record of the function v, if the one value that flows into it is a record.
// Each field goes through the function, and is steered by whatever steers it.
func (r *resolver) carryRecord(v value) {
	var steering, flowing []edge
	for e := r.nodes[v].edges; e != 0 && len(r.records) > 0; e = r.edges[e].next {
		if in := r.edges[e]; in.use == UseOutput {
			flowing = append(flowing, in)
		} else {
			steering = append(steering, in)
		}
	}
	if len(flowing) != 1 {
		return
	}
	fields := slices.Clone(r.recordOf(flowing[0].from))
	n := r.nodes[v]
	n.edges = 0
	n.form = sameFields // a record stands for an array of them too
	for i := range fields {
		if fields[i].unlisted { // through a function, each would lose its name and be any of them
			fields[i].value = r.wrap(fields[i].value, node{effect: copies})
		} else {
			fields[i].value = r.wrap(fields[i].value, n)
		}
		r.spend(len(steering))
		for _, in := range steering {
			r.feed(fields[i].value, in.from, in.use)
		}
	}
	if len(fields) > 0 {
		r.noteRecord(v, fields)
	}
}

// gathered reports whether v is a copy of what array_agg gives. A subscript of a lone struct would take a field.
func (r *resolver) gathered(v value) bool {
	for r.nodes[v].effect == copies && r.nodes[v].form == unknownForm && r.edges[r.nodes[v].edges].next == 0 {
		r.spend(1)
		v = r.edges[r.nodes[v].edges].from
	}
	return r.nodes[v].aggregate && r.nodes[v].name == "array_agg"
}

// recursing reports whether a recursive CTE is being resolved, whose columns will gain more inputs.
func (r *resolver) recursing() bool {
	for with := r.ctes; with != nil; with = with.parent {
		if with.open != nil && with.open.rel != nil {
			return true
		}
	}
	return false
}

// fieldCall returns the column that email(t) stands for, where that means t.email.
func (r *resolver) fieldCall(sc *scope, e *syntax.Call) syntax.Name {
	if len(e.Name) != 1 || len(e.Args) != 1 || e.Distinct || !isBare(e) {
		return nil
	}
	if key := e.Name[0].Key; functionNamed(key).known || r.functions[key] {
		return nil
	}
	table := r.rowNamed(sc, e.Args[0])
	if table == nil {
		return nil
	}
	if src := r.sourceNamed(sc, table); src != nil {
		var m match
		r.matchListed(&m, src, e.Name[0])
		if m.sure {
			return append(slices.Clip(table), e.Name[0])
		}
	}
	return nil
}
