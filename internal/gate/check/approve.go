package check

import (
	"fmt"
	"strings"
	"time"

	"github.com/govlint/govlint/internal/gate/report"
	"github.com/govlint/govlint/internal/govern/evaluator"
	"github.com/govlint/govlint/internal/govern/rule"
	"github.com/govlint/govlint/internal/project/locate"
	"github.com/govlint/govlint/internal/sql/resolver"
)

// Some feeds must carry raw values, so the help on a missing mask also says how to approve that.

// offerDeclassify returns the help for a model's leak.
func (d *modelRun) offerDeclassify(l *leak, help string) string {
	if l.Rule != rule.MaskRequired || l.Ref.Column == resolver.AnyColumn {
		return help
	}
	if ended := d.endedDeclassification(&l.Violation); ended != "" {
		return withOption(help, ended)
	}
	if l.Cause.Origin == nil && l.Citation.Class == "" { // the policy names this very column, and outranks it
		return help
	}
	const entry = "declassify: {reason: ..., owner: ...}"
	if d.Name != "dbt" {
		return withOption(help, "or, to approve it as it is, give the column "+entry+" in the catalog")
	}
	return withOption(help, "or, to approve it as it is, give the column meta: {govlint: {"+entry+"}}")
}

// offerWaiver returns the help for a finding in a file of SQL.
func (c *checker) offerWaiver(v *evaluator.Violation, f *report.Finding) string {
	if v.Rule != rule.MaskRequired {
		return f.Help
	}
	if ended := c.endedDeclassification(v); ended != "" {
		return withOption(f.Help, ended)
	}
	if f.Severity != report.Fail || f.Path == locate.StdinName {
		return f.Help
	}
	return withOption(f.Help, "or approve this file's raw use: govlint baseline FILE --reason ... --owner ...")
}

func withOption(help, option string) string { return strings.TrimPrefix(help+"; "+option, "; ") }

// endedDeclassification tells of one on the value's way that has run out, or returns "".
func (c *checker) endedDeclassification(v *evaluator.Violation) string {
	way := []resolver.Ref{v.Citation.Scope}
	if v.Cause != nil && v.Cause.Origin != nil {
		for _, hop := range v.Cause.Origin.Hops() {
			way = append(way, hop.Ref)
		}
	}
	for _, ref := range way {
		table := c.project.Catalog.Table(ref)
		if table == nil {
			continue
		}
		if d := table.Declassification(ref.Column); d != nil && !d.HoldsAt(c.opts.Context.Now) {
			return fmt.Sprintf("%s.%s was declassified until %s, which %s can renew", ref.Table, ref.Column, d.Until.Format(time.DateOnly), d.Owner)
		}
	}
	return ""
}
