package project

import (
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/govlint/govlint/internal/base/prose"
	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/govern/evaluator"
	"github.com/govlint/govlint/internal/govern/policy"
)

// maxUnread is the largest file that is opened to see whether it is a policy.
const maxUnread = 1 << 20

// findMisnamed finds a config or a catalog that is there, but is not read.
func (l *loader) findMisnamed() error {
	if l.ConfigFile == "" {
		l.findMisnamedFile("govlint")
	}
	if len(l.opts.Catalog) > 0 {
		return nil
	}
	l.findEmptyFolders("catalog", l.Config.Catalog, l.CatalogFiles)
	if l.Config.Catalog == nil && len(l.CatalogFiles) == 0 {
		l.findMisnamedFile("catalog")
	}
	if l.Config.Catalog != nil && !slices.ContainsFunc(l.CatalogFiles, IsYAML) {
		name, _ := either(l.fsys, "catalog")
		if name != "" && l.holds(name, "dataTypeId") {
			l.fault(l.configDoc.Position("catalog"), "%s gives classes, but is not read; add it to this list", name)
		}
	}
	return nil
}

func (l *loader) findMisnamedFile(base string) {
	capitalized := strings.ToUpper(base[:1]) + base[1:]
	for _, ext := range []string{".yaml", ".yml"} {
		for _, name := range []string{"." + base + ext, base + ext + ".txt", base + ext + ".yaml", base + strings.ToUpper(ext), capitalized + ext} {
			// Other tools have catalogs too.
			if l.holds(name, "") && (base != "catalog" || l.holds(name, "tables:")) {
				l.fault(source.Position{Path: name}, "this file is not read; rename it to %s.yaml, or list it under exclude", base)
			}
		}
	}
}

// holds reports whether a file that is not excluded has some text in it.
func (l *loader) holds(name, text string) bool {
	content, err := source.ReadFile(l.fsys, name, source.MaxYAML)
	return err == nil && strings.Contains(content, text) && !l.Config.Excluded(name)
}

// findEmptyFolders finds the entries of a config key that give no file.
func (l *loader) findEmptyFolders(key string, patterns, found []string) {
	for i, pattern := range patterns {
		if !strings.HasPrefix(pattern, "!") && !slices.ContainsFunc(found, func(name string) bool {
			return name == pattern || matchAny([]string{pattern}, name) || strings.HasPrefix(name, pattern+"/")
		}) {
			l.fault(l.configDoc.Position(key, strconv.Itoa(i)), "%s: the folder %q has no file that is read; restore its files, or take it out of this list", key, pattern)
		}
	}
}

// findUnreadPolicies finds the policies that are saved under a name, or in a place, that is not read.
func (l *loader) findUnreadPolicies() error {
	if l.opts.Lenient {
		return nil
	}
	var read []string
	for _, file := range l.PolicyFiles {
		read = append(read, file.Path)
	}
	loaded := l.Publication.Policies()
	isRead := make(map[string]bool, len(read))
	for _, name := range read {
		isRead[name] = true
	}
	for _, name := range l.nearPolicies() {
		if isRead[name] || setAside(name) || l.Config.Excluded(name) {
			continue
		}
		// An editor's backup has a policy that is loaded from the real file.
		for _, p := range l.policiesIn(name) {
			if !slices.ContainsFunc(loaded, func(other *evaluator.Policy) bool { return other.Name() == p.Name() }) {
				l.fault(source.Position{Path: name}, "policy %s is not read from here; save it as %s, or list this file under exclude", p.Name(), l.properName(name))
				break
			}
		}
	}
	l.findEmptyFolders("policies", l.Config.Policies, read)
	return nil
}

// setAside reports whether a file's name says that it is not to be read.
func setAside(name string) bool {
	return hasExtension(name, ".disabled", ".example", ".sample", ".template", ".tmpl", ".j2")
}

// nearPolicies lists the files that could be meant as policies.
func (l *loader) nearPolicies() []string {
	w := walker{fsys: l.rules(), all: true}
	if l.Config.Policies != nil {
		for _, pattern := range l.Config.Policies {
			w.walkNear(pattern)
		}
		return w.found
	}
	places := []string{"policies", "policy", "policies.yaml", "policies.yml", "policy.yaml", "policy.yml"}
	if len(l.PolicyFiles) == 0 { // only then is the top folder listed, since it may be large
		entries, _ := fs.ReadDir(l.rules(), ".")
		for _, entry := range entries {
			name := entry.Name()
			nearFolder := entry.IsDir() && prose.Nearest(name, []string{"policies"}) != ""
			if (nearFolder || !entry.IsDir() && IsYAML(name)) && !slices.Contains(places, name) {
				places = append(places, name)
			}
		}
	}
	for _, place := range places {
		w.walkNear(place)
	}
	return w.found
}

// walkNear finds what a path, a folder or a glob would stand for, whatever the files' extensions.
func (w *walker) walkNear(pattern string) {
	info, err := fs.Stat(w.fsys, pattern)
	switch {
	case err == nil && info.IsDir():
		_ = w.walk(pattern, maxFolderDepth) // what cannot be read here has failed the load, or is not the project's
	case err == nil:
		w.found = append(w.found, pattern)
	case strings.ContainsAny(pattern, "*?[{"):
		base, _ := doublestar.SplitPattern(pattern)
		inner := walker{fsys: w.fsys, all: true}
		_ = inner.walk(base, maxFolderDepth)
		for _, name := range inner.found {
			if matchAny([]string{pattern}, stem(name)+".yaml") || matchAny([]string{pattern}, stem(name)+".yml") {
				w.found = append(w.found, name)
			}
		}
	}
}

// stem returns a file's name without its extensions, and without the dot that hides it.
func stem(name string) string {
	folder, file := path.Split(name)
	file, _, _ = strings.Cut(strings.TrimLeft(file, "."), ".")
	return folder + file
}

func (l *loader) properName(name string) string {
	if l.Config.Policies == nil && !strings.HasPrefix(name, "policies/") {
		return "policies/" + path.Base(stem(name)) + ".yaml"
	}
	if hasExtension(name, ".yaml") && !strings.HasPrefix(path.Base(name), ".") {
		return stem(name) + ".yml"
	}
	return stem(name) + ".yaml"
}

// policiesIn returns the policies of a file that is one, and not prose that quotes one.
func (l *loader) policiesIn(name string) []*evaluator.Policy {
	text, err := source.ReadFile(l.rules(), name, maxUnread)
	if err != nil || !strings.Contains(text, "DataPolicy") {
		return nil
	}
	policies, _ := policy.Parse(source.File{Path: name, Text: text})
	return policies
}
