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

// An Answer says whether an asset may be used.
type Answer struct {
	Asset        resolver.Ref    `json:"asset"`
	Scenario     string          `json:"scenario_key,omitempty"`
	State        evaluator.State `json:"state"`
	ReasonCode   string          `json:"reason_code,omitempty"`
	Decision     string          `json:"decision,omitempty"`
	Reason       string          `json:"reason"`
	CanProceed   bool            `json:"can_proceed_now"`
	Obligations  []Requirement   `json:"obligations"`
	Conditions   []Requirement   `json:"conditions"`
	Prohibitions []Requirement   `json:"prohibitions"`
	Rules        []Rule          `json:"rules"`
	NextActions  []string        `json:"next_actions"`
	// OtherScenarios have rules that can restrict the asset, and that took no part in the answer.
	OtherScenarios []string `json:"other_scenarios"`
}

// A Requirement is an obligation, a condition or a prohibition.
type Requirement struct {
	Kind   string `json:"kind"`
	Policy string `json:"policy"`
	Text   string `json:"text"`
}

// Authorize asks about the asset with a dotted name. With nothing to infer a scenario from, it asks about reading.
func Authorize(p *project.Project, name string, ctx evaluator.Context) (*Answer, error) {
	if err := p.Publication.Validate(ctx); err != nil {
		return nil, err
	}
	in, err := inspect(p, name, ctx)
	if err != nil {
		return nil, err
	}
	if ctx == (evaluator.Context{Role: ctx.Role, Now: ctx.Now, AsOf: ctx.AsOf}) {
		ctx.Scenario = reading(in.Citations)
	}
	a, err := p.Publication.Authorize(in.Asset, ctx)
	if err != nil {
		return nil, err
	}
	return &Answer{
		Asset: a.Asset, Scenario: a.Scenario, State: a.State, ReasonCode: a.Code, Decision: a.Decision.String(),
		Reason: cmp.Or(a.Reason, a.Message), CanProceed: a.CanProceed, Rules: rulesOf(a.Citations), NextActions: a.NextActions,
		Obligations: requirements(a.Obligations), Conditions: requirements(a.Conditions), Prohibitions: requirements(a.Prohibitions),
		OtherScenarios: otherScenarios(in.Citations, a),
	}, nil
}

// reading returns the scenario that says most about a plain read. That of a mask comes first only
// if no rule is lost by it: the access rules of govlint/v1 policies take part in any scenario.
func reading(rules []evaluator.Citation) string {
	const read = "access.read"
	i := slices.IndexFunc(rules, func(c evaluator.Citation) bool { return c.Kind == policy.KindMask })
	if i < 0 || slices.ContainsFunc(rules, func(c evaluator.Citation) bool { return c.Scenario == read && !c.Policy.Native() }) {
		return read
	}
	return rules[i].Scenario
}

func otherScenarios(rules []evaluator.Citation, a *evaluator.Authorization) []string {
	others := []string{}
	for _, rule := range rules {
		cited := func(c evaluator.Citation) bool { return c.Scenario == rule.Scenario }
		if !rule.Kind.Describes() && rule.Scenario != a.Scenario && !slices.Contains(others, rule.Scenario) && !slices.ContainsFunc(a.Citations, cited) {
			others = append(others, rule.Scenario)
		}
	}
	slices.Sort(others)
	return others
}

func requirements(list []evaluator.Requirement) []Requirement {
	all := make([]Requirement, len(list))
	for i, r := range list {
		all[i] = Requirement{r.Kind, r.Row.Policy.Name(), r.Text}
	}
	return all
}

// Write prints the answer.
func (a *Answer) Write(w io.Writer) error {
	out := newPrinter(w)
	title := cmp.Or(a.Decision, a.ReasonCode) + ": " + a.Asset.String()
	if a.Scenario != "" {
		title += ", scenario " + a.Scenario
	}
	out.line(title)
	out.line(a.Reason)
	section := func(title string, list []Requirement) {
		if len(list) > 0 {
			out.heading(title)
		}
		for _, r := range list {
			out.line("", r.Kind, r.Text)
		}
	}
	section("Obligations", a.Obligations)
	section("Conditions", a.Conditions)
	if len(a.Rules) > 1 {
		out.heading("Rules that took part")
		writeRules(out, a.Rules)
	}
	out.line()
	for _, action := range a.NextActions {
		out.line(action)
	}
	if len(a.OtherScenarios) > 0 {
		out.line("It has other rules too. To ask about them, give --scenario " + strings.Join(a.OtherScenarios, " or ") + ".")
	}
	return out.flush()
}
