// Package rule is the table of rules, from which help, docs and SARIF are made.
package rule

import (
	"fmt"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/base/prose"
)

// The rules.
const (
	MaskRequired       = "mask-required"
	AccessDenied       = "access-denied"
	UseProhibited      = "use-prohibited"
	ReviewRequired     = "review-required"
	PolicyConflict     = "policy-conflict"
	ConditionUnmet     = "condition-unmet"
	UngovernedTable    = "ungoverned-table"
	UnparsedSQL        = "unparsed-sql"
	UnresolvedName     = "unresolved-name"
	OpaqueSQL          = "opaque-sql"
	ParserDisagreement = "parser-disagreement"
	InvalidComment     = "invalid-comment"
	UnusedSuppression  = "unused-suppression"
)

// A Rule is a kind of finding.
type Rule struct {
	Name string
	// Severity is the usual one, before govlint.yaml has its say.
	Severity          string
	Summary, Why, Fix string
	// Bad breaks the rule in examples/shop and Good does not, both checked with Flags.
	Bad, Good, Flags string
}

// Unchecked reports whether a rule stands for SQL that could not be checked.
func Unchecked(name string) bool {
	return name == UnparsedSQL || name == UnresolvedName || name == OpaqueSQL || name == ParserDisagreement
}

// Names lists the names of All.
func Names() []string {
	var names []string
	for _, r := range All() {
		names = append(names, r.Name)
	}
	return names
}

// Named finds a rule in any letter case.
func Named(name string) (Rule, error) {
	names := Names()
	if i := slices.Index(names, strings.ToLower(name)); i >= 0 {
		return All()[i], nil
	}
	if near := prose.Nearest(name, names); near != "" {
		return Rule{}, fmt.Errorf("unknown rule %q; did you mean %s?", name, near)
	}
	return Rule{}, fmt.Errorf("unknown rule %q; govlint explain lists them", name)
}

// Page describes the rule in Markdown that also reads well as plain text.
func (r Rule) Page() string {
	page := fmt.Sprintf("## %s\n\n%s Default severity: %s.\n\n%s\n\n", r.Name, r.Summary, r.Severity, wrap(r.Why))
	if r.Bad != "" {
		with := ""
		if r.Flags != "" {
			with = ", with `" + r.Flags + "`"
		}
		page += fmt.Sprintf("Reported in examples/shop%s:\n\n%s\n\nNot reported:\n\n%s\n\n", with, indent(r.Bad), indent(r.Good))
	}
	return page + wrap("What to do: "+r.Fix) + "\n"
}

func indent(sql string) string { return "    " + strings.ReplaceAll(sql, "\n", "\n    ") }

func wrap(text string) string {
	const width = 96
	var lines []string
	for word := range strings.FieldsSeq(text) {
		if last := len(lines) - 1; last >= 0 && len(lines[last])+len(word) < width {
			lines[last] += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	return strings.Join(lines, "\n")
}
