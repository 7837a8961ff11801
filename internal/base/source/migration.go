package source

import (
	"regexp"
	"strings"
	"sync"
)

// downMarker matches the comment at which goose, sql-migrate, dbmate, tern and MyBatis begin a down migration.
var downMarker = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^--\s*(\+(goose|migrate)\s+down|migrate:down|-- create above / drop below|//\s*@undo)\b`)
})

// WithoutRollback cuts the down migration off a file, since it would drop the tables that the file defines.
func WithoutRollback(text string) string {
	end := 0
	for line := range strings.Lines(text) {
		if trimmed := strings.TrimSpace(line); strings.HasPrefix(trimmed, "--") && downMarker().MatchString(trimmed) {
			break
		}
		end += len(line)
	}
	return text[:end]
}

var downFileName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(^|/)(([^/]*\.|v?\d[^/]*[_-])?down|([^/]*\.|v?\d[^/]*[_-])(rollback|undo|revert)|u[\d._]+__[^/]*|(down|rollbacks?|revert|undo)/[^/]*)\.[a-z]*sql$`)
})

// IsRollback reports whether a file's name says that it is a down migration.
func IsRollback(name string) bool { return downFileName().MatchString(name) }
