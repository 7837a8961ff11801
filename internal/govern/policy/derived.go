package policy

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"maps"
	"slices"
	"time"

	"github.com/google/uuid"
)

// Name returns metadata.name.
func (p *Policy) Name() string { return p.Metadata.Name }

// DisplayName returns the name that tool answers use.
func (p *Policy) DisplayName() string { return cmp.Or(p.Extensions.DisplayName, p.Metadata.Name) }

// Native reports whether the policy is a govlint/v1 one.
func (p *Policy) Native() bool { return p.APIVersion == Native }

// Mode returns the enforcement mode.
func (p *Policy) Mode() string { return cmp.Or(p.Spec.EnforcementMode, Enforce) }

// Steward returns whom to ask about the policy, or "".
func (p *Policy) Steward() string {
	if c := p.Metadata.BusinessContext; c != nil {
		return cmp.Or(c.Steward, c.Owner)
	}
	return ""
}

// Masking returns the policy's mask, or nil.
func (p *Policy) Masking() *Masking {
	if p.Spec.AccessControl == nil {
		return nil
	}
	return p.Spec.AccessControl.Masking
}

// HasRules reports whether the policy says anything besides what it selects.
func (p *Policy) HasRules() bool {
	return len(p.Instructions()) > 0 || p.Spec.AccessControl != nil && len(p.Spec.AccessControl.ReadOnlyFunctions) > 0
}

// Functions returns the functions that the policy lists, and the SQL in which it may call others.
func (p *Policy) Functions() (names, sql []string) {
	if access := p.Spec.AccessControl; access != nil {
		names = append(names, access.ReadOnlyFunctions...)
	}
	if mask := p.Masking(); mask != nil {
		names = append(names, mask.SatisfiedBy...)
		sql = slices.AppendSeq(sql, maps.Values(mask.Rewrite))
	}
	if filter := p.Spec.RowFilter; filter != nil {
		for _, rule := range filter.Rules {
			sql = append(sql, rule.Expression)
		}
	}
	if consent := p.Spec.ConsentRequirements; consent != nil {
		for _, rule := range consent.Rules {
			sql = append(sql, rule.Expression)
		}
	}
	return names, sql
}

// Priority returns spec.priority, from 0 to 1000.
func (p *Policy) Priority() int {
	if p.Spec.Priority == nil {
		return 500
	}
	return *p.Spec.Priority
}

// Band returns the priority that rows are ranked by and served with, from 0 to 3.
func (p *Policy) Band() int {
	switch priority := p.Priority(); {
	case priority >= 800:
		return 3
	case priority >= 500, p.Spec.Compliance != nil && len(p.Spec.Compliance.Regulations) > 0:
		return 2
	case priority >= 250, p.Mode() == Enforce:
		return 1
	}
	return 0
}

// Weight returns the weight that rows are served with. It decides nothing.
func (p *Policy) Weight() float64 {
	if p.Priority() < 250 {
		return 0.55
	}
	return 1
}

// InForce reports whether the policy applies at an instant.
func (p *Policy) InForce(at time.Time) bool {
	v := &p.Spec.Validity
	return (v.EffectiveFrom.IsZero() || !at.Before(v.EffectiveFrom)) && (v.EffectiveUntil.IsZero() || at.Before(v.EffectiveUntil))
}

// ID returns a UUID that depends only on the policy's name.
func (p *Policy) ID() string { return UUID("policy", p.Metadata.Name).String() }

// VersionID returns a UUID that depends on what the policy says, and not on its layout or comments.
// It encodes the policy, so callers that need it often keep it.
func (p *Policy) VersionID() string { return UUID("policy version", string(encode(p))).String() }

// UUID returns the name-based UUID of a list of texts.
func UUID(parts ...string) uuid.UUID {
	var name []byte
	for _, part := range parts {
		name = append(append(name, part...), 0)
	}
	return uuid.NewHash(sha256.New(), uuid.NameSpaceOID, name, 5)
}

// encode is for this package's types, all of which can be encoded.
func encode[T any](v T) json.RawMessage {
	data, err := json.Marshal(v)
	if err != nil {
		panic(err)
	}
	return data
}
