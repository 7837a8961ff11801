package policy

import (
	"slices"
	"strings"
)

// RegistryVersion is the version of the list of purposes.
const RegistryVersion = 3

var purposes = [...]string{
	"analytics.reporting", "operations.support", "fraud.detection", "compliance.reporting", "compliance.audit",
	"marketing.advertising", "marketing.personalization", "ai.training", "ai.evaluation", "ai.inference",
	"ai.third_party_export", "sharing.external", "sharing.third_party", "security.incident_response",
	"research.general", "commercial.general",
}

var scenarios = [...]string{
	"access.read", "access.write", "access.row_filter", "masking.display", "classification.sensitivity", "classification.taxonomy",
	"metadata.domain", "metadata.lineage", "protection.anonymization", "quality.reliability", "residency.cross_border_transfer",
	"ai.training", "ai.inference", "ai.retrieval_context", "ai.embedding_storage", "ai.vendor_transfer",
	"ai.automated_decisioning", "ai.prompt_context", "ai.tool_use", "ai.agent_workflow",
	"purpose.allowed_use", "purpose.prohibited_use", "consent.required", "compliance.regulatory", "retention.lifecycle",
	"sharing.internal", "sharing.public", "export.external",
}

// Purposes lists the purposes that every project knows.
func Purposes() []string { return slices.Clone(purposes[:]) }

// Scenarios lists the scenarios that every project knows.
func Scenarios() []string { return slices.Clone(scenarios[:]) }

// Family returns the part of a purpose or scenario key before the dot.
func Family(key string) string {
	family, _, _ := strings.Cut(key, ".")
	return family
}

// PurposeCategory returns the family of a purpose in the registry, and "custom" for any other.
func PurposeCategory(purpose string) string {
	if slices.Contains(purposes[:], purpose) {
		return Family(purpose)
	}
	return "custom"
}

// Lane returns who acts on a scenario: "platform", "agent" or "human".
func Lane(scenario string) string {
	switch Family(scenario) {
	case "access", "masking", "classification", "metadata", "protection", "quality", "residency":
		return "platform"
	case "ai":
		return "agent"
	}
	return "human"
}

// ScenarioKey reports whether key has the form of a scenario: two lower-case words and a dot.
func ScenarioKey(key string) bool { return dotted(key, "abcdefghijklmnopqrstuvwxyz_") }

// PurposeKey reports whether key has the form of a purpose.
func PurposeKey(key string) bool { return dotted(key, "abcdefghijklmnopqrstuvwxyz_0123456789") }

func dotted(key, letters string) bool {
	family, name, _ := strings.Cut(key, ".")
	return family != "" && name != "" && strings.Trim(family, letters) == "" && strings.Trim(name, letters) == ""
}

// Covers reports whether an entry of a list of uses is a purpose's key or its family.
func Covers(entry, purpose string) bool {
	return purpose != "" && (entry == purpose || entry == Family(purpose))
}

// Purposes lists the purpose keys that the policy names.
func (p *Policy) Purposes() []string {
	var keys []string
	if u := p.Spec.Usage; u != nil {
		keys = slices.Concat(u.PermittedUses, u.ProhibitedUses)
	}
	if c := p.Spec.ConsentRequirements; c != nil {
		for _, rule := range c.Rules {
			keys = append(keys, rule.PurposeKey)
		}
	}
	if w := p.Spec.AccessWindows; w != nil {
		for _, rule := range w.Rules {
			keys = append(keys, rule.PurposeKey)
		}
	}
	return slices.DeleteFunc(keys, func(key string) bool { return !PurposeKey(key) })
}
