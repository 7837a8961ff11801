package web

import (
	"cmp"

	"github.com/govlint/govlint/internal/service/release"
	"github.com/govlint/govlint/internal/service/store"
	"github.com/govlint/govlint/internal/sql/resolver"
)

// A scope is the publication that a page looks at: an environment's current one or, by its id,
// any. It travels in links and not in the session, so that each tab keeps its own.
type scope struct {
	Environment, Publication string
	Served                   *release.Compiled
	// Environments leads to the same page in each that has something published.
	Environments []link
}

func (v *visit) scope() (scope, error) {
	s := scope{Environment: v.Field("environment"), Publication: v.Field("publication")}
	environments, err := v.store.Environments(v.ctx, v.Steward.Workspace)
	if err != nil {
		return s, err
	}
	place := store.EnvironmentRef{Workspace: v.Steward.Workspace, Environment: s.place()}
	for _, e := range environments {
		if here := e.Environment == place.Environment; here || e.Publication != "" {
			url := v.here("environment", e.Environment, "publication", "", "page", "", resumedKey, "")
			s.Environments = append(s.Environments, link{e.Environment, url, here && s.Publication == ""})
		}
	}
	if s.Publication != "" {
		s.Served, err = v.publications.Get(v.ctx, place.Workspace, s.Publication)
	} else {
		s.Served, err = v.publications.Current(v.ctx, place)
	}
	return s, err
}

func (s scope) place() string { return cmp.Or(s.Environment, store.DefaultEnvironment) }

// URL returns the address of a page in this scope. pairs are names and values in turn.
func (s scope) URL(path string, pairs ...string) string {
	if s.Environment != store.DefaultEnvironment {
		pairs = append(pairs, "environment", s.Environment)
	}
	return address(path, append(pairs, "publication", s.Publication)...)
}

// Asset returns the address of a table or a column. Its parts travel apart, since a name may hold a dot.
func (s scope) Asset(ref resolver.Ref) string {
	return s.URL("/catalog/asset", "database", ref.Database, "schema", ref.Schema, "table", ref.Table, "column", ref.Column)
}

// Policy returns the address of a policy.
func (s scope) Policy(name string) string { return s.URL("/policies/policy", "name", name) }
