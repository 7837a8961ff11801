package lsp

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/govlint/govlint/internal/base/prose"
	"github.com/govlint/govlint/internal/inspect"
	"github.com/govlint/govlint/internal/project"
)

// The most columns that a hover describes, and the most origins that it names for each.
const (
	shownColumns = 8
	shownOrigins = 5
)

// columnsAt returns what the name at a position stands for, and nothing if the project does not load.
func (s *server) columnsAt(ctx context.Context, at protocol.TextDocumentPositionParams) (*view, []inspect.ColumnInfo) {
	v := s.viewOf(at.TextDocument)
	if v == nil {
		return nil, nil
	}
	file := v.documents[0].file
	p, err := v.snapshot.Project(ctx)
	if err != nil || !bearsOnSQL(p, file.Path) || project.IsYAML(file.Path) {
		return nil, nil
	}
	now, err := project.Now()
	if err != nil {
		return nil, nil
	}
	return v, inspect.ColumnsAt(p, v.snapshot.Workspace().FS, file, v.text(file.Path).offset(at.Position), now)
}

func (s *server) hover(ctx context.Context, params *protocol.HoverParams) (*protocol.Hover, error) {
	v, columns := s.columnsAt(ctx, params.TextDocumentPositionParams)
	if len(columns) == 0 {
		return nil, nil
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
		Range:    new(v.text(v.documents[0].file.Path).spanRange(columns[0].Span)),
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
		origins = append(origins, origin.String())
	}
	if more := len(c.Origins) - shownOrigins; more > 0 {
		origins = append(origins, strconv.Itoa(more)+" more")
	}
	if len(origins) > 0 {
		lines = append(lines, "Comes from "+prose.List(origins, "and"))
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
	v, columns := s.columnsAt(ctx, params.TextDocumentPositionParams)
	locations := []protocol.Location{}
	for _, c := range columns {
		if c.Definition.File == nil {
			continue
		}
		name := c.Definition.File.Path
		at := protocol.Location{URI: uri.File(v.path(name)), Range: v.text(name).spanRange(c.Definition.Span)}
		if !slices.Contains(locations, at) {
			locations = append(locations, at)
		}
	}
	return locations, nil
}
