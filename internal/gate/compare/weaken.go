// Package compare lists the edits between two versions of a project that may let more SQL pass.
// It errs on the side of listing: a person reads the result, and nothing fails by it.
package compare

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/govlint/govlint/internal/gate/baseline"
	"github.com/govlint/govlint/internal/gate/report"
	"github.com/govlint/govlint/internal/govern/evaluator"
	"github.com/govlint/govlint/internal/govern/rule"
	"github.com/govlint/govlint/internal/project"
	"github.com/govlint/govlint/internal/sql/resolver"
)

type changes []report.Change

func (c *changes) add(kind, path, format string, args ...any) {
	*c = append(*c, report.Change{Kind: kind, Path: path, Message: fmt.Sprintf(format, args...)})
}

// Between compares the config, the policies and the marks.
func Between(old, now *project.Project) []report.Change {
	var c changes
	c.config(old, now)
	c.contexts(old.Config.Contexts, now.Config.Contexts, cmp.Or(now.ConfigFile, old.ConfigFile))
	if !old.DefaultPolicy {
		c.policies(old.Publication.Policies(), now.Publication.Policies())
	}
	c.marks(old, now)
	c.guesses(old, now)
	c.declassifications(old.Catalog, now.Catalog)
	return c
}

// missing returns the items of list that other lacks.
func missing[T comparable](list, other []T) []T {
	has := make(map[T]bool, len(other))
	for _, item := range other {
		has[item] = true
	}
	return slices.DeleteFunc(slices.Clone(list), func(item T) bool { return has[item] })
}

func (c *changes) config(before, after *project.Project) {
	old := &before.Config
	now := &after.Config
	path := cmp.Or(after.ConfigFile, before.ConfigFile)
	for _, glob := range missing(now.Exclude, old.Exclude) {
		c.add("config", path, "%s is now excluded", glob)
	}
	for _, name := range missing(now.Suppressible, old.Suppressible) {
		c.add("config", path, "%s may now be suppressed by a comment", name)
	}
	for _, r := range rule.All() {
		was := cmp.Or(old.Rules[string(r.ID)], r.Severity)
		is := cmp.Or(now.Rules[string(r.ID)], r.Severity)
		if !report.Severity(is).AtLeast(report.Severity(was)) {
			c.add("config", path, "rule %s is lowered from %s to %s", r.ID, was, is)
		}
	}
	if old.FailOn == string(report.Warn) && now.FailOn != old.FailOn {
		c.add("config", path, "warnings no longer fail the check")
	}
	// What a file of the catalog defines is not checked as SQL.
	for _, name := range missing(after.CatalogFiles, before.CatalogFiles) {
		if !slices.Equal(old.Catalog, now.Catalog) && old.Catalog != nil {
			c.add("config", path, "%s is now part of the catalog", name)
		}
	}
	for _, setting := range [][3]string{
		{"dialect", before.Dialect.String(), after.Dialect.String()},
		{"default database", before.Database, after.Database},
		{"default schema", before.Schema, after.Schema},
	} {
		if setting[1] != "" && setting[1] != setting[2] {
			c.add("config", path, "the %s changes from %s to %s", setting[0], setting[1], cmp.Or(setting[2], "none"))
		}
	}
}

// contexts lists new ones too: a later entry can give files an exempt role, or a milder purpose.
func (c *changes) contexts(old, now []project.ContextRule, path string) {
	word := func(rules []project.ContextRule) []string {
		words := make([]string, len(rules))
		for i, r := range rules {
			words[i] = strings.Join(leaves(r), ", ")
		}
		return words
	}
	was, is := word(old), word(now)
	for _, context := range missing(was, is) {
		c.add("context", path, "a context is removed or changed: %s", context)
	}
	for _, context := range missing(is, was) {
		c.add("context", path, "a context is added: %s", context)
	}
	if !slices.Equal(was, is) && len(missing(was, is))+len(missing(is, was)) == 0 {
		c.add("context", path, "the contexts are in another order, and later ones win")
	}
}

func (c *changes) marks(old, now *project.Project) {
	for _, was := range old.Catalog.Tables() {
		is := now.Catalog.Table(was.Ref(""))
		if is == nil && was.Model {
			continue
		}
		is = cmp.Or(is, &resolver.Table{})
		for _, tag := range missing(was.Tags, is.Tags) {
			c.add("mark", "", "table %s loses its tag %s", was.Ref(""), tag)
		}
		if !was.Model {
			c.lineage(was, is, old.Catalog)
		}
		for column := range was.ColumnsAndFields() {
			if column.Class == "" && len(column.Tags) == 0 {
				continue
			}
			kept := is.ColumnOrField(column.Name)
			holder, _, _ := resolver.SplitField(column.Name)
			if kept == nil && was.Derived && !is.Open() && is.Column(holder) == nil {
				continue // its SQL no longer selects the column
			}
			kept = cmp.Or(kept, &resolver.Column{})
			if column.Class != "" && kept.Class != column.Class {
				c.add("mark", "", "column %s loses its class %s", was.Ref(column.Name), column.Class)
			}
			for _, tag := range missing(column.Tags, kept.Tags) {
				c.add("mark", "", "column %s loses its tag %s", was.Ref(column.Name), tag)
			}
		}
	}
	for _, was := range old.Collections {
		var members []string
		if i := slices.IndexFunc(now.Collections, func(is evaluator.Collection) bool { return is.ID == was.ID }); i >= 0 {
			members = now.Collections[i].Members
		}
		for _, member := range missing(was.Members, members) {
			c.add("mark", "", "%s leaves the collection %s", member, was.ID)
		}
	}
}

// guesses lists the unreviewed columns that are given another class than the one that was guessed.
func (c *changes) guesses(old, now *project.Project) {
	for _, table := range now.Catalog.Tables() {
		if was := old.Catalog.Table(table.Ref("")); was != nil {
			for _, lost := range project.LostGuesses(was, table) {
				c.add("mark", "", "column %s is no longer guessed to be %s", table.Ref(lost.Name), lost.Guess)
			}
		}
		for _, column := range table.Columns {
			given := cmp.Or(column.Class, column.Guess)
			if given == "" {
				continue
			}
			if guess := project.GuessedBefore(old, table, column); guess != "" && !strings.HasPrefix(guess, given) {
				c.add("mark", "", "column %s is classed %s, against the guess %s", table.Ref(column.Name), given, guess)
			}
		}
	}
}

// declassifications lists those that are new, last longer, or cover more data.
func (c *changes) declassifications(old, now *resolver.Catalog) {
	for _, table := range now.Tables() {
		for _, column := range table.Columns {
			is := column.Declassified
			if is == nil {
				continue
			}
			ref := table.Ref(column.Name)
			was := old.TableOrUnlisted(table.Ref("")).Declassification(column.Name)
			switch {
			case was == nil:
				c.add("declassify", is.File, "column %s is %s", ref, is)
				continue
			case is.Outlasts(was):
				c.add("declassify", is.File, "column %s, which had an earlier end, is %s", ref, is)
			}
			for _, origin := range project.NewlyHeld(old, now, ref) {
				c.add("declassify", is.File, "column %s is declassified, and now holds more of %s", ref, origin)
			}
		}
	}
}

// lineage lists the columns of a view that no longer claim to hold a classified value as they did.
func (c *changes) lineage(was, is *resolver.Table, catalog *resolver.Catalog) {
	for _, column := range was.Columns {
		if len(column.Origins) == 0 || is.Derived && !is.Open() && is.Column(column.Name) == nil {
			continue
		}
		for _, origin := range project.LostOrigins(column.Origins, cmp.Or(is.Column(column.Name), &resolver.Column{}).Origins) {
			from := cmp.Or(catalog.Table(origin.Ref), &resolver.Table{})
			if held := from.Column(origin.Column); origin.Use == resolver.UseOutput && held != nil && held.Class != "" {
				c.add("mark", "", "column %s no longer comes from %s as it did", was.Ref(column.Name), origin.Ref)
			}
		}
	}
}

// Waivers lists the waivers of one file that are new, or now last longer.
func Waivers(old, now []report.Waiver) []report.Change {
	var c changes
	old = slices.Clone(old)
	for _, w := range now {
		i := slices.IndexFunc(old, func(was report.Waiver) bool {
			return was.Rule == w.Rule && was.Column == w.Column && was.Reason == w.Reason && !outlasts(w.Until, was.Until)
		})
		if i >= 0 {
			old = slices.Delete(old, i, i+1)
		} else {
			c.add("waiver", w.Path, "%s is waived: %s", w.Rule, w.Reason)
		}
	}
	return c
}

func outlasts(until, was time.Time) bool {
	return !was.IsZero() && (until.IsZero() || until.After(was))
}

// Baseline lists the entries that are new, cover more uses, or now last longer.
func Baseline(path string, old, now []baseline.Entry) []report.Change {
	type scope struct {
		baseline.ID
		in string
	}
	ends := map[baseline.ID]time.Time{}
	unlimited := map[baseline.ID]bool{}
	room := map[scope]int{}
	for _, e := range old {
		if until, ok := ends[e.ID]; !ok || outlasts(e.Until, until) {
			ends[e.ID] = e.Until
		}
		unlimited[e.ID] = unlimited[e.ID] || len(e.Seen) == 0
		room[scope{e.ID, e.In}] += len(e.Seen)
	}
	var c changes
	for _, e := range now {
		until, known := ends[e.ID]
		room[scope{e.ID, e.In}] -= len(e.Seen)
		switch {
		case !known:
			c.add("baseline", path, "an entry is added: %s", e)
		case !unlimited[e.ID] && (len(e.Seen) == 0 || room[scope{e.ID, e.In}] < 0):
			c.add("baseline", path, "an entry covers more uses: %s", e)
		case outlasts(e.Until, until):
			c.add("baseline", path, "a waiver is extended: %s", e)
		}
	}
	return c
}
