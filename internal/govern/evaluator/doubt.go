package evaluator

import (
	"fmt"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/govern/lineage"
	"github.com/govlint/govlint/internal/govern/policy"
	"github.com/govlint/govlint/internal/sql/resolver"
)

// presumed reports whether a table has a row only by a guess, or by way of a namesake.
func presumed(row *Row, table *resolver.Table) bool {
	return row.Guess != "" || table.Uncatalogued() && len(table.Parents) == 0 && row.Scope != table.Ref(row.Scope.Column)
}

// upstreamOfAll follows a read of another table, whose star stands for this one's listed columns too.
func (c *call) upstreamOfAll(read resolver.Read) []lineage.Upstream {
	var all []lineage.Upstream
	if read.Column == resolver.AnyColumn {
		for _, column := range read.Table.Columns {
			listed := read
			listed.Column = column.Name
			if !resolver.ContainsName(read.Except, column.Name) {
				all = append(all, c.pub.index.Upstream(listed, c.Now)...)
			}
		}
	}
	return append(all, c.pub.index.Upstream(read, c.Now)...)
}

// addDoubts tells how to end a presumption that a violation rests on, in case it is wrong.
func (r *Result) addDoubts(v *Violation, t *TableResult) {
	if t.Table.Model && len(r.columns) > 0 && v.Citation.ground == noRole { // nobody runs a model's columns
		v.Help = "say who reads the model, with an audience under contexts in govlint.yaml, or leave the column out"
	}
	var doubt string
	switch row := v.Citation.Row; {
	case slices.ContainsFunc(t.mentions, func(m mention) bool { return m.statement == v.Statement && m.access.Hidden }):
		doubt = "this reads the real table if the temporary one could not be made, so give the temporary table another name"
	case v.Cause != nil && v.Cause.Origin != nil && row.Scope.Column == "" && !row.Kind.OnUse():
		doubt = fmt.Sprintf("if %s is meant for other readers than %s, name it in a policy with %s of its own",
			t.Table.Name, row.Scope.Table, accessKey(row.Kind))
	case len(t.rows.Namesakes()) > 0 && row.Scope != t.Table.Ref(row.Scope.Column):
		doubt = fmt.Sprintf("%s is not in the catalog, so it has the rules of %s; if it is another table, add it to the catalog",
			t.Table.Ref(""), t.rows.Namesakes()[0].Ref(""))
	case row.Policy == r.call.pub.standIn:
		doubt = "no policy of this project guards the column: select it in one, or review the guess with govlint catalog classify --accept or --reject " + row.Scope.String()
	case row.Guess != "" && !r.call.pub.fallback:
		doubt = "if the guessed class is wrong, reject it: govlint catalog classify --reject " + row.Scope.String()
	default:
		return
	}
	v.Help = strings.TrimPrefix(strings.TrimSuffix(v.Help, ".")+"; "+doubt, "; ")
}

// accessKey names what a policy must have to take the place of an access rule.
func accessKey(kind policy.Kind) string {
	switch kind {
	case policy.KindRowFilter:
		return "a rowFilter"
	case policy.KindWindow:
		return "accessWindows"
	}
	return "allowedRoles"
}
