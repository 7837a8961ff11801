package verdict

import (
	"iter"
	"time"

	"github.com/govlint/govlint/internal/policy"
	"github.com/govlint/govlint/internal/source"
	"github.com/govlint/govlint/parser"
	"github.com/govlint/govlint/resolve"
)

// Options is what a publication is compiled with, besides its policies.
type Options struct {
	Catalog     *resolve.Catalog
	Collections []Collection
	// CustomTypes are the ids of the catalog's "custom." types.
	CustomTypes []string
	// ID names the publication. The ids of rows derive from it.
	ID string
	// Guess gives a class, and where it came from, to a column that has none. It marks the
	// policies as a fallback: no table is ungoverned, and opaque SQL only warns.
	Guess func(table *resolve.Table, column resolve.Column) (class, why string)
}

// A Publication is a set of policies compiled against a catalog. It never changes.
type Publication struct{}

// ParsePolicies reads the policies in the text of a YAML file. The path is for messages.
func ParsePolicies(path, text string) ([]*Policy, error) { return nil, nil }

// Compile checks policies against each other and the catalog, which must not change afterwards.
func Compile(policies []*Policy, opts Options) (*Publication, error) { return &Publication{}, nil }

// ID returns Options.ID.
func (p *Publication) ID() string { return "" }

// Catalog returns the catalog to resolve SQL with: the one given, and the tables that policies declare.
func (p *Publication) Catalog() *resolve.Catalog { return nil }

// Policies returns the policies in order of name.
func (p *Publication) Policies() []*Policy { return nil }

// Warnings lists selector entries that reach nothing, unknown mask types and new scenarios.
func (p *Publication) Warnings() []*source.Error { return nil }

// Rows yields every row. It compiles the whole catalog, which other calls do not.
func (p *Publication) Rows() iter.Seq[*Row] { return func(func(*Row) bool) {} }

// RowID returns the UUID of a row in this publication.
func (p *Publication) RowID(row *Row) string { return "" }

// ConflictID returns the UUID of a row's conflict group, or "".
func (p *Publication) ConflictID(row *Row) string { return "" }

// Explain finds a row by its id, and says in words what it does. The Citation's Row is nil if there is none.
func (p *Publication) Explain(rowID string) (Citation, Status) { return Citation{}, Status{} }

// Validate reports an unknown purpose or scenario, with the nearest known one. The other
// calls answer NotEnough to an unknown scenario that is well formed.
func (p *Publication) Validate(ctx Context) error { return nil }

// A Citation is a row as it applies to one call.
type Citation struct {
	*Row
	// Decision is the evaluated decision. Row.Decision is the compiled one.
	Decision Decision
	// Causes are the reads that bring the row into a query. A table's own rows have none.
	Causes []Cause
}

// Reason says why the row decides as it does, in at most 2,000 characters.
func (c Citation) Reason() string { return "" }

// Verdict returns what the row alone makes of a query.
func (c Citation) Verdict() Verdict { return Pass }

// A Cause is a read that a row applies to.
type Cause struct {
	// Statement is an index into the statements that were checked.
	Statement int
	// Read is the statement's own read, perhaps of a derived relation.
	Read *resolve.Read
	// Origin is the read of the row's asset that Read implies through derived relations, or nil.
	Origin *resolve.Upstream
	// Met is set when this read satisfies the row's mask.
	Met bool
}

// A Result is the judgement of some statements.
type Result struct {
	Verdict Verdict
	// Scenario is the one that was given, or worked out from Context.Use.
	Scenario string
	// Tables are in order of first appearance.
	Tables []TableResult
	// Unchecked says which rules were passed over for lack of context.
	Unchecked Unchecked
}

// A TableResult holds the rows that take part for one table.
type TableResult struct {
	Table *resolve.Table
	// Citations are in rank order, and include those of columns and of upstream relations.
	Citations []Citation
}

// Unchecked lists the kinds of rule that a call gave too little context for.
type Unchecked struct {
	// Purpose stands for usage, consent and AI rules; Role for access windows; Transfer for transfer rules.
	Purpose, Role, Transfer bool
	// Columns is set when Options.Guess could not see the columns behind a star.
	Columns bool
}

// Check judges statements, which pool their findings. A statement with Problems fails.
func (p *Publication) Check(statements []resolve.Statement, ctx Context) (*Result, error) {
	return &Result{}, nil
}

// A Violation is one thing to tell the author of the SQL.
type Violation struct {
	// Rule is a name such as "mask-required" or "unparsed-sql".
	Rule    string
	Verdict Verdict
	// Statement is an index into the statements that were checked, and Span a place in it.
	Statement int
	Span      parser.Span
	// Ref is the queried table or column. It is zero for SQL that was not understood.
	Ref resolve.Ref
	// Message says what is wrong, Label is a few words for the caret, Why is the policy's
	// side, and Help says what to do.
	Message, Label, Why, Help string
	// Citation is the row at fault, and Cause the read. Either may be nil.
	Citation *Citation
	Cause    *Cause
}

// Violations lists, in order of position, all that keeps the verdict from Pass: one entry for each
// row, statement and column, with the reviews of allowed roles and missing purposes folded.
func (r *Result) Violations() []Violation { return nil }

// A Finding is the answer about one table or column of a query.
type Finding struct {
	Ref resolve.Ref
	// Code is empty when the asset was evaluated, and otherwise says what is not published.
	Code string
	// Decision is that of the first citation, which need not be the strictest.
	Decision  Decision
	Reason    string
	Citations []Citation
	// Conflict holds the evaluated rows of the first conflict that is cited.
	Conflict []Citation
}

// Findings returns the result by asset: each table, followed by its columns that have rows.
func (r *Result) Findings() ([]Finding, Status) { return nil, Status{} }

// An Authorization says whether an asset may be used.
type Authorization struct {
	Status
	// Asset has the catalog's spelling. Scenario is empty if none could be worked out.
	Asset    resolve.Ref
	Scenario string
	Decision Decision
	Reason   string
	// Winner is the row that decides. It is nil when the state is NotEnough.
	Winner       *Row
	Citations    []Citation
	Conflict     []Citation
	Facts        Facts
	Obligations  []Requirement
	Conditions   []Requirement
	Prohibitions []Requirement
	CanProceed   bool
	// Blocked is set when there is something to request access for, and Waivable when an exception can give it.
	Blocked, Waivable bool
}

// A Requirement is an obligation, a condition or a prohibition. The section of
// Row.Policy that Row.Kind names holds its details.
type Requirement struct {
	// Kind is "mask" or "retain" for an obligation; "approval_required", "anonymize_first", "role_restricted",
	// "ai_restriction", "consent_required" or "data_window_required" for a condition; and
	// "prohibited_use", "ai_governance" or "deny_decision" for a prohibition.
	Kind string
	Row  *Row
	// Text states it, and SatisfiedBy says how a condition is met, in at most 512 characters each.
	Text, SatisfiedBy string
	// Role is the role that a condition names, if any.
	Role string
	// Satisfied is set by Authorization.Waive.
	Satisfied bool
	// Consent and Window are the rule that matched the purpose. From and Until are the window's edges.
	Consent     *policy.ConsentRule
	Window      *policy.WindowRule
	From, Until time.Time
}

// Authorize says whether a table or column may be used in a scenario.
func (p *Publication) Authorize(asset resolve.Ref, ctx Context) (*Authorization, error) {
	return &Authorization{}, nil
}

// Waive applies an approved exception. It does nothing unless the answer is Waivable.
func (a *Authorization) Waive() {}

// Facts describe an asset. They decide nothing.
type Facts struct {
	// Classification and Masking are nil when no row gives them.
	Classification *policy.Classification
	Masking        *policy.Masking
	PII            bool
}

// An Inspection lists the compiled rows of an asset, and what is known about it.
type Inspection struct {
	Status
	Asset    resolve.Ref
	Scenario string
	// Description and Type come from the catalog.
	Description, Type string
	Facts             Facts
	// Citations are in rank order and not evaluated. The first gives the effective decision.
	Citations       []Citation
	Conflict        []Citation
	BusinessContext *policy.BusinessContext
}

// Inspect returns the rows in force on an asset, narrowed by ctx.Scenario or ctx.Use if either is given.
func (p *Publication) Inspect(asset resolve.Ref, ctx Context) (*Inspection, error) {
	return &Inspection{}, nil
}

// A Filter narrows Assets. Its zero value takes all.
type Filter struct {
	Database, Schema, Domain, Sensitivity, ComplianceTag string
	PII                                                  *bool
	// After skips the assets up to and including this one.
	After resolve.Ref
}

// An Asset is a table or column that has rows.
type Asset struct {
	Ref       resolve.Ref
	Rows      int
	Scenarios []string
}

// Assets yields the assets that have rows, in force or not, in byte order of their names.
func (p *Publication) Assets(filter Filter) iter.Seq[Asset] { return func(func(Asset) bool) {} }
