package access

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/govlint/govlint/internal/govern/evaluator"
	"github.com/govlint/govlint/internal/govern/lineage"
	"github.com/govlint/govlint/internal/inspect"
	"github.com/govlint/govlint/internal/service/release"
	"github.com/govlint/govlint/internal/service/store"
	"github.com/govlint/govlint/internal/sql/resolver"
)

// A Period is a time in which one environment's rules for the asset did not change.
type Period struct {
	Environment string    `json:"environment"`
	From        time.Time `json:"from"`
	Until       time.Time `json:"until"`
	// Releases are those that were served in it.
	Releases []store.Release `json:"publications"`
	// Readers say what a query that returns the asset as it is would get. There are none if the catalog lacked it.
	Readers []Readers `json:"readers"`
	// Purposes limit those readers further.
	Purposes []inspect.Outcome `json:"purposes"`
	// Detours are unmasked copies of the column, which roles could read that may not read the column itself.
	Detours []Detour `json:"detours"`
}

// Readers are the roles that share a verdict, and the credentials that had one of them at some time in the period.
type Readers struct {
	inspect.Outcome
	Credentials []string `json:"credentials"`
}

// A Detour is a view's or a model's column, and the roles that could reach the value only through it.
type Detour struct {
	Column resolver.Ref `json:"column"`
	Roles  []string     `json:"roles"`
}

// A span is a time in which one release was served, and none of its policies began or ended.
type span struct {
	environment string
	release     store.Release
	from, until time.Time
}

func (q *inquiry) findPeriods(ctx context.Context) error {
	spans, err := q.spans(ctx)
	if err != nil {
		return err
	}
	if err := q.findAsset(ctx, spans); err != nil {
		return err
	}
	for _, s := range spans {
		served, err := q.publications.Get(ctx, q.Workspace, s.release.Publication)
		if err != nil {
			return err
		}
		for _, part := range splitAtValidity(s, served) {
			period, err := q.periodOf(part, served)
			if err != nil {
				return err
			}
			q.addPeriod(period)
		}
	}
	return q.addCredentials(ctx)
}

// spans returns the part of each release's time that is in the question's period.
func (q *inquiry) spans(ctx context.Context) ([]span, error) {
	environments := []store.Environment{{EnvironmentRef: store.EnvironmentRef{Workspace: q.Workspace, Environment: q.Environment}}}
	if q.Environment == "" {
		var err error
		environments, err = q.store.Environments(ctx, q.Workspace)
		if err != nil {
			return nil, err
		}
	}
	var spans []span
	for _, environment := range environments {
		releases, err := q.store.Releases(ctx, environment.EnvironmentRef)
		if err != nil {
			return nil, err
		}
		for i, r := range slices.Backward(releases) {
			s := span{environment: environment.Environment, release: r, from: r.At, until: q.Until}
			if s.from.Before(q.Since) {
				s.from = q.Since
			}
			if i > 0 && releases[i-1].At.Before(s.until) {
				s.until = releases[i-1].At
			}
			if s.from.Before(s.until) {
				spans = append(spans, s)
			}
		}
	}
	return spans, nil
}

// findAsset gives the name its meaning, by the newest publication of the period that has it.
func (q *inquiry) findAsset(ctx context.Context, spans []span) error {
	failure := fmt.Errorf("a period in which nothing was published is %w", store.ErrInvalid)
	newestFirst := slices.SortedFunc(slices.Values(spans), func(a, b span) int { return b.release.At.Compare(a.release.At) })
	for i, s := range newestFirst {
		served, err := q.publications.Get(ctx, q.Workspace, s.release.Publication)
		if err != nil {
			return err
		}
		if asset, ok := withFullName(served.Publication.Catalog(), q.Name); ok {
			q.report.Asset = asset
			return nil
		}
		sheet, err := inspect.Show(served.Project, q.Name, evaluator.Context{Now: s.from})
		switch {
		case err == nil:
			q.report.Asset = sheet.Asset
			return nil
		case !errors.Is(err, evaluator.ErrAssetNotFound):
			return fmt.Errorf("the name is %w: %w", store.ErrInvalid, err)
		case i == 0:
			failure = err
		}
	}
	return failure
}

// withFullName finds a table or a column by its whole name, which cannot be taken apart if a part has a dot in it.
func withFullName(catalog *resolver.Catalog, name string) (resolver.Ref, bool) {
	for _, table := range catalog.Tables() {
		if table.Ref("").String() == name {
			return table.Ref(""), true
		}
		if rest, ok := strings.CutPrefix(name, table.Ref("").String()+"."); ok && table.Column(rest) != nil {
			return table.Ref(table.Column(rest).Name), true
		}
	}
	return resolver.Ref{}, false
}

// splitAtValidity cuts a span wherever a policy comes into force or ends.
func splitAtValidity(s span, served *release.Compiled) []span {
	var cuts []time.Time
	for _, p := range served.Publication.Policies() {
		for _, at := range []time.Time{p.Spec.Validity.EffectiveFrom, p.Spec.Validity.EffectiveUntil} {
			if at.After(s.from) && at.Before(s.until) && !slices.ContainsFunc(cuts, at.Equal) {
				cuts = append(cuts, at.UTC())
			}
		}
	}
	slices.SortFunc(cuts, time.Time.Compare)
	var parts []span
	for _, until := range append(cuts, s.until) {
		part := s
		part.until = until
		parts = append(parts, part)
		s.from = until
	}
	return parts
}

func (q *inquiry) periodOf(s span, served *release.Compiled) (Period, error) {
	period := Period{
		Environment: s.environment, From: s.from, Until: s.until, Releases: []store.Release{s.release},
		Readers: []Readers{}, Purposes: []inspect.Outcome{}, Detours: []Detour{},
	}
	sheet, err := sheetOf(served, q.report.Asset, s.from)
	if errors.Is(err, evaluator.ErrAssetNotFound) {
		return period, nil
	}
	if err != nil {
		return period, err
	}
	for _, outcome := range sheet.Roles {
		period.Readers = append(period.Readers, Readers{Outcome: outcome, Credentials: []string{}})
	}
	period.Purposes = sheet.Purposes
	catalog := served.Publication.Catalog()
	table := catalog.Table(sheet.Asset)
	for _, parent := range catalog.Ancestors(table) {
		q.parents[parent.Ref(sheet.Asset.Column)] = true
	}
	if sheet.Asset.Column == "" {
		return period, nil
	}
	for _, step := range lineage.New(catalog).Downstream(table, sheet.Asset.Column)[1:] {
		q.copies[step.Ref()] = true
		if step.Function != "" || step.Column == resolver.AnyColumn {
			continue
		}
		copied, err := sheetOf(served, step.Ref(), s.from)
		if err != nil {
			return period, err
		}
		detour := Detour{Column: step.Ref(), Roles: onlyIn(copied, sheet)}
		if len(detour.Roles) > 0 && !slices.ContainsFunc(period.Detours, func(d Detour) bool { return d.Column == detour.Column }) {
			period.Detours = append(period.Detours, detour)
		}
	}
	return period, nil
}

func sheetOf(served *release.Compiled, asset resolver.Ref, at time.Time) (*inspect.Sheet, error) {
	when := evaluator.Context{Now: at}
	inspection, err := served.Publication.Inspect(asset, when)
	if err != nil {
		return nil, err
	}
	return inspect.SheetOf(served.Project, inspection, when)
}

// onlyIn lists the roles that fail on a source and not on its copy.
func onlyIn(copied, source *inspect.Sheet) []string {
	fail := evaluator.Fail.String()
	var roles []string
	for _, outcome := range slices.Concat(copied.Roles, source.Roles) {
		for _, role := range outcome.For {
			gains := source.Roles[inspect.OutcomeOf(source.Roles, role)].Verdict == fail && copied.Roles[inspect.OutcomeOf(copied.Roles, role)].Verdict != fail
			if gains && !slices.ContainsFunc(roles, func(seen string) bool { return strings.EqualFold(seen, role) }) {
				roles = append(roles, role)
			}
		}
	}
	return roles
}

// addPeriod joins a period to the one before if the same held in both.
func (q *inquiry) addPeriod(p Period) {
	if n := len(q.report.Periods); n > 0 {
		last := &q.report.Periods[n-1]
		sameRules := reflect.DeepEqual(last.Readers, p.Readers) && reflect.DeepEqual(last.Purposes, p.Purposes) && reflect.DeepEqual(last.Detours, p.Detours)
		if last.Environment == p.Environment && sameRules {
			last.Until = p.Until
			last.Releases = slices.Compact(append(last.Releases, p.Releases...))
			return
		}
	}
	q.report.Periods = append(q.report.Periods, p)
}

func (q *inquiry) addCredentials(ctx context.Context) error {
	tokens, err := q.store.Tokens(ctx, q.Workspace)
	if err != nil {
		return err
	}
	clients, err := q.store.Clients(ctx, q.Workspace)
	if err != nil {
		return err
	}
	for _, period := range q.report.Periods {
		outcomes := make([]inspect.Outcome, len(period.Readers))
		for i, readers := range period.Readers {
			outcomes[i] = readers.Outcome
		}
		for _, c := range slices.Concat(tokens, clients) {
			existed := overlaps(c.CreatedAt, firstEnd(c.ExpiresAt, c.RevokedAt), period.From, period.Until)
			if len(outcomes) == 0 || c.Environment != period.Environment || !existed {
				continue
			}
			readers := &period.Readers[inspect.OutcomeOf(outcomes, c.Role)]
			if !slices.Contains(readers.Credentials, c.Name) {
				readers.Credentials = append(readers.Credentials, c.Name)
			}
		}
	}
	return nil
}
