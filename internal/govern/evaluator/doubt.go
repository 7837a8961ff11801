package evaluator

import (
	"fmt"
	"strings"

	"github.com/govlint/govlint/internal/govern/lineage"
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
	var doubt string
	switch row := v.Citation.Row; {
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
