package check

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/govlint/govlint/internal/base/atomicfile"
	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/gate/report"
	"github.com/govlint/govlint/internal/govern/evaluator"
	"github.com/govlint/govlint/internal/govern/fix"
	"github.com/govlint/govlint/internal/govern/rule"
	"github.com/govlint/govlint/parser"
)

// Proving a fix costs several checks of its statement, so Check does it only
// for the first findings: at most this many, in at most this much SQL.
const (
	maxFixed      = 200
	maxFixedBytes = 512 << 10
)

// FixOptions says what Fix does.
type FixOptions struct {
	// Drop takes columns out of results, where the default is to mask them.
	Drop bool
	// Write replaces the files, but none until all the new texts are on disk.
	Write bool
}

// Fix is Check with the edits of every finding that has a fix. Each file
// that the safe ones change has a Patch. The findings are those before it.
func Fix(ctx context.Context, opts Options, how FixOptions) (*report.Report, error) {
	if opts.Staged || opts.Since != "" || opts.PolicyRef != "" {
		return nil, errors.New("fixes are made to the files in the working tree")
	}
	opts.fixing = &how
	r, err := Check(ctx, opts)
	if err != nil || !how.Write {
		return r, err
	}
	var changes []atomicfile.File
	for _, file := range r.Files {
		if p := file.Patch; p != nil && p.Path != "" {
			data, err := reencode(p)
			if err != nil {
				return nil, fmt.Errorf("%s: %w; no file was changed", file.Path, err)
			}
			changes = append(changes, atomicfile.File{Path: p.Path, Data: data})
		}
	}
	if err := atomicfile.WriteAll(ctx, changes, 0o644); err != nil {
		return nil, err
	}
	return r, nil
}

func reencode(p *report.Patch) ([]byte, error) {
	original, err := os.ReadFile(p.Path)
	if err != nil {
		return nil, err
	}
	if text, _ := source.Decode(original); text != p.Before {
		return nil, errors.New("it changed while it was being fixed")
	}
	return fix.Encode(p.After, original)
}

func (c *checker) dropping() bool { return c.opts.fixing != nil && c.opts.fixing.Drop }

// addFixes gives findings their edits. It comes last, so that none is made for a finding that nobody will see.
func (c *checker) addFixes(ctx context.Context, files []report.File) error {
	wanted := !c.opts.SkipFixes || c.opts.fixing != nil
	possible := c.dropping() || slices.ContainsFunc(c.project.Publication.Policies(), c.hasRewrite)
	if !wanted || !possible {
		return nil
	}
	x := newFixer(c)
	chosen := x.chooseFiles(files)
	err := c.parallel(ctx, len(chosen), func(i int) error {
		if chosen[i].Node != "" {
			return x.fixModel(chosen[i])
		}
		return x.fixFile(chosen[i])
	})
	if err != nil {
		return err
	}
	return c.confirmMacros(ctx, chosen)
}

// isOnlyReached reports whether a file of an open project is reported without having been asked for.
// The fixes downstream must not use up those of the file that is being edited.
func (x *fixer) isOnlyReached(name string) bool {
	asked := func(typed string) bool { return within(name, x.ws.Name(typed)) }
	return x.snapshot != nil && len(x.opts.Paths) > 0 && !slices.ContainsFunc(x.opts.Paths, asked)
}

// chooseFiles returns the files that have something to fix: all of them for Fix, and the first few for a check.
func (x *fixer) chooseFiles(files []report.File) []*report.File {
	var chosen []*report.File
	var findings, bytes int
	for i := range files {
		file := &files[i]
		count := x.countFixable(file)
		if count == 0 || x.isMigration(file.Path) || x.isOnlyReached(file.Path) {
			continue
		}
		overBudget := findings+count > maxFixed || bytes+file.Size > maxFixedBytes
		if overBudget && x.opts.fixing == nil {
			x.note("there are too many findings to show the edits for each; govlint fix makes them all")
			continue
		}
		chosen = append(chosen, file)
		findings += count
		bytes += file.Size
	}
	return chosen
}

func (x *fixer) countFixable(file *report.File) int {
	count := 0
	for i := range file.Findings {
		if fix.Fixable(file.Findings[i].Rule, x.dropping()) {
			count++
		}
	}
	return count
}

// fixWarnings says what about the policies limits Fix.
func (c *checker) fixWarnings(r *report.Report) (warnings []string) {
	switch {
	case c.opts.fixing == nil:
		return nil
	case c.project.DefaultPolicy:
		return []string{"there are no policies, so these fixes rest on guesses from column names; govlint init writes your own"}
	case c.dropping():
		return nil
	}
	broken := map[string]bool{}
	for f := range r.Findings() {
		broken[f.Policy] = broken[f.Policy] || f.Rule == rule.MaskRequired
	}
	for _, p := range c.project.Publication.Policies() {
		if broken[p.Name()] && !c.hasRewrite(p) {
			warnings = append(warnings, fmt.Sprintf("policy %s has no rewrite for %s; add one under masking, or use --drop", p.Name(), c.project.Dialect))
		}
	}
	return warnings
}

func (c *checker) hasRewrite(p *evaluator.Policy) bool {
	return p.Masking() != nil && p.Masking().Rewrite.For(c.project.Dialect.String()) != ""
}

// fixFile fixes the scripts in a file.
func (x *fixer) fixFile(file *report.File) error {
	doc, err := x.readDocument(file.Path)
	if err != nil {
		return err
	}
	type place struct {
		rule           rule.ID
		policy, column string
		span           parser.Span
	}
	reported := map[place][]*report.Finding{}
	for i := range file.Findings {
		f := &file.Findings[i]
		reported[place{f.Rule, f.Policy, f.Key.Column, f.Span}] = []*report.Finding{f}
	}
	who := x.contextOf(file.Path, x.readComments(doc))
	var renderings []*rendering
	for _, s := range doc.scripts {
		r := &rendering{sql: s.SQL, dialect: s.Dialect, who: who, escape: s.Escape}
		r.options = fix.Options{Project: x.others, Path: file.Path}
		isWhole := len(s.Map) == 0 && len(doc.scripts) == 1
		if !isWhole {
			r.literal = func(span parser.Span) (parser.Span, bool) {
				inFile := s.fileSpan(span)
				return inFile, span.Start < span.End && s.file.Text(inFile) == s.sql.Text(span)
			}
		}
		// A fix cannot be proved on SQL of which a part is not known.
		if (isWhole || s.Escape != nil) && len(s.Holes) == 0 {
			r.findingsOf = func(v *evaluator.Violation) []*report.Finding {
				if v.Citation == nil {
					return nil
				}
				return reported[place{v.Rule, v.Citation.Policy.Name(), keyName(v.Ref), s.fileSpan(v.Span)}]
			}
		}
		renderings = append(renderings, r)
	}
	return x.fixRenderings(file, doc.text, renderings)
}
