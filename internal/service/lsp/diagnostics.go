package lsp

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/gate/report"
	"github.com/govlint/govlint/internal/govern/rule"
	"github.com/govlint/govlint/internal/project"
)

// diagnostics holds those of each buffer or file.
type diagnostics map[uri.URI][]protocol.Diagnostic

func (all diagnostics) add(id uri.URI, d protocol.Diagnostic) { all[id] = append(all[id], d) }

// merge adds another project's diagnostics, but for those that both have.
func (all diagnostics) merge(other diagnostics) {
	for id, list := range other {
		known := all[id]
		for _, d := range list {
			same := func(k protocol.Diagnostic) bool {
				return k.Range == d.Range && k.Severity == d.Severity && k.Message == d.Message
			}
			if !slices.ContainsFunc(known, same) {
				all.add(id, d)
			}
		}
	}
}

func (v *view) diagnose(ctx context.Context) diagnostics {
	p, r, err := v.check(ctx)
	if err != nil {
		return v.diagnoseFailure(err)
	}
	found := diagnostics{}
	for _, f := range calmFindings(r) {
		found.add(v.diagnosticOf(f))
	}
	for _, warning := range p.Warnings {
		v.addMistake(warning, protocol.DiagnosticSeverityWarning, found)
	}
	return found
}

// calmFindings has one finding for all that is half typed in a file. Whether its suppressions are needed is not known until it parses.
func calmFindings(r *report.Report) []*report.Finding {
	unparsed := map[string]*report.Finding{}
	for f := range r.Findings() {
		if f.Rule == rule.UnparsedSQL && unparsed[f.Path] == nil {
			unparsed[f.Path] = f
		}
	}
	var kept []*report.Finding
	for f := range r.Findings() {
		first := unparsed[f.Path]
		if first == nil || f == first || f.Rule != rule.UnparsedSQL && f.Rule != rule.UnusedSuppression {
			kept = append(kept, f)
		}
	}
	return kept
}

// diagnoseFailure shows each mistake in its own file. It also tells each open file of SQL that it was not checked, which would otherwise look clean.
func (v *view) diagnoseFailure(err error) diagnostics {
	found := diagnostics{}
	for _, mistake := range mistakesIn(err) {
		v.addMistake(mistake, protocol.DiagnosticSeverityError, found)
	}
	unplaced := len(found) == 0
	cause, _, _ := strings.Cut(err.Error(), "\n")
	frontends := project.CommonFrontends()
	for _, doc := range v.own {
		name := filepath.Base(doc.path)
		at := doc.file().show(source.Span{})
		holdsSQL := frontends.Claims(name) || strings.EqualFold(filepath.Ext(name), ".sqlx")
		if len(found[at.URI]) == 0 && (holdsSQL || unplaced) {
			found.add(at.URI, newDiagnostic(at.Range, protocol.DiagnosticSeverityWarning, "this file was not checked: "+cause))
		}
	}
	return found
}

func mistakesIn(err error) []*source.Error {
	if joined, ok := err.(interface{ Unwrap() []error }); ok { // each of the joined errors is wanted
		var all []*source.Error
		for _, inner := range joined.Unwrap() {
			all = append(all, mistakesIn(inner)...)
		}
		return all
	}
	if mistake, ok := errors.AsType[*source.Error](err); ok {
		return []*source.Error{mistake}
	}
	return nil
}

func (v *view) addMistake(mistake *source.Error, severity protocol.DiagnosticSeverity, found diagnostics) {
	if mistake.Path == "" || v.snapshot == nil {
		return
	}
	at := v.location(report.Location{Path: mistake.Path, Line: mistake.Line, Column: mistake.Column})
	found.add(at.URI, newDiagnostic(at.Range, severity, mistake.Message))
}

func newDiagnostic(at protocol.Range, severity protocol.DiagnosticSeverity, message string) protocol.Diagnostic {
	return protocol.Diagnostic{Range: at, Severity: severity, Source: protocol.NewOptional("govlint"), Message: protocol.String(message)}
}

func (v *view) diagnosticOf(f *report.Finding) (uri.URI, protocol.Diagnostic) {
	message := f.Message
	if f.Help != "" {
		message += "\n" + f.Help
	}
	place := v.location(f.Location)
	d := newDiagnostic(place.Range, severityOf(f), message)
	d.Code = protocol.String(f.Rule)
	relate := func(at report.Location, message string) {
		if at.Line > 0 {
			d.RelatedInformation = append(d.RelatedInformation, protocol.DiagnosticRelatedInformation{Location: v.location(at), Message: message})
		}
	}
	for _, hop := range f.Lineage {
		relate(hop.Location, strings.TrimSuffix(hop.Name+": "+hop.How, ": "))
	}
	for _, other := range f.Also {
		relate(other.Location, "it is read here too")
	}
	if f.Source != nil {
		relate(f.Source.Location, strings.TrimSuffix("policy "+f.Policy+": "+f.Source.Reason, ": "))
	}
	return place.URI, d
}

// severityOf makes a warning of SQL that does not parse, since in an editor it is usually still being typed.
func severityOf(f *report.Finding) protocol.DiagnosticSeverity {
	switch {
	case f.Severity == report.Note:
		return protocol.DiagnosticSeverityInformation
	case f.Severity == report.Warn || f.Rule == rule.UnparsedSQL:
		return protocol.DiagnosticSeverityWarning
	}
	return protocol.DiagnosticSeverityError
}
