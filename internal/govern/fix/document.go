package fix

import (
	"iter"
	"slices"
	"strings"
	"unicode"

	"github.com/govlint/govlint/internal/sql/syntax"
	"github.com/govlint/govlint/parser"
)

// Words returns the runs of letters, digits and underscores in a text, in lower case.
// A search by words finds a name in any quotes, in a string, in a template and in SQL that does not parse.
func Words(text string) iter.Seq[string] {
	return strings.FieldsFuncSeq(strings.ToLower(text), func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// keyword returns the word by which a name is searched for: its longest.
func keyword(name string) (longest string) {
	for word := range Words(name) {
		if len(word) > len(longest) {
			longest = word
		}
	}
	return longest
}

// Names reports whether a text may name any of the given things.
func Names(text string, names ...string) bool {
	wanted := make(map[string]bool, len(names))
	for _, name := range names {
		wanted[keyword(name)] = true
	}
	for word := range Words(text) {
		if wanted[word] {
			return true
		}
	}
	return wanted[""] // a name without letters could be anywhere
}

// A wordIndex lists, for each word, the texts that have it.
type wordIndex map[string][]int

// add must be given the texts in order.
func (x wordIndex) add(i int, text string) {
	for word := range Words(text) {
		list := x[word]
		if len(list) == 0 {
			x[strings.Clone(word)] = []int{i}
		} else if list[len(list)-1] != i {
			x[word] = append(list, i)
		}
	}
}

// A document is a text's statements, and the words of each.
type document struct {
	sql        string
	dialect    parser.Dialect
	statements []parser.Statement
	words      wordIndex
	// movesPath is set when a statement changes where unqualified names are looked up.
	movesPath bool
}

func newDocument(sql string, dialect parser.Dialect, statements []parser.Statement) *document {
	d := &document{sql: sql, dialect: dialect, statements: statements, words: wordIndex{}}
	for i, s := range statements {
		d.words.add(i, textOf(s))
		if _, ok := rootOf(s).(*syntax.Use); ok {
			d.movesPath = true
		}
	}
	return d
}

// naming returns the statements in which a name may occur.
func (d *document) naming(name string) []int { return d.words[keyword(name)] }

func (d *document) line(statement int) int {
	return 1 + strings.Count(d.sql[:d.statements[statement].Span().Start], "\n")
}

func rootOf(s parser.Statement) syntax.Stmt { return syntax.Unit(s).Stmt() }

func textOf(s parser.Statement) string {
	return syntax.Unit(s).Source()[s.Span().Start:s.Span().End]
}

// contains reports whether test holds for n or for any node under it.
func contains(n syntax.Node, test func(syntax.Node) bool) (found bool) {
	syntax.Walk(n, func(n syntax.Node) bool {
		found = found || test(n)
		return !found
	})
	return found
}

func is[T syntax.Node](n syntax.Node) bool {
	_, ok := n.(T)
	return ok
}

// A target is a table or a view whose columns a fix changes.
type target struct {
	name syntax.Name
	// schema completes the names that have none.
	schema string
	Change
}

func (t target) String() string { return t.name.Last().Name }

// mayBe reports whether a name in a document may mean the target.
func (t target) mayBe(name syntax.Name, in *document) bool {
	if len(name) == 0 || name.Last().Key != t.name.Last().Key {
		return false
	}
	if in.movesPath && (len(name) == 1 || len(t.name) == 1) {
		return true
	}
	schemaOf := func(name syntax.Name) string {
		if len(name) > 1 {
			return name[len(name)-2].Key
		}
		return strings.ToLower(t.schema)
	}
	a, b := schemaOf(name), schemaOf(t.name)
	return a == b || a == "" || b == "" || among(a, tempSchemas) || among(b, tempSchemas)
}

const tempSchemas = "pg_temp temp tempdb _session"

// usedBy reports whether a statement that has the target's name among its words may depend on the changed columns.
// It goes by the statement's form alone, so it also serves for one that cannot be resolved.
func (t target) usedBy(s parser.Statement, in *document) bool {
	root := rootOf(s)
	named := Names(textOf(s), t.Columns...)
	switch root := root.(type) {
	case nil:
		return true
	case *syntax.Harmless:
		return named
	case *syntax.Comment:
		return named && t.Dropped
	case *syntax.Create:
		if t.mayBe(root.Name, in) && root.Query == nil && root.Clone == nil {
			return t.constrainedBy(root, syntax.Unit(s).Source())
		}
		if named && strings.Contains(strings.ToLower(textOf(s)), "references") {
			return true
		}
	}
	if onlyDrops(root) {
		return false
	}
	if contains(root, func(n syntax.Node) bool { return t.takenWholeBy(n, in) }) {
		return true
	}
	var aliases []string
	found := false
	syntax.Walk(root, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.TableName:
			if t.mayBe(n.Name, in) {
				found = true
				aliases = append(aliases, n.Name.Last().Key, n.Alias.Name.Key)
			}
		case *syntax.Alter:
			found = found || t.mayBe(n.Name, in)
		}
		return true
	})
	return found && (named || takesUnnamedColumns(root, aliases))
}

// takenWholeBy reports whether a node depends on all the target's columns, or reaches it in a way that is not followed.
func (t target) takenWholeBy(n syntax.Node, in *document) bool {
	mayBe := func(name syntax.Name) bool { return t.mayBe(name, in) }
	switch n := n.(type) {
	case *syntax.Literal:
		return n.Kind == syntax.String && Names(n.Value, t.String())
	case *syntax.TableName:
		return mayBe(n.Name) && len(n.Alias.Columns) > 0
	case *syntax.Insert:
		table, ok := n.Target.(*syntax.TableName)
		return ok && mayBe(table.Name) && len(n.Columns) == 0
	case *syntax.Merge, *syntax.MultiInsert, *syntax.Pivot, *syntax.Unpivot, *syntax.DynamicPivot:
		return contains(n, func(n syntax.Node) bool {
			table, ok := n.(*syntax.TableName)
			return ok && mayBe(table.Name)
		})
	case *syntax.Create:
		if n.View && mayBe(n.Name) && keepsViewColumns(in.dialect) {
			return true
		}
		return slices.ContainsFunc(slices.Concat(n.Like, n.Parents, []syntax.Name{n.Clone}), mayBe)
	case *syntax.Alter:
		return slices.ContainsFunc(n.Actions, func(a syntax.Alteration) bool {
			namesColumn := slices.Contains([]syntax.AlterKind{syntax.AddColumn, syntax.DropColumn, syntax.RenameColumn, syntax.Rewrite}, a.Kind)
			return !namesColumn && (mayBe(n.Name) || mayBe(a.To))
		})
	case *syntax.Load:
		return mayBe(n.Table)
	case *syntax.Routine:
		return mayBe(n.On) || len(n.On) == 0 // its header, which the tree lacks, may take or return the table's rows
	case *syntax.Opaque:
		return true
	}
	returning := returningOf(n)
	return returning != nil && returning.Into != nil && mayBe(returning.Into.Table)
}

// keepsViewColumns reports whether an engine refuses to replace a view with one that lacks a column, or has it with another type.
func keepsViewColumns(dialect parser.Dialect) bool {
	return dialect == parser.Postgres || dialect == parser.Redshift
}

// takesUnnamedColumns reports whether a statement reads columns without naming them. A table has one of the aliases.
func takesUnnamedColumns(root syntax.Node, aliases []string) bool {
	counted := map[syntax.Node]bool{}
	return contains(root, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Call:
			if n.Name.Last().Key == "count" && len(n.Args) == 1 && !n.Distinct {
				counted[n.Args[0]] = true
			}
		case *syntax.Star:
			return !counted[n] || len(n.Table) > 0 || n.Each
		case *syntax.Position:
			return true
		case *syntax.ColumnRef:
			return slices.Contains(aliases, n.Name.Last().Key)
		case *syntax.Joined:
			return slices.ContainsFunc(n.Joins, func(j syntax.Join) bool { return j.Natural })
		}
		return false
	})
}

// onlyDrops reports whether a statement is a DROP, or an IF around one.
func onlyDrops(root syntax.Stmt) bool {
	block, ok := root.(*syntax.Block)
	if !ok {
		return is[*syntax.Drop](root)
	}
	return len(block.Body) > 0 && !contains(block, is[*syntax.TableName]) && !slices.ContainsFunc(block.Body, func(s syntax.Stmt) bool { return !onlyDrops(s) })
}

// constrainedBy reports whether the target's own definition has more to say of a changed column than its name and type.
func (t target) constrainedBy(create *syntax.Create, sql string) bool {
	rest := []byte(sql[create.Start:create.End])
	blank(rest, create.Start, create.Name.Last().Span)
	for i, column := range create.Columns {
		if !slices.ContainsFunc(t.Columns, func(name string) bool { return strings.EqualFold(name, column.Name.Name) }) {
			continue
		}
		blank(rest, create.Start, column.Name.Span)
		blank(rest, create.Start, column.Type.Span)
		end := create.End
		if i+1 < len(create.Columns) {
			end = create.Columns[i+1].Name.Start
		}
		own, _, _ := strings.Cut(sql[max(column.Name.End, column.Type.End):max(end, column.Name.End, column.Type.End)], ",")
		if Names(own, "references", "check", "unique", "key") {
			return true
		}
	}
	return Names(string(rest), t.Columns...)
}

// blank wipes a span from text, which starts at an offset of the file.
func blank(text []byte, offset int32, span syntax.Span) {
	for i := max(span.Start-offset, 0); i < span.End-offset && int(i) < len(text); i++ {
		text[i] = ' '
	}
}
