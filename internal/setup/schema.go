package setup

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/base/prose"
	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/project/layout"
	"github.com/govlint/govlint/internal/project/locate"
)

// A schema is the DDL that is to be the catalog.
type schema struct {
	// migrations are steps, and definitions give a table whole, as a dump or a database project does.
	migrations, definitions []*script
	// unparsed would be among them, if they parsed.
	unparsed []*script
	all      []*script
}

func (s *survey) schema() *schema {
	found := &schema{all: s.scripts}
	isMigration := s.migrations()
	migratedViews := map[string]bool{}
	bySeries := groupBy(s.scripts, func(file *script) string { return seriesOf(file.name) })
	foreign := map[string]bool{}
	for series, files := range bySeries {
		// Where most of a series is for another engine, the rest parse only by chance.
		others := slices.DeleteFunc(slices.Clone(files), func(file *script) bool { return file.own == s.dialect })
		foreign[series] = len(others)*2 > len(files) && slices.ContainsFunc(others, s.isForeign)
	}
	for _, file := range s.scripts {
		for _, view := range file.views {
			migratedViews[view] = migratedViews[view] || isMigration[file]
		}
	}
	for _, file := range s.scripts {
		// A view's own file must outrank the old versions that migrations have of it.
		redefinesView := slices.ContainsFunc(file.views, func(view string) bool { return migratedViews[view] })
		defines := (file.shapesTables() || redefinesView) && !file.copies && !file.template && layout.IdleFolder(file.name) == ""
		switch {
		case source.IsRollback(file.name) || !isMigration[file] && !defines:
		case s.isForeign(file) || isMigration[file] && foreign[seriesOf(file.name)]:
		case file.problem != nil:
			found.unparsed = append(found.unparsed, file)
		case isMigration[file]:
			found.migrations = append(found.migrations, file)
		default:
			found.definitions = append(found.definitions, file)
		}
	}
	return found
}

// isForeign reports whether a file is for another engine than most of the SQL.
func (s *survey) isForeign(file *script) bool { return file.problem != nil && file.own != s.dialect }

// orders returns the entries of the config's catalog list, for each order that the files may be meant in.
// Definitions beside migrations are either the state that they lead to, or the one that they start from.
func (s *schema) orders() [][]string {
	migrations, definitions := s.patterns(s.migrations), s.patterns(s.definitions)
	orders := [][]string{slices.Concat(migrations, definitions)}
	if len(migrations) > 0 && len(definitions) > 0 {
		orders = append(orders, slices.Concat(definitions, migrations))
	}
	return orders
}

// patterns names files by their folder where it holds no other SQL, so that later ones count too.
func (s *schema) patterns(files []*script) []string {
	chosen := map[*script]bool{}
	series := map[string]bool{}
	for _, file := range files {
		chosen[file] = true
		series[seriesOf(file.name)] = true
	}
	mixed := map[string]bool{".": true}
	for _, file := range s.all {
		// A glob leaves a rollback out, and a file that does not parse is left out by name.
		leftOut := source.IsRollback(file.name) || slices.Contains(s.unparsed, file)
		if chosen[file] || leftOut && (series[seriesOf(file.name)] || namesMigrations(file.name)) {
			continue
		}
		for dir := path.Dir(file.name); !mixed[dir]; dir = path.Dir(dir) {
			mixed[dir] = true
		}
	}
	patterns := createdLate(files)
	seen := map[string]bool{}
	var folders []string
	for _, file := range files {
		pattern := file.name
		folder := widestFolder(file.name, mixed)
		if folder != "" {
			pattern = folder + "/**/*" + path.Ext(file.name)
		}
		if !seen[pattern] && !slices.Contains(patterns, pattern) {
			seen[pattern] = true
			patterns = append(patterns, pattern)
			folders = append(folders, folder)
		}
	}
	for _, file := range s.unparsed {
		if slices.ContainsFunc(folders, func(folder string) bool { return folder != "" && strings.HasPrefix(file.name, folder+"/") }) {
			patterns = append(patterns, "!"+file.name)
		}
	}
	return patterns
}

// widestFolder returns the highest folder above a file that is not mixed, or "".
func widestFolder(name string, mixed map[string]bool) (widest string) {
	for dir := path.Dir(name); !mixed[dir] && !strings.ContainsAny(dir, "*?[{"); dir = path.Dir(dir) {
		widest = dir
		if namesMigrations(name) && !namesMigrations(dir) {
			break // queries may yet be put beside the migrations
		}
	}
	return widest
}

// createdLate returns the files without a number that must go first, since one before them alters their table.
func createdLate(files []*script) (names []string) {
	altered, created := map[string]bool{}, map[string]bool{}
	for _, file := range files {
		if !numbered(file.name) && slices.ContainsFunc(file.creates, func(table string) bool { return altered[table] && !created[table] }) {
			names = append(names, file.name)
		}
		for _, table := range file.creates {
			created[table] = true
		}
		for _, table := range file.alters {
			altered[table] = true
		}
	}
	return names
}

// mayChange reports whether a file that is left out of a series that is used names a table.
func (s *schema) mayChange(table string) bool {
	return slices.ContainsFunc(s.unparsed, func(file *script) bool { return slices.Contains(file.alters, strings.ToLower(table)) })
}

// warnings says what is left out, once for each folder.
func (s *schema) warnings(w *locate.Workspace, dialect fmt.Stringer) (warnings []string) {
	for folder, files := range groupBy(s.unparsed, func(file *script) string { return seriesOf(file.name) }) {
		first := files[0]
		if len(files) == 1 {
			warnings = append(warnings, fmt.Sprintf("%s is not used as the catalog, since it does not parse as %s: %v", w.Show(first.name), dialect, first.problem))
			continue
		}
		warnings = append(warnings, fmt.Sprintf("%s in %s are not used as the catalog, since they do not parse as %s; the first is %s: %v",
			prose.Count(len(files), "file"), w.Show(folder), dialect, path.Base(first.name), first.problem))
	}
	slices.Sort(warnings)
	return warnings
}

func groupBy[T any](items []T, key func(T) string) map[string][]T {
	groups := map[string][]T{}
	for _, item := range items {
		groups[key(item)] = append(groups[key(item)], item)
	}
	return groups
}
