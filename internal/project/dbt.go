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
	"github.com/govlint/govlint/internal/frontend/sqlfile"
	"github.com/govlint/govlint/internal/govern/catalogfile"
	"github.com/govlint/govlint/internal/govern/classify"
	"github.com/govlint/govlint/internal/govern/evaluator"
)

const notSensitive = "not_sensitive"

// DBTConfig is the dbt key of govlint.yaml.
type DBTConfig struct {
	Target   string          `json:"target,omitempty" doc:"The value of target.name; by default every branch on it is checked."`
	Vars     json.RawMessage `json:"vars,omitempty" doc:"Variables, as dbt's --vars gives them. They are also those of Dataform and SQLMesh."`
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

// readDBT finds the projects of dbt, Dataform and SQLMesh, and reads the one at the root, if there is one.
// It comes before the catalog, whose DDL is in that project's dialect.
func (l *loader) readDBT() (err error) {
	for i, mark := range l.Config.DBT.Marks {
		if mark.Meta+mark.Tag+mark.PolicyTag == "" {
			return source.Errorf(l.configDoc.Position("dbt", "marks", strconv.Itoa(i)), "a mark needs meta, tag or policy_tag")
		}
	}
	if f := l.scriptFocus; f != nil {
		l.survey = &survey{sqlFiles: f.index.SQLFiles, hosts: f.index.Hosts}
		return nil
	}
	l.survey = surveyFolder(l.fsys, ".", maxFolderDepth, func(name string) bool {
		return l.Config.Excluded(name) || !sqlfile.IsSQL(name) && l.opts.Repository.passesOver(name)
	})
	l.packageFiles = &reader.SharedFiles{}
	opts := reader.Options{Folders: l.Config.DBT.Folders, Shared: l.packageFiles, Only: l.focus.models().Selection(".")}
	if given := l.opts.DBT.Manifest; given != "" {
		opts.ManifestFS = Dir(".")
		opts.Manifest = filepath.ToSlash(given)
	} else if given := l.Config.DBT.Manifest; given != "" {
		opts.Manifest = path.Clean(given)
	}
	switch builds := l.survey.builds; {
	case opts.Manifest != "" || reader.Present(l.fsys, "."):
		l.dbtFiles, err = reader.Read(l.fsys, opts)
	case len(builds) > 0 && builds[0].dir == ".":
		l.dbtFiles, err = l.readBuild(builds[0])
	}
	if l.dbtFiles == nil && len(l.survey.builds) == 0 {
		l.startScriptIndex()
	}
	if l.dbtFiles != nil {
		l.adapter = l.dbtFiles.Adapter
		l.Tool = l.dbtFiles.Tool
	}
	return err
}

func (l *loader) vars() []string { return []string{string(l.Config.DBT.Vars), l.opts.DBT.Vars} }

// analyse builds the graph of one project.
func (l *loader) analyse(files *reader.Project) (*dbt.Graph, error) {
	config := l.Config.DBT
	opts := dbt.Options{
		Dialect:        cmp.Or(l.opts.Dialect, l.Config.dialectFor(files.Packages[0].Dir)),
		Target:         cmp.Or(l.opts.DBT.Target, config.Target),
		Vars:           l.vars(),
		Env:            map[string]string{},
		Marks:          config.Marks,
		Catalog:        l.Catalog,
		NotSensitive:   notSensitive,
		SkipCrossCheck: l.opts.SkipCrossCheck,
		Focus:          l.focus.models(),
	}
	// The config's names are those of the project beside it. One further down has a target of its own, and perhaps another warehouse.
	beside := files == l.dbtFiles
	if beside {
		opts.Database = cmp.Or(l.opts.Database, l.Config.DefaultDatabase)
		opts.Schema = cmp.Or(l.opts.Schema, l.Config.DefaultSchema)
	}
	if beside && files.Tool == reader.DBT || files.Adapter == "" {
		opts.Dialect = cmp.Or(opts.Dialect, l.Config.Dialect)
	}
	if !l.DialectAssumed {
		opts.Fallback = l.Dialect.String()
	}
	if l.indexing != nil {
		l.indexing.env = append(l.indexing.env, config.Env...)
	}
	for _, name := range config.Env {
		if value, ok := os.LookupEnv(name); ok {
			opts.Env[name] = value
		} else {
			opts.Unset = append(opts.Unset, name)
		}
	}
	return dbt.Analyse(files, opts)
}

// loadDBT adds the models, with their lineage and marks, to the catalog.
func (l *loader) loadDBT() error {
	defer l.startGuessing()
	judged, foreign := l.analyseInner()
	if l.dbtFiles != nil {
		root, err := l.analyse(l.dbtFiles)
		if err != nil {
			return err
		}
		judged = slices.Insert(judged, 0, root)
	}
	upstream := l.analyseUpstream(judged, foreign)
	if len(judged)+len(upstream) == 0 {
		return nil
	}
	policies := l.peekAtPolicies()
	// With no policy, nothing selects a model by its schema, and no catalog need list the other tables of its name.
	l.DBT = dbt.Join(judged, upstream, l.opts.DefaultPolicy && !l.opts.WritesNames && len(policies) == 0 && l.hasPlainSQL())
	switch {
	case l.Tool == reader.DBT || l.Tool != "" && l.DialectAssumed:
		l.Dialect = l.DBT.Dialect
		l.DialectAssumed = l.DBT.DialectFrom == ""
	case l.DialectAssumed: // SQL beside the models is likely to be for their warehouse
		l.Dialect = l.DBT.Dialect
	}
	l.catalogKey = ""
	for _, t := range l.borrowed {
		l.Catalog.Add(t)
	}
	l.Warnings = append(l.Warnings, l.DBT.Warnings...)
	for i, mark := range l.Config.DBT.Marks {
		if classify.Meant(mark.Class) != "" {
			l.doubtful = append(l.doubtful, catalogfile.Class{Name: mark.Class, At: l.configDoc.Position("dbt", "marks", strconv.Itoa(i), "class")})
		}
	}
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
