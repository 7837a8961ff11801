package lsp

import (
	"context"
	"errors"
	"maps"
	"reflect"
	"slices"
	"strings"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/gate/check"
	"github.com/govlint/govlint/internal/gate/report"
	"github.com/govlint/govlint/internal/govern/rule"
	"github.com/govlint/govlint/internal/project"
)

// diagnostics holds those of each file, by its path on the disk.
type diagnostics map[string][]protocol.Diagnostic

// publishDiagnostics works out the diagnostics after each change, until ctx ends.
func (s *server) publishDiagnostics(ctx context.Context) {
	var shown diagnostics
	for {
		select {
		case <-ctx.Done():
			return
		case <-s.wake:
		}
		round, stop := context.WithCancel(ctx)
		views := s.beginRound(stop)
		found := diagnostics{}
		for _, v := range views {
			v.diagnose(round, s.opts, found)
		}
		if round.Err() == nil { // otherwise there has been another change, and these are stale
			s.publish(ctx, views, shown, found)
			shown = found
		}
		stop()
	}
}

// beginRound returns a view of each project that has open documents, and lets go of the others.
func (s *server) beginRound(stop context.CancelFunc) []*view {
	s.mu.Lock()
	refresh := s.diskChanged
	s.diskChanged = false
	projects := slices.Collect(maps.Values(s.projects))
	s.mu.Unlock()
	for _, p := range projects {
		if refresh {
			p.session.Refresh()
		}
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	s.stopRound = stop
	var views []*view
	byProject := map[*openProject]*view{}
	for _, path := range slices.Sorted(maps.Keys(s.documents)) {
		doc := s.documents[path]
		if byProject[doc.project] == nil {
			byProject[doc.project] = newView(doc.project)
			views = append(views, byProject[doc.project])
		}
		byProject[doc.project].documents = append(byProject[doc.project].documents, doc)
	}
	maps.DeleteFunc(s.projects, func(_ string, p *openProject) bool { return byProject[p] == nil })
	return views
}

// publish sends the diagnostics of each open document, and those of any other file if they have changed.
func (s *server) publish(ctx context.Context, views []*view, shown, found diagnostics) {
	due := map[string]*protocol.PublishDiagnosticsParams{}
	for _, path := range slices.Concat(slices.Collect(maps.Keys(shown)), slices.Collect(maps.Keys(found))) {
		if !reflect.DeepEqual(shown[path], found[path]) {
			due[path] = &protocol.PublishDiagnosticsParams{URI: uri.File(path)}
		}
	}
	for _, v := range views {
		for _, doc := range v.documents {
			due[v.path(doc.file.Path)] = &protocol.PublishDiagnosticsParams{URI: doc.uri, Version: protocol.NewOptional(doc.version)}
		}
	}
	for _, path := range slices.Sorted(maps.Keys(due)) {
		due[path].Diagnostics = append([]protocol.Diagnostic{}, found[path]...)
		s.notify(ctx, protocol.MethodTextDocumentPublishDiagnostics, due[path])
	}
}

func (v *view) diagnose(ctx context.Context, opts check.Options, found diagnostics) {
	opts.SkipFixes = true
	opts.Unfolded = true
	r, err := v.check(ctx, opts)
	if err != nil {
		v.diagnoseFailure(err, found)
		return
	}
	unparsed := map[string]bool{}
	for f := range r.Findings() {
		if f.Rule == rule.UnparsedSQL {
			if unparsed[f.Path] { // what is half typed is said once
				continue
			}
			unparsed[f.Path] = true
		}
		found[v.path(f.Path)] = append(found[v.path(f.Path)], v.diagnosticOf(f))
	}
	if p, err := v.snapshot.Project(ctx); err == nil {
		for _, warning := range p.Warnings {
			v.addMistake(warning, protocol.DiagnosticSeverityWarning, found)
		}
	}
}

// diagnoseFailure shows each mistake in its own file. It also tells each open file of SQL that it was not checked, which would otherwise look clean.
func (v *view) diagnoseFailure(err error, found diagnostics) {
	for _, mistake := range mistakesIn(err) {
		v.addMistake(mistake, protocol.DiagnosticSeverityError, found)
	}
	cause, _, _ := strings.Cut(err.Error(), "\n")
	frontends := project.CommonFrontends()
	for _, doc := range v.documents {
		path := v.path(doc.file.Path)
		if len(found[path]) == 0 && frontends.Claims(doc.file.Path) {
			at := v.text(doc.file.Path).rangeOf(report.Location{})
			found[path] = append(found[path], newDiagnostic(at, protocol.DiagnosticSeverityWarning, "this file was not checked: "+cause))
		}
	}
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
	if mistake.Path == "" {
		return
	}
	at := v.text(mistake.Path).rangeOf(report.Location{Line: mistake.Line, Column: mistake.Column})
	path := v.path(mistake.Path)
	found[path] = append(found[path], newDiagnostic(at, severity, mistake.Message))
}

func newDiagnostic(at protocol.Range, severity protocol.DiagnosticSeverity, message string) protocol.Diagnostic {
	return protocol.Diagnostic{Range: at, Severity: severity, Source: protocol.NewOptional("govlint"), Message: protocol.String(message)}
}

func (v *view) diagnosticOf(f *report.Finding) protocol.Diagnostic {
	message := f.Message
	if f.Help != "" {
		message += "\n" + f.Help
	}
	d := newDiagnostic(v.text(f.Path).rangeOf(f.Location), severityOf(f), message)
	d.Code = protocol.String(f.Rule)
	relate := func(at report.Location, message string) {
		if at.Line > 0 {
			d.RelatedInformation = append(d.RelatedInformation, protocol.DiagnosticRelatedInformation{Location: v.location(at), Message: message})
		}
	}
	for _, hop := range f.Lineage {
		relate(hop.Location, strings.TrimSuffix(hop.Name+": "+hop.How, ": "))
	}
	for _, place := range f.Also {
		relate(place.Location, "it is read here too")
	}
	if f.Source != nil {
		relate(f.Source.Location, strings.TrimSuffix("policy "+f.Policy+": "+f.Source.Reason, ": "))
	}
	return d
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
