package library

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/dlclark/regexp2/v2"

	"github.com/govlint/govlint/internal/frontend/jinja"
)

// Re returns modules.re.
func (l *Library) Re() *jinja.Object {
	return module("re", func(name string) value {
		switch name {
		case "I", "IGNORECASE":
			return ignoreCase
		case "M", "MULTILINE":
			return multiline
		case "S", "DOTALL":
			return dotAll
		case "U", "UNICODE":
			return unicodeFlag
		case "X", "VERBOSE":
			return verbose
		case "A", "ASCII":
			return asciiFlag
		case "escape":
			return function(escape)
		case "compile":
			return function(func(s *state, a args) value {
				if u := a.Unknown(); u != nil && u.Guess == nil {
					return &jinja.Unknown{Name: "re.compile" + a.String()}
				}
				return l.pattern(s, a.Get(0, "pattern"), a.Or(1, "flags", 0)).object()
			})
		}
		flagsAt := flagsPosition(name)
		if flagsAt == 0 {
			return nil
		}
		return function(func(s *state, a args) value {
			return known(s, name, a, func() value {
				rest := a.From(1)
				rest.Positional = rest.Positional[:min(len(rest.Positional), flagsAt-1)]
				return l.pattern(s, a.Get(0, "pattern"), a.Or(flagsAt, "flags", 0)).call(s, name, rest)
			})
		})
	})
}

// flagsPosition returns where a function of the module takes its flags, or 0 if there is no such function.
func flagsPosition(name string) int {
	switch name {
	case "match", "search", "fullmatch", "findall", "finditer":
		return 2
	case "split":
		return 3
	case "sub", "subn":
		return 4
	}
	return 0
}

// known calls a function, unless its result depends on what is not known.
func known(s *state, name string, a args, call func() value) value {
	u := a.Unknown()
	for _, v := range a.Positional {
		if text, ok := v.(string); ok && u == nil && name != "sub" {
			u = jinja.Veiled(text)
		}
	}
	switch {
	case u == nil:
		return call()
	case u.Guess == nil:
		return &jinja.Unknown{Name: "re." + name + a.String(), Text: u.Text}
	}
	return s.Given(u, "re."+name+a.String(), func() value {
		result := call()
		if result == nil { // no guess can be none
			return false
		}
		return result
	})
}

func escape(s *state, a args) value {
	given := a.Get(0, "pattern")
	if _, plain := given.(string); !plain && a.Unknown() == nil {
		s.Fail("only a plain string can be escaped")
	}
	var b strings.Builder
	for _, r := range s.Text(given) {
		if strings.ContainsRune("()[]{}?*+-|^$\\.&~# \t\n\r\v\f", r) {
			b.WriteByte('\\')
		}
		b.WriteRune(r)
	}
	return b.String()
}

type patternKey struct {
	source string
	flags  int
}

func (l *Library) pattern(s *state, source, flags value) *pattern {
	if o, ok := source.(*jinja.Object); ok {
		if p, ok := o.Data.(*pattern); ok {
			return p
		}
	}
	key := patternKey{s.Text(source), s.Int(flags)}
	s.Charge(25 * len(key.source)) // whether or not it is cached, so that the limit falls in the same place each time
	if p, ok := l.patterns.Load(key); ok {
		return p.(*pattern)
	}
	p, err := compilePattern(key.source, key.flags)
	if err != nil || key.flags&^(ignoreCase|multiline|dotAll|unicodeFlag|verbose|asciiFlag) != 0 {
		s.Fail("%v", errSyntax)
	}
	l.patterns.Store(key, p)
	return p
}

func (p *pattern) object() *jinja.Object {
	return &jinja.Object{Data: p, Attr: func(s *state, name string) value {
		switch {
		case name == "pattern":
			return p.source
		case name == "groups":
			return p.groups
		case flagsPosition(name) == 0:
			s.Fail("%s of a regular expression is not supported", name)
		}
		return function(func(s *state, a args) value {
			_, hasStart := a.Lookup(1, "pos")
			_, hasEnd := a.Lookup(2, "endpos")
			if flagsPosition(name) == 2 && (hasStart || hasEnd) {
				s.Fail("a search from a position is not supported")
			}
			return known(s, name, a, func() value { return p.call(s, name, a) })
		})
	}}
}

// call applies one of a pattern's methods.
func (p *pattern) call(s *state, name string, a args) value {
	if name == "sub" || name == "subn" {
		subject := s.Text(a.Get(1, "string"))
		text, n := p.substitute(s, subject, a.Get(0, "repl"), s.Int(a.Or(2, "count", 0)))
		if name == "subn" {
			return jinja.NewTuple(text, n)
		}
		text = jinja.Uncut(subject, text)
		if lost := jinja.Placeholder(subject); lost != "" && !strings.Contains(strings.ToLower(text), lost) { // what it stands for may be left
			text += lost
		}
		return text
	}
	subject := p.subject(s, s.Text(a.Get(0, "string")))
	switch name {
	case "split":
		return p.split(s, subject, s.Int(a.Or(1, "maxsplit", 0)))
	case "findall", "finditer":
		found := jinja.NewList()
		for _, m := range p.all(s, subject, 0) {
			found.Items = append(found.Items, m.listed(name))
		}
		if name == "finditer" {
			return s.Derive(s.Iter(found))
		}
		return found
	}
	engine := map[string]func() (*regexp2.Regexp, error){"match": p.match, "search": p.search, "fullmatch": p.fullmatch}[name]
	if m := p.find(s, engine, subject, 0); m != nil {
		return m.object()
	}
	return nil
}

func (p *pattern) subject(s *state, text string) []rune {
	s.Charge(len(text))
	if strings.ContainsFunc(text, p.differsOn) && strings.ContainsAny(p.source, `\(`) || p.flags&ignoreCase != 0 && strings.ContainsFunc(text+p.source, p.differsOn) {
		s.Fail("a regular expression on such characters is not supported")
	}
	return []rune(text)
}

func (p *pattern) find(s *state, engine func() (*regexp2.Regexp, error), subject []rune, from int) *match {
	s.Charge(20 + 4*p.groups)
	re, err := engine()
	if err != nil {
		s.Fail("%v", err)
	}
	found, err := re.FindRunesMatchStartingAt(subject, from)
	if err != nil {
		s.Fail("a regular expression takes too long")
	}
	if found == nil {
		return nil
	}
	m := &match{pattern: p, subject: subject}
	for _, g := range found.Groups() {
		at := span{-1, -1}
		if len(g.Captures) > 0 {
			at = span{g.RuneIndex, g.RuneIndex + g.RuneLength}
		}
		m.spans = append(m.spans, at)
	}
	return m
}

// all returns the matches, up to a limit unless that is 0. After an empty one, the next may start in the same place.
func (p *pattern) all(s *state, subject []rune, limit int) (matches []*match) {
	engine, from := p.search, 0
	for limit == 0 || len(matches) < limit {
		m := p.find(s, engine, subject, from)
		if m == nil {
			break
		}
		matches = append(matches, m)
		engine, from = p.search, m.spans[0].end
		if m.spans[0].start == from {
			engine = p.advance
		}
	}
	return matches
}

func (p *pattern) split(s *state, subject []rune, limit int) value {
	parts, done := jinja.NewList(), 0
	for _, m := range p.all(s, subject, limit) {
		parts.Items = append(parts.Items, string(subject[done:m.spans[0].start]))
		parts.Items = append(parts.Items, m.groups(nil)...)
		done = m.spans[0].end
	}
	parts.Items = append(parts.Items, string(subject[done:]))
	return parts
}

func (p *pattern) substitute(s *state, text string, replacement value, limit int) (string, int) {
	subject := p.subject(s, text)
	matches, done := p.all(s, subject, limit), 0
	_, isText := jinja.AsString(replacement)
	_, isUnknown := replacement.(*jinja.Unknown)
	var b strings.Builder
	for _, m := range matches {
		b.WriteString(string(subject[done:m.spans[0].start]))
		if isText || isUnknown {
			b.WriteString(s.Text(m.expand(s, jinja.Str(replacement))))
		} else if made := s.Call(replacement, args{Positional: []value{m.object()}}); made != nil {
			b.WriteString(s.Text(made))
		}
		done = m.spans[0].end
	}
	return s.Text(b.String() + string(subject[done:])), len(matches)
}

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

// listed returns the match as findall or finditer gives it.
func (m *match) listed(function string) value {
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
		key = slices.Index([]bool{false, true}, flag)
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
	text := fmt.Sprintf("<re.Match object; span=(%d, %d), match=%s>", m.spans[0].start, m.spans[0].end, string(whole[:min(len(whole), shown)]))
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
			return map[string]value{"start": at.start, "end": at.end, "span": jinja.NewTuple(at.start, at.end)}[name]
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
		key, size = rest[:digits], digits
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
