package dbt

import (
	"cmp"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/base/prose"
	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/frontend/dbt/compile"
	"github.com/govlint/govlint/internal/frontend/dbt/reader"
	"github.com/govlint/govlint/parser"
)

func (n *Node) docs() []reader.Entry {
	docs := n.Docs
	for _, twin := range n.twins {
		docs = slices.Concat(docs, twin.Docs)
	}
	return docs
}

// docName returns the name that YAML gives a column, without quotes or brackets around it.
func docName(doc reader.Entry) string {
	name := strings.TrimSpace(doc.Text("name"))
	if first, rest := cutQuoted(name); rest == "" {
		name = first
	}
	return patternOf(name)
}

// cutQuoted splits a text after the quoted name that it starts with. The name is empty if there is none.
func cutQuoted(text string) (name, rest string) {
	if text == "" || source.IsWordByte(text[0]) {
		return "", text
	}
	for _, pair := range []string{`""`, "``", "[]", "''"} {
		if inside, opens := strings.CutPrefix(text, pair[:1]); opens {
			if name, rest, closes := strings.Cut(inside, pair[1:]); closes {
				return name, rest
			}
		}
	}
	return "", text
}

// rootOf returns the column at the start of a path into a struct, an array or JSON, or "" if name is no path.
func rootOf(name string) string {
	if root, rest := cutQuoted(name); root != "" && rest != "" {
		return root
	}
	if compile.PlainName(name) {
		return ""
	}
	end := strings.IndexAny(name, ".:[")
	for _, arrow := range []string{"->", "#>"} {
		if i := strings.Index(name, arrow); i >= 0 && (end < 0 || i < end) {
			end = i
		}
	}
	return strings.TrimSpace(name[:max(end, 0)])
}

// hasExactName reports whether YAML says that a column's name is quoted, and so has just that letter case.
func hasExactName(doc reader.Entry) bool {
	return doc.Field("quote") == true || strings.HasPrefix(doc.Text("name"), `"`)
}

// applyDoc gives a column's marks and description to the columns that its YAML is about.
func (b *builder) applyDoc(n *Node, doc reader.Entry) {
	var marked Marked
	if mayBeMarked(doc) {
		n.declassify(doc)
		marked = b.marksOf(n.Package, doc)
	}
	name := docName(doc)
	columns := b.documented(n, doc, name, marked.any())
	if len(columns) == 0 && marked.Sensitive() {
		n.warnings = append(n.warnings, lostMark(n, doc))
	}
	for _, c := range columns {
		if path := fieldOf(name, c); path != "" {
			c.markField(path, marked)
			continue
		}
		c.merge(marked)
		if description := doc.Text("description"); !strings.Contains(description, "{{") {
			c.Description = cmp.Or(c.Description, strings.TrimSpace(description))
		}
	}
}

// mayBeMarked is false for most entries: those with only keys that no mark is written under.
func mayBeMarked(doc reader.Entry) bool {
	for key := range doc.All() {
		switch key {
		case "name", "description", "data_type", "data_tests", "tests", "constraints", "quote":
		default:
			return true
		}
	}
	return false
}

// documented returns the columns that an entry is about. One that is marked is listed if the node may have it.
func (b *builder) documented(n *Node, doc reader.Entry, name string, marked bool) (columns []*Column) {
	find := n.Column
	if marked {
		find = n.markable
	}
	add := func(c *Column) {
		if c != nil {
			columns = append(columns, c)
		}
	}
	switch root := rootOf(name); {
	case strings.Trim(name, "*") == "":
	case isPattern(name):
		for _, c := range n.Columns {
			if matches(name, c.Name) {
				add(c)
			}
		}
	case root == "" || n.Column(name) != nil:
		add(find(name))
	default: // a field
		// Without a column of that root, the dots may be part of one name.
		if n.Column(root) == nil && b.dialect != parser.BigQuery || hasExactName(doc) {
			add(find(name))
		}
		add(find(root))
	}
	return columns
}

// markable returns a column for a mark, which it lists if it may be among the unlisted ones. It returns nil if there is none.
func (n *Node) markable(name string) *Column {
	c, rest := n.Column(name), n.Rest()
	if c == nil && rest != nil {
		c = n.add(name)
		c.Declared = n.Derived()
		c.Supposed = rest.Supposed
		c.When = rest.When
	}
	return c
}

func lostMark(n *Node, doc reader.Entry) *source.Error {
	hint := "remove the entry, or move the mark to the column's new name"
	if isPattern(docName(doc)) {
		hint = "write its name out, or give govlint the variable that it comes from"
	} else if near := prose.Nearest(docName(doc), n.columnNames()); near != "" {
		hint = "did you mean " + near + "?"
	}
	return source.Errorf(doc.Place().Position(), "%s has no column %s, so this mark protects nothing; %s", n.Label(), docName(doc), hint)
}
