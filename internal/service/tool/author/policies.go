package author

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/govlint/govlint/internal/govern/evaluator"
	"github.com/govlint/govlint/internal/service/draft"
	"github.com/govlint/govlint/internal/service/store"
	"github.com/govlint/govlint/internal/service/tool"
)

// Paged is the input of a long list.
type Paged struct {
	Limit  int `json:"limit,omitzero" range:"1,200" doc:"Default 50."`
	Offset int `json:"offset,omitzero" range:"0," doc:"The next_offset of the page before."`
}

// page returns the part of a list that was asked for, and where the next begins.
func page[T any](p Paged, all []T) ([]T, *int) {
	rest := all[min(p.Offset, len(all)):]
	limit := cmp.Or(p.Limit, 50)
	if len(rest) <= limit {
		return rest, nil
	}
	return rest[:limit], new(p.Offset + limit)
}

// A Policy describes a published policy.
type Policy struct {
	Name        string `json:"policy_name"`
	Description string `json:"description,omitzero"`
	Version     int    `json:"version_number"`
	Mode        string `json:"enforcement_mode" enum:"enforce,monitor,advisory"`
	InForce     bool   `json:"in_force"`
}

func policyOf(call *tool.Call, p *evaluator.Policy) Policy {
	return Policy{fromPolicy.name("name", p.Name()), fromPolicy.wrap("description", p.Metadata.Description), call.Published.Version(p).Number, p.Mode(), p.InForce(call.Now)}
}

// A DraftEntry is a draft in a list.
type DraftEntry struct {
	DraftID  string `json:"draft_id"`
	Policy   string `json:"policy_name"`
	Summary  string `json:"summary,omitzero"`
	Yours    bool   `json:"yours"`
	Revision int    `json:"revision"`
	Status   string `json:"status" enum:"DRAFT,PENDING_APPROVAL,REJECTED,PUBLISHED"`
}

type policyList struct {
	Publication string       `json:"publication_id"`
	Policies    []Policy     `json:"policies"`
	Drafts      []DraftEntry `json:"drafts" doc:"Those not yet published, the last changed first."`
	Next        *int         `json:"next_offset" doc:"For both lists."`
}

func listPolicies(ctx context.Context, call *tool.Call, in *Paged) (*policyList, error) {
	// One more than the page shows whether there is a next.
	limit := min(in.Offset, 1<<30) + cmp.Or(in.Limit, 50) + 1
	drafts, err := call.Store.Drafts(ctx, store.DraftFilter{Workspace: call.Workspace, Environment: call.Environment, Unpublished: true, Limit: limit})
	drafts, moreDrafts := page(*in, drafts)
	policies, morePolicies := page(*in, call.Published.Publication.Policies())
	return &policyList{
		Publication: call.Published.ID, Next: cmp.Or(moreDrafts, morePolicies),
		Policies: each(policies, func(p *evaluator.Policy) Policy { return policyOf(call, p) }),
		Drafts: each(drafts, func(d store.Draft) DraftEntry {
			return DraftEntry{d.ID, fromPolicy.name("name", d.Policy), fromDraft.wrap("summary", d.Summary), d.Subject == call.Subject, d.Revision, string(d.Status)}
		}),
	}, err
}

// PolicyRef names a published policy or a draft.
type PolicyRef struct {
	Name    string `json:"policy_name,omitzero" len:"1,64" doc:"A published policy. Give this or draft_id."`
	DraftID string `json:"draft_id,omitzero" len:"1,64"`
}

// Validate asks for exactly one of the two.
func (r *PolicyRef) Validate() error {
	if (r.Name == "") == (r.DraftID == "") {
		return errors.New("give either policy_name or draft_id")
	}
	return nil
}

func published(call *tool.Call, name string) (*evaluator.Policy, error) {
	if p := draft.Named(call.Published.Project, name); p != nil {
		return p, nil
	}
	return nil, fmt.Errorf("policy %w", store.ErrNotFound)
}

type policyText struct {
	Text      string   `json:"text" doc:"The policy's YAML."`
	Sections  []string `json:"sections"`
	Published *Policy  `json:"published,omitzero"`
	Draft     *State   `json:"draft,omitzero"`
	Samples   []Sample `json:"samples,omitzero"`
}

func sectionsIn(text string) []string {
	return each(draft.Compare("", text), func(c draft.SectionChange) string { return c.Section })
}

func getPolicy(ctx context.Context, call *tool.Call, in *PolicyRef) (*policyText, error) {
	if in.Name != "" {
		p, err := published(call, in.Name)
		if err != nil {
			return nil, err
		}
		text := draft.Find(call.Published.Source.Policies, in.Name).Text
		return &policyText{Text: fromPolicy.wrap("text", text), Sections: sectionsIn(text), Published: new(policyOf(call, p))}, nil
	}
	d, err := visible(ctx, &call.Store.Reader, call, in.DraftID)
	if err != nil {
		return nil, err
	}
	samples, err := call.Store.Samples(ctx, d.ID)
	if err != nil {
		return nil, err
	}
	state, err := stateOf(ctx, &call.Store.Reader, call, d)
	return &policyText{Text: fromDraft.wrap("text", d.Text), Sections: sectionsIn(d.Text), Draft: &state, Samples: each(samples, sampleOf)}, err
}

type comparison struct {
	Revision    int                   `json:"revision"`
	Publication string                `json:"publication_id"`
	Never       bool                  `json:"never_published"`
	Sections    []draft.SectionChange `json:"sections"`
	Diff        string                `json:"diff"`
}

func compareDraft(ctx context.Context, call *tool.Call, in *DraftRef) (*comparison, error) {
	d, err := visible(ctx, &call.Store.Reader, call, in.DraftID)
	if err != nil {
		return nil, err
	}
	now := draft.Published(call.Published.Source.Policies, d.Policy)
	return &comparison{d.Revision, call.Published.ID, now.Text == "", draft.Compare(now.Text, d.Text), fromDraft.wrap("diff", draft.Diff(now, d.Text))}, nil
}

type lineageInput struct {
	PolicyRef
	Paged
}

// A Reached is a table or column that a policy has rules for.
type Reached struct {
	Asset string   `json:"asset"`
	Rules []string `json:"rules"`
	From  []string `json:"from,omitzero" doc:"The selected tables and columns that its value comes from."`
}

type lineage struct {
	Valid      bool      `json:"valid" doc:"False for a draft that does not compile, which reaches nothing."`
	Total      int       `json:"total"`
	Selected   []Reached `json:"selected"`
	Downstream []Reached `json:"downstream" doc:"Columns of views and dbt models that the rules follow a value into."`
	Next       *int      `json:"next_offset"`
}

func getPolicyLineage(ctx context.Context, call *tool.Call, in *lineageInput) (*lineage, error) {
	project, name := call.Published.Project, in.Name
	if name == "" {
		d, err := visible(ctx, &call.Store.Reader, call, in.DraftID)
		if err != nil {
			return nil, err
		}
		project = draft.Try(call.Published, &d).After
		name = d.Policy
		if project == nil {
			return &lineage{}, nil
		}
	} else if _, err := published(call, name); err != nil {
		return nil, err
	}
	all := draft.Reach(project, name)
	shown, next := page(in.Paged, all)
	out := &lineage{Valid: true, Total: len(all), Next: next}
	for _, r := range shown {
		reached := Reached{Asset: assetName(r.Asset), Rules: slices.Sorted(slices.Values(r.Families))}
		if r.From == nil {
			out.Selected = append(out.Selected, reached)
		} else {
			reached.From = each(r.From, assetName)
			out.Downstream = append(out.Downstream, reached)
		}
	}
	return out, nil
}
