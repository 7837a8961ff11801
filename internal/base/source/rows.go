package source

import (
	"regexp"
	"sync"
)

var rowDecoration = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^(\(?\d+ rows?( affected| selected| in set.*)?\)?\.?|[-+= ]*|#.*)$`)
})

// IsRowDecoration reports whether a line is one that SQL clients print around rows, such as "(3 rows)".
func IsRowDecoration(line string) bool { return rowDecoration().MatchString(line) }
