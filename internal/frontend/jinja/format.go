package jinja

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"sync"
)

// format formats as Python's str.format does.
func (s *State) format(format string, a Args) string {
	return (&braceFormat{State: s, args: a}).run(format)
}

type braceFormat struct {
	*State
	args Args
	next int // the position that {} takes
}

func (f *braceFormat) run(format string) string {
	f.enter()
	defer f.leave()
	var parts []Value
	for {
		i := strings.IndexAny(format, "{}")
		switch {
		case i < 0:
			return f.join(append(parts, format), "")
		case i+1 < len(format) && format[i+1] == format[i]:
			parts = append(parts, format[:i+1])
			format = format[i+2:]
		default:
			end := f.closingBrace(format, i)
			parts = append(parts, format[:i], f.field(format[i+1:end]))
			format = format[end+1:]
		}
	}
}

func (f *braceFormat) closingBrace(format string, start int) int {
	depth := 0
	if format[start] != '{' {
		f.Fail("a format has a stray brace")
	}
	for i := start; i < len(format); i++ {
		switch format[i] {
		case '{':
			depth++
		case '}':
			depth--
		}
		if depth == 0 {
			return i
		}
	}
	f.Fail("a format has a stray brace")
	return 0
}

func (f *braceFormat) field(inside string) string {
	name, spec, _ := strings.Cut(inside, ":")
	name, conversion, _ := strings.Cut(name, "!")
	v := f.value(name)
	if conversion != "" {
		v = f.converted(v, conversion[0])
	}
	spec = f.run(spec)
	if spec == "" {
		return f.Text(v)
	}
	if u, ok := v.(*Unknown); ok && u.Guess == nil {
		return u.text()
	}
	return f.write(usedGuess(v), spec)
}

// value finds a field such as 0, name or row[id].name.
func (f *braceFormat) value(path string) Value {
	end := indexOrEnd(path, ".[")
	name := path[:end]
	position := -1
	if name == "" {
		position = f.next
		f.next++
	} else if n, ok := indexOrName(name).(int); ok {
		position = n
	}
	v, given := f.args.Lookup(position, name)
	if !given {
		f.Fail("a format has a field with no value")
	}
	path = path[end:]
	for path != "" {
		if attr, ok := strings.CutPrefix(path, "."); ok {
			end = indexOrEnd(attr, ".[")
			v = f.Attr(v, attr[:end])
			path = attr[end:]
			continue
		}
		key, rest, closed := strings.Cut(path[1:], "]")
		if !closed {
			f.Fail("a format has a broken field")
		}
		v = f.item(v, indexOrName(key))
		path = rest
	}
	return v
}

func indexOrEnd(text, signs string) int {
	if i := strings.IndexAny(text, signs); i >= 0 {
		return i
	}
	return len(text)
}

var formatSpec = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s)^(?:(?P<fill>.)?(?P<align>[<>=^]))?(?P<sign>[-+ ])?(?P<alternate>#)?(?P<zero>0)?(?P<width>\d*)` +
		`(?P<grouping>[,_])?(?:\.(?P<precision>\d+))?(?P<verb>[bcdeEfFgGosxX%])?$`)
})

func (f *braceFormat) write(v Value, spec string) string {
	f.Charge(20 + len(spec))
	groups := formatSpec().FindStringSubmatch(spec)
	if groups == nil {
		f.unsupported("this format")
	}
	part := func(name string) string { return groups[formatSpec().SubexpIndex(name)] }
	letter := func(name string) byte {
		if part(name) == "" {
			return 0
		}
		return part(name)[0]
	}
	how := formatField{
		fill:      cmp.Or(part("fill"), part("zero"), " "),
		align:     letter("align"),
		alternate: part("alternate") != "",
		grouping:  part("grouping"),
		precision: -1,
		verb:      letter("verb"),
	}
	how.width, _ = strconv.Atoi(part("width")) // none is zero, and too many digits the largest
	if part("precision") != "" {
		how.precision, _ = strconv.Atoi(part("precision"))
	}
	if text, ok := AsString(v); ok {
		return f.writeText(how, text)
	}
	if part("sign") != "-" {
		how.sign = letter("sign")
	}
	if how.align == 0 && part("zero") != "" {
		how.align = '='
	}
	x, ok := asFloat(v)
	if !ok {
		f.Fail("cannot format %s", typeName(v))
	}
	if n := asBigInt(v); n != nil && !strings.ContainsRune("eEfFgG%", rune(how.verb)) {
		return f.writeInt(how, n)
	}
	return f.writeFloat(how, x)
}
