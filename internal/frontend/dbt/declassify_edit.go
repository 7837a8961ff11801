package dbt

import (
	"errors"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/base/yamlfile"
	"github.com/govlint/govlint/internal/frontend"
	"github.com/govlint/govlint/internal/frontend/dbt/reader"
)

// blankDecision lacks its reason and its owner. Until they are filled in it has no effect, and a warning asks for them.
const blankDecision = "config:\n  meta:\n    govlint:\n      declassify: {reason: \"\", owner: \"\"}"

// listItem matches the start of a line that begins an entry of a list with its name.
var listItem = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^( *)(- +)name:`) })

// Declassification implements frontend.Declassifier. It leaves alone YAML that it cannot add to without rewriting.
func (c code) Declassification(column string) (frontend.Insertion, bool) {
	n := c.node
	ofDBT := n.Package.File != nil && path.Base(n.Package.File.Path) == reader.ProjectFile
	if !ofDBT || n.Kind != reader.Model || n.Version != "" || n.Package.Installed || n.Column(column) == nil || isPattern(column) {
		return frontend.Insertion{}, false
	}
	entry := "- name: " + strconv.Quote(column) + "\n" + indented(blankDecision, 2)
	for _, doc := range n.Docs {
		if strings.EqualFold(doc.Text("name"), column) {
			if insertion, ok := addKeys(doc, blankDecision); ok && doc.Get("config") == nil && doc.Get("meta") == nil {
				return insertion, true
			}
			return addToMeta(doc)
		}
	}
	switch {
	case len(n.Docs) > 0:
		return addItemBefore(n.Docs[0], entry)
	case n.Entry.Dict != nil:
		insertion, ok := addKeys(n.Entry, "columns:\n"+indented(entry, 2))
		_, hasColumns := n.Entry.Lookup("columns")
		return insertion, ok && !hasColumns
	}
	name := path.Join(path.Dir(n.At.File.Path), n.Name+".yml")
	_, err := fs.Stat(c.framework.project.Files, name)
	text := "version: 2\n\nmodels:\n  - name: " + strconv.Quote(n.Name) + "\n    columns:\n" + indented(entry, 6) + "\n"
	return frontend.Insertion{Path: name, Text: text, Creates: true}, errors.Is(err, fs.ErrNotExist)
}

func indented(lines string, by int) string {
	margin := strings.Repeat(" ", by)
	return margin + strings.ReplaceAll(lines, "\n", "\n"+margin)
}

// itemLine finds the line on which an entry begins, and matches it with listItem.
func itemLine(e reader.Entry) (line source.Range, match []string) {
	at := e.Place()
	if at.File == nil {
		return source.Range{}, nil
	}
	lines := source.NewLines(at.File.Text)
	number, _ := lines.Locate(at.Start)
	start := lines.Start(number)
	return at.File.Range(start, start+len(lines.Line(number))), listItem().FindStringSubmatch(lines.Line(number))
}

func addKeys(e reader.Entry, keys string) (frontend.Insertion, bool) {
	line, match := itemLine(e)
	if match == nil {
		return frontend.Insertion{}, false
	}
	return frontend.Insertion{Path: line.File.Path, Offset: line.End, Text: "\n" + indented(keys, len(match[1])+len(match[2]))}, true
}

func addItemBefore(e reader.Entry, item string) (frontend.Insertion, bool) {
	line, match := itemLine(e)
	if match == nil {
		return frontend.Insertion{}, false
	}
	return frontend.Insertion{Path: line.File.Path, Offset: line.Start, Text: indented(item, len(match[1])) + "\n"}, true
}

// addToMeta puts a blank decision in the deepest of a column's mappings that lies on the way to it.
func addToMeta(doc reader.Entry) (frontend.Insertion, bool) {
	at := doc.Place()
	if at.File == nil {
		return frontend.Insertion{}, false
	}
	documents, err := yamlfile.Parse(*at.File)
	if err != nil || len(documents) != 1 {
		return frontend.Insertion{}, false
	}
	mapping := mappingAt(documents[0].Node(), at.Position())
	keys := []string{"config", "meta", "govlint", "declassify"}
	if doc.Get("meta") != nil && doc.Map("config").Get("meta") == nil { // dbt refuses a column with both
		keys = keys[1:]
	}
	for mapping != nil && len(keys) > 0 && valueOf(mapping, keys[0]) != nil {
		mapping = valueOf(mapping, keys[0])
		keys = keys[1:]
	}
	// A mapping with an anchor or a merge key is shared with other columns.
	if mapping == nil || len(keys) == 0 || mapping.Kind != yaml.MappingNode || len(mapping.Content) == 0 || mapping.Anchor != "" || valueOf(mapping, "<<") != nil {
		return frontend.Insertion{}, false
	}
	text := strings.Join(keys, ": {") + `: {reason: "", owner: ""` + strings.Repeat("}", len(keys))
	first := mapping.Content[0]
	if mapping.Style&yaml.FlowStyle != 0 {
		text += ", "
	} else {
		text += "\n" + strings.Repeat(" ", first.Column-1)
	}
	lines := source.NewLines(at.File.Text)
	before := []rune(lines.Line(first.Line))[:first.Column-1]
	return frontend.Insertion{Path: at.File.Path, Offset: lines.Start(first.Line) + len(string(before)), Text: text}, true
}

// mappingAt returns the mapping that has a key or a value at a position, or nil.
func mappingAt(node *yaml.Node, at source.Position) *yaml.Node {
	isAt := func(inner *yaml.Node) bool {
		return inner.Kind == yaml.ScalarNode && inner.Line == at.Line && inner.Column <= at.Column && at.Column <= inner.Column+len(inner.Value)
	}
	if node.Kind == yaml.MappingNode && slices.ContainsFunc(node.Content, isAt) {
		return node
	}
	for _, inner := range node.Content {
		if found := mappingAt(inner, at); found != nil {
			return found
		}
	}
	return nil
}

func valueOf(mapping *yaml.Node, key string) *yaml.Node {
	for i := 0; mapping.Kind == yaml.MappingNode && i < len(mapping.Content); i += 2 {
		if mapping.Content[i].Value == key {
			return mapping.Content[i+1]
		}
	}
	return nil
}
