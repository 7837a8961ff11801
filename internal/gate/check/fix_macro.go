package check

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/gate/baseline"
	"github.com/govlint/govlint/internal/gate/report"
	"github.com/govlint/govlint/internal/govern/fix"
	"github.com/govlint/govlint/internal/govern/policy"
)

// macroCalls are the rewrites that are Jinja, such as {{ pseudonym('{}') }}. A fix is planned on
// rendered SQL, where a marked call of the accepted function stands in for each.
type macroCalls []string

var standInCall = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s)[\w.]+\(/\*macro (\d+)\*/(.*?)/\*end\*/\)`)
})

func (m *macroCalls) standIn(mask *policy.Masking, rewrite string) string {
	if !strings.Contains(rewrite, "{{") || len(mask.SatisfiedBy) == 0 {
		return rewrite
	}
	if !slices.Contains(*m, rewrite) {
		*m = append(*m, rewrite)
	}
	return fmt.Sprintf("%s(/*macro %d*/{}/*end*/)", mask.SatisfiedBy[0], slices.Index(*m, rewrite))
}

func (m *macroCalls) restore(text string) string {
	return standInCall().ReplaceAllStringFunc(text, func(call string) string {
		parts := standInCall().FindStringSubmatch(call)
		if i, err := strconv.Atoi(parts[1]); err == nil && i < len(*m) {
			return strings.ReplaceAll((*m)[i], "{}", parts[2])
		}
		return call
	})
}

// confirmMacros renders the project again with the fixes that call macros, and withdraws those of any model that they do not cure.
func (c *checker) confirmMacros(ctx context.Context, files []*report.File) error {
	var fixed []source.File
	files = slices.DeleteFunc(slices.Clone(files), func(file *report.File) bool {
		return file.Node == "" || !slices.ContainsFunc(file.Findings, callsMacro)
	})
	for _, file := range files {
		text, err := c.ws.Read(file.Path)
		if err != nil {
			return err
		}
		fixed = append(fixed, source.File{Path: file.Path, Text: fix.Apply(text, allEdits(file.Findings))})
	}
	if len(files) == 0 {
		return nil
	}
	again, err := newChecker(ctx, c.ws.With(source.Overlay(c.ws.FS, fixed)), c.opts, c.trusted)
	if err != nil {
		return err
	}
	models, err := again.models(ctx, &scope{whole: true})
	if err != nil {
		return err
	}
	remaining := map[baseline.ID]bool{}
	understood := map[string]bool{}
	for _, model := range models {
		understood[model.Node] = !model.Unanalysed
		for _, f := range model.Findings {
			remaining[leakID(f)] = true
		}
	}
	notCured := func(f report.Finding) bool { return f.Fix != nil && remaining[leakID(f)] }
	for _, file := range files {
		if !understood[file.Node] || slices.ContainsFunc(file.Findings, notCured) {
			withdrawFixes(file)
		}
	}
	return nil
}

// leakID identifies a finding whatever function the value goes through.
func leakID(f report.Finding) baseline.ID {
	f.Key.Use = ""
	return baseline.ID{Rule: f.Rule, Key: f.Key}
}

func withdrawFixes(file *report.File) {
	file.Patch = nil
	for i := range file.Findings {
		file.Findings[i].Fix = nil
	}
}

func callsMacro(f report.Finding) bool {
	return f.Fix != nil && slices.ContainsFunc(f.Fix.Edits, func(e report.Edit) bool { return strings.Contains(e.Text, "{{") })
}

// allEdits merges the edits of findings. Where two fixes overlap, the first wins.
func allEdits(findings []report.Finding) (all []fix.Edit) {
	for _, f := range findings {
		if f.Fix == nil {
			continue
		}
		more := slices.Clone(all)
		for _, e := range f.Fix.Edits {
			more = append(more, fix.Edit{Span: e.Span, Text: e.Text})
		}
		if _, ok := fix.Merge(more); ok {
			all = more
		}
	}
	all, _ = fix.Merge(all)
	return all
}
