package auditreport

import (
	"html/template"
	"io"

	"github.com/govlint/govlint/internal/base/version"
	"github.com/govlint/govlint/internal/render/page"
	"github.com/govlint/govlint/internal/warehouse/audit"
)

// A document is what the template of the HTML file shows.
type document struct {
	*audit.Report
	Summary, Version string
	Columns          []columnReads
	Picture          *picture
	// Policy is the content security policy, which lets only Style and Script in.
	Policy string
	Style  template.CSS
	Script template.JS
}

// Who names a user and their role.
func (document) Who(a audit.Access) string { return who(a) }

// Through names the view or the copy that a read went through.
func (document) Through(a audit.Access) string { return through(a) }

func writeHTML(w io.Writer, r *audit.Report) error {
	text, err := page.Render("audit", document{
		Report: r, Summary: Summary(r), Version: version.String(), Columns: byColumn(r.Reads), Picture: draw(r),
		Style: template.CSS(page.Style), Script: template.JS(page.Script),
		Policy: page.InlinePolicy(),
	})
	if err != nil {
		return err
	}
	_, err = w.Write(text)
	return err
}
