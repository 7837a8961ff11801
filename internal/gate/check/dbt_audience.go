package check

import (
	"cmp"
	"slices"

	"github.com/govlint/govlint/internal/frontend/dbt"
	"github.com/govlint/govlint/internal/frontend/dbt/reader"
	"github.com/govlint/govlint/internal/govern/evaluator"
	"github.com/govlint/govlint/internal/project"
)

// audiencesOf returns who reads a node, and the columns that they see. With no columns, nobody is known to.
func (d *dbtRun) audiencesOf(n *dbt.Node, place project.Place) ([]evaluator.Context, []*dbt.Column) {
	note := annotationOf(n.Meta)
	who, named := d.project.Config.Audience(place, d.caller())
	offered := len(place.Exposures) > 0 || n.Served
	switch {
	case n.Materialized() == "ephemeral" || n.Temporary || !n.Derived() && !offered && len(n.Grantees) == 0:
		return nil, nil
	case note.Get("skip") == true && d.maySkip(n):
		d.note("dbt: " + n.Label() + " was skipped, as its meta.metatate asks")
		return nil, nil
	case note.Dict != nil:
		who = annotated(note, who, d.caller(), "purpose.allowed_use")
	case named, offered, isReadByAnyone(n):
	case len(n.Grantees) > 0:
		return d.grantees(n), n.Columns
	default:
		return []evaluator.Context{who}, slices.DeleteFunc(slices.Clone(n.Columns), func(c *dbt.Column) bool { return !c.Published })
	}
	audiences := []evaluator.Context{who}
	if who.Role != d.opts.Context.Role && slices.Contains(n.Grantees, dbt.Everyone) { // whatever role its context names
		who.Role = d.opts.Context.Role
		audiences = append(audiences, who)
	}
	return audiences, n.Columns
}

// isReadByAnyone reports whether a node that no context selects has an audience all the same.
func isReadByAnyone(n *dbt.Node) bool {
	switch {
	case n.Owner != nil, n.Kind == reader.Test, n.Kind == reader.Export:
		return true
	case n.Setting("access") == "public", n.Materialized() == "external":
		return true
	}
	return n.Kind == reader.Model && !n.IsPlumbing()
}

func (d *dbtRun) grantees(n *dbt.Node) (audiences []evaluator.Context) {
	for _, role := range n.Grantees {
		who := d.caller()
		if role != dbt.Everyone {
			who.Role = cmp.Or(who.Role, role)
		}
		audiences = append(audiences, who)
	}
	return audiences
}
