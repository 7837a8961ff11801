package classify

import (
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/sql/resolver"
)

// A column of ciphertext keeps the class of what is inside it, since SQL can decrypt it. Only a copy of it shows nothing.

// cipherWords say that a value is encrypted, and cipherParts name what is kept beside one to decrypt it.
var (
	cipherWords = []string{"cipher", "ciphertext", "crypted", "enc", "encrypted", "chiffre", "cifrado", "cifrato", "criptografado", "verschlusselt", "versleuteld"}
	cipherParts = []string{"iv", "nonce"}
	// lookupParts name a hash by which an encrypted value is found. Beside text it proves nothing, as Gravatar's shows.
	lookupParts = []string{"bidx", "digest", "hash", "hmac"}
)

// IsEncrypted reports whether a column's name, its type or the columns beside it say that it holds a class only as ciphertext.
// A secret never counts: what is called an encrypted password is a hash, which can be cracked.
func IsEncrypted(table *resolver.Table, column resolver.Column, class string) bool {
	if !strings.HasPrefix(class, "pii.") && !strings.HasPrefix(class, "financial.") && !strings.HasPrefix(class, "health.") || class == biometric {
		return false
	}
	l := vocabulary()
	name := l.split(column.Name)
	kind := strings.ToLower(column.Type)
	hasBeside := func(parts []string) bool {
		return slices.ContainsFunc(table.Columns, func(other resolver.Column) bool {
			part, ok := strings.CutPrefix(strings.ToLower(other.Name), strings.ToLower(column.Name))
			return ok && slices.Contains(parts, strings.TrimPrefix(part, "_"))
		})
	}
	binary := isBinary(kind)
	// MySQL schemas often keep plain text as binary, so that type needs more to speak for it.
	return saysEncrypted(name, binary) || hasBeside(cipherParts) || binary && hasBeside(lookupParts) || kind == "bytea" && class != coordinates
}

// HintsAtCipher is a quick test. It is true of some column in each table for which IsEncrypted can be.
func HintsAtCipher(column resolver.Column) bool {
	name := strings.ToLower(column.Name)
	const stem = 5 // letters, before any accent
	starts := func(word string) bool { return len(word) > stem && strings.Contains(name, word[:stem]) }
	ends := func(word string) bool { return strings.HasSuffix(strings.TrimRight(name, "0123456789_ "), word) }
	return slices.ContainsFunc(cipherWords, starts) || ends("enc") || slices.ContainsFunc(cipherParts, ends) || isBinary(strings.ToLower(column.Type))
}

func isBinary(kind string) bool {
	return strings.Contains(kind, "binary") || strings.Contains(kind, "blob") || strings.HasPrefix(kind, "byte")
}

func saysEncrypted(name phrase, binary bool) bool {
	i := slices.IndexFunc(name, func(w word) bool { return slices.Contains(cipherWords, w.text) })
	switch {
	case i < 0 || name.hasText("not") || name.hasText("non") || name.hasText("un"):
		return false
	case name[i].text == "enc": // in front it may be an encounter's
		return binary || i == len(name)-1
	}
	return true
}
