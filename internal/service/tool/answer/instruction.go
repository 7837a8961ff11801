package answer

import (
	"github.com/go-json-experiment/json/jsontext"

	"github.com/govlint/govlint/internal/base/prose"
	"github.com/govlint/govlint/internal/govern/evaluator"
	"github.com/govlint/govlint/internal/govern/policy"
	"github.com/govlint/govlint/internal/service/release"
)

// An Instruction is one cited row.
type Instruction struct {
	ID             string           `json:"decision_id" format:"uuid"`
	Key            string           `json:"instruction_key" len:"1,256"`
	Family         string           `json:"instruction_family" len:"1,64"`
	Scenario       string           `json:"scenario_key"`
	Lane           string           `json:"scenario_lane" enum:"platform,agent,human"`
	Category       string           `json:"category" enum:"enforceable,advisory"`
	Priority       int              `json:"priority" range:"0,3"`
	Weight         float64          `json:"weight" range:"0"`
	Mode           string           `json:"enforcement_mode" enum:"enforce,monitor,advisory"`
	Decision       string           `json:"decision" enum:"allow,deny,mask_full,mask_partial,require_review,log_only,retain,conditional"`
	Reason         string           `json:"decision_reason" len:"1,2000"`
	Parameters     jsontext.Value   `json:"parameters" doc:"The rule as its policy has it."`
	From           *string          `json:"effective_from" len:"1,64"`
	Until          *string          `json:"effective_until" len:"1,64"`
	Scope          AssetScope       `json:"scope"`
	Provenance     Provenance       `json:"provenance"`
	Source         string           `json:"primary_resolution_source" enum:"selector,collection,taxonomy"`
	Paths          []ResolutionPath `json:"resolution_paths" items:"1"`
	ConflictStatus string           `json:"conflict_status" enum:"none,conflicted"`
	ConflictGroup  *string          `json:"conflict_group_id" format:"uuid"`
	ConflictsWith  []Opponent       `json:"conflicts_with"`
}

// Provenance names a row's policy.
type Provenance struct {
	PolicyID  string `json:"policy_id" format:"uuid"`
	VersionID string `json:"policy_version_id" format:"uuid"`
	Name      string `json:"policy_name" len:"1,64"`
	Number    int    `json:"version_number" range:"1"`
}

// A ResolutionPath is one way in which a policy reaches an asset.
type ResolutionPath struct {
	Source string  `json:"source" enum:"selector,collection,taxonomy"`
	Ref    *string `json:"ref" len:"1,255"`
}

// An Opponent is a row that contradicts another.
type Opponent struct {
	VersionID *string `json:"policy_version_id" len:"1,128"`
	Key       *string `json:"instruction_key" len:"1,256"`
	Decision  string  `json:"decision" enum:"allow,deny,mask_full,mask_partial,require_review,log_only,retain,conditional"`
}

// A Conflict is a group of rows that contradict each other.
type Conflict struct {
	ID      *string       `json:"group_id" format:"uuid"`
	Sources []Instruction `json:"sources" items:"1"`
}

func instructionOf(s *release.Compiled, c *evaluator.Citation) Instruction {
	p, version := c.Policy, s.Version(c.Policy)
	in := Instruction{
		ID: s.Publication.RowID(c.Row), Key: c.Key, Family: c.Family(), Scenario: c.Scenario, Lane: policy.Lane(c.Scenario),
		Category: c.Category(), Priority: p.Band(), Weight: p.Weight(), Mode: p.Mode(),
		Decision: c.Decision.String(), Reason: c.Reason(), Parameters: s.Parameters(c.Instruction),
		From: stampOrNull(p.Spec.Validity.EffectiveFrom), Until: stampOrNull(p.Spec.Validity.EffectiveUntil),
		Scope: scopeOf(c.Scope), Provenance: Provenance{version.PolicyID, version.ID, p.DisplayName(), version.Number},
		Source: c.Paths[0].Source.String(), ConflictStatus: "none", ConflictGroup: orNull(s.Publication.ConflictID(c.Row)),
	}
	for _, path := range c.Paths {
		in.Paths = append(in.Paths, ResolutionPath{path.Source.String(), orNull(prose.Clip(path.Ref, 255))})
	}
	if c.Conflict != nil {
		in.ConflictStatus = "conflicted"
	}
	for _, other := range c.Opponents() {
		in.ConflictsWith = append(in.ConflictsWith, Opponent{new(s.Version(other.Policy).ID), new(other.Key), other.Decision.String()})
	}
	return in
}

func instructionsOf(s *release.Compiled, cited []evaluator.Citation) []Instruction {
	all := make([]Instruction, len(cited))
	for i := range cited {
		all[i] = instructionOf(s, &cited[i])
	}
	return all
}

func conflictOf(s *release.Compiled, cited []evaluator.Citation) *Conflict {
	if len(cited) == 0 {
		return nil
	}
	sources := instructionsOf(s, cited)
	return &Conflict{sources[0].ConflictGroup, sources}
}
