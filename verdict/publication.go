package verdict

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/govern/evaluator"
	"github.com/govlint/govlint/internal/govern/policy"
	"github.com/govlint/govlint/internal/govern/templates"
	"github.com/govlint/govlint/internal/sql/resolver"
	"github.com/govlint/govlint/parser"
	"github.com/govlint/govlint/resolve"
)

// A Policy is one document of a policy file. Only ParsePolicies makes one.
type Policy struct{ parsed *policy.Policy }

// Name returns the policy's metadata.name.
func (p Policy) Name() string {
	if p.parsed == nil {
		return ""
	}
	return p.parsed.Name()
}

// ParsePolicies reads the policies in the text of a YAML file. The path is for messages.
func ParsePolicies(path, text string) ([]Policy, error) {
	parsed, err := policy.Parse(source.File{Path: path, Text: text})
	var policies []Policy
	for _, p := range parsed {
		policies = append(policies, Policy{p})
	}
	return policies, err
}

// Options is what a publication is compiled with, besides its policies.
type Options struct {
	// Catalog may be nil. It must not change afterwards.
	Catalog *resolve.Catalog
	// Collections maps the ids that policies select to the names of tables.
	Collections map[string][]string
	// CustomTypes are the ids of the catalog's "custom." classes.
	CustomTypes []string
}

// A Publication is a set of policies compiled against a catalog. It never changes.
type Publication struct{ compiled *evaluator.Publication }

var errNotCompiled = errors.New("the publication was not made by verdict.Compile")

// Compile checks policies against each other and the catalog. A selector that looks misspelt is an error.
//
// A column that has no class, and that no policy guards, gets a warning if its name suggests that it is sensitive.
func Compile(policies []Policy, opts Options) (*Publication, error) {
	parsed := make([]*policy.Policy, len(policies))
	for i, p := range policies {
		if p.parsed == nil {
			return nil, fmt.Errorf("policy %d was not made by verdict.ParsePolicies", i)
		}
		parsed[i] = p.parsed
	}
	builtIn, err := templates.Default(nil)
	if err != nil {
		return nil, err
	}
	with := evaluator.Options{Catalog: (*resolver.Catalog)(opts.Catalog), CustomTypes: opts.CustomTypes, StandIn: builtIn[0]}
	for _, id := range slices.Sorted(maps.Keys(opts.Collections)) {
		with.Collections = append(with.Collections, evaluator.Collection{ID: id, Members: slices.Clone(opts.Collections[id])})
	}
	compiled, err := evaluator.Compile(parsed, with)
	if err != nil {
		return nil, err
	}
	var misspelt []error
	for _, fault := range slices.Concat(compiled.Misspellings(true), compiled.Misspellings(false)) {
		misspelt = append(misspelt, fault)
	}
	if len(misspelt) > 0 {
		return nil, errors.Join(misspelt...)
	}
	return &Publication{compiled}, nil
}

func (p *Publication) isZero() bool { return p == nil || p.compiled == nil }

// Catalog returns the catalog to resolve SQL with: the one given, and the tables that policies declare.
func (p *Publication) Catalog() *resolve.Catalog {
	if p.isZero() {
		return nil
	}
	return (*resolve.Catalog)(p.compiled.Catalog())
}

// Warnings lists selector entries that reach nothing, unknown mask types and new scenarios.
func (p *Publication) Warnings() []error {
	if p.isZero() {
		return nil
	}
	var all []error
	for _, warning := range p.compiled.Warnings() {
		all = append(all, warning)
	}
	return all
}

// A Result is the judgement of some statements.
type Result struct {
	Verdict Verdict
	// Violations are all that keeps the verdict from Pass, in order of position.
	Violations []Violation
}

// A Violation is one thing to tell the author of the SQL.
type Violation struct {
	// Rule is a name such as "mask-required" or "unparsed-sql".
	Rule    string
	Verdict Verdict
	// Statement is an index into the statements that were checked, and Span a place in their text.
	Statement int
	Span      parser.Span
	// Ref is the queried table or column. It is zero for SQL that was not understood.
	Ref resolve.Ref
	// Policy and Decision are those of the rule at fault, if there is one.
	Policy   string
	Decision Decision
	// Message says what is wrong, Why gives the policy's side, and Help says what to do.
	Message, Why, Help string
}

// Check judges statements, which pool their findings. A statement with Problems fails.
// Those that were resolved with a catalog other than the publication's are resolved again with it.
func (p *Publication) Check(statements []resolve.Statement, ctx Context) (*Result, error) {
	if p.isZero() {
		return nil, errNotCompiled
	}
	resolved, err := p.unseal(statements)
	if err != nil {
		return nil, err
	}
	judged, err := p.compiled.Check(resolved, evaluator.Context(ctx))
	if err != nil {
		return nil, err
	}
	result := &Result{Verdict: verdictOf(judged.Verdict)}
	for _, v := range judged.Violations() {
		violation := Violation{
			Rule:      string(v.Rule),
			Verdict:   verdictOf(v.Verdict),
			Statement: v.Statement,
			Span:      v.Span,
			Ref:       resolve.Ref(v.Ref),
			Message:   v.Message,
			Why:       v.Why,
			Help:      v.Help,
		}
		if v.Citation != nil {
			violation.Policy = v.Citation.Policy.Name()
			violation.Decision = Decision(v.Citation.Decision)
		}
		result.Violations = append(result.Violations, violation)
	}
	return result, nil
}

// unseal returns all that is known of each statement, in terms of the publication's catalog.
func (p *Publication) unseal(statements []resolve.Statement) ([]resolver.Statement, error) {
	resolved := make([]resolver.Statement, len(statements))
	scripts := map[*resolver.Script][]resolver.Statement{}
	for i := range statements {
		script, index := resolver.Unseal(&statements[i])
		if script == nil {
			return nil, fmt.Errorf("statement %d was not made by resolve.Statements", i)
		}
		if scripts[script] == nil {
			scripts[script] = p.resolve(script)
		}
		resolved[i] = scripts[script][index]
	}
	return resolved, nil
}

// resolve returns a script's statements with the publication's tables. Those of another catalog may lack their classes.
func (p *Publication) resolve(script *resolver.Script) []resolver.Statement {
	opts := script.Options
	if opts.Catalog == p.compiled.Catalog() {
		return script.Resolved
	}
	opts.Catalog = p.compiled.Catalog()
	return resolver.Statements(script.Parsed, opts)
}

// An Authorization says whether a table or column may be used.
type Authorization struct {
	// Decision is the strictest that a rule gives, or zero if the policies say too little. Only Allow lets the use go ahead as it is.
	Decision Decision
	Reason   string
	// NextActions tell the caller what to do.
	NextActions []string
}

// Authorize asks about a table or column under the scenario that ctx gives or implies.
func (p *Publication) Authorize(asset resolve.Ref, ctx Context) (*Authorization, error) {
	if p.isZero() {
		return nil, errNotCompiled
	}
	a, err := p.compiled.Authorize(resolver.Ref(asset), evaluator.Context(ctx))
	if err != nil {
		return nil, err
	}
	if a.State == evaluator.NotEnough {
		return &Authorization{Reason: a.Message, NextActions: a.NextActions}, nil
	}
	return &Authorization{Decision(a.Decision), a.Reason, a.NextActions}, nil
}
