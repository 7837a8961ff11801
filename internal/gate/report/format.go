package report

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/base/terminal"
)

// A Format is a way of writing a report.
type Format struct {
	Name string
	// FromRoot is set when the format's readers want paths from the repository's root.
	FromRoot bool
	// Columns is set when the format shows File.Columns, and Fixes when it shows Finding.Fix.
	Columns, Fixes bool
	write          func(*output, *Report) error
}

// Formats lists every format, the default first.
func Formats() []Format {
	return []Format{
		{Name: "text", Fixes: true, write: writeText},
		{Name: "table", Columns: true, write: writeTable},
		{Name: "json", Fixes: true, write: writeJSON},
		{Name: "sarif", FromRoot: true, Fixes: true, write: writeSARIF},
		{Name: "github", FromRoot: true, write: writeGitHub},
		{Name: "gitlab", FromRoot: true, write: writeGitLab},
		{Name: "junit", FromRoot: true, write: writeJUnit},
		{Name: "markdown", FromRoot: true, write: writeMarkdown},
	}
}

// FormatNames lists the names of Formats.
func FormatNames() []string {
	var names []string
	for _, f := range Formats() {
		names = append(names, f.Name)
	}
	return names
}

// FormatNamed finds a format in any letter case.
func FormatNamed(name string) (Format, error) {
	i := slices.Index(FormatNames(), strings.ToLower(name))
	if i < 0 {
		return Format{}, fmt.Errorf("unknown format %q; use one of %s", name, strings.Join(FormatNames(), ", "))
	}
	return Formats()[i], nil
}

// A View says how the formats for a terminal show a report.
type View struct {
	Color bool
	// All spells out every finding of a long run, where the default is a screenful.
	All bool
}

// Write renders all of the report. Only formats for a terminal use colour.
func (f Format) Write(w io.Writer, r *Report, color bool) error {
	return f.Show(w, r, View{Color: color, All: true})
}

// Show renders the report in a view.
func (f Format) Show(w io.Writer, r *Report, view View) error {
	out := &output{bufio.NewWriterSize(w, 64<<10), view}
	if err := f.write(out, r); err != nil {
		return err
	}
	return out.Flush()
}

// An output keeps its first write error for Flush.
type output struct {
	*bufio.Writer
	View
}

func (o *output) print(parts ...string) {
	for _, part := range parts {
		_, _ = o.WriteString(part)
	}
}

func (o *output) line(parts ...string) {
	o.print(parts...)
	o.print("\n")
}

func (o *output) json() *json.Encoder {
	enc := terminal.JSON(o)
	enc.SetEscapeHTML(false)
	return enc
}

// writeJSON writes one file a line, so that a big report is never in memory twice.
func writeJSON(o *output, r *Report) error {
	var head strings.Builder
	err := terminal.JSON(&head).Encode(struct {
		*Report
		Files []File `json:"files,omitempty"`
	}{Report: r})
	if err != nil {
		return err
	}
	o.line(strings.TrimSuffix(head.String(), "}\n"), `,"files":[`)
	enc := o.json()
	for i, file := range r.Files {
		if i > 0 {
			o.print(",")
		}
		if file.Findings == nil {
			file.Findings = []Finding{}
		}
		if err := enc.Encode(&file); err != nil {
			return err
		}
	}
	o.line("]}")
	return nil
}
