package answer

import (
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/govlint/govlint/internal/base/prose"
	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/govern/evaluator"
	"github.com/govlint/govlint/internal/govern/policy"
)

// An Obligation is something to do with the data.
type Obligation struct {
	Type       string      `json:"type" enum:"mask,retain"`
	Target     string      `json:"target" len:"1,512"`
	Method     *string     `json:"method" len:"1,128"`
	Policy     string      `json:"required_by_policy" len:"1,64"`
	Projection *Projection `json:"projection"`
}

// A Condition must hold before the use. Its last two kinds extend the contract.
type Condition struct {
	Kind        string      `json:"kind" enum:"approval_required,anonymize_first,role_restricted,ai_restriction,consent_required,data_window_required"`
	Role        *string     `json:"required_role" len:"1,255"`
	Requirement string      `json:"requirement" len:"1,512"`
	SatisfiedBy *string     `json:"satisfied_by" len:"1,512"`
	Policy      string      `json:"required_by_policy" len:"1,64"`
	Satisfied   bool        `json:"satisfied"`
	Exception   *string     `json:"satisfied_by_exception_id" format:"uuid"`
	Projection  *Projection `json:"projection"`
}

// A Prohibition is a reason for a deny.
type Prohibition struct {
	Source string `json:"source" enum:"deny_decision,prohibited_use,ai_governance"`
	Detail string `json:"detail" len:"1,512"`
	Policy string `json:"required_by_policy" len:"1,64"`
}

// A Projection gives a rule's parameters in a typed form.
type Projection struct{ value any }

// Variants lists the forms.
func (Projection) Variants() []any {
	return []any{maskForm{}, retainForm{}, filterForm{}, aiForm{}, consentForm{}, windowForm{}}
}

// MarshalJSONTo writes the form alone.
func (p Projection) MarshalJSONTo(out *jsontext.Encoder) error {
	return json.MarshalEncode(out, p.value)
}

type maskForm struct {
	Kind   string         `json:"kind" enum:"mask"`
	Method *string        `json:"method" len:"1,128"`
	Config jsontext.Value `json:"config"`
	Exempt []string       `json:"exempt_roles" len:"1,255"`
}

type retainForm struct {
	Kind    string  `json:"kind" enum:"retain"`
	Period  *string `json:"period" len:"1,128"`
	Trigger *string `json:"trigger" len:"1,128"`
	Action  *string `json:"action" len:"1,128"`
}

type filterForm struct {
	Kind  string       `json:"kind" enum:"row_filter"`
	Rules []filterRule `json:"rules"`
}

type filterRule struct {
	Roles      []string `json:"roles"`
	Expression string   `json:"expression"`
}

type aiForm struct {
	Kind         string   `json:"kind" enum:"ai"`
	Anonymize    bool     `json:"requires_anonymization"`
	Restrictions []string `json:"restrictions" len:"1,512"`
}

type consentForm struct {
	Kind        string  `json:"kind" enum:"consent"`
	Column      string  `json:"basis_column"`
	Purpose     string  `json:"matched_purpose_key"`
	Requirement *string `json:"requirement"`
}

type windowForm struct {
	Kind    string `json:"kind" enum:"access_window"`
	Type    string `json:"type" enum:"rolling,as_of"`
	Column  string `json:"time_column"`
	Days    int    `json:"lookback_days"`
	Anchor  string `json:"anchor_at"`
	Lower   string `json:"lower_bound_at"`
	Purpose string `json:"matched_purpose_key"`
}

func projectionOf(r *evaluator.Requirement) *Projection {
	spec := &r.Row.Policy.Spec
	switch r.Kind {
	case "mask":
		m := r.Row.Policy.Masking()
		form := maskForm{"mask", orNull(m.Type), jsontext.Value(m.Config), m.ExemptRoles}
		if form.Config.Kind() != '{' {
			form.Config = jsontext.Value("{}")
		}
		return &Projection{form}
	case "retain":
		return &Projection{retainForm{"retain", orNull(spec.Retention.Period), orNull(spec.Retention.Trigger), orNull(spec.Retention.Action)}}
	case "role_restricted":
		form := filterForm{Kind: "row_filter"}
		for _, rule := range spec.RowFilter.Rules {
			form.Rules = append(form.Rules, filterRule{rule.Roles, rule.Expression})
		}
		return &Projection{form}
	case "anonymize_first", "ai_restriction":
		if r.Row.Kind != policy.KindTransfer {
			return &Projection{aiForm{"ai", policy.True(spec.AIGovernance.RequiresAnonymization), spec.AIGovernance.Restrictions}}
		}
	case "consent_required":
		return &Projection{consentForm{"consent", r.Consent.BasisColumn, r.Consent.PurposeKey, orNull(r.Consent.Requirement)}}
	case "data_window_required":
		w := r.Window
		return &Projection{windowForm{"access_window", w.Type, spec.AccessWindows.TimeColumn, w.LookbackDays, source.FormatTime(r.Until), source.FormatTime(r.From), w.PurposeKey}}
	}
	return nil
}

func obligationsOf(all []evaluator.Requirement) (out []Obligation) {
	for _, r := range all {
		o := Obligation{r.Kind, prose.Clip(scopeOf(r.Row.Scope).Asset().String(), 512), nil, r.Row.Policy.DisplayName(), projectionOf(&r)}
		if r.Row.Kind == policy.KindMask {
			o.Method = orNull(r.Row.Policy.Masking().Type)
		}
		out = append(out, o)
	}
	return out
}

// conditionsOf credits exception with each condition that is satisfied.
func conditionsOf(all []evaluator.Requirement, exception string) (out []Condition) {
	for _, r := range all {
		c := Condition{r.Kind, orNull(r.Role), r.Text, orNull(r.SatisfiedBy), r.Row.Policy.DisplayName(), r.Satisfied, nil, projectionOf(&r)}
		if r.Satisfied {
			c.Exception = &exception
		}
		out = append(out, c)
	}
	return out
}

func prohibitionsOf(all []evaluator.Requirement) (out []Prohibition) {
	for _, r := range all {
		out = append(out, Prohibition{r.Kind, r.Text, r.Row.Policy.DisplayName()})
	}
	return out
}
