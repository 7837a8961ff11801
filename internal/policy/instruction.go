package policy

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/source"
)

// A Decision is what an instruction says about a use. The zero Decision is none; the
// others run from the strictest to the mildest.
type Decision uint8

// The decisions.
const (
	Deny Decision = iota + 1
	RequireReview
	MaskFull
	MaskPartial
	Conditional
	Retain
	LogOnly
	Allow
)

// String returns the decision's name in answers, such as "mask_full".
func (d Decision) String() string {
	return [...]string{"", "deny", "require_review", "mask_full", "mask_partial", "conditional", "retain", "log_only", "allow"}[d]
}

// A Kind is the part of a policy that an instruction comes from.
type Kind uint8

// The kinds. Those before KindMask describe data, and never restrict it.
const (
	KindContext Kind = iota
	KindLineage
	KindClassification
	KindTag
	KindRegulation
	KindMask
	KindAllowedRole
	KindDeniedRole
	KindRowFilter
	KindWindow
	KindRetention
	KindPermitted
	KindProhibited
	KindTraining
	KindInference
	KindAnonymization
	KindRestrictions
	KindTransfer
	KindConsent
)

// Describes reports whether instructions of this kind only describe data.
func (k Kind) Describes() bool { return k < KindMask }

// OnUse reports whether instructions of this kind govern what data is used for. They follow it into copies.
func (k Kind) OnUse() bool { return k >= KindPermitted }

var kinds = [...]struct {
	family, section, suffix, scenario string
	field                             string // where a diagnostic points, below section
	enforceable                       bool
}{
	KindContext:        {"business_context", "metadata.businessContext", "", "metadata.domain", "", false},
	KindLineage:        {"lineage", "metadata.sourceType", "", "metadata.lineage", "", false},
	KindClassification: {"classification", "spec.classification", "", "classification.sensitivity", "", true},
	KindTag:            {"tag", "spec.selector.tags", "", "classification.taxonomy", "", true},
	KindRegulation:     {"compliance", "spec.compliance.regulations", "", "compliance.regulatory", "", false},
	KindMask:           {"masking", "spec.accessControl.masking", "", "masking.display", ".type", true},
	KindAllowedRole:    {"role_grant", "spec.accessControl.allowedRoles", ":allow", "access.read", "", true},
	KindDeniedRole:     {"role_grant", "spec.accessControl.deniedRoles", ":deny", "access.read", "", true},
	KindRowFilter:      {"row_access", "spec.rowFilter.rules", "", "access.row_filter", "", true},
	KindWindow:         {"access_window", "spec.accessWindows", "", "access.read", "", true},
	KindRetention:      {"retention", "spec.retention", "", "retention.lifecycle", "", true},
	KindPermitted:      {"usage_guidance", "spec.usage.permittedUses", ":permitted", "purpose.allowed_use", "", false},
	KindProhibited:     {"usage_guidance", "spec.usage.prohibitedUses", ":prohibited", "purpose.allowed_use", "", false},
	KindTraining:       {"ai_governance", "spec.aiGovernance", ":training", "ai.training", ".allowTraining", false},
	KindInference:      {"ai_governance", "spec.aiGovernance", ":inference", "ai.inference", ".allowInference", false},
	KindAnonymization:  {"ai_governance", "spec.aiGovernance", ":anonymization", "protection.anonymization", ".requiresAnonymization", false},
	KindRestrictions:   {"ai_governance", "spec.aiGovernance", ":restrictions", "ai.inference", ".restrictions", false},
	KindTransfer:       {"transfer_governance", "spec.transferGovernance", "", "residency.cross_border_transfer", "", false},
	KindConsent:        {"consent_requirement", "spec.consentRequirements", "", "consent.required", "", true},
}

// An Instruction is one rule of a policy, before it is given to any table or column.
type Instruction struct {
	Policy *Policy
	// Key is unique in the policy, such as "masking:spec.accessControl.masking".
	Key      string
	Scenario string
	// Value is the role, tag or regulation, as written.
	Value string
	Kind  Kind
	// Decision is the compiled decision, which knows no role or purpose.
	Decision Decision
}

// Family returns the part of the key before the first colon.
func (in *Instruction) Family() string { return kinds[in.Kind].family }

// Category returns "enforceable" or "advisory". It decides nothing.
func (in *Instruction) Category() string {
	if kinds[in.Kind].enforceable {
		return "enforceable"
	}
	return "advisory"
}

// Position finds the instruction in its policy's file, which it parses again.
func (in *Instruction) Position() source.Position {
	return in.Policy.Position(kinds[in.Kind].section + kinds[in.Kind].field)
}

// Uses returns the list of a permitted or prohibited instruction.
func (in *Instruction) Uses() []string {
	if in.Kind == KindPermitted {
		return in.Policy.Spec.Usage.PermittedUses
	}
	return in.Policy.Spec.Usage.ProhibitedUses
}

// Instructions breaks the policy into its rules.
func (p *Policy) Instructions() []*Instruction {
	b := instructions{policy: p}
	s := &p.Spec
	b.add(p.Metadata.BusinessContext != nil, KindContext, LogOnly)
	b.add(p.Metadata.SourceType != "", KindLineage, LogOnly)
	b.add(s.Classification != nil, KindClassification, LogOnly)
	b.each(s.Selector.Tags, KindTag, LogOnly)
	if s.Compliance != nil {
		b.each(s.Compliance.Regulations, KindRegulation, LogOnly)
	}
	if access := s.AccessControl; access != nil {
		if access.Masking != nil {
			b.add(true, KindMask, maskDecision(access.Masking.Type))
		}
		b.each(access.AllowedRoles, KindAllowedRole, Allow)
		b.each(access.DeniedRoles, KindDeniedRole, Deny)
	}
	b.add(s.RowFilter != nil, KindRowFilter, Conditional)
	b.add(s.AccessWindows != nil, KindWindow, Conditional)
	if s.Retention != nil {
		b.add(true, KindRetention, either(strings.EqualFold(s.Retention.Action, "delete"), RequireReview, Retain))
	}
	if s.Usage != nil {
		b.add(len(s.Usage.PermittedUses) > 0, KindPermitted, Allow)
		b.add(len(s.Usage.ProhibitedUses) > 0, KindProhibited, Deny)
	}
	if ai := s.AIGovernance; ai != nil {
		b.add(ai.AllowTraining != nil, KindTraining, either(True(ai.AllowTraining), Allow, Deny))
		b.add(ai.AllowInference != nil, KindInference, either(True(ai.AllowInference), Allow, Deny))
		b.add(True(ai.RequiresAnonymization), KindAnonymization, Conditional)
		b.add(len(ai.Restrictions) > 0, KindRestrictions, Conditional)
	}
	if s.TransferGovernance != nil {
		b.add(true, KindTransfer, Effect(s.TransferGovernance.DefaultEffect))
	}
	b.add(s.ConsentRequirements != nil, KindConsent, Conditional)
	return b.list
}

type instructions struct {
	policy *Policy
	list   []*Instruction
}

func (b *instructions) add(present bool, kind Kind, decision Decision) {
	if present {
		b.emit(kind, decision, "")
	}
}

func (b *instructions) each(values []string, kind Kind, decision Decision) {
	seen := make(map[string]bool, len(values))
	for _, value := range values {
		if key := strings.ToLower(value); !seen[key] {
			seen[key] = true
			b.emit(kind, decision, value)
		}
	}
}

func (b *instructions) emit(kind Kind, decision Decision, value string) {
	k := &kinds[kind]
	key := k.family + ":" + k.section
	if value != "" {
		key += ":" + strings.ToLower(value)
	}
	key += k.suffix
	scenario := cmp.Or(b.policy.Extensions.ScenarioMap[key].ScenarioKey, k.scenario)
	b.list = append(b.list, &Instruction{Policy: b.policy, Key: key, Scenario: scenario, Value: value, Kind: kind, Decision: decision})
}

func maskDecision(maskType string) Decision {
	switch maskType = strings.ToLower(maskType); {
	case maskType == "partial":
		return MaskPartial
	case slices.Contains(maskTypes(), maskType):
		return MaskFull
	}
	return RequireReview
}

func maskTypes() []string { return []string{"partial", "full", "redact", "tokenize", "hash"} }

// Effect returns the decision that a transfer effect names.
func Effect(effect string) Decision {
	switch effect {
	case "allow":
		return Allow
	case "deny":
		return Deny
	}
	return Conditional
}

// True reports whether an optional switch is on.
func True(b *bool) bool { return b != nil && *b }

func either(first bool, a, b Decision) Decision {
	if first {
		return a
	}
	return b
}

// Parameters returns the JSON object that the instruction is served with.
func (in *Instruction) Parameters() json.RawMessage {
	s := &in.Policy.Spec
	switch in.Kind {
	case KindContext:
		c := in.Policy.Metadata.BusinessContext
		return texts("domain", c.Domain, "owner", c.Owner, "steward", c.Steward, "purpose", c.Purpose)
	case KindLineage:
		return texts("sourceType", in.Policy.Metadata.SourceType)
	case KindClassification:
		c := s.Classification
		return texts("sensitivity", c.Sensitivity, "category", c.Category, "subcategory", c.Subcategory)
	case KindTag:
		return texts("tag", in.Value)
	case KindRegulation:
		return texts("regulation", in.Value)
	case KindMask:
		return encode(s.AccessControl.Masking)
	case KindAllowedRole, KindDeniedRole:
		return texts("action", in.Decision.String(), "role", in.Value)
	case KindRowFilter:
		return encode(RowFilter{Rules: s.RowFilter.BareRules()})
	case KindWindow:
		return encode(s.AccessWindows)
	case KindRetention:
		return encode(s.Retention)
	case KindPermitted, KindProhibited:
		return encode(struct {
			Kind string   `json:"kind"`
			Uses []string `json:"uses"`
		}{kinds[in.Kind].suffix[1:], in.Uses()})
	case KindTransfer:
		return encode(s.TransferGovernance)
	case KindConsent:
		return encode(s.ConsentRequirements)
	}
	ai := s.AIGovernance
	return encode(struct {
		Training      *bool    `json:"allowTraining"`
		Inference     *bool    `json:"allowInference"`
		Anonymization *bool    `json:"requiresAnonymization"`
		Restrictions  []string `json:"restrictions"`
	}{ai.AllowTraining, ai.AllowInference, ai.RequiresAnonymization, append([]string{}, ai.Restrictions...)})
}

// BareRules returns the rules as they are served, without descriptions.
func (f *RowFilter) BareRules() []FilterRule {
	rules := slices.Clone(f.Rules)
	for i := range rules {
		rules[i].Description = ""
	}
	return rules
}

// texts encodes keys and values as an object in which an empty value is null.
func texts(pairs ...string) json.RawMessage {
	object := make(map[string]*string, len(pairs)/2)
	for i := 0; i < len(pairs); i += 2 {
		object[pairs[i]] = nil
		if pairs[i+1] != "" {
			object[pairs[i]] = &pairs[i+1]
		}
	}
	return encode(object)
}
