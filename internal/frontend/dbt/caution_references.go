package dbt

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/frontend/dbt/reader"
	"github.com/govlint/govlint/internal/frontend/jinja"
	"github.com/govlint/govlint/internal/govern/fix"
)

// A reference is a part of a dbt project that may name a model's columns, and is no node of the graph:
// a test, an analysis, a macro, a disabled model, a unit test or a semantic model.
type reference struct {
	where, text string
	words       map[string]bool
}

func (f *framework) referenceCaution(n *Node, change fix.Change) string {
	references, err := f.references()
	if err != nil {
		return "the other files that it may bear on could not be read: " + err.Error()
	}
	for _, r := range references {
		if r.words[strings.ToLower(n.Name)] && (fix.Names(r.text, change.Columns...) || takesAll(r.text)) {
			return r.where + " uses the model, and may count on the column"
		}
	}
	return ""
}

// takesAll reports whether SQL, or the name of a test, may cover columns that it does not name.
func takesAll(text string) bool {
	text = strings.ReplaceAll(strings.ToLower(text), "count(*)", "")
	return strings.Contains(text, "*") || fix.Names(text, "equality", "star", "get_columns_in_relation")
}

func (f *framework) findReferences() ([]reference, error) {
	models := map[string]bool{}
	for _, n := range f.graph.Nodes {
		if n.At.File != nil && n.HasCode() && n.Kind != reader.Test {
			models[n.At.File.Path] = true
		}
	}
	var found []reference
	add := func(where, text string) {
		words := map[string]bool{}
		for word := range fix.Words(text) {
			words[word] = true
		}
		found = append(found, reference{f.project.Show(where), text, words})
	}
	err := fs.WalkDir(f.project.Files, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && name != "." && (name[0] == '.' || slices.Contains([]string{"target", "dbt_packages", "dbt_modules", "node_modules"}, name)):
			return fs.SkipDir
		}
		ext := strings.ToLower(path.Ext(name))
		if entry.IsDir() || !f.Owns(name) || models[name] || !slices.Contains([]string{".sql", ".yml", ".yaml", ".py", ".j2", ".jinja", ".jinja2"}, ext) {
			return nil
		}
		text, err := source.ReadFile(f.project.Files, name, source.MaxSQL)
		if err != nil {
			return err
		}
		for _, part := range referringParts(text, ext) {
			add(name, part)
		}
		return nil
	})
	return found, err
}

// referringParts splits a file of properties into its tests and its other entries. Any other file is one part.
func referringParts(text, ext string) (parts []string) {
	if ext != ".yml" && ext != ".yaml" {
		return []string{text}
	}
	parsed, err := reader.ParseValue(text)
	sections, ok := parsed.(*jinja.Dict)
	if err != nil || !ok {
		return []string{text}
	}
	for section, entries := range sections.All() {
		for _, entry := range reader.Items(entries) {
			if slices.Contains([]string{"models", "sources", "seeds"}, jinja.Str(section)) {
				parts = append(parts, testsIn(entry)...)
			} else {
				parts = append(parts, wordsIn(entry))
			}
		}
	}
	return parts
}

// testsIn returns the text of each test and constraint under an entry.
func testsIn(v jinja.Value) (tests []string) {
	d, ok := v.(*jinja.Dict)
	if !ok {
		return nil
	}
	for key, inner := range d.All() {
		for _, item := range reader.Items(inner) {
			if key == "tests" || key == "data_tests" || key == "constraints" {
				tests = append(tests, wordsIn(item))
			} else if key != "meta" {
				tests = append(tests, testsIn(item)...)
			}
		}
	}
	return tests
}
