package setup

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/base/prose"
	"github.com/govlint/govlint/internal/gate/report"
	"github.com/govlint/govlint/internal/govern/classify"
	"github.com/govlint/govlint/internal/govern/templates"
	"github.com/govlint/govlint/internal/inspect"
	"github.com/govlint/govlint/internal/project"
	"github.com/govlint/govlint/internal/project/layout"
)

// describe says what was found.
func (s *starter) describe(found *survey, t *trial) {
	marked := 0
	for _, table := range s.p.Catalog.Tables() {
		for _, c := range table.Columns {
			if classify.Sensitive(c.Class) {
				marked++
			}
		}
	}
	what := prose.Count(t.Report.Coverage.Total, "SQL file") + " to check"
	if s.p.Framework != nil {
		what = "a " + s.p.Framework.Build().Name + " project"
	}
	line := fmt.Sprintf("Found %s and %s", what, prose.Count(len(s.p.Catalog.Tables()), "table"))
	if ddl := slices.DeleteFunc(slices.Clone(t.ddl), func(pattern string) bool { return pattern[0] == '!' }); len(ddl) > 0 {
		line += ", defined in " + someOf(ddl)
	}
	dialect := "The dialect is " + found.dialect.String() + "."
	if s.p.DialectAssumed || found.guessed {
		dialect = "The dialect is taken to be " + found.dialect.String() + "; --dialect sets another."
	}
	s.before = append(s.before, line+".", dialect)
	if marked > 0 {
		s.before = append(s.before, inspect.Count(marked, "column is", "columns are")+" marked as sensitive already.")
	}
}

// A tally sorts the errors of a check by what would end them.
type tally struct {
	leaks, unchecked int
	// byColumn counts the leaks of each governed column, and ofGuesses those whose class nobody has accepted.
	byColumn  map[string]int
	ofGuesses int
}

func tallyErrors(r *report.Report) tally {
	t := tally{byColumn: map[string]int{}}
	for f := range r.Findings() {
		switch {
		case f.Severity != report.Fail:
		case f.Rule.Unchecked():
			t.unchecked++
		default:
			t.leaks++
			if ref := cmp.Or(f.Origin, f.Ref); ref != nil && ref.Column != "" {
				t.byColumn[ref.Table+"."+ref.Column]++
			}
			if strings.Contains(f.Class, "guess") {
				t.ofGuesses++
			}
		}
	}
	return t
}

// advise says what check will find, and what to do about it, ending with the first step.
func (s *starter) advise(t *trial) {
	s.sayWritten()
	if len(s.kept) > 0 {
		s.say("Left alone: %s.", strings.Join(s.kept, ", "))
	}
	errors := tallyErrors(t.Report)
	coverage := t.Report.Coverage
	understood := fmt.Sprintf("%d of %d", coverage.Analysed, coverage.Total)
	if coverage.Catalog > 1 {
		understood += fmt.Sprintf(", besides the %d files that are now the catalog,", coverage.Catalog)
	}
	s.say("With these, govlint check understands %s and finds %s.", understood, prose.Count(errors.leaks+errors.unchecked, "error"))
	if len(t.audiences) > 0 {
		s.say("\nThese audiences are proposed, as comments in %s:", configName)
		for _, a := range t.audiences {
			s.after = append(s.after, row(a.Role, a.selection(), a.Why, prose.Count(a.Errors, "error")))
		}
	}
	s.say("\nLater:")
	step := func(command, why string) { s.after = append(s.after, row(command, why)) }
	step("govlint fix", "see the rewrites that mend findings")
	step("govlint baseline", "accept today's findings, so that only new ones fail")
	step("govlint hook install", "check before each commit")
	step("govlint init --template NAME", "add a policy: "+strings.Join(templates.Names()[1:], ", "))
	s.say("\nIn CI, run this, so that a change cannot excuse itself:")
	s.after = append(s.after, row("govlint check --since origin/main --policy-ref origin/main"))
	s.say("\nFirst: %s", s.firstStep(t, errors))
}

// firstStep picks what will change the findings most.
func (s *starter) firstStep(t *trial, errors tally) string {
	switch {
	case s.p.DBT != nil && len(s.p.DBT.Project.Missing) > 0 && t.Report.Coverage.Analysed < t.Report.Coverage.Total:
		return "run dbt deps. Without " + someOf(s.p.DBT.Project.Missing) + ", some models cannot be checked."
	case s.p.DBT == nil && len(s.p.Catalog.Tables()) == 0:
		return "run govlint catalog import SOURCE, with a server's URL, a DDL dump or a CSV export. Until then the columns behind a * are not known."
	case s.hasCatalog() && s.hasUnreviewed(t.Project):
		return "run govlint catalog classify, which proposes classes for the columns that have none."
	}
	var folders []string
	idle := 0
	for _, e := range t.exclusions {
		folders = append(folders, e.Folder)
		idle += e.Errors
	}
	if idle*3 > errors.leaks+errors.unchecked {
		return fmt.Sprintf("decide whether the SQL in %s ever runs as it stands. %d of the errors are there, in SQL that cannot be checked. If it does not, uncomment exclude in %s.",
			someOf(folders), idle, configName)
	}
	for _, a := range t.audiences {
		// An application's many reads count as one error.
		if a.Trusted && a.Errors*3 > errors.leaks || a.Role == layout.Application && a.Errors > 0 {
			return fmt.Sprintf("decide whether the role %s may see raw values. It has %s, in %s. If it may, uncomment its context in %s, and run govlint exempt %s.",
				a.Role, prose.Count(a.Errors, "error"), a.selection(), configName, a.Role)
		}
	}
	switch {
	case errors.ofGuesses*3 > errors.leaks || s.count(guessed) > 0 && s.count(accepted) == 0:
		return "run govlint catalog classify, and --reject COLUMN for each wrong guess, or --yes to accept all. Policies act on the guesses already."
	case errors.leaks > 0:
		columns := slices.Sorted(maps.Keys(errors.byColumn))
		slices.SortStableFunc(columns, func(a, b string) int { return cmp.Compare(errors.byColumn[b], errors.byColumn[a]) })
		if len(columns) > 0 {
			return "run govlint check. Start with " + columns[0] + ", which causes " + prose.Count(errors.byColumn[columns[0]], "error") + "."
		}
		return "run govlint check, and see what breaks the policy."
	case errors.unchecked > 0:
		return "run govlint check, and see what it could not understand."
	}
	return "read " + s.catalogName() + " for personal data that has no class. A guess cannot see it in free text, or under a name that says nothing."
}

func (s *starter) hasUnreviewed(p *project.Project) bool {
	proposer := classify.Proposer{Catalog: p.Catalog}
	for _, table := range p.Catalog.Tables() {
		proposer.Table(table)
	}
	return slices.ContainsFunc(proposer.Proposals, classify.Proposal.Held)
}
