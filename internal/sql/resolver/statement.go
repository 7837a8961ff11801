package resolver

import (
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/sql/syntax"
)

// statement resolves s and adds what it does to r.out. In a trigger, outer has its rows.
func (r *resolver) statement(outer *scope, s syntax.Stmt) {
	if r.parameters != nil && !seesParameters(s) {
		parameters := r.parameters
		r.parameters = nil
		defer func() { r.parameters = parameters }()
	}
	switch s := s.(type) {
	case nil:
	case *syntax.Query:
		r.show(r.query(outer, s))
	case *syntax.Insert, *syntax.Update, *syntax.Delete, *syntax.Merge:
		first := len(r.out.Tables)
		r.show(r.body(outer, s.(syntax.Body), nil))
		r.scheduledTexts(s, r.out.Tables[first:])
	case *syntax.MultiInsert:
		r.multiInsert(outer, s)
	case *syntax.Create:
		r.create(outer, s)
	case *syntax.Alter:
		r.alter(outer, s)
	case *syntax.Relocate:
		r.relocate(s)
	case *syntax.Drop:
		r.drop(s)
	case *syntax.Load:
		r.touch(s.Table)
	case *syntax.Use:
		r.useNames(s)
	case *syntax.Assign:
		r.setVariables(outer, s)
	case *syntax.Wrapped:
		r.wrapped(outer, s)
	case *syntax.Execute:
		if r.prepared[s.Name.Key] {
			r.useAll(outer, UseOutput, s.Args...) // its query was judged where it stands
		} else {
			r.opaque(outer, s.Span, "a statement or cursor that was prepared elsewhere", s.Args)
		}
	case *syntax.Block:
		r.script(outer, s)
	case *syntax.Routine:
		r.routine(outer, s)
	case *syntax.Opaque:
		rows := r.run(outer, s)
		if r.frame != nil && s.Runs == "return" {
			r.giveBack(rows)
		} else if r.frame != nil {
			r.elsewhere(func() { r.giveBack(rows) })
		}
	case *syntax.Harmless:
		if endsTemporaryTables(s.Kind) || s.Kind == "drop" && r.cascades(s.Span) {
			r.generation++
		}
	case *syntax.Comment:
	default:
		r.unsupported(s.Pos(), "this statement")
	}
	r.finish()
}

// endsTemporaryTables reports whether a kind of statement can make temporary tables vanish.
func endsTemporaryTables(kind string) bool {
	switch kind {
	case "rollback", "abort", "discard", "connect", "c", `\c`, `\connect`, `\elif`, `\else`, `\endif`:
		return true
	}
	return false
}

// show makes rel the statement's result.
func (r *resolver) show(rel *relation) {
	for _, into := range r.into {
		r.sendInto(into, rel, true)
	}
	if r.frame != nil {
		if len(r.into) == 0 && !r.assignsItems {
			r.giveBack(counted(rel.columns))
		}
		return
	}
	r.result = counted(rel.columns)
	r.useColumns(r.result, UseOutput)
}

// finish traces the graph of one simple statement, and clears it for the next.
func (r *resolver) finish() {
	r.traceUses()
	if len(r.result) > 0 && r.effects == nil {
		r.out.Outputs = make([]Output, len(r.result))
		for i, c := range r.result {
			r.out.Outputs[i] = r.output(c)
		}
	}
	for _, f := range r.afterwards {
		f()
	}
	r.startStatement()
}

func (r *resolver) wrapped(outer *scope, s *syntax.Wrapped) {
	r.useAll(outer, UseOutput, s.Args...)
	r.finish()
	first := len(r.out.Tables)
	resolve := func() { r.perhaps(func() { r.statement(outer, s.Stmt) }) }
	if r.frame != nil && s.Kind != "return" {
		r.elsewhere(resolve)
	} else {
		resolve()
	}
	if s.Kind == "policy" {
		markAttached(r.out.Tables[first:], s)
	}
	r.markPrepared(s.Name)
}

// markPrepared records that the query of a prepared statement or a cursor was judged.
func (r *resolver) markPrepared(name syntax.Ident) {
	if name.Key == "" {
		return
	}
	if r.prepared == nil {
		r.prepared = map[string]bool{}
	}
	r.prepared[name.Key] = true
}

// markAttached records that a row policy scans the tables of its subqueries, but not its own.
func markAttached(tables []Access, policy *syntax.Wrapped) {
	query, ok := policy.Stmt.(*syntax.Query)
	if !ok {
		return
	}
	own := loneSelect(query).From[0].Pos()
	for i := range tables {
		if tables[i].Span.Start == own.Start {
			tables[i].Scanned = false
		}
	}
}

// perhaps resolves statements that may never run. What they create hides no table afterwards.
func (r *resolver) perhaps(resolve func()) {
	before, created := r.generation, len(r.scratches)
	r.uncertain++
	defer func() { r.uncertain-- }()
	resolve()
	if r.generation == before && (created > 0 || len(r.scratches) > 0) {
		r.generation++
	}
}

// blockVariables exist in any procedural block without being declared.
const blockVariables = "found sqlerrm sqlstate sqlcode new old tg_op tg_name tg_when tg_level tg_relid tg_relname " +
	"tg_table_name tg_table_schema tg_argv tg_nargs tg_event tg_tag"

func (r *resolver) script(outer *scope, s *syntax.Block) {
	for _, name := range [...]string{"found", "sqlerrm", "sqlstate"} {
		r.declare(name)
	}
	r.useAll(outer, UseFilter, s.Conds...)
	if s.Returns && r.frame != nil {
		r.returnValues(outer, s.Values)
	} else if !r.returnsTriggerRow(s) {
		r.useAll(outer, UseOutput, s.Values...)
	}
	if s.Rows != nil {
		r.assignRow(s.Row, r.query(outer, s.Rows).columns)
	} else if s.Row.Key != "" {
		r.declare(s.Row.Key)
	}
	r.finish()
	parameters := r.parameters
	defer func() { r.parameters = parameters }() // what the block declares ends with it
	r.perhaps(func() {
		for _, inner := range s.Body {
			r.statement(outer, inner)
		}
	})
}

// returnsTriggerRow reports whether s is RETURN NEW or RETURN OLD, which only lets the change go ahead.
func (r *resolver) returnsTriggerRow(s *syntax.Block) bool {
	if len(s.Values) != 1 || len(r.triggers) == 0 || !r.naming.RowFunctions {
		return false
	}
	text := strings.Join(strings.Fields(strings.ToLower(r.text[s.Start:s.End])), "")
	return slices.Contains([]string{"returnnew", "returnold", "returncoalesce(new,old)"}, strings.TrimSuffix(text, ";"))
}

func (r *resolver) routine(outer *scope, s *syntax.Routine) {
	if len(s.Name) > 0 && len(s.On) == 0 {
		r.nameFunction(s.Name)
	}
	around, path, frame := r.variables, r.path, r.frame
	r.frame = nil // what this one returns is not the result of the one that defines it
	defer func() { r.frame = frame }()
	r.variables = &variables{parent: around}
	for name := range strings.FieldsSeq(blockVariables) {
		r.declare(name)
	}
	for _, param := range s.Params {
		r.declare(param.Key)
	}
	if len(s.Name) > 0 {
		r.declare(s.Name.Last().Key) // it qualifies the parameters
	}
	defer r.enterParameters(s)()
	if len(s.On) > 0 && s.Body != nil {
		outer = r.triggerRows(outer, s)
	}
	if r.effects != nil && len(s.On) > 0 && len(s.Runs) > 0 {
		r.runTrigger(s)
	}
	var triggers []*syntax.Routine
	if len(s.Name) > 0 && len(s.On) == 0 {
		triggers = r.triggers[s.Name.Last().Key]
	}
	for _, trigger := range triggers {
		r.perhaps(func() { r.statement(r.triggerRows(outer, trigger), s.Body) })
	}
	if len(triggers) == 0 {
		r.perhaps(func() { r.statement(outer, s.Body) })
	}
	r.variables = around
	r.path = path
}

// triggerRows makes the changed rows of a trigger's table visible, as NEW and OLD
// and as the tables inserted and deleted.
func (r *resolver) triggerRows(outer *scope, trigger *syntax.Routine) *scope {
	t := r.existing(trigger.On)
	if t == nil {
		return outer
	}
	sc := &scope{parent: outer}
	src := r.tableSource(t, nameSpan(trigger.On))
	r.out.Tables[src.access].Scanned = len(trigger.Runs) > 0 && !r.bodies[trigger.Runs.Last().Key] // unseen code gets the rows
	for _, name := range []string{"new", "old"} {
		src.alias = identOf(name)
		src.unaliased = true
		src.qualifiedOnly = true
		sc.sources = append(sc.sources, src)
	}
	for _, name := range append([]syntax.Ident{identOf("inserted"), identOf("deleted")}, trigger.Changed...) {
		delete(r.scratches, name.Key)
		r.addScratch(syntax.Name{name}, &scratchTable{table: t, temporary: true})
	}
	return sc
}

// kindOf returns the keyword that names a statement.
func kindOf(s syntax.Stmt, text string) string {
	switch s := s.(type) {
	case *syntax.Query:
		if inner, ok := s.Body.(syntax.Stmt); ok {
			return kindOf(inner, text)
		}
		return "select"
	case *syntax.Insert, *syntax.MultiInsert:
		return "insert"
	case *syntax.Update:
		return "update"
	case *syntax.Delete:
		return "delete"
	case *syntax.Merge:
		return "merge"
	case *syntax.Harmless:
		return s.Kind
	}
	text = strings.TrimPrefix(text, `\`)
	if end := strings.IndexFunc(text, func(c rune) bool { return c|0x20 < 'a' || c|0x20 > 'z' }); end >= 0 {
		text = text[:end]
	}
	if text == "" || len(text) > 16 {
		return "script"
	}
	return strings.ToLower(text)
}

// findFunctions notes each function that a statement defines, and which of them its triggers run.
func (r *resolver) findFunctions(unit syntax.Unit) {
	eachRoutine(unit.Stmt(), func(s *syntax.Routine) {
		if r.functions == nil {
			r.functions = map[string]bool{}
			r.bodies = map[string]bool{}
			r.triggers = map[string][]*syntax.Routine{}
			r.definitions = map[string][]*definition{}
		}
		if len(s.Name) > 0 && len(s.On) == 0 {
			key := s.Name.Last().Key
			r.functions[key] = true
			r.bodies[key] = r.bodies[key] || !s.Borrowed
			if s.Kind != syntax.Uncallable {
				r.definitions[key] = append(r.definitions[key], definitionOf(unit, s, written(s.Name)))
			}
		}
		if len(s.On) > 0 && len(s.Runs) > 0 {
			r.triggers[s.Runs.Last().Key] = append(r.triggers[s.Runs.Last().Key], s)
		}
	})
}
