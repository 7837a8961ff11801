package project

import (
	"cmp"
	"slices"

	"github.com/govlint/govlint/internal/frontend"
	"github.com/govlint/govlint/internal/govern/evaluator"
	"github.com/govlint/govlint/internal/sql/resolver"
)

// AudiencesOf returns who reads a model, which has a file. If publishedOnly is set, they see only
// its columns that are published by themselves. flags are what the command line says of them.
func (p *Project) AudiencesOf(m *frontend.Model, flags evaluator.Context) (audiences []evaluator.Context, publishedOnly bool) {
	stated := m.Audience
	who, named := p.Config.Audience(Place{Path: m.At.File.Path, Tags: m.Tags, Exposures: m.Exposures}, flags)
	switch {
	case stated.Unstored || !m.Derived && !stated.Offered && len(stated.Grantees) == 0:
		return nil, false
	case stated.Annotation != nil:
		who = stated.Annotation.Apply(who, flags)
	case named, stated.Offered, stated.Public:
	case len(stated.Grantees) > 0:
		return grantees(stated.Grantees, flags), false
	default:
		return []evaluator.Context{who}, true
	}
	audiences = []evaluator.Context{who}
	if who.Role != flags.Role && slices.Contains(stated.Grantees, frontend.Everyone) { // whatever role its context names
		who.Role = flags.Role
		audiences = append(audiences, who)
	}
	return audiences, false
}

func grantees(roles []string, flags evaluator.Context) []evaluator.Context {
	var audiences []evaluator.Context
	for _, role := range roles {
		who := flags
		if role != frontend.Everyone {
			who.Role = cmp.Or(who.Role, role)
		}
		audiences = append(audiences, who)
	}
	return audiences
}

// An Audience is some readers of a model, as a snapshot stores them. It decides no answer. With
// it, the server's pages can show a leak as a check does.
type Audience struct {
	Model resolver.Ref `json:"model"`
	// Columns is empty if they see all of them.
	Columns                 []string `json:"columns,omitempty"`
	Role                    string   `json:"role,omitempty"`
	Purpose                 string   `json:"purpose,omitempty"`
	Scenario                string   `json:"scenario,omitempty"`
	Use                     string   `json:"use,omitempty"`
	Operation               string   `json:"operation,omitempty"`
	DestinationSystem       string   `json:"destination_system,omitempty"`
	DestinationJurisdiction string   `json:"destination_jurisdiction,omitempty"`
	ConsumerJurisdiction    string   `json:"consumer_jurisdiction,omitempty"`
}

// Context returns what the audience's reads are judged for, but for the time.
func (a *Audience) Context() evaluator.Context {
	return evaluator.Context{
		Role: a.Role, Purpose: a.Purpose, Scenario: a.Scenario, Use: a.Use, Operation: a.Operation,
		DestinationSystem: a.DestinationSystem, DestinationJurisdiction: a.DestinationJurisdiction, ConsumerJurisdiction: a.ConsumerJurisdiction,
	}
}

// audiences lists the readers of every model that a check would judge.
func (p *Project) audiences() []Audience {
	if p.Framework == nil {
		return nil
	}
	var all []Audience
	for _, m := range p.Framework.Build().Models {
		skipped := m.Audience.Annotation != nil && m.Audience.Annotation.Skip
		if m.At.File == nil || m.Ref.Table == "" || skipped || p.Config.Excluded(m.At.File.Path) {
			continue
		}
		readers, publishedOnly := p.AudiencesOf(m, evaluator.Context{})
		var columns []string
		if publishedOnly {
			columns = publishedColumns(m)
			if len(columns) == 0 {
				continue
			}
		}
		for _, who := range readers {
			all = append(all, Audience{
				Model: m.Ref, Columns: columns, Role: who.Role, Purpose: who.Purpose, Scenario: who.Scenario, Use: who.Use, Operation: who.Operation,
				DestinationSystem: who.DestinationSystem, DestinationJurisdiction: who.DestinationJurisdiction, ConsumerJurisdiction: who.ConsumerJurisdiction,
			})
		}
	}
	return all
}

func publishedColumns(m *frontend.Model) (names []string) {
	for _, column := range m.Columns() {
		if column.Published {
			names = append(names, column.Name)
		}
	}
	return names
}
