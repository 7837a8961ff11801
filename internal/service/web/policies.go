package web

import (
	"maps"
	"slices"
	"strconv"

	"github.com/aymanbagabas/go-udiff"

	"github.com/govlint/govlint/internal/govern/policy"
	"github.com/govlint/govlint/internal/service/draft"
	"github.com/govlint/govlint/internal/service/release"
	"github.com/govlint/govlint/internal/service/store"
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
		Reach []draft.Reached
		Pager pager
	}{s, v.policyRow(s.Served, p), draft.Unmark(draft.Find(s.Served.PolicyFiles, p.Name()).Text), reach, pages})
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
	return show(v, "release", "Publication "+v.r.PathValue("number"), struct {
		store.Release
		Scope   scope
		Current bool
		Tables  int
		Changes []fileChange
	}{
		releases[i], scope{Environment: place.Environment, Publication: releases[i].Publication}, i == 0,
		len(served[1].Source.Tables), changes(served),
	})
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
