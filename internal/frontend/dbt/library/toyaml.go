package library

import (
	"math/big"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/frontend/dbt/reader"
	"github.com/govlint/govlint/internal/frontend/jinja"
)

// toYAML writes what PyYAML would, where that needs no folded line, escape or anchor. Any other text is unknown.
func toYAML(s *state, a args) value {
	w := &yamlWriter{state: s, sortKeys: s.Truth(a.Get(2, "sort_keys")), seen: map[value]bool{}}
	given := a.Get(0, "value")
	w.node(given, 0, false)
	text := strings.TrimPrefix(w.String(), " ")
	switch {
	case w.impossible:
		return a.Or(1, "default", nil)
	case w.unknown || jinja.Placeholder(text) != "":
		return s.Opaque("toyaml"+a.String(), given)
	case !isBlock(given) && !strings.ContainsAny(text[:1], "'[{"):
		return text + "\n...\n"
	}
	return text + "\n"
}

type yamlWriter struct {
	strings.Builder
	state      *state
	sortKeys   bool
	column     int
	seen       map[value]bool
	unknown    bool
	impossible bool // PyYAML raises an error
}

func isBlock(v value) bool {
	switch v := v.(type) {
	case *jinja.List:
		return len(v.Items) > 0
	case *jinja.Dict:
		return v.Len() > 0
	}
	return false
}

func (w *yamlWriter) write(text string) {
	w.state.Charge(1 + len(text)/8)
	w.WriteString(text)
	w.column += len(text)
}

// startEntry moves to where an entry of a list or a mapping begins. The first may follow a dash.
func (w *yamlWriter) startEntry(indent int, sameLine bool) {
	if !sameLine {
		w.WriteByte('\n')
		w.column = 0
	}
	w.write(strings.Repeat(" ", indent-w.column))
}

func (w *yamlWriter) node(v value, indent int, afterKey bool) {
	switch v.(type) {
	case *jinja.List, *jinja.Dict:
		if w.seen[v] || indent > jinja.MaxDepth { // it would get an anchor
			w.unknown = true
			return
		}
		w.seen[v] = true
	}
	if !isBlock(v) {
		w.write(" ")
		w.scalar(v)
		return
	}
	if l, ok := v.(*jinja.List); ok {
		if afterKey { // a list is not indented under its key
			indent -= 2
		}
		for i, item := range l.Items {
			w.startEntry(indent, i == 0 && !afterKey)
			w.write("-")
			w.node(item, indent+2, false)
		}
		return
	}
	d, _ := v.(*jinja.Dict)
	keys := w.state.Items(d)
	if w.sortKeys {
		keys = w.state.Sorted(keys)
	}
	for i, key := range keys {
		w.startEntry(indent, i == 0 && !afterKey)
		w.unknown = w.unknown || key == "" || isBlock(key) || len(jinja.Str(key)) > 100 // such a key gets a question mark
		w.scalar(key)
		w.write(":")
		w.node(d.Get(key), indent+2, true)
	}
}

func (w *yamlWriter) scalar(v value) {
	switch v := v.(type) {
	case nil:
		w.write("null")
	case bool:
		w.write(strings.ToLower(jinja.Str(v)))
	case int, *big.Int:
		w.write(jinja.Str(v))
	case float64:
		w.unknown = w.unknown || strings.ContainsAny(jinja.Str(v), "en")
		w.write(jinja.Str(v))
	case string:
		w.text(v)
	case *jinja.List:
		w.unknown = w.unknown || !slices.Contains([]string{"[]", "()"}, jinja.Str(v))
		w.write("[]")
	case *jinja.Dict:
		w.write("{}")
	case jinja.Undefined, *jinja.Iterator, jinja.Func, *jinja.Macro:
		w.impossible = true
	default:
		w.unknown = true
	}
}

func (w *yamlWriter) text(text string) {
	const width = 80
	if !isPlain(text) {
		text = "'" + strings.ReplaceAll(text, "'", "''") + "'"
	}
	w.write(text)
	needsEscapes := strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' })
	isFolded := w.column > width && strings.Contains(text, " ")
	if needsEscapes || isFolded {
		w.unknown = true
	}
}

// isPlain reports whether a line of ASCII is read back as the same string without quotes.
func isPlain(text string) bool {
	if text == "" || reader.PlainScalar(text) != value(text) || slices.Contains([]string{"<<", "="}, text) {
		return false
	}
	spaced := text + " "
	for _, start := range []string{" ", "---", "...", "- ", "? "} {
		if strings.HasPrefix(spaced, start) {
			return false
		}
	}
	return !strings.ContainsAny(text[:1], "#,[]{}&*!|>'\"%@`") && !strings.HasSuffix(text, " ") &&
		!strings.Contains(spaced, ": ") && !strings.Contains(text, " #")
}
