package approval

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/service/draft"
	"github.com/govlint/govlint/internal/service/ledger"
	"github.com/govlint/govlint/internal/service/store"
)

// A Change is a policy that an environment serves because drafts were approved, and that no published files have had yet.
type Change struct {
	// Draft is the last of those drafts.
	store.Draft
	// earlier holds the texts that the drafts began from.
	earlier   []string
	proposals []store.Proposal
}

// Changes follows an environment's publication back through the approvals that made it, so one that was rolled back is left out.
func Changes(ctx context.Context, r *store.Reader, place store.EnvironmentRef) ([]Change, error) {
	environment, err := r.Environment(ctx, place)
	if err != nil {
		return nil, err
	}
	var changes []Change
	// Each result names its own draft, so it differs from every publication before it, and the way back ends.
	for publication := environment.Publication; ; {
		p, err := r.ProposalForPublication(ctx, place, publication)
		if errors.Is(err, store.ErrNotFound) || err == nil && p.InFiles {
			return changes, nil
		} else if err != nil {
			return nil, err
		}
		d, err := r.Draft(ctx, place.Workspace, p.Draft)
		if err != nil {
			return nil, err
		}
		i := slices.IndexFunc(changes, func(c Change) bool { return c.Policy == d.Policy })
		if i < 0 {
			i = len(changes)
			changes = append(changes, Change{Draft: d})
		}
		changes[i].earlier, changes[i].proposals = append(changes[i].earlier, d.Base), append(changes[i].proposals, p)
		publication = p.Publication
	}
}

// In reports whether files hold the change: as it was approved, or pulled and edited since.
func (c *Change) In(files []source.File) bool {
	text := draft.Find(files, c.Policy).Text
	return draft.Marked(text, c.ID) || text != "" && len(draft.Compare(text, c.Text)) == 0
}

// Overwrites reports whether files have an edit of their own to the policy, which writing the change would lose.
func (c *Change) Overwrites(files []source.File) bool {
	text := draft.Unmark(draft.Find(files, c.Policy).Text)
	return !slices.ContainsFunc(c.earlier, func(base string) bool { return draft.Unmark(base) == text })
}

// Guard refuses to publish files that lack an approved change, or with force records that they undo it.
// It belongs in the transaction that publishes them.
func Guard(ctx context.Context, tx *store.Tx, place store.EnvironmentRef, files []source.File, force bool, by string) error {
	changes, err := Changes(ctx, &tx.Reader, place)
	if err != nil {
		return err
	}
	lacking := slices.DeleteFunc(slices.Clone(changes), func(c Change) bool { return c.In(files) })
	if len(lacking) > 0 && !force {
		var list strings.Builder
		for _, c := range lacking {
			fmt.Fprintf(&list, "\n  policy %s, from draft %s", c.Policy, c.ID)
		}
		return fmt.Errorf("%s serves approved changes that these files lack, so nothing was published:%s\n"+
			"Run govlint pull to write them to the files, or govlint publish --force to undo them", place.Environment, &list)
	}
	for _, c := range lacking {
		if err := tx.Log(ctx, ledger.Action{Actor: by, Environment: place.Environment, Outcome: "draft_overwritten", Target: c.ID, Detail: fmt.Sprintf("policy %q", c.Policy)}); err != nil {
			return err
		}
	}
	if len(lacking) > 0 { // a rollback may serve them again, and the files would still lack them
		return nil
	}
	for _, c := range changes {
		for _, p := range c.proposals {
			p.InFiles = true
			if err := tx.SaveProposal(ctx, &p); err != nil {
				return err
			}
		}
	}
	return nil
}
