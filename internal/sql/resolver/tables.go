package resolver

import (
	"fmt"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/sql/redact"
	"github.com/govlint/govlint/internal/sql/syntax"
	"github.com/govlint/govlint/parser"
)

// A searchPath is where table names without a database or a schema are looked up.
type searchPath struct {
	database string
	schemas  []string
	// assumed is the dialect's own default schema, tried when none is given.
	assumed string
}

// written returns the parts of a table's name. A server before them changes nothing.
func written(name syntax.Name) Ref {
	ref := Ref{Table: name.Last().Name}
	if len(name) > 1 {
		ref.Schema = name[len(name)-2].Name
	}
	if len(name) > 2 {
		ref.Database = name[len(name)-3].Name
	}
	return ref
}

// complete fills in the parts that a name leaves out.
func (p *searchPath) complete(ref Ref) Ref {
	if ref.Database == "" {
		ref.Database = p.database
	}
	if ref.Schema == "" && len(p.schemas) > 0 {
		ref.Schema = p.schemas[0]
	}
	return ref
}

// find returns the tables, out of those with its last part, that ref may mean: the
// one that the defaults lead to or, if there is none, all that the written parts allow.
func (p *searchPath) find(namesakes []*Table, ref Ref) []*Table {
	if len(namesakes) == 1 && ref.Schema == "" && ref.Database == "" {
		return namesakes
	}
	schemas := p.schemas
	if ref.Schema != "" {
		schemas = []string{ref.Schema}
	} else if len(schemas) == 0 {
		schemas = []string{p.assumed}
	}
	for _, schema := range schemas {
		if found := within(namesakes, p.complete(ref).Database, schema); len(found) > 0 {
			return found
		}
	}
	found := within(namesakes, ref.Database, ref.Schema)
	if len(found) == 0 && ref.Database == "" {
		// database.table, which a table that the catalog puts in no database is not
		found = slices.DeleteFunc(within(namesakes, ref.Schema, ""), func(t *Table) bool { return t.Database == "" })
	}
	return found
}

// within returns the tables in a database and schema. A table that the catalog
// places nowhere is taken to be there too, unless another surely is.
func within(tables []*Table, database, schema string) []*Table {
	var found []*Table
	for _, t := range tables {
		if strings.EqualFold(t.Database, database) && strings.EqualFold(t.Schema, schema) {
			return []*Table{t}
		}
		if partMatches(t.Database, database) && partMatches(t.Schema, schema) {
			found = append(found, t)
		}
	}
	isPlaced := func(t *Table) bool { return schema != "" && strings.EqualFold(t.Schema, schema) }
	if len(found) > 1 && slices.ContainsFunc(found, isPlaced) {
		found = slices.DeleteFunc(found, func(t *Table) bool { return t.Schema == "" })
	}
	return found
}

// candidates returns the catalog's tables that a name may mean.
func (r *resolver) candidates(name syntax.Name) []*Table {
	return r.path.find(r.catalog.named(name.Last().Key), written(name))
}

// tableAt returns the table with exactly this name: the catalog's, or one stand-in for the whole file.
func (r *resolver) tableAt(ref Ref) *Table {
	ref = ref.withoutAnyName()
	if t := r.catalog.Table(ref); t != nil {
		return t
	}
	if strings.ContainsAny(ref.Table, "=@") { // a file is known by its URL, which reports and baselines repeat
		ref.Table = redact.SQL(ref.Table)
		if t := r.catalog.Table(ref); t != nil {
			return t
		}
	}
	key := ref.TableKey()
	t := r.standIns[key]
	if t == nil {
		t = &Table{Database: ref.Database, Schema: ref.Schema, Name: ref.Table, Unlisted: true, System: r.isSystem(key)}
		if r.standIns == nil {
			r.standIns = map[Ref]*Table{}
		}
		r.standIns[key] = t
	}
	return t
}

// storedTable finds a table that the file did not create. It returns nil if the name is ambiguous.
func (r *resolver) storedTable(name syntax.Name, at syntax.Span) *Table {
	switch found := r.candidates(name); len(found) {
	case 0:
		ref := written(name)
		if t := r.decorated(name, at); t != nil {
			return t
		}
		if r.isSystem(Ref{Table: name.Last().Key}) && len(name) == 1 {
			return r.tableAt(ref)
		}
		return r.uncatalogued(name)
	case 1:
		if r.complete != nil {
			r.complete(found[0])
		}
		return found[0]
	default:
		if len(r.tablesInAnySchema(name)) > 0 { // a table that the catalog lacks is held to the rules of all its namesakes
			return r.tableAt(r.path.complete(written(name)))
		}
		names := make([]string, len(found))
		for i, t := range found {
			names[i] = t.Ref("").String()
		}
		slices.Sort(names)
		r.problem(Unresolved, at, fmt.Sprintf("%q may be any of %s", dotted(name), strings.Join(names, ", ")),
			"Qualify the name, or set default_database and default_schema.")
		return nil
	}
}

// tableEnding returns the one table of the catalog that IDENTIFIER(:catalog || '.sales.orders') can name, or nil.
// Whatever the parameters hold, the whole must be a name, so it ends as the last string does.
func (r *resolver) tableEnding(e *syntax.Dynamic) *Table {
	if !e.IsName || len(e.Args) != 1 {
		return nil
	}
	joined, ok := e.Args[0].(*syntax.Op)
	if !ok || joined.Op != syntax.OpConcat {
		return nil
	}
	ending := ""
	for _, arg := range joined.Args {
		part, ok := arg.(*syntax.Literal)
		switch {
		case ok && part.Kind == syntax.String:
			ending += part.Value
		case ok && part.Kind == syntax.Parameter:
			ending = ""
		default:
			return nil
		}
	}
	_, ending, _ = strings.Cut(ending, ".")
	name := plainlyNamed(ending, e.Span)
	if name == nil || len(r.scratches[name.Last().Key]) > 0 {
		return nil
	}
	ref := written(name)
	found := slices.DeleteFunc(slices.Clone(r.catalog.named(name.Last().Key)), func(t *Table) bool {
		return !partMatches(t.Database, ref.Database) || !partMatches(t.Schema, ref.Schema)
	})
	if len(found) != 1 {
		return nil
	}
	if r.complete != nil {
		r.complete(found[0])
	}
	return found[0]
}

// decorated returns the catalog's table behind a name such as orders$20240101 or "orders$files".
func (r *resolver) decorated(name syntax.Name, at syntax.Span) *Table {
	cut := strings.IndexAny(name.Last().Name, "$@")
	if cut < 0 || !name.Last().Quoted {
		return nil
	}
	plain := name.Last().Name[:cut]
	suffix := name.Last().Name[cut+1:]
	found := r.candidates(append(slices.Clone(name[:len(name)-1]), identOf(plain)))
	switch {
	case len(found) != 1:
	case strings.Trim(suffix, "0123456789-") == "", ContainsName([]string{"data", "__null__", "__unpartitioned__"}, suffix): // a partition or a snapshot
		return found[0]
	case ContainsName([]string{"files", "partitions", "manifests", "all_manifests", "entries", "all_entries", "__partitions_summary__"}, suffix):
		r.opaque(nil, at, fmt.Sprintf("%s, which holds the least and greatest values of %s,", name.Last().Name, plain), nil)
	case ContainsName([]string{"history", "snapshots", "properties", "refs", "metadata_log_entries"}, suffix):
		return &Table{Database: found[0].Database, Schema: found[0].Schema, Name: name.Last().Name, Unlisted: true, System: true}
	}
	return nil
}

// storedSource returns the source for a table's name, and records the access.
func (r *resolver) storedSource(name syntax.Name, at syntax.Span) source {
	var src source
	last := name.Last()
	if scratch := r.scratchNamed(name); scratch != nil {
		src = r.withHidden(r.scratchSource(scratch, at), name, at)
	} else if last.Key == "dual" && len(r.candidates(name)) == 0 {
		src = source{rel: &relation{}}
	} else if matching := r.wildcardTables(name); len(matching) > 0 {
		src = r.unionSource(matching, at)
	} else if matching := r.tablesInAnySchema(name); len(matching) > 0 {
		src = r.unionSource(matching, at)
	} else if t := r.storedTable(name, at); t != nil {
		src = r.tableSource(t, at)
	} else {
		src = r.unknownSource(at)
	}
	if ref := written(name); len(name) > 1 && src.table != nil {
		// The spelling used here must work as a qualifier, even where it is not the catalog's.
		src.qualifiers[1] = ref.Schema
	}
	src.alias = last
	src.unaliased = true
	return src
}

func (r *resolver) tableSource(t *Table, at syntax.Span) source {
	if t.System {
		r.checkSystemValues(t, at)
	}
	if r.out.Tables == nil {
		r.out.Tables = make([]Access, 0, min(8, 1+(r.out.Span.End-r.out.Span.Start)/128)) // a guess that saves regrowing
	}
	src := source{table: t, access: int32(len(r.out.Tables)), qualifiers: [2]string{t.Database, t.Schema}}
	if !r.skipConditions && (r.filtered == nil || r.filtered.IsFiltered(t)) {
		src.rows = &rowSet{access: src.access}
	}
	r.out.Tables = append(r.out.Tables, Access{Table: t, Span: parser.Span(at), Scanned: true, rows: src.rows})
	return src
}

// wildcardTables returns the catalog's tables that events_* stands for.
func (r *resolver) wildcardTables(name syntax.Name) []*Table {
	prefix, ok := strings.CutSuffix(name.Last().Key, "*")
	if !ok {
		return nil
	}
	matching := slices.DeleteFunc(r.catalog.stubs(), func(t *Table) bool { return !strings.HasPrefix(strings.ToLower(t.Name), prefix) })
	ref := written(name)
	return loadAll(slices.DeleteFunc(matching, func(t *Table) bool {
		return !partMatches(t.Database, ref.Database) || !partMatches(t.Schema, ref.Schema)
	}))
}

func (r *resolver) unionSource(tables []*Table, at syntax.Span) source {
	result := &relation{}
	for _, t := range tables {
		src := r.tableSource(t, at)
		r.alignByName(result, &relation{columns: r.columnsOf(&src)}, UseOutput)
	}
	return source{rel: result}
}

// useNames carries out USE and SET search_path.
func (r *resolver) useNames(s *syntax.Use) {
	if s.Computed != nil {
		name, named := r.nameHeldBy(s.Computed), *s
		if name == nil {
			r.opaque(nil, s.Computed.Span, s.Computed.What, nil)
			name = syntax.Name{identOf("?")}
		}
		s = &named
		s.Pick(name)
	}
	if s.Database.Key == "" && len(s.Schemas) == 0 {
		r.path = r.defaults
		return
	}
	if s.Either && len(s.Schemas) == 1 && r.catalog.hasDatabase(s.Schemas[0].Name) {
		r.path.database = s.Schemas[0].Name
		r.path.schemas = nil
		return
	}
	if s.Database.Key != "" {
		r.path.database = s.Database.Name
		r.path.schemas = nil
	}
	if len(s.Schemas) > 0 {
		r.path.schemas = nil
	}
	for _, schema := range s.Schemas {
		if schema.Key != "$user" && schema.Key != "" {
			r.path.schemas = append(r.path.schemas, schema.Name)
		}
	}
}

// hasDatabase reports whether name is a database, and no schema, of the catalog.
func (c *Catalog) hasDatabase(name string) bool {
	tables := c.stubs()
	return slices.ContainsFunc(tables, func(t *Table) bool { return strings.EqualFold(t.Database, name) }) &&
		!slices.ContainsFunc(tables, func(t *Table) bool { return strings.EqualFold(t.Schema, name) })
}

// setConfig follows set_config('search_path', ...), which is SET in a function's form.
func (r *resolver) setConfig(call *syntax.Call) {
	if len(call.Args) < 2 {
		return
	}
	setting, known := call.Args[0].(*syntax.Literal)
	path, ok := call.Args[1].(*syntax.Literal)
	if known && setting.Kind == syntax.String && !strings.EqualFold(setting.Value, "search_path") {
		given := "sjis" // a value that is not known may be the worst
		if ok {
			given = strings.ToLower(path.Value)
		}
		if syntax.ChangesLexing(strings.ToLower(setting.Value), given) {
			r.opaque(nil, call.Span, "a setting that changes how later SQL is read", nil)
		}
		return
	}
	if !known || !ok || setting.Kind != syntax.String || path.Kind != syntax.String {
		r.opaque(nil, call.Span, "a search path that is computed", nil)
		return
	}
	use := &syntax.Use{}
	for schema := range strings.SplitSeq(path.Value, ",") {
		use.Schemas = append(use.Schemas, identOf(strings.Trim(schema, ` "`)))
	}
	r.afterwards = append(r.afterwards, func() { r.useNames(use) })
}
