package store

import (
	"database/sql/driver"
	"fmt"
	"os"
	"os/user"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/google/uuid"
)

// millis is a time as it is stored: Unix milliseconds, with 0 for the zero time.
// Pass millis(t) to a statement, and scan into (*millis)(&t).
type millis time.Time

func (m millis) Value() (driver.Value, error) {
	if time.Time(m).IsZero() {
		return int64(0), nil
	}
	return time.Time(m).UnixMilli(), nil
}

func (m *millis) Scan(value any) error {
	n, ok := value.(int64)
	if !ok {
		return fmt.Errorf("a stored time is a %T", value)
	}
	if n == 0 {
		*m = millis{}
	} else {
		*m = millis(time.UnixMilli(n).UTC())
	}
	return nil
}

// NewID returns a UUID that sorts by time, so that new rows go to the end of an index.
func NewID() string { return uuid.Must(uuid.NewV7()).String() }

// storable replaces what PostgreSQL refuses in text: invalid UTF-8 and the zero byte.
func storable(text string) string {
	return strings.ReplaceAll(strings.ToValidUTF8(text, "\uFFFD"), "\x00", "\uFFFD")
}

// fold returns the form in which an id or a name is compared, whatever its letter case.
func fold(name string) string { return storable(strings.ToLower(name)) }

// The longest names, in characters.
const (
	maxRoleName  = 64
	maxName      = 100
	maxActorName = 200
)

// isValidName reports whether name is one printable line of 1 to limit characters.
func isValidName(name string, limit int) bool {
	if name == "" || utf8.RuneCountInString(name) > limit {
		return false
	}
	if name != strings.TrimSpace(name) || !utf8.ValidString(name) {
		return false
	}
	return !strings.ContainsFunc(name, func(r rune) bool { return !unicode.IsPrint(r) })
}

func checkName(what, name string, limit int) error {
	if !isValidName(name, limit) {
		return fmt.Errorf("%s %q is %w: use 1 to %d printable characters, with no space at either end",
			what, name, ErrInvalid, limit)
	}
	return nil
}

// CheckRole accepts a role that a credential can be bound to, or the empty one.
func CheckRole(role string) error {
	if role == "" {
		return nil
	}
	return checkName("the role", role, maxRoleName)
}

// LocalUser returns the name that the ledger gives to whoever runs this process.
func LocalUser() string {
	if u, err := user.Current(); err == nil && isValidName(u.Username, maxName) {
		return u.Username
	}
	return fmt.Sprintf("uid %d", os.Getuid())
}
