package jinja

import (
	"strconv"
	"strings"
)

// percent formats as Python's % does.
func (s *State) percent(format string, operand Value) string {
	values := []Value{operand}
	if l, ok := operand.(*List); ok && l.tuple {
		values = l.Items
	}
	var parts []Value
	for {
		before, rest, found := strings.Cut(format, "%")
		if parts = append(parts, before); !found {
			return s.join(parts, "")
		}
		var v Value
		key, afterKey, named := strings.Cut(rest, ")")
		if named = named && strings.HasPrefix(key, "("); named {
			v, rest = s.item(operand, key[1:]), afterKey
		}
		n := len(rest) - len(strings.TrimLeft(rest, "-+ #0123456789."))
		if n == len(rest) {
			s.Fail("a format ends in the middle of a %% field")
		}
		spec, verb := rest[:n], rest[n]
		if format = rest[n+1:]; verb == '%' {
			parts = append(parts, "%")
			continue
		}
		if !named {
			if len(values) == 0 {
				s.Fail("a format has more fields than values")
			}
			v, values = values[0], values[1:]
		}
		align := byte('>')
		if strings.HasPrefix(spec, "-") {
			align, spec = '<', spec[1:]
		}
		parts = append(parts, s.field(v, spec, verb, align))
	}
}

// field formats v by a spec of the form [0][width][.precision].
func (s *State) field(v Value, spec string, verb, align byte) string {
	width, precision, _ := strings.Cut(spec, ".")
	text := s.Text(v)
	f, isNumber := number(v)
	switch {
	case verb == 'r':
		text = s.Text(repr(v))
	case isNumber && (verb == 'd' || verb == 'i'):
		text = strconv.Itoa(int(f))
	case isNumber && verb == 'x':
		text = strconv.FormatInt(int64(f), 16)
	case isNumber && (verb == 'f' || verb == 'e' || verb == 'g'):
		digits, err := strconv.ParseUint(precision, 10, 8)
		if err != nil {
			digits = 6
		}
		text = strconv.FormatFloat(f, verb, int(digits), 64)
	}
	fill := " "
	if strings.HasPrefix(width, "0") {
		fill = "0"
	}
	n, _ := strconv.Atoi(width) // no width is zero
	return s.pad(text, n, fill, align)
}

// format formats as Python's str.format does.
func (s *State) format(format string, a Args) string {
	var parts []Value
	for next := 0; ; {
		i := strings.IndexAny(format, "{}")
		if i < 0 {
			return s.join(append(parts, format), "")
		}
		if i+1 < len(format) && format[i+1] == format[i] {
			parts, format = append(parts, format[:i+1]), format[i+2:]
			continue
		}
		inside, rest, closed := strings.Cut(format[i+1:], "}")
		if !closed || format[i] == '}' {
			s.Fail("a format has a stray brace")
		}
		name, spec, _ := strings.Cut(inside, ":")
		name, conversion, _ := strings.Cut(name, "!")
		name, path, dotted := strings.Cut(name, ".")
		position, err := strconv.Atoi(name)
		if name == "" {
			position = next
			next++
		} else if err != nil {
			position = -1
		}
		v := a.Get(position, name)
		if dotted {
			v = s.attrPath(v, path)
		}
		if conversion == "r" {
			v = repr(v)
		}
		parts, format = append(parts, format[:i], s.braceField(v, spec)), rest
	}
}

func (s *State) braceField(v Value, spec string) string {
	verb, align := byte('s'), byte('<')
	if _, ok := number(v); ok {
		align = '>'
	}
	if i := strings.IndexAny(spec, "<>^"); i >= 0 {
		align, spec = spec[i], spec[:i]+spec[i+1:]
	}
	if n := len(spec); n > 0 && !isDigit(spec[n-1]) {
		verb, spec = spec[n-1], spec[:n-1]
	}
	return s.field(v, spec, verb, align)
}
