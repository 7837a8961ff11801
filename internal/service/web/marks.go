package web

import (
	"cmp"
	"slices"

	"github.com/govlint/govlint/internal/govern/evaluator"
	"github.com/govlint/govlint/parser"
)

// A piece is a stretch of SQL. One that is marked has a Tone, and the Numbers of its findings.
type piece struct {
	Text, Tone, Title string
	Numbers           []int
}

// A mark is a place that a finding is about or, with number 0, a governed column that is used as its rules allow.
type mark struct {
	parser.Span
	verdict evaluator.Verdict
	number  int
	title   string
}

func marksOf(findings []finding, result *evaluator.Result) (marks []mark) {
	add := func(cause *evaluator.Cause, m mark) {
		for _, m.Span = range append([]parser.Span{cause.Read.Span}, cause.Read.Also...) {
			marks = append(marks, m)
		}
	}
	for _, f := range findings {
		m := mark{f.Span, f.Verdict, f.Number, f.Message}
		marks = append(marks, m)
		if f.Cause == nil {
			continue
		}
		for i := range f.Citation.Causes {
			if c := &f.Citation.Causes[i]; c.Statement == f.Statement && !c.Met && c.Read.Column == f.Cause.Read.Column {
				add(c, m)
			}
		}
	}
	// A read is allowed only if no rule objects, whether or not its finding is among those shown.
	objected := map[parser.Span]bool{}
	for _, table := range result.Tables {
		for _, cited := range table.Citations {
			for i := range cited.Causes {
				if c := &cited.Causes[i]; !c.Met && cited.Verdict() != evaluator.Pass {
					objected[c.Read.Span] = true
				} else if !cited.Kind.Describes() {
					add(c, mark{verdict: evaluator.Pass, title: "allowed by " + cited.Policy.Name()})
				}
			}
		}
	}
	return slices.DeleteFunc(marks, func(m mark) bool { return m.number == 0 && objected[m.Span] })
}

// markUp cuts SQL into pieces. Marks that overlap become one, in the tone of the gravest.
func markUp(sql string, findings []finding, result *evaluator.Result) (pieces []piece) {
	marks := marksOf(findings, result)
	slices.SortStableFunc(marks, func(a, b mark) int { return cmp.Compare(a.Start, b.Start) })
	within := func(offset int32) int { return max(0, min(int(offset), len(sql))) }
	done := 0
	for len(marks) > 0 {
		gravest := marks[0]
		start := within(marks[0].Start)
		end := within(marks[0].End)
		var numbers []int
		for ; len(marks) > 0 && within(marks[0].Start) < max(end, start+1); marks = marks[1:] {
			m := marks[0]
			end = max(end, start, within(m.End))
			if m.verdict > gravest.verdict {
				gravest = m
			}
			if m.number > 0 && !slices.Contains(numbers, m.number) {
				numbers = append(numbers, m.number)
			}
		}
		pieces = append(pieces, piece{Text: sql[done:start]}, piece{sql[start:end], gravest.verdict.String(), gravest.title, numbers})
		done = end
	}
	return append(pieces, piece{Text: sql[done:]})
}
