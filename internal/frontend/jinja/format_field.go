package jinja

import (
	"math"
	"math/big"
	"strconv"
	"strings"
	"unicode/utf8"
)

// A formatField says how % or format writes one value.
type formatField struct {
	fill      string
	align     byte // one of < > ^ =, or 0 for the value's own
	sign      byte // + or a space, for a number that is not negative; or 0
	alternate bool
	width     int
	grouping  string
	precision int  // negative if not given
	verb      byte // 0 if not given
}

func (s *State) writeText(f formatField, text string) string {
	if runes := []rune(text); f.precision >= 0 && f.precision < len(runes) {
		text = Uncut(text, string(runes[:f.precision]))
	}
	return s.pad(text, f.width, f.fill, f.align)
}

// writeNumber pads a number that is written without its sign.
func (s *State) writeNumber(f formatField, negative bool, prefix, digits string) string {
	switch {
	case negative:
		prefix = "-" + prefix
	case f.sign != 0:
		prefix = string(f.sign) + prefix
	}
	if f.grouping != "" {
		if f.fill == "0" && f.align == '=' && f.width > 0 {
			s.unsupported("a format with both zeros and grouping")
		}
		digits = grouped(digits, f)
	}
	switch f.align {
	case '=':
		return prefix + s.pad(digits, f.width-len(prefix), f.fill, '>')
	case 0:
		f.align = '>'
	}
	return s.pad(prefix+digits, f.width, f.fill, f.align)
}

func grouped(digits string, f formatField) string {
	size := 3
	end := len(digits) - len(strings.TrimLeft(digits, "0123456789"))
	if strings.ContainsRune("boxX", rune(f.verb)) {
		size = 4
		end = len(digits)
	}
	for i := end - size; i > 0; i -= size {
		digits = digits[:i] + f.grouping + digits[i:]
	}
	return digits
}

func (s *State) writeInt(f formatField, n *big.Int) string {
	base := 10
	prefix := ""
	switch f.verb {
	case 'c':
		if !n.IsInt64() || n.Int64() > utf8.MaxRune || !utf8.ValidRune(rune(n.Int64())) {
			s.Fail("there is no such character")
		}
		return s.writeNumber(f, false, "", string(rune(n.Int64())))
	case 'b':
		base = 2
	case 'o':
		base = 8
	case 'x', 'X':
		base = 16
	}
	if f.alternate && base != 10 {
		prefix = "0" + string(f.verb)
	}
	digits := s.pad(new(big.Int).Abs(n).Text(base), f.precision, "0", '>')
	if f.verb == 'X' {
		digits = strings.ToUpper(digits)
	}
	return s.writeNumber(f, n.Sign() < 0, prefix, digits)
}

func (s *State) writeFloat(f formatField, x float64) string {
	const mostDigits = 400
	if f.alternate || f.precision > mostDigits {
		s.unsupported("this format of a float")
	}
	suffix := ""
	if f.verb == '%' {
		x *= 100
		suffix = "%"
	}
	digits := floatDigits(f, math.Abs(x))
	if f.verb >= 'A' && f.verb <= 'Z' {
		digits = strings.ToUpper(digits)
	}
	return s.writeNumber(f, math.Signbit(x) && !math.IsNaN(x), "", digits+suffix)
}

func floatDigits(f formatField, x float64) string {
	if !isFinite(x) || (f.verb == 0 && f.precision < 0) {
		return formatFloat(x)
	}
	precision := f.precision
	if precision < 0 {
		precision = 6
	}
	switch f.verb {
	case 'f', 'F', '%':
		return strconv.FormatFloat(x, 'f', precision, 64)
	case 'e', 'E':
		return strconv.FormatFloat(x, 'e', precision, 64)
	}
	precision = max(precision, 1)
	mantissa, exponentText, _ := strings.Cut(strconv.FormatFloat(x, 'e', precision-1, 64), "e")
	exponent, _ := strconv.Atoi(exponentText) // FormatFloat wrote it
	limit := precision
	if f.verb == 0 { // it leaves room for a digit after the point
		limit--
	}
	if exponent < -4 || exponent >= limit {
		return withoutTrailingZeros(mantissa) + "e" + exponentText
	}
	digits := withoutTrailingZeros(strconv.FormatFloat(x, 'f', precision-1-exponent, 64))
	if f.verb == 0 && !strings.Contains(digits, ".") {
		digits += ".0"
	}
	return digits
}

func withoutTrailingZeros(digits string) string {
	if !strings.Contains(digits, ".") {
		return digits
	}
	return strings.TrimSuffix(strings.TrimRight(digits, "0"), ".")
}

// converted applies the conversion s, r or a.
func (s *State) converted(v Value, conversion byte) string {
	switch conversion {
	case 'r':
		return s.Text(Repr(v))
	case 'a':
		return s.Text(escapeNonASCII(Repr(v)))
	}
	return s.Text(v)
}
