package store

import (
	"context"
	"time"
)

// A Proposal is one revision of a draft, reviewed against one publication. It
// begins as a prepared action, and is a publish request once RequestedAt is set.
type Proposal struct {
	ID    string `json:"id"`
	Draft string `json:"-"`
	Basis
	// Review is the JSON of what the agent and the stewards are shown.
	Review      string    `json:"-"`
	PreparedAt  time.Time `json:"prepared_at"`
	RequestedAt time.Time `json:"requested_at,omitzero"`
	// DecidedBy gave the last approval, or rejected it for Reason.
	DecidedBy string    `json:"settled_by,omitzero"`
	DecidedAt time.Time `json:"settled_at,omitzero"`
	Reason    string    `json:"reason,omitzero"`
	// Result is the publication that it led to.
	Result string `json:"result,omitzero"`
	// InFiles is set once files that hold the change have been published.
	InFiles bool `json:"-"`
}

const proposalColumns = "id, draft, revision, publication, review, prepared_at, requested_at, settled_by, settled_at, reason, result, in_files"

func scanProposal(row scanner) (p Proposal, err error) {
	err = row.Scan(&p.ID, &p.Draft, &p.Revision, &p.Publication, &p.Review, (*millis)(&p.PreparedAt), (*millis)(&p.RequestedAt),
		&p.DecidedBy, (*millis)(&p.DecidedAt), &p.Reason, &p.Result, &p.InFiles)
	return p, err
}

// Proposal returns one of a draft's proposals.
func (r *Reader) Proposal(ctx context.Context, draft, id string) (Proposal, error) {
	p, err := scanProposal(r.row(ctx, "SELECT "+proposalColumns+" FROM proposals WHERE id = $1 AND draft = $2", fold(id), draft))
	return p, missing(err, "publish request", id)
}

// ProposalForPublication returns the proposal whose approval made a publication in a place.
func (r *Reader) ProposalForPublication(ctx context.Context, place EnvironmentRef, publication string) (Proposal, error) {
	p, err := scanProposal(r.row(ctx, "SELECT "+proposalColumns+` FROM proposals p WHERE result <> '' AND result = $3
		AND EXISTS (SELECT 1 FROM drafts d WHERE d.id = p.draft AND d.workspace = $1 AND d.environment = $2)`,
		place.Workspace, place.Environment, publication))
	return p, missing(err, "the draft behind publication", publication)
}

// SaveProposal stores a new proposal, or what has become of one.
func (tx *Tx) SaveProposal(ctx context.Context, p *Proposal) error {
	p.Reason = storable(p.Reason)
	return tx.exec(ctx, "INSERT INTO proposals ("+proposalColumns+`) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12)
		ON CONFLICT (id) DO UPDATE SET requested_at = excluded.requested_at, settled_by = excluded.settled_by,
		settled_at = excluded.settled_at, reason = excluded.reason, result = excluded.result, in_files = excluded.in_files`,
		p.ID, p.Draft, p.Revision, p.Publication, p.Review, millis(p.PreparedAt), millis(p.RequestedAt),
		p.DecidedBy, millis(p.DecidedAt), p.Reason, p.Result, p.InFiles)
}

// An Approval is one steward's yes to one proposal.
type Approval struct {
	StewardID string    `json:"-"`
	Steward   string    `json:"steward"`
	At        time.Time `json:"at"`
}

// Approvals lists a proposal's approvals, oldest first. Until it is published, a removed steward's is left out.
func (r *Reader) Approvals(ctx context.Context, p *Proposal) ([]Approval, error) {
	return list(ctx, r, func(row scanner) (a Approval, err error) {
		err = row.Scan(&a.StewardID, &a.Steward, (*millis)(&a.At))
		return a, err
	}, `SELECT steward, name, approved_at FROM approvals WHERE proposal = $1 AND ($2 <> '' OR steward IN (SELECT id FROM stewards))
		ORDER BY approved_at, name`, p.ID, p.Result)
}

// AddApproval stores a steward's approval.
func (tx *Tx) AddApproval(ctx context.Context, proposal string, by Steward) error {
	return tx.exec(ctx, "INSERT INTO approvals (proposal, steward, name, approved_at) VALUES ($1, $2, $3, $4)", proposal, by.ID, by.Name, millis(tx.Now()))
}

// CredentialRevoked reports whether the token or client with this id was revoked.
func (r *Reader) CredentialRevoked(ctx context.Context, id string) (revoked bool, err error) {
	err = r.row(ctx, `SELECT EXISTS (SELECT 1 FROM tokens WHERE id = $1 AND revoked_at <> 0)
		OR EXISTS (SELECT 1 FROM clients WHERE id = $1 AND revoked_at <> 0)`, id).Scan(&revoked)
	return revoked, err
}
