package resolver

import (
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/sql/syntax"
	"github.com/govlint/govlint/parser"
)

// target adds the table that a statement writes to sc. A CTE never hides it, unless
// the dialect can write through one.
func (r *resolver) target(sc *scope, t syntax.Table) {
	start := len(sc.sources)
	if name, ok := t.(*syntax.TableName); ok && !r.naming.TargetsInFrom {
		r.useAll(sc.parent, UseFilter, name.With...)
		r.addSource(sc, r.storedSource(name.Name, name.Span), name.Alias)
	} else {
		r.table(sc, t)
	}
	if _, joined := t.(*syntax.Joined); !joined && start < len(sc.sources) {
		r.markWritten(&sc.sources[start])
	}
}

func (r *resolver) markWritten(src *source) {
	if src.followed != (syntax.Span{}) {
		r.problem(Opaque, src.followed, "a write through a function hides which table is changed", "Write to the table itself.")
	}
	if src.table != nil {
		r.out.Tables[src.access].Written = true
		if src.table.System && strings.EqualFold(src.table.Name, "pg_settings") {
			r.opaque(nil, syntax.Span(r.out.Tables[src.access].Span), "a setting that may change how later SQL is read", nil)
		}
	}
}

// targetsAndFrom resolves the tables of UPDATE or DELETE, and returns the written ones.
func (r *resolver) targetsAndFrom(sc *scope, targets []syntax.Table, from []syntax.Table) []source {
	if !r.naming.TargetsInFrom {
		for _, t := range targets {
			r.target(sc, t)
		}
		own := slices.Clone(sc.sources)
		r.from(sc, from)
		return own
	}
	r.from(sc, from)
	var own []source
	for _, t := range targets {
		start := len(sc.sources)
		if src := r.targetInFrom(sc, t); src != nil {
			r.markWritten(src)
			own = append(own, *src)
		} else {
			r.target(sc, t)
			own = append(own, sc.sources[start:]...)
		}
	}
	return own
}

// targetInFrom finds the table of FROM that a target names, by its alias or its own name.
func (r *resolver) targetInFrom(sc *scope, t syntax.Table) *source {
	name, ok := t.(*syntax.TableName)
	if !ok || name.Alias.Name.Key != "" {
		return nil
	}
	if src := sc.sourceNamed(name.Name); src != nil {
		return src
	}
	found := r.candidates(name.Name)
	scratch := r.scratchNamed(name.Name)
	for i := range sc.sources {
		if src := &sc.sources[i]; src.table != nil && slices.Contains(found, src.table) || scratch != nil && src.scratch == scratch {
			return src
		}
	}
	return nil
}

// write gives the value of c to the column of a table that has c's name.
func (r *resolver) write(to *source, c column) {
	r.use(c.value, UseOutput)
	c.value = r.converted(c.value)
	table, scratch := to.table, to.scratch
	r.afterwards = append(r.afterwards, func() {
		if scratch != nil {
			scratch.addSources(c.name.Name, r.sourcesOf(c))
			table = scratch.lasting
		}
		if table != nil {
			if listed := table.Column(c.name.Name); listed != nil {
				c.name.Name = listed.Name
			}
			r.out.Writes = append(r.out.Writes, Write{Table: table, Output: r.output(c)})
		}
	})
}

// writeRows writes rows to the named columns of a table or, with no names, to all.
func (r *resolver) writeRows(to *source, names []syntax.Ident, rows []column, at syntax.Span) {
	slots := r.declared(names, constant)
	if len(names) == 0 {
		slots = slices.Clone(r.columnsOf(to))
	}
	for i := range slots {
		slots[i].value = r.add(node{effect: copies})
	}
	r.useColumns(rows, UseOutput)
	r.align(slots, rows, func(slot column, from value) { r.feed(slot.value, from, UseOutput) })
	for _, slot := range slots {
		if slot.item == (syntax.Span{}) {
			slot.item = at
		}
		if r.nodes[slot.value].edges != 0 {
			r.write(to, slot)
		}
	}
}

func (r *resolver) writeByName(to *source, rows []column) {
	for _, c := range counted(rows) {
		r.write(to, c)
	}
}

func (r *resolver) set(sc *scope, targets []source, assignments []syntax.Assignment) {
	for _, a := range assignments {
		r.useAll(sc, UseFilter, a.Indexes...)
		values := r.assigned(sc, a.Value, len(a.Columns))
		if a.Variable != nil {
			r.assign(a.Variable.Key, a.Variable.Span, r.anyOf(values))
		}
		for i, name := range a.Columns {
			to, columnName := r.assignmentTarget(targets, name)
			c := column{name: columnName, item: a.Value.Pos(), value: r.anyOf(values)}
			if len(values) == len(a.Columns) && placed(values) == len(values) {
				c.value = values[i].value
			}
			if len(a.Indexes) > 0 || columnName != name.Last() { // only a part of the column is set
				c.value = r.anyPartOf(c.value)
			}
			r.markWritten(to)
			r.write(to, c)
		}
	}
}

// assigned returns the values that e gives to n columns.
func (r *resolver) assigned(sc *scope, e syntax.Expr, n int) []column {
	if sub, ok := e.(*syntax.Subquery); ok && n > 1 && !sub.Exists {
		return counted(r.query(sc, sub.Query).columns)
	}
	if n < 2 {
		return []column{{value: r.expr(sc, e)}}
	}
	var columns []column
	for _, v := range r.operands(sc, e) {
		columns = append(columns, column{value: v})
	}
	return columns
}

// assignmentTarget returns the table and the column that SET names.
func (r *resolver) assignmentTarget(targets []source, name syntax.Name) (*source, syntax.Ident) {
	for n := len(name) - 1; n > 0; n-- {
		if src := (&scope{sources: targets}).sourceNamed(name[:n]); src != nil {
			return src, name[n]
		}
	}
	for i := range targets {
		var m match
		r.matchListed(&m, &targets[i], name[0])
		if m.found {
			return &targets[i], name[0]
		}
	}
	if len(targets) == 0 {
		return &source{}, name[0]
	}
	for i := range targets { // any that does not list its columns may be the one
		if targets[i].table != nil && targets[i].table.Open() {
			r.markWritten(&targets[i])
		}
	}
	return &targets[0], name[0]
}

// returning resolves RETURNING or OUTPUT, where the target also goes by the names of its old and new rows.
func (r *resolver) returning(sc *scope, targets []source, clause *syntax.Returning) *relation {
	rel := &relation{}
	if clause == nil {
		return rel
	}
	versions := &scope{parent: sc.parent}
	for _, src := range targets[:min(len(targets), 1)] {
		for _, name := range append([]syntax.Ident{identOf("old"), identOf("new"), identOf("inserted"), identOf("deleted")}, clause.Rows...) {
			src.alias = name
			src.unaliased = true
			src.qualifiedOnly = true
			versions.sources = append(versions.sources, src)
		}
	}
	inner := &scope{parent: versions, sources: sc.sources}
	for i := range clause.Items {
		r.selectItem(inner, rel, &clause.Items[i])
	}
	if clause.Into != nil {
		r.sendInto(clause.Into, rel, false)
		return &relation{}
	}
	return rel
}

func (r *resolver) insert(outer *scope, s *syntax.Insert) *relation {
	sc := &scope{parent: outer}
	if _, toFile := s.Target.(*syntax.File); toFile {
		sc.sources = []source{r.unknownSource(s.Target.Pos())}
	} else {
		r.target(sc, s.Target)
	}
	to := sc.sources[0]
	if to.table != nil && len(s.Set)+len(s.Conflict) == 0 {
		r.out.Tables[to.access].Scanned = false
	}
	if to.table != nil && s.Start < s.Target.Pos().Start {
		words := strings.ToLower(r.text[s.Start:s.Target.Pos().Start])
		r.out.Tables[to.access].Overwritten = strings.Contains(words, "replace") || strings.Contains(words, "overwrite")
	}
	if s.Source != nil {
		rows, from := r.insertedRows(outer, s)
		if s.ByName {
			r.writeByName(&to, rows.columns)
		} else {
			r.writeRows(&to, r.insertedColumns(&to, s), rows.columns, s.Source.Span)
		}
		sc.parent = from
	}
	// The new row holds what was just written, which is already counted as output.
	upsert := &scope{parent: sc.parent, sources: []source{to}}
	for _, name := range []syntax.Ident{identOf("excluded"), s.NewRow.Name} {
		row := r.unknownSource(s.Span)
		row.alias = name
		row.unaliased = true
		row.qualifiedOnly = true
		upsert.sources = append(upsert.sources, row)
	}
	upsert.sources = append(upsert.sources, source{rel: &relation{columns: r.declared(s.NewRow.Columns, constant)}})
	r.inserting = true
	r.useAll(upsert, UseFilter, s.Conflict...)
	r.set(upsert, sc.sources, s.Set)
	r.where(upsert, s.Where)
	r.inserting = false
	sc.parent = outer
	return r.returning(sc, sc.sources, s.Returning)
}

// insertedColumns returns the columns that an INSERT's rows fill, or nil for all.
func (r *resolver) insertedColumns(to *source, s *syntax.Insert) (names []syntax.Ident) {
	if len(s.Columns) > 0 || len(s.Fixed) == 0 {
		return s.Columns
	}
	for _, c := range r.columnsOf(to) {
		if c.unlisted || c.floating {
			return nil
		}
		if !slices.ContainsFunc(s.Fixed, func(fixed syntax.Ident) bool { return fixed.Key == c.name.Key }) {
			names = append(names, c.name)
		}
	}
	return names
}

// insertedRows resolves an INSERT's query. It also returns the scope around
// ON DUPLICATE KEY UPDATE, which sees the tables of a plain SELECT.
func (r *resolver) insertedRows(outer *scope, s *syntax.Insert) (*relation, *scope) {
	if q := s.Source; len(s.Set) > 0 && r.naming.TargetsInFrom && q.With == nil && q.Pipes == nil {
		rows, sc := r.orderedBody(outer, q, nil)
		return rows, &scope{parent: outer, sources: sc.sources}
	}
	return r.query(outer, s.Source), outer
}

func (r *resolver) multiInsert(outer *scope, s *syntax.MultiInsert) {
	rows := r.query(outer, s.Source)
	sc := &scope{parent: outer, sources: []source{{rel: rows}}}
	for _, t := range s.Targets {
		own := &scope{parent: outer}
		r.target(own, t.Table)
		if to := own.sources[0]; to.table != nil {
			r.out.Tables[to.access].Scanned = false
		}
		r.useAll(sc, UseFilter, t.When)
		values := rows.columns
		if len(t.Values) > 0 {
			values = r.keyColumns(sc, t.Values)
		}
		r.writeRows(&own.sources[0], t.Columns, values, t.Table.Span)
	}
}

func (r *resolver) update(outer *scope, s *syntax.Update) *relation {
	sc := &scope{parent: outer}
	targets := r.targetsAndFrom(sc, []syntax.Table{s.Target}, s.From)
	r.set(sc, targets, s.Set)
	r.where(sc, s.Where)
	r.useAll(sc, UseOrder, s.OrderBy...)
	r.useAll(outer, UseFilter, s.Limit...)
	return r.returning(sc, targets, s.Returning)
}

func (r *resolver) delete(outer *scope, s *syntax.Delete) *relation {
	sc := &scope{parent: outer}
	targets := r.targetsAndFrom(sc, s.Targets, s.From)
	r.where(sc, s.Where)
	r.useAll(sc, UseOrder, s.OrderBy...)
	r.useAll(outer, UseFilter, s.Limit...)
	return r.returning(sc, targets, s.Returning)
}

func (r *resolver) merge(outer *scope, s *syntax.Merge) *relation {
	into := &scope{parent: outer}
	from := &scope{parent: outer}
	r.target(into, s.Target)
	r.table(from, s.Source)
	both := &scope{parent: outer, sources: slices.Concat(from.sources, into.sources)}
	mark := r.markClause()
	r.condition(both, s.On, true)
	r.restrictMerge(both, into.sources, from.sources, s, mark)
	r.using(into.sources, from.sources, s.Using, syntax.InnerJoin)
	for i := range s.Actions {
		action, sc := &s.Actions[i], both
		// The other side's row does not exist here, but some engines still let it be named.
		if action.NoTarget {
			sc = &scope{parent: both, sources: from.sources}
		} else if action.NoSource {
			sc = &scope{parent: both, sources: into.sources}
		}
		r.useAll(sc, UseFilter, action.Cond)
		r.set(sc, into.sources, action.Set)
		if len(action.Values) > 0 {
			r.writeRows(&into.sources[0], action.Columns, r.keyColumns(sc, action.Values), action.Span)
		}
		if action.All != nil {
			r.writeByName(&into.sources[0], r.mergedColumns(from, &into.sources[0], action.All))
		}
	}
	return r.returning(both, into.sources, s.Returning)
}

// mergedColumns returns what UPDATE SET * and INSERT * take from the source.
func (r *resolver) mergedColumns(from *scope, to *source, star *syntax.Star) []column {
	columns := r.star(from, star)
	if to.table != nil && !to.table.Open() && slices.ContainsFunc(columns, func(c column) bool { return to.table.Column(c.name.Name) == nil }) {
		// The engine may match by position, add the columns or drop them.
		columns = append(columns, column{name: anyName, item: star.Span, unlisted: true, value: r.anyOf(columns)})
	}
	return columns
}

// sendInto carries out INTO. With create, a table that it names is new.
func (r *resolver) sendInto(into *syntax.Into, rel *relation, create bool) {
	if len(into.Variables) > 0 {
		r.assignAll(into.Variables, rel.columns)
		return
	}
	r.useColumns(rel.columns, UseOutput)
	switch {
	case len(into.Table) == 0:
	case create:
		r.store(into.Table, into.Temporary, rel.columns, into.Span)
	default:
		to := r.storedSource(into.Table, into.Span)
		r.markWritten(&to)
		if to.table != nil {
			r.out.Tables[to.access].Scanned = false
		}
		r.writeRows(&to, into.Columns, rel.columns, into.Span)
	}
}

func (r *resolver) output(c column) Output {
	out := Output{Name: c.name.Name, Span: parser.Span(c.item)}
	if r.wantSources {
		out.Sources = r.sourcesOf(c)
	}
	return out
}
