package check

import (
	"strings"

	"github.com/govlint/govlint/internal/gate/report"
	"github.com/govlint/govlint/internal/govern/evaluator"
	"github.com/govlint/govlint/internal/sql/resolver"
)

// A ruling is a cited row as it bears on one read.
type ruling struct {
	*evaluator.Citation
	// met is set when this read satisfies a mask that another may break.
	met bool
}

func (r ruling) verdict() evaluator.Verdict {
	if r.met {
		return evaluator.Pass
	}
	return r.Verdict()
}

// or returns the graver of two rulings, and the first of equals.
func (r ruling) or(other ruling) ruling {
	if r.Citation == nil || other.Citation != nil && other.verdict() > r.verdict() {
		return other
	}
	return r
}

// columns lists every read that was judged, with the gravest row that bears on it.
func columns(judged *evaluator.Result, who evaluator.Context, lineOf func(*resolver.Read) int) []report.Column {
	byRead := map[*resolver.Read]ruling{}
	byTable := map[resolver.Ref]ruling{}
	origins := map[*resolver.Read][]string{}
	for _, table := range judged.Tables {
		name := table.Table.Key()
		for i := range table.Citations {
			cited := &table.Citations[i]
			if len(cited.Causes) == 0 {
				byTable[name] = byTable[name].or(ruling{Citation: cited})
			}
			for _, cause := range cited.Causes {
				byRead[cause.Read] = byRead[cause.Read].or(ruling{cited, cause.Met})
				if cause.Origin != nil && cited.Scope.Column != "" {
					origins[cause.Read] = append(origins[cause.Read], keyName(cited.Scope)+" "+keyUse(&cause.Origin.Read))
				}
			}
		}
	}
	var all []report.Column
	for read := range judged.Reads() {
		column := report.Column{
			Ref:      *cloneRef(read.Ref()),
			Use:      keyUse(read),
			Kind:     read.Use,
			Function: strings.Clone(read.Function),
			Line:     lineOf(read),
			Audience: audience(who),
			Role:     who.Role,
			Origins:  origins[read],
		}
		if listed := read.Table.Column(read.Column); listed != nil {
			column.Class = listed.Class
		}
		own := byRead[read]
		if own.Citation != nil && own.Class != "" {
			column.Class = own.Class
		}
		column.Governed = column.Class != "" || own.Citation != nil && own.Scope.Column != ""
		if r := own.or(byTable[read.Table.Key()]); r.Citation != nil && read.Use != resolver.UseUnused {
			column.Decision = r.Decision
			column.Policy = r.Policy.Name()
			if r.met {
				column.Decision = evaluator.Allow
			}
		}
		all = append(all, column)
	}
	return all
}

// audience words a context, as in "role analyst, purpose analytics.reporting".
func audience(who evaluator.Context) string {
	var parts []string
	if who.Role != "" {
		parts = append(parts, "role "+who.Role)
	}
	if who.Purpose != "" {
		parts = append(parts, "purpose "+who.Purpose)
	}
	return strings.Join(parts, ", ")
}
