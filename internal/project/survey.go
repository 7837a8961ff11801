package project

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/frontend/dataform"
	"github.com/govlint/govlint/internal/frontend/dbt/reader"
	"github.com/govlint/govlint/internal/frontend/sqlfile"
	"github.com/govlint/govlint/internal/frontend/sqlmesh"
)

// maxSurveyed is how many folders a survey lists. A check still reports the SQL in any others.
const maxSurveyed = 20_000

// A survey is what a walk through a folder finds.
type survey struct {
	// builds are the dbt, Dataform and SQLMesh projects, the outermost first.
	builds []build
	// sqlFiles are the files of SQL that lie in none of those, and hosts counts the others that may hold some.
	sqlFiles []string
	hosts    int
}

// A build is a folder whose models a tool builds.
type build struct {
	tool reader.Tool
	dir  string
}

// surveyFolder lists the folders under top, but for those that skip picks and those that tools write.
func surveyFolder(fsys fs.FS, top string, depth int, skip func(name string) bool) *survey {
	type folder struct {
		name  string
		depth int
	}
	s := &survey{}
	queue := []folder{{name: top}}
	for i := 0; i < min(len(queue), maxSurveyed); i++ { //nolint:intrange // the queue grows on the way
		dir := queue[i]
		entries, _ := fs.ReadDir(fsys, dir.name) // a check reports a folder that it cannot list
		if i > 0 && hasEntry(entries, "pyvenv.cfg") {
			continue
		}
		tool := toolIn(fsys, dir.name, entries)
		if tool != "" {
			s.builds = append(s.builds, build{tool, dir.name})
		}
		for _, entry := range entries {
			name := path.Join(dir.name, entry.Name())
			switch {
			case !entry.IsDir() && sqlfile.IsSQL(name) && !skip(name):
				s.sqlFiles = append(s.sqlFiles, name)
			case !entry.IsDir() && hasExtension(name, ".py", ".ipynb"):
				s.hosts++
			case !entry.IsDir() || dir.depth == depth || tool != "" && slices.Contains(modelFolders, entry.Name()):
			case !isGeneratedName(fsys, name) && !skip(name):
				queue = append(queue, folder{name, dir.depth + 1})
			}
		}
	}
	return s
}

// modelFolders are where the tools usually keep their own files.
var modelFolders = []string{"models", "macros", "seeds", "snapshots", "tests", "analyses", "audits", "definitions", "includes", reader.FusionPackages}

func hasEntry(entries []fs.DirEntry, names ...string) bool {
	return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return slices.Contains(names, entry.Name()) })
}

// toolIn returns the tool whose project a folder is, or "".
func toolIn(fsys fs.FS, dir string, entries []fs.DirEntry) reader.Tool {
	switch {
	case hasEntry(entries, reader.ProjectFile):
		return reader.DBT
	case hasEntry(entries, dataform.Definitions) && dataform.Present(fsys, dir):
		return reader.Dataform
	case hasEntry(entries, sqlmesh.ConfigFiles...) && sqlmesh.Present(fsys, dir):
		return reader.SQLMesh
	}
	return ""
}

// HasModels reports whether a folder is a dbt, Dataform or SQLMesh project.
func HasModels(fsys fs.FS, dir string) bool {
	return reader.Present(fsys, dir) || dataform.Present(fsys, dir) || sqlmesh.Present(fsys, dir)
}

// IsGenerated reports whether a folder holds what tools write, not what people do.
func IsGenerated(fsys fs.FS, folder string) bool {
	return isGeneratedName(fsys, folder) || exists(fsys, path.Join(folder, "pyvenv.cfg"))
}

func isGeneratedName(fsys fs.FS, folder string) bool {
	switch base := path.Base(folder); base {
	case "node_modules", "dbt_packages", "dbt_modules":
		return true
	case "target":
		return slices.ContainsFunc([]string{reader.ProjectFile, "pom.xml", "build.sbt", "Cargo.toml"}, func(maker string) bool {
			return exists(fsys, path.Join(folder, "..", maker))
		})
	default:
		return strings.HasPrefix(base, ".")
	}
}

func exists(fsys fs.FS, name string) bool {
	_, err := fs.Stat(fsys, name)
	return err == nil
}
