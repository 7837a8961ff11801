package baseline

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"
)

// Words splits SQL or a template into words, strings and symbols, in lower case but for the strings.
// Layout, comments and semicolons are left out, so that formatting a statement does not change them.
func Words(sql string) []string {
	var words []string
	for sql != "" {
		size, kept := nextWord(sql)
		if word := sql[:size]; kept && word[0] == '\'' {
			words = append(words, strings.ReplaceAll(word, "\r\n", "\n"))
		} else if kept {
			words = append(words, strings.ToLower(word))
		}
		sql = sql[size:]
	}
	return words
}

func nextWord(sql string) (size int, kept bool) {
	through := func(from int, end string) int {
		if i := strings.Index(sql[from:], end); i >= 0 {
			return from + i + len(end)
		}
		return len(sql)
	}
	switch {
	case sql[0] <= ' ' || sql[0] == ';':
		return 1, false
	case strings.HasPrefix(sql, "--"):
		return through(2, "\n"), false
	case strings.HasPrefix(sql, "/*") && !strings.HasPrefix(sql, "/*!"): // MySQL runs the second kind
		return through(2, "*/"), false
	case strings.HasPrefix(sql, "{#"):
		return through(2, "#}"), false
	case sql[0] == '\'':
		return through(1, "'"), true
	}
	for size < len(sql) && IsWordByte(sql[size]) {
		size++
	}
	return max(size, 1), true
}

// IsWordByte reports whether a byte can be a part of a bare name.
func IsWordByte(c byte) bool {
	return c == '_' || c >= 0x80 || '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z'
}

// Digest returns a short hash of some words. It is stored in baselines, so it must never change.
func Digest(words []string) string {
	sum := sha256.Sum256([]byte(strings.Join(words, " ")))
	return hex.EncodeToString(sum[:6])
}
