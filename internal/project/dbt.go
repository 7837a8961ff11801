package project

import (
	"cmp"
	"encoding/json"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/frontend/dbt"
	"github.com/govlint/govlint/internal/frontend/dbt/reader"
	"github.com/govlint/govlint/internal/govern/catalogfile"
	"github.com/govlint/govlint/internal/govern/classify"
	"github.com/govlint/govlint/internal/govern/evaluator"
)

const notSensitive = "not_sensitive"

// DBTConfig is the dbt key of govlint.yaml.
type DBTConfig struct {
	Target   string          `json:"target,omitempty" doc:"The value of target.name; by default every branch on it is checked."`
	Vars     json.RawMessage `json:"vars,omitempty" doc:"Variables, as dbt's --vars gives them."`
	Env      []string        `json:"env,omitempty" doc:"The environment variables that env_var may read."`
	Manifest string          `json:"manifest,omitempty" doc:"A manifest to use in place of target/manifest.json."`
	Folders  []string        `json:"folders,omitempty" doc:"The folders outside the project that dbt_project.yml may name."`
	Marks    []dbt.Mark      `json:"marks,omitempty" doc:"Your own ways of marking columns."`
}

// DBTOptions override the dbt key of govlint.yaml.
type DBTOptions struct {
	Target, Vars string
	// Manifest is a path on the disk.
	Manifest string
}

// readDBT reads a dbt project, if there is one. It comes before the catalog, whose DDL is in the adapter's dialect.
func (l *loader) readDBT() (err error) {
	opts := reader.Options{Folders: l.Config.DBT.Folders}
	if given := l.opts.DBT.Manifest; given != "" {
		opts.ManifestFS = Dir(".")
		opts.Manifest = filepath.ToSlash(given)
	} else if given := l.Config.DBT.Manifest; given != "" {
		opts.Manifest = path.Clean(given)
	}
	if opts.Manifest == "" && !reader.Present(l.fsys) {
		return nil
	}
	for i, mark := range l.Config.DBT.Marks {
		if mark.Meta+mark.Tag+mark.PolicyTag == "" {
			return source.Errorf(l.configDoc.Position("dbt", "marks", strconv.Itoa(i)), "a mark needs meta, tag or policy_tag")
		}
	}
	l.dbtFiles, err = reader.Read(l.fsys, opts)
	if err == nil {
		l.adapter = l.dbtFiles.Adapter
	}
	return err
}

// loadDBT adds the models, with their lineage and marks, to the catalog.
func (l *loader) loadDBT() (err error) {
	if l.dbtFiles == nil {
		return nil
	}
	config := l.Config.DBT
	opts := dbt.Options{
		Dialect: cmp.Or(l.opts.Dialect, l.Config.Dialect), Target: cmp.Or(l.opts.DBT.Target, config.Target),
		Database: cmp.Or(l.opts.Database, l.Config.DefaultDatabase), Schema: cmp.Or(l.opts.Schema, l.Config.DefaultSchema),
		Vars: []string{string(config.Vars), l.opts.DBT.Vars}, Env: map[string]string{}, Marks: config.Marks, Catalog: l.Catalog,
		NotSensitive:   notSensitive,
		SkipCrossCheck: l.opts.SkipCrossCheck,
	}
	if !l.DialectAssumed {
		opts.Fallback = l.Dialect.String()
	}
	for _, name := range config.Env {
		if value, ok := os.LookupEnv(name); ok {
			opts.Env[name] = value
		} else {
			opts.Unset = append(opts.Unset, name)
		}
	}
	l.DBT, err = dbt.Analyse(l.dbtFiles, opts)
	if err != nil {
		return err
	}
	l.Dialect = l.DBT.Dialect
	l.DialectAssumed = l.DBT.DialectFrom == ""
	l.catalogKey = ""
	l.Warnings = append(l.Warnings, l.DBT.Warnings...)
	for i, mark := range l.Config.DBT.Marks {
		if classify.Meant(mark.Class) != "" {
			l.doubtful = append(l.doubtful, catalogfile.Class{Name: mark.Class, At: l.configDoc.Position("dbt", "marks", strconv.Itoa(i), "class")})
		}
	}
	policies := l.peekAtPolicies()
	publishing := dbt.Publishing{Accepted: acceptedMasks(policies), Class: personalClass, NotSensitive: notSensitive, Scans: evaluator.HasProvableRule(policies)}
	for _, t := range l.DBT.Tables(publishing) {
		l.Catalog.Add(t)
	}
	return nil
}

// peekAtPolicies returns the policies that parse. Their mistakes are reported when they are loaded.
func (l *loader) peekAtPolicies() []*evaluator.Policy {
	read, _ := l.policyFiles()
	policies, _ := parsePolicies(read.files)
	return slices.Concat(policies...)
}

// acceptedMasks lists what the policies accept as masks.
func acceptedMasks(policies []*evaluator.Policy) (names []string) {
	for _, p := range policies {
		if mask := p.Masking(); mask != nil {
			for _, name := range mask.SatisfiedBy {
				names = append(names, strings.ToLower(name))
			}
		}
	}
	return names
}

// personalClass narrows a mark that says only "personal data" by the column's name.
func personalClass(table, column string) string {
	if class := classify.ByName(table, column); strings.HasPrefix(class, "pii.") {
		return class
	}
	return "pii"
}
