// Package policy reads policy files, and breaks each policy into instructions.
package policy

import (
	"cmp"
	"encoding/json"
	"time"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/base/yamlfile"
)

// The values of apiVersion.
const (
	Native = "govlint/v1"
	Vendor = "metatate.io/v1"
)

// The enforcement modes.
const (
	Enforce  = "enforce"
	Monitor  = "monitor"
	Advisory = "advisory"
)

// ByWarehouse is the value of appliedBy that meets a mask or a row filter.
const ByWarehouse = "warehouse"

// A Policy is one document of a policy file. It must not change once it is compiled.
type Policy struct {
	APIVersion string     `json:"apiVersion" required:"true" enum:"govlint/v1,metatate.io/v1" doc:"The version of the policy format."`
	Kind       string     `json:"kind" required:"true" enum:"DataPolicy" doc:"Always DataPolicy."`
	Metadata   Metadata   `json:"metadata" required:"true" doc:"The policy's name and owners."`
	Spec       Spec       `json:"spec" required:"true" doc:"What the policy selects, and its rules."`
	Extensions Extensions `json:"extensions,omitzero" open:"true" doc:"Display name and scenario moves. Other keys are ignored."`
	Tests      []Test     `json:"tests,omitempty" doc:"Queries that govlint policy test runs."`

	// File holds the policy, and perhaps others.
	File source.File `json:"-"`

	documents func() []yamlfile.Document
	document  int
}

// Metadata names and describes a policy.
type Metadata struct {
	Name            string           `json:"name" required:"true" max:"64" doc:"Unique in the project."`
	Version         string           `json:"version,omitempty" doc:"For people; shown in findings."`
	Description     string           `json:"description,omitempty" doc:"For people."`
	Tags            []string         `json:"tags,omitempty" doc:"For people. They select nothing."`
	SourceType      string           `json:"sourceType,omitempty" doc:"A label for where the data comes from."`
	BusinessContext *BusinessContext `json:"businessContext,omitempty" doc:"Who answers for the data."`
}

// BusinessContext says who answers for the data.
type BusinessContext struct {
	Domain  string `json:"domain,omitempty" max:"255" doc:"The business area."`
	Owner   string `json:"owner,omitempty" max:"255" doc:"The owning team."`
	Steward string `json:"steward,omitempty" max:"255" doc:"Whom to ask; shown in findings."`
	Purpose string `json:"purpose,omitempty" max:"2000" doc:"What the data is kept for."`
}

// Spec holds a policy's targets and rules.
type Spec struct {
	EnforcementMode     string          `json:"enforcementMode,omitempty" enum:"enforce,monitor,advisory" doc:"Outside enforce (the default), SQL that breaks the policy only warns."`
	Priority            *int            `json:"priority,omitempty" min:"0" max:"1000" doc:"Orders citations; default 500."`
	Selector            Selector        `json:"selector" required:"true" doc:"The tables and columns that the policy is about."`
	Classification      *Classification `json:"classification,omitempty" doc:"How sensitive the data is. It restricts nothing."`
	AccessControl       *AccessControl  `json:"accessControl,omitempty" doc:"Roles and masks."`
	RowFilter           *RowFilter      `json:"rowFilter,omitempty" doc:"Roles that may see only some rows."`
	Usage               *Usage          `json:"usage,omitempty" doc:"Permitted and prohibited purposes."`
	AIGovernance        *AI             `json:"aiGovernance,omitempty" doc:"Training and inference."`
	Retention           *Retention      `json:"retention,omitempty" doc:"How long the data is kept."`
	Compliance          *Compliance     `json:"compliance,omitempty" doc:"Regulations that apply."`
	TransferGovernance  *Transfer       `json:"transferGovernance,omitempty" doc:"Where the data may be sent."`
	ConsentRequirements *Consent        `json:"consentRequirements,omitempty" doc:"Purposes that need consent."`
	AccessWindows       *Windows        `json:"accessWindows,omitempty" doc:"How far back a role may read."`
	Validity            Validity        `json:"validity,omitzero" doc:"When the policy is in force."`
}

// A Selector chooses tables and columns.
type Selector struct {
	Databases     []string `json:"databases,omitempty" doc:"Only in these databases."`
	Schemas       []string `json:"schemas,omitempty" doc:"Only in these schemas."`
	Tables        []string `json:"tables,omitempty" doc:"table, schema.table or database.schema.table."`
	Columns       []string `json:"columns,omitempty" doc:"database.schema.table.column; leading parts may be left out."`
	Collections   []string `json:"collections,omitempty" doc:"Ids of the catalog's collections."`
	TaxonomyTypes []string `json:"taxonomyTypes,omitempty" doc:"Column classes, such as pii.contact."`
	Tags          []string `json:"tags,omitempty" max:"200" doc:"Selects by tag when no table, column, collection or type is listed."`
}

// Classification describes data without restricting it.
type Classification struct {
	Sensitivity string `json:"sensitivity" required:"true" enum:"public,internal,confidential,restricted" doc:"The level."`
	Category    string `json:"category" required:"true" max:"255" doc:"Such as pii or financial."`
	Subcategory string `json:"subcategory,omitempty" max:"255" doc:"A finer label."`
}

// AccessControl holds role rules and a mask.
type AccessControl struct {
	AllowedRoles      []string `json:"allowedRoles,omitzero" max:"200" doc:"Only these roles may read."`
	DeniedRoles       []string `json:"deniedRoles,omitempty" max:"200" doc:"These roles may not read. PUBLIC is anyone without an allowed role."`
	WriteRoles        []string `json:"writeRoles,omitempty" max:"200" doc:"Only these roles may insert, update and delete rows. An agent needs it to write at all."`
	ReadOnlyFunctions []string `json:"readOnlyFunctions,omitempty" doc:"The warehouse's own functions that change nothing and read only their arguments. Agents may call them in any query."`
	Masking           *Masking `json:"masking,omitempty" doc:"A mask on each selected column."`
}

// Masking says how a column must be hidden.
type Masking struct {
	Type        string          `json:"type" required:"true" max:"128" doc:"partial, full, redact, tokenize, hash or custom.NAME."`
	ExemptRoles []string        `json:"exemptRoles,omitempty" max:"255" doc:"Roles that see the raw value."`
	Config      json.RawMessage `json:"config,omitempty" doc:"Passed on to whatever applies the mask."`
	AppliedBy   string          `json:"appliedBy,omitempty" enum:"query,warehouse" doc:"Who applies the mask: the query (the default), or the warehouse, which meets it."`
	SatisfiedBy []string        `json:"satisfiedBy,omitempty" doc:"Functions and dbt macros that count as the mask."`
	AllowIn     []string        `json:"allowIn,omitempty" enum:"join,filter,group,order,count" doc:"Uses of the raw value that are accepted."`
	Rewrite     Rewrite         `json:"rewrite,omitempty" scalar:"default" doc:"What govlint fix writes, with {} for the column; or one per dialect."`
}

// A Rewrite maps dialect names, and "default", to SQL with {} in place of the column.
type Rewrite map[string]string

// For returns the rewrite for a dialect, or "".
func (r Rewrite) For(dialect string) string {
	if sql, ok := r[dialect]; ok {
		return sql
	}
	return r["default"]
}

// A RowFilter limits the rows that roles see.
type RowFilter struct {
	Description string       `json:"description,omitempty" doc:"For people."`
	AppliedBy   string       `json:"appliedBy,omitempty" enum:"query,warehouse" doc:"Who applies the filters: the query (the default), or the warehouse, which meets them."`
	Rules       []FilterRule `json:"rules" required:"true" doc:"One filter for each group of roles."`
}

// InWarehouse reports whether the warehouse applies one of the filter's rules.
func (f *RowFilter) InWarehouse(rule *FilterRule) bool {
	return cmp.Or(rule.AppliedBy, f.AppliedBy) == ByWarehouse
}

// A FilterRule is one predicate of a RowFilter.
type FilterRule struct {
	Roles       []string `json:"roles" required:"true" max:"255" doc:"The roles that are filtered."`
	Expression  string   `json:"expression" required:"true" doc:"The SQL predicate."`
	AppliedBy   string   `json:"appliedBy,omitempty" enum:"query,warehouse" doc:"Who applies this filter, if that differs from the others."`
	Description string   `json:"description,omitempty" doc:"For people."`
}

// Usage lists purposes.
type Usage struct {
	PermittedUses  []string `json:"permittedUses,omitempty" doc:"Purpose keys or families. Any other purpose needs review."`
	ProhibitedUses []string `json:"prohibitedUses,omitempty" doc:"Purpose keys or families that are denied."`
}

// AI governs use by models.
type AI struct {
	AllowTraining         *bool    `json:"allowTraining,omitempty" doc:"Whether models may be trained on the data."`
	AllowInference        *bool    `json:"allowInference,omitempty" doc:"Whether the data may be given to a model."`
	RequiresAnonymization *bool    `json:"requiresAnonymization,omitempty" doc:"Whether it must be anonymized first."`
	Restrictions          []string `json:"restrictions,omitempty" max:"512" doc:"Conditions, in words."`
}

// Retention says how long data is kept.
type Retention struct {
	Period  string `json:"period,omitempty" max:"128" doc:"Such as 7 years."`
	Trigger string `json:"trigger,omitempty" max:"128" doc:"When the period starts."`
	Action  string `json:"action,omitempty" max:"128" doc:"Such as archive or delete."`
}

// Compliance lists regulations.
type Compliance struct {
	Regulations []string `json:"regulations,omitempty" max:"200" doc:"Such as GDPR."`
}

// Transfer governs where data goes.
type Transfer struct {
	DefaultEffect string         `json:"defaultEffect,omitempty" enum:"allow,deny,conditional" doc:"When no rule matches; default conditional."`
	Rules         []TransferRule `json:"rules,omitempty" doc:"The first that matches decides."`
}

// A TransferRule matches a transfer when each list that is present holds the transfer's value.
type TransferRule struct {
	Effect                   string   `json:"effect" required:"true" enum:"allow,deny,conditional" doc:"The decision."`
	Operations               []string `json:"operations,omitempty" doc:"Such as export."`
	DestinationSystems       []string `json:"destinationSystems,omitempty" doc:"Receiving systems."`
	DestinationJurisdictions []string `json:"destinationJurisdictions,omitempty" doc:"Where the data lands."`
	ConsumerJurisdictions    []string `json:"consumerJurisdictions,omitempty" doc:"Where it is read from."`
	RequiresApproval         *bool    `json:"requiresApproval,omitempty" doc:"A conditional transfer needs approval."`
	RequiresAnonymization    *bool    `json:"requiresAnonymization,omitempty" doc:"A conditional transfer needs anonymized data."`
	RequiredRole             string   `json:"requiredRole,omitempty" max:"255" doc:"Who approves."`
}

// Consent lists the purposes that need consent.
type Consent struct {
	Rules []ConsentRule `json:"rules" required:"true" doc:"One for each purpose."`
}

// A ConsentRule names the column that records consent to a purpose.
type ConsentRule struct {
	PurposeKey  string `json:"purposeKey" required:"true" doc:"The purpose."`
	BasisColumn string `json:"basisColumn" required:"true" doc:"The column that records consent."`
	Expression  string `json:"expression,omitempty" doc:"The SQL predicate that holds for the rows with consent. Default: basisColumn is true or, if it is a date or a time, not null."`
	Requirement string `json:"requirement,omitempty" max:"512" doc:"The condition, in words."`
}

// Windows limits how far back roles may read.
type Windows struct {
	ActorRoles []string     `json:"actorRoles,omitempty" doc:"The roles that are limited; default all."`
	TimeColumn string       `json:"timeColumn" required:"true" doc:"The column that a query must bound."`
	Rules      []WindowRule `json:"rules" required:"true" doc:"One for each purpose."`
}

// A WindowRule is the window for one purpose.
type WindowRule struct {
	PurposeKey   string `json:"purposeKey" required:"true" doc:"The purpose."`
	Type         string `json:"type" required:"true" enum:"rolling,as_of" doc:"Whether the window ends now or at the caller's as-of time."`
	LookbackDays int    `json:"lookbackDays" required:"true" min:"1" max:"100000" doc:"The window's length."`
}

// Validity is the time in which a policy is in force. A zero time is no limit.
type Validity struct {
	EffectiveFrom  time.Time `json:"effectiveFrom,omitzero" doc:"In force from this instant."`
	EffectiveUntil time.Time `json:"effectiveUntil,omitzero" doc:"In force until just before this instant."`
}

// Extensions holds the two extension keys that govlint reads.
type Extensions struct {
	DisplayName string          `json:"displayName,omitempty" max:"64" doc:"The name in answers; default metadata.name."`
	ScenarioMap map[string]Move `json:"scenarioMap,omitempty" doc:"Moves instructions, by key, to other scenarios."`
}

// A Move files an instruction under another scenario.
type Move struct {
	ScenarioKey string `json:"scenarioKey" required:"true" doc:"The new scenario."`
	Source      string `json:"source,omitempty" doc:"For people."`
}

// A Test is a query and the verdict that it must get.
type Test struct {
	Name     string `json:"name" required:"true" doc:"What the test shows."`
	SQL      string `json:"sql" required:"true" doc:"The query."`
	Dialect  string `json:"dialect,omitempty" doc:"Default: the project's."`
	Role     string `json:"role,omitempty" doc:"Who runs it."`
	Purpose  string `json:"purpose,omitempty" doc:"What for."`
	Scenario string `json:"scenario,omitempty" doc:"The scenario asked."`
	Expect   string `json:"expect" required:"true" enum:"pass,warn,fail" doc:"The verdict."`
}
