package yamlfile

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/govlint/govlint/internal/base/prose"
	"github.com/govlint/govlint/internal/base/source"
)

// maxDepth bounds merge keys and free-form values, through which an alias can contain itself.
const maxDepth = 100

// Decode reads a document into a struct. Its error joins a *source.Error for each mistake.
// A key without a value counts as absent.
func Decode[T any](doc Document) (*T, error) {
	d := decoder{Document: doc}
	v := new(T)
	d.value(doc.tree(), reflect.ValueOf(v).Elem(), &field{key: "the file"})
	return v, d.errs.Err()
}

type decoder struct {
	Document
	errs Errors
}

func (d *decoder) fail(node *yaml.Node, format string, args ...any) {
	d.errs.Addf(d.at(node), format, args...)
}

// charge counts a node against the file's budget, and reports whether to go on.
func (d *decoder) charge(node *yaml.Node, depth int) bool {
	if (*d.budget < 0 && len(d.errs) > 0) || d.errs.Full() {
		return false
	}
	*d.budget -= 2 + len(node.Value)
	if *d.budget < 0 || depth > maxDepth {
		*d.budget = -1
		if depth > maxDepth {
			d.fail(node, "values or aliases nest past the limit of %d levels", maxDepth)
		} else {
			d.fail(node, "aliases expand past the limit: ten times the file's size")
		}
		return false
	}
	return true
}

func (d *decoder) value(node *yaml.Node, v reflect.Value, f *field) {
	node = unalias(node)
	if !d.charge(node, 0) {
		return
	}
	t := v.Type()
	switch {
	case t == reflect.TypeFor[json.RawMessage]():
		if d.expect(node, yaml.MappingNode, f, "keys and values") {
			v.SetBytes(d.appendJSON(nil, node, 0))
		}
	case t == reflect.TypeFor[time.Time]():
		d.timestamp(node, v, f)
	case t.Kind() == reflect.Pointer:
		v.Set(reflect.New(t.Elem()))
		d.value(node, v.Elem(), f)
	case t.Kind() == reflect.Struct:
		d.structValue(node, v, f)
	case t.Kind() == reflect.Map:
		d.mapValue(node, v, f)
	case t.Kind() == reflect.Slice:
		d.list(node, v, f)
	case t.Kind() == reflect.Bool:
		d.boolean(node, v, f)
	case t.Kind() == reflect.Int:
		d.integer(node, v, f)
	default:
		d.text(node, v, f)
	}
}

func (d *decoder) expect(node *yaml.Node, kind yaml.Kind, f *field, what string) bool {
	if node.Kind != kind {
		d.mismatch(node, f, what)
	}
	return node.Kind == kind
}

func (d *decoder) mismatch(node *yaml.Node, f *field, what string) {
	found := fmt.Sprintf("%.60q", node.Value)
	switch node.Kind {
	case yaml.SequenceNode:
		found = "a list"
	case yaml.MappingNode:
		found = "keys and values"
	}
	d.fail(node, "%s must be %s, not %s", f.key, what, found)
}

// pairs returns a mapping's keys and values in turn, with those that its merge keys bring in.
func (d *decoder) pairs(node *yaml.Node, depth int) []*yaml.Node {
	seen := make(map[string]bool, len(node.Content)/2)
	merges := false
	for i := 0; i < len(node.Content); i += 2 {
		key := node.Content[i]
		if !d.charge(key, depth) {
			return nil
		}
		if key.Kind != yaml.ScalarNode {
			d.fail(key, "a key must be plain text; put quotes around a value that starts with { or [")
			return nil
		}
		if seen[key.Value] {
			d.fail(key, "key %q appears twice", key.Value)
		}
		seen[key.Value] = true
		merges = merges || key.Tag == "!!merge"
	}
	if !merges {
		return node.Content
	}
	var all []*yaml.Node
	for pair := range slices.Chunk(node.Content, 2) {
		if pair[0].Tag != "!!merge" {
			all = append(all, pair...)
			continue
		}
		for merged := range slices.Chunk(d.merged(unalias(pair[1]), depth+1), 2) {
			if !seen[merged[0].Value] {
				seen[merged[0].Value] = true
				all = append(all, merged...)
			}
		}
	}
	return all
}

func (d *decoder) merged(node *yaml.Node, depth int) []*yaml.Node {
	sources := []*yaml.Node{node}
	if node.Kind == yaml.SequenceNode {
		sources = node.Content
	}
	var all []*yaml.Node
	for _, from := range sources {
		from = unalias(from)
		if d.charge(from, depth) && d.expect(from, yaml.MappingNode, &field{key: "<<"}, "keys and values") {
			all = append(all, d.pairs(from, depth)...)
		}
	}
	return all
}

func (d *decoder) structValue(node *yaml.Node, v reflect.Value, f *field) {
	if !d.expect(node, yaml.MappingNode, f, "keys and values") {
		return
	}
	fields := fieldsOf(v.Type())
	before := len(d.errs)
	var given uint64 // bit i is set when the file has fields[i]
	for pair := range slices.Chunk(d.pairs(node, 0), 2) {
		key, value := pair[0], unalias(pair[1])
		i := slices.IndexFunc(fields, func(f *field) bool { return f.key == key.Value })
		switch {
		case i < 0:
			d.unknownKey(key, f, keysOf(fields))
		case !isNull(value):
			given |= 1 << i
			d.value(value, v.FieldByIndex(fields[i].index), fields[i])
		}
	}
	if len(d.errs) > before {
		return // a key that seems missing is most likely the misspelt one
	}
	for i, member := range fields {
		if member.required && given&(1<<i) == 0 {
			d.fail(node, "%s needs the key %q", f.key, member.key)
		}
	}
}

func (d *decoder) unknownKey(key *yaml.Node, in *field, keys []string) {
	// Even where other keys are allowed, a known key in another style is a mistake.
	bare := func(s string) string { return strings.NewReplacer("_", "", "-", "").Replace(strings.ToLower(s)) }
	typed := bare(key.Value)
	if i := slices.IndexFunc(keys, func(k string) bool { return bare(k) == typed }); i >= 0 {
		d.fail(key, "unknown key %q in %s; did you mean %q?", key.Value, in.key, keys[i])
	} else if !in.open {
		d.fail(key, "unknown key %.60q in %s%s", key.Value, in.key, Suggest(key.Value, keys))
	}
}

// Suggest ends a message about an unknown word with the nearest valid one or, failing that, with all of them.
func Suggest(word string, valid []string) string {
	if near := prose.Nearest(word, valid); near != "" {
		return fmt.Sprintf("; did you mean %q?", near)
	}
	if len(valid) == 0 || len(valid) > 40 {
		return ""
	}
	return "; use one of " + strings.Join(valid, ", ")
}

func (d *decoder) mapValue(node *yaml.Node, v reflect.Value, f *field) {
	var pairs []*yaml.Node
	if f.scalar != "" && node.Kind == yaml.ScalarNode {
		pairs = []*yaml.Node{{Value: f.scalar}, node}
	} else if d.expect(node, yaml.MappingNode, f, "keys and values") {
		pairs = d.pairs(node, 0)
	}
	v.Set(reflect.MakeMap(v.Type()))
	for pair := range slices.Chunk(pairs, 2) {
		element := reflect.New(v.Type().Elem()).Elem()
		d.value(pair[1], element, &field{key: pair[0].Value, enum: f.enum, required: true})
		v.SetMapIndex(reflect.ValueOf(pair[0].Value), element)
	}
}

func (d *decoder) list(node *yaml.Node, v reflect.Value, f *field) {
	items := node.Content
	switch {
	case node.Kind == yaml.ScalarNode && f.scalar != "":
		items = []*yaml.Node{node}
	case !d.expect(node, yaml.SequenceNode, f, "a list, as in [a, b]"):
		return
	case f.required && len(items) == 0:
		d.fail(node, "%s must not be empty", f.key)
	}
	v.Set(reflect.MakeSlice(v.Type(), len(items), len(items)))
	entry := &field{key: "an entry of " + f.key, enum: f.enum, max: f.max, required: true}
	for i, item := range items {
		d.value(item, v.Index(i), entry)
	}
}

func (d *decoder) text(node *yaml.Node, v reflect.Value, f *field) {
	if !d.expect(node, yaml.ScalarNode, f, "text") {
		return
	}
	text := strings.TrimSpace(node.Value)
	switch {
	case f.required && (text == "" || isNull(node)):
		d.fail(node, "%s must not be empty", f.key)
	case f.max != nil && len(text) > *f.max && utf8.RuneCountInString(text) > *f.max:
		d.fail(node, "%s is longer than %d characters", f.key, *f.max)
	case len(f.enum) > 0:
		i := slices.IndexFunc(f.enum, func(word string) bool { return strings.EqualFold(word, text) })
		if i < 0 {
			d.fail(node, "%s cannot be %.60q%s", f.key, text, Suggest(text, f.enum))
			return
		}
		text = f.enum[i]
	}
	v.SetString(text)
}

func (d *decoder) boolean(node *yaml.Node, v reflect.Value, f *field) {
	switch strings.ToLower(node.Value) {
	case "true", "yes", "on":
		v.SetBool(true)
	case "false", "no", "off":
	default:
		d.mismatch(node, f, "true or false")
	}
}

func (d *decoder) integer(node *yaml.Node, v reflect.Value, f *field) {
	n, err := strconv.Atoi(node.Value)
	bounded := f.min != nil && f.max != nil
	switch {
	case bounded && (err != nil || n < *f.min || n > *f.max):
		d.mismatch(node, f, fmt.Sprintf("a whole number from %d to %d", *f.min, *f.max))
	case err != nil:
		d.mismatch(node, f, "a whole number")
	}
	v.SetInt(int64(n))
}

func (d *decoder) timestamp(node *yaml.Node, v reflect.Value, f *field) {
	if !d.expect(node, yaml.ScalarNode, f, "a date") {
		return
	}
	t, err := source.ParseTime(node.Value)
	if err != nil {
		d.fail(node, "%s: %v", f.key, err)
	}
	v.Set(reflect.ValueOf(t))
}
