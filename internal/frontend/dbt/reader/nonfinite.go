package reader

import (
	"regexp"
	"sync"
)

var stringOrNonFinite = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`"(?:[^"\\]|\\.)*"|-?Infinity|NaN`) })

// quoteNonFinite makes strings of the NaN and Infinity that Python writes into JSON, as for a bound of .inf in YAML.
func quoteNonFinite(text string) string {
	return stringOrNonFinite().ReplaceAllStringFunc(text, func(token string) string {
		if token[0] == '"' {
			return token
		}
		return `"` + token + `"`
	})
}
