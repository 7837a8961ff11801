package redact

import (
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/base/source"
)

// A meaning is what a word says about the text after it.
type meaning uint8

const (
	plain meaning = iota
	// namesSecret is followed by a secret, as in PASSWORD 'x' or aws_secret_access_key=x.
	namesSecret
	// takesSecret is a routine that has a secret among its arguments.
	takesSecret
)

// secretEndings end a part of a name that is given a credential.
var secretEndings = []string{"password", "passwd", "pwd", "passphrase", "secret", "credential", "credentials", "token"}

// keyKinds stand before "key" in the name of a credential. Most keys are only columns.
var keyKinds = []string{
	"access", "account", "api", "app", "auth", "aws", "client", "crypt", "crypto", "encryption", "hmac", "license", "master",
	"private", "secret", "session", "shared", "signing", "ssl", "storage", "subscription", "symmetric", "asymmetric",
}

// lastParts are secret only at the end of a name.
var lastParts = []string{"sas", "sig", "signature", "pass", "authorization", "bearer", "identified", "pepper"}

// descriptions end a name that only says something about a credential.
var descriptions = []string{
	"at", "by", "count", "date", "expiry", "hash", "id", "length", "name", "policy", "symbol", "time",
	"type",
}

var routines = []string{
	"add_parquet_key", "crypt", "pwdcompare", "sp_addapprole", "sp_addlinkedsrvlogin", "sp_addlogin", "sp_approlepassword", "sp_password", "sp_setapprole",
}

// meaningOf classifies a word in lower case, which may have dots, dashes and underscores in it.
func meaningOf(word string) meaning {
	last := word[strings.LastIndexByte(word, '.')+1:]
	parts := strings.FieldsFunc(word, func(r rune) bool { return r == '_' || r == '.' || r == '-' })
	if len(parts) == 0 {
		return plain
	}
	joined := strings.Join(parts, "")
	end := parts[len(parts)-1]
	switch {
	case strings.HasSuffix(joined, "keyid") && len(parts) > 1, joined == "keysource", joined == "identityvalue":
		return namesSecret
	case slices.Contains(routines, last):
		return takesSecret
	case slices.Contains(descriptions, end) && len(parts) > 1:
		return plain
	case slices.Contains(lastParts, end), isKey(joined), slices.ContainsFunc(parts, endsSecretly):
		return namesSecret
	case isCipher(last), parts[0] == "keys" && len(parts) > 1, parts[0] == "aead":
		return takesSecret
	}
	return plain
}

func isCipher(name string) bool {
	return strings.Contains(name, "encrypt") || strings.Contains(name, "decrypt") || strings.HasPrefix(name, "hmac")
}

func endsSecretly(part string) bool {
	part = strings.TrimRight(part, "0123456789")
	return slices.ContainsFunc(secretEndings, func(ending string) bool { return strings.HasSuffix(part, ending) })
}

func isKey(joined string) bool {
	before, _, found := strings.Cut(joined, "key")
	return found && slices.ContainsFunc(keyKinds, func(kind string) bool { return strings.HasSuffix(before, kind) })
}

// stems are in every word that has a meaning, and in few others.
var stems = []string{
	"pass", "pwd", "secret", "credential", "token", "key", "crypt", "hmac", "sas", "sig", "authorization", "bearer", "identi", "pepper",
	"sp_a", "sp_s", "aead",
}

var (
	nameStems = source.NewStems(stems...)
	// alarms are the stems of all words at which a scan may hide something.
	alarms = source.NewStems(append([]string{"openrowset", "opendatasource", "akia", "asia"}, stems...)...)
)
