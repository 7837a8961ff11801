package dbt

import (
	"slices"
	"strings"
	"time"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/frontend/dbt/compile"
	"github.com/govlint/govlint/internal/frontend/dbt/reader"
	"github.com/govlint/govlint/internal/frontend/jinja"
	"github.com/govlint/govlint/internal/sql/resolver"
)

// declassify applies a column's meta.govlint.declassify. One that is not complete and exact does nothing, and gets a warning.
func (n *Node) declassify(doc reader.Entry) {
	meta, _ := compile.ColumnMarks(doc)
	own := reader.Entry{Dict: meta}.Map("govlint")
	if _, given := own.Lookup("declassify"); !given {
		return
	}
	at := doc.Place().Position()
	decision, mistake := readDeclassification(own.Map("declassify"), at)
	name := docName(doc)
	switch {
	case mistake != "":
	case isPattern(name) || rootOf(name) != "" && n.Column(name) == nil:
		mistake = "it must name one whole column"
	case n.markable(name) == nil:
		mistake = n.Label() + " has no such column"
	default:
		n.Column(name).Declassified = decision
		return
	}
	n.warnings = append(n.warnings, source.Errorf(at, "declassify on %s has no effect: %s", name, mistake))
}

func readDeclassification(e reader.Entry, at source.Position) (decision *resolver.Declassification, mistake string) {
	reason := strings.TrimSpace(e.Text("reason"))
	owner := strings.TrimSpace(e.Text("owner"))
	if reason == "" || owner == "" {
		return nil, "give it a reason and an owner"
	}
	// A misspelt end must not make it last for ever.
	for key := range e.All() {
		if !slices.Contains([]string{"reason", "owner", "until"}, jinja.Str(key)) {
			return nil, "its keys are reason, owner and until, and not " + jinja.Str(key)
		}
	}
	var until time.Time
	if end := e.Get("until"); end != nil {
		var err error
		until, err = source.ParseTime(jinja.Str(end))
		if err != nil {
			return nil, "write until as 2026-01-31"
		}
	}
	return resolver.NewDeclassification(reason, owner, until, at.Path), ""
}
