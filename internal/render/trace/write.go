package trace

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/govlint/govlint/internal/base/prose"
	"github.com/govlint/govlint/internal/base/terminal"
	"github.com/govlint/govlint/internal/govern/lineage"
)

// Formats names the formats that Write knows.
func Formats() []string { return []string{"tree", "json", "mermaid"} }

// Write writes the trace in one of the Formats.
func (t *Trace) Write(w io.Writer, format string) error {
	if format == "json" {
		return json.NewEncoder(w).Encode(t)
	}
	out := bufio.NewWriter(w)
	if format == "mermaid" {
		t.mermaid(out)
	} else {
		t.tree(out)
	}
	return out.Flush()
}

func (t *Trace) steps() []*Step {
	if t.Upstream != nil {
		return t.Upstream
	}
	return t.Downstream
}

func (t *Trace) tree(w io.Writer) {
	fmt.Fprintln(w, terminal.Safe(t.root.label+t.root.mark()))
	t.root.branches(w, "")
	carrying, nodes := 0, map[string]bool{}
	for _, step := range t.steps() {
		if step.How.Arrives() {
			carrying++
			nodes[step.Node] = true
		}
	}
	verb := "reaches"
	if t.Upstream != nil {
		verb = "comes from"
	}
	fmt.Fprintf(w, "\nThe value %s %s in %s.\n", verb, prose.Count(carrying, "column"), prose.Count(len(nodes), "relation"))
	for _, u := range t.Unknown {
		fmt.Fprintln(w, terminal.Safe("unknown: "+u.Node+": "+u.Reason))
	}
	for _, id := range t.Disabled {
		fmt.Fprintln(w, terminal.Safe("not followed: "+id+" is disabled; if a variable enables it, pass that with --vars"))
	}
}

func (s *Step) mark() string {
	switch {
	case s.Declassified != nil:
		return " [" + s.Declassified.String() + "]"
	case s.Class != "":
		return " [" + s.Class + "]"
	case s.Marked:
		return " [marked]"
	}
	return ""
}

func (s *Step) words() string {
	text := string(s.How)
	if s.Function != "" && s.How.Arrives() {
		text += " (" + s.Function + ")"
	}
	if s.When != "" {
		text += ", when " + s.When
	}
	return text
}

func (s *Step) branches(w io.Writer, indent string) {
	const deepest = 400 // bytes of indent, so that the output of a long chain grows no faster than the chain
	for i, step := range s.next {
		fork, under := "├─ ", "│  "
		if i == len(s.next)-1 {
			fork = "└─ "
			under = "   "
		}
		line := step.label + step.mark() + "  " + step.words()
		if step.Path != "" {
			line += fmt.Sprintf("  %s:%d", step.Path, step.Line)
		}
		fmt.Fprintln(w, indent+fork+terminal.Safe(line))
		if len(indent) > deepest {
			under = ""
		}
		step.branches(w, indent+under)
	}
}

// mermaid writes a flowchart in which data flows to the right, and what only steers is dotted.
func (t *Trace) mermaid(w io.Writer) {
	fmt.Fprintln(w, "flowchart LR")
	all := append([]*Step{t.root}, t.steps()...)
	ids := map[*Step]int{}
	for i, step := range all {
		ids[step] = i
		fmt.Fprintf(w, "  n%d[\"%s\"]\n", i, mermaidText(step.label))
	}
	for _, step := range all {
		for _, next := range step.next {
			from := ids[step]
			to := ids[next]
			arrow := "-->"
			if t.Upstream != nil {
				from, to = to, from
			}
			if !next.How.Arrives() || next.How == lineage.Opaque {
				arrow = "-.->"
			}
			fmt.Fprintf(w, "  n%d %s|\"%s\"| n%d\n", from, arrow, mermaidText(next.words()), to)
		}
	}
}

// mermaidText writes what Mermaid could take for markup as entity codes.
func mermaidText(text string) string {
	var b strings.Builder
	for _, r := range terminal.Safe(text) {
		if strings.ContainsRune("\"#&<>`|\\%$:", r) {
			fmt.Fprintf(&b, "#%d;", r)
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}
