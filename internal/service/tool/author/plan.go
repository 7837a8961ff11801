package author

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/govlint/govlint/internal/service/draft"
	"github.com/govlint/govlint/internal/service/tool"
)

type planInput struct {
	DraftRef
	Changes map[string]jsontext.Value `json:"changes" doc:"The new body of each section, by the section's name."`
	Summary string                    `json:"summary,omitzero" len:"1,2000"`
}

func (in *planInput) Validate() error {
	for name := range in.Changes {
		if !slices.Contains(draft.SectionNames(), name) {
			return fmt.Errorf("the keys of changes are sections: %s", strings.Join(draft.SectionNames(), ", "))
		}
	}
	if len(in.Changes) == 0 {
		return fmt.Errorf("changes needs one of %s", strings.Join(draft.SectionNames(), ", "))
	}
	return nil
}

type plan struct {
	DraftID  string          `json:"draft_id"`
	Expected int             `json:"expected_revision"`
	Sections []Change        `json:"sections"`
	Summary  string          `json:"summary,omitzero"`
	Diff     string          `json:"diff" doc:"From the draft as it is to the draft as it would be."`
	Valid    bool            `json:"valid"`
	Findings []draft.Finding `json:"findings"`
}

func planPolicy(ctx context.Context, call *tool.Call, in *planInput) (*plan, error) {
	d, err := own(ctx, &call.Store.Reader, call, in.DraftID, 0)
	if err != nil {
		return nil, err
	}
	p := &plan{DraftID: d.ID, Expected: d.Revision, Summary: in.Summary}
	for _, name := range draft.SectionNames() {
		if body, ok := in.Changes[name]; ok {
			p.Sections = append(p.Sections, Change{name, "replace", body})
		}
	}
	before := d.Text
	d.Text, err = edited(&d, p.Sections)
	if err != nil {
		return nil, err
	}
	trial := draft.Try(call.Published, &d)
	p.Diff = fromDraft.wrap("diff", udiff.Unified("draft", "planned", before, d.Text))
	p.Valid = trial.After != nil
	p.Findings = wrapFindings(trial.Findings(call.Now))
	return p, nil
}
