package check

import (
	"io/fs"
	"path"
	"slices"

	"github.com/govlint/govlint/internal/gate/report"
	"github.com/govlint/govlint/internal/project"
	"github.com/govlint/govlint/internal/project/locate"
)

// innerParts returns the shares of a scope that lie in projects further down with policies of their own.
// Those judge their SQL as well: an inner config cannot take SQL away from this project's rules, nor is it passed over.
func (c *checker) innerParts(s *scope) []locate.Part {
	if c.snapshot != nil { // each has a session of its own
		return nil
	}
	outermost := map[string]string{".": ""} // by folder
	var projectOf func(folder string) string
	projectOf = func(folder string) string {
		found, known := outermost[folder]
		if known || !fs.ValidPath(folder) {
			return found
		}
		found = projectOf(path.Dir(folder))
		if found == "" && c.hasOwnPolicies(folder) {
			found = folder
		}
		outermost[folder] = found
		return found
	}
	var folders []string
	paths := map[string][]string{}
	for _, name := range slices.Concat(s.files, s.modelFiles) {
		folder := projectOf(path.Dir(name))
		if folder == "" {
			continue
		}
		if paths[folder] == nil {
			folders = append(folders, folder)
		}
		if !withinAny(folder, s.folders) || c.opts.Staged {
			paths[folder] = append(paths[folder], c.ws.Show(name))
		} else if paths[folder] == nil {
			paths[folder] = []string{c.ws.Show(folder)}
		}
	}
	var parts []locate.Part
	for _, folder := range folders {
		parts = append(parts, locate.Part{Workspace: c.ws.Below(folder), Paths: paths[folder]})
	}
	return parts
}

// hasOwnPolicies reports whether a folder is a project whose own policies judge its SQL in this run.
func (c *checker) hasOwnPolicies(folder string) bool {
	configured := c.ws.Has(path.Join(folder, "govlint.yaml")) || c.ws.Has(path.Join(folder, "govlint.yml"))
	if !configured || !c.opts.gates() || c.project.IsInstalled(folder) {
		return false
	}
	return HasOwnPolicies(c.ws.Path(folder))
}

// HasOwnPolicies reports whether a folder on the disk is a project that judges its SQL beside the project around it.
func HasOwnPolicies(dir string) bool {
	folder := project.Dir(dir)
	has := func(name string) bool {
		_, err := fs.Stat(folder, name)
		return err == nil
	}
	if !has("govlint.yaml") && !has("govlint.yml") {
		return false
	}
	outline, err := project.Outline(folder)
	if err != nil {
		return has("policies") // its check then reports the error
	}
	return len(outline.PolicyFiles) > 0
}

// joinRepeats makes one of the files that two projects have judged. They must be in order of path.
func joinRepeats(files []report.File) []report.File {
	joined := files[:0]
	for _, file := range files {
		last := len(joined) - 1
		if last < 0 || file.Node != joined[last].Node || joined[last].Path != file.Path {
			joined = append(joined, file)
			continue
		}
		first := &joined[last]
		for _, f := range file.Findings {
			same := func(other report.Finding) bool {
				return other.Rule == f.Rule && other.Span == f.Span && other.Message == f.Message && other.Severity.AtLeast(f.Severity)
			}
			if !slices.ContainsFunc(first.Findings, same) {
				first.Findings = append(first.Findings, f)
			}
		}
		report.Sort(first.Findings)
		first.Verdict = report.Worse(first.Verdict, report.Severity(file.Verdict))
	}
	return joined
}
