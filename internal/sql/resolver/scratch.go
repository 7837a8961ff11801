package resolver

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/govlint/govlint/internal/sql/syntax"
)

// A scratchTable is a table or a view that the file itself creates or renames.
type scratchTable struct {
	name syntax.Ident
	ref  Ref
	// table holds each column's origins. After a rename it is the real table instead.
	table *Table
	// lasting is set, for Effects, on a table that outlasts the script. It is the one that other scripts see.
	lasting *Table
	// columns are the names as written, since their quoting decides what they match.
	columns   []syntax.Ident
	temporary bool
	// text is the constant string that a variable surely holds, or nil.
	text *syntax.Literal
	// generation is session.generation at its creation.
	generation int
	// failures is session.failures then, and mayFail is set if the statement that made it could end in an error.
	failures int
	mayFail  bool
	// local is set on a variable that nothing outside its routine sees, and wasRead once one has been read.
	local, wasRead bool
	// typed is set on a variable that does not simply take the columns of the row that it is given.
	typed bool
}

// scratchNamed returns the file's own table that a name means, or nil.
func (r *resolver) scratchNamed(name syntax.Name) *scratchTable {
	ref := written(name)
	for _, s := range slices.Backward(r.scratches[name.Last().Key]) {
		inTemp := ref.Schema == "" || slices.Contains([]string{"pg_temp", "temp", "tempdb", "_session"}, strings.ToLower(ref.Schema))
		full := r.path.complete(ref)
		if (!s.temporary || !inTemp) && (!partMatches(s.ref.Database, full.Database) || !partMatches(s.ref.Schema, full.Schema)) {
			continue
		}
		// It hides a table of the catalog only while it surely exists and surely is meant.
		sure := s.temporary && inTemp && s.generation == r.generation && r.sameAlias(s.name, name.Last()) && r.searchedFirst(s, ref)
		if sure || len(r.candidates(name)) == 0 || len(name) > 1 && !s.temporary && len(within(r.candidates(name), full.Database, full.Schema)) == 0 {
			return s
		}
	}
	return nil
}

// searchedFirst reports whether every engine looks for ref where the temporary table s is, before
// anywhere else. Some keep such a table in a schema, and some let the search path demote it.
func (r *resolver) searchedFirst(s *scratchTable, ref Ref) bool {
	if ref.Schema != "" {
		return !slices.ContainsFunc(r.catalog.named(s.name.Key), func(t *Table) bool { return strings.EqualFold(t.Schema, ref.Schema) })
	}
	here := r.path.complete(ref)
	demoted := len(r.path.schemas) > 1 && ContainsName(r.path.schemas[1:], "pg_temp")
	return !demoted && (strings.EqualFold(s.ref.Schema, "pg_temp") || s.ref.TableKey() == here.TableKey())
}

func (r *resolver) addScratch(name syntax.Name, s *scratchTable) {
	s.name = name.Last()
	s.ref = r.path.complete(written(name))
	s.generation = r.generation
	s.failures = r.failures
	s.temporary = s.temporary || strings.HasPrefix(s.name.Key, "#") || strings.HasPrefix(s.name.Key, "@")
	if r.scratches == nil {
		r.scratches = map[string][]*scratchTable{}
	}
	r.scratches[s.name.Key] = append(r.scratches[s.name.Key], s)
}

func (r *resolver) dropScratch(s *scratchTable) {
	r.scratches[s.name.Key] = slices.DeleteFunc(r.scratches[s.name.Key], func(o *scratchTable) bool { return o == s })
}

func (r *resolver) scratchSource(s *scratchTable, at syntax.Span) source {
	if !s.table.scratch {
		return r.tableSource(s.table, at)
	}
	if r.showsLasting(s) {
		return r.tableSource(s.lasting, at)
	}
	columns := r.columnsOf(&source{table: s.table, access: -1})
	for i, name := range s.columns {
		columns[i].name = name
		columns[i].anyCase = name.Span == syntax.Span{}
		columns[i].floating = s.table.Partial
	}
	return source{rel: &relation{columns: columns}, scratch: s}
}

// capture turns columns into a table that outlives the statement's graph.
func (r *resolver) capture(columns []column) *scratchTable {
	s := &scratchTable{}
	outputs := make([]Output, 0, len(columns))
	for _, c := range columns {
		outputs = append(outputs, Output{Name: c.name.Name, Sources: r.sourcesOf(c)})
		if c.anyCase {
			c.name.Span = syntax.Span{}
		}
		if !c.unlisted {
			s.columns = append(s.columns, c.name)
		}
	}
	s.table = Derive(Ref{}, outputs)
	s.table.scratch = true
	return s
}

// addSources adds origins to a column of the file's own table or, if it has none of that name, to its rest.
// It reports whether any was new.
func (s *scratchTable) addSources(name string, sources []Read) (grew bool) {
	to := &s.table.Rest
	if c := s.table.Column(name); c != nil {
		to = &c.Origins
	}
	for _, o := range originsOf(sources) {
		if !slices.ContainsFunc(*to, func(old Origin) bool {
			return old.Ref == o.Ref && old.Transform == o.Transform && old.Use == o.Use && old.ByName == o.ByName && slices.Equal(old.Except, o.Except)
		}) {
			*to = append(*to, o)
			grew = true
		}
	}
	return grew
}

// variables are the variables of a file or a routine. Each is a table of one column.
type variables struct {
	parent *variables
	byName map[string]*scratchTable
}

func (vs *variables) find(key string) *scratchTable {
	for ; vs != nil; vs = vs.parent {
		if v, ok := vs.byName[key]; ok {
			return v
		}
	}
	return nil
}

const variableColumn = "value"

func (r *resolver) declare(key string) *scratchTable {
	if v := r.variables.find(key); v != nil {
		return v
	}
	if r.variables == nil {
		r.variables = &variables{}
	}
	if r.variables.byName == nil {
		r.variables.byName = map[string]*scratchTable{}
	}
	v := &scratchTable{table: &Table{Derived: true, scratch: true, Columns: []Column{{Name: variableColumn}}}}
	r.variables.byName[key] = v
	return v
}

// assign writes v to a variable. The variable keeps what it held, since the branch taken is unknown.
// That shows the value, but for a routine's own variable at a call: there only what becomes of it counts.
func (r *resolver) assign(key string, at syntax.Span, v value) {
	variable, frame := r.declare(key), r.frame
	variable.text = nil
	v = r.anyPartOf(v) // it may have a type of its own, or be set only in part
	isPrivate := frame != nil && frame.tree != nil && (variable.local || r.naming.LocalVariables) && !r.isSessionVariable(at)
	if !isPrivate {
		r.use(v, UseOutput)
	}
	r.afterwards = append(r.afterwards, func() {
		grew := variable.addSources(variableColumn, r.sourcesOf(column{value: v}))
		if grew && frame != nil && variable.wasRead {
			frame.stale = true
		}
	})
}

// assignRow gives each row of a loop to its variable. If that is a record of the block's own,
// which nothing has read so far, only the fields that are then used count.
func (r *resolver) assignRow(name syntax.Ident, columns []column) {
	variable := r.variables.find(name.Key)
	isOwn := variable == nil || variable.local && !variable.typed && !variable.wasRead
	if name.Key == "" || !isOwn {
		r.assign(name.Key, name.Span, r.anyOf(columns))
		return
	}
	variable = r.declare(name.Key)
	variable.local = true
	variable.text = nil
	row := r.add(r.repacking("row", sameFields, "", name.Span))
	r.assemble(row, columns)
	r.afterwards = append(r.afterwards, func() { variable.addSources(variableColumn, r.sourcesOf(column{value: row})) })
}

// isSessionVariable reports whether the variable at a place is written as one of the session's.
func (r *resolver) isSessionVariable(at syntax.Span) bool {
	return at.Start < at.End && (r.text[at.Start] == '$' || r.text[at.Start] == '@' && !r.naming.LocalVariables)
}

// assignAll writes a row to variables: one each, or the whole row to each.
func (r *resolver) assignAll(names []syntax.Ident, columns []column) {
	columns = counted(columns)
	for i, name := range names {
		if len(names) == len(columns) && placed(columns) == len(columns) {
			r.assign(name.Key, name.Span, columns[i].value)
		} else {
			r.assign(name.Key, name.Span, r.anyOf(columns))
		}
	}
}

// setVariables carries out SET, and remembers a constant that is set outside any branch or loop.
func (r *resolver) setVariables(outer *scope, s *syntax.Assign) {
	values := r.assigned(outer, s.Value, len(s.Names))
	for _, name := range s.Names {
		if s.Scope != syntax.ExistingVariable {
			variable := r.declare(name.Key)
			variable.local = s.Scope == syntax.NewVariable
			variable.typed = variable.typed || s.Type.Key != "record"
		}
	}
	r.assignAll(s.Names, values)
	if s.Declares && r.naming.ParametersFirst && r.uncertain > 0 {
		r.spend(len(r.parameters))
		r.parameters = slices.Concat(r.parameters, s.Names)
	}
	if text, ok := s.Value.(*syntax.Literal); ok && text.Kind == syntax.String && len(s.Names) == 1 && r.uncertain == 0 {
		r.declare(s.Names[0].Key).text = text
	}
}

// nameHeldBy returns the name that IDENTIFIER(variable) surely stands for, or nil.
func (r *resolver) nameHeldBy(e *syntax.Dynamic) syntax.Name {
	if !e.IsName || len(e.Args) != 1 || r.uncertain > 0 {
		return nil
	}
	v, ok := e.Args[0].(*syntax.Variable)
	if !ok {
		return nil
	}
	held := r.variables.find(v.Key)
	if held == nil || held.text == nil {
		return nil
	}
	return plainlyNamed(held.text.Value, e.Span)
}

// plainlyNamed returns the name that text spells without quotes, or nil.
func plainlyNamed(text string, at syntax.Span) syntax.Name {
	if !plainName().MatchString(text) {
		return nil
	}
	var name syntax.Name
	for part := range strings.SplitSeq(text, ".") {
		name = append(name, identOf(part))
		name[len(name)-1].Span = at
	}
	return name
}

var plainName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[A-Za-z_]\w*(\.[A-Za-z_]\w*){0,2}$`) })

func (r *resolver) matchVariable(m *match, key string) {
	if v := r.variables.find(key); v != nil {
		v.wasRead = true
		r.admit(m, r.listedValue(&source{table: v.table, access: -1}, 0), true)
	}
}
