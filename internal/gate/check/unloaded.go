package check

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/gate/report"
	"github.com/govlint/govlint/internal/govern/rule"
	"github.com/govlint/govlint/internal/project"
)

// nestedProjects takes out the files of the dbt projects further down that were not loaded, since they are templates
// that only their own project can render. Each such project gets one finding, so that a dbt_project.yml hides nothing.
func (c *checker) nestedProjects(names []string) (plain []string, projects []report.File) {
	holders := map[string]string{".": ""} // by folder
	var holder func(dir string) string
	holder = func(dir string) string {
		found, known := holders[dir]
		if known || !fs.ValidPath(dir) {
			return found
		}
		found = holder(path.Dir(dir))
		if found == "" && c.ws.Has(path.Join(dir, project.DBTFile)) && !c.project.IsPackage(dir) {
			found = dir
			projects = append(projects, c.nestedProject(dir))
		}
		holders[dir] = found
		return found
	}
	plain = slices.DeleteFunc(slices.Clone(names), func(name string) bool { return holder(path.Dir(name)) != "" })
	return plain, projects
}

func (c *checker) nestedProject(dir string) report.File {
	name := path.Join(dir, project.DBTFile)
	f := report.Finding{
		Rule:     rule.OpaqueSQL,
		Severity: report.Fail,
		Key:      report.Key{Node: name},
		Location: report.Location{Path: name, Line: 1, Column: 1, EndLine: 1, EndColumn: 1},
		Message:  dir + " is a dbt project of its own, and its SQL was not checked",
		Help:     "check it with --project " + c.ws.Show(dir) + ", and list it under exclude in this project's govlint.yaml",
	}
	if err := c.project.Unloaded[dir]; err != nil {
		cause, _, _ := strings.Cut(err.Error(), "\n")
		f.Message = dir + " is a dbt project that could not be read: " + cause
		f.Help = "mend it, or list it under exclude in govlint.yaml"
	}
	if c.project.DefaultPolicy {
		f.Severity = report.Warn
	}
	return report.File{Path: name, Aside: true, Unanalysed: true, Findings: []report.Finding{f}}
}
