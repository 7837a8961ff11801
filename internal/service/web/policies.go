package web

import (
	"maps"
	"slices"
	"strconv"

	"github.com/aymanbagabas/go-udiff"

	"github.com/govlint/govlint/internal/gate/compare"
	"github.com/govlint/govlint/internal/govern/policy"
	"github.com/govlint/govlint/internal/service/draft"
	"github.com/govlint/govlint/internal/service/release"
	"github.com/govlint/govlint/internal/service/store"
	"github.com/govlint/govlint/internal/sql/resolver"
)

// A policyRow is a policy as one publication has it.
type policyRow struct {
	*policy.Policy
	Version int
	Current bool
}

func (v *visit) policyRow(served *release.Compiled, p *policy.Policy) policyRow {
	return policyRow{p, served.Version(p).Number, p.InForce(v.store.Now())}
}

func (v *visit) policies() error {
	s, err := v.scope()
	if err != nil {
		return err
	}
	var found []policyRow
	for _, p := range s.Served.Publication.Policies() {
		if matches(v.Field("q"), p.Name(), p.DisplayName(), p.Metadata.Description, p.Steward()) {
			found = append(found, v.policyRow(s.Served, p))
		}
	}
	found, pages := paginate(v, found)
	return show(v, "policies", "Policies", struct {
		Scope    scope
		Policies []policyRow
		Pager    pager
	}{s, found, pages})
}

func (v *visit) policy() error {
	s, err := v.scope()
	if err != nil {
		return err
	}
	p := draft.Named(s.Served.Project, v.r.Form.Get("name"))
	if p == nil {
		return store.ErrNotFound
	}
	reach, pages := paginate(v, draft.Reach(s.Served.Project, p.Name()))
	return show(v, "policy", p.Name(), struct {
		Scope scope
		policyRow
		Text  string
		Reach []reachRow
		Pager pager
	}{s, v.policyRow(s.Served, p), draft.Unmark(draft.Find(s.Served.PolicyFiles, p.Name()).Text), withColumns(s.Served, reach), pages})
}

// A reachRow is something that a policy reaches. A table has its columns, since its rules are on all of them.
type reachRow struct {
	draft.Reached
	Columns []resolver.Ref
}

func withColumns(served *release.Compiled, reach []draft.Reached) []reachRow {
	rows := make([]reachRow, len(reach))
	for i, reached := range reach {
		rows[i].Reached = reached
		table := served.Publication.Catalog().Table(reached.Asset)
		if table == nil || reached.Asset.Column != "" {
			continue
		}
		for _, column := range table.Columns {
			rows[i].Columns = append(rows[i].Columns, table.Ref(column.Name))
		}
	}
	return rows
}

func (v *visit) releases() error {
	s, err := v.scope()
	if err != nil {
		return err
	}
	place := store.EnvironmentRef{Workspace: v.Steward.Workspace, Environment: s.place()}
	releases, err := v.store.Releases(v.ctx, place)
	if err != nil {
		return err
	}
	latest := int64(len(releases))
	releases, pages := paginate(v, releases)
	return show(v, "releases", "Publications", struct {
		Scope       scope
		Environment string
		Releases    []store.Release
		Latest      int64
		Pager       pager
	}{s, place.Environment, releases, latest, pages})
}

// A fileChange is the unified diff of one policy file.
type fileChange struct{ Path, Diff string }

func (v *visit) release() error {
	place := store.EnvironmentRef{Workspace: v.Steward.Workspace, Environment: v.r.PathValue("environment")}
	releases, err := v.store.Releases(v.ctx, place)
	if err != nil {
		return err
	}
	i := slices.IndexFunc(releases, func(r store.Release) bool { return strconv.FormatInt(r.Number, 10) == v.r.PathValue("number") })
	if i < 0 {
		return store.ErrNotFound
	}
	var served [2]*release.Compiled // before and after
	for side, r := range []store.Release{append(releases, store.Release{})[i+1], releases[i]} {
		served[side], err = v.publications.Get(v.ctx, place.Workspace, r.Publication)
		if err != nil {
			return err
		}
	}
	view := releaseView{
		Release: releases[i],
		Scope:   scope{Environment: place.Environment, Publication: releases[i].Publication},
		Current: i == 0,
		Tables:  len(served[1].Source.Tables),
		Changes: changes(served),
	}
	if view.Number > 1 {
		view.Catalog, view.Pager = paginate(v, release.CatalogChanges(served[0], served[1]))
		for _, change := range compare.Between(served[0].Project, served[1].Project) {
			view.Weakenings = append(view.Weakenings, change.Message)
		}
	}
	v.environment = place.Environment
	return show(v, "release", "Publication "+v.r.PathValue("number"), view)
}

type releaseView struct {
	store.Release
	Scope   scope
	Current bool
	Tables  int
	Changes []fileChange
	// Catalog has a page of the changes to it, and Weakenings the changes that may let more SQL pass.
	Catalog, Weakenings []string
	Pager               pager
}

func changes(served [2]*release.Compiled) (changed []fileChange) {
	texts := map[string][2]string{}
	for side, s := range served {
		for _, file := range s.PolicyFiles {
			both := texts[file.Path]
			both[side] = draft.Unmark(file.Text)
			texts[file.Path] = both
		}
	}
	for _, path := range slices.Sorted(maps.Keys(texts)) {
		if diff := udiff.Unified(path, path, texts[path][0], texts[path][1]); diff != "" {
			changed = append(changed, fileChange{path, diff})
		}
	}
	return changed
}
