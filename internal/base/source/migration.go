package source

import (
	"regexp"
	"strings"
	"sync"
)

// The lines at which goose, sql-migrate, dbmate, tern and MyBatis begin a migration's way back.
var rollback = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^--\s*(\+(goose|migrate)\s+down|migrate:down|-- create above / drop below|//\s*@undo)\b`)
})

// WithoutRollback cuts a migration where it begins to take itself back, which would drop what it has defined.
func WithoutRollback(text string) string {
	end := 0
	for line := range strings.Lines(text) {
		if trimmed := strings.TrimSpace(line); strings.HasPrefix(trimmed, "--") && rollback().MatchString(trimmed) {
			break
		}
		end += len(line)
	}
	return text[:end]
}

var undoName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(^|/)(([^/]*\.|v?\d[^/]*_)?down|u[\d._]+__[^/]*)\.sql$`)
})

// IsRollback reports whether a file's name says that all of it takes a migration back.
func IsRollback(name string) bool { return undoName().MatchString(name) }
