package jinja

import (
	"math"
	"net/url"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

type filterFunc func(s *State, v Value, a Args) Value

// filterNamed returns nil if there is no such filter.
func filterNamed(name string) filterFunc {
	if f := textFilter(name); f != nil {
		return f
	}
	if f := listFilter(name); f != nil {
		return f
	}
	return valueFilter(name)
}

func (s *State) filter(name string, f filterFunc, v Value, a Args) Value {
	s.Charge(1)
	if s.flow == returning {
		return v
	}
	if result := s.hostFilter(name, f != nil, v, a); result != nil {
		return result
	}
	if f == nil {
		s.Fail("there is no filter %q", name)
	}
	u, unknown := v.(*Unknown)
	if !unknown || name == "default" || name == "d" {
		return f(s, v, a)
	}
	suffix := " | " + name
	if len(a.Positional) > 0 || a.Named != nil {
		suffix += s.Text(a.String())
	}
	text, _ := u.Guess.(string)
	if holdsUnknown(text) && textFilter(name) == nil && name != "length" && name != "count" {
		return u.derive(suffix)
	}
	d := u.deriveWithGuess(s, suffix, func(guess Value) Value { return guessOf(f(s, guess, a)) })
	d.inheritPlaceholder(s, a)
	d.nonEmpty = u.nonEmpty && slices.Contains([]string{"lower", "upper", "string", "length", "count"}, name)
	d.isLength = d.isLength || (d.nonEmpty && isNumber(d.Guess))
	return d
}

func textFilter(name string) filterFunc {
	var method textMethod
	switch name {
	case "lower", "upper", "capitalize":
		method = textChange(name)
	case "center":
		method = func(s *State, text string, a Args) Value { return s.center(text, s.Int(a.Or(0, "width", 80)), " ") }
	case "trim":
		name = "strip"
		method = textChange("strip")
	case "indent":
		method = indent
	case "title":
		return onPlainText(name, textFunction(titleWords))
	case "replace":
		return onPlainText(name, replace)
	case "wordcount":
		return onPlainText(name, func(_ *State, text string, _ Args) Value {
			return len(strings.FieldsFunc(text, func(r rune) bool { return !isAlphanumeric(r) && r != '_' }))
		})
	case "string":
		return func(s *State, v Value, _ Args) Value { return keepMarkup(v, s.Text(v)) }
	case "format":
		return func(s *State, v Value, a Args) Value {
			if a.Named != nil {
				return s.percent(keepMarkup(v, s.Text(v)), a.Named)
			}
			return s.percent(keepMarkup(v, s.Text(v)), NewTuple(a.Positional...))
		}
	case "as_text", "as_bool", "as_number", "as_native":
		return converter(name)
	default:
		return nil
	}
	return func(s *State, v Value, a Args) Value { return s.onString(method, name, v, a) }
}

// onPlainText makes a filter that takes Markup as any other string.
func onPlainText(name string, method textMethod) filterFunc {
	return func(s *State, v Value, a Args) Value { return s.onString(method, name, s.Text(v), a) }
}

// converter returns one of dbt's filters that choose the type of a YAML value. Anywhere else they do nothing.
func converter(name string) filterFunc {
	return func(s *State, v Value, _ Args) Value {
		switch {
		case !s.native:
			return v
		case name == "as_text":
			return s.Text(v)
		}
		return taggedString{s.Text(v), nativeTag}
	}
}

// titleWords is the filter title, whose words begin after fewer signs than those of the method.
func titleWords(text string) string {
	var b strings.Builder
	for text != "" {
		end := strings.IndexFunc(text, func(r rune) bool { return isSpaceRune(r) || strings.ContainsRune("-({[<", r) })
		_, first := utf8.DecodeRuneInString(text)
		if end < 0 {
			end = len(text)
		}
		end = max(end, first)
		b.WriteString(upper(text[:first]) + lower(text[first:end]))
		text = text[end:]
	}
	return b.String()
}

func indent(s *State, text string, a Args) Value {
	width := a.Or(0, "width", 4)
	prefix, ok := AsString(width)
	if !ok {
		prefix = Str(s.repeat(" ", s.Int(width)))
	}
	if isMarkup(width) {
		s.unsupported("Markup as an indent")
	}
	lines := splitLines(text+"\n", false)
	s.reserve(len(text) + len(lines)*len(prefix))
	first := s.Truth(a.Get(1, "first"))
	blank := s.Truth(a.Get(2, "blank"))
	for i, line := range lines {
		if (i == 0 && first) || (i > 0 && (line != "" || blank)) {
			lines[i] = prefix + line
		}
	}
	return strings.Join(lines, "\n")
}

func truncate(s *State, v Value, a Args) Value {
	length := s.Int(a.Or(0, "length", 255))
	leeway := 5
	if given := a.Or(3, "leeway", nil); given != nil {
		leeway = s.Int(given)
	}
	if size, ok := s.size(v); ok && size <= length+leeway {
		return v
	}
	end := a.Or(2, "end", "...")
	if _, ok := AsString(v); !ok || isMarkup(end) {
		s.Fail("cannot truncate %s", typeName(v))
	}
	return s.onString(func(s *State, text string, a Args) Value {
		runes := []rune(text)
		room := max(0, length-utf8.RuneCountInString(Str(end)))
		kept := string(runes[:min(room, len(runes))])
		if i := strings.LastIndexByte(kept, ' '); i >= 0 && !s.Truth(a.Get(1, "killwords")) {
			kept = kept[:i]
		}
		return kept + Str(end)
	}, "truncate", v, a)
}

func valueFilter(name string) filterFunc {
	switch name {
	case "default", "d":
		return func(s *State, v Value, a Args) Value {
			if !s.isDefined(v) || (s.Truth(a.Get(1, "boolean")) && !s.Truth(v)) {
				return a.Or(0, "default_value", "")
			}
			return v
		}
	case "length", "count":
		return func(s *State, v Value, _ Args) Value { return s.length(v) }
	case "int":
		return toInt
	case "float":
		return toFloat
	case "abs":
		return abs
	case "round":
		return roundFilter
	case "truncate":
		return truncate
	case "safe":
		return func(s *State, v Value, _ Args) Value { return markup(s.Text(v)) }
	case "escape", "e":
		return func(s *State, v Value, _ Args) Value { return markup(s.Text(escape(v))) }
	case "forceescape":
		return func(s *State, v Value, _ Args) Value { return markup(s.Text(escape(Str(v)))) }
	case "urlencode":
		return urlencode
	case "tojson":
		return jsonFilter
	case "pprint":
		return pprint
	case "attr":
		return func(s *State, v Value, a Args) Value {
			name := Str(a.Get(0, "name"))
			if found, ok := s.attribute(v, name); ok {
				return found
			}
			return Undefined{Name: name}
		}
	case "is_list":
		return func(_ *State, v Value, _ Args) Value {
			l, ok := v.(*List)
			return ok && !l.tuple
		}
	case "random":
		return func(s *State, v Value, _ Args) Value { return s.Opaque("an item that is picked at random", v) }
	case "filesizeformat", "striptags", "urlize", "wordwrap", "xmlattr": // for web pages
		return func(s *State, _ Value, _ Args) Value {
			s.unsupported("the filter " + name)
			return nil
		}
	}
	return nil
}

// numberText returns the text of a value that int or float would parse.
func (s *State) numberText(v Value) (string, bool) {
	if data, ok := v.(byteString); ok {
		v = string(data)
	}
	text, ok := AsString(v)
	onlyPythonReads := func(r rune) bool {
		return (r >= utf8.RuneSelf && unicode.IsDigit(r)) || (r >= 0x1c && r <= 0x1f)
	}
	if strings.ContainsFunc(text, onlyPythonReads) {
		s.unsupported("a number with such characters")
	}
	s.Charge(len(text))
	return text, ok
}

func toInt(s *State, v Value, a Args) Value {
	if n := asBigInt(v); n != nil {
		return intIfFits(n)
	}
	f, ok := v.(float64)
	if text, isText := s.numberText(v); isText {
		if holdsUnknown(text) {
			return &Unknown{Name: label(text) + " | int"}
		}
		base, isBase := asInt(a.Or(1, "base", 10))
		if n, parsed := ParseInt(text, base); parsed && isBase {
			return n
		}
		f, ok = parseFloat(text)
	}
	if !ok || !isFinite(f) {
		return a.Or(0, "default", 0)
	}
	return truncated(f)
}

func toFloat(s *State, v Value, a Args) Value {
	f, ok := asFloat(v)
	if text, isText := s.numberText(v); isText {
		if holdsUnknown(text) {
			return &Unknown{Name: label(text) + " | float"}
		}
		f, ok = parseFloat(text)
	}
	if !ok {
		return a.Or(0, "default", 0.0)
	}
	return f
}

func abs(s *State, v Value, _ Args) Value {
	if f, ok := v.(float64); ok {
		return math.Abs(f)
	}
	if s.order(v, 0) < 0 {
		return s.sign("-", v)
	}
	return s.sign("+", v)
}

func roundFilter(s *State, v Value, a Args) Value {
	precision := a.Or(0, "precision", 0)
	method := Str(a.Or(1, "method", "common"))
	if method == "common" {
		if precision == nil {
			return toInt(s, s.round(v, 0), Args{})
		}
		return s.round(v, s.Int(precision))
	}
	scale := s.calculate("**", 10, precision)
	scaled := s.calculate("*", v, scale)
	if f, ok := scaled.(float64); ok {
		if !isFinite(f) {
			s.Fail("cannot round a number that is not finite")
		}
		scaled = truncated(math.Floor(f))
		if method == "ceil" {
			scaled = truncated(math.Ceil(f))
		}
	}
	return s.calculate("/", scaled, scale)
}

func urlencode(s *State, v Value, _ Args) Value {
	inQuery := func(v Value) string {
		if data, ok := v.(byteString); ok {
			v = string(data)
		}
		return url.QueryEscape(s.Text(v))
	}
	if _, isText := AsString(v); isText || !Iterable(v) {
		return strings.NewReplacer("+", "%20", "%2F", "/").Replace(inQuery(v))
	}
	if d, ok := v.(*Dict); ok {
		v = &view{d, itemsPart}
	}
	var parts []Value
	for _, item := range s.Items(v) {
		pair := s.unpack(item, 2)
		parts = append(parts, inQuery(pair[0])+"="+inQuery(pair[1]))
	}
	return s.join(parts, "&")
}

// pprint is known only for what fits on a line.
func pprint(s *State, v Value, _ Args) Value {
	const width = 80
	text := s.Text(Repr(v))
	_, isText := AsString(v)
	if utf8.RuneCountInString(text) > width || (!isText && strings.Contains(text, "...")) {
		return s.Opaque("the layout of pprint", v)
	}
	return Repr(s.withSortedKeys(v))
}

// withSortedKeys returns a copy of v in which the keys of every dict are in order.
func (s *State) withSortedKeys(v Value) Value {
	s.enter()
	defer s.leave()
	switch v := v.(type) {
	case *List:
		sorted := &List{Items: make([]Value, len(v.Items)), tuple: v.tuple}
		for i, item := range v.Items {
			sorted.Items[i] = s.withSortedKeys(item)
		}
		return sorted
	case *Dict:
		sorted := &Dict{}
		for _, key := range s.Sorted(s.Items(v)) {
			sorted.Set(key, s.withSortedKeys(v.Get(key)))
		}
		return sorted
	}
	return v
}

// Sorted is Python's sorted.
func (s *State) Sorted(items []Value) []Value {
	return s.sorted(items, false, func(v Value) Value { return v })
}
