package reader

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/govlint/govlint/internal/frontend/jinja"
)

// dbt reads YAML 1.1, whose plain words mean other things than those of the YAML 1.2 that the library reads.
var (
	integerPattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^[-+]?(0b[01_]+|0[0-7_]+|0|[1-9][0-9_]*(:[0-5]?[0-9])*|0x[0-9a-fA-F_]+)$`)
	})
	floatPattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^([-+]?[0-9][0-9_]*\.[0-9_]*|\.[0-9][0-9_]*)([eE][-+][0-9]+)?$`)
	})
	timePattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^([-+]?[0-9][0-9_]*(:[0-5]?[0-9])+\.[0-9_]*|` +
			`\d{4}-\d\d?-\d\d?([Tt]|[ \t]+)\d\d?:\d\d:\d\d(\.\d*)?([ \t]*(Z|[-+]\d\d?(:\d\d)?))?)$`)
	})
	datePattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\d{4}-\d\d-\d\d$`) })
)

// PlainScalar returns what a YAML value without quotes means to dbt.
func PlainScalar(text string) jinja.Value {
	switch text {
	case "", "~", "null", "Null", "NULL":
		return nil
	case "true", "True", "TRUE", "yes", "Yes", "YES", "on", "On", "ON":
		return true
	case "false", "False", "FALSE", "no", "No", "NO", "off", "Off", "OFF":
		return false
	case ".inf", ".Inf", ".INF", "+.inf", "+.Inf", "+.INF":
		return math.Inf(1)
	case "-.inf", "-.Inf", "-.INF":
		return math.Inf(-1)
	case ".nan", ".NaN", ".NAN":
		return math.NaN()
	}
	switch {
	case !startsLikeNumber(text):
		return text
	case integerPattern().MatchString(text):
		return parseInteger(text)
	case floatPattern().MatchString(text):
		f, _ := strconv.ParseFloat(strings.ReplaceAll(text, "_", ""), 64) // out of range gives infinity, as in Python
		return f
	case datePattern().MatchString(text):
		return parseDate(text)
	case timePattern().MatchString(text):
		return parseTime(text)
	}
	return text
}

// startsLikeNumber is a quick test that spares most words the regular expressions.
func startsLikeNumber(text string) bool {
	switch first := text[0]; first {
	case '-', '.':
		return true
	case '+':
		return len(text) > 1 && text[1] <= '9'
	default:
		return '0' <= first && first <= '9'
	}
}

// parseInteger reads a YAML 1.1 integer, which may be binary, octal, hexadecimal or, as in 1:30, in base 60.
func parseInteger(text string) jinja.Value {
	digits := strings.ReplaceAll(strings.TrimLeft(text, "+-"), "_", "")
	sign := text[:len(text)-len(strings.TrimLeft(text, "+-"))]
	base := 0
	if parts := strings.Split(digits, ":"); len(parts) > 1 {
		total := 0.0
		for _, part := range parts {
			n, _ := strconv.ParseFloat(part, 64) // they are digits
			total = total*60 + n
		}
		digits = strconv.FormatFloat(total, 'f', 0, 64)
	} else if len(digits) > 1 && digits[0] == '0' && digits[1] <= '7' {
		base = 8
	}
	if n, ok := jinja.ParseInt(sign+digits, base); ok {
		return n
	}
	return unknownScalar(text)
}

// unknownScalar stands for a value that cannot be computed here. It prints as it was written.
func unknownScalar(text string) *jinja.Unknown {
	return &jinja.Unknown{Name: "the YAML value " + text, Guess: text}
}

func parseDate(text string) jinja.Value {
	day, err := time.Parse(time.DateOnly, text)
	if err != nil {
		return unknownScalar(text)
	}
	repr := fmt.Sprintf("datetime.date(%d, %d, %d)", day.Year(), day.Month(), day.Day())
	return &jinja.Object{Text: text, Repr: repr, ByText: true, Attr: func(_ *jinja.State, name string) jinja.Value {
		switch name {
		case "year":
			return day.Year()
		case "month":
			return int(day.Month())
		case "day":
			return day.Day()
		case "isoformat":
			return jinja.Func(func(*jinja.State, jinja.Args) jinja.Value { return text })
		}
		return &jinja.Unknown{Name: text + "." + name, Text: jinja.Harmless}
	}}
}

func parseTime(text string) jinja.Value {
	u := &jinja.Unknown{Name: "the time " + text, Text: jinja.Harmless}
	if at, err := time.Parse(time.DateTime, strings.Replace(text, "T", " ", 1)); err == nil && at.Nanosecond() == 0 {
		return &jinja.Object{
			Text:   at.Format(time.DateTime),
			ByText: true,
			Attr:   func(s *jinja.State, name string) jinja.Value { return s.Attr(u, name) },
		}
	}
	return u
}
