package dataform

import (
	"cmp"
	"io/fs"
	"path"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/govlint/govlint/internal/base/source"
)

// settingsFiles are the files that make a folder a Dataform project. The second is from before version 3.
var settingsFiles = []string{"workflow_settings.yaml", "dataform.json"}

// settings holds either file. YAML reads JSON too, and takes any scalar for a string.
type settings struct {
	Warehouse string            `yaml:"warehouse"`
	Location  string            `yaml:"defaultLocation"`
	Vars      map[string]string `yaml:"vars"`

	Database        string `yaml:"defaultDatabase"`
	Schema          string `yaml:"defaultSchema"`
	AssertionSchema string `yaml:"assertionSchema"`
	DatabaseSuffix  string `yaml:"databaseSuffix"`
	SchemaSuffix    string `yaml:"schemaSuffix"`
	TablePrefix     string `yaml:"tablePrefix"`

	// These are the newer names of the six above.
	Project          string `yaml:"defaultProject"`
	Dataset          string `yaml:"defaultDataset"`
	AssertionDataset string `yaml:"defaultAssertionDataset"`
	ProjectSuffix    string `yaml:"projectSuffix"`
	DatasetSuffix    string `yaml:"datasetSuffix"`
	NamePrefix       string `yaml:"namePrefix"`
}

// readSettings reads the settings file, if there is one. The file that it returns is never nil.
func readSettings(fsys fs.FS, dir string) (settings, *source.File, error) {
	file := &source.File{Path: path.Join(dir, settingsFiles[0])}
	var s settings
	var err error
	for _, base := range settingsFiles {
		name := path.Join(dir, base)
		if _, absent := fs.Stat(fsys, name); absent != nil {
			continue
		}
		file.Path = name
		file.Text, err = source.ReadFile(fsys, name, maxFile)
		if err == nil {
			err = yaml.Unmarshal([]byte(file.Text), &s)
		}
		break
	}
	s.Warehouse = cmp.Or(strings.ToLower(s.Warehouse), "bigquery")
	s.Database = cmp.Or(s.Project, s.Database)
	s.Schema = cmp.Or(s.Dataset, s.Schema, "dataform")
	s.AssertionSchema = cmp.Or(s.AssertionDataset, s.AssertionSchema, s.Schema)
	s.DatabaseSuffix = cmp.Or(s.ProjectSuffix, s.DatabaseSuffix)
	s.SchemaSuffix = cmp.Or(s.DatasetSuffix, s.SchemaSuffix)
	s.TablePrefix = cmp.Or(s.NamePrefix, s.TablePrefix)
	if s.Vars == nil {
		s.Vars = map[string]string{}
	}
	return s, file, err
}

// adapter returns dbt's name for the warehouse.
func (s *settings) adapter() string {
	if s.Warehouse == "sqldatawarehouse" {
		return "synapse"
	}
	return s.Warehouse
}

// A target names a relation. In a reference, a part that is empty matches any.
type target struct{ database, schema, name string }

// built returns the relation that an action builds under the project's prefix and suffixes.
func (s *settings) built(t target) target {
	if s.DatabaseSuffix != "" && t.database != "" {
		t.database += "_" + s.DatabaseSuffix
	}
	if s.SchemaSuffix != "" {
		t.schema += "_" + s.SchemaSuffix
	}
	if s.TablePrefix != "" {
		t.name = s.TablePrefix + "_" + t.name
	}
	return t
}

func (t target) join(separator string) string {
	return strings.TrimPrefix(strings.TrimPrefix(t.database+separator+t.schema+separator+t.name, separator), separator)
}

// print spells a relation as ref does.
func (s *settings) print(t target) string {
	if s.Warehouse == "bigquery" {
		return "`" + t.join(".") + "`"
	}
	return `"` + t.join(`"."`) + `"`
}
