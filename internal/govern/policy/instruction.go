package policy

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/base/source"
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
	return decisionNames[d]
}

var decisionNames = [...]string{"", "deny", "require_review", "mask_full", "mask_partial", "conditional", "retain", "log_only", "allow"}

// Masks reports whether the decision asks for a mask.
func (d Decision) Masks() bool { return d == MaskFull || d == MaskPartial }

// MarshalText encodes the decision as its name.
func (d Decision) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// UnmarshalText decodes a decision's name.
func (d *Decision) UnmarshalText(text []byte) error {
	i := slices.Index(decisionNames[:], string(text))
	if i < 0 {
		return fmt.Errorf("unknown decision %q", text)
	}
	*d = Decision(i)
	return nil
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
	KindWriteRole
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
	KindWriteRole:      {"role_grant", "spec.accessControl.writeRoles", ":write", "access.write", "", true},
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
		b.each(access.WriteRoles, KindWriteRole, Allow)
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
	maskType = strings.ToLower(maskType)
	switch {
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
