package web

import (
	"cmp"
	"net/http"
	"slices"
	"time"

	"github.com/govlint/govlint/internal/service/store"
	"github.com/govlint/govlint/internal/service/tool"
)

// A credential is a token or an OAuth client.
type credential struct {
	store.Credential
	Client   bool
	Standing store.State
	Calls    int64
}

type credentialsView struct {
	Issued      *issued
	Credentials []credential
	Pager       pager
	Stewards    []store.Steward
	Form        credentialForm
	// Month is the one whose calls are counted. Later is empty for the present one.
	Month          time.Time
	Earlier, Later string
	Calls, Quota   int64
	ByTool         []store.Usage
	// People are those who called with the provider's tokens in the month.
	People []store.Usage
}

// A credentialForm has the choices for a new credential.
type credentialForm struct {
	// Refused is set when the form was sent and not accepted, so that it shows what was typed.
	Refused              bool
	Environments, Scopes []choice
	Rate                 int
}

type choice struct {
	Value  string
	Chosen bool
}

func (v *visit) credentials() error { return v.showCredentials(nil) }

func (v *visit) showCredentials(made *issued) error {
	view := credentialsView{Issued: made}
	credentials, err := v.listCredentials()
	if err != nil {
		return err
	}
	if err := v.countCalls(&view, credentials); err != nil {
		return err
	}
	view.Credentials, view.Pager = paginate(v, credentials)
	view.Stewards, err = v.store.Stewards(v.ctx, v.Steward.Workspace)
	if err != nil {
		return err
	}
	view.Form, err = v.credentialForm()
	if err != nil {
		return err
	}
	return show(v, "credentials", "Credentials", view)
}

// listCredentials returns the workspace's tokens and clients, the active ones first.
func (v *visit) listCredentials() ([]credential, error) {
	tokens, err := v.store.Tokens(v.ctx, v.Steward.Workspace)
	if err != nil {
		return nil, err
	}
	clients, err := v.store.Clients(v.ctx, v.Steward.Workspace)
	var all []credential
	for i, c := range slices.Concat(tokens, clients) {
		all = append(all, credential{Credential: c, Client: i >= len(tokens), Standing: c.State(v.store.Now())})
	}
	slices.SortStableFunc(all, func(a, b credential) int {
		return cmp.Or(cmp.Compare(a.Standing, b.Standing), cmp.Compare(a.Name, b.Name))
	})
	return all, err
}

func (v *visit) countCalls(view *credentialsView, credentials []credential) (err error) {
	const monthLayout = "2006-01"
	now := v.store.Now()
	view.Month, err = time.Parse(monthLayout, cmp.Or(v.Field("month"), store.Month(now)))
	if err != nil {
		return store.ErrNotFound
	}
	view.Earlier = v.here("month", store.Month(view.Month.AddDate(0, -1, 0)))
	if next := view.Month.AddDate(0, 1, 0); !next.After(now) {
		view.Later = v.here("month", store.Month(next))
	}
	workspace, err := v.store.FindWorkspace(v.ctx, v.Steward.Workspace)
	if err != nil {
		return err
	}
	view.Quota = workspace.Quota
	usage, err := v.store.Usage(v.ctx, v.Steward.Workspace, store.Month(view.Month))
	view.ByTool = sumBy(usage, func(u store.Usage) string { return u.Tool })
	bySubject := map[string]int64{}
	for _, u := range sumBy(usage, func(u store.Usage) string { return u.Subject }) {
		view.Calls += u.Calls
		bySubject[u.Subject] = u.Calls
		if store.IsPerson(u.Subject) && len(view.People) < pageSize {
			view.People = append(view.People, u)
		}
	}
	for i := range credentials {
		credentials[i].Calls = bySubject[credentials[i].ID]
	}
	return err
}

// sumBy adds up the calls that share a key, and puts the greatest sum first.
func sumBy(usage []store.Usage, key func(store.Usage) string) []store.Usage {
	var sums []store.Usage
	index := map[string]int{}
	for _, u := range usage {
		if i, seen := index[key(u)]; seen {
			sums[i].Calls += u.Calls
		} else {
			index[key(u)] = len(sums)
			sums = append(sums, u)
		}
	}
	slices.SortFunc(sums, func(a, b store.Usage) int { return cmp.Or(cmp.Compare(b.Calls, a.Calls), cmp.Compare(key(a), key(b))) })
	return sums
}

func (v *visit) credentialForm() (credentialForm, error) {
	form := credentialForm{Refused: v.Field("action") == "create" && v.status != http.StatusOK, Rate: store.DefaultRate}
	scopes := []string{tool.ScopeRead}
	if form.Refused {
		scopes = v.r.PostForm["scope"]
	}
	for _, scope := range tool.Scopes() {
		form.Scopes = append(form.Scopes, choice{scope, slices.Contains(scopes, scope)})
	}
	chosen := cmp.Or(v.Field("for"), v.Field("environment"), store.DefaultEnvironment)
	environments, err := v.store.Environments(v.ctx, v.Steward.Workspace)
	for _, e := range environments {
		if e.Environment != store.LocalEnvironment {
			form.Environments = append(form.Environments, choice{e.Environment, e.Environment == chosen})
		}
	}
	return form, err
}

// Typed returns what a refused form had in a field.
func (v *visit) Typed(name string) string {
	if v.status == http.StatusOK {
		return ""
	}
	return v.Field(name)
}
