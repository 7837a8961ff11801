package sqlmesh

import (
	"cmp"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/frontend/dbt/reader"
	"github.com/govlint/govlint/internal/frontend/jinja"
)

// ConfigFiles are the names that a project's config may have. Other programs use the first three too.
var ConfigFiles = []string{"config.py", "config.yaml", "config.yml", "sqlmesh.yaml", "sqlmesh.yml"}

const maxFile = 64 << 20

// config is what is needed of a project's config.
type config struct {
	file          *source.File
	name, dialect string
	// variables has each variable's values: the default gateway's, and then any others.
	variables map[string][]jinja.Value
	ignored   []string
	// before and after are statements that every model runs, and once those that each run does.
	before, after, once []string
	err                 error
}

// Present reports whether a folder holds a SQLMesh project of its own, and not one that runs a dbt project.
func Present(fsys fs.FS, dir string) bool {
	if _, err := fs.Stat(fsys, path.Join(dir, reader.ProjectFile)); err == nil {
		return false
	}
	if _, err := fs.Stat(fsys, path.Join(dir, modelsFolder)); err != nil {
		return false
	}
	return findConfig(fsys, dir) != nil
}

func findConfig(fsys fs.FS, dir string) *source.File {
	for _, base := range ConfigFiles {
		name := path.Join(dir, base)
		text, err := source.ReadFile(fsys, name, maxFile)
		signs := []string{"model_defaults", "gateways:", "from sqlmesh", "import sqlmesh"}
		if err == nil && (strings.HasPrefix(base, "sqlmesh") || slices.ContainsFunc(signs, func(sign string) bool { return strings.Contains(text, sign) })) {
			return &source.File{Path: name, Text: text}
		}
	}
	return nil
}

func readConfig(fsys fs.FS, dir string) *config {
	c := &config{variables: map[string][]jinja.Value{}}
	c.file = cmp.Or(findConfig(fsys, dir), &source.File{Path: path.Join(dir, "config.yaml")})
	if path.Ext(c.file.Path) == ".py" {
		c.readPython()
	} else {
		c.readYAML()
	}
	return c
}

var configPatterns = sync.OnceValue(func() (p struct{ envVar, tag, dialect, project, variables, pair *regexp.Regexp }) {
	p.envVar = regexp.MustCompile(`\{\{\s*env_var\(\s*['"]\w+['"]\s*,\s*['"]([^'"]+)['"]\s*\)\s*\}\}`)
	p.tag = regexp.MustCompile(`\{\{.*?\}\}|\{%.*?%\}`)
	p.dialect = regexp.MustCompile(`(?i)\bdialect["']?\s*[=:]\s*(?:[\w.]+\(\s*["']\w+["']\s*,\s*)?["'](\w+)`)
	p.project = regexp.MustCompile(`\bproject\s*=\s*["']([\w-]+)["']`)
	p.variables = regexp.MustCompile(`\bvariables\s*=\s*(?:\{([^{}]*)\}|dict\(([^()]*)\))`)
	p.pair = regexp.MustCompile(`(?m)["']?(\w+)["']?\s*[:=]\s*("[^"\\\n]*"|'[^'\\\n]*'|True|False|-?\d+)\s*(?:,|#|$)`)
	return p
})

func (c *config) readYAML() {
	// The file is a template. An environment variable is taken to have its default, and is otherwise not known.
	text := configPatterns().envVar.ReplaceAllString(c.file.Text, "$1")
	text = configPatterns().tag.ReplaceAllStringFunc(text, func(tag string) string {
		if strings.HasPrefix(tag, "{%") {
			return ""
		}
		return jinja.UnknownText
	})
	var parsed jinja.Value
	parsed, c.err = reader.ParseValue(text)
	settings, _ := parsed.(*jinja.Dict)
	doc := reader.Entry{Dict: settings}
	defaults := doc.Map("model_defaults")
	gateways := doc.Map("gateways")
	usual := doc.Text("default_gateway")
	var others []string
	for name := range gateways.All() {
		others = append(others, jinja.Str(name))
	}
	if len(others) > 0 && !slices.Contains(others, usual) {
		usual = others[0]
	}
	for _, gateway := range append([]string{usual}, others...) {
		variables := doc.Map("variables").Clone()
		variables.Update(gateways.Map(gateway).Map("variables").Dict)
		for name, v := range variables.All() {
			c.addVariable(jinja.Str(name), v)
		}
	}
	c.name = doc.Text("project")
	c.dialect = cmp.Or(defaults.Text("dialect"), gateways.Map(usual).Map("connection").Text("type"))
	c.ignored = reader.Texts(doc.Get("ignore_patterns"))
	c.before = reader.Texts(defaults.Get("pre_statements"))
	c.after = slices.Concat(reader.Texts(defaults.Get("post_statements")), reader.Texts(defaults.Get("on_virtual_update")))
	c.once = slices.Concat(reader.Texts(doc.Get("before_all")), reader.Texts(doc.Get("after_all")))
}

// readPython takes the settings that are written as constants. The file is never run.
func (c *config) readPython() {
	patterns := configPatterns()
	if match := patterns.dialect.FindStringSubmatch(c.file.Text); match != nil {
		c.dialect = match[1]
	}
	if match := patterns.project.FindStringSubmatch(c.file.Text); match != nil {
		c.name = match[1]
	}
	for _, block := range patterns.variables.FindAllStringSubmatch(c.file.Text, -1) {
		for _, pair := range patterns.pair.FindAllStringSubmatch(block[1]+block[2], -1) {
			if v, err := reader.ParseValue(pair[2]); err == nil {
				c.addVariable(pair[1], v)
			}
		}
	}
}

func (c *config) addVariable(name string, v jinja.Value) {
	name = strings.ToLower(name)
	if !slices.ContainsFunc(c.variables[name], func(other jinja.Value) bool { return jinja.Str(other) == jinja.Str(v) }) {
		c.variables[name] = append(c.variables[name], jinja.Freeze(v))
	}
}

// dialectNamed returns govlint's name for one of SQLMesh's dialects or engines. It may be one that govlint lacks.
func dialectNamed(name string) string {
	name, _, _ = strings.Cut(strings.ToLower(name), ",") // settings may follow
	name = strings.TrimSpace(name)
	switch name {
	case "spark", "spark2", "hive":
		return "databricks"
	case "mssql", "azuresql", "fabric":
		return "tsql"
	case "athena", "presto":
		return "trino"
	case "gcp_postgres", "risingwave":
		return "postgres"
	case "motherduck":
		return "duckdb"
	case "starrocks", "doris":
		return "mysql"
	}
	return name
}
