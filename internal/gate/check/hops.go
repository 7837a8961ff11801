package check

import (
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/gate/report"
	"github.com/govlint/govlint/internal/govern/evaluator"
	"github.com/govlint/govlint/internal/govern/lineage"
	"github.com/govlint/govlint/internal/sql/resolver"
)

// hops tells the path from the governed column to its use. A column that is used where it is named has none.
func (c *checker) hops(cause *evaluator.Cause, at locator) []report.Hop {
	var all []report.Hop
	if cause.Origin != nil {
		all = c.storedHops(cause.Origin)
	}
	path := cause.Read.Path
	if path == nil || len(all) == 0 && staysInPlace(path) {
		return all
	}
	const longest = 200 // so that a chain of thousands of CTEs does not repeat in every finding
	for hop := path; hop != nil && len(all) < longest; hop = hop.Next {
		step := report.Hop{Name: strings.Clone(hop.Name), Location: at(hop.Span)}
		step.How = [...]string{resolver.HopName: "read", resolver.HopStar: "taken by *", resolver.HopFunction: "applied", resolver.HopAlias: "named"}[hop.Kind]
		all = append(all, step)
	}
	return all
}

// staysInPlace reports whether a value never leaves the expression that names it, which the excerpt already shows.
func staysInPlace(path *resolver.Hop) bool {
	for hop := path; hop != nil; hop = hop.Next {
		if hop.Kind == resolver.HopStar || hop.Kind == resolver.HopName && hop != path {
			return false
		}
	}
	return true
}

// storedHops tells the part of a path that goes through tables, views and models. Of a long one it gives the two ends.
func (c *checker) storedHops(origin *lineage.Upstream) []report.Hop {
	const eachEnd = 20
	first, last, skipped := origin.Ends(eachEnd)
	all := make([]report.Hop, 0, len(first)+len(last)+2)
	for _, hop := range slices.Concat(first, last) {
		step := report.Hop{Name: hop.Table + "." + hop.Column, How: "derived"}
		if site := hop.Origin.Site; site != nil {
			step.How = lineage.Describe(hop.Origin)
			step.Location = c.locateSite(site.Out)
		}
		all = append(all, step)
	}
	if skipped > 0 {
		all[len(first)].Skipped = skipped
	}
	return all
}

// locateSite finds a place in any file of the project. Many findings may pass one.
func (c *checker) locateSite(at source.Range) report.Location {
	if at.File == nil {
		return report.Location{}
	}
	if known, ok := c.sites.Load(at); ok {
		return known.(report.Location)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.siteLocators == nil {
		c.siteLocators = map[*source.File]*report.Locator{}
	}
	if c.siteLocators[at.File] == nil {
		c.siteLocators[at.File] = report.NewLocator(at.File.Path, at.File.Text)
	}
	location := c.siteLocators[at.File].Locate(sqlSpan(at.Span))
	c.sites.Store(at, location)
	return location
}

// filesPassed adds to a list the other files that the values of some findings pass through.
func filesPassed(paths []string, findings []report.Finding) []string {
	own := len(paths)
	paths = slices.Clip(paths)
	for i := range findings {
		for _, hop := range findings[i].Lineage {
			if hop.Path != "" && hop.Path != findings[i].Path && (len(paths) == own || paths[len(paths)-1] != hop.Path) {
				paths = append(paths, hop.Path)
			}
		}
	}
	return paths
}
