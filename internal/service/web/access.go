package web

import (
	"errors"
	"net/http"

	"github.com/govlint/govlint/internal/base/prose"
	"github.com/govlint/govlint/internal/govern/evaluator"
	"github.com/govlint/govlint/internal/service/access"
	"github.com/govlint/govlint/internal/service/store"
)

type accessView struct {
	// Report is nil until a column is named.
	*access.Report
	Page  []access.Caller
	Pager pager
}

// access says who could read a column in a period, and who asked for it.
func (v *visit) access() error {
	var view accessView
	var err error
	if v.Field("column") != "" {
		view.Report, err = v.askAboutAccess()
	}
	switch {
	case errors.Is(err, store.ErrInvalid), errors.Is(err, evaluator.ErrAssetNotFound):
		v.refuse(http.StatusUnprocessableEntity, prose.Sentence(err.Error()))
	case err != nil:
		return err
	case view.Report != nil:
		view.Page, view.Pager = paginate(v, view.Callers)
	}
	return show(v, "access", "Who could read it", view)
}

func (v *visit) askAboutAccess() (*access.Report, error) {
	filter, err := v.filter()
	if err != nil {
		return nil, err
	}
	return access.Ask(v.ctx, v.store, v.publications, access.Question{
		Workspace:   filter.Workspace,
		Environment: filter.Environment,
		Name:        v.Field("column"),
		Since:       filter.Since,
		Until:       filter.Until,
	})
}

// LedgerTabs leads to the ledger's two pages.
func (v *visit) LedgerTabs() []link {
	return []link{
		{"Records", v.inEnvironment("/ledger"), v.r.URL.Path == "/ledger"},
		{"Who could read a column", v.inEnvironment("/ledger/access"), v.r.URL.Path == "/ledger/access"},
	}
}
