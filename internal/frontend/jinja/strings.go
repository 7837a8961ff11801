package jinja

import (
	"slices"
	"strings"
	"unicode/utf8"
)

type textMethod func(s *State, text string, a Args) Value

// stringMethod returns nil if a string has no such method.
func (s *State) stringMethod(v Value, name string) Func {
	method := textChange(name)
	if method == nil {
		method = textQuery(name)
	}
	if method == nil {
		if isMarkup(v) {
			s.refuseAttr(name, "escape striptags unescape")
		}
		return nil
	}
	return func(s *State, a Args) Value { return s.onString(method, name, v, a) }
}

// onString applies a method to the text of v.
func (s *State) onString(method textMethod, name string, v Value, a Args) Value {
	text := s.Text(v)
	if u := a.Unknown(); u != nil && name != "join" {
		return s.Given(u, label(text)+"."+name+a.String(), func() Value { return s.onText(method, name, text, a) })
	}
	if isMarkup(v) {
		return s.onMarkup(method, text, a)
	}
	return s.onText(method, name, text, a)
}

func (s *State) onText(method textMethod, name, text string, a Args) Value {
	if p := placeholderIn(text); p != "" {
		return s.onName(method, name, text, p, a)
	}
	var result Value
	if holdsUnknown(text) {
		result = s.aroundPlaceholders(method, name, text, a)
	} else {
		result = method(s, text, a)
	}
	if s.IsApproximate(text) {
		return s.onApproximate(name, text, a, result)
	}
	return result
}

func textFunction(f func(string) string) textMethod {
	return func(_ *State, text string, _ Args) Value { return f(text) }
}

// textChange returns the method that makes one string of another, or nil.
func textChange(name string) textMethod {
	switch name {
	case "lower":
		return textFunction(lower)
	case "upper":
		return textFunction(upper)
	case "casefold":
		return textFunction(casefold)
	case "title":
		return recase(titleCase)
	case "capitalize":
		return recase(capitalCase)
	case "swapcase":
		return recase(swappedCase)
	case "strip":
		return stripper(strings.TrimFunc)
	case "lstrip":
		return stripper(strings.TrimLeftFunc)
	case "rstrip":
		return stripper(strings.TrimRightFunc)
	case "removeprefix":
		return func(_ *State, text string, a Args) Value { return strings.TrimPrefix(text, Str(a.Get(0, ""))) }
	case "removesuffix":
		return func(_ *State, text string, a Args) Value { return strings.TrimSuffix(text, Str(a.Get(0, ""))) }
	case "replace":
		return replace
	case "format":
		return func(s *State, text string, a Args) Value { return s.format(text, a) }
	case "format_map":
		return func(s *State, text string, a Args) Value { return s.format(text, Args{Named: s.dict(a.Get(0, ""))}) }
	case "join":
		return func(s *State, text string, a Args) Value { return s.join(s.Items(a.Get(0, "")), text) }
	case "zfill":
		return zfill
	case "ljust":
		return padder('<')
	case "rjust":
		return padder('>')
	case "center":
		return func(s *State, text string, a Args) Value {
			return s.center(text, s.Int(a.Get(0, "")), Str(a.Or(1, "", " ")))
		}
	case "expandtabs":
		return expandTabs
	case "translate":
		return translate
	}
	return nil
}

// textQuery returns the method that searches, splits or tests a string, or nil.
func textQuery(name string) textMethod {
	switch name {
	case "split", "rsplit":
		return func(s *State, text string, a Args) Value { return s.split(text, a, name == "rsplit") }
	case "splitlines":
		return func(s *State, text string, a Args) Value {
			s.Charge(len(text) / 2)
			return Strings(splitLines(text, s.Truth(a.Get(0, "keepends"))))
		}
	case "partition":
		return func(_ *State, text string, a Args) Value {
			before, after, _ := strings.Cut(text, Str(a.Get(0, "")))
			return NewTuple(before, text[len(before):len(text)-len(after)], after)
		}
	case "rpartition":
		return func(_ *State, text string, a Args) Value {
			separator := Str(a.Get(0, ""))
			if i := strings.LastIndex(text, separator); i >= 0 {
				return NewTuple(text[:i], separator, text[i+len(separator):])
			}
			return NewTuple("", "", text)
		}
	case "startswith":
		return affix(strings.HasPrefix)
	case "endswith":
		return affix(strings.HasSuffix)
	case "find", "index":
		return finder(strings.Index)
	case "rfind", "rindex":
		return finder(strings.LastIndex)
	case "count":
		return func(s *State, text string, a Args) Value {
			part, _, ok := s.within(text, a)
			if !ok {
				return 0
			}
			return strings.Count(part, Str(a.Get(0, "")))
		}
	case "encode":
		return func(s *State, text string, a Args) Value { return byteString(s.recode(text, a)) }
	case "maketrans":
		return makeTable
	}
	return textTest(name)
}

// recode returns text, if the encoding that the arguments name is the one that it has.
func (s *State) recode(text string, a Args) string {
	encoding := strings.NewReplacer("-", "", "_", "").Replace(strings.ToLower(Str(a.Or(0, "encoding", "utf8"))))
	sameBytes := encoding == "utf8" || (encoding == "ascii" && isASCII(text))
	if !utf8.ValidString(text) || !sameBytes {
		s.unsupported("an encoding other than UTF-8")
	}
	return text
}

func stripper(trim func(string, func(rune) bool) string) textMethod {
	return func(_ *State, text string, a Args) Value {
		if chars := a.Or(0, "chars", nil); chars != nil {
			set := Str(chars)
			return trim(text, func(r rune) bool { return strings.ContainsRune(set, r) })
		}
		return trim(text, isSpaceRune)
	}
}

func replace(s *State, text string, a Args) Value {
	from := Str(a.Get(0, "old"))
	to := Str(a.Get(1, "new"))
	s.reserve(len(text) + strings.Count(text, from)*len(to))
	limit := -1
	if count := a.Or(2, "count", nil); count != nil {
		limit = s.Int(count)
	}
	return strings.Replace(text, from, to, limit)
}

func padder(align byte) textMethod {
	return func(s *State, text string, a Args) Value {
		return s.pad(text, s.Int(a.Get(0, "")), Str(a.Or(1, "", " ")), align)
	}
}

func (s *State) pad(text string, width int, fill string, align byte) string {
	n := min(max(width, 0), MaxOutput+1) - utf8.RuneCountInString(text)
	if n <= 0 {
		return text
	}
	s.reserve(n * len(fill))
	left := 0
	switch align {
	case '>':
		left = n
	case '^':
		left = n / 2
	}
	return strings.Repeat(fill, left) + text + strings.Repeat(fill, n-left)
}

// center puts an odd space on the left if the width is odd, and otherwise on the right.
func (s *State) center(text string, width int, fill string) string {
	if spare := width - utf8.RuneCountInString(text); spare > 0 && spare%2 == 1 && width%2 == 1 {
		text = fill + text
	}
	return s.pad(text, width, fill, '^')
}

func zfill(s *State, text string, a Args) Value {
	sign := ""
	if strings.HasPrefix(text, "-") || strings.HasPrefix(text, "+") {
		sign = text[:1]
	}
	return sign + s.pad(text[len(sign):], s.Int(a.Get(0, ""))-len(sign), "0", '>')
}

func expandTabs(s *State, text string, a Args) Value {
	size := min(s.Int(a.Or(0, "tabsize", 8)), MaxOutput)
	column := 0
	s.reserve(len(text) + max(size, 0)*strings.Count(text, "\t"))
	var b strings.Builder
	for _, r := range text {
		switch {
		case r == '\t' && size > 0:
			b.WriteString(strings.Repeat(" ", size-column%size))
			column = 0
		case r == '\n' || r == '\r':
			b.WriteRune(r)
			column = 0
		case r != '\t':
			b.WriteRune(r)
			column++
		}
	}
	return b.String()
}

func translate(s *State, text string, a Args) Value {
	table, ok := a.Get(0, "").(*Dict)
	if !ok {
		s.unsupported("translating by anything but a dict")
	}
	var parts []Value
	for _, r := range text {
		s.Charge(2)
		to, listed := table.Lookup(int(r))
		if code, isCode := asInt(to); isCode {
			to = string(rune(code))
		}
		switch {
		case !listed:
			parts = append(parts, string(r))
		case to != nil:
			parts = append(parts, to)
		}
	}
	return s.join(parts, "")
}

func makeTable(s *State, _ string, a Args) Value {
	from, ok := AsString(a.Get(0, ""))
	to := []rune(Str(a.Get(1, "")))
	if !ok || utf8.RuneCountInString(from) != len(to) {
		s.unsupported("maketrans without two strings of one length")
	}
	table := &Dict{}
	for i, r := range []rune(from) {
		table.Set(int(r), int(to[i]))
	}
	for _, r := range Str(a.Get(2, "")) {
		table.Set(int(r), nil)
	}
	return table
}

// within returns the part of a text between the second and third arguments, and where it starts.
// It returns false if the start is past the end, where not even an empty string is found.
func (s *State) within(text string, a Args) (part string, start int, ok bool) {
	if len(a.Positional) < 2 {
		return text, 0, true
	}
	runes := []rune(text)
	end := len(runes)
	if given := a.Or(2, "", nil); given != nil {
		end = clampIndex(s.Int(given), len(runes))
	}
	if given := a.Positional[1]; given != nil {
		start = s.Int(given)
	}
	if start < 0 {
		start = clampIndex(start, len(runes))
	}
	if start > end {
		return "", 0, false
	}
	return string(runes[start:end]), start, true
}

func affix(has func(string, string) bool) textMethod {
	return func(s *State, text string, a Args) Value {
		part, _, ok := s.within(text, a)
		options := []Value{a.Get(0, "")}
		if l, isList := options[0].(*List); isList {
			options = s.Items(l)
		}
		if isOthers(text) || holdsUnknown(text) {
			return s.Decide("an unlisted column's name holds the text looked for", false)
		}
		return ok && slices.ContainsFunc(options, func(v Value) bool { return has(part, Str(v)) || s.mayHold(text, Str(v)) })
	}
}

func finder(index func(string, string) int) textMethod {
	return func(s *State, text string, a Args) Value {
		part, start, ok := s.within(text, a)
		if i := index(part, Str(a.Get(0, ""))); ok && i >= 0 {
			return start + utf8.RuneCountInString(part[:i])
		}
		return -1
	}
}
