package author

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/jsonschema-go/jsonschema"

	"github.com/govlint/govlint/internal/base/prose"
	"github.com/govlint/govlint/internal/govern/evaluator"
	"github.com/govlint/govlint/internal/govern/templates"
	"github.com/govlint/govlint/internal/service/draft"
	"github.com/govlint/govlint/internal/service/store"
	"github.com/govlint/govlint/internal/service/tool"
)

// The limits of a draft. Sizes are in bytes.
const (
	maxText    = 256 << 10
	maxSample  = 64 << 10
	maxSamples = 50
)

type createInput struct {
	Policy   string `json:"policy_name" len:"1,64" doc:"A published policy's name, to change it; or a new name, of letters, digits, dots, - and _."`
	Template string `json:"template,omitzero" len:"1,64" doc:"For a new policy: a name from list_policy_templates."`
	Summary  string `json:"summary,omitzero" len:"1,2000" doc:"Why, for the stewards."`
	Keyed
}

type drafted struct {
	Written
	DraftID  string   `json:"draft_id"`
	Revision int      `json:"revision"`
	Applied  []string `json:"applied_sections,omitzero"`
	Draft    State    `json:"draft"`
}

func createDraft(ctx context.Context, call *tool.Call, in *createInput) (*drafted, error) {
	return once(ctx, call, "create_draft", in, func() (commit[drafted], error) {
		d := store.Draft{
			ID: store.NewID(), EnvironmentRef: call.EnvironmentRef, Subject: call.Subject, Actor: call.Name, Policy: in.Policy, Summary: in.Summary,
			Base: draft.Find(call.Published.Source.Policies, in.Policy).Text, CreatedAt: call.Now,
		}
		var err error
		d.Text, err = startingText(call, in, d.Base)
		return func(tx *store.Tx) (*drafted, error) {
			state, err := revise(ctx, tx, call, &d, "draft_created", "from "+cmp.Or(call.Published.ID, "no publication"))
			return &drafted{DraftID: d.ID, Revision: d.Revision, Draft: state}, err
		}, err
	})
}

func startingText(call *tool.Call, in *createInput, published string) (string, error) {
	const first = "abcdefghijklmnopqrstuvwxyz0123456789"
	name := strings.ToLower(in.Policy)
	namesake := slices.ContainsFunc(call.Published.Publication.Policies(), func(p *evaluator.Policy) bool { return strings.EqualFold(p.Name(), name) })
	switch {
	case published != "" && in.Template != "":
		return "", refuse(validationError, "A policy of this name is published, and its draft starts from it. Leave template out, or choose a new name.")
	case published != "":
		return draft.Unmark(published), nil
	case namesake:
		return "", refuse(validationError, "A published policy has this name in other letter case. list_policies gives its spelling.")
	case strings.Trim(name, first+"._-") != "" || !strings.Contains(first, name[:1]):
		return "", refuse(validationError, "A new policy_name begins with a letter or a digit, and has only those, dots, - and _.")
	case in.Template == "":
		return draft.Blank(in.Policy)
	}
	template, err := templates.Named(in.Template)
	if err != nil {
		return "", refuse(validationError, "%v", err)
	}
	return draft.Apply(template.Text(call.Published.Dialect), in.Policy, nil)
}

// revise stores the next revision, which ends any request for the one before.
func revise(ctx context.Context, tx *store.Tx, call *tool.Call, d *store.Draft, did, detail string) (State, error) {
	d.Revision++
	d.Status = store.DraftInProgress
	if err := tx.SaveDraft(ctx, d); err != nil {
		return State{}, err
	}
	if err := record(ctx, tx, call, d, did, detail); err != nil {
		return State{}, err
	}
	return stateOf(ctx, &tx.Reader, call, *d)
}

// A Change replaces one section.
type Change struct {
	Section string         `json:"section"`
	Mode    string         `json:"mode,omitzero" enum:"replace"`
	Body    jsontext.Value `json:"body" doc:"The whole new section, as get_policy_schema describes it. {} removes the section."`
}

// Refine lists the sections.
func (Change) Refine(s *jsonschema.Schema) {
	s.Properties["section"].Enum = each(draft.SectionNames(), func(name string) any { return name })
}

// edited returns a draft's text after changes.
func edited(d *store.Draft, changes []Change) (string, error) {
	for i, change := range changes {
		if slices.ContainsFunc(changes[:i], func(c Change) bool { return c.Section == change.Section }) {
			return "", refuse(validationError, "The section %s is given twice.", change.Section)
		}
	}
	text, err := draft.Apply(d.Text, d.Policy, each(changes, func(c Change) draft.Edit { return draft.Edit{Section: c.Section, Body: c.Body} }))
	if err != nil {
		return "", refuse(validationError, "Nothing was changed: %s.", prose.Clip(err.Error(), 400))
	}
	if len(text) > max(maxText, len(d.Text)) {
		return "", refuse(payloadTooLarge, "A policy may have %d KiB of YAML. Split it in two.", maxText>>10)
	}
	return text, nil
}

type updateInput struct {
	AtRevision
	Change
	Keyed
}

func updateDraft(ctx context.Context, call *tool.Call, in *updateInput) (*drafted, error) {
	return once(ctx, call, "update_draft", in, func() (commit[drafted], error) {
		return applying(ctx, call, in.AtRevision, []Change{in.Change}, "")
	})
}

type applyInput struct {
	AtRevision
	Sections []Change `json:"sections" items:"1,16"`
	Summary  string   `json:"summary,omitzero" len:"1,2000" doc:"Replaces the draft's summary."`
	Keyed
}

func applyPlan(ctx context.Context, call *tool.Call, in *applyInput) (*drafted, error) {
	return once(ctx, call, "apply_plan", in, func() (commit[drafted], error) {
		return applying(ctx, call, in.AtRevision, in.Sections, in.Summary)
	})
}

func applying(ctx context.Context, call *tool.Call, at AtRevision, changes []Change, summary string) (commit[drafted], error) {
	d, err := own(ctx, &call.Store.Reader, call, at.DraftID, at.Expected)
	if err != nil {
		return nil, err
	}
	text, err := edited(&d, changes)
	return func(tx *store.Tx) (*drafted, error) {
		d, err := own(ctx, &tx.Reader, call, at.DraftID, at.Expected)
		if err != nil {
			return nil, err
		}
		d.Text = text
		d.Summary = cmp.Or(summary, d.Summary)
		sections := each(changes, func(c Change) string { return c.Section })
		state, err := revise(ctx, tx, call, &d, "draft_updated", "sections "+strings.Join(sections, " "))
		return &drafted{DraftID: d.ID, Revision: d.Revision, Applied: sections, Draft: state}, err
	}, err
}
