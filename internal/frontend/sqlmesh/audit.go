package sqlmesh

import (
	"cmp"
	"path"
	"strings"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/frontend/dbt/reader"
)

// An audit is a query whose rows SQLMesh only counts. It stores nothing, so it has no audience.
type audit struct {
	header properties
	query  tokens
}

// An auditOf is an audit, and the file that it is in.
type auditOf struct {
	*model
	audit
}

// A use is the first model that names an audit, and the arguments that it gives.
type use struct {
	thisModel string
	arguments map[string]string
}

func (p *project) noteUse(m *model, written tokens) {
	name := strings.ToLower(written[0].bare())
	if _, ok := p.uses[name]; ok {
		return
	}
	u := use{thisModel: m.thisModel, arguments: map[string]string{}}
	for argument, value := range propertiesOf(written) {
		u.arguments[argument] = value.String()
	}
	p.uses[name] = u
}

// audits is the template of a file of audits: each is one branch.
type audits []template

// Render implements reader.Template.
func (all audits) Render(columns reader.ColumnLister) (renderings []reader.Rendering) {
	for _, t := range all {
		renderings = append(renderings, t.Render(columns)...)
	}
	return renderings
}

// defineAudits adds a node for the audits of each file. Each is read as its first model runs it.
func (p *project) defineAudits() {
	byFile := map[*source.File]*reader.Definition{}
	for _, a := range p.audits {
		u := p.uses[strings.ToLower(a.header["name"].bare())]
		m := *a.model
		m.thisModel = cmp.Or(u.thisModel, "this_model")
		m.blueprint = propertiesOf(a.header["defaults"])
		for name, value := range u.arguments {
			m.blueprint[name] = m.sql(value, a.query[0].span)
		}
		d := byFile[m.file]
		if d == nil {
			base := path.Base(m.file.Path)
			d = &reader.Definition{Schema: "audits", Identifier: strings.TrimSuffix(base, path.Ext(base)), Materialized: "ephemeral", Dialect: m.dialect}
			d.Aside = strings.HasPrefix(m.file.Path, path.Join(p.dir, modelsFolder)+"/")
			d.Text = m.file.Text
			byFile[m.file] = d
			p.Define(reader.Test, source.Range{File: m.file}, d)
		}
		earlier, _ := d.Query.(audits)
		earlier = append(earlier, template{&m, []tokens{a.query}})
		d.Query = earlier
	}
}
