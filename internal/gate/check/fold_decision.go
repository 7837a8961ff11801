package check

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/base/prose"
	"github.com/govlint/govlint/internal/gate/report"
	"github.com/govlint/govlint/internal/govern/classify"
	"github.com/govlint/govlint/internal/govern/evaluator"
	"github.com/govlint/govlint/internal/govern/rule"
	"github.com/govlint/govlint/internal/project"
	"github.com/govlint/govlint/internal/project/layout"
	"github.com/govlint/govlint/internal/project/locate"
	"github.com/govlint/govlint/internal/sql/resolver"
)

// Some findings call for one decision between them, and for no edit to the SQL. These folds ask for it, and keep failing until it is made.

type decisionKey struct {
	// subject is the role or the folder that is to be decided on.
	subject, policy string
}

// byProgram groups the raw reads of a program's own queries and routines, and those of its migrations.
func (all *folder) byProgram(m member) (decisionKey, bool) {
	if m.Rule != rule.MaskRequired || m.file.Node != "" || m.file.Path == locate.StdinName {
		return decisionKey{}, false
	}
	role, known := all.roles[m.file]
	if !known {
		role = all.proposeRole(m.file.Path)
		all.roles[m.file] = role
	}
	return decisionKey{role, m.Policy}, role != ""
}

// proposeRole returns the role that a file seems to run as, or "" if it is none of those or has been given another.
func (all *folder) proposeRole(name string) string {
	text := all.text(name)
	role := ""
	switch {
	case all.catalog[name] || layout.IsAmongMigrations(name):
		role = layout.Migration
	case isPython(name) && path.Ext(name) != ".ipynb" && layout.IsDataLayer(name), !isPython(name) && layout.HasProgramSQL(text):
		role = layout.Application
	}
	if role == "" || layout.IsForReaders(name, text) {
		return ""
	}
	if given := all.contextOf(name, comments{}).Role; given != "" && given != role {
		return ""
	}
	return role
}

// text returns a file's text. One that can no longer be read is taken for empty, and so keeps its findings.
func (all *folder) text(name string) string {
	text, known := all.texts[name]
	if !known {
		text, _ = all.read(name)
		all.texts[name] = text
	}
	return text
}

func (all *folder) mergeProgram(group []member) bool {
	places := map[report.Location]bool{}
	for _, m := range group {
		places[report.Location{Path: m.file.Path, Span: m.Statement}] = true
	}
	if len(places) < 2 || len(group) < manyReaders && !all.long {
		return false
	}
	role := all.roles[group[0].file]
	paths := all.pathsOf(group)
	sortGravestFirst(group)
	what := "the application's own SQL reads"
	if role == layout.Migration {
		what = "migrations read"
	}
	f := standFor(group)
	f.Message = fmt.Sprintf("%s personal data or secrets unmasked, and nobody has approved that: %s in %s, of %s",
		what, prose.Count(len(group), "read"), prose.Count(len(f.Elsewhere)+1, "file"), manyOf(originsOf(group)))
	f.Help = fmt.Sprintf("decide once whether the role %s may see raw values; if it may, run: %s; or accept only today's reads with govlint baseline",
		role, all.exemptCommand(role, f, paths))
	return true
}

// pathsOf selects the files of a group, and no other file that has findings.
func (all *folder) pathsOf(group []member) []string {
	var own, others []string
	inGroup := map[*report.File]bool{}
	for _, m := range group {
		inGroup[m.file] = true
	}
	for i := range all.files {
		switch file := &all.files[i]; {
		case inGroup[file]:
			own = append(own, file.Path)
		case slices.ContainsFunc(file.Findings, func(f report.Finding) bool { return f.Policy != "" }):
			others = append(others, file.Path)
		}
	}
	return layout.Cover(own, others)
}

func (all *folder) exemptCommand(role string, f *report.Finding, paths []string) string {
	words := []string{"govlint exempt", role}
	for _, name := range paths {
		words = append(words, shellWord(name))
	}
	masks := slices.DeleteFunc(all.project.Publication.Policies(), func(p *evaluator.Policy) bool { return p.Masking() == nil })
	switch {
	case all.project.DefaultPolicy:
		words[0] = "govlint init && " + words[0]
	case f.Source != nil && f.Source.StandIn:
		words[0] = "govlint init --template personal-data && " + words[0]
		words = append(words, "--policy personal-data")
	case len(masks) > 1:
		words = append(words, "--policy", shellWord(f.Policy))
	}
	return strings.Join(words, " ")
}

// shellWord quotes a name, unless a shell would take it as it is.
func shellWord(name string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./"
	if strings.HasPrefix(name, "-") {
		name = "./" + name
	}
	if strings.Trim(name, plain) == "" {
		return name
	}
	return "'" + strings.ReplaceAll(name, "'", `'\''`) + "'"
}

// byIdleFolder groups all that is found in tests, or in a folder of retired SQL.
func byIdleFolder(m member) (string, bool) {
	folder := layout.Idle(m.file.Path)
	isTemplate := strings.EqualFold(path.Base(folder), layout.Templates) // those do run, once they are filled in
	return folder, folder != "" && !isTemplate && m.file.Node == "" && m.Severity != report.Note && (m.Rule == rule.MaskRequired || m.Rule.Unchecked())
}

func mergeIdleFolder(group []member) bool {
	if len(group) < 2 {
		return false
	}
	sortGravestFirst(group)
	folder, _ := byIdleFolder(group[0])
	var found []string
	if origins := originsOf(group); len(origins) > 0 {
		found = append(found, "reads "+manyOf(origins)+" unmasked")
	}
	if slices.ContainsFunc(group, func(m member) bool { return m.Rule.Unchecked() }) {
		found = append(found, "cannot all be checked")
	}
	f := standFor(group)
	f.Message = fmt.Sprintf("the SQL in %s %s: %s in %s", folder, prose.List(found, "and"), prose.Count(len(group), "finding"), prose.Count(len(f.Elsewhere)+1, "file"))
	f.Help = fmt.Sprintf("decide once whether it ever runs on real data; if it does not, list %q under exclude in govlint.yaml", folder)
	return true
}

// byUnreadInnerModel groups the leaks of staging and the like, which has an audience only because no other model reads it.
func (all *folder) byUnreadInnerModel(m member) (decisionKey, bool) {
	model := all.modelsByID()[m.file.Node]
	if model == nil || m.Rule != rule.MaskRequired {
		return decisionKey{}, false
	}
	stated := model.Audience
	_, named := all.project.Config.Audience(project.Place{Path: m.file.Path, Tags: model.Tags, Exposures: model.Exposures}, all.opts.Context)
	return decisionKey{policy: m.Policy}, stated.Inner && !named && !stated.Offered && len(stated.Grantees) == 0 && stated.Annotation == nil
}

func (all *folder) mergeInnerModels(group []member) bool {
	if len(others(group)) == 0 {
		return false
	}
	sortGravestFirst(group)
	var names []string
	for _, m := range group {
		names = append(names, all.modelsByID()[m.file.Node].Name)
	}
	f := standFor(group)
	names = distinct(names)
	f.Message = fmt.Sprintf("no model reads %s, and nothing says who may, so anyone is taken to see their raw %s",
		manyOf(names), someOf(originsOf(group)))
	f.Help = "they are named as staging or the like: disable those that are not needed, or give their folders an audience under contexts in govlint.yaml, as in {paths: [models/staging], audience: {role: privacy_admin}}"
	return true
}

// byUnshown groups the statements that only filter, join, group or sort by a name, an address or the like,
// and those that use any value only as a key.
func (all *folder) byUnshown(m member) (decisionKey, bool) {
	if m.Rule != rule.MaskRequired {
		return decisionKey{}, false
	}
	shows := func(f *report.Finding) bool {
		// What a condition decides in a model is a column that its readers see.
		hidden := all.isQuery(m.file) && classify.IsHiddenByFlag(f.Class)
		return showsValue(f) || !hidden && !isOnlyKey(f)
	}
	return decisionKey{policy: m.Policy}, !slices.ContainsFunc(all.withRepeats(m.Finding), shows)
}

// isOnlyKey reports whether all of a finding's places join or group by a value that is not among the most sensitive.
func isOnlyKey(f *report.Finding) bool {
	isOther := func(key report.Key) bool {
		return key.Use != resolver.UseJoin.String() && key.Use != resolver.UseGroup.String()
	}
	class, _, _ := strings.Cut(f.Class, " ")
	return !classify.IsRestricted(class) && !slices.ContainsFunc(report.Keys(f), isOther)
}

func mergeUnshown(group []member) bool {
	if len(others(group)) == 0 {
		return false
	}
	sortGravestFirst(group)
	f := standFor(group)
	f.Message = fmt.Sprintf("%s filter, join, group or sort by raw values that they do not show: %s", prose.Count(len(f.Elsewhere)+1, "file"), manyOf(originsOf(group)))
	f.Help = "such a use lets its author test guesses at a value; if you accept that, add filter, group and order to allowIn in the policy"
	if slices.ContainsFunc(group, func(m member) bool { return m.Use == resolver.UseJoin.String() }) {
		f.Help += "; a join passes once both of its columns have the same class"
	}
	return true
}

// showsValue reports whether any of a finding's places puts the value in a result.
func showsValue(f *report.Finding) bool {
	output := resolver.UseOutput.String()
	return f.Use == output || slices.ContainsFunc(f.Also, func(p report.Place) bool { return strings.HasPrefix(p.Use, output) })
}

// sortGravestFirst puts in the lead what fails, then what shows a value, then what is most sensitive, and then what is no guess.
func sortGravestFirst(group []member) {
	weight := func(m member) (w int) {
		class, guess, _ := strings.Cut(m.Class, " ")
		for _, holds := range []bool{m.Use == resolver.UseOutput.String(), classify.IsRestricted(class), guess == "", strings.Contains(class, ".")} {
			w *= 2
			if holds {
				w++
			}
		}
		return w
	}
	slices.SortStableFunc(group, func(a, b member) int { return cmp.Or(b.Severity.Compare(a.Severity), weight(b)-weight(a)) })
}

// standFor gives the first of a group the places of the rest, and returns it.
func standFor(group []member) *report.Finding {
	first := group[0]
	seen := map[string]bool{first.Path: true}
	var places []report.Location
	for _, m := range group {
		for _, at := range append([]report.Location{m.Location}, m.Elsewhere...) {
			if !seen[at.Path] {
				seen[at.Path] = true
				places = append(places, at)
			}
		}
	}
	first.Elsewhere = places
	first.InFiles = first.file.Node == ""
	return first.Finding
}

// originsOf names the governed columns behind a group, each once.
func originsOf(group []member) []string {
	var names []string
	for _, m := range group {
		if ref := cmp.Or(m.Origin, m.Ref); ref != nil && m.Rule == rule.MaskRequired {
			names = append(names, resolver.Ref{Table: ref.Table, Column: ref.Column}.String())
		}
	}
	return distinct(names)
}

// distinct keeps the first of each name.
func distinct(names []string) []string {
	seen := map[string]bool{}
	return slices.DeleteFunc(names, func(name string) bool {
		repeated := seen[name]
		seen[name] = true
		return repeated
	})
}
