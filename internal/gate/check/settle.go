package check

import (
	"cmp"
	"strconv"

	"github.com/govlint/govlint/internal/gate/baseline"
	"github.com/govlint/govlint/internal/gate/report"
	"github.com/govlint/govlint/internal/govern/rule"
)

// settle applies the project's severities and the file's waivers to its findings.
func (c *checker) settle(file *report.File, notes comments, r *result) {
	node := cmp.Or(file.Node, file.Path)
	file.Waivers = append(file.Waivers, notes.waivers...)
	for _, mistake := range notes.mistakes {
		mistake.Key.Node = node
		file.Findings = append(file.Findings, mistake)
	}
	numberUnchecked(file.Findings)
	if c.tracksUses {
		c.digestFile(file)
	}
	if c.tracksUses || notes.purpose != "" {
		c.remember(r, file, notes.purpose)
	}
	waivers := indexWaivers(file.Waivers)
	followers := file.Followers[:0]
	for _, f := range file.Followers {
		if c.weigh(&f.Finding) && !c.waive(file, waivers, &f.Finding) {
			followers = append(followers, f)
		}
	}
	file.Followers = followers
	suppressed := 0
	kept := file.Findings[:0]
	for i := range file.Findings {
		switch f := &file.Findings[i]; {
		case !c.weigh(f):
		case len(file.Waivers) > 0 && c.waive(file, waivers, f):
			suppressed++
		default:
			kept = append(kept, *f)
		}
	}
	for i, w := range file.Waivers {
		f := report.Finding{
			Rule: rule.UnusedSuppression, Severity: report.Note, Message: "nothing here breaks " + string(w.Rule) + ", so the suppression can go",
			Usage: report.Usage{Digest: baseline.Digest([]string{w.Reason})},
			Label: "silences nothing", Help: "remove it", Location: w.Location, Key: report.Key{Node: node, Column: string(w.Rule)},
		}
		if !waivers.used[i] && !report.Expired(w.Until, c.opts.Context.Now) && c.weigh(&f) {
			kept = append(kept, f)
		}
	}
	file.Findings = kept
	if suppressed > 0 {
		c.mu.Lock()
		defer c.mu.Unlock()
		r.suppressed += suppressed
	}
}

func (c *checker) remember(r *result, file *report.File, purpose string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	r.purposes[file.Path] = purpose
	for _, f := range findingsOf(file) {
		if f.Rule == rule.UnparsedSQL {
			r.unparsed[file.Path] = true
		}
		if r.raw != nil {
			for _, key := range report.Keys(f) {
				r.raw[baseline.ID{Rule: f.Rule, Key: key}] = true
			}
		}
	}
}

// numberUnchecked gives like findings on unchecked SQL keys of their own:
// a baseline that accepts one CALL must not accept a second.
func numberUnchecked(findings []report.Finding) {
	var seen map[baseline.ID]int
	for i := range findings {
		if f := &findings[i]; f.Rule.Unchecked() {
			if seen == nil {
				seen = map[baseline.ID]int{}
			}
			id := baseline.ID{Rule: f.Rule, Key: f.Key}
			seen[id]++
			if seen[id] > 1 {
				f.Key.Use += "#" + strconv.Itoa(seen[id])
			}
		}
	}
}

// weigh gives a finding the project's severity for its rule, and reports whether the rule is on.
func (c *checker) weigh(f *report.Finding) bool {
	level := c.project.Config.Rules[string(f.Rule)]
	// A project that fails its own masks has not asked to fail on the built-in one.
	standIn := f.Source != nil && f.Source.StandIn
	if level != "" && (!standIn && !f.Supposed || level != string(report.Fail)) {
		f.Severity = report.Severity(level)
	}
	return level != "off"
}
