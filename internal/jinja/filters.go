package jinja

import (
	"html"
	"math"
	"net/url"
	"strings"
	"unicode/utf8"
)

type filterFunc func(s *State, v Value, a Args) Value

func (s *State) filter(name string, v Value, a Args) Value {
	s.Charge(1)
	if s.flow == returning {
		return v
	}
	if name == "default" || name == "d" {
		if !Defined(v) || s.Truth(a.Get(1, "boolean")) && !s.Truth(v) {
			return a.Or(0, "default_value", "")
		}
		return v
	}
	f := textFilter(name)
	if f == nil {
		f = listFilter(name)
	}
	if f == nil {
		f = valueFilter(name)
	}
	if f == nil {
		s.Fail("there is no filter %q", name)
	}
	if u, ok := v.(*Unknown); ok {
		suffix := " | " + name
		if len(a.Positional) > 0 {
			suffix += s.Text(a.String())
		}
		if u.Guess != nil && holdsUnknown(u.text()) && textFilter(name) == nil {
			return u.derive(suffix)
		}
		return u.guessing(s, suffix, func(guess Value) Value { return f(s, guess, a) })
	}
	return f(s, v, a)
}

func textFilter(name string) filterFunc {
	var method textMethod
	switch name {
	case "lower", "upper", "title", "capitalize", "replace", "center":
		method = textChange(name)
	case "trim":
		method = textChange("strip")
	case "string", "safe", "as_text":
		method = plain(func(text string) string { return text })
	case "escape", "e", "forceescape":
		method = plain(html.EscapeString)
	case "urlencode":
		method = plain(url.PathEscape)
	case "indent":
		method = indent
	case "truncate":
		method = truncate
	case "wordcount":
		method = func(_ *State, text string, _ Args) Value { return len(strings.Fields(text)) }
	case "format":
		method = func(s *State, text string, a Args) Value {
			if a.Named != nil {
				return s.percent(text, a.Named)
			}
			return s.percent(text, newTuple(a.Positional...))
		}
	default:
		return nil
	}
	return func(s *State, v Value, a Args) Value { return s.onText(method, name, s.Text(v), a) }
}

func indent(s *State, text string, a Args) Value {
	width := a.Or(0, "width", 4)
	prefix, ok := width.(string)
	if !ok {
		prefix = Str(s.repeat(" ", s.integer(width)))
	}
	lines := strings.Split(text, "\n")
	s.reserve(len(text) + len(lines)*len(prefix))
	first, blank := s.Truth(a.Get(1, "first")), s.Truth(a.Get(2, "blank"))
	for i, line := range lines {
		if i == 0 && first || i > 0 && (line != "" || blank) {
			lines[i] = prefix + line
		}
	}
	return strings.Join(lines, "\n")
}

func truncate(s *State, text string, a Args) Value {
	runes, length, end := []rune(text), s.integer(a.Or(0, "length", 255)), Str(a.Or(2, "end", "..."))
	if len(runes)-s.integer(a.Or(3, "leeway", 5)) <= length {
		return text
	}
	kept := string(runes[:min(max(0, length-len(end)), len(runes))])
	if i := strings.LastIndexByte(kept, ' '); i >= 0 && !s.Truth(a.Get(1, "killwords")) {
		kept = kept[:i]
	}
	return kept + end
}

func valueFilter(name string) filterFunc {
	switch name {
	case "length", "count":
		return func(s *State, v Value, _ Args) Value {
			if text, ok := v.(string); ok {
				return utf8.RuneCountInString(s.Text(text))
			}
			if !Defined(v) {
				return 0
			}
			return len(s.indexable(v))
		}
	case "int":
		return func(_ *State, v Value, a Args) Value {
			if f, ok := number(numeric(v)); ok {
				return int(f)
			}
			return a.Or(0, "default", 0)
		}
	case "float":
		return func(_ *State, v Value, a Args) Value {
			if f, ok := number(numeric(v)); ok {
				return f
			}
			return a.Or(0, "default", 0.0)
		}
	case "abs":
		return func(s *State, v Value, _ Args) Value {
			if s.order(v, 0) < 0 {
				return s.calculate("-", 0, v)
			}
			return v
		}
	case "round":
		return round
	case "tojson":
		return func(s *State, v Value, _ Args) Value { return s.ToJSON(v, true) }
	case "pprint":
		return func(s *State, v Value, _ Args) Value { return s.Text(repr(v)) }
	case "attr":
		return func(s *State, v Value, a Args) Value { return s.Attr(v, Str(a.Get(0, "name"))) }
	case "as_bool", "as_number", "as_native":
		return func(_ *State, v Value, _ Args) Value { return Native(v) }
	}
	return nil
}

func numeric(v Value) Value {
	if text, ok := v.(string); ok {
		return toNumber(text)
	}
	return v
}

// Native reads a string that spells a boolean, a number, none or a list as that value, and leaves all else alone.
func Native(v Value) Value {
	text, ok := v.(string)
	if !ok {
		return v
	}
	switch text = strings.TrimSpace(text); text {
	case "True", "true":
		return true
	case "False", "false":
		return false
	case "None":
		return nil
	}
	if n := toNumber(text); n != nil {
		return n
	}
	if strings.HasPrefix(text, "[") || strings.HasPrefix(text, "{") {
		if parsed, ok := FromJSON(strings.ReplaceAll(text, "'", `"`)); ok {
			return parsed
		}
	}
	return v
}

func round(s *State, v Value, a Args) Value {
	f, ok := number(v)
	if !ok {
		s.Fail("cannot round %s", describe(v))
	}
	scale, to := math.Pow10(s.integer(a.Or(0, "precision", 0))), math.RoundToEven
	switch Str(a.Get(1, "method")) {
	case "ceil":
		to = math.Ceil
	case "floor":
		to = math.Floor
	default:
		if _, ok := v.(int); ok && scale >= 1 {
			return v
		}
	}
	return to(f*scale) / scale
}
