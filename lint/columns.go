package lint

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

// columns lists every read of some statements, with the gravest row that bears on it.
func columns(statements []resolver.Statement, judged *evaluator.Result, who evaluator.Context, at locator) []report.Column {
	byRead, byTable := map[*resolver.Read]ruling{}, map[resolver.Ref]ruling{}
	origins := map[*resolver.Read][]string{}
	for _, table := range judged.Tables {
		name := foldRef(table.Table.Ref(""))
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
	for i := range statements {
		for j := range statements[i].Reads {
			read := &statements[i].Reads[j]
			column := report.Column{Ref: *cloneRef(read.Ref()), Use: keyUse(read), Line: at(read.Span).Line, Audience: audience(who), Origins: origins[read]}
			if listed := read.Table.Column(read.Column); listed != nil {
				column.Class = listed.Class
			}
			own := byRead[read]
			if own.Citation != nil && own.Class != "" {
				column.Class = own.Class
			}
			column.Governed = column.Class != "" || own.Citation != nil && own.Scope.Column != ""
			if r := own.or(byTable[foldRef(read.Table.Ref(""))]); r.Citation != nil && read.Use != resolver.UseUnused {
				column.Decision, column.Policy = r.Decision.String(), r.Policy.Name()
				if r.met {
					column.Decision = evaluator.Allow.String()
				}
			}
			all = append(all, column)
		}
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
