package report

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/base/atomicfile"
)

// A Target is a format and the file that it goes to. An empty Path is standard output.
type Target struct {
	Format
	Path string
}

// Targets are all that one run writes.
type Targets []Target

// ParseTargets reads the format of standard output, and further ones written as FORMAT=FILE.
func ParseTargets(stdout string, outputs []string) (Targets, error) {
	format, err := FormatNamed(stdout)
	if err != nil {
		return nil, err
	}
	targets := Targets{{Format: format}}
	for _, output := range outputs {
		name, path, _ := strings.Cut(output, "=")
		if path == "" {
			return nil, fmt.Errorf("--output %s: write FORMAT=FILE, as in sarif=govlint.sarif", output)
		}
		format, err = FormatNamed(name)
		if err != nil {
			return nil, fmt.Errorf("--output: %w", err)
		}
		path = filepath.Clean(path)
		switch {
		case path == "-":
			return nil, fmt.Errorf("--output %s: use --format %s for standard output", output, name)
		case slices.Contains([]string{".sql", ".yaml", ".yml", ".baseline"}, strings.ToLower(filepath.Ext(path))):
			return nil, fmt.Errorf("--output %s would overwrite one of the project's own kinds of file; give it another extension", output)
		case slices.ContainsFunc(targets, func(t Target) bool { return t.Path == path }):
			return nil, fmt.Errorf("--output names %s twice", path)
		}
		targets = append(targets, Target{format, path})
	}
	return targets, nil
}

// NeedColumns reports whether a format shows File.Columns.
func (ts Targets) NeedColumns() bool {
	return slices.ContainsFunc(ts, func(t Target) bool { return t.Columns })
}

// NeedFixes reports whether a format shows Finding.Fix.
func (ts Targets) NeedFixes() bool {
	return slices.ContainsFunc(ts, func(t Target) bool { return t.Fixes })
}

// Write writes every target, even if one fails. It renames the report's paths with fromRoot for those that need it.
func (ts Targets) Write(r *Report, stdout io.Writer, view View, fromRoot func(string) string) error {
	var errs []error
	for _, rooted := range []bool{false, true} {
		group := slices.DeleteFunc(slices.Clone(ts), func(t Target) bool { return t.FromRoot != rooted })
		if rooted && len(group) > 0 {
			MapPaths(r, fromRoot)
		}
		for _, t := range group {
			if t.Path == "" {
				errs = append(errs, t.Show(stdout, r, view))
			} else {
				errs = append(errs, t.writeFile(r))
			}
		}
	}
	return errors.Join(errs...)
}

func (t Target) writeFile(r *Report) error {
	var content bytes.Buffer
	if err := t.Write(&content, r, false); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(t.Path), 0o750); err != nil {
		return err
	}
	return atomicfile.Write(t.Path, content.Bytes(), 0o666)
}
