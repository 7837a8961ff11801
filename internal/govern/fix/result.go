package fix

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/govlint/govlint/internal/govern/evaluator"
	"github.com/govlint/govlint/internal/govern/rule"
	"github.com/govlint/govlint/internal/sql/resolver"
	"github.com/govlint/govlint/internal/sql/syntax"
	"github.com/govlint/govlint/parser"
)

// This file holds the part of a review that follows changed columns out of their statement.

// result reviews what becomes of a statement's result.
func (r *review) result(t *tree, change Change) string {
	if r.opts.Caution != nil {
		if reason := r.opts.Caution(change); reason != "" {
			return reason
		}
	}
	switch root := t.nodes[0].(type) {
	case *syntax.Create:
		return r.create(t, root, change)
	case *syntax.Wrapped:
		if create, ok := root.Stmt.(*syntax.Create); ok { // EXPLAIN ANALYZE runs it
			return r.create(t, create, change)
		}
		return r.export(t, root.Stmt.Pos(), change)
	}
	for _, n := range t.nodes {
		block, ok := n.(*syntax.Select)
		switch {
		case !ok || block.Into == nil:
		case len(block.Into.Table) == 0:
			return r.export(t, syntax.Span{Start: t.facts.Span.Start, End: block.Into.Start}, change)
		default:
			return r.made(t, r.targetOf(block.Into.Table, change), block.Into.Temporary)
		}
	}
	return r.rereadBy(t)
}

func (f *file) isOwn(path string) bool { return path == f.opts.Path }

func (r *review) targetOf(name syntax.Name, change Change) target {
	return target{name: name, schema: r.engine.Settings().Schema, Change: change}
}

func (t target) usedAt(where string) string {
	return fmt.Sprintf("%s uses %s, and may count on %s", where, t, t.columnList())
}

func (t target) columnList() string {
	const most = 3
	if len(t.Columns) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(t.Columns[:most], ", "), len(t.Columns)-most)
	}
	return strings.Join(t.Columns, ", ")
}

var clientCommand = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\s*\\(gset|gexec|crosstabview)`) })

// rereadBy finds what takes up a result after it has gone to the client.
func (r *review) rereadBy(t *tree) string {
	if command := clientCommand().FindStringSubmatch(r.sql[r.parsed[t.index].Span().End:]); command != nil {
		return `the rows go to \` + command[1] + ", which may count on the columns"
	}
	for _, i := range r.document().naming("result_scan") {
		if i > t.index {
			return r.lineOf(i) + " may read the result again, with RESULT_SCAN"
		}
	}
	return ""
}

var (
	// location matches a file's name or a stage.
	location = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`'[^']*[./][^']*'|@[\w.~%/-]+`) })
	// numberedColumn matches an option that picks a column by its position.
	numberedColumn = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)\$\d|(dist|sort)key\s*\(\s*\d`) })
)

// around returns a statement's text without some spans.
func (t *tree) around(spans ...syntax.Span) string {
	text := []byte(t.source(syntax.Span(t.facts.Span)))
	for _, span := range spans {
		blank(text, t.facts.Span.Start, span)
	}
	return string(text)
}

// inOptions looks at the clauses around a query, such as FORCE_QUOTE and PARTITION BY, which the tree lacks.
func inOptions(options string, change Change) string {
	if Names(options, change.Columns...) || numberedColumn().MatchString(options) {
		return "the statement's options name the column"
	}
	return ""
}

// export reviews rows that go to a file.
func (r *review) export(t *tree, query syntax.Span, change Change) string {
	options := t.around(query)
	place := location().FindString(options)
	if reason := inOptions(strings.Replace(options, place, "", 1), change); reason != "" || place == "" {
		return reason
	}
	place = strings.TrimRight(strings.Trim(place, "'"), "/")
	uses := func(d *document, self int) (line int) {
		for _, i := range d.naming(place) {
			if i != self && !isExport(d.statements[i]) && strings.Contains(textOf(d.statements[i]), place) {
				return d.line(i)
			}
		}
		return 0
	}
	if line := uses(r.document(), t.index); line > 0 {
		return fmt.Sprintf("line %d may read the exported file", line)
	}
	return r.opts.Project.search(place, r.isOwn, func(file *projectFile, d *document) string {
		if line := uses(d, -1); line > 0 {
			return fmt.Sprintf("%s:%d may read the exported file", file.path, line)
		}
		return ""
	})
}

// isExport reports whether a statement only writes files.
func isExport(s parser.Statement) bool {
	w, ok := rootOf(s).(*syntax.Wrapped)
	return ok && among(w.Kind, "copy unload export") && !contains(w, func(n syntax.Node) bool { return is[*syntax.File](n) || is[*syntax.TableFunc](n) })
}

var orReplace = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)^create\s+or\s+replace\b`) })

// create reviews CREATE TABLE AS and CREATE VIEW.
func (r *review) create(t *tree, create *syntax.Create, change Change) string {
	made := r.targetOf(create.Name, change)
	if create.Query == nil || create.Recursive {
		return made.usedAt(r.lineOf(t.index))
	}
	spans := []syntax.Span{create.Query.Span, create.Name.Last().Span}
	for _, column := range create.Columns {
		spans = append(spans, column.Name.Span)
		dataType := t.source(column.Type.Span)
		// MySQL matches these columns with the query's by name, and the others by position.
		masked := Names(column.Name.Name, change.Columns...) || r.file.dialect == parser.MySQL
		if masked && dataType != "" && (!change.Text || !HoldsAnyMask(dataType, r.file.dialect)) {
			return mayNotFit(made.String(), column.Name.Name, dataType)
		}
	}
	if reason := inOptions(t.around(spans...), change); reason != "" {
		return reason
	}
	if create.View && keepsViewColumns(r.file.dialect) && orReplace().MatchString(t.source(create.Span)) && !r.keepsTypes() {
		return "CREATE OR REPLACE VIEW cannot drop a column of the existing view, or change its type"
	}
	return r.made(t, made, create.Temporary)
}

// keepsTypes reports whether each column stays, with exactly the type that it had.
func (r *review) keepsTypes() bool {
	return !r.opts.Drop && !slices.ContainsFunc(r.goals, func(g *goal) bool { return !g.givesText || !strings.EqualFold(g.dataType, "text") })
}

func mayNotFit(table, column, dataType string) string {
	return "the masked value may not fit " + table + "." + column + ", which is " + dataType
}

// made reviews the users of a table or a view that a statement makes.
func (r *review) made(t *tree, made target, temporary bool) string {
	if slices.Contains(made.Columns, "") {
		return "the column of " + made.String() + " is named after its expression; give it an alias first"
	}
	if len(t.facts.Writes) > 0 { // the catalog lists it, so the resolver does not follow values through it
		return r.stored(t, made, t.facts.Writes[0].Table)
	}
	d := r.document()
	for _, i := range d.naming(made.String()) {
		if i < t.index && runsLater(rootOf(d.statements[i])) && made.usedBy(d.statements[i], d) {
			return made.usedAt(r.lineOf(i))
		}
	}
	if reason := r.readers(t.index, made); reason != "" {
		return reason
	}
	return r.opts.Project.user(made, r.isOwn, temporary || strings.HasPrefix(made.String(), "#"))
}

// runsLater reports whether a statement defines SQL that can run after it.
func runsLater(root syntax.Stmt) bool {
	return root == nil || contains(root, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Create:
			return n.View && n.Query != nil
		case *syntax.Wrapped:
			return !among(n.Kind, "copy unload export explain")
		}
		return is[*syntax.Routine](n)
	})
}

// readers reviews the later statements that use one of the file's own tables.
func (r *review) readers(maker int, table target) string {
	d := r.document()
	end := len(r.parsed)
	for _, i := range d.naming(table.String()) {
		if i <= maker {
			continue
		}
		s := r.current[i]
		if drop, ok := rootOf(s).(*syntax.Drop); ok && !drop.Truncate && slices.ContainsFunc(drop.Names, func(name syntax.Name) bool { return sameName(name, table.name) }) {
			end = i
			break
		}
		if !table.usedBy(s, d) {
			continue
		}
		if !r.marked.has(i) || len(r.marked.facts(i).Problems) > 0 || !table.onlyReadBy(s, d) {
			return table.usedAt(r.lineOf(i))
		}
		if reason := r.statement(i); reason != "" {
			return reason
		}
	}
	return r.hiddenReader(maker, end, table)
}

func sameName(a, b syntax.Name) bool {
	return slices.EqualFunc(a, b, func(x, y syntax.Ident) bool { return x.Key == y.Key && x.Quoted == y.Quoted })
}

// hiddenReader finds a statement between two others that may read a table without naming it.
func (r *review) hiddenReader(after, before int, table target) string {
	for _, i := range r.opaque {
		if i > after && i < before {
			return r.lineOf(i) + " runs SQL that govlint cannot see, which may use " + table.String()
		}
	}
	return ""
}

// onlyReadBy reports whether a statement is a query of the target, in a form that a review can follow.
func (t target) onlyReadBy(s parser.Statement, in *document) bool {
	root := rootOf(s)
	if t.Dropped {
		if create, ok := root.(*syntax.Create); ok && create.Query != nil && len(create.Columns) == 0 && !t.takenWholeBy(create, in) {
			root = create.Query
		}
		return !Names(textOf(s), t.Columns...) && isPlainStar(root)
	}
	return !contains(root, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Query, *syntax.Wrapped:
		case *syntax.Create:
			return n.Query == nil || t.takenWholeBy(n, in)
		case *syntax.Insert:
			table, ok := n.Target.(*syntax.TableName)
			return !ok || t.mayBe(table.Name, in)
		case syntax.Stmt:
			return true
		case *syntax.TableName:
			return false
		}
		return t.takenWholeBy(n, in)
	})
}

// isPlainStar reports whether a statement is SELECT * of one table, with nothing that counts the columns.
func isPlainStar(root syntax.Stmt) bool {
	q, ok := root.(*syntax.Query)
	if !ok || q.With != nil || len(q.Pipes) > 0 {
		return false
	}
	block, ok := q.Body.(*syntax.Select)
	if !ok || len(block.Items) != 1 || len(block.From) != 1 || block.Into != nil || block.Distinct || block.GroupByAll || len(block.GroupBy)+len(block.DistinctOn) > 0 {
		return false
	}
	star, isStar := block.Items[0].Expr.(*syntax.Star)
	table, isTable := block.From[0].(*syntax.TableName)
	if !isStar || !isTable || star.Each || star.Like != nil || len(star.Exclude) > 0 || len(table.Alias.Columns) > 0 {
		return false
	}
	byName := func(e syntax.Expr) bool {
		return e == nil || !takesUnnamedColumns(e, []string{table.Name.Last().Key, table.Alias.Name.Key})
	}
	return byName(block.Where) && !slices.ContainsFunc(q.OrderBy, func(key syntax.Expr) bool { return !is[*syntax.ColumnRef](key) || !byName(key) })
}

// insert reviews masked values that are inserted into a table.
func (r *review) insert(t *tree, insert *syntax.Insert) string {
	table, ok := insert.Target.(*syntax.TableName)
	if !ok {
		return "the rows go to files that a table may be laid over"
	}
	into := r.targetOf(table.Name, r.change(nil))
	if len(insert.Conflict)+len(insert.Set) > 0 || Names(t.around(insert.Source.Span), "conflict", "ignore", "replace") {
		return "the statement matches the new rows with those in " + into.String() + ", which are not masked"
	}
	create, sql := into.definition(r.document(), t.index)
	var stored *resolver.Table
	for _, w := range t.facts.Writes {
		if strings.EqualFold(w.Table.Name, into.String()) && slices.ContainsFunc(w.Sources, isMarked) {
			stored = w.Table
			into.Columns = append(into.Columns, w.Name)
		}
	}
	if stored == nil {
		into.Columns, ok = t.insertedColumns(insert, create)
		if !ok {
			return "govlint cannot tell which column of " + into.String() + " takes the masked value"
		}
	}
	for _, name := range into.Columns {
		dataType := declaredType(create, sql, name)
		if stored != nil && dataType == "" && stored.Column(name) != nil {
			dataType = stored.Column(name).Type
		}
		if dataType == "" {
			return "the catalog lacks the column types of " + into.String() + ", so the masked value may not fit"
		}
		if !into.Text || !HoldsAnyMask(dataType, r.file.dialect) {
			return mayNotFit(into.String(), name, dataType)
		}
	}
	if contains(t.nodes[0], func(n syntax.Node) bool {
		other, ok := n.(*syntax.TableName)
		return ok && other != table && into.mayBe(other.Name, r.document())
	}) {
		return "the statement also reads " + into.String() + ", whose old rows are not masked"
	}
	if insert.Returning != nil && (Names(t.around(insert.Source.Span, syntax.Span{Start: insert.Start, End: insert.Source.Start}), into.Columns...) || t.returnsStar(insert)) {
		return "the statement returns what it inserts, which would be masked"
	}
	if stored != nil {
		return r.stored(t, into, stored)
	}
	if reason := r.userBefore(t.index, t.index, into); reason != "" {
		return reason
	}
	if reason := r.readers(t.index, into); reason != "" {
		return reason
	}
	return r.opts.Project.user(into, r.isOwn, true)
}

func (t *tree) returnsStar(insert *syntax.Insert) bool {
	return slices.ContainsFunc(insert.Returning.Items, func(item syntax.SelectItem) bool {
		return contains(item.Expr, is[*syntax.Star]) || item.Start < insert.Source.Start
	})
}

func declaredType(create *syntax.Create, sql, column string) string {
	if create == nil {
		return ""
	}
	for _, def := range create.Columns {
		if strings.EqualFold(def.Name.Name, column) {
			return sql[def.Type.Start:def.Type.End]
		}
	}
	return ""
}

// insertedColumns returns the columns of one of the file's own tables that an INSERT fills with masked values.
func (t *tree) insertedColumns(insert *syntax.Insert, create *syntax.Create) (masked []string, ok bool) {
	if create == nil || insert.ByName || len(insert.Source.Pipes) > 0 || len(create.Like)+len(create.Parents) > 0 || setByName(insert.Source) {
		return nil, false
	}
	names := insert.Columns
	if len(names) == 0 {
		for _, def := range create.Columns {
			names = append(names, def.Name)
		}
	}
	for _, block := range arms(insert.Source) {
		slots, placed := t.slots(block)
		if placed != len(names) || placed != len(slots) {
			return nil, false
		}
		for i, s := range slots {
			if s.column != nil && slices.ContainsFunc(s.column.Sources, isMarked) || s.column == nil && t.holdsMarked(s.item.Expr) {
				masked = append(masked, names[i].Name)
			}
		}
	}
	return masked, true
}

// userBefore finds a statement before the one at end, other than self, that uses a table's changed columns.
func (r *review) userBefore(end, self int, table target) string {
	d := r.document()
	for _, i := range d.naming(table.String()) {
		if i < end && i != self && table.usedBy(r.current[i], d) {
			return table.usedAt(r.lineOf(i))
		}
	}
	return ""
}

// stored reviews a change to what a lasting table holds. Values are not followed through one, so nothing else may use the columns.
func (r *review) stored(t *tree, into target, table *resolver.Table) string {
	for _, name := range into.Columns {
		listed := table.Column(name)
		switch {
		case listed == nil:
			continue
		case into.Dropped:
			return fmt.Sprintf("the catalog lists %s.%s, so other SQL may count on it", table.Name, name)
		case listed.Type != "" && (!into.Text || !HoldsAnyMask(listed.Type, r.file.dialect)):
			return mayNotFit(table.Name, name, listed.Type)
		case r.needsMask(table, listed.Name):
			return fmt.Sprintf("whoever reads %s.%s must mask it, so it would be masked twice", table.Name, name)
		case r.opts.Project == nil:
			continue
		}
		for _, column := range []string{name, resolver.AnyColumn} {
			if derived, ok := r.opts.Project.derivedFrom()[table.Ref(column).Fold()]; ok {
				return fmt.Sprintf("%s is computed from %s.%s", derived.Table, table.Name, name)
			}
		}
	}
	if reason := r.userBefore(len(r.parsed), t.index, into); reason != "" {
		return reason
	}
	if reason := r.hiddenReader(t.index, len(r.parsed), into); reason != "" {
		return reason
	}
	return r.opts.Project.user(into, r.isOwn, false)
}

func (r *review) needsMask(table *resolver.Table, column string) bool {
	result, _ := r.engine.JudgeColumns(evaluator.OneColumn(table, column), r.who) // the context has proved valid
	return slices.ContainsFunc(result.Violations(), func(v evaluator.Violation) bool { return v.Rule == rule.MaskRequired })
}
