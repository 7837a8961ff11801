package project

import (
	"slices"

	"github.com/govlint/govlint/internal/frontend/dbt/reader"
)

// IsPackage reports whether a folder is a package of one of the dbt projects that were loaded.
func (p *Project) IsPackage(dir string) bool {
	return p.DBT != nil && hasPackage(p.DBT.Project, dir)
}

// IsInstalled reports whether a folder is a package of the dbt project at the root, whose rules are the only ones for it.
func (p *Project) IsInstalled(dir string) bool {
	return p.Tool == reader.DBT && hasPackage(p.DBT.Parts()[0].Project, dir)
}

func hasPackage(files *reader.Project, dir string) bool {
	return slices.ContainsFunc(files.Packages, func(pkg *reader.Package) bool { return pkg.Dir == dir })
}

// GeneratedFolders lists the folders that the tool at the project's root writes SQL into.
func (p *Project) GeneratedFolders() []string {
	if p.Tool != reader.DBT {
		return nil
	}
	return []string{"target", "dbt_packages", "dbt_modules"}
}

// DBTFile is the file that makes a folder a dbt project.
const DBTFile = reader.ProjectFile
