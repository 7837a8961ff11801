package sqlmesh

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/frontend"
	"github.com/govlint/govlint/internal/frontend/dbt/reader"
	"github.com/govlint/govlint/internal/frontend/jinja"
	"github.com/govlint/govlint/internal/govern/rule"
	"github.com/govlint/govlint/parser"
)

// A model is what macros are expanded for: one blueprint of a file, or an audit. It does not change once it is defined.
type model struct {
	project *project
	file    *source.File
	dialect string
	lexicon lexicon
	// thisModel is the SQL of @this_model.
	thisModel string
	blueprint map[string]tokens
	// definitions are the file's calls of @DEF.
	definitions []tokens
}

// A script is a file of a model, cut into its statements.
type script struct {
	// header is nil if the file has no MODEL statement.
	header        properties
	at            source.Span
	before, after []tokens
	query         tokens
	audits        []audit
}

// properties are the entries of a MODEL or AUDIT statement, or of a kind.
type properties map[string]tokens

func propertiesOf(ts tokens) properties {
	inside, ok := ts.inside()
	all := properties{}
	for _, entry := range inside.split(",") {
		if ok {
			value := entry[1:].trim()
			if value.at(0).is("=", ":=") {
				value = value[1:].trim()
			}
			all[strings.ToLower(entry[0].bare())] = value
		}
	}
	return all
}

var dialectProperty = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?is)\b(?:model|audit)\s*\((?:[^;]*?,)?(?:\s|--[^\n]*)*dialect\s+['"]?(\w+)`)
})

// newModel finds a file's dialect, which must be known before its statements can be told apart.
func (p *project) newModel(file *source.File) *model {
	m := &model{project: p, file: file, dialect: p.Adapter, thisModel: jinja.UnknownText}
	if strings.Contains(strings.ToLower(file.Text), "dialect") {
		if match := dialectProperty().FindStringSubmatch(file.Text); match != nil {
			m.dialect = dialectNamed(match[1])
		}
	}
	m.lexicon = lexiconOf(m.dialect)
	return m
}

// parse sorts a file's statements, and notes its definitions.
func (m *model) parse() *script {
	s := &script{}
	statements := m.lexicon.lex(m.file.Text).split(";")
	var others []tokens
	for i := 0; i < len(statements); i++ {
		statement := statements[i]
		_, bracketed := statement.inside()
		switch first := statement[0]; {
		case first.is("model") && bracketed && s.header == nil:
			s.header = propertiesOf(statement)
			s.at = first.span
		case first.is("audit") && bracketed && i+1 < len(statements):
			i++
			for i+1 < len(statements) && statements[i][0].macro() == "def" {
				m.definitions = append(m.definitions, statements[i])
				i++
			}
			s.audits = append(s.audits, audit{header: propertiesOf(statement), query: statements[i]})
		case first.is("on_virtual_update_begin", "on_virtual_update_end") && len(statement) == 1:
		case first.macro() == "def" && bracketed:
			m.definitions = append(m.definitions, statement)
		default:
			others = append(others, statement)
		}
	}
	i := slices.IndexFunc(others, isQuery)
	if i < 0 { // a macro may give the query
		i = slices.IndexFunc(others, func(statement tokens) bool { return statement[0].macro() != "" })
	}
	s.before = others
	if i >= 0 {
		s.before = others[:i]
		s.query = others[i]
		s.after = others[i+1:]
	}
	return s
}

func isQuery(statement tokens) bool {
	first := statement[0]
	return first.kind == jinjaQuery || first.is("select", "with", "from", "values", "(", "pivot", "unpivot", "@with", "@union", "@insert_seed")
}

// evaluate expands an expression of the header, on the likeliest path.
func (m *model) evaluate(ts tokens) (expanded tokens) {
	if _, fault := m.run(nil, nil, func(e *expander) { expanded = e.expand(ts, nil).trim() }); fault != nil {
		return unknown(ts.span())
	}
	return expanded
}

// texts returns the bare items of a property.
func (m *model) texts(ts tokens) (texts []string) {
	for _, item := range m.evaluate(ts).items() {
		texts = append(texts, item.bare())
	}
	return texts
}

// blueprints returns the model once for each set of variables that its header lists, or else as it is.
func (m *model) blueprints(written tokens) (models []*model) {
	items := m.evaluate(written).items()
	// The brackets of a single blueprint may be all that there are.
	if len(items) > 0 && items[0].at(0).nesting() != 1 {
		items = []tokens{m.evaluate(written)}
	}
	for _, item := range items {
		one := *m
		one.blueprint = map[string]tokens{}
		for _, entry := range item.items() {
			if name, value, ok := entry.cut(":=", "="); ok {
				one.blueprint[strings.ToLower(name.bare())] = value
			}
		}
		models = append(models, &one)
	}
	if len(models) == 0 {
		return []*model{m}
	}
	return models
}

// readModel defines the models of a file under models/.
func (p *project) readModel(file *source.File) {
	m := p.newModel(file)
	s := m.parse()
	if s.header == nil && s.query == nil && len(s.before) == 0 {
		return // SQLMesh passes over an empty file
	}
	for _, one := range m.blueprints(s.header["blueprints"]) {
		one.define(s)
	}
	for _, a := range s.audits {
		p.audits = append(p.audits, auditOf{m, a})
	}
}

// nameOf returns a model's name: the header's, or else one from its path.
func (m *model) nameOf(written tokens) (database, schema, table string) {
	var name string
	// After a dot, a variable is taken for a name.
	for _, t := range m.evaluate(slices.Concat(m.sql(".", written.span()), written))[1:].solid() {
		name += t.bare()
	}
	if name == "" {
		relative := strings.TrimPrefix(m.file.Path, path.Join(m.project.dir, modelsFolder)+"/")
		name = strings.ReplaceAll(strings.TrimSuffix(relative, path.Ext(relative)), "/", ".")
	}
	return splitName(name)
}

func (m *model) define(s *script) {
	d := &reader.Definition{Tags: m.texts(s.header["tags"]), Materialized: "table", Dialect: m.dialect}
	d.Database, d.Schema, d.Identifier = m.nameOf(s.header["name"])
	var parts []string
	for _, part := range []string{d.Database, d.Schema, d.Identifier} {
		if part != "" {
			parts = append(parts, m.name(part, s.at).String())
		}
	}
	m.thisModel = strings.Join(parts, ".")
	d.Disabled = s.header["enabled"].at(0).is("false")
	for _, grant := range m.evaluate(s.header["grants"]).items() {
		privilege, roles, _ := grant.cut("=", ":=")
		if !slices.Contains([]string{"insert", "update", "delete", "truncate"}, strings.ToLower(privilege.bare())) {
			d.Grantees = append(d.Grantees, m.texts(roles)...)
		}
	}
	d.Before = m.hooks(m.project.config.before, s.before, s.at)
	d.After = m.hooks(m.project.config.after, s.after, s.at)
	kind := m.evaluate(s.header["kind"])
	var n *reader.Node
	at := source.Range{File: m.file, Span: s.at}
	switch name := strings.ToLower(kind.at(0).bare()); name {
	case "seed", "external":
		n = m.project.Define(reader.Seed, at, d)
		n.Listed = m.listedColumns(s.header["columns"], propertiesOf(kind))
	default:
		m.setKind(d, name, propertiesOf(kind))
		n = m.project.Define(reader.Model, at, d)
		n.Fault = m.setQuery(d, s)
	}
	for _, entry := range s.header["column_descriptions"].items() {
		name, description, _ := entry.cut("=", ":=")
		n.Document(reader.ColumnDoc{Name: name.bare(), Description: description.bare()}, source.Range{File: m.file, Span: name.span()})
	}
	for _, use := range s.header["audits"].items() {
		m.project.noteUse(m, use)
	}
}

// hooks returns the template of the config's statements and then the model's own, or nil if there are none.
func (m *model) hooks(defaults []string, own []tokens, at source.Span) reader.Template {
	var statements []tokens
	for _, text := range defaults {
		statements = append(statements, m.sql(text, at).split(";")...)
	}
	statements = append(statements, own...)
	if len(statements) == 0 {
		return nil
	}
	return template{m, statements}
}

func (m *model) setKind(d *reader.Definition, kind string, settings properties) {
	switch {
	case kind == "" || kind == "view":
		d.Materialized = "view"
	case kind == "embedded":
		d.Materialized = "ephemeral"
	case strings.HasPrefix(kind, "incremental"):
		d.Materialized = "incremental"
	case strings.HasPrefix(kind, "scd_type_2"):
		d.Materialized = "incremental"
		d.Added = []string{cmp.Or(settings["valid_from_name"].bare(), "valid_from"), cmp.Or(settings["valid_to_name"].bare(), "valid_to")}
	}
}

// setQuery gives a definition its query, or returns why it has none.
func (m *model) setQuery(d *reader.Definition, s *script) *frontend.Fault {
	at := source.Range{File: m.file, Span: s.at}
	d.Text = m.file.Text
	if s.query == nil {
		return &frontend.Fault{Rule: rule.UnparsedSQL, Message: "it has no query", Help: "end its MODEL statement with a semicolon, and put a SELECT after it", At: at}
	}
	query := template{m, []tokens{s.query}}
	d.Query = query
	if strings.Contains(m.file.Text, "@") || s.query[0].kind == jinjaQuery {
		d.Text += "\n" + query.Render(nil)[0].SQL
	}
	if _, err := parser.DialectNamed(m.dialect); err != nil {
		d.Dialect = "" // the project's is tried
	}
	return nil
}

// listedColumns returns the columns that a header lists or, failing that, those of a seed's file.
func (m *model) listedColumns(written tokens, kind properties) (columns []reader.Column) {
	// A type may hold commas, as in STRUCT<a INT, b INT>.
	depth := 0
	for _, entry := range m.evaluate(written).items() {
		if depth == 0 {
			columns = append(columns, reader.Column{Name: entry[0].bare(), Type: entry[1:].trim().String()})
		}
		depth += strings.Count(entry.String(), "<") - strings.Count(entry.String(), ">")
	}
	if len(columns) > 0 || kind["path"] == nil {
		return columns
	}
	name := path.Join(path.Dir(m.file.Path), kind["path"].bare())
	if rest, fromRoot := strings.CutPrefix(kind["path"].bare(), "$root/"); fromRoot {
		name = path.Join(m.project.dir, rest)
	}
	if !m.project.holds(name) {
		return nil
	}
	m.project.Own(name)
	return reader.SeedColumns(m.project.fsys, name, propertiesOf(kind["csv_settings"])["delimiter"].bare())
}
