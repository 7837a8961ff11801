package lsp

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"go.lsp.dev/protocol"

	"github.com/govlint/govlint/internal/base/prose"
	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/inspect"
	"github.com/govlint/govlint/internal/project"
)

// The most columns that a hover describes, and the most origins that it names for each.
const (
	shownColumns = 8
	shownOrigins = 5
)

// A mention is a name in a file, and the columns that it stands for.
type mention struct {
	view    *view
	project *project.Project
	at      protocol.Range
	columns []inspect.ColumnInfo
}

// mentionAt returns nil if no column is named at a position, or the project does not load.
func (s *server) mentionAt(ctx context.Context, at protocol.TextDocumentPositionParams) *mention {
	views := s.viewsOf(at.TextDocument)
	if len(views) == 0 {
		return nil
	}
	v := views[len(views)-1] // the nearest project
	doc := v.own[0]
	name := v.nameOf(doc)
	p, err := v.snapshot.ProjectFor(ctx, []string{name})
	if err != nil || !bearsOnSQL(p, name) || project.IsYAML(name) {
		return nil
	}
	now, err := project.Now()
	if err != nil {
		return nil
	}
	f := v.file(name)
	shown := f.parts[doc.index(at.TextDocument.URI)]
	span, columns := inspect.ColumnsAt(p, &source.File{Path: name, Text: f.contents}, shown.toFile(shown.offset(at.Position)), now)
	if len(columns) == 0 {
		return nil
	}
	return &mention{view: v, project: p, at: f.show(span).Range, columns: columns}
}

func (s *server) hover(ctx context.Context, params *protocol.HoverParams) (*protocol.Hover, error) {
	m := s.mentionAt(ctx, params.TextDocumentPositionParams)
	if m == nil {
		return nil, nil
	}
	columns := m.columns
	if columns[0].IsDefinedHere {
		columns = columns[:1] // the others are what it is made from
	}
	// Of a star's columns, those with rules matter most.
	slices.SortStableFunc(columns, func(a, b inspect.ColumnInfo) int { return len(b.Rules) - len(a.Rules) })
	var parts []string
	for _, c := range columns[:min(len(columns), shownColumns)] {
		parts = append(parts, describe(c))
	}
	if more := len(columns) - shownColumns; more > 0 {
		parts = append(parts, "and "+prose.Count(more, "more column"))
	}
	return &protocol.Hover{
		// As plain text, since names and descriptions are the users' own.
		Contents: &protocol.MarkupContent{Kind: protocol.MarkupKindPlainText, Value: strings.Join(parts, "\n\n")},
		Range:    &m.at,
	}, nil
}

func describe(c inspect.ColumnInfo) string {
	lines := []string{c.Ref.String()}
	if c.Class != "" {
		lines = append(lines, "Class: "+c.Class)
	}
	if c.Description != "" {
		lines = append(lines, c.Description)
	}
	var origins []string
	for _, origin := range c.Origins[:min(len(c.Origins), shownOrigins)] {
		origins = append(origins, strings.TrimSuffix(origin.Ref.String()+" ("+origin.Class+")", " ()"))
	}
	if more := len(c.Origins) - shownOrigins; more > 0 {
		origins = append(origins, strconv.Itoa(more)+" more")
	}
	if len(origins) > 0 {
		lines = append(lines, "Comes from "+prose.List(origins, "and"))
	}
	if c.Declassified != nil {
		lines = append(lines, "It is "+c.Declassified.String())
	}
	if len(c.Rules) == 0 {
		lines = append(lines, "No policy limits which roles may see it")
	}
	for _, r := range c.Rules {
		subject := "Policy " + r.Policy
		if r.On != c.Ref {
			subject += " on " + r.On.String()
		}
		if r.Class != "" && r.Class != c.Class {
			subject += " (" + r.Class + ")"
		}
		lines = append(lines, subject+": "+whoMaySee(r))
	}
	return strings.Join(lines, "\n")
}

func whoMaySee(r inspect.ColumnRule) string {
	var clauses []string
	if len(r.AllowedRoles) > 0 {
		clauses = append(clauses, "only "+prose.List(r.AllowedRoles, "and")+" may read it")
	}
	if len(r.DeniedRoles) > 0 {
		clauses = append(clauses, prose.List(r.DeniedRoles, "and")+" may not read it")
	}
	if r.Mask != "" {
		mask := "it needs the " + r.Mask + " mask for every role"
		if len(r.ExemptRoles) > 0 {
			mask += " but " + prose.List(r.ExemptRoles, "and")
		}
		clauses = append(clauses, mask)
	}
	return strings.Join(clauses, "; ")
}

// definition goes one step up a column's lineage.
func (s *server) definition(ctx context.Context, params *protocol.DefinitionParams) ([]protocol.Location, error) {
	locations := []protocol.Location{}
	m := s.mentionAt(ctx, params.TextDocumentPositionParams)
	if m == nil {
		return locations, nil
	}
	for _, definition := range inspect.Definitions(m.project, m.view.snapshot.Workspace().FS, m.columns) {
		at := m.view.file(definition.File.Path).show(definition.Span)
		if !slices.Contains(locations, at) {
			locations = append(locations, at)
		}
	}
	return locations, nil
}
