package policy

import (
	"fmt"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/base/prose"
	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/base/yamlfile"
)

// Warnings lists what is legal in the policy but likely a slip, and is worth saying on every load.
func (p *Policy) Warnings() []*source.Error {
	var all []*source.Error
	if m := p.Masking(); m != nil && maskDecision(m.Type) == RequireReview && !strings.HasPrefix(strings.ToLower(m.Type), "custom.") {
		all = append(all, source.Errorf(p.Position("spec.accessControl.masking.type"),
			"unknown mask type %q asks for review instead of a mask%s", m.Type, yamlfile.Suggest(m.Type, maskTypes())))
	}
	for _, in := range p.Instructions() {
		if !slices.Contains(scenarios[:], in.Scenario) {
			all = append(all, source.Errorf(p.Position("extensions.scenarioMap"),
				"scenario %q is known only to this project%s", in.Scenario, Hint(in.Scenario, scenarios[:])))
		}
		if in.Kind != KindProhibited || !p.Native() {
			continue
		}
		// Free text is left to Lint, but not a near miss: that is a ban that never fires.
		for i, entry := range in.Uses() {
			if known := knownUses(); !slices.Contains(known, entry) && Hint(entry, known) != "" {
				all = append(all, source.Errorf(p.Position(fmt.Sprintf("spec.usage.prohibitedUses.%d", i)),
					"%q is not a standard purpose%s", entry, Hint(entry, known)))
			}
		}
	}
	return all
}

// Lint lists what has no effect in the policy. The purposes are those that the project knows.
func (p *Policy) Lint(purposes []string) []*source.Error {
	var all []*source.Error
	for _, in := range p.Instructions() {
		if in.Kind != KindPermitted && in.Kind != KindProhibited {
			continue
		}
		for i, entry := range in.Uses() {
			if FreeText(entry, purposes) {
				all = append(all, source.Errorf(p.Position(fmt.Sprintf("%s.%d", kinds[in.Kind].section, i)),
					"%q is free text and never matches a purpose; write a purpose key or its family%s", entry, Hint(entry, knownUses())))
			}
		}
	}
	if access := p.Spec.AccessControl; access != nil && access.AllowedRoles != nil && len(access.AllowedRoles) == 0 {
		all = append(all, source.Errorf(p.Position("spec.accessControl.allowedRoles"),
			"an empty allowedRoles restricts nobody; to keep everyone out, write deniedRoles: [PUBLIC]"))
	}
	return all
}

// FreeText reports whether an entry of a list of uses matches none of the purposes.
func FreeText(entry string, purposes []string) bool {
	return !slices.ContainsFunc(purposes, func(purpose string) bool { return Covers(entry, purpose) })
}

func knownUses() []string {
	uses := Purposes()
	for _, purpose := range purposes {
		uses = append(uses, Family(purpose))
	}
	return uses
}

// Hint ends a message about an unknown word with the nearest valid one, if any is near.
func Hint(word string, valid []string) string {
	if near := prose.Nearest(word, valid); near != "" {
		return fmt.Sprintf("; did you mean %q?", near)
	}
	return ""
}
