package check

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/govlint/govlint/internal/frontend"
	"github.com/govlint/govlint/internal/gate/report"
	"github.com/govlint/govlint/internal/govern/evaluator"
	"github.com/govlint/govlint/internal/govern/rule"
	"github.com/govlint/govlint/internal/sql/resolver"
)

// judgeFault reports what was not understood. It fails if governed data can reach it, and is otherwise a note.
func (d *modelRun) judgeFault(j *judgement, fault frontend.ModelFault) {
	m := j.model
	f := faultFinding(fault.Fault, report.Note, d.locate(fault.At))
	if !fault.Raised { // each model that stops itself is its own cause
		f.Problem = f.Message
	}
	f.Shared = fault.Shared
	f.Message = m.Name + " could not be analysed: " + f.Message
	if fault.InHook {
		f.Message = "a hook of " + f.Message
		f.Key.Use = "hook"
	}
	origins := d.governedIn(fault.Reads)
	if fault.AnyTable && len(origins) == 0 {
		origins = d.governedAnywhere()
	}
	if len(origins) == 0 && fault.Supposed {
		return
	}
	if len(origins) > 0 {
		j.reached = j.reached || !fault.Supposed
		f.Severity = report.Fail
		if d.project.DefaultPolicy && f.Rule == rule.OpaqueSQL {
			f.Severity = report.Warn
		}
		f.Label = origins[0] + " can reach it"
		if len(origins) > 1 {
			f.Label = fmt.Sprintf("%s and %d more can reach it", origins[0], len(origins)-1)
		}
		// A baseline that accepts this must not accept more data flowing in.
		for _, origin := range origins {
			f.Covers = append(f.Covers, report.Key{Node: m.ID, Origin: origin, Use: f.Key.Use})
		}
		f.Affected = len(m.Offspring()) - 1
	}
	if fault.Supposed {
		suppose(&f)
	}
	j.findings = append(j.findings, f)
}

// governedAtOrigins names what is governed in the models where a trail can start.
func (d *modelRun) governedAtOrigins() []string {
	var origins []*frontend.Model
	for _, m := range d.Models {
		columns := m.Columns()
		marked := slices.ContainsFunc(columns, func(c frontend.Column) bool { return c.Sensitive })
		if marked || !m.Derived && m.Ref.Table != "" {
			origins = append(origins, m)
		}
	}
	return d.governedIn(origins)
}

// governedIn names the columns and tables with restricting rules whose data the models hold.
func (d *modelRun) governedIn(models []*frontend.Model) []string {
	var names []string
	for _, m := range models {
		// Many unknown models may read the same one.
		once, _ := d.governedByModel.LoadOrStore(m, sync.OnceValue(func() []string { return d.governedInColumns(m, m.Columns()) }))
		names = append(names, once.(func() []string)()...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// holdsGoverned reports whether governedIn would name anything for a model. It stops at the first columns that tell.
func (d *modelRun) holdsGoverned(m *frontend.Model) bool {
	columns := m.Columns()
	for size := 4; ; size *= 2 {
		size = min(size, len(columns))
		if len(d.governedInColumns(m, columns[:size])) > 0 {
			return true
		}
		columns = columns[size:]
		if len(columns) == 0 {
			return false
		}
	}
}

func (d *modelRun) governedInColumns(m *frontend.Model, columns []frontend.Column) []string {
	shown := d.columnsOf(m, columns)
	shown.Transform.Function = resolver.UnknownTransform // what is not understood may decrypt them
	result, err := d.project.Engine().JudgeColumns(shown, evaluator.Context{Now: d.opts.Context.Now})
	if err != nil {
		return nil // only a context can be at fault, and this one is empty
	}
	var names []string
	for _, v := range result.Violations() {
		if v.Citation != nil {
			names = append(names, keyName(v.Citation.Scope))
		}
	}
	if u := result.Unchecked; u.Purpose || u.Role || u.Transfer { // there are rules that some audience could break
		names = append(names, strings.ToLower(m.Ref.Table))
	}
	slices.Sort(names)
	return slices.Compact(names)
}
