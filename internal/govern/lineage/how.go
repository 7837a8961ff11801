package lineage

import (
	"cmp"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/sql/resolver"
)

// A How says what has become of a value.
type How string

// What can become of a value. Count and Condition carry none of it.
const (
	Copy      How = "copy"
	Derived   How = "derived"
	Aggregate How = "aggregate"
	Opaque    How = "opaque"
	Hashed    How = "hashed"
	Count     How = "count"
	Condition How = "condition"
)

// ranked lists them from the most of the value to the least.
var ranked = [...]How{Copy, Derived, Aggregate, Opaque, Hashed, Count, Condition}

func (h How) rank() int { return slices.Index(ranked[:], h) }

// then returns what has become of a value after both.
func (h How) then(next How) How {
	if next != Copy && next.rank() > h.rank() {
		return next
	}
	return h
}

// Arrives reports whether the value itself gets there.
func (h How) Arrives() bool { return h != Count && h != Condition }

// HowOf says what an edge does to a value.
func HowOf(o *resolver.Origin) How {
	switch {
	case o.Use == resolver.UseCount:
		return Count
	case o.Use != resolver.UseOutput:
		return Condition
	case o.Site != nil && o.Site.Opaque, o.Site == nil && o.Function == resolver.UnknownTransform:
		return Opaque
	case IsHash(FunctionOf(o)), o.OnField != "" && slices.ContainsFunc(slices.Collect(o.OnField.All()), IsHash):
		return Hashed
	case o.Aggregated:
		return Aggregate
	case o.Derived:
		return Derived
	}
	return Copy
}

// Describe says in a few words what an edge does to a value, as in "copied" or "lower()".
func Describe(o *resolver.Origin) string {
	var words string
	switch how, function := HowOf(o), FunctionOf(o); {
	case how == Copy:
		words = "copied"
	case how == Count:
		words = "counted"
	case how == Condition:
		words = "decides its value"
	case how == Opaque || function == "" || function == "operator":
		words = string(how)
	default:
		words = function + "()"
	}
	if o.Site != nil && o.Site.Macro != "" {
		words += ", in macro " + o.Site.Macro
	}
	return words
}

// FunctionOf returns the first function that the SQL of an edge applies, or "".
func FunctionOf(o *resolver.Origin) string {
	if o.Site == nil {
		return o.Function
	}
	return cmp.Or(o.Site.Expansion, o.Function)
}

// IsHash reports whether a function, with or without a qualifier, is a known hash.
func IsHash(function string) bool {
	switch function[strings.LastIndexByte(function, '.')+1:] {
	case "md5", "md5_hex", "md5_binary", "sha", "sha1", "sha1_hex", "sha2", "sha2_hex", "sha2_binary", "sha224", "sha256", "sha384", "sha512",
		"hash", "hashbytes", "digest", "hmac", "farm_fingerprint", "xxhash64", "fnv_hash":
		return true
	}
	return false
}
