package inspect

import (
	"cmp"
	"io"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/govern/evaluator"
	"github.com/govlint/govlint/internal/govern/policy"
	"github.com/govlint/govlint/internal/project"
	"github.com/govlint/govlint/internal/sql/resolver"
)

// A Sheet says who may do what with a table or column, and why.
type Sheet struct {
	Asset       resolver.Ref `json:"asset"`
	Description string       `json:"description,omitempty"`
	Type        string       `json:"type,omitempty"`
	Class       string       `json:"class,omitempty"`
	Rules       []Rule       `json:"rules"`
	// Roles and Purposes say what a query that returns the asset as it is would get.
	Roles    []Outcome `json:"roles"`
	Purposes []Outcome `json:"purposes"`
}

// A Rule is one row that bears on an asset.
type Rule struct {
	Policy   string       `json:"policy"`
	Key      string       `json:"instruction_key"`
	Scenario string       `json:"scenario"`
	Scope    resolver.Ref `json:"scope"`
	Decision string       `json:"decision"`
	Reason   string       `json:"reason"`
	// Mask is the type of mask that the rule asks for, such as "hash", if it asks for one.
	Mask string `json:"-"`
}

// An Outcome is the verdict that some roles or purposes share.
type Outcome struct {
	For     []string `json:"for"`
	Verdict string   `json:"verdict"`
	Reasons []string `json:"reasons,omitempty"`
	// Grounds has the parts of each of Reasons. One that no rule gives has only its Reason.
	Grounds []Rule `json:"-"`
}

func rulesOf(cited []evaluator.Citation) []Rule {
	all := make([]Rule, len(cited))
	for i, c := range cited {
		all[i] = Rule{c.Policy.Name(), c.Key, c.Scenario, c.Scope, c.Decision.String(), c.Reason(), MaskOf(&c)}
	}
	return all
}

// MaskOf returns the type of mask that a rule asks for, or "".
func MaskOf(c *evaluator.Citation) string {
	if !c.Decision.Masks() || c.Policy.Masking() == nil {
		return ""
	}
	return c.Policy.Masking().Type
}

// The callers that no policy names.
const (
	noRole    = "(no role)"
	otherRole = "(any other)"
)

// Show works out the sheet of the asset with a dotted name. Of ctx it reads only the times.
func Show(p *project.Project, name string, ctx evaluator.Context) (*Sheet, error) {
	in, err := inspect(p, name, ctx)
	if err != nil {
		return nil, err
	}
	return SheetOf(p, in, ctx)
}

// SheetOf is Show for an asset that has been inspected.
func SheetOf(p *project.Project, in *evaluator.Inspection, ctx evaluator.Context) (*Sheet, error) {
	s := &Sheet{Asset: in.Asset, Description: in.Description, Type: in.Type, Rules: rulesOf(in.Citations), Purposes: []Outcome{}}
	table := p.Publication.Catalog().Table(in.Asset)
	if column := table.Column(in.Asset.Column); column != nil {
		s.Class = column.Class
	}
	shown := evaluator.AllColumns(table)
	if in.Asset.Column != "" {
		shown = evaluator.OneColumn(table, in.Asset.Column)
	}
	for _, role := range append(rolesIn(in.Citations), otherRole, noRole) {
		asks := evaluator.Context{Role: strings.TrimPrefix(role, noRole), Now: ctx.Now, AsOf: ctx.AsOf}
		result, err := p.Engine().JudgeColumns(shown, asks)
		if err != nil {
			return nil, err
		}
		s.Roles = addOutcome(s.Roles, role, result, func(v evaluator.Violation) bool { return v.Citation == nil || !v.Citation.Kind.OnUse() })
	}
	for _, purpose := range purposesIn(in.Citations) {
		result, err := p.Engine().JudgeColumns(shown, evaluator.Context{Purpose: purpose, Now: ctx.Now, AsOf: ctx.AsOf})
		if err != nil {
			return nil, err
		}
		s.Purposes = addOutcome(s.Purposes, purpose, result, func(v evaluator.Violation) bool { return v.Citation != nil && v.Citation.Kind.OnUse() })
	}
	return s, nil
}

// OutcomeOf returns the index, among a sheet's Roles, of the outcome for a role, which may be empty or one that no policy names.
func OutcomeOf(roles []Outcome, role string) int {
	has := func(role string) func(Outcome) bool {
		return func(o Outcome) bool { return resolver.ContainsName(o.For, role) }
	}
	if i := slices.IndexFunc(roles, has(cmp.Or(role, noRole))); i >= 0 {
		return i
	}
	return slices.IndexFunc(roles, has(otherRole))
}

func rolesIn(cited []evaluator.Citation) []string {
	var named []string
	for _, c := range cited {
		switch c.Kind {
		case policy.KindAllowedRole, policy.KindDeniedRole:
			named = append(named, c.Value)
		case policy.KindMask:
			named = append(named, c.Policy.Masking().ExemptRoles...)
		case policy.KindWindow:
			named = append(named, c.Policy.Spec.AccessWindows.ActorRoles...)
		case policy.KindRowFilter:
			for _, rule := range c.Policy.Spec.RowFilter.Rules {
				named = append(named, rule.Roles...)
			}
		}
	}
	var roles []string
	for _, role := range named {
		if !strings.EqualFold(role, "public") && !resolver.ContainsName(roles, role) {
			roles = append(roles, role)
		}
	}
	return roles
}

// purposesIn returns the purposes worth asking about: none, unless a rule is about use.
func purposesIn(cited []evaluator.Citation) []string {
	var named []string
	onUse := false
	for _, c := range cited {
		if c.Kind.OnUse() {
			named = append(named, c.Policy.Purposes()...)
			onUse = true
		}
	}
	if !onUse {
		return nil
	}
	return slices.Compact(slices.Sorted(slices.Values(append(named, policy.Purposes()...))))
}

// addOutcome files a role or purpose with the others that the same rules treat the same way.
func addOutcome(all []Outcome, who string, result *evaluator.Result, counts func(evaluator.Violation) bool) []Outcome {
	outcome := Outcome{For: []string{who}}
	worst := evaluator.Pass
	for _, v := range result.Violations() {
		if !counts(v) {
			continue
		}
		worst = max(worst, v.Verdict)
		reason := v.Message
		ground := Rule{Reason: v.Message}
		if c := v.Citation; c != nil {
			ground = Rule{Policy: c.Policy.Name(), Scope: v.Ref, Decision: c.Decision.String(), Mask: MaskOf(c)}
			reason = ground.Decision + " by " + ground.Policy
			if v.Ref.Column != "" {
				reason += " on " + v.Ref.Column
			}
		}
		if !slices.Contains(outcome.Reasons, reason) {
			outcome.Reasons = append(outcome.Reasons, reason)
			outcome.Grounds = append(outcome.Grounds, ground)
		}
	}
	outcome.Verdict = worst.String()
	i := slices.IndexFunc(all, func(o Outcome) bool { return o.Verdict == outcome.Verdict && slices.Equal(o.Reasons, outcome.Reasons) })
	if i < 0 {
		return append(all, outcome)
	}
	all[i].For = append(all[i].For, who)
	return all
}

// Write prints the sheet.
func (s *Sheet) Write(w io.Writer) error {
	out := newPrinter(w)
	out.line(slices.DeleteFunc([]string{s.Asset.String(), s.Type, s.Class}, func(cell string) bool { return cell == "" })...)
	if s.Description != "" {
		out.line(s.Description)
	}
	out.heading("Rules in force")
	writeRules(out, s.Rules)
	for _, section := range []struct {
		title    string
		outcomes []Outcome
	}{{"Who may read it as it is", s.Roles}, {"What those who may read it may use it for", s.Purposes}} {
		if len(section.outcomes) > 0 {
			out.heading(section.title)
		}
		for _, o := range section.outcomes {
			out.line("", o.Verdict, strings.Join(o.For, ", "))
			for _, reason := range o.Reasons {
				out.line("", "", "- "+reason)
			}
		}
	}
	return out.flush()
}

func writeRules(out *printer, rules []Rule) {
	if len(rules) == 0 {
		out.line("", "none")
	}
	for _, r := range rules {
		out.line("", r.Decision, r.Scenario, r.Reason)
	}
}
