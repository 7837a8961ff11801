package project

import (
	"cmp"
	"slices"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/govlint/govlint/internal/govern/evaluator"
	"github.com/govlint/govlint/internal/govern/rule"
)

// Config is govlint.yaml. Every key is optional, and paths are relative to the project.
type Config struct {
	Dialect         string            `json:"dialect,omitempty" doc:"Default: dbt's adapter, else the catalog's connector, else a guess from the SQL."`
	Catalog         []string          `json:"catalog,omitempty" scalar:"true" doc:"YAML and DDL files, folders or globs, with ! before one to leave out; default catalog.yaml."`
	Policies        []string          `json:"policies,omitempty" scalar:"true" doc:"Policy files, folders or globs; default policies."`
	DefaultDatabase string            `json:"default_database,omitempty" doc:"Completes table names."`
	DefaultSchema   string            `json:"default_schema,omitempty" doc:"Completes table names."`
	Exclude         []string          `json:"exclude,omitempty" doc:"Globs of files that are not checked."`
	FailOn          string            `json:"fail_on,omitempty" enum:"warn,fail" doc:"The least severity that makes check exit 1; default fail."`
	Rules           map[string]string `json:"rules,omitempty" enum:"fail,warn,note,off" doc:"The severity of each rule."`
	Suppressible    []rule.ID         `json:"suppressible,omitempty" doc:"Rules whose failures a comment may silence."`
	Contexts        []ContextRule     `json:"contexts,omitempty" doc:"Who runs which SQL, and why. Later entries win, key by key."`
	Audit           AuditConfig       `json:"audit,omitzero" doc:"What a query history does not say."`
	DBT             DBTConfig         `json:"dbt,omitzero" doc:"How a dbt project is read."`
}

// A ContextRule gives a context to the files or dbt nodes that it selects. With several
// kinds of selector, a node must match each; with none, every file does.
type ContextRule struct {
	Paths     []string `json:"paths,omitempty" doc:"Globs or folders."`
	Tags      []string `json:"tags,omitempty" doc:"dbt tags."`
	Exposures []string `json:"exposures,omitempty" doc:"Names of dbt exposures."`
	Dialect   string   `json:"dialect,omitempty" doc:"The dialect of the SQL in those paths."`
	Actor
	Audience *Actor `json:"audience,omitempty" doc:"Who reads a dbt model."`
}

// An Actor is who runs or reads SQL, and why.
type Actor struct {
	Role                    string `json:"role,omitempty" max:"64" doc:"The role."`
	Purpose                 string `json:"purpose,omitempty" doc:"A purpose key, such as analytics.reporting."`
	Scenario                string `json:"scenario,omitempty" doc:"A scenario key, such as ai.training."`
	Operation               string `json:"operation,omitempty" doc:"A transfer's operation, such as export."`
	DestinationSystem       string `json:"destination_system,omitempty" doc:"The system that receives the data."`
	DestinationJurisdiction string `json:"destination_jurisdiction,omitempty" doc:"Where the data lands."`
	ConsumerJurisdiction    string `json:"consumer_jurisdiction,omitempty" doc:"Where it is read from."`
}

// Fill returns ctx with the keys that it lacks taken from a.
func (a Actor) Fill(ctx evaluator.Context) evaluator.Context {
	ctx.Role = cmp.Or(ctx.Role, a.Role)
	ctx.Purpose = cmp.Or(ctx.Purpose, a.Purpose)
	ctx.Scenario = cmp.Or(ctx.Scenario, a.Scenario)
	ctx.Operation = cmp.Or(ctx.Operation, a.Operation)
	ctx.DestinationSystem = cmp.Or(ctx.DestinationSystem, a.DestinationSystem)
	ctx.DestinationJurisdiction = cmp.Or(ctx.DestinationJurisdiction, a.DestinationJurisdiction)
	ctx.ConsumerJurisdiction = cmp.Or(ctx.ConsumerJurisdiction, a.ConsumerJurisdiction)
	return ctx
}

// A Place is a file or a dbt node. Path is relative to the project, with slashes.
type Place struct {
	Path            string
	Tags, Exposures []string
}

// Context returns who runs the SQL at a place: flags, with the keys that it lacks taken from the contexts.
func (c *Config) Context(place Place, flags evaluator.Context) evaluator.Context {
	for _, rule := range slices.Backward(c.Contexts) {
		if rule.selects(place) {
			flags = rule.Fill(flags)
		}
	}
	return flags
}

// Audience returns who reads the dbt model at a place, and whether any context names an audience for it.
func (c *Config) Audience(place Place, flags evaluator.Context) (evaluator.Context, bool) {
	found := false
	for _, rule := range slices.Backward(c.Contexts) {
		if rule.Audience != nil && rule.selects(place) {
			flags = rule.Audience.Fill(flags)
			found = true
		}
	}
	return flags, found
}

// dialectFor returns the dialect that the contexts give a file or a folder, or "".
func (c *Config) dialectFor(path string) string {
	for _, rule := range slices.Backward(c.Contexts) {
		if rule.Dialect != "" && rule.selects(Place{Path: path}) {
			return rule.Dialect
		}
	}
	return ""
}

// Excluded reports whether a path, relative to the project and with slashes, is left out of checks.
func (c *Config) Excluded(path string) bool { return matchAny(c.Exclude, path) }

func (r *ContextRule) selects(place Place) bool {
	return (len(r.Paths) == 0 || matchAny(r.Paths, place.Path)) && meets(r.Tags, place.Tags) && meets(r.Exposures, place.Exposures)
}

func meets(wanted, have []string) bool {
	return len(wanted) == 0 || slices.ContainsFunc(wanted, func(w string) bool { return slices.Contains(have, w) })
}

// matchAny reports whether a pattern matches path or a folder above it.
func matchAny(patterns []string, path string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		return pattern == "." || doublestar.MatchUnvalidated(pattern, path) || doublestar.MatchUnvalidated(pattern+"/**", path)
	})
}
