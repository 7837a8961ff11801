// Package report holds the result of a check: one value that every format renders.
package report

import (
	"github.com/govlint/govlint/internal/govern/policy"
	"github.com/govlint/govlint/internal/govern/rule"
	"github.com/govlint/govlint/internal/sql/resolver"
	"github.com/govlint/govlint/parser"
)

// A Severity is the weight of a finding.
type Severity string

// The severities. A note never changes a verdict.
const (
	Note Severity = "note"
	Warn Severity = "warn"
	Fail Severity = "fail"
)

// A Verdict is the worst severity in a file or a run: "pass", "warn" or "fail".
type Verdict string

// Pass is the verdict when there is nothing worse than a note.
const Pass Verdict = "pass"

// A Report is the result of one run.
type Report struct {
	Verdict  Verdict  `json:"verdict"`
	Coverage Coverage `json:"coverage"`
	// Files lists what was checked, clean files too, in order of path.
	Files []File `json:"files"`
	// Notes are about the run as a whole, such as what went unchecked.
	Notes []string `json:"notes,omitempty"`
	// Warnings are about the project's own files, and belong on standard error.
	Warnings []string `json:"warnings,omitempty"`
	// Failed is set when a finding is at or above the severity that fails the run.
	Failed bool `json:"failed"`
	// Suppressed and Baselined count the findings that waivers and the baseline took out.
	Suppressed int `json:"suppressed"`
	Baselined  int `json:"baselined"`
	// Stale lists the baseline's entries that no finding needs any more.
	Stale []string `json:"stale_baseline,omitempty"`
	// Diff is set when the run compares with a git ref. Files then holds only new findings.
	Diff *Diff `json:"diff,omitempty"`
}

// Coverage counts files, or a dbt project's enabled models.
type Coverage struct {
	Total int `json:"total"`
	// Analysed counts those that were understood in full.
	Analysed int `json:"analysed"`
	// Catalog counts the files of DDL that are read as the catalog. They are not in Total.
	Catalog int `json:"catalog,omitempty"`
	// Unread counts the other files that look as if they hold SQL, and are of a kind that is not read.
	Unread int `json:"unread,omitempty"`
}

// A File is a SQL file or a dbt model.
type File struct {
	Path string `json:"path"`
	// Node is a dbt model's unique_id.
	Node     string    `json:"node,omitempty"`
	Verdict  Verdict   `json:"verdict"`
	Findings []Finding `json:"findings"`
	// Columns lists every column that is read, when that is asked for.
	Columns []Column `json:"columns,omitempty"`
	// Aside is set on a part of a dbt project that is not a model, and so is not counted in the coverage.
	Aside bool `json:"-"`
	// Unanalysed is set when some of the file was not understood.
	Unanalysed bool `json:"-"`
	// Inputs are the other files whose change can alter the findings: upstream models, macros, YAML.
	Inputs []string `json:"-"`
	// Followers are filled while a baseline or a git ref is compared with.
	Followers []Follower `json:"-"`
	// Waivers come from the file's comments and a model's meta.
	Waivers []Waiver `json:"-"`
	// Waived is filled when Columns are asked for.
	Waived []Waived `json:"-"`
	// Folded is the gravest severity among findings that were left out, since another file has the same.
	Folded Severity `json:"-"`
	// Size is the length of the SQL in bytes, where it is known.
	Size int `json:"-"`
	// Patch is set by a run that fixes, if the file changes.
	Patch *Patch `json:"-"`
}

// A Finding is one thing that is wrong, or that could not be checked.
type Finding struct {
	Rule     rule.ID  `json:"rule"`
	Severity Severity `json:"severity"`
	// Decision is the policy's own word, such as "mask_partial".
	Decision policy.Decision `json:"decision,omitempty"`
	// Policy is the policy's name, and Source says more about it.
	Policy  string `json:"policy,omitempty"`
	Message string `json:"message"`
	// Ref is the column or table that is queried.
	Ref *resolver.Ref `json:"ref,omitempty"`
	// Use is what is done with the column, such as "output".
	Use string `json:"use,omitempty"`
	// Location is in the file that the author edits.
	Location
	// Label goes under the carets, as in "returned unmasked".
	Label string `json:"label,omitempty"`
	// Also lists other places in the same file that have the same cause.
	Also []Place `json:"also,omitempty"`
	// Origin is the governed column that the value comes from, and Class is its class.
	Origin *resolver.Ref `json:"origin,omitempty"`
	Class  string        `json:"class,omitempty"`
	// Lineage leads from Origin to the finding.
	Lineage []Hop         `json:"lineage,omitempty"`
	Source  *PolicySource `json:"policy_source,omitempty"`
	// Help says what to do.
	Help string `json:"help,omitempty"`
	Fix  *Fix   `json:"fix,omitempty"`
	// NoFix may say why the usual fix would be wrong.
	NoFix string `json:"-"`
	// Supposed is set when only a dbt run that changes a setting from its default has the finding. It never fails.
	Supposed bool `json:"-"`
	// Affected counts the further models or files that the same cause reaches.
	Affected int `json:"affected,omitempty"`
	// Elsewhere has a place in each other file or model whose like finding this one stands for. InFiles is set if they are no models.
	Elsewhere []Location `json:"elsewhere,omitempty"`
	InFiles   bool       `json:"-"`
	// Folded counts the other findings that this one stands for, and that are left out.
	Folded int `json:"folded,omitempty"`
	// Asks is set when it asks for one decision on all of those, and not for an edit.
	Asks bool `json:"-"`
	// ShownEarlier is set on a leak of a value that a model upstream is reported for.
	ShownEarlier bool `json:"-"`
	// Statement is where the finding's statement is in a script.
	Statement parser.Span `json:"-"`
	// Cause is the same number in findings that share a cause, and otherwise zero. Repeat is set in all but the one that is reported.
	Cause  int  `json:"-"`
	Repeat bool `json:"-"`
	// Problem is what could not be analysed in a model, without the model's name.
	Problem string `json:"-"`
	// Shared and Missing are the frontend.Fault's. Unknown names a relation on the value's path whose SQL was not understood.
	Missing string `json:"-"`
	Shared  string `json:"-"`
	Unknown string `json:"-"`
	// Setting is set on a leak in a relation that a line of the project's settings has made.
	Setting *Setting `json:"-"`
	// ChangedAt is where the value passes through a changed file, when the finding's own file is untouched.
	ChangedAt *Location `json:"changed_at,omitempty"`
	Key       Key       `json:"key"`
	// Covers lists the columns that are read from a table that is denied as a whole.
	Covers []Key `json:"-"`
	// Usage is filled when a baseline or a git ref is compared with.
	Usage Usage `json:"-"`
}

// A Setting is a line that may be the cause of many findings.
type Setting struct {
	Location
	// Effect says what it does to some of Noun, and Help what to do.
	Effect, Noun, Help string
}

// A Place is a further read of a finding's column.
type Place struct {
	Location
	// Use takes the place of the finding's Key.Use.
	Use string `json:"use,omitempty"`
}

// A Location is a range of text. Lines and columns count from 1, columns in
// characters, and the end is one past the last. Line is 0 for a whole file.
type Location struct {
	// Path has forward slashes. While a check runs, it is relative to the project.
	Path      string `json:"path,omitempty"`
	Line      int    `json:"line,omitempty"`
	Column    int    `json:"column,omitempty"`
	EndLine   int    `json:"end_line,omitempty"`
	EndColumn int    `json:"end_column,omitempty"`
	// Span is the same range in bytes of the decoded text.
	Span    parser.Span `json:"-"`
	Excerpt Excerpt     `json:"-"`
}

// An Excerpt is a range's first line, clipped if long, so that a report need not keep whole files.
type Excerpt struct {
	Text string
	// Start and End are the bytes of Text that are in the range.
	Start, End int32
}

// A Hop is one step of a value's way, in any file.
type Hop struct {
	// Name is what the value is called here, as in "stg_customers.email".
	Name string `json:"name"`
	// How says what happens to it, as in "copied" or "lower()".
	How string `json:"how,omitempty"`
	// Skipped counts the hops before this one that a very long path leaves out.
	Skipped int `json:"skipped,omitempty"`
	Location
}

// A PolicySource says who asks for something, and where.
type PolicySource struct {
	Version     string `json:"version,omitempty"`
	Enforcement string `json:"enforcement,omitempty"`
	Steward     string `json:"steward,omitempty"`
	// Reason says why the rule applies here.
	Reason string `json:"reason,omitempty"`
	// StandIn is set when the built-in policy speaks for a column that none of the project's guards.
	StandIn bool `json:"-"`
	Location
}

// A Key identifies a finding across runs, in baselines and fingerprints. With the
// rule it names the finding, and it has no line numbers, schemas or SQL hashes.
type Key struct {
	// Node is a dbt unique_id, or a SQL file's path in the project.
	Node string `json:"node"`
	// Column is "table.column" or a table; for a model, its output column;
	// for what was not understood, the name at fault.
	Column string `json:"column,omitempty"`
	// Origin is "table.column", where that differs from Column.
	Origin string `json:"origin,omitempty"`
	// Use is the kind of use, as in "output" or "output:md5".
	Use string `json:"use,omitempty"`
}

// A Column is one read of a column, and what the policies make of it.
type Column struct {
	Ref      resolver.Ref    `json:"ref"`
	Use      string          `json:"use"`
	Class    string          `json:"class,omitempty"`
	Decision policy.Decision `json:"decision,omitempty"`
	Policy   string          `json:"policy,omitempty"`
	Line     int             `json:"line,omitempty"`
	// Audience says who reads the result, as in "role analyst".
	Audience string `json:"audience,omitempty"`
	// Kind and Function are what Use puts into words, and Role is the role in Audience.
	Kind     resolver.Use `json:"-"`
	Function string       `json:"-"`
	Role     string       `json:"-"`
	// Governed is set when the column has a class, or a rule of its own.
	Governed bool `json:"-"`
	// Origins name the governed columns behind a view's or a model's column, each with its use.
	Origins []string `json:"-"`
}
