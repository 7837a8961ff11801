package dbt

import (
	"errors"
	"io/fs"
	"path"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/govlint/govlint/internal/base/source"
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
			insertion, ok := addKeys(doc, blankDecision)
			return insertion, ok && doc.Get("config") == nil && doc.Get("meta") == nil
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
