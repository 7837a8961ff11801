package project

import (
	"maps"
	"slices"
	"strconv"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/base/yamlfile"
	"github.com/govlint/govlint/internal/govern/evaluator"
	"github.com/govlint/govlint/internal/govern/rule"
	"github.com/govlint/govlint/parser"
)

func (l *loader) loadConfig() error {
	name, err := either(l.rules(), "govlint")
	if name == "" {
		return err
	}
	text, err := source.ReadFile(l.rules(), name, source.MaxYAML)
	if err != nil {
		return err
	}
	docs, err := yamlfile.Parse(source.File{Path: name, Text: text})
	if len(docs) == 0 {
		return err
	}
	if len(docs) > 1 {
		return source.Errorf(docs[1].Position(), "the config is one YAML document; remove the --- above this line")
	}
	config, err := yamlfile.Decode[Config](docs[0])
	if err != nil {
		return err
	}
	l.Config = *config
	l.ConfigFile = name
	l.configDoc = docs[0]
	return l.checkConfig()
}

// checkConfig finds what types cannot, and cleans the patterns.
func (l *loader) checkConfig() error {
	var errs yamlfile.Errors
	c, at := &l.Config, l.configDoc.Position
	if _, err := parser.DialectNamed(c.Dialect); c.Dialect != "" && err != nil {
		errs.Addf(at("dialect"), "%v", err)
	}
	checkRule := func(name string, path ...string) {
		if !slices.Contains(rule.Names(), name) {
			errs.Addf(at(path...), "unknown rule %q%s", name, yamlfile.Suggest(name, rule.Names()))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(c.Rules)) {
		checkRule(name, "rules", name)
	}
	for i, name := range c.Suppressible {
		checkRule(string(name), "suppressible", strconv.Itoa(i))
	}
	clean := func(patterns []string, path ...string) {
		for i := range patterns {
			patterns[i] = cleanPattern(patterns[i])
			if !doublestar.ValidatePattern(patterns[i]) {
				errs.Addf(at(append(path, strconv.Itoa(i))...), "%q is not a valid glob", patterns[i])
			}
		}
	}
	clean(c.Catalog, "catalog")
	clean(c.Policies, "policies")
	clean(c.Exclude, "exclude")
	for i := range c.Contexts {
		if entry := &c.Contexts[i]; entry.Dialect != "" {
			if _, err := parser.DialectNamed(entry.Dialect); err != nil {
				errs.Addf(at("contexts", strconv.Itoa(i), "dialect"), "%v", err)
			} else if len(entry.Tags)+len(entry.Exposures) > 0 {
				errs.Addf(at("contexts", strconv.Itoa(i), "dialect"), "a dialect is given by paths alone, since tags and exposures are known only once the SQL is read")
			}
		}
		clean(c.Contexts[i].Paths, "contexts", strconv.Itoa(i), "paths")
	}
	return errs.Err()
}

// checkContexts needs the publication, since policies can add purposes and scenarios.
func (l *loader) checkContexts() error {
	var errs yamlfile.Errors
	check := func(actor *Actor, path ...string) {
		if err := l.Publication.Validate(evaluator.Context{Purpose: actor.Purpose}); err != nil {
			errs.Addf(l.configDoc.Position(append(path, "purpose")...), "%v", err)
		}
		if err := l.Publication.Validate(evaluator.Context{Scenario: actor.Scenario}); err != nil {
			errs.Addf(l.configDoc.Position(append(path, "scenario")...), "%v", err)
		}
	}
	for i, entry := range l.Config.Contexts {
		check(&entry.Actor, "contexts", strconv.Itoa(i))
		if entry.Audience != nil {
			check(entry.Audience, "contexts", strconv.Itoa(i), "audience")
		}
	}
	return errs.Err()
}
