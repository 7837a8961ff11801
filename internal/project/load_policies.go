package project

import (
	"slices"
	"strings"
	"sync"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/base/yamlfile"
	"github.com/govlint/govlint/internal/govern/classify"
	"github.com/govlint/govlint/internal/govern/evaluator"
	"github.com/govlint/govlint/internal/govern/policy"
	"github.com/govlint/govlint/internal/govern/templates"
)

// policyFiles are a project's policy files, and their entry in the cache if they have one.
type policyFiles struct {
	files []source.File
	key   string
	entry *policyEntry
	// parse returns the policies of each file.
	parse func() ([][]*evaluator.Policy, error)
}

// startPolicies reads the policies while the catalog loads. Only the disk is known to bear two readers.
func (l *loader) startPolicies() error {
	l.policyFiles = sync.OnceValues(func() (read policyFiles, err error) {
		names, err := l.policyNames()
		if err == nil {
			read.files, err = readAll(l.rules(), names)
		}
		read.parse = sync.OnceValues(func() ([][]*evaluator.Policy, error) { return parsePolicies(read.files) })
		read.key = l.keyPolicies(read.files, false)
		if read.key != "" {
			read.entry = l.fetchPolicies(read.key, read.files)
		}
		return read, err
	})
	if isDisk(l.rules()) && !l.opts.SkipPolicies {
		go l.preparePolicies()
	}
	return nil
}

// preparePolicies does early what loadPolicies and the first judgement would wait for. They get the same results, errors too.
func (l *loader) preparePolicies() {
	read, _ := l.policyFiles()
	if read.entry == nil {
		_, _ = read.parse()
	}
	if l.opts.DefaultPolicy {
		classify.Prepare()
	}
}

func (l *loader) loadPolicies() error {
	read, err := l.policyFiles()
	if err != nil {
		return err
	}
	key, entry := read.key, read.entry
	l.PolicyFiles = read.files
	if key == "" {
		key = l.keyPolicies(read.files, l.catalogKey != "")
		entry = l.fetchPolicies(key, read.files)
	}
	fetched := entry != nil
	if !fetched {
		entry = &policyEntry{}
		entry.Files, err = read.parse()
		if err != nil {
			return err
		}
	}
	for i, policies := range entry.Files {
		if len(policies) == 0 { // a file that was cut short must not lift its rules in silence
			l.fault(source.Position{Path: read.files[i].Path}, "the file has no policy; restore it, or remove it")
		}
	}
	policies := slices.Concat(entry.Files...)
	opts := l.compileOptions()
	if l.opts.DefaultPolicy {
		builtIn, err := templates.Default(l.CustomTypes)
		if err != nil {
			return err
		}
		if len(policies) == 0 {
			return l.useDefaultPolicy(builtIn)
		}
		opts.StandIn = builtIn[0]
		opts.StandIn.Masking().Rewrite = nil // no SQL is rewritten for a rule that the project has not chosen
	}
	opts.Verified = l.focus != nil || entry.Catalog != "" && entry.Catalog == l.catalogKey
	l.Publication, err = evaluator.Compile(policies, opts)
	if err != nil {
		return err
	}
	if !opts.Verified {
		entry.Catalog = ""
		entry.Warnings = l.Publication.Warnings()
		entry.Faults = l.Publication.Misspellings(true)
		entry.GateFaults = append(l.Publication.Misspellings(false), withoutRules(policies)...)
		if l.Publication.Catalog() == l.Catalog {
			entry.Catalog = l.catalogKey
		}
		if key != "" && (!fetched || entry.Catalog != "") {
			l.storePolicies(key, entry)
		}
	}
	l.Warnings = append(l.Warnings, entry.Warnings...)
	l.faults = append(l.faults, entry.Faults...)
	l.gateFaults = entry.GateFaults
	return nil
}

func (l *loader) useDefaultPolicy(policies []*evaluator.Policy) (err error) {
	opts := l.compileOptions()
	l.DefaultPolicy = true
	opts.Fallback = true
	l.Publication, err = evaluator.Compile(policies, opts)
	return err
}

// withoutRules finds the policies that say nothing, as one that was cut short after its selector does.
func withoutRules(policies []*evaluator.Policy) []*source.Error {
	var faults []*source.Error
	for _, p := range policies {
		if p.Native() && len(p.Tests) == 0 && !p.HasRules() {
			faults = append(faults, source.Errorf(p.Position("spec"), "policy %s has no rules, so it protects nothing; restore them, or remove it", p.Name()))
		}
	}
	return faults
}

// parsePolicies returns the policies of each file.
func parsePolicies(files []source.File) ([][]*evaluator.Policy, error) {
	all := make([][]*evaluator.Policy, len(files))
	var errs yamlfile.Errors
	for i, file := range files {
		var err error
		all[i], err = policy.Parse(file)
		errs.Add(err)
	}
	return all, errs.Err()
}

func (p *Project) compileOptions() evaluator.Options {
	opts := evaluator.Options{Catalog: p.wholeCatalog(), Collections: p.Collections, Dialect: new(p.Dialect), CustomTraits: map[string]classify.Traits{}}
	for _, t := range p.CustomTypes {
		opts.CustomTypes = append(opts.CustomTypes, t.ID)
		traits := classify.Traits{Sensitivity: t.Sensitivity, Personal: t.IsPII}
		if t.IsPII && t.Sensitivity == "" {
			traits = classify.TraitsOf("pii")
		}
		opts.CustomTraits[strings.ToLower(t.ID)] = traits
	}
	return opts
}
