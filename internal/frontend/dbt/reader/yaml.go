package reader

import (
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/frontend"
	"github.com/govlint/govlint/internal/frontend/jinja"
	"github.com/govlint/govlint/internal/govern/rule"
)

var errUnsupported = errors.New("YAML with a tag, a key that is no scalar or a second document is not supported")

// IsUnsupported reports whether ParseValue refused YAML that dbt may read.
func IsUnsupported(err error) bool { return errors.Is(err, errUnsupported) }

// ParseValue reads YAML or JSON text.
func ParseValue(text string) (jinja.Value, error) {
	var root yaml.Node
	if err := unmarshal(text, &root); err != nil {
		return nil, err
	}
	c := &converter{}
	v := c.value(&root)
	if c.inexact || hasSecondDocument(text) {
		return nil, errUnsupported
	}
	return v, nil
}

func hasSecondDocument(text string) bool {
	var first, second yaml.Node
	decoder := yaml.NewDecoder(strings.NewReader(text))
	if len(text) > 1000 && !strings.Contains(text, "\n---") && !strings.Contains(text, "\n...") { // not worth a second reading
		return false
	}
	return decoder.Decode(&first) == nil && !errors.Is(decoder.Decode(&second), io.EOF)
}

// unmarshal also takes a question mark in an unquoted value inside brackets, as in {url: /a?b=1}.
// YAML and dbt allow it and the library does not, so another character stands in while it parses.
func unmarshal(text string, root *yaml.Node) error {
	const standIn = "\uE03F"
	err := yaml.Unmarshal([]byte(text), root)
	if err == nil || !strings.Contains(text, "?") {
		return err
	}
	if yaml.Unmarshal([]byte(strings.ReplaceAll(text, "?", standIn)), root) != nil {
		return err
	}
	queue := []*yaml.Node{root}
	for len(queue) > 0 {
		node := queue[0]
		node.Value = strings.ReplaceAll(node.Value, standIn, "?")
		queue = append(queue[1:], node.Content...)
	}
	return nil
}

func parseYAML(file *source.File) (Entry, *frontend.Fault) {
	entry, _, fault := parseProperties(file, nil)
	return entry, fault
}

// parseProperties parses a file without some of its lines, and says which nodes the rest is about.
func parseProperties(file *source.File, unwanted []source.Span) (Entry, []Section, *frontend.Fault) {
	var root yaml.Node
	lines := source.NewLines(file.Text)
	text := strings.TrimRight(withoutSpans(file.Text, unwanted), " \t\r\n") // dbt trims it too, so tabs are allowed at the end
	if err := unmarshal(text, &root); err != nil {
		message := strings.TrimPrefix(err.Error(), "yaml: ")
		at := source.Range{File: file}
		if number, rest, ok := strings.Cut(strings.TrimPrefix(message, "line "), ": "); ok {
			if line, err := strconv.Atoi(number); err == nil {
				message = rest
				at.Start = lines.Start(min(max(line, 1), lines.Count()))
				at.End = at.Start + len(lines.Line(line))
			}
		}
		const help = "mend the file: until then its marks and settings are lost"
		return Entry{}, nil, newFault(rule.UnparsedSQL, "the YAML is broken: "+message, help, at)
	}
	c := &converter{doc: &document{file, map[*jinja.Dict]source.Span{}}, lines: lines}
	d, _ := jinja.Freeze(c.value(&root)).(*jinja.Dict)
	return Entry{Dict: d, doc: c.doc}, sectionsOf(&root, file.Text, lines), nil
}

// A converter turns YAML nodes into Jinja values. An anchor's value is shared among its aliases, so that a small
// file cannot expand into a huge value.
type converter struct {
	doc     *document
	lines   *source.Lines
	anchors map[*yaml.Node]jinja.Value
	// inexact is set when the text has something that dbt may read differently.
	inexact bool
}

func (c *converter) value(n *yaml.Node) jinja.Value {
	var v jinja.Value
	c.inexact = c.inexact || (n.Style&yaml.TaggedStyle != 0 && n.Tag != "!!str")
	switch n.Kind {
	case yaml.AliasNode:
		v, finished := c.anchors[n.Alias]
		c.inexact = c.inexact || !finished
		return v
	case yaml.DocumentNode:
		return c.value(n.Content[0])
	case yaml.SequenceNode:
		l := &jinja.List{Items: make([]jinja.Value, len(n.Content))}
		for i, item := range n.Content {
			l.Items[i] = c.value(item)
		}
		v = l
	case yaml.MappingNode:
		v = c.mapping(n)
	case yaml.ScalarNode:
		v = scalar(n)
		c.inexact = c.inexact || (n.Style == 0 && (n.Value == "=" || n.Value == "<<"))
	}
	if n.Anchor != "" {
		if c.anchors == nil {
			c.anchors = map[*yaml.Node]jinja.Value{}
		}
		c.anchors[n] = v
	}
	return v
}

func (c *converter) mapping(n *yaml.Node) *jinja.Dict {
	d := &jinja.Dict{}
	d.Grow(len(n.Content) / 2)
	var merged *jinja.Dict
	for i := 0; i+1 < len(n.Content); i += 2 {
		key := n.Content[i]
		written := n.Content[i+1]
		if key.Tag == "!!merge" {
			merged = merged.Clone()
			for _, item := range slices.Backward(Items(c.value(written))) { // the first one wins
				other, _ := item.(*jinja.Dict)
				c.inexact = c.inexact || other == nil
				merged.Update(other)
			}
			continue
		}
		d.Set(c.key(key), c.value(written))
		if key.Value == "name" && c.doc != nil {
			c.recordNameSpan(d, written)
		}
	}
	if merged != nil {
		merged.Update(d)
		*d = *merged
	}
	return d
}

// commonKeys are shared by all mappings, which makes them smaller and quicker to search.
var commonKeys = []jinja.Value{"name", "description", "data_type", "config", "meta", "columns", "data_tests", "tests", "arguments", "tags"}

func (c *converter) key(n *yaml.Node) jinja.Value {
	if n.Kind == yaml.ScalarNode && n.Style == 0 && n.Anchor == "" {
		for _, key := range commonKeys {
			if key.(string) == n.Value {
				return key
			}
		}
	}
	switch key := c.value(n).(type) {
	case *jinja.List, *jinja.Dict, *jinja.Unknown:
		c.inexact = true
		return n.Value
	default:
		return key
	}
}

func (c *converter) recordNameSpan(d *jinja.Dict, name *yaml.Node) {
	if name.Line > c.lines.Count() {
		return
	}
	line := c.lines.Line(name.Line)
	column := min(name.Column-1, len(line))
	if at := strings.Index(line[column:], name.Value); at >= 0 {
		start := c.lines.Start(name.Line) + column + at
		c.doc.nameSpans[d] = source.Span{Start: start, End: start + len(name.Value)}
	}
}

func scalar(n *yaml.Node) jinja.Value {
	if n.Style&^yaml.TaggedStyle != 0 || (n.Style != 0 && n.Tag == "!!str") {
		return n.Value
	}
	return PlainScalar(n.Value)
}
