package library

import (
	"strings"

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
			return callIfKnown(s, name, a, func() value {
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

// callIfKnown returns the result of call, or an unknown if one of the arguments is not known.
func callIfKnown(s *state, name string, a args, call func() value) value {
	u := a.Unknown()
	for _, v := range a.Positional {
		if text, ok := v.(string); ok && u == nil && name != "sub" {
			u = jinja.Veiled(text)
		}
		if text, ok := v.(string); ok && name != "sub" && s.IsApproximate(text) {
			return jinja.Approximately(text, "re."+name+a.String(), nil)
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
			return callIfKnown(s, name, a, func() value { return p.call(s, name, a) })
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
		if s.IsApproximate(subject) && !s.KeepsApproximations(subject, text) {
			return jinja.Approximately(subject, p.source, nil)
		}
		text = jinja.Uncut(subject, text)
		// The real value may survive a substitution that removed its placeholder, so the placeholder is put back.
		if lost := jinja.Placeholder(subject); lost != "" && !strings.Contains(strings.ToLower(text), lost) {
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
			found.Items = append(found.Items, m.listItem(name))
		}
		if name == "finditer" {
			return s.Derive(s.Iter(found))
		}
		return found
	}
	engine := p.search
	switch name {
	case "match":
		engine = p.match
	case "fullmatch":
		engine = p.fullmatch
	}
	if m := p.find(s, engine, subject, 0); m != nil {
		return m.object()
	}
	return nil
}

func (p *pattern) subject(s *state, text string) []rune {
	s.Charge(len(text))
	classesDiffer := strings.ContainsAny(p.source, `\(`) && strings.ContainsFunc(text, p.differsOn)
	casesDiffer := p.flags&ignoreCase != 0 && strings.ContainsFunc(text+p.source, p.differsOn)
	if classesDiffer || casesDiffer {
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
	engine := p.search
	from := 0
	for limit == 0 || len(matches) < limit {
		m := p.find(s, engine, subject, from)
		if m == nil {
			break
		}
		matches = append(matches, m)
		engine = p.search
		from = m.spans[0].end
		if m.spans[0].start == from {
			engine = p.advance
		}
	}
	return matches
}

func (p *pattern) split(s *state, subject []rune, limit int) value {
	parts := jinja.NewList()
	done := 0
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
	matches := p.all(s, subject, limit)
	done := 0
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
