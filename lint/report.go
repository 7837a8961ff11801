package lint

import (
	"iter"

	"github.com/govlint/govlint/resolve"
)

// The verdicts and the severities. A verdict is Pass, Warn or Fail, and a severity is Note, Warn or Fail.
const (
	Pass = "pass"
	Note = "note"
	Warn = "warn"
	Fail = "fail"
)

// A Verdict is the worst severity in a file or a report, or Pass if there is nothing worse than a note.
// The zero Verdict is none of them, so run SQL only if its verdict equals Pass.
type Verdict string

// A Severity is the weight of a finding.
type Severity string

// A Report is the result of a check. It encodes as the output of "govlint check --format json".
type Report struct {
	Verdict  Verdict  `json:"verdict"`
	Coverage Coverage `json:"coverage"`
	// Files lists what was checked, clean files too, in order of path.
	Files []File `json:"files"`
	// Notes are about the run as a whole, such as what went unchecked.
	Notes []string `json:"notes,omitempty"`
	// Warnings are about the project's own files.
	Warnings []string `json:"warnings,omitempty"`
	// Failed is set when a finding is at or above the severity that fails the run, so that the command would exit 1.
	Failed bool `json:"failed"`
	// Suppressed and Baselined count the findings that comments and the baseline took out.
	Suppressed int `json:"suppressed"`
	Baselined  int `json:"baselined"`
	// Stale lists the baseline's entries that no finding needs any more.
	Stale []string `json:"stale_baseline,omitempty"`
	// Diff is set by Options.Since. Files then holds only new findings.
	Diff *Diff `json:"diff,omitempty"`

	// source is nil in a report that no check has made.
	source *reportSource
}

// Findings yields every finding, in order.
func (r *Report) Findings() iter.Seq[*Finding] {
	return func(yield func(*Finding) bool) {
		if r == nil {
			return
		}
		for i := range r.Files {
			for j := range r.Files[i].Findings {
				if !yield(&r.Files[i].Findings[j]) {
					return
				}
			}
		}
	}
}

// Coverage counts files and models.
type Coverage struct {
	Total int `json:"total"`
	// Analysed counts those that were understood in full.
	Analysed int `json:"analysed"`
	// Catalog counts the files of DDL that are read as the catalog. They are not in Total.
	Catalog int `json:"catalog,omitempty"`
	// Unread counts the other files that look as if they hold SQL, and that no front end reads.
	Unread int `json:"unread,omitempty"`
}

// A File is a file that holds SQL, or a model.
type File struct {
	Path string `json:"path"`
	// Node is a model's unique id.
	Node     string    `json:"node,omitempty"`
	Verdict  Verdict   `json:"verdict"`
	Findings []Finding `json:"findings"`
	// Columns lists every column that is read, if Options.Columns asks for it.
	Columns []Column `json:"columns,omitempty"`
	// Patch is set by Fix, if the file changes.
	Patch *Patch `json:"-"`
}

// A Finding is one thing that is wrong, or that could not be checked.
type Finding struct {
	// Rule is a name such as "mask-required". "govlint explain" lists them.
	Rule     string   `json:"rule"`
	Severity Severity `json:"severity"`
	// Decision is the policy's own word, such as "mask_partial", and Policy its name.
	Decision string `json:"decision,omitempty"`
	Policy   string `json:"policy,omitempty"`
	Message  string `json:"message"`
	// Ref is the column or table that is queried.
	Ref *resolve.Ref `json:"ref,omitempty"`
	// Use is what is done with the column, such as "output".
	Use string `json:"use,omitempty"`
	// Location is in the file that the author edits.
	Location
	// Label says what happens at that place, as in "returned unmasked".
	Label string `json:"label,omitempty"`
	// Also lists other places in the same file that have the same cause.
	Also []Place `json:"also,omitempty"`
	// Origin is the governed column that the value comes from, and Class is its class.
	Origin *resolve.Ref `json:"origin,omitempty"`
	Class  string       `json:"class,omitempty"`
	// Lineage leads from Origin to the finding.
	Lineage []Hop         `json:"lineage,omitempty"`
	Source  *PolicySource `json:"policy_source,omitempty"`
	// Help says what to do, and Fix has the edits that do it.
	Help string `json:"help,omitempty"`
	Fix  *Edits `json:"fix,omitempty"`
	// Affected counts the further models or files that the same cause reaches.
	Affected int `json:"affected,omitempty"`
	// Folded counts the other findings that this one stands for, and that are left out.
	Folded int `json:"folded,omitempty"`
	// Elsewhere has a place in each other file or model whose like finding this one stands for.
	Elsewhere []Location `json:"elsewhere,omitempty"`
	// ChangedAt is where the value passes through a changed file, when the finding's own file is untouched.
	ChangedAt *Location `json:"changed_at,omitempty"`
	Key       Key       `json:"key"`
}

// A Location is a range of text. Lines and columns count from 1, columns in
// characters, and the end is one past the last. Line is 0 for a whole file.
type Location struct {
	// Path has forward slashes. It is "<stdin>" for SQL that is in no file.
	Path      string `json:"path,omitempty"`
	Line      int    `json:"line,omitempty"`
	Column    int    `json:"column,omitempty"`
	EndLine   int    `json:"end_line,omitempty"`
	EndColumn int    `json:"end_column,omitempty"`
}

// A Place is a further read of a finding's column.
type Place struct {
	Location
	Use string `json:"use,omitempty"`
}

// A Hop is one step of a value's path, in any file.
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
	Location
}

// Edits clear a finding when all of them are made.
type Edits struct {
	// Summary says what is done, as in "mask customers.email".
	Summary string `json:"summary"`
	// Caution, if set, says why a person must decide. Fix does not make such edits.
	Caution string `json:"caution,omitempty"`
	Edits   []Edit `json:"edits"`
}

// An Edit replaces a range of a file.
type Edit struct {
	Location
	Text string `json:"text"`
}

// A Patch is a file's text before and after the fixes that are safe.
type Patch struct {
	// Path is where the file is on the disk. It is empty for standard input.
	Path          string
	Before, After string
}

// A Key identifies a finding across runs, together with its rule. It has no line numbers.
type Key struct {
	// Node is a model's unique id, or a file's path in the project.
	Node string `json:"node"`
	// Column is "table.column" or a table; for a model, its own column; for what was not understood, the name at fault.
	Column string `json:"column,omitempty"`
	// Origin is "table.column", where that differs from Column.
	Origin string `json:"origin,omitempty"`
	// Use is the kind of use, as in "output" or "output:md5".
	Use string `json:"use,omitempty"`
}

// A Column is one read of a column, and what the policies make of it.
type Column struct {
	Ref      resolve.Ref `json:"ref"`
	Use      string      `json:"use"`
	Class    string      `json:"class,omitempty"`
	Decision string      `json:"decision,omitempty"`
	Policy   string      `json:"policy,omitempty"`
	Line     int         `json:"line,omitempty"`
	// Audience says who reads the result, as in "role analyst".
	Audience string `json:"audience,omitempty"`
}

// A Diff is what has changed since a git ref, apart from the new findings.
type Diff struct {
	Ref    string `json:"ref"`
	Commit string `json:"commit"`
	// Unchanged counts the findings that the ref has too.
	Unchanged int       `json:"unchanged"`
	Fixed     []Finding `json:"fixed"`
	Exposed   []Exposed `json:"exposed"`
	Flipped   []Flip    `json:"flipped"`
	Weakened  []Change  `json:"weakened"`
}

// An Exposed is a governed column that newly reaches a result, whether that is allowed or not.
type Exposed struct {
	Path string `json:"path"`
	Column
}

// A Flip is an untouched file whose verdict has changed with the rules.
type Flip struct {
	Path string  `json:"path"`
	From Verdict `json:"from"`
	To   Verdict `json:"to"`
}

// A Change is an edit that may weaken the gate itself.
type Change struct {
	// Kind is a word such as "policy", "mark", "context", "config", "waiver" or "baseline".
	Kind    string `json:"kind"`
	Message string `json:"message"`
	Path    string `json:"path,omitempty"`
}
