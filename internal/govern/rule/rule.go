// Package rule is the table of rules, from which help, docs and SARIF are made.
package rule

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/govlint/govlint/internal/base/prose"
	"github.com/govlint/govlint/internal/sql/resolver"
)

// An ID is the name of a rule, as users write it.
type ID string

// The rules.
const (
	MaskRequired       ID = "mask-required"
	AccessDenied       ID = "access-denied"
	UseProhibited      ID = "use-prohibited"
	ReviewRequired     ID = "review-required"
	PolicyConflict     ID = "policy-conflict"
	ConditionUnmet     ID = "condition-unmet"
	UngovernedTable    ID = "ungoverned-table"
	UnparsedSQL        ID = "unparsed-sql"
	UnresolvedName     ID = "unresolved-name"
	OpaqueSQL          ID = "opaque-sql"
	UnknownFunction    ID = "unknown-function"
	ParserDisagreement ID = "parser-disagreement"
	InvalidComment     ID = "invalid-comment"
	UnusedSuppression  ID = "unused-suppression"
)

// A Rule is a kind of finding.
type Rule struct {
	ID ID
	// Severity is the usual one, before govlint.yaml has its say.
	Severity          string
	Summary, Why, Fix string
	// Bad breaks the rule in examples/shop and Good does not, both checked with Flags.
	Bad, Good, Flags string
}

// Known reports whether there is such a rule.
func (id ID) Known() bool { return slices.Contains(Names(), string(id)) }

// Unchecked reports whether the rule stands for SQL that could not be checked.
func (id ID) Unchecked() bool {
	return id == UnparsedSQL || id == UnresolvedName || id == OpaqueSQL || id == ParserDisagreement
}

// ForProblem returns the rule that reports a kind of problem.
func ForProblem(kind resolver.ProblemKind) ID {
	switch kind {
	case resolver.Unresolved:
		return UnresolvedName
	case resolver.Opaque:
		return OpaqueSQL
	case resolver.Undefined, resolver.Unfamiliar:
		return UnknownFunction
	}
	return UnparsedSQL
}

// Names lists the names of All.
func Names() []string {
	var names []string
	for _, r := range All() {
		names = append(names, string(r.ID))
	}
	return names
}

// table is All, made once: a baseline names a rule on each of its lines.
var table = sync.OnceValue(All)

// Named finds a rule in any letter case.
func Named(name string) (Rule, error) {
	all := table()
	id := ID(strings.ToLower(name))
	if i := slices.IndexFunc(all, func(r Rule) bool { return r.ID == id }); i >= 0 {
		return all[i], nil
	}
	names := Names()
	if near := prose.Nearest(name, names); near != "" {
		return Rule{}, fmt.Errorf("unknown rule %q; did you mean %s?", name, near)
	}
	return Rule{}, fmt.Errorf("unknown rule %q; govlint explain lists them", name)
}

// Page describes the rule in Markdown that also reads well as plain text.
func (r Rule) Page() string {
	page := fmt.Sprintf("## %s\n\n%s Default severity: %s.\n\n%s\n\n", r.ID, r.Summary, r.Severity, wrap(r.Why))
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
