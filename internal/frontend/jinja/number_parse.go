package jinja

import (
	"math"
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"sync"
)

// ParseInt reads a whole number as Python's int does. In base 0, a prefix gives the base.
func ParseInt(text string, base int) (Value, bool) {
	text = strings.ToLower(strings.TrimFunc(text, isSpaceRune))
	digits, negative := strings.CutPrefix(text, "-")
	if !negative {
		digits = strings.TrimPrefix(digits, "+")
	}
	if named := baseOfPrefix(digits); named != 0 && (base == 0 || base == named) {
		base = named
		digits = strings.TrimPrefix(digits[2:], "_")
	} else if base == 0 {
		if strings.HasPrefix(digits, "0") && strings.Trim(digits, "0_") != "" {
			return nil, false
		}
		base = 10
	}
	if base < 2 || base > 36 || len(digits) > maxBits {
		return nil, false
	}
	strayUnderscore := strings.Contains("_"+digits+"_", "__") // one may stand only between two digits
	if strayUnderscore || strings.ContainsAny(digits, "+-") {
		return nil, false
	}
	n, ok := new(big.Int).SetString(strings.ReplaceAll(digits, "_", ""), base)
	if !ok {
		return nil, false
	}
	if negative {
		n.Neg(n)
	}
	return intIfFits(n), true
}

func baseOfPrefix(digits string) int {
	switch digits[:min(2, len(digits))] {
	case "0x":
		return 16
	case "0o":
		return 8
	case "0b":
		return 2
	}
	return 0
}

var floatText = sync.OnceValue(func() *regexp.Regexp {
	const digits = `\d(_?\d)*`
	const mantissa = `(` + digits + `(\.(` + digits + `)?)?|\.` + digits + `)`
	const exponent = `(e[+-]?` + digits + `)?`
	return regexp.MustCompile(`^[+-]?(inf|infinity|nan|` + mantissa + exponent + `)$`)
})

// parseFloat reads a number as Python's float does.
func parseFloat(text string) (float64, bool) {
	text = strings.ToLower(strings.TrimFunc(text, isSpaceRune))
	if !floatText().MatchString(text) {
		return 0, false
	}
	if strings.HasSuffix(text, "nan") {
		return math.NaN(), true
	}
	f, _ := strconv.ParseFloat(strings.ReplaceAll(text, "_", ""), 64) // out of range gives infinity, as in Python
	return f, true
}

// toNumber reads a whole number or a float, and gives nil for other text.
func toNumber(text string) Value {
	if n, err := strconv.Atoi(text); err == nil {
		return n
	}
	if !strings.ContainsAny(text, "0123456789") {
		return nil
	}
	if n, ok := ParseInt(text, 10); ok {
		return n
	}
	if f, ok := parseFloat(text); ok {
		return f
	}
	return nil
}
