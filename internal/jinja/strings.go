package jinja

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

type textMethod func(s *State, text string, a Args) Value

func stringMethod(text, name string) Func {
	method := textChange(name)
	if method == nil {
		method = textQuery(name)
	}
	if method == nil {
		return nil
	}
	return func(s *State, a Args) Value { return s.onText(method, name, s.Text(text), a) }
}

func (s *State) onText(method textMethod, name, text string, a Args) Value {
	if p := placeholderIn(text); p != "" {
		return s.onName(method, name, text, p, a)
	}
	return method(s, text, a)
}

func plain(f func(string) string) textMethod {
	return func(_ *State, text string, _ Args) Value { return f(text) }
}

// textChange returns the method that makes one string of another, or nil.
func textChange(name string) textMethod {
	switch name {
	case "lower", "casefold":
		return plain(strings.ToLower)
	case "upper":
		return plain(strings.ToUpper)
	case "title":
		return plain(title)
	case "capitalize":
		return plain(capitalize)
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
	case "join":
		return func(s *State, text string, a Args) Value { return s.join(s.Items(a.Get(0, "")), text) }
	case "zfill":
		return func(s *State, text string, a Args) Value { return s.pad(text, s.integer(a.Get(0, "")), "0", '>') }
	case "ljust":
		return padder('<')
	case "rjust":
		return padder('>')
	case "center":
		return padder('^')
	}
	return nil
}

// textQuery returns the method that searches, splits or tests a string, or nil.
func textQuery(name string) textMethod {
	switch name {
	case "split", "rsplit":
		return func(s *State, text string, a Args) Value { return s.split(text, a, name == "rsplit") }
	case "splitlines":
		return func(s *State, text string, _ Args) Value {
			lines := &List{}
			for line := range strings.Lines(text) {
				s.Charge(2)
				lines.Items = append(lines.Items, strings.TrimRight(line, "\r\n"))
			}
			return lines
		}
	case "partition":
		return func(_ *State, text string, a Args) Value {
			before, after, _ := strings.Cut(text, Str(a.Get(0, "")))
			return newTuple(before, text[len(before):len(text)-len(after)], after)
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
		return func(_ *State, text string, a Args) Value { return strings.Count(text, Str(a.Get(0, ""))) }
	case "isdigit", "isnumeric", "isdecimal":
		return every(unicode.IsDigit)
	case "isalpha":
		return every(unicode.IsLetter)
	case "isalnum":
		return every(func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) })
	case "isspace":
		return every(unicode.IsSpace)
	case "islower":
		return func(_ *State, text string, _ Args) Value { return isCased(text, strings.ToLower, strings.ToUpper) }
	case "isupper":
		return func(_ *State, text string, _ Args) Value { return isCased(text, strings.ToUpper, strings.ToLower) }
	}
	return nil
}

func isCased(text string, to, other func(string) string) bool {
	return to(text) == text && other(text) != text
}

func title(text string) string {
	inWord := false
	return strings.Map(func(r rune) rune {
		first := !inWord
		if inWord = unicode.IsLetter(r); first {
			return unicode.ToUpper(r)
		}
		return unicode.ToLower(r)
	}, text)
}

func capitalize(text string) string {
	_, n := utf8.DecodeRuneInString(text)
	return strings.ToUpper(text[:n]) + strings.ToLower(text[n:])
}

func stripper(trim func(string, func(rune) bool) string) textMethod {
	return func(_ *State, text string, a Args) Value {
		if chars, ok := a.Get(0, "chars").(string); ok {
			return trim(text, func(r rune) bool { return strings.ContainsRune(chars, r) })
		}
		return trim(text, unicode.IsSpace)
	}
}

func replace(s *State, text string, a Args) Value {
	from, to := Str(a.Get(0, "old")), Str(a.Get(1, "new"))
	s.reserve(len(text) + strings.Count(text, from)*len(to))
	limit, limited := whole(a.Get(2, "count"))
	if !limited {
		limit = -1
	}
	return strings.Replace(text, from, to, limit)
}

func padder(align byte) textMethod {
	return func(s *State, text string, a Args) Value {
		return s.pad(text, s.integer(a.Or(0, "width", 80)), Str(a.Or(1, "", " ")), align)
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

func (s *State) split(text string, a Args, fromRight bool) Value {
	s.Charge(len(text) / 2)
	separator, given := a.Get(0, "sep").(string)
	parts := strings.Fields(text)
	if given {
		parts = strings.Split(text, separator)
	} else {
		separator = " "
	}
	if limit := s.integer(a.Or(1, "maxsplit", -1)); limit >= 0 && limit < len(parts)-1 {
		from, to := limit, len(parts)
		if fromRight {
			from, to = 0, len(parts)-limit
		}
		parts = slices.Replace(parts, from, to, strings.Join(parts[from:to], separator))
	}
	return Strings(parts)
}

func affix(has func(string, string) bool) textMethod {
	return func(s *State, text string, a Args) Value {
		if strings.EqualFold(text, Others) || holdsUnknown(text) {
			return s.Decide("an unlisted column's name holds the text looked for", false)
		}
		if options, ok := a.Get(0, "").(*List); ok {
			return slices.ContainsFunc(s.Items(options), func(v Value) bool { return has(text, Str(v)) || s.mayHold(text, Str(v)) })
		}
		return has(text, Str(a.Get(0, ""))) || s.mayHold(text, Str(a.Get(0, "")))
	}
}

func finder(index func(string, string) int) textMethod {
	return func(s *State, text string, a Args) Value {
		runes := []rune(text)
		start := min(max(s.integer(a.Or(1, "", 0)), 0), len(runes))
		rest := string(runes[start:])
		if i := index(rest, Str(a.Get(0, ""))); i >= 0 {
			return start + utf8.RuneCountInString(rest[:i])
		}
		return -1
	}
}

func every(class func(rune) bool) textMethod {
	return func(_ *State, text string, _ Args) Value {
		return text != "" && strings.TrimLeftFunc(text, class) == ""
	}
}
