package reader

import (
	"cmp"
	"errors"
	"io"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/frontend/jinja"
)

// An Entry is a YAML mapping that knows where it is. The zero Entry is empty.
type Entry struct {
	*jinja.Dict
	doc *document
	// original is the mapping in the file, if this is a changed copy.
	original *jinja.Dict
}

type document struct {
	file   *File
	places map[*jinja.Dict]jinja.Span // of each mapping that has a name
}

// Text returns a scalar as text, and "" for anything else.
func (e Entry) Text(key string) string {
	switch v := e.Field(key).(type) {
	case string, int, *big.Int, float64, bool, *jinja.Object, *jinja.Unknown:
		return jinja.Str(v)
	}
	return ""
}

// Map returns a nested mapping.
func (e Entry) Map(key string) Entry {
	d, _ := e.Field(key).(*jinja.Dict)
	return Entry{Dict: d, doc: e.doc}
}

// List returns the mappings in a list.
func (e Entry) List(key string) []Entry {
	var entries []Entry
	for _, item := range Items(e.Field(key)) {
		if d, ok := item.(*jinja.Dict); ok {
			entries = append(entries, Entry{Dict: d, doc: e.doc})
		}
	}
	return entries
}

// Place returns where the mapping's name is written.
func (e Entry) Place() Place {
	if e.doc == nil {
		return Place{}
	}
	return Place{e.doc.file, e.doc.places[cmp.Or(e.original, e.Dict)]}
}

// With returns the entry with another value for one key.
func (e Entry) With(key string, v jinja.Value) Entry {
	if e.Field(key) == v {
		return e
	}
	changed := e.Clone()
	changed.Set(key, v)
	return Entry{changed, e.doc, cmp.Or(e.original, e.Dict)}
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
	if c.unsure || hasSecondDocument(text) {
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
	return Entry{Dict: d, doc: c.doc}, nil
}

// A converter shares the value of an anchor among its aliases, so that they cannot multiply.
type converter struct {
	doc     *document
	lines   *source.Lines
	anchors map[*yaml.Node]jinja.Value
	// unsure is set when the text has something that is read only roughly.
	unsure bool
}

func (c *converter) value(n *yaml.Node) jinja.Value {
	var v jinja.Value
	c.unsure = c.unsure || n.Style&yaml.TaggedStyle != 0 && n.Tag != "!!str"
	switch n.Kind {
	case yaml.AliasNode:
		v, finished := c.anchors[n.Alias]
		c.unsure = c.unsure || !finished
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
		c.unsure = c.unsure || n.Style == 0 && (n.Value == "=" || n.Value == "<<")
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
	var merged *jinja.Dict
	for i := 0; i+1 < len(n.Content); i += 2 {
		key, written := n.Content[i], n.Content[i+1]
		if key.Tag == "!!merge" {
			merged = merged.Clone()
			for _, item := range slices.Backward(Items(c.value(written))) { // the first one wins
				other, _ := item.(*jinja.Dict)
				c.unsure = c.unsure || other == nil
				merged.Update(other)
			}
			continue
		}
		d.Set(c.key(key), c.value(written))
		if key.Value == "name" && c.doc != nil {
			c.notePlace(d, written)
		}
	}
	if merged != nil {
		merged.Update(d)
		*d = *merged
	}
	return d
}

func (c *converter) key(n *yaml.Node) jinja.Value {
	switch key := c.value(n).(type) {
	case *jinja.List, *jinja.Dict, *jinja.Unknown:
		c.unsure = true
		return n.Value
	default:
		return key
	}
}

func (c *converter) notePlace(d *jinja.Dict, name *yaml.Node) {
	if name.Line > c.lines.Count() {
		return
	}
	line := c.lines.Line(name.Line)
	column := min(name.Column-1, len(line))
	if at := strings.Index(line[column:], name.Value); at >= 0 {
		start := c.lines.Start(name.Line) + column + at
		c.doc.places[d] = jinja.Span{Start: start, End: start + len(name.Value)}
	}
}

func scalar(n *yaml.Node) jinja.Value {
	if n.Style&^yaml.TaggedStyle != 0 || n.Style != 0 && n.Tag == "!!str" {
		return n.Value
	}
	return PlainScalar(n.Value)
}
