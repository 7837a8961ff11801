package resolver

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/govlint/govlint/internal/sql/syntax"
	"github.com/govlint/govlint/parser"
)

// A site is a place that runs SQL which stands elsewhere.
type site struct {
	// what is a noun phrase for messages, and name the routine's, in lower case, if a policy could know it by that.
	what, name string
	at         syntax.Span
	arguments  []argument
}

// An argument is a value that a call passes.
type argument struct {
	expr  syntax.Expr // nil for a row, or the value before a dot
	value value
}

// targets are the definitions that a call may run.
type targets struct {
	definitions []*definition
	// complete is set when it can run no other.
	complete bool
}

// targetsOf finds the routines that a name may mean. A built-in gives way only to one on the search path.
func (r *resolver) targetsOf(name syntax.Name, kind syntax.RoutineKind, arguments int) targets {
	key := name.Last().Key
	stored := r.catalog.routinesNamed(key)
	if len(stored) == 0 && len(r.definitions[key]) == 0 {
		return targets{}
	}
	all := r.definitionsOf(name, stored)
	r.spend(len(all))
	ref := written(name)
	builtin := kind == syntax.Function && onlyReads(key) && (len(name) == 1 || isAmong(name[len(name)-2].Key, builtinPackages))
	var onPath, elsewhere []*definition
	for _, d := range all {
		switch {
		case !d.accepts(kind, arguments) || !partMatches(d.place.Database, ref.Database) || !partMatches(d.place.Schema, ref.Schema):
		case builtin && d.stored != nil && !r.naming.Overloads:
		case r.isOnPath(d, ref) || d.stored == nil && len(name) == 1:
			onPath = append(onPath, d)
		case !builtin:
			elsewhere = append(elsewhere, d)
		}
	}
	found := targets{definitions: onPath, complete: !builtin && !isLookalike(name)}
	if onPath == nil {
		// With no schema to go by, a routine is found by its name alone, as a table is. The engine's default schema is searched last.
		unplaced := ref.Schema == "" && len(r.path.schemas) == 0 && (kind == syntax.Procedure || r.naming.DefaultSchema != "")
		isOutsideDefault := func(d *definition) bool { return !strings.EqualFold(d.place.Schema, r.naming.DefaultSchema) }
		inDefault := ref.Schema == "" && !slices.ContainsFunc(elsewhere, isOutsideDefault)
		found = targets{definitions: elsewhere, complete: found.complete && (unplaced || inDefault)}
	}
	known := slices.DeleteFunc(slices.Clone(found.definitions), (*definition).isForeign)
	return targets{definitions: known, complete: found.complete && len(known) > 0 && len(known) == len(found.definitions)}
}

func (r *resolver) isOnPath(d *definition, ref Ref) bool {
	searched := r.path.searched()
	if ref.Schema != "" {
		searched = []string{ref.Schema}
	}
	schema := cmp.Or(d.place.Schema, r.defaults.searched()[0])
	return partMatches(d.place.Database, r.path.complete(ref).Database) && ContainsName(searched, schema)
}

// accepts reports whether a call of a kind, with so many arguments, may be meant for the definition.
func (d *definition) accepts(kind syntax.RoutineKind, arguments int) bool {
	switch {
	case d.tree == nil || d.tree.Borrowed:
		return true
	case d.tree.Kind != kind:
		return kind == syntax.Procedure && d.dialect.SharedNames // EXEC runs a function too
	case !d.dialect.Overloads || d.tree.Overloaded || arguments < 0:
		return true
	}
	least, most := 0, 0
	for _, parameter := range d.tree.Arguments {
		switch {
		case parameter.Variadic:
			most += arguments
		case !parameter.In && kind == syntax.Function:
		case parameter.In && parameter.Default == syntax.Span{}:
			least++
			most++
		default:
			most++
		}
	}
	return least <= arguments && arguments <= most
}

// countArguments returns how many arguments a call has, or -1 if a star stands for any number.
func countArguments(args []syntax.Expr) int {
	if slices.ContainsFunc(args, isStar) {
		return -1
	}
	return len(args)
}

// bind returns the arguments that each parameter may be given. One that fits none may go to any.
func (d *definition) bind(arguments []argument) [][]argument {
	if d.tree == nil {
		return nil
	}
	parameters := d.tree.Arguments
	var positions []int
	for i, parameter := range parameters {
		if parameter.In || d.tree.Kind == syntax.Procedure {
			positions = append(positions, i)
		}
	}
	bound := make([][]argument, len(parameters))
	unsure := d.tree.Overloaded
	for n, arg := range arguments {
		i := -1
		unsure = unsure || isStar(arg.expr)
		if named, ok := arg.expr.(*syntax.Named); ok {
			i = slices.IndexFunc(parameters, func(p syntax.Argument) bool { return p.Name.Key == named.Name.Key })
		} else if n < len(positions) {
			i = positions[n]
		}
		for j := range bound {
			if j == i || i < 0 || unsure {
				bound[j] = append(bound[j], arg)
			}
		}
	}
	return bound
}

// An outcome is what a call gives back.
type outcome struct {
	columns []column
	// failure says why a body was not understood, if one was not.
	failure *Problem
}

// follow adds what each definition does to the statement at hand, as if it were done at the site.
func (r *resolver) follow(at site, definitions []*definition) outcome {
	all := make([]*summary, len(definitions))
	for i, d := range definitions {
		all[i] = r.summaryOf(d)
	}
	var out outcome
	call := Call{Name: at.what, Span: parser.Span(at.at)}
	for i, d := range definitions {
		columns := r.replay(at, d, all[i])
		out.columns = r.eitherColumns(out.columns, columns, at.at)
		if out.failure == nil && !isOutdated(i, definitions, all) {
			out.failure = failureOf(at, d, all[i])
		}
		if d.stored != nil {
			call.Routines = append(call.Routines, d.stored)
		}
		call.Routines = append(call.Routines, all[i].reached...)
	}
	r.out.Calls = append(r.out.Calls, call)
	return out
}

// isOutdated reports whether a definition only names what is no longer there, while another of the same routine
// is understood. So it is with the earlier versions in a folder of migrations, and with a query read in the wrong dialect.
func isOutdated(i int, definitions []*definition, all []*summary) bool {
	if slices.ContainsFunc(all[i].Problems, func(p Problem) bool { return p.Kind != Unresolved }) {
		return false
	}
	for j, other := range definitions {
		if len(all[j].Problems) == 0 && other.isVersionOf(definitions[i]) {
			return true
		}
	}
	return false
}

func (d *definition) isVersionOf(other *definition) bool {
	if d.tree == nil {
		return d.text == other.text
	}
	return d.place.Fold() == other.place.Fold() && d.signature() == other.signature()
}

const notUnderstood = " is not understood: "

func failureOf(at site, d *definition, s *summary) *Problem {
	if len(s.Problems) == 0 {
		return nil
	}
	cause := s.Problems[0].Message
	if _, innermost, nested := strings.Cut(cause, notUnderstood); nested {
		cause = innermost
	}
	help := "Write the query out, so that it can be checked."
	if d.stored != nil && d.stored.File != "" {
		help = "Correct its definition in " + d.stored.File + ", or write the query out."
	}
	return &Problem{Kind: Opaque, Span: parser.Span(at.at), Message: at.what + notUnderstood + cause, Help: help}
}

// eitherColumns merges what two definitions give back. Overloads need not agree on their columns.
func (r *resolver) eitherColumns(a, b []column, at syntax.Span) []column {
	switch {
	case a == nil:
		return b
	case !slices.EqualFunc(a, b, func(x, y column) bool { return x.name.Key == y.name.Key && !x.floating && !y.floating }):
		return []column{r.anyColumnOf(r.anyOf(slices.Concat(a, b)), at)}
	}
	for i := range a {
		a[i].value = r.either(a[i].value, b[i].value)
		a[i].except = common(a[i].except, b[i].except)
		a[i].open = nil
	}
	return a
}

// replay adds a summary to the statement at hand, and returns the columns that it gives back.
func (r *resolver) replay(at site, d *definition, s *summary) []column {
	r.spend(hopSteps * s.size()[0])
	span := parser.Span(at.at)
	bound := d.bind(at.arguments)
	r.out.mixesRows = r.out.mixesRows || len(s.Tables) > 0
	for _, access := range s.Tables {
		access.Span = span
		access.Within = access.Within.with(at.name)
		r.out.Tables = append(r.out.Tables, access)
	}
	path := &Hop{Kind: HopFunction, Name: r.text[at.at.Start:at.at.End], Span: span}
	for _, read := range s.Reads {
		switch {
		case read.Table == argumentsTable:
			r.use(r.sourceValue(at, bound, read), read.Use)
		case !r.skipReads:
			read.Span = span
			read.Also = nil
			read.Path = path
			read.Within = read.Within.with(at.name)
			r.out.Reads = append(r.out.Reads, read)
			r.pooled = true
		}
	}
	for _, write := range s.Writes {
		c := column{name: identOf(write.Name), item: at.at, unlisted: write.Name == AnyColumn, value: r.sourcesValue(at, bound, write.Sources)}
		r.afterwards = append(r.afterwards, func() { r.out.Writes = append(r.out.Writes, Write{Table: write.Table, Output: r.output(c)}) })
	}
	r.replayEffects(at, s)
	for i := range bound {
		if sources, isOut := s.outs[i]; isOut {
			r.sendOut(r.sourcesValue(at, bound, sources), bound[i])
		}
	}
	columns := make([]column, len(s.columns))
	for i, c := range s.columns {
		columns[i] = c.column
		columns[i].name.Span = at.at
		columns[i].item = at.at
		columns[i].value = r.sourcesValue(at, bound, c.sources)
	}
	return columns
}

func (r *resolver) replayEffects(at site, s *summary) {
	span := parser.Span(at.at)
	for _, change := range s.Changes {
		change.Span = span
		r.out.Changes = append(r.out.Changes, change)
	}
	for _, effect := range s.SideEffects {
		effect.Span = span
		effect.Within = effect.Within.with(at.name)
		r.out.SideEffects = append(r.out.SideEffects, effect)
	}
	for _, unread := range s.UnreadBodies {
		unread.Span = span
		unread.Within = unread.Within.with(at.name)
		r.out.UnreadBodies = append(r.out.UnreadBodies, unread)
	}
	if s.changesCaller {
		r.calledCallerChanger = true
		r.callerChanged = new(true)
	}
}

// sendOut gives the value of an OUT parameter to the caller's variable or, without one, to the client.
func (r *resolver) sendOut(v value, receivers []argument) {
	if len(receivers) == 1 {
		if variable, ok := uncast(receivers[0].expr).(*syntax.Variable); ok {
			r.assign(variable.Key, variable.Span, v)
			return
		}
		if ref, ok := uncast(receivers[0].expr).(*syntax.ColumnRef); ok && len(ref.Name) == 1 {
			r.assign(ref.Name[0].Key, ref.Span, v)
			return
		}
	}
	r.use(v, UseOutput)
}

// sourcesValue returns a value that has the sources of one in a summary.
func (r *resolver) sourcesValue(at site, bound [][]argument, sources []Read) value {
	v := r.add(node{effect: copies})
	if len(sources) == 0 {
		r.feed(v, constant, UseOutput)
	}
	for _, read := range sources {
		r.feed(v, r.sourceValue(at, bound, read), read.Use)
	}
	return v
}

// sourceValue returns the column or the arguments that a read in a summary stands for, after its transform.
func (r *resolver) sourceValue(at site, bound [][]argument, read Read) value {
	var v value
	switch {
	case read.Table == argumentsTable:
		i, _ := strconv.Atoi(read.Column)
		var m match
		for _, arg := range bound[i] {
			r.admit(&m, arg.value, true)
		}
		v = m.value
		read.Routines = read.Routines.with(at.name)
	case read.Column == AnyColumn:
		v = r.add(node{effect: isColumn, table: read.Table, name: AnyColumn, except: r.list(read.Except), access: -1, base: r.namedBase(read.Table, AnyColumn)})
		if !read.ByName {
			v = r.wrap(v, node{effect: shuffles})
		}
	default:
		v = r.namedValue(&source{table: read.Table, access: -1}, read.Column)
	}
	if v == constant {
		return constant
	}
	if read.Table != argumentsTable {
		v = r.mention(r.wrap(v, node{effect: inside, name: string(read.Within.with(at.name))}), at.at)
	}
	if read.Table == argumentsTable {
		v = r.converted(v)
	}
	if read.Routines != "" {
		v = r.wrap(v, node{effect: enters, name: string(read.Routines)})
	}
	return r.transformed(v, read.Transform, at.at)
}

// transformed returns v after the functions that a transform stands for.
func (g *graph) transformed(v value, t Transform, at syntax.Span) value {
	if t.Concatenated {
		v = g.wrap(v, function("concat", concatenates, at))
	}
	if t.Function != "" {
		n := function(t.Function, changes, at)
		if t.Field != "" || t.OnField != "" {
			n = g.repacking(t.Function, takesField, t.Field, at)
		}
		n.local = t.Local
		v = g.wrap(v, n)
		if t.OnField != "" {
			v = g.wrap(v, node{effect: enters, name: string(t.OnField)})
		}
		if n.repacks && !t.Repacked {
			v = g.wrap(v, node{effect: changes, name: "operator"})
		}
	}
	if t.Derived {
		return g.wrap(v, node{effect: keeps, aggregate: t.Aggregated})
	}
	if g.positional || t.Reshaped {
		return g.anyPartOf(v)
	}
	return v
}

// functionSite describes the call of a function. A policy cannot vouch for the file's own, or for a built-in's namesake.
func functionSite(f callee, name syntax.Name, arguments []argument) site {
	at := site{what: "the function " + f.name, at: nameSpan(name), arguments: arguments}
	if !f.local && !f.known && !isLookalike(name) {
		at.name = f.name
	}
	return at
}

// functionTargets finds the routines that a call in an expression or in FROM may mean.
func (r *resolver) functionTargets(f callee, e *syntax.Call) targets {
	if f.receiver == constant {
		return r.targetsOf(e.Name, syntax.Function, countArguments(e.Args))
	}
	// The qualifier is a column, but may be a schema too.
	asMethod := r.targetsOf(e.Name[len(e.Name)-1:], syntax.Function, -1)
	return targets{definitions: append(asMethod.definitions, r.targetsOf(e.Name, syntax.Function, -1).definitions...)}
}

// followFunction returns the value of a call that may be a routine's. Of an unknown function it would be unknown.
func (r *resolver) followFunction(at site, found targets, unknown value) (v value, understood bool) {
	out := r.follow(at, found.definitions)
	v = r.wrap(r.anyOf(out.columns), node{effect: keeps})
	// The file's own routine is reported where it is defined.
	isStored := func(d *definition) bool { return d.stored != nil }
	if out.failure != nil && slices.ContainsFunc(found.definitions, isStored) {
		out.failure.Within = RoutineNames("").with(at.name)
		r.out.UnreadBodies = append(r.out.UnreadBodies, *out.failure)
	}
	if out.failure != nil || !found.complete {
		return r.either(v, unknown), false
	}
	return v, true
}

// followTableFunction returns the columns of a routine in FROM, or nil if the call may be of something else.
func (r *resolver) followTableFunction(sc *scope, f callee, call *syntax.Call) []column {
	found := r.functionTargets(f, call)
	if !found.complete || f.opaque {
		return nil
	}
	at := functionSite(f, call.Name, r.argumentValues(sc, call.Args))
	out := r.follow(at, found.definitions)
	if out.failure != nil {
		if !f.local {
			r.addProblem(*out.failure)
		}
		r.useArguments(at.arguments)
		return []column{r.anyColumnOf(r.anyOf(out.columns), call.Span)}
	}
	r.markFollowed(call)
	if len(out.columns) == 1 && !out.columns[0].unlisted && r.naming.RowFunctions { // a lone column goes by the alias too
		return append(out.columns, r.spareFieldsOf(out.columns[0].value, call.Span))
	}
	return out.columns
}

func (r *resolver) argumentValues(sc *scope, args []syntax.Expr) []argument {
	values := make([]argument, len(args))
	for i, e := range args {
		values[i] = argument{e, r.expr(sc, e)}
		variable, ok := uncast(e).(*syntax.Variable)
		if !ok {
			continue
		}
		if table := r.scratchNamed(syntax.Name{identOf("@" + variable.Key)}); table != nil && table.table.scratch {
			values[i].value = r.either(values[i].value, r.mention(r.anyOf(r.scratchSource(table, e.Pos()).rel.columns), e.Pos()))
		}
	}
	return values
}

// useArguments records that the arguments of something that is not understood may go anywhere.
func (r *resolver) useArguments(arguments []argument) {
	for _, arg := range arguments {
		r.use(arg.value, UseOutput)
	}
}

// markFollowed records that all that a call does is known.
func (r *resolver) markFollowed(call syntax.Node) {
	if r.followed == nil {
		r.followed = map[syntax.Node]bool{}
	}
	r.followed[call] = true
}

// run resolves a procedure call or dynamic SQL, and returns the rows that it gives.
func (r *resolver) run(sc *scope, s *syntax.Opaque) []column {
	at, found := r.targetsOfStatement(s)
	if len(found.definitions) == 0 {
		r.opaque(sc, s.Span, s.What, s.Args)
		return []column{r.fieldsOf(constant, s.Span)}
	}
	at.arguments = r.argumentValues(sc, s.Args)
	out := r.follow(at, found.definitions)
	r.generation++ // it may drop a temporary table
	r.useColumns(out.columns, UseOutput)
	switch {
	case out.failure != nil:
		r.addProblem(*out.failure)
	case !found.complete:
		r.opaque(sc, s.Span, s.What, nil)
	case s.Procedure != nil:
		r.markFollowed(s)
		return out.columns
	default:
		r.markPrepared(s.Name)
		r.useArguments(at.arguments)
		return out.columns
	}
	r.useArguments(at.arguments)
	return []column{r.anyColumnOf(r.anyOf(out.columns), s.Span)}
}

func (r *resolver) targetsOfStatement(s *syntax.Opaque) (site, targets) {
	switch {
	case s.Procedure != nil:
		at := site{what: "the procedure " + dotted(s.Procedure), at: nameSpan(s.Procedure)}
		return at, r.targetsOf(s.Procedure, syntax.Procedure, countArguments(s.Args))
	case s.Runs == "" || len(s.Args) == 0:
		return site{}, targets{}
	}
	var found []*definition
	for _, text := range r.constantsRunBy(s) {
		if s.Remote {
			found = append(found, r.remoteDefinitions(text, anyServer)...)
		} else {
			found = append(found, r.definitionInText(r.dialect, text))
		}
	}
	return site{what: "this dynamic SQL", at: s.Args[0].Pos()}, targets{definitions: found, complete: true}
}

// definitionInText parses SQL that a string holds.
func (r *resolver) definitionInText(dialect *syntax.Dialect, text string) *definition {
	r.spend(hopSteps * len(text))
	d := &definition{dialect: dialect, text: text, whole: syntax.Span{End: int32(len(text))}, failure: "it does not parse"}
	d.body, d.exposures = syntax.ParseText(dialect, text, d.whole, text)
	return d
}

// followAttribute follows x.f, where that may mean f(x).
func (r *resolver) followAttribute(name syntax.Ident, operand, asField value, takes func(*definition) bool) value {
	found := r.targetsOf(syntax.Name{name}, syntax.Function, 1)
	found = targets{definitions: slices.DeleteFunc(found.definitions, func(d *definition) bool { return !takes(d) })}
	if len(found.definitions) == 0 {
		return asField
	}
	at := site{what: "the function " + name.Key, at: name.Span, arguments: []argument{{value: operand}}}
	v, _ := r.followFunction(at, found, asField)
	return v
}

// matchRowFunction follows t.f, if f is no column of t and a routine takes its rows.
func (r *resolver) matchRowFunction(m *match, sc *scope, name syntax.Name) bool {
	key := name.Last().Key
	if len(r.catalog.routinesNamed(key))+len(r.definitions[key]) == 0 {
		return false
	}
	src := r.sourceNamed(sc, name[:len(name)-1])
	if src == nil {
		return false
	}
	var listed match
	r.matchListed(&listed, src, name.Last())
	if listed.found {
		return false
	}
	v := r.followAttribute(name.Last(), r.row(src, name.Last().Span), m.value, func(d *definition) bool { return d.takesRowOf(src) })
	if v == m.value {
		return false
	}
	*m = match{value: v, found: true, sure: true}
	return true
}

// takesRowOf reports whether a function's first parameter may be a row of a source.
func (d *definition) takesRowOf(src *source) bool {
	if d.tree == nil || len(d.tree.Arguments) == 0 {
		return false
	}
	first := d.tree.Arguments[0]
	kind := strings.ToLower(d.text[first.Start:first.End])
	names := []string{"record", "anyelement", "anynonarray", "anycompatible"}
	if src.table != nil {
		names = append(names, Fold(src.table.Name))
	}
	return slices.ContainsFunc(names, func(name string) bool { return strings.HasSuffix(strings.TrimSuffix(kind, `"`), name) })
}

// definitionsOf returns the file's own definitions of a name, and the stored ones that those do not repeat or hide.
func (r *resolver) definitionsOf(name syntax.Name, stored []*Routine) []*definition {
	key := name.Last().Key
	all := slices.Clone(r.definitions[key])
	for _, rt := range stored {
		isOwn := func(d *definition) bool {
			return d.text[d.whole.Start:d.whole.End] == rt.SQL || d.tree.Temporary && len(name) == 1 && !r.naming.Overloads
		}
		if !slices.ContainsFunc(r.definitions[key], isOwn) {
			all = append(all, rt.definitions(r.dialect)...)
		}
	}
	return all
}
