package fix

import (
	"slices"
	"strconv"
	"strings"

	"github.com/govlint/govlint/internal/govern/lineage"
	"github.com/govlint/govlint/internal/sql/resolver"
	"github.com/govlint/govlint/internal/sql/syntax"
	"github.com/govlint/govlint/parser"
)

// IsText reports whether a data type, as SQL writes it, is one of text.
func IsText(dataType string) bool {
	dataType = strings.ToLower(dataType)
	if strings.ContainsAny(dataType, "[<") || strings.HasPrefix(dataType, "enum") || strings.HasPrefix(dataType, "struct") || strings.Contains(dataType, "array") {
		return false
	}
	return strings.Contains(dataType, "char") || strings.Contains(dataType, "text") || strings.HasPrefix(dataType, "string")
}

// roomyText is the least length that is taken to hold any mask. SHA-512 in hexadecimal needs 128.
const roomyText = 255

// HoldsAnyMask reports whether a type is text, and long enough for a mask that gives text.
func HoldsAnyMask(dataType string, dialect parser.Dialect) bool {
	if !IsText(dataType) {
		return false
	}
	name, size, sized := strings.Cut(strings.ToLower(dataType), "(")
	if !sized { // CHAR is CHAR(1), and so is VARCHAR in T-SQL
		return !strings.Contains(name, "char") || strings.Contains(name, "var") && dialect != parser.TSQL
	}
	size, _, _ = strings.Cut(size, ")")
	length, err := strconv.Atoi(strings.TrimSpace(size))
	return strings.TrimSpace(size) == "max" || err == nil && length >= roomyText
}

// typeOf returns the type of the column that a read takes, or "" if the catalog has none.
// A view's column without one has that of a column whose value it hands on.
func typeOf(read resolver.Read, catalog *resolver.Catalog) string {
	if listed := read.Table.Column(read.Column); listed != nil && listed.Type != "" {
		return listed.Type
	}
	found := ""
	read.Use = resolver.UseOutput
	read.Transform = resolver.Transform{}
	for _, up := range lineage.New(catalog).Upstream(read) {
		listed := up.Table.Column(up.Column)
		if listed != nil && up.Use == resolver.UseOutput && up.Function == "" && (found == "" || IsText(found)) && listed.Type != "" {
			found = listed.Type
		}
	}
	return found
}

// hashFunctions hide a value whether or not a policy accepts them.
const hashFunctions = "md5 md5_hex sha sha1 sha2 sha224 sha256 sha384 sha512 sha2_hex hashbytes digest hmac hmac_sha256 hash farm_fingerprint xxhash64 crc32"

// textFunctions take no number or date in an engine that does not convert arguments.
const textFunctions = "md5 sha sha1 sha2 sha224 sha256 sha384 sha512 hashbytes digest hmac farm_fingerprint crc32 convert_to to_utf8 " +
	"lower upper trim left right substr substring overlay replace regexp_replace translate reverse length split_part lpad rpad"

// textTypes has the engines that do not convert arguments, each with its type for text of any length.
var textTypes = map[parser.Dialect]string{
	parser.Postgres: "text", parser.DuckDB: "varchar", parser.Trino: "varchar", parser.Redshift: "varchar(max)",
	parser.BigQuery: "string", parser.Databricks: "string", parser.TSQL: "nvarchar(max)",
}

// nonTextFunctions give bytes, a number or a date in every dialect, and bytesHashes give bytes in some.
const nonTextFunctions = "hashbytes digest hmac hmac_sha256 hash farm_fingerprint xxhash64 crc32 fnv_hash md5_number md5_binary sha1_binary sha2_binary " +
	"pgp_sym_encrypt aes_encrypt encrypt unhex decode date_trunc datetrunc extract date_part year round floor"

var bytesHashes = map[parser.Dialect]string{
	parser.Postgres: "sha224 sha256 sha384 sha512", parser.BigQuery: "md5 sha1 sha256 sha512", parser.Trino: "md5 sha1 sha256 sha512",
}

// A signature is what the built-in functions in a rewrite say of the types that it takes and gives.
// A function of the user's own is taken to accept the columns of its policy, and to give text.
type signature struct{ needsText, givesText bool }

func signatureOf(rewrite string, dialect parser.Dialect) signature {
	const argument = "govlint_argument"
	sig := signature{givesText: true}
	statements := parser.Parse(dialect, "SELECT "+strings.ReplaceAll(rewrite, "{}", argument))
	if len(statements) != 1 {
		return sig
	}
	isArgument := func(e syntax.Expr) bool {
		ref, ok := e.(*syntax.ColumnRef)
		return ok && ref.Name.Last().Key == argument
	}
	syntax.Walk(syntax.Unit(statements[0]).Stmt(), func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Select:
			if len(n.Items) > 0 && !givesText(n.Items[0].Expr, dialect) {
				sig.givesText = false
			}
		case *syntax.Call:
			if among(n.Name.Last().Key, textFunctions) && slices.ContainsFunc(n.Args, isArgument) {
				sig.needsText = true
			}
		case *syntax.Op:
			if n.Op == syntax.OpConcat && slices.ContainsFunc(n.Args, isArgument) {
				sig.needsText = true
			}
		}
		return true
	})
	return sig
}

func givesText(e syntax.Expr, dialect parser.Dialect) bool {
	switch e := e.(type) {
	case *syntax.Cast:
		return !e.Type.Array && IsText(e.Type.Key)
	case *syntax.Call:
		name := e.Name.Last().Key
		return !among(name, nonTextFunctions) && !among(name, bytesHashes[dialect])
	}
	return true
}

// castingToText returns a rewrite that converts the column first, if the dialect needs that.
func castingToText(rewrite string, dialect parser.Dialect) string {
	name, ok := textTypes[dialect]
	if !ok {
		return rewrite
	}
	return strings.ReplaceAll(rewrite, "{}", "CAST({} AS "+name+")")
}
