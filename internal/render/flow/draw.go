package flow

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/clipperhouse/displaywidth"

	"github.com/govlint/govlint/internal/govern/evaluator"
	"github.com/govlint/govlint/internal/govern/lineage"
	"github.com/govlint/govlint/internal/sql/resolver"
)

// Name is the step's short name: table.column, or path:line.
func (s *Step) Name() string {
	if s.Path != "" {
		return s.Path + ":" + strconv.Itoa(s.Line)
	}
	return s.Ref.Table + "." + s.Ref.Column
}

// Tone names the style that a step is shown in: fail, pass, warn, quiet or plain.
func (s *Step) Tone() string {
	switch {
	case s.Breach():
		return "fail"
	case s.held():
		return "warn"
	case s.Masked:
		return "pass"
	case s.How() == lineage.Opaque:
		return "warn"
	case s.Use != resolver.UseOutput:
		return "quiet"
	}
	return "plain"
}

func (s *Step) held() bool {
	return s.Decision == evaluator.RequireReview || s.Decision == evaluator.Conditional
}

// State says what the value is at this step, as in "masked by sha256".
func (s *Step) State() string {
	switch {
	case s.From == nil:
		return "source"
	case s.Use != resolver.UseOutput:
		return "used to " + s.Use.String()
	case s.Declassified != nil:
		return "declassified by " + s.Declassified.Owner
	case s.Masked:
		return "masked by " + s.Function
	case s.How() == lineage.Opaque:
		return "not analysed: may hold it"
	case s.Function != "":
		return "unmasked, " + string(s.How()) + " by " + s.Function
	}
	return "unmasked"
}

// Reader says who sees the value at this step and whether they may, or is empty.
func (s *Step) Reader() string {
	who := cmp.Or(s.Role, s.Audience, "anyone")
	switch {
	case s.Decision == evaluator.Deny:
		return "denied to " + who
	case s.Breach():
		return "not allowed for " + who
	case s.held():
		return "on hold for " + who
	case s.Audience != "":
		return "read by " + who
	}
	return ""
}

// A Tally counts the places, after the source, that a value reaches.
type Tally struct{ Places, Masked, Breaches, Unknown int }

// Tally counts the flow's steps.
func (f *Flow) Tally() (t Tally) {
	for _, s := range f.Steps {
		if s.From != nil {
			t.Places++
		}
		switch {
		case s.Breach():
			t.Breaches++
		case s.Masked:
			t.Masked++
		case s.How() == lineage.Opaque:
			t.Unknown++
		}
	}
	return t
}

// A Drawing is a flow laid out from left to right, in pixels.
type Drawing struct {
	Width, Height int
	Boxes         []*Box
	// Omitted counts the steps that are not drawn.
	Omitted int
}

// A Box is a drawn step.
type Box struct {
	*Step
	X, Y, Width, Height int
	Lines               []Line
	// Curve is the SVG path from the box before, and Skipped counts the steps that it passes over.
	Curve   string
	Skipped int

	depth int
	next  []*Box
}

// A Line is one line of a box's text. Kind is "place", "name" or "note".
type Line struct{ Kind, Text string }

func (b *Box) write(kind, text string) {
	for _, line := range wrap(text) {
		b.Lines = append(b.Lines, Line{kind, line})
	}
}

// The measures of a drawing. Its text is in a monospaced font.
const (
	maxBoxes, maxDepth    = 24, 5
	maxChars, charWidth   = 34, 7.3
	padding, lineHeight   = 10, 16
	gapX, gapY, entryDrop = 36, 10, 24
)

// drawn chooses the steps to draw: all, or breaches first, then where a mask is applied, then the nearest.
func (f *Flow) drawn() map[*Step]bool {
	chosen := map[*Step]bool{f.Steps[0]: true}
	depth := map[*Step]int{}
	for _, s := range f.Steps[1:] {
		depth[s] = depth[s.From] + 1
	}
	take := func(upTo int, wanted func(*Step) bool) {
		for _, s := range f.Steps {
			if len(chosen) < upTo && wanted(s) {
				chosen[s] = true
			}
		}
	}
	take(maxBoxes/2, func(s *Step) bool { return s.Breach() })
	take(maxBoxes*3/4, func(s *Step) bool { return s.Masked && !s.From.Masked })
	for near := range maxDepth {
		take(maxBoxes, func(s *Step) bool { return depth[s] == near })
	}
	take(maxBoxes, func(*Step) bool { return len(f.Steps) <= maxBoxes })
	return chosen
}

// Draw lays the flow out as a tree, with each box level with the first that follows from it.
func (f *Flow) Draw() *Drawing {
	chosen := f.drawn()
	d := &Drawing{Omitted: len(f.Steps) - len(chosen)}
	type way struct {
		from    *Box
		skipped int
	}
	ways := make(map[*Step]way, len(f.Steps))
	var widths []int
	for _, s := range f.Steps {
		w := ways[s.From]
		if !chosen[s] {
			ways[s] = way{w.from, w.skipped + 1}
			continue
		}
		b := newBox(s)
		if w.from != nil {
			b.depth = w.from.depth + 1
			b.Skipped = w.skipped
			w.from.next = append(w.from.next, b)
		}
		if b.Skipped > 0 {
			b.write("note", fmt.Sprintf("through %d more", b.Skipped))
		}
		if b.depth == len(widths) {
			widths = append(widths, 0)
		}
		b.Height = len(b.Lines)*lineHeight + padding + 4
		for _, line := range b.Lines {
			widths[b.depth] = max(widths[b.depth], int(float64(displaywidth.String(line.Text))*charWidth)+2*padding)
		}
		ways[s] = way{b, 0}
		d.Boxes = append(d.Boxes, b)
	}
	d.Height = d.place(d.Boxes[0], 1, 1, widths) + 1
	return d
}

func newBox(s *Step) *Box {
	place := s.Ref.Table
	name := s.Ref.Column
	if s.Path != "" {
		cut := strings.LastIndexByte(s.Path, '/') + 1
		place = cmp.Or(s.Path[:cut], "./")
		name = s.Path[cut:]
	} else if name == resolver.AnyColumn {
		name = "(any column)"
	}
	b := &Box{Step: s}
	b.write("place", place)
	b.write("name", name)
	b.write("note", s.State())
	if reader := s.Reader(); reader != "" {
		b.write("note", reader)
	}
	return b
}

// place puts a box and all that follow from it, and returns where they end below.
func (d *Drawing) place(b *Box, x, y int, widths []int) (bottom int) {
	b.X = x
	b.Y = y
	b.Width = widths[b.depth]
	right := x + b.Width
	d.Width = max(d.Width, right+1)
	bottom = y + b.Height
	top := y
	for _, next := range b.next {
		end := d.place(next, right+gapX, top, widths)
		next.Curve = fmt.Sprintf("M%d %dh%d", right, y+entryDrop, gapX-1)
		if top > y {
			next.Curve = fmt.Sprintf("M%d %dh6q8 0 8 8V%dq0 8 8 8h%d", right, y+entryDrop, top+entryDrop-8, gapX-23)
		}
		next.Curve += "m-5-4l5 4-5 4"
		bottom = max(bottom, end)
		top = end + gapY
	}
	return bottom
}
