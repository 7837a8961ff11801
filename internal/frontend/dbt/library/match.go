package library

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/govlint/govlint/internal/frontend/jinja"
)

type span struct{ start, end int }

type match struct {
	*pattern
	subject []rune
	spans   []span // by the group's number; negative for a group that took no part
}

func (m *match) text(group int, fallback value) value {
	if at := m.spans[group]; at.start >= 0 {
		return string(m.subject[at.start:at.end])
	}
	return fallback
}

func (m *match) groups(fallback value) (texts []value) {
	for group := 1; group < len(m.spans); group++ {
		texts = append(texts, m.text(group, fallback))
	}
	return texts
}

// listItem returns the match as findall or finditer gives it.
func (m *match) listItem(function string) value {
	switch {
	case function == "finditer":
		return m.object()
	case len(m.spans) > 2:
		return jinja.NewTuple(m.groups("")...)
	}
	return m.text(len(m.spans)-1, "")
}

// number returns the group that a number or a name means, or -1.
func (m *match) number(key value) int {
	if name, ok := jinja.AsString(key); ok {
		if group := m.groupNamed(name); group > 0 {
			return group
		}
	}
	if flag, ok := key.(bool); ok {
		key = 0
		if flag {
			key = 1
		}
	}
	if group, ok := key.(int); ok && group >= 0 && group < len(m.spans) {
		return group
	}
	return -1
}

func (m *match) mustNumber(s *state, key value) int {
	group := m.number(key)
	if group < 0 {
		s.Fail("the match has no such group")
	}
	return group
}

func (m *match) object() *jinja.Object {
	const shown = 50
	whole := []rune(jinja.Repr(m.text(0, "")))
	clipped := string(whole[:min(len(whole), shown)])
	text := fmt.Sprintf("<re.Match object; span=(%d, %d), match=%s>", m.spans[0].start, m.spans[0].end, clipped)
	return &jinja.Object{Text: text, Repr: text, Attr: m.attr, Item: func(_ *state, key value) value {
		if group := m.number(key); group >= 0 {
			return m.text(group, nil)
		}
		return jinja.Undefined{Name: "group"}
	}}
}

func (m *match) attr(s *state, name string) value {
	switch name {
	case "string":
		return string(m.subject)
	case "group":
		return function(m.group)
	case "groups":
		return function(func(_ *state, a args) value { return jinja.NewTuple(m.groups(a.Or(0, "default", nil))...) })
	case "groupdict":
		return function(func(_ *state, a args) value {
			named := &jinja.Dict{}
			for i, name := range m.names {
				if name != "" {
					named.Set(name, m.text(i+1, a.Or(0, "default", nil)))
				}
			}
			return named
		})
	case "start", "end", "span":
		return function(func(s *state, a args) value {
			at := m.spans[m.mustNumber(s, a.Or(0, "", 0))]
			switch name {
			case "start":
				return at.start
			case "end":
				return at.end
			}
			return jinja.NewTuple(at.start, at.end)
		})
	case "expand":
		return function(func(s *state, a args) value { return m.expand(s, s.Text(a.Get(0, "template"))) })
	case "pos", "endpos", "lastindex", "lastgroup", "re", "regs":
		s.Fail("%s of a match is not supported", name)
	}
	return jinja.Undefined{Name: name}
}

func (m *match) group(s *state, a args) value {
	if len(a.Positional) < 2 {
		return m.text(m.mustNumber(s, a.Or(0, "", 0)), nil)
	}
	texts := jinja.NewTuple()
	for _, key := range a.Positional {
		texts.Items = append(texts.Items, m.text(m.mustNumber(s, key), nil))
	}
	return texts
}

// expand puts the match's groups into a replacement.
func (m *match) expand(s *state, template string) string {
	var b strings.Builder
	for {
		before, rest, found := strings.Cut(template, `\`)
		b.WriteString(before)
		if !found {
			return b.String()
		}
		text, size := m.replacementEscape(s, rest)
		b.WriteString(s.Text(text))
		template = rest[size:]
	}
}

// replacementEscape reads what follows a backslash in a replacement.
func (m *match) replacementEscape(s *state, rest string) (text value, size int) {
	digits := len(rest) - len(strings.TrimLeft(rest, "0123456789"))
	key, _, closed := strings.Cut(strings.TrimPrefix(rest, "g<"), ">")
	switch {
	case strings.HasPrefix(rest, "g<") && closed:
		size = len("g<>") + len(key)
	case digits > 0 && digits < 3 && rest[0] != '0':
		key = rest[:digits]
		size = digits
	case rest == "" || digits > 0:
		s.Fail("a replacement has an escape that is broken or not supported")
	default:
		if i := strings.IndexByte(`abfnrtv\`, rest[0]); i >= 0 {
			return "\a\b\f\n\r\t\v\\"[i : i+1], 1
		}
		_, size = utf8.DecodeRuneInString(rest)
		return `\` + rest[:size], size
	}
	if number, ok := jinja.ParseInt(key, 10); ok {
		return m.text(m.mustNumber(s, number), ""), size
	}
	return m.text(m.mustNumber(s, key), ""), size
}
