package resolver

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/govlint/govlint/internal/sql/syntax"
)

// A tableFunc is a built-in whose rows come from its arguments alone.
type tableFunc struct {
	// columns are the names that it gives. With none it gives one, called like its alias.
	columns []string
	// more is set when the data decides which other columns there are.
	more bool
	// file is set when it reads the file that its first argument names.
	file bool
}

var tableFunctions = sync.OnceValue(func() map[string]tableFunc {
	all := map[string]tableFunc{}
	for names, f := range map[string]tableFunc{
		"unnest generate_series range regexp_matches regexp_split_to_table string_to_table generate_subscripts " +
			"json_object_keys jsonb_object_keys jsonb_path_query skeys svals": {more: true},
		"json_populate_record json_populate_recordset jsonb_populate_record jsonb_populate_recordset json_to_record " +
			"json_to_recordset jsonb_to_record jsonb_to_recordset json_table xmltable json_tuple json_tree inline inline_outer stack " +
			"parse_url_tuple generator nodes sequence repeat repeat_row openxml variant_explode variant_explode_outer glob " +
			"unpivot aclexplode pg_options_to_table pg_get_keywords pg_partition_tree pg_timezone_names pragma_table_info pragma_database_size pragma_version " +
			"infer_schema sql_keywords fn_my_permissions fn_listextendedproperty ts_debug pragma_show pragma_metadata_info pragma_platform pragma_user_agent " +
			"fn_helpcollations fn_virtualfilestats fn_builtin_permissions fn_servershareddrives collations": {more: true},
		"json_array_elements json_array_elements_text jsonb_array_elements jsonb_array_elements_text": {columns: []string{"value"}},
		"json_each_text jsonb_each jsonb_each_text each":                                              {columns: []string{"key", "value"}},
		"json_each":                            {columns: []string{"key", "value"}, more: true},
		"flatten":                              {columns: []string{"seq", "key", "path", "index", "value", "this"}},
		"split_to_table strtok_split_to_table": {columns: []string{"seq", "index", "value"}},
		"vector_distances":                     {columns: []string{"distance"}},
		"ai_generate_chunks":                   {columns: []string{"chunk", "chunk_order", "chunk_offset", "chunk_length", "chunk_set_id"}},
		"openjson":                             {columns: []string{"key", "value", "type"}},
		"string_split":                         {columns: []string{"value"}, more: true},
		"explode explode_outer":                {columns: []string{"col"}, more: true},
		"posexplode posexplode_outer":          {columns: []string{"pos", "col"}, more: true},
		"read_csv read_csv_auto read_parquet parquet_scan read_json read_json_auto read_ndjson read_xlsx read_text read_blob " +
			"read_ndjson_auto read_json_objects read_ndjson_objects read_avro parquet_metadata parquet_schema sniff_csv " +
			"read_files cloud_files delta_scan iceberg_scan st_read": {file: true},
	} {
		for name := range strings.FieldsSeq(names) {
			all[name] = f
		}
	}
	return all
})

// tableFunction adds a function in FROM to sc. Its arguments may name the tables to its left.
func (r *resolver) tableFunction(sc *scope, t *syntax.TableFunc) {
	if len(t.Calls) == 0 {
		r.unsupported(t.Span, "this table function")
		return
	}
	name := t.Calls[0].Name.Last()
	if table := r.tableNamedBy(t.Calls[0]); table != nil {
		r.useAll(sc, UseFilter, t.Calls[0].Args[1:]...)
		r.table(sc, &syntax.TableName{Span: t.Span, Name: table, Alias: t.Alias})
		return
	}
	if tableFunctions()[name.Key].file && len(t.Calls[0].Args) > 0 && !r.functions[name.Key] {
		r.fileFunction(sc, t)
		return
	}
	if t.Alias.Name.Key != "" {
		name = t.Alias.Name
	}
	var columns []column
	for _, call := range t.Calls {
		columns = append(columns, r.callColumns(sc, call, name)...)
	}
	whole := r.wholeElement(t, columns)
	members := slices.IndexFunc(columns, func(c column) bool { return c.spare && r.nodes[c.value].form == takesColumn })
	var rest column
	if members >= 0 && len(t.Calls) == 1 {
		rest = columns[members]
	}
	all := r.anyPartOf(r.anyOf(columns))
	spare := slices.ContainsFunc(columns, func(c column) bool { return c.spare })
	element := spare && r.nodes[columns[0].value].element
	columns = counted(columns)

	names := t.Alias.Columns
	if len(t.Columns) > 0 && !spare && len(t.Calls) == 1 && r.followed[t.Calls[0]] && len(columns) == len(t.Columns) {
		columns = r.renamed(&relation{columns: columns}, t.Columns).columns
	} else if len(t.Columns) > 0 {
		columns = r.declared(t.Columns, all)
		spare = false
	}
	offsets := 0
	if t.Offset.Key != "" {
		offsets = 1
	}
	if len(names) > len(columns)+offsets && len(t.Columns) == 0 {
		columns = r.spread(columns, len(names)-offsets, t.Calls[0])
	}
	if offsets > 0 {
		columns = append(columns, column{name: t.Offset, item: t.Span, value: r.positionIn(whole, all, t.Span)})
	}
	if spare && (len(names) == 0 || len(t.Calls) == 1 && len(columns) > len(names)) {
		if !rest.spare || len(names) > 0 {
			rest = r.spareFieldsOf(all, t.Span)
		}
		columns = append(columns, rest)
		r.nodes[columns[len(columns)-1].value].element = element
	}
	src := source{alias: name, rel: &relation{columns: columns}, ofFunction: true, element: whole}
	if r.followed[t.Calls[0]] {
		src.followed = t.Span
	}
	r.addSource(sc, src, t.Alias)
}

// tableNamedBy returns the table whose rows a call returns, where a constant names it.
func (r *resolver) tableNamedBy(call *syntax.Call) syntax.Name {
	name := dottedKey(call.Name)
	if name != "table_changes" && name != "query_table" || len(call.Args) == 0 || r.functions[name] {
		return nil
	}
	if text, ok := call.Args[0].(*syntax.Literal); ok && text.Kind == syntax.String {
		return plainlyNamed(text.Value, text.Span)
	}
	return nil
}

// takesTables reports whether a built-in is given its rows as a table or a query, and reads no others.
func takesTables(call *syntax.Call) bool {
	hasTable := slices.ContainsFunc(call.Args, func(arg syntax.Expr) bool {
		if named, ok := arg.(*syntax.Named); ok {
			arg = named.Value
		}
		_, ok := arg.(*syntax.Subquery)
		return ok
	})
	if len(call.Name) == 2 {
		modelAlone := []string{
			"forecast", "explain_forecast", "evaluate", "training_info", "confusion_matrix", "roc_curve",
			"arima_evaluate", "arima_coefficients", "feature_importance", "global_explain", "trial_info",
		}
		return (hasTable || slices.Contains(modelAlone, call.Name[1].Key)) && (call.Name[0].Key == "ml" || call.Name[0].Key == "ai")
	}
	return hasTable && slices.Contains([]string{
		"ai_forecast", "appends", "changes", "exclude_columns", "gap_fill", "predict", "range_sessionize", "vector_search",
	}, dottedKey(call.Name))
}

// passedThrough returns the columns of a built-in that gives the rows of its table as they are, or nil for any other call.
func (r *resolver) passedThrough(sc *scope, call *syntax.Call) []column {
	name := dottedKey(call.Name)
	if !isAmong(name, "appends changes exclude_columns") || len(call.Args) == 0 || r.functions[name] || len(r.catalog.routinesNamed(name)) > 0 {
		return nil
	}
	input, ok := uncast(call.Args[0]).(*syntax.Subquery)
	if !ok || input.Exists {
		return nil
	}
	rows := source{rel: r.query(sc, input.Query)}
	r.useAll(sc, UseFilter, call.Args[1:]...)
	if name == "exclude_columns" {
		return r.otherColumns(&scope{sources: []source{rows}}, r.describedNames(call.Args[1:]), call.Span)
	}
	added := []syntax.Ident{identOf("_CHANGE_TYPE"), identOf("_CHANGE_TIMESTAMP")}
	if name == "changes" {
		added = append(added, identOf("_CHANGE_IS_FOR_UPDATE"))
	}
	columns := slices.Concat(rows.rel.columns, r.declared(added, constant))
	for i := range columns {
		columns[i].item = call.Span
	}
	return columns
}

// describedNames returns, in lower case, the columns that DESCRIPTOR(a, b) lists without quotes.
func (r *resolver) describedNames(args []syntax.Expr) (names []string) {
	for _, arg := range args {
		descriptor, ok := uncast(arg).(*syntax.Literal)
		if !ok || descriptor.Kind != syntax.Word || descriptor.Value != "descriptor" {
			continue
		}
		tokens := syntax.Tokens(r.dialect, r.text[descriptor.Start:descriptor.End])
		for i := 2; i+1 < len(tokens); i++ {
			if tokens[i].IsWord && isAmong(tokens[i-1].Text, "( ,") && isAmong(tokens[i+1].Text, ", )") {
				names = append(names, tokens[i].Text)
			}
		}
	}
	return names
}

func (r *resolver) declared(names []syntax.Ident, v value) []column {
	columns := make([]column, len(names))
	for i, name := range names {
		columns[i] = column{name: name, item: name.Span, value: v}
	}
	return columns
}

// callColumns returns the columns of one call. One that has no name of its own takes name.
func (r *resolver) callColumns(sc *scope, call *syntax.Call, name syntax.Ident) []column {
	f := r.callee(sc, call)
	if columns := r.followRemote(sc, call); columns != nil {
		return columns
	}
	if columns := r.followTableFunction(sc, f, call); columns != nil {
		return columns
	}
	shape, isTableFunc := tableFunctions()[call.Name.Last().Key]
	if columns := r.passedThrough(sc, call); columns != nil {
		return columns
	}
	if r.bodies[call.Name.Last().Key] || f.opaque || takesTables(call) {
		return []column{r.fieldsOf(r.call(sc, f, call), call.Span)} // a local body is judged where it is defined
	}
	if !f.known && !r.isSystem(written(call.Name).TableKey()) {
		r.opaque(sc, call.Span, fmt.Sprintf("the table function %s", f.name), call.Args)
		return []column{r.fieldsOf(constant, call.Span)}
	}
	var columns []column
	if f.name == "unnest" && len(call.Args) > 1 {
		for _, arg := range call.Args {
			one := *call
			one.Args = []syntax.Expr{arg}
			columns = append(columns, column{name: name, item: call.Span, value: r.call(sc, f, &one), anyCase: true})
		}
		return append(columns, r.spareFieldsOf(r.anyOf(columns), call.Span))
	}
	if f.name == "unnest" && r.naming.ValueTables && len(call.Args) == 1 {
		columns = r.listedRows(sc, call)
		if columns != nil {
			return columns
		}
		return r.elementColumns(r.call(sc, f, call), name, r.holdsScalars(call.Args[0]), call.Span)
	}
	v := r.call(sc, f, call)
	if f.name == "unnest" && r.naming.UnnestsRows || strings.HasPrefix(f.name, "inline") {
		columns = r.knownFields(v, call.Span)
		if columns != nil {
			r.asElement(v)
			return columns
		}
	}
	for _, own := range shape.columns {
		columns = append(columns, column{name: syntax.Ident{Name: own, Key: own}, item: call.Span, value: v, anyCase: true})
	}
	if len(columns) == 0 {
		columns = append(columns, column{name: name, item: call.Span, value: v})
	}
	if shape.more || !isTableFunc {
		columns = append(columns, r.spareFieldsOf(v, call.Span))
	}
	return columns
}

// spread widens a function's columns to n, where an array of rows or a map gives several.
// Leading arrays that the catalog shows to hold single values keep one column each.
func (r *resolver) spread(columns []column, n int, call *syntax.Call) []column {
	single := 0
	for single < len(columns)-1 && r.isScalar(columns[single].value) {
		single++
	}
	rest := r.wrap(r.anyOf(columns[single:]), node{effect: shuffles})
	columns = columns[:single:single]
	for len(columns) < n {
		columns = append(columns, column{item: call.Span, value: rest})
	}
	return columns
}

// fileFunction adds the file that a function such as read_csv takes as a table.
func (r *resolver) fileFunction(sc *scope, t *syntax.TableFunc) {
	for i, arg := range t.Calls[0].Args {
		if op, ok := arg.(*syntax.Op); ok && i > 0 && op.Op == syntax.OpEq && len(op.Args) == 2 {
			if option, ok := op.Args[0].(*syntax.ColumnRef); ok && len(option.Name) == 1 { // header = true
				arg = op.Args[1]
			}
		}
		r.useAll(sc, UseOutput, arg)
	}
	at := t.Calls[0].Args[0].Pos()
	src := r.tableSource(r.tableAt(Ref{Table: strings.Trim(r.text[at.Start:at.End], `'"`)}), t.Span)
	src.alias = t.Calls[0].Name.Last()
	r.addSource(sc, src, t.Alias)
}

// wholeElement returns what the name of a table function stands for as a value, or constant.
func (r *resolver) wholeElement(t *syntax.TableFunc, columns []column) value {
	whole := r.markElements(t, columns)
	if len(columns) != 1 || !r.naming.RowFunctions {
		whole = constant
	}
	if r.naming.ValueTables && len(columns) > 0 {
		whole = r.elementOf(columns[0].value)
	}
	return whole
}

// positionIn returns the position of an element, which tells how many there are and nothing of their values.
func (r *resolver) positionIn(whole, all value, at syntax.Span) value {
	position := r.add(function("position", changes, at))
	if whole != constant {
		r.feed(position, r.wrap(whole, node{effect: copies, form: takesField, path: r.word(noMember)}), UseFilter)
	} else {
		r.feed(position, all, UseFilter)
	}
	return position
}
