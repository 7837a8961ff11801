package reader

import (
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/govlint/govlint/internal/jinja"
	"github.com/govlint/govlint/internal/source"
)

// An Entry is a YAML mapping that knows where it is. The zero Entry is empty.
type Entry struct {
	*jinja.Dict
	doc *document
}

type document struct {
	file   *File
	places map[*jinja.Dict]jinja.Span // of each mapping that has a name
}

// Text returns a scalar as text, and "" for anything else.
func (e Entry) Text(key string) string {
	switch v := e.Field(key).(type) {
	case string, int, float64, bool:
		return jinja.Str(v)
	}
	return ""
}

// Map returns a nested mapping.
func (e Entry) Map(key string) Entry {
	d, _ := e.Field(key).(*jinja.Dict)
	return Entry{d, e.doc}
}

// List returns the mappings in a list.
func (e Entry) List(key string) []Entry {
	var entries []Entry
	for _, item := range Items(e.Field(key)) {
		if d, ok := item.(*jinja.Dict); ok {
			entries = append(entries, Entry{d, e.doc})
		}
	}
	return entries
}

// Place returns where the mapping's name is written.
func (e Entry) Place() Place {
	if e.doc == nil {
		return Place{}
	}
	return Place{e.doc.file, e.doc.places[e.Dict]}
}

// Items reads a setting that may be one value or a list of them.
func Items(v jinja.Value) []jinja.Value {
	if l, ok := v.(*jinja.List); ok {
		return l.Items
	}
	if v == nil || !jinja.Defined(v) {
		return nil
	}
	return []jinja.Value{v}
}

// Texts is Items, as text.
func Texts(v jinja.Value) []string {
	var texts []string
	for _, item := range Items(v) {
		texts = append(texts, jinja.Str(item))
	}
	return texts
}

// ParseValue reads YAML or JSON text.
func ParseValue(text string) (jinja.Value, error) {
	var root yaml.Node
	if err := unmarshal(text, &root); err != nil {
		return nil, err
	}
	return (&converter{}).value(&root), nil
}

// unmarshal also takes a question mark in an unquoted value inside brackets, as in {url: /a?b=1}.
// YAML and dbt allow it and the library does not, so another character stands in while it parses.
func unmarshal(text string, root *yaml.Node) error {
	const standIn = "\uE03F"
	err := yaml.Unmarshal([]byte(text), root)
	if err == nil || !strings.Contains(text, "?") || yaml.Unmarshal([]byte(strings.ReplaceAll(text, "?", standIn)), root) != nil {
		return err
	}
	for queue := []*yaml.Node{root}; len(queue) > 0; queue = append(queue[1:], queue[0].Content...) {
		queue[0].Value = strings.ReplaceAll(queue[0].Value, standIn, "?")
	}
	return nil
}

func parseYAML(file *File) (Entry, *Fault) {
	var root yaml.Node
	lines := source.NewLines(file.Text)
	if err := unmarshal(strings.TrimRight(file.Text, " \t\r\n"), &root); err != nil { // as dbt does, which allows tabs there
		message, at := strings.TrimPrefix(err.Error(), "yaml: "), Place{File: file}
		if number, rest, ok := strings.Cut(strings.TrimPrefix(message, "line "), ": "); ok {
			if line, err := strconv.Atoi(number); err == nil {
				message, at.Start = rest, lines.Start(min(max(line, 1), lines.Count()))
				at.End = at.Start + len(lines.Line(line))
			}
		}
		return Entry{}, newFault("unparsed-sql", "the YAML is broken: "+message, "mend the file: until then its marks and settings are lost", at)
	}
	c := &converter{doc: &document{file, map[*jinja.Dict]jinja.Span{}}, lines: lines}
	d, _ := jinja.Freeze(c.value(&root)).(*jinja.Dict)
	return Entry{d, c.doc}, nil
}

// A converter shares the value of an anchor among its aliases, so that they cannot multiply.
type converter struct {
	doc     *document
	lines   *source.Lines
	anchors map[*yaml.Node]jinja.Value
}

func (c *converter) value(n *yaml.Node) jinja.Value {
	var v jinja.Value
	switch n.Kind {
	case yaml.AliasNode:
		return c.anchors[n.Alias]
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
	for i := 0; i+1 < len(n.Content); i += 2 {
		key, written := n.Content[i], n.Content[i+1]
		value := c.value(written)
		if key.Tag == "!!merge" {
			for _, item := range Items(value) {
				merged, _ := item.(*jinja.Dict)
				for k, v := range merged.All() {
					if _, own := d.Lookup(k); !own {
						d.Set(k, v)
					}
				}
			}
			continue
		}
		d.Set(key.Value, value)
		if key.Value == "name" && c.doc != nil && written.Line <= c.lines.Count() {
			start := c.lines.Start(written.Line)
			line := c.lines.Line(written.Line)
			if at := strings.Index(line[min(written.Column-1, len(line)):], written.Value); at >= 0 {
				start += min(written.Column-1, len(line)) + at
				c.doc.places[d] = jinja.Span{Start: start, End: start + len(written.Value)}
			}
		}
	}
	return d
}

func scalar(n *yaml.Node) jinja.Value {
	switch n.Tag {
	case "!!null":
		return nil
	case "!!bool":
		return strings.EqualFold(n.Value, "true")
	case "!!int", "!!float":
		return jinja.Native(n.Value)
	}
	if n.Style == 0 { // dbt reads YAML 1.1
		switch n.Value {
		case "yes", "Yes", "YES", "on", "On", "ON":
			return true
		case "no", "No", "NO", "off", "Off", "OFF":
			return false
		}
	}
	return n.Value
}
