package jinja

import (
	"slices"
	"strconv"
	"strings"
)

// percent formats as Python's % does.
func (s *State) percent(format, operand Value) Value {
	values := []Value{operand}
	if l, ok := operand.(*List); ok && l.tuple {
		values = l.Items
	}
	text := Str(format)
	if isMarkup(format) {
		s.refuseHTML(values)
		if strings.Count(text, "%") != strings.Count(text, "%s") {
			s.unsupported("this format in Markup")
		}
	}
	apply := func() Value {
		f := &percentFormat{State: s, rest: text, operand: operand, values: values}
		return keepMarkup(format, f.run())
	}
	given := values
	if d, ok := operand.(*Dict); ok {
		given = d.values
	}
	if u := firstUnknown(given...); u != nil {
		return s.Given(u, label(text)+" % "+Args{Positional: given}.String(), apply)
	}
	return apply()
}

type percentFormat struct {
	*State
	rest    string
	operand Value
	values  []Value
}

func (f *percentFormat) run() string {
	var parts []Value
	for {
		before, after, found := strings.Cut(f.rest, "%")
		parts = append(parts, before)
		if !found {
			return f.join(parts, "")
		}
		f.rest = after
		if f.accept("%") {
			parts = append(parts, "%")
		} else {
			parts = append(parts, f.field())
		}
	}
}

func (f *percentFormat) accept(sign string) bool {
	var found bool
	f.rest, found = strings.CutPrefix(f.rest, sign)
	return found
}

func (f *percentFormat) take(class string) string {
	after := strings.TrimLeft(f.rest, class)
	taken := f.rest[:len(f.rest)-len(after)]
	f.rest = after
	return taken
}

func (f *percentFormat) nextValue() Value {
	if len(f.values) == 0 {
		f.Fail("a format has more fields than values")
	}
	v := f.values[0]
	f.values = f.values[1:]
	return v
}

func (f *percentFormat) count() int {
	if f.accept("*") {
		return f.Int(f.nextValue())
	}
	n, _ := strconv.Atoi(f.take("0123456789")) // none is zero, and too many digits the largest
	return n
}

func (f *percentFormat) field() string {
	if f.accept("(") {
		key, after, closed := strings.Cut(f.rest, ")")
		if !closed || strings.Contains(key, "(") {
			f.Fail("a format has a broken key")
		}
		f.rest = after
		f.values = []Value{f.item(f.operand, key)}
	}
	flags := f.take("-+ #0")
	spec := formatField{fill: " ", align: '>', alternate: strings.Contains(flags, "#"), width: f.count(), precision: -1}
	if f.accept(".") {
		spec.precision = max(f.count(), 0)
	}
	f.take("hlL")
	if f.rest == "" {
		f.Fail("a format ends in the middle of a %% field")
	}
	spec.verb = f.rest[0]
	f.rest = f.rest[1:]
	if strings.Contains(flags, "-") || spec.width < 0 {
		spec.align = '<'
		spec.width = max(spec.width, -spec.width)
	}
	v := f.nextValue()
	if u, ok := v.(*Unknown); ok && u.Guess == nil {
		return u.text()
	}
	_, isText := AsString(v)
	if slices.Contains([]byte("sra"), spec.verb) || (spec.verb == 'c' && isText) {
		if spec.verb == 'c' {
			spec.precision = -1
		}
		return f.writeText(spec, f.converted(v, spec.verb))
	}
	return f.number(spec, flags, usedGuess(v))
}

func (f *percentFormat) number(spec formatField, flags string, v Value) string {
	switch {
	case spec.verb == 'c':
	case strings.Contains(flags, "+"):
		spec.sign = '+'
	case strings.Contains(flags, " "):
		spec.sign = ' '
	}
	if strings.Contains(flags, "0") && spec.align == '>' && spec.verb != 'c' {
		spec.fill = "0"
		spec.align = '='
	}
	x, ok := asFloat(v)
	switch {
	case ok && slices.Contains([]byte("eEfFgG"), spec.verb):
		return f.writeFloat(spec, x)
	case ok && isFinite(x) && slices.Contains([]byte("diuoxXc"), spec.verb):
		return f.writeInt(spec, asBigInt(toInt(f.State, v, Args{})))
	}
	f.Fail("cannot write %s as %%%c", typeName(v), spec.verb)
	return ""
}
