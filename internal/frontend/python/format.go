package python

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/govlint/govlint/internal/base/lazy"
)

var (
	formatField  = lazy.Regexp(`\{\{|\}\}|\{([\w.\[\]]*)(?:!([rsa]))?(?::((?:[^{}]|\{\w*\})*))?\}`)
	percentField = lazy.Regexp(`%%|%(?:\((\w+)\))?[-#0 +]*\d*(?:\.\d+)?([sradifeEgGxXo])`)
	dollarField  = lazy.Regexp(`\$\$|\$(\w+)|\$\{(\w+)\}`)
)

// replaceFields replaces the matches of a pattern. A doubled sign stands for one; field is given the groups of any other.
func replaceFields(s *str, fields *regexp.Regexp, field func(groups []string, at place) *str) *str {
	return s.substitute(func(text string) []match {
		var matches []match
		for _, found := range fields.FindAllStringSubmatchIndex(text, -1) {
			groups := make([]string, len(found)/2)
			for i := range groups {
				groups[i] = text[max(found[2*i], 0):max(found[2*i+1], 0)]
			}
			matches = append(matches, match{found[0], found[1], func(at place) *str {
				if whole := groups[0]; len(whole) == 2 && whole[0] == whole[1] {
					return written(whole[:1], at)
				}
				return field(groups, at)
			}})
		}
		return matches
	})
}

// formatted returns a value as a field with a conversion and a format prints it.
func formatted(v value, conversion, spec string, at place) *str {
	isNumber := spec != "" && strings.ContainsAny(spec[len(spec)-1:], "dfeEgGxXn")
	_, isKnown := v.(constant)
	if !isKnown && (isNumber || strings.Contains(spec, "%")) {
		return holeAt(at, true)
	}
	if conversion != "r" && conversion != "a" || isKnown {
		return toText(v, at)
	}
	if s, ok := v.(*str); ok {
		return concat(written("'", at), s.through(at), written("'", at))
	}
	return holeAt(at, true)
}

// format is str.format.
func (e *evaluator) format(s *str, args arguments) *str {
	position := 0
	return replaceFields(s, formatField(), func(groups []string, at place) *str {
		steps := strings.FieldsFunc("0"+groups[1], func(r rune) bool { return r == '.' || r == '[' || r == ']' })
		name := steps[0][1:]
		index, err := strconv.Atoi(name)
		switch {
		case name == "":
			index = position
			position++
		case err != nil:
			index = -1
		}
		v := args.get(index, name)
		if v == nil {
			return holeAt(at, false)
		}
		for _, step := range steps[1:] {
			_, err := strconv.Atoi(step)
			switch {
			case err == nil:
				v = subscript(v, constant(step))
			case strings.Contains(groups[1], "["+step):
				v = subscript(v, written(step, at))
			default:
				v = e.attribute(v, step)
			}
		}
		return formatted(v, groups[2], groups[3], at)
	})
}

// percent is the % operator on a string.
func percent(s *str, operand value) *str {
	position := 0
	return replaceFields(s, percentField(), func(groups []string, at place) *str {
		v := operand
		if l, ok := operand.(*list); groups[1] != "" {
			v = subscript(operand, written(groups[1], at))
		} else if ok && l.isTuple {
			v = subscript(l, constant(strconv.Itoa(position)))
			position++
		}
		return formatted(v, groups[2], groups[2], at)
	})
}

// substituteDollars is string.Template's substitute.
func substituteDollars(s *str, args arguments) *str {
	return replaceFields(s, dollarField(), func(groups []string, at place) *str {
		name := groups[1] + groups[2]
		if v := args.named[name]; v != nil {
			return toText(v, at)
		}
		if len(args.positional) > 0 {
			return toText(subscript(args.positional[0], written(name, at)), at)
		}
		return holeAt(at, false)
	})
}

// replace is str.replace.
func replace(s *str, old string, with value) *str {
	return s.substitute(func(text string) []match {
		var matches []match
		for start := 0; old != ""; start += len(old) {
			i := strings.Index(text[start:], old)
			if i < 0 {
				break
			}
			start += i
			matches = append(matches, match{start, start + len(old), func(at place) *str { return toText(with, at) }})
		}
		return matches
	})
}

func join(separator *str, over value, at place) *str {
	l := itemsOf(over)
	items := make([]item, len(l.items))
	for i, one := range l.items {
		items[i] = item{one.when, toText(one.value, at)}
	}
	joined := newStr(grouped(items, separator))
	if l.isExact() && !hasGroup(separator) && !joined.pieces[0].isHole {
		var parts []*str
		for i, one := range items {
			if i > 0 {
				parts = append(parts, separator)
			}
			parts = append(parts, one.value.(*str))
		}
		return concat(parts...)
	}
	return joined
}

func hasGroup(s *str) bool {
	for _, p := range s.pieces {
		if p.group != nil {
			return true
		}
	}
	return false
}

// textMethod calls a method of a string, or of a path or a statement that is kept as one. It returns nil for one that it lacks.
func (e *evaluator) textMethod(s *str, name string, args arguments) value {
	first := args.get(0, "")
	switch name {
	case "format":
		return e.format(s, args)
	case "format_map":
		mapped := arguments{at: args.at}
		mapped.unpack(first)
		return e.format(s, mapped)
	case "join":
		return join(s, first, args.at)
	case "replace":
		if old, ok := knownText(first); ok && len(args.positional) == 2 {
			return replace(s, old, args.positional[1])
		}
	case "strip", "lstrip", "rstrip", "removeprefix", "removesuffix":
		return strip(s, name, first)
	case "startswith", "endswith":
		return hasAffix(s, name, first)
	case "lower", "upper":
		return changeCase(s, name)
	case "split", "splitlines":
		return split(s, name, args)
	case "encode", "decode", "expandtabs", "as_string", "bindparams", "columns", "execution_options", "params":
		return s
	}
	return e.pathMethod(s, name, args)
}

func strip(s *str, name string, operand value) value {
	chars := " \t\r\n\f\v"
	if operand != nil {
		var known bool
		if chars, known = knownText(operand); !known {
			return nil
		}
	}
	pieces := append([]piece{}, s.pieces...)
	isText := func(p piece) bool { return !p.isHole && p.group == nil }
	for name != "rstrip" && name != "removesuffix" && len(pieces) > 0 && isText(pieces[0]) {
		p := pieces[0]
		kept := strings.TrimLeft(p.text, chars)
		if name == "removeprefix" {
			kept = strings.TrimPrefix(p.text, chars)
		}
		pieces[0] = p.slice(len(p.text)-len(kept), len(p.text))
		if kept != "" || name == "removeprefix" {
			break
		}
		pieces = pieces[1:]
	}
	for name != "lstrip" && name != "removeprefix" && len(pieces) > 0 && isText(pieces[len(pieces)-1]) {
		p := pieces[len(pieces)-1]
		kept := strings.TrimRight(p.text, chars)
		if name == "removesuffix" {
			kept = strings.TrimSuffix(p.text, chars)
		}
		pieces[len(pieces)-1] = p.slice(0, len(kept))
		if kept != "" || name == "removesuffix" {
			break
		}
		pieces = pieces[:len(pieces)-1]
	}
	return newStr(pieces...)
}

func hasAffix(s *str, name string, operand value) value {
	text, known := s.known()
	affix, affixKnown := knownText(operand)
	switch {
	case !known || !affixKnown:
		return nil
	case name == "startswith":
		return boolean(outcome{holds: strings.HasPrefix(text, affix)})
	}
	return boolean(outcome{holds: strings.HasSuffix(text, affix)})
}

func changeCase(s *str, name string) *str {
	change := strings.ToLower
	if name == "upper" {
		change = strings.ToUpper
	}
	return s.substitute(func(text string) []match {
		if change(text) == text {
			return nil
		}
		return []match{{0, len(text), func(at place) *str { return written(change(text), at) }}}
	})
}

// split keeps a script whole where it is split into statements, since a real parser parts them better.
// So it does a file of SQL, of which no part may go unchecked.
func split(s *str, name string, args arguments) value {
	separator, known := knownText(args.get(0, "sep"))
	if strings.TrimSpace(separator) == ";" || isFromFile(s) {
		return openList(s)
	}
	text, isKnown := s.known()
	if name == "splitlines" {
		separator = "\n"
		known = true
	}
	const mostParts = 1000
	if !isKnown || len(args.positional) > 1 || !known && len(args.positional) > 0 || len(text) > 1<<16 {
		return nil
	}
	parts := strings.Fields(text)
	if separator != "" {
		parts = strings.Split(text, separator)
	}
	if len(parts) > mostParts {
		return nil
	}
	l := &list{}
	offset := 0
	for _, part := range parts {
		offset += strings.Index(text[offset:], part)
		l.items = append(l.items, item{value: newStr(cut(s.pieces, offset, offset+len(part))...)})
		offset = min(len(text), offset+len(part)+len(separator))
	}
	return l
}

func isFromFile(s *str) bool {
	m := s.start().module
	return m != nil && m.isSQL
}

// sliceText is s[low:high], for the bounds that are constants. It returns nil if the result is not known.
func sliceText(s *str, low, high int, hasHigh bool) value {
	if isFromFile(s) {
		return s
	}
	text, known := s.known()
	if known && len(text) == len([]rune(text)) {
		if !hasHigh {
			high = len(text)
		}
		bound := func(i int) int {
			if i < 0 {
				i += len(text)
			}
			return min(max(i, 0), len(text))
		}
		return newStr(cut(s.pieces, bound(low), max(bound(low), bound(high)))...)
	}
	// The usual way to drop the last separator of a list that a loop has built.
	if len(s.pieces) == 0 || low != 0 || high >= 0 {
		return nil
	}
	last := s.pieces[len(s.pieces)-1]
	if last.isHole || len(last.text) < -high {
		return nil
	}
	return concat(newStr(s.pieces[:len(s.pieces)-1]...), newStr(last.slice(0, len(last.text)+high)))
}
