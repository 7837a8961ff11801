package auditreport

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/warehouse/audit"
)

// A picture is a grid of who reads what: a row for each governed column, and a column for each reader.
type picture struct {
	Width, Height int
	Readers       []label
	Columns       []label
	Dots          []dot
	// MoreReaders and MoreColumns count those that are left out.
	MoreReaders, MoreColumns int
}

type label struct {
	Text, Whole string
	X, Y        int
}

// A dot is one reader's reads of one column. Its area grows with the logarithm of their number.
type dot struct {
	X, Y   int
	Radius string
	// Tone is fail or warn if a read broke a rule, pass if no read showed the value, and otherwise plain.
	Tone  string
	Title string
}

// The sizes of the picture, in pixels and in labels.
const (
	step, characterWidth     = 28, 8
	maxReaders, maxColumns   = 30, 40
	longestLabel, labelSpace = 44, 14
)

// A cell is a reader and a column.
type cell struct{ reader, column string }

// A weight orders cells and labels: those that broke a rule come first, then the most read.
type weight struct {
	severity, count int
	shown           bool
}

func (w weight) plus(other weight) weight {
	return weight{severity: max(w.severity, other.severity), count: w.count + other.count, shown: w.shown || other.shown}
}

func cellsOf(r *audit.Report) map[cell]weight {
	cells := map[cell]weight{}
	for _, read := range r.Reads {
		at := cell{who(read.Access), read.Origin.String()}
		cells[at] = cells[at].plus(weight{count: read.Count, shown: read.Uses.Shown()})
	}
	for _, v := range r.Violations {
		at := cell{who(v.Access), v.Origin.String()}
		if known, ok := cells[at]; ok {
			cells[at] = known.plus(weight{severity: slices.Index([]audit.Severity{audit.Note, audit.Warn, audit.Fail}, v.Severity)})
		}
	}
	return cells
}

// heaviest returns at most limit names, in order of name.
func heaviest(weights map[string]weight, limit int) []string {
	names := slices.SortedFunc(maps.Keys(weights), func(a, b string) int {
		return cmp.Or(weights[b].severity-weights[a].severity, weights[b].count-weights[a].count, cmp.Compare(a, b))
	})
	names = names[:min(len(names), limit)]
	slices.Sort(names)
	return names
}

// draw returns nil if nobody read anything governed.
func draw(r *audit.Report) *picture {
	cells := cellsOf(r)
	if len(cells) == 0 {
		return nil
	}
	byReader := map[string]weight{}
	byColumn := map[string]weight{}
	most := 0
	for at, w := range cells {
		byReader[at.reader] = byReader[at.reader].plus(w)
		byColumn[at.column] = byColumn[at.column].plus(w)
		most = max(most, w.count)
	}
	readers := heaviest(byReader, maxReaders)
	columns := heaviest(byColumn, maxColumns)
	p := &picture{MoreReaders: len(byReader) - len(readers), MoreColumns: len(byColumn) - len(columns)}

	left := labelsWidth(columns) + labelSpace
	slanted := labelsWidth(readers) * 3 / 4 // the readers' labels rise at 45 degrees
	top := slanted + 2*labelSpace
	p.Width = left + step*len(readers) + slanted
	p.Height = top + step*len(columns)
	for x, reader := range readers {
		p.Readers = append(p.Readers, label{shortened(reader), reader, left + step*x + step/2, top - labelSpace/2})
	}
	for y, column := range columns {
		middle := top + step*y + step/2
		p.Columns = append(p.Columns, label{shortened(column), column, left - labelSpace/2, middle})
		for x, reader := range readers {
			if w, ok := cells[cell{reader, column}]; ok {
				p.Dots = append(p.Dots, dot{
					X: p.Readers[x].X, Y: middle, Tone: w.tone(),
					Radius: fmt.Sprintf("%.1f", 5+7*math.Sqrt(math.Log(float64(w.count))/math.Log(float64(max(most, 10))))),
					Title:  fmt.Sprintf("%s read %s %s", reader, column, times(audit.Tally{Count: w.count})),
				})
			}
		}
	}
	return p
}

func (w weight) tone() string {
	if w.severity == 0 && !w.shown {
		return "pass"
	}
	return []string{"plain", "warn", "fail"}[w.severity]
}

func labelsWidth(names []string) (width int) {
	for _, name := range names {
		width = max(width, characterWidth*len([]rune(shortened(name))))
	}
	return width
}

// shortened drops the middle of a long name, since names tend to differ at their ends.
func shortened(name string) string {
	runes := []rune(name)
	if len(runes) <= longestLabel {
		return name
	}
	const head = longestLabel / 4
	return strings.TrimRight(string(runes[:head]), ".") + "…" + string(runes[len(runes)-(longestLabel-head-1):])
}
