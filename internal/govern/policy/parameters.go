package policy

import (
	"encoding/json"
	"slices"
)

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
	case KindWriteRole:
		return texts("action", "write", "role", in.Value)
	case KindRowFilter:
		return encode(RowFilter{AppliedBy: s.RowFilter.AppliedBy, Rules: s.RowFilter.BareRules()})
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
