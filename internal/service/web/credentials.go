package web

import (
	"cmp"
	"slices"
	"time"

	"github.com/govlint/govlint/internal/service/store"
)

// A credential is a token or an OAuth client.
type credential struct {
	store.Credential
	Kind     string
	Standing store.State
	Calls    int64
}

type credentialsView struct {
	Credentials []credential
	Pager       pager
	Stewards    []store.Steward
	// Month is the one whose calls are counted. Later is empty for the present one.
	Month          time.Time
	Earlier, Later string
	Calls, Quota   int64
	ByTool         []store.Usage
}

func (v *visit) credentials() error {
	const monthLayout = "2006-01"
	name, now := v.Steward.Workspace, v.store.Now()
	month, err := time.Parse(monthLayout, cmp.Or(v.Field("month"), store.Month(now)))
	if err != nil {
		return store.ErrNotFound
	}
	view := credentialsView{Month: month, Earlier: v.here("month", store.Month(month.AddDate(0, -1, 0)))}
	if next := month.AddDate(0, 1, 0); !next.After(now) {
		view.Later = v.here("month", store.Month(next))
	}
	workspace, err := v.store.FindWorkspace(v.ctx, name)
	if err != nil {
		return err
	}
	usage, err := v.store.Usage(v.ctx, name, store.Month(month))
	if err != nil {
		return err
	}
	view.Quota = workspace.Quota
	bySubject := map[string]int64{}
	for _, u := range usage {
		view.Calls, bySubject[u.Subject] = view.Calls+u.Calls, bySubject[u.Subject]+u.Calls
		if i := slices.IndexFunc(view.ByTool, func(seen store.Usage) bool { return seen.Tool == u.Tool }); i >= 0 {
			view.ByTool[i].Calls += u.Calls
		} else {
			view.ByTool = append(view.ByTool, u)
		}
	}
	slices.SortFunc(view.ByTool, func(a, b store.Usage) int { return cmp.Or(cmp.Compare(b.Calls, a.Calls), cmp.Compare(a.Tool, b.Tool)) })
	tokens, err := v.store.Tokens(v.ctx, name)
	if err != nil {
		return err
	}
	clients, err := v.store.Clients(v.ctx, name)
	if err != nil {
		return err
	}
	for i, t := range slices.Concat(tokens, clients) {
		c := credential{t, "token", t.State(now), bySubject[t.ID]}
		if i >= len(tokens) {
			c.Kind = "OAuth client"
		}
		view.Credentials = append(view.Credentials, c)
	}
	slices.SortStableFunc(view.Credentials, func(a, b credential) int {
		return cmp.Or(cmp.Compare(a.Standing, b.Standing), cmp.Compare(a.Name, b.Name))
	})
	view.Credentials, view.Pager = paginate(v, view.Credentials)
	view.Stewards, err = v.store.Stewards(v.ctx, name)
	if err != nil {
		return err
	}
	return show(v, "credentials", "Credentials", view)
}
