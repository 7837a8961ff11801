package jinja

import (
	"cmp"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Str returns the text that printing v gives, as Python's str does.
func Str(v Value) string {
	switch v := v.(type) {
	case string:
		return v
	case nil:
		return "None"
	case bool:
		if v {
			return "True"
		}
		return "False"
	case int:
		return strconv.Itoa(v)
	case *big.Int:
		return v.String()
	case float64:
		return formatFloat(v)
	case taggedString:
		return v.text
	case Undefined:
		return ""
	case *Unknown:
		return v.text()
	case *Object:
		return cmp.Or(v.Text, UnknownText)
	}
	return Repr(v)
}

func formatFloat(f float64) string {
	size := math.Abs(f)
	switch {
	case math.IsNaN(f):
		return "nan"
	case math.IsInf(f, 1):
		return "inf"
	case math.IsInf(f, -1):
		return "-inf"
	case size != 0 && (size < 1e-4 || size >= 1e16):
		return strconv.FormatFloat(f, 'e', -1, 64)
	}
	text := strconv.FormatFloat(f, 'f', -1, 64)
	if !strings.Contains(text, ".") {
		text += ".0"
	}
	return text
}

// Repr returns the text that v has inside a list, as Python's repr does.
func Repr(v Value) string {
	var p printer
	p.value(v)
	return p.String()
}

// A printer stops at the output limit, which its callers then report.
type printer struct {
	strings.Builder
	open []Value // the containers that it is inside
}

func (p *printer) value(v Value) {
	if p.Len() > MaxOutput {
		return
	}
	switch v := v.(type) {
	case nil, bool, int, *big.Int, float64:
		p.WriteString(Str(v))
	case string:
		p.WriteString(quote(v))
	case taggedString:
		if v.tag == markupTag {
			p.WriteString("Markup(" + quote(v.text) + ")")
		} else {
			p.WriteString(quote(v.text))
		}
	case byteString:
		p.WriteString(quoteBytes(string(v)))
	case Undefined:
		p.WriteString("Undefined")
	case *Unknown:
		if v.Guess != nil {
			v.useGuess()
			p.value(v.Guess)
		} else {
			p.WriteString(v.text())
		}
	case *Object:
		p.WriteString(cmp.Or(v.Repr, UnknownText))
	case *Macro:
		p.WriteString(v.repr())
	case intRange:
		p.WriteString(v.repr())
	case *namespace:
		p.WriteString("<Namespace ")
		p.value(v.fields)
		p.WriteString(">")
	default:
		p.container(v)
	}
}

func (p *printer) container(v Value) {
	switch v := v.(type) {
	case *List:
		switch {
		case !v.tuple:
			p.items(v, "[", v.Items, "]")
		case len(v.Items) == 1:
			p.items(v, "(", v.Items, ",)")
		default:
			p.items(v, "(", v.Items, ")")
		}
	case *Dict:
		p.dict(v)
	case *Set:
		items, known := v.ordered()
		switch {
		case !known:
			p.WriteString(UnknownText)
		case len(items) == 0:
			p.WriteString("set()")
		default:
			p.items(v, "{", items, "}")
		}
	case *view:
		p.items(v, "dict_"+string(v.part)+"([", v.items(), "])")
	default: // the text of a function or an iterator has its address in it
		p.WriteString(UnknownText)
	}
}

func (p *printer) isOpen(v Value) bool {
	return len(p.open) > MaxDepth || slices.Contains(p.open, v)
}

func (p *printer) items(v Value, start string, items []Value, end string) {
	if p.isOpen(v) {
		p.WriteString(start + "..." + strings.TrimPrefix(end, ","))
		return
	}
	p.open = append(p.open, v)
	p.WriteString(start)
	for i, item := range items {
		if i > 0 {
			p.WriteString(", ")
		}
		p.value(item)
	}
	p.WriteString(end)
	p.open = p.open[:len(p.open)-1]
}

func (p *printer) dict(d *Dict) {
	if p.isOpen(d) {
		p.WriteString("{...}")
		return
	}
	p.open = append(p.open, d)
	p.WriteByte('{')
	for i := range d.Len() {
		if i > 0 {
			p.WriteString(", ")
		}
		p.value(d.keys[i])
		p.WriteString(": ")
		p.value(d.values[i])
	}
	p.WriteByte('}')
	p.open = p.open[:len(p.open)-1]
}

func quote(text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' || r == '\'' || r == '\\' }) {
		return "'" + text + "'"
	}
	return quoteRunes(text, func(r rune) bool { return (r < utf8.RuneSelf && r >= ' ' && r != 0x7f) || unicode.IsPrint(r) })
}

func quoteBytes(data string) string {
	runes := make([]rune, len(data))
	for i := range runes {
		runes[i] = rune(data[i])
	}
	return "b" + quoteRunes(string(runes), func(r rune) bool { return r >= ' ' && r < 0x7f })
}

func quoteRunes(text string, printable func(rune) bool) string {
	mark := '\''
	if strings.Contains(text, "'") && !strings.Contains(text, `"`) {
		mark = '"'
	}
	var b strings.Builder
	b.Grow(len(text) + 2)
	b.WriteRune(mark)
	for _, r := range text {
		switch {
		case r == mark || r == '\\':
			b.WriteByte('\\')
			b.WriteRune(r)
		case r == '\n':
			b.WriteString(`\n`)
		case r == '\r':
			b.WriteString(`\r`)
		case r == '\t':
			b.WriteString(`\t`)
		case printable(r):
			b.WriteRune(r)
		default:
			b.WriteString(escapeRune(r))
		}
	}
	b.WriteRune(mark)
	return b.String()
}

func escapeRune(r rune) string {
	switch {
	case r <= 0xff:
		return fmt.Sprintf(`\x%02x`, r)
	case r <= 0xffff:
		return fmt.Sprintf(`\u%04x`, r)
	}
	return fmt.Sprintf(`\U%08x`, r)
}

// escapeNonASCII writes each character outside ASCII as an escape.
func escapeNonASCII(text string) string {
	var b strings.Builder
	for _, r := range text {
		if r < utf8.RuneSelf {
			b.WriteRune(r)
		} else {
			b.WriteString(escapeRune(r))
		}
	}
	return b.String()
}
