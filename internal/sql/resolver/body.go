package resolver

import (
	"slices"
	"strconv"
	"strings"

	"github.com/govlint/govlint/internal/sql/syntax"
)

// A frame is the state of a definition that is being summarized.
type frame struct {
	*definition
	// results are the rows and values that it may give back. Any part of a loose one may land in any column.
	results [][]tracedColumn
	loose   []Read
	// wrapped counts the cursors and the like around the statement at hand, which take its rows elsewhere.
	wrapped int
	// stale is set when a variable gained a source after it was read, as in a loop.
	stale bool
}

// showsResults reports whether the rows of a query go to the client, and not only to the calling expression.
func (f *frame) showsResults() bool {
	if f.tree == nil {
		return !f.remote || f.wrapped > 0
	}
	return f.tree.Kind == syntax.Procedure || f.wrapped > 0
}

// runBody goes through a definition once, and fills s.
func (r *resolver) runBody(d *definition, s *summary) {
	f := r.frame
	f.results = nil
	f.loose = nil
	f.stale = false
	f.wrapped = 0
	for _, variable := range r.variables.byName {
		variable.wasRead = false
	}
	if d.tree != nil {
		r.scratches = nil
		r.declareParameters(d.tree)
		defer r.enterParameters(d.tree)()
		r.fillTableParameters(d.tree)
		r.checkDefaults(d.tree)
	}
	r.uncertain++
	r.statement(nil, d.body)
	r.expose(d.exposures)
	r.resolveTexts()
	r.uncertain--
	if r.wantEffects {
		r.findEffectsOfBody(d)
	}
	s.columns = r.resultColumns(d)
	if d.tree == nil || d.tree.Kind != syntax.Procedure {
		return
	}
	s.outs = map[int][]Read{}
	for i, argument := range d.tree.Arguments {
		if argument.Out {
			s.outs[i] = r.heldBy(argument.Name)
		}
	}
}

func (r *resolver) declareParameters(tree *syntax.Routine) {
	for name := range strings.FieldsSeq(blockVariables) {
		r.declare(name)
	}
	for _, param := range tree.Params {
		variable := r.declare(param.Key)
		variable.local = true
		variable.typed = true
	}
	qualifier := r.declare(tree.Name.Last().Key) // as in name.parameter
	for i, argument := range tree.Arguments {
		qualifier.addSources(variableColumn, argumentSource(i))
		r.declare(argument.Name.Key).addSources(variableColumn, argumentSource(i))
	}
}

// fillTableParameters lets any column of a table that is passed hold any part of that argument.
func (r *resolver) fillTableParameters(tree *syntax.Routine) {
	for _, name := range tree.Tables {
		for i, argument := range tree.Arguments {
			if argument.Name.Span == name.Span {
				r.scratchNamed(syntax.Name{name}).addSources(AnyColumn, argumentSource(i))
			}
		}
	}
}

// checkDefaults reports a default that calls a function of the warehouse's own, since the tree leaves defaults out.
func (r *resolver) checkDefaults(tree *syntax.Routine) {
	for _, argument := range tree.Arguments {
		tokens := syntax.Tokens(r.dialect, r.text[argument.Default.Start:argument.Default.End])
		for i := 1; i < len(tokens); i++ {
			name := syntax.NameInText(&syntax.Literal{Value: tokens[i-1].Text}).Last().Key
			if tokens[i].Text == "(" && len(r.catalog.routinesNamed(name))+len(r.definitions[name]) > 0 {
				r.opaque(nil, argument.Default, "the default of "+argument.Name.Name, nil)
			}
		}
	}
}

// numberedParameter returns what $1 stands for. Some languages count the OUT parameters, and some do not.
func (r *resolver) numberedParameter(e *syntax.Literal) value {
	n, err := strconv.Atoi(strings.TrimPrefix(e.Value, "$"))
	if err != nil || r.frame.tree == nil {
		return constant
	}
	var m match
	inputs := 0
	for i, argument := range r.frame.tree.Arguments {
		if argument.In {
			inputs++
		}
		if i+1 != n && (!argument.In || inputs != n) {
			continue
		}
		r.admit(&m, r.namedValue(&source{table: argumentsTable, access: -1}, strconv.Itoa(i)), true)
		if strings.ContainsAny(r.text[argument.Start:argument.End], " \t\r\n") { // it has a name, by which it may be assigned
			r.matchVariable(&m, argument.Name.Key)
		}
	}
	return m.value
}

// mayBeParameter reports whether a bare name that is surely a column's is a parameter's too. Engines differ on which wins.
func (r *resolver) mayBeParameter(name syntax.Ident) bool {
	return r.frame != nil && r.frame.tree != nil && slices.ContainsFunc(r.frame.tree.Arguments, func(a syntax.Argument) bool {
		return a.Name.Key == name.Key && r.text[a.Name.Start] != '@'
	})
}

// elsewhere resolves statements whose rows go to a cursor, a file or the like.
func (r *resolver) elsewhere(resolve func()) {
	r.frame.wrapped++
	resolve()
	r.frame.wrapped--
}

// giveBack makes columns a result of the definition at hand.
func (r *resolver) giveBack(columns []column) {
	f := r.frame
	if len(columns) == 0 {
		return
	}
	if f.showsResults() {
		r.useColumns(columns, UseOutput)
	}
	loose := f.wrapped > 0
	r.afterwards = append(r.afterwards, func() {
		result := make([]tracedColumn, len(columns))
		for i, c := range columns {
			result[i] = tracedColumn{c, r.sourcesOf(c)}
		}
		if loose {
			f.loose = append(f.loose, allSources(result)...)
		} else {
			f.results = append(f.results, result)
		}
	})
}

// returnValues carries out RETURN.
func (r *resolver) returnValues(outer *scope, values []syntax.Expr) {
	for _, e := range values {
		if rows, ok := e.(*syntax.Subquery); ok && !rows.Exists {
			r.giveBack(counted(r.query(outer, rows.Query).columns))
		} else {
			r.giveBack([]column{r.anyColumnOf(r.expr(outer, e), e.Pos())})
		}
	}
}

// anyColumnOf returns unlisted columns, each of which may be all of v.
func (g *graph) anyColumnOf(v value, at syntax.Span) column {
	return column{name: anyName, item: at, unlisted: true, value: g.wrap(v, node{effect: shuffles})}
}

// heldBy returns the sources of a variable.
func (r *resolver) heldBy(name syntax.Ident) []Read {
	var m match
	r.matchVariable(&m, name.Key)
	return distinctReads(r.sourcesOf(column{value: m.value}))
}

// allSources returns the sources of some columns, of which none keeps its name.
func allSources(columns []tracedColumn) []Read {
	var all []Read
	for _, c := range columns {
		all = append(all, c.sources...)
	}
	for i := range all {
		all[i].ByName = false
	}
	return all
}

// resultColumns gathers all that a definition may give back into the columns that its caller sees.
func (r *resolver) resultColumns(d *definition) []tracedColumn {
	results := r.frame.results
	var declared []tracedColumn
	if d.tree != nil {
		declared = r.declaredResults(d.tree)
		if d.tree.ResultTable.Key != "" {
			results = append(results, r.rowsOfResultTable(d.tree.ResultTable))
		}
	}
	namedByQuery := d.tree == nil || isAmong(d.tree.ResultType.Key, "table") || d.tree.ResultType.Key == ""
	if declared == nil && namedByQuery && len(results) == 1 {
		declared = results[0]
		results = nil
	}
	if declared == nil {
		declared = []tracedColumn{{column: column{name: anyName, unlisted: true}}}
	}
	anywhere := r.frame.loose
	for _, result := range results {
		if len(result) != len(declared) || !hasPositions(result) || !hasPositions(declared) {
			anywhere = append(anywhere, allSources(result)...)
			continue
		}
		for i := range declared {
			declared[i].sources = append(declared[i].sources, result[i].sources...)
		}
	}
	anywhere = distinctReads(anywhere)
	for i := range declared {
		declared[i].sources = append(declared[i].sources, anywhere...)
	}
	return declared
}

func hasPositions(columns []tracedColumn) bool {
	return !slices.ContainsFunc(columns, func(c tracedColumn) bool { return c.unlisted || c.floating })
}

// declaredResults returns the columns that a routine's header names, with what the body assigned to them.
func (r *resolver) declaredResults(tree *syntax.Routine) []tracedColumn {
	names := tree.Results
	for _, argument := range tree.Arguments {
		if argument.Out && tree.Kind == syntax.Function {
			names = append(slices.Clip(names), argument.Name)
		}
	}
	var columns []tracedColumn
	for _, name := range names {
		columns = append(columns, tracedColumn{column: column{name: name, anyCase: true}})
		if slices.Contains(tree.Params, name) {
			columns[len(columns)-1].sources = r.heldBy(name)
		}
	}
	if columns != nil || !r.naming.RowFunctions || tree.ResultType.Array {
		return columns
	}
	// RETURNS SETOF t
	tables := r.catalog.named(tree.ResultType.Key)
	if len(tables) != 1 || !strings.HasPrefix(strings.ToLower(r.text[tree.ResultType.Start:tree.ResultType.End]), "setof") {
		return nil
	}
	if r.complete != nil {
		r.complete(tables[0])
	}
	if tables[0].Open() {
		return nil
	}
	for _, c := range tables[0].Columns {
		columns = append(columns, tracedColumn{column: column{name: identOf(c.Name), anyCase: true}})
	}
	return columns
}

// rowsOfResultTable returns what a function has written to the table that it returns.
func (r *resolver) rowsOfResultTable(name syntax.Ident) []tracedColumn {
	table := r.scratchNamed(syntax.Name{name})
	if table == nil {
		return nil
	}
	var result []tracedColumn
	for _, c := range r.scratchSource(table, name.Span).rel.columns {
		result = append(result, tracedColumn{c, r.sourcesOf(c)})
	}
	return result
}
