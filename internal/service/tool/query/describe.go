package query

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/govlint/govlint/internal/base/lists"
	"github.com/govlint/govlint/internal/base/prose"
	"github.com/govlint/govlint/internal/govern/enforce"
	"github.com/govlint/govlint/internal/govern/engine"
	"github.com/govlint/govlint/internal/govern/evaluator"
	"github.com/govlint/govlint/internal/govern/rule"
	"github.com/govlint/govlint/internal/service/tool"
	"github.com/govlint/govlint/internal/service/tool/answer"
	"github.com/govlint/govlint/internal/sql/resolver"
)

// DescribeInput is the input of describe_tables.
type DescribeInput struct {
	Search string `json:"search,omitzero" len:"0,255" doc:"Words to look for in the names and meanings of tables and columns. Leave out to list all."`
	Cursor string `json:"cursor,omitzero" len:"0,64"`
}

// A Description is one page of tables.
type Description struct {
	Dialect string  `json:"dialect"`
	Tables  []Table `json:"tables"`
	Next    string  `json:"next_cursor,omitzero"`
	Note    string  `json:"note,omitzero"`
}

// A Table is a table or a view, named as SQL must name it.
type Table struct {
	Name    string   `json:"name"`
	Meaning string   `json:"meaning,omitzero"`
	Filters []string `json:"filters,omitzero" doc:"You see only the rows that meet these."`
	Needs   []string `json:"needs,omitzero" doc:"Why it needs a purpose_key or a review."`
	Columns []Column `json:"columns"`
}

// A Column is a column that the caller may use in some way.
type Column struct {
	Name    string   `json:"name"`
	Type    string   `json:"type,omitzero"`
	Meaning string   `json:"meaning,omitzero"`
	Mask    string   `json:"mask,omitzero"`
	Needs   []string `json:"needs,omitzero"`
}

// A page ends once it has this many tables or columns. A table is never split.
const (
	pageTables  = 25
	pageColumns = 250
	maxMeaning  = 300
)

func (s Service) describe(_ context.Context, call *tool.Call, in *DescribeInput) (any, error) {
	e := engineFor(call, s.runs(call.Caller))
	found := search(e.Catalog().Tables(), in.Search)
	next, err := offsetOf(in.Cursor, cursorPrefix(call, in.Search), len(found))
	if err != nil {
		return nil, err
	}
	who := evaluator.Context{Role: call.Role, Purpose: call.Purpose, Now: call.Now}
	page := &Description{Dialect: e.Settings().Dialect.String()}
	var described []resolver.Ref
	var columns, ungoverned int
	for ; next < len(found) && !call.Published.Empty(); next++ {
		judged, err := e.JudgeColumns(evaluator.AllColumns(found[next]), who)
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(judged.Violations(), func(v evaluator.Violation) bool { return v.Rule == rule.UngovernedTable }) {
			ungoverned++
			continue
		}
		table, usable := describeTable(e, found[next], judged)
		if !usable {
			continue
		}
		if len(page.Tables) == pageTables || columns >= pageColumns {
			page.Next = cursorPrefix(call, in.Search) + strconv.Itoa(next)
			break
		}
		page.Tables = append(page.Tables, table)
		described = append(described, found[next].Ref(""))
		columns += len(table.Columns)
	}
	switch {
	case call.Published.Empty():
		page.Note = "No policies are published, so no table may be used."
	case ungoverned > 0:
		page.Note = fmt.Sprintf("Tables that no policy governs are left out (%d). A steward can open one by selecting it in a policy.", ungoverned)
	case len(page.Tables) == 0 && in.Search != "":
		page.Note = "No table that you may use matches. Try other words, or leave search out."
	}
	call.Record, err = answer.DescriptionRecord(call, describeTables, described)
	return page, err
}

// describeTable reports false for a table that no query of the caller's could read.
func describeTable(e engine.Engine, table *resolver.Table, judged *evaluator.Result) (Table, bool) {
	dialect := e.Settings().Dialect
	if slices.ContainsFunc(judged.ViewFilters(table, dialect), func(f evaluator.ViewFilter) bool { return f.Bypassed }) {
		return Table{}, false
	}
	described := Table{Name: enforce.TableName(e, table.Ref("")), Meaning: prose.Clip(oneLine(table.Description), maxMeaning)}
	for _, limit := range judged.RowLimits(&judged.Tables[0], dialect) {
		if limit.Fault != "" {
			described.Needs = lists.AppendNew(described.Needs, "its row filter cannot be applied: "+limit.Fault)
		} else {
			described.Filters = append(described.Filters, oneLine(limit.SQL))
		}
	}
	byColumn := map[string][]evaluator.Violation{}
	for _, v := range judged.Violations() {
		switch {
		case v.Citation == nil || v.Citation.Limits():
		case v.Citation.Scope.Column != "":
			byColumn[v.Ref.Column] = append(byColumn[v.Ref.Column], v)
		case v.Citation.Decision == evaluator.RequireReview:
			described.Needs = lists.AppendNew(described.Needs, v.Why)
		default:
			return Table{}, false
		}
	}
	for i := range table.Columns {
		if column, usable := describeColumn(e, &table.Columns[i], byColumn[table.Columns[i].Name]); usable {
			described.Columns = append(described.Columns, column)
		}
	}
	return described, len(described.Columns) > 0
}

func describeColumn(e engine.Engine, column *resolver.Column, violations []evaluator.Violation) (Column, bool) {
	described := Column{Name: enforce.ColumnName(e, column), Type: column.Type, Meaning: prose.Clip(oneLine(cmp.Or(column.Description, column.Class)), maxMeaning)}
	for _, v := range violations {
		switch {
		case v.Rule == rule.MaskRequired && v.Cause.Origin != nil && v.Cause.Origin.Use != resolver.UseOutput:
			return Column{}, false // the view's own SQL uses a masked value, which masking this column does not undo
		case v.Rule == rule.MaskRequired:
			mask := v.Citation.Policy.Masking()
			described.Mask = mask.Type
			if len(mask.AllowIn) > 0 {
				described.Mask += "; usable raw in " + strings.Join(mask.AllowIn, ", ")
			}
		case v.Citation.Decision == evaluator.RequireReview:
			described.Needs = lists.AppendNew(described.Needs, v.Why)
		default:
			return Column{}, false
		}
	}
	return described, true
}
