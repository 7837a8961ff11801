package author

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/jsonschema-go/jsonschema"

	"github.com/govlint/govlint/internal/draft"
	"github.com/govlint/govlint/internal/evaluator"
	"github.com/govlint/govlint/internal/store"
	"github.com/govlint/govlint/internal/templates"
	"github.com/govlint/govlint/internal/tool"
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
			ID: store.NewID(), Place: call.Place, Subject: call.Subject, Actor: call.Name, Policy: in.Policy, Summary: in.Summary,
			Base: draft.Find(call.Served.Source.Policies, in.Policy).Text, CreatedAt: call.Now,
		}
		var err error
		d.Text, err = startingText(call, in, d.Base)
		return func(tx *store.Tx) (*drafted, error) {
			state, err := revise(ctx, tx, call, &d, "draft_created", "from "+cmp.Or(call.Served.ID, "no publication"))
			return &drafted{DraftID: d.ID, Revision: d.Revision, Draft: state}, err
		}, err
	})
}

func startingText(call *tool.Call, in *createInput, published string) (string, error) {
	const first = "abcdefghijklmnopqrstuvwxyz0123456789"
	name := strings.ToLower(in.Policy)
	namesake := slices.ContainsFunc(call.Served.Publication.Policies(), func(p *evaluator.Policy) bool { return strings.EqualFold(p.Name(), name) })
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
	return draft.Apply(template.Text(call.Served.Dialect), in.Policy, nil)
}

// revise stores the next revision, which ends any request for the one before.
func revise(ctx context.Context, tx *store.Tx, call *tool.Call, d *store.Draft, did, detail string) (State, error) {
	d.Revision, d.Status = d.Revision+1, store.Drafting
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
		return "", refuse(validationError, "Nothing was changed: %s.", clip(err.Error(), 400))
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
		d.Text, d.Summary = text, cmp.Or(summary, d.Summary)
		sections := each(changes, func(c Change) string { return c.Section })
		state, err := revise(ctx, tx, call, &d, "draft_updated", "sections "+strings.Join(sections, " "))
		return &drafted{DraftID: d.ID, Revision: d.Revision, Applied: sections, Draft: state}, err
	}, err
}

type sampleInput struct {
	AtRevision
	Name    string `json:"name" len:"1,100" pattern:"^[A-Za-z0-9][A-Za-z0-9 _.-]*$" doc:"It replaces any sample of this name."`
	SQL     string `json:"sql" len:"1," doc:"Up to 64 KiB. It is never run, and never returned."`
	Role    string `json:"role,omitzero" len:"1,64" doc:"Who runs it."`
	Purpose string `json:"purpose_key,omitzero" len:"1,255" pattern:"^[a-z0-9_]+\\.[a-z0-9_]+$"`
	Expect  string `json:"expect,omitzero" enum:"pass,warn,fail" doc:"Makes it a test: the verdict that it must get under the draft."`
	Keyed
}

type sampled struct {
	Written
	Sample
	Revision int   `json:"revision"`
	Draft    State `json:"draft"`
}

// A Sample describes stored SQL without showing it.
type Sample struct {
	Name  string `json:"name"`
	Hash  string `json:"sample_hash"`
	Bytes int    `json:"bytes"`
}

func sampleOf(s store.Sample) Sample {
	return Sample{fromDraft.name("sample", s.Name), digest([]byte(s.SQL)), len(s.SQL)}
}

func putSample(ctx context.Context, call *tool.Call, in *sampleInput) (*sampled, error) {
	switch {
	case len(in.SQL) > maxSample:
		return nil, refuse(payloadTooLarge, "A sample may have %d KiB of SQL.", maxSample>>10)
	case strings.ContainsRune(in.SQL, 0):
		return nil, refuse(validationError, "The SQL holds a NUL character.")
	case store.CheckRole(in.Role) != nil:
		return nil, refuse(validationError, "The role must be one printable line.")
	}
	sample := store.Sample{Name: in.Name, SQL: strings.TrimPrefix(in.SQL, "\uFEFF"), Role: in.Role, Purpose: in.Purpose, Expect: in.Expect}
	write := func(tx *store.Tx) (*sampled, error) {
		d, err := own(ctx, &tx.Reader, call, in.DraftID, in.Expected)
		if err != nil {
			return nil, err
		}
		if err := tx.PutSample(ctx, d.ID, sample); err != nil {
			return nil, err
		}
		all, err := tx.Samples(ctx, d.ID)
		if err != nil {
			return nil, err
		} else if len(all) > maxSamples {
			return nil, refuse(payloadTooLarge, "A draft may have %d samples. Replace one, by using its name.", maxSamples)
		}
		state, err := revise(ctx, tx, call, &d, "draft_updated", fmt.Sprintf("sample %q", in.Name))
		return &sampled{Sample: sampleOf(sample), Revision: d.Revision, Draft: state}, err
	}
	return once(ctx, call, "put_sample", in, func() (commit[sampled], error) { return write, nil })
}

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
	if d.Text, err = edited(&d, p.Sections); err != nil {
		return nil, err
	}
	trial := draft.Try(call.Served, &d)
	p.Diff = fromDraft.wrap("diff", udiff.Unified("draft", "planned", before, d.Text))
	p.Valid, p.Findings = trial.After != nil, wrapFindings(trial.Findings(call.Now))
	return p, nil
}
