package inspect

import (
	"slices"
	"time"

	"github.com/govlint/govlint/internal/govern/evaluator"
	"github.com/govlint/govlint/internal/project"
	"github.com/govlint/govlint/internal/sql/resolver"
)

// A ColumnInfo says what a name in a file stands for.
type ColumnInfo struct {
	Ref resolver.Ref
	// IsDefinedHere is set on the column that the place itself gives a model or a table.
	IsDefinedHere bool
	Description   string
	// Class is empty if the column has none of its own.
	Class string
	// Origins are the columns upstream, with none of their own, that its value comes from.
	Origins []ColumnOrigin
	// Rules are those that bear on showing it.
	Rules        []ColumnRule
	Declassified *resolver.Declassification

	table *resolver.Table
}

// A ColumnOrigin is a stored column, and its class if it has one.
type ColumnOrigin struct {
	Ref   resolver.Ref
	Class string
}

// A ColumnRule says who may see a column under one policy.
type ColumnRule struct {
	Policy string
	// On is the column or table that the policy selects, which may lie upstream. Class is that column's.
	On    resolver.Ref
	Class string
	// Mask is the mask's type, or "". ExemptRoles see the raw value.
	Mask                                   string
	ExemptRoles, AllowedRoles, DeniedRoles []string
}

func describeColumn(p *project.Project, read *resolver.Read, now time.Time) ColumnInfo {
	info := ColumnInfo{Ref: read.Ref(), Class: classOf(read.Table, read.Column), table: read.Table}
	if column := read.Table.Column(read.Column); column != nil {
		info.Declassified = column.Declassified
		info.Description = column.Description
	}
	for _, up := range p.Publication.Lineage().Upstream(resolver.Read{Table: read.Table, Column: read.Column}) {
		origin := ColumnOrigin{Ref: up.Ref(), Class: classOf(up.Table, up.Ref().Column)}
		if up.Use == resolver.UseOutput && !up.Table.Derived && !slices.Contains(info.Origins, origin) {
			info.Origins = append(info.Origins, origin)
		}
	}
	shown := evaluator.Columns{Table: read.Table, Names: []string{read.Column}}
	result, err := p.Engine().JudgeColumns(shown, evaluator.Context{Now: now})
	if err != nil {
		return info // only a context can be at fault, and this one is empty
	}
	for _, table := range result.Tables {
		for _, cited := range table.Citations {
			rule, ok := ruleOf(cited)
			same := func(other ColumnRule) bool { return other.Policy == rule.Policy && other.On == rule.On }
			if ok && !slices.ContainsFunc(info.Rules, same) {
				info.Rules = append(info.Rules, rule)
			}
		}
	}
	return info
}

func classOf(table *resolver.Table, name string) string {
	if column := table.Column(name); column != nil {
		return column.Class
	}
	return ""
}

// ruleOf returns false for a policy that does not say who may see the data.
func ruleOf(cited evaluator.Citation) (ColumnRule, bool) {
	access := cited.Policy.Spec.AccessControl
	if access == nil {
		return ColumnRule{}, false
	}
	rule := ColumnRule{
		Policy:       cited.Policy.Name(),
		On:           cited.Scope,
		Class:        cited.Class,
		AllowedRoles: access.AllowedRoles,
		DeniedRoles:  access.DeniedRoles,
	}
	if access.Masking != nil && cited.Scope.Column != "" {
		rule.Mask = access.Masking.Type
		rule.ExemptRoles = access.Masking.ExemptRoles
	}
	return rule, rule.Mask != "" || len(rule.AllowedRoles)+len(rule.DeniedRoles) > 0
}
