package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/base/prose"
	"github.com/govlint/govlint/internal/gate/report"
	"github.com/govlint/govlint/internal/govern/rule"
	"github.com/govlint/govlint/internal/project/layout"
)

// SQL that cannot be checked has few causes, and each has one remedy. These folds report each cause once.

// A gap is a reason why the text of some SQL is not known.
type gap struct {
	what, remedy string
}

const acceptRest = "or read each once and accept it with govlint baseline FILE --reason ..., after which only new ones fail"

var (
	inTemplates = gap{"templates have parts that only a real run fills in", "check the SQL that they render, and list them under exclude in govlint.yaml; " + acceptRest}
	inPython    = gap{"Python builds SQL from names or text that only a real run has", "take the names from constants; " + acceptRest}
	inUpkeep    = gap{"migrations or maintenance scripts run statements whose text is not known", "decide once whether anyone reads what they return; if nobody does, accept them with govlint baseline FILE --reason ..., after which only new ones fail"}
	inSQL       = gap{"SQL runs statements or routines whose text is not known", "write the statements out, or put the routines' DDL in the catalog; " + acceptRest}
)

// byGap groups the scripts whose text is not known for the same reason.
func (all *folder) byGap(m member) (gap, bool) {
	if !m.Rule.Unchecked() || m.file.Node != "" || m.file.Aside && !all.catalog[m.file.Path] || m.Severity == report.Note {
		return gap{}, false
	}
	isTemplate, known := all.templates[m.file]
	if !known {
		text := all.text(m.file.Path)
		isTemplate = strings.Contains(text, "{{") || strings.Contains(text, "{%")
		all.templates[m.file] = isTemplate
	}
	switch {
	case isPython(m.file.Path):
		return inPython, m.Rule == rule.OpaqueSQL
	case isTemplate:
		return inTemplates, true
	}
	return inSQL, m.Rule == rule.OpaqueSQL && m.Line > 0
}

func (all *folder) mergeGap(group []member) bool {
	if len(group) < 2 {
		return false
	}
	sortGravestFirst(group)
	cause, _ := all.byGap(group[0])
	if cause == inSQL && !slices.ContainsFunc(group, func(m member) bool { return !layout.IsUpkeep(m.file.Path) }) {
		cause = inUpkeep
	}
	f := gather(group)
	f.Message = fmt.Sprintf("%s, so it is not known what they read: %s in %s", cause.what, prose.Count(len(group), "place"), prose.Count(len(f.Elsewhere)+1, "file"))
	f.Help = cause.remedy
	return true
}

type faultKey struct {
	file *report.File
	rule rule.ID
}

// byFaultyFile groups the names that one script gets wrong, or its syntax errors.
func byFaultyFile(m member) (faultKey, bool) {
	mendable := m.Rule == rule.UnresolvedName || m.Rule == rule.UnparsedSQL || m.Rule == rule.ReviewRequired
	return faultKey{m.file, m.Rule}, mendable && m.file.Node == ""
}

func mergeFaults(group []member) bool {
	if len(group) < 2 {
		return false
	}
	sortGravestFirst(group)
	gather(group).Message += "; this file has " + prose.Count(len(group)-1, "more such finding")
	return true
}

// byMissingInput groups the models that name a model or a source which the project lacks.
func byMissingInput(m member) (report.Severity, bool) {
	return m.Severity, m.Missing != "" && m.Shared == ""
}

func mergeMissingInputs(group []member) bool {
	if len(others(group)) == 0 {
		return false
	}
	var names []string
	for _, m := range group {
		names = append(names, m.Missing)
	}
	f := standFor(group)
	f.Message = fmt.Sprintf("%s could not be analysed, since the project lacks what they read: %s", prose.Count(len(f.Elsewhere)+1, "model"), manyOf(distinct(names)))
	f.Help = "define those models, seeds or sources, or correct their names; if this project is a package, check the project that installs it and defines them"
	return true
}

// byUndefinedFunction groups the calls of all the functions that have no definition, since one list in a policy can name them.
func byUndefinedFunction(m member) (rule.ID, bool) {
	return m.Rule, m.Rule == rule.UnknownFunction && m.Severity != report.Note
}

func mergeUndefinedFunctions(group []member) bool {
	var names []string
	for _, m := range group {
		names = append(names, m.Key.Column)
	}
	names = distinct(names)
	if len(names) < 2 {
		return false
	}
	sortGravestFirst(group)
	f := standFor(group)
	f.Message = fmt.Sprintf("%d functions have no definition, so what they read is not known: %s", len(names), manyOf(names))
	f.Help = "add their definitions to the repository or the catalog, or list those that read only their arguments under readOnlyFunctions in a policy"
	return true
}

// byModelFault groups the models that fail in the same way. One that stops itself has no Problem, and is its own cause.
func byModelFault(m member) (sharedKey, bool) {
	key := sharedKey{m.Rule, m.Problem, m.Severity}
	if m.Shared != "" {
		key.cause = m.Shared
	}
	return key, m.Problem != ""
}

func mergeModelFaults(group []member) bool {
	if len(others(group)) == 0 {
		return false
	}
	f := standFor(group)
	f.Affected = max(f.Affected, len(f.Elsewhere))
	return true
}
