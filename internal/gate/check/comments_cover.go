package check

import (
	"cmp"
	"slices"
	"sort"
	"strings"

	"github.com/govlint/govlint/internal/gate/report"
	"github.com/govlint/govlint/internal/sql/resolver"
	"github.com/govlint/govlint/parser"
)

// coverScript says what the waivers in one script cover. A comment after SQL covers its own line.
// One that stands alone covers the next statement or, inside a statement, the next line.
func (all *comments) coverScript(index int, s script, statements []resolver.Statement) {
	for _, p := range all.pending {
		if p.script != index {
			continue
		}
		covers, trailing := ownLine(s.sql, p.span)
		next := sort.Search(len(statements), func(i int) bool { return statements[i].Span.End >= p.span.Start })
		switch {
		case trailing:
		case next == len(statements):
			covers = p.span
		case statements[next].Span.Start < p.span.Start:
			covers = nextLine(s.sql, p.span)
		default:
			covers = statements[next].Span
		}
		all.waivers[p.index].Covers = s.fileSpan(covers)
	}
}

func (all *comments) hasHostWaivers() bool {
	return slices.ContainsFunc(all.pending, func(p pendingWaiver) bool { return p.script == inHost })
}

// coverHost says what the waivers in the host language's comments cover, given the statements' spans in the file.
// A comment after code covers the statements on its line, and one that stands alone the next statement.
func (all *comments) coverHost(statements []parser.Span, at *report.Locator) {
	slices.SortFunc(statements, func(a, b parser.Span) int { return cmp.Compare(a.Start, b.Start) })
	for _, p := range all.pending {
		if p.script != inHost {
			continue
		}
		line, trailing := ownLine(at, p.span)
		if !trailing {
			line = nextLine(at, p.span)
		}
		covers := line
		inside := false
		for _, s := range statements {
			if s.Start < p.span.Start && p.span.End < s.End {
				inside = true
			} else if s.Start <= line.End && line.Start <= s.End {
				covers = parser.Span{Start: min(covers.Start, s.Start), End: max(covers.End, s.End)}
			}
		}
		next := slices.IndexFunc(statements, func(s parser.Span) bool { return s.Start >= p.span.End })
		if !trailing && !inside && next >= 0 {
			covers.End = max(covers.End, statements[next].End)
		}
		all.waivers[p.index].Covers = covers
	}
}

// coverModel says what the waivers of a model cover. One that stands alone
// covers the rest of the model or, if it is indented, the next line.
func (all *comments) coverModel(at *report.Locator, size int) {
	for _, p := range all.pending {
		w := &all.waivers[p.index]
		line, trailing := ownLine(at, p.span)
		switch {
		case trailing:
			w.Covers = line
		case w.Location.Column == 1:
			w.Covers = parser.Span{Start: p.span.Start, End: int32(size)}
		default:
			w.Covers = nextLine(at, p.span)
		}
	}
}

// ownLine returns the lines of a comment, and whether anything else stands on them.
func ownLine(at *report.Locator, comment parser.Span) (parser.Span, bool) {
	where := at.Locate(comment)
	own := lineSpan(at, where.Line, where.EndLine)
	before := at.Text(parser.Span{Start: own.Start, End: comment.Start})
	after := at.Text(parser.Span{Start: comment.End, End: own.End})
	return own, strings.TrimSpace(before+after) != ""
}

// nextLine returns the first line after a comment that is neither blank nor another comment.
func nextLine(at *report.Locator, comment parser.Span) parser.Span {
	for n := at.Locate(comment).EndLine + 1; n <= at.Lines().Count(); n++ {
		line := strings.TrimSpace(at.Lines().Line(n))
		if line != "" && !strings.HasPrefix(line, "--") {
			return lineSpan(at, n, n)
		}
	}
	return comment
}

func lineSpan(at *report.Locator, first, last int) parser.Span {
	lines := at.Lines()
	return parser.Span{Start: int32(lines.Start(first)), End: int32(lines.Start(last) + len(lines.Line(last)))}
}
