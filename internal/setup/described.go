package setup

import (
	"path"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/govlint/govlint/internal/govern/classify"
	"github.com/govlint/govlint/internal/project/locate"
	"github.com/govlint/govlint/internal/sql/resolver"
)

// A schemaField is a column or a field in BigQuery's form of a table's schema.
type schemaField struct {
	Name, Type, Description string
	Fields                  []schemaField
}

// tellNamesakesApart plans an entry for each table that would else have the rules of a namesake in another
// schema, if a file SCHEMA/TABLE/schema.yaml says which columns it has. Its classes are guessed from those.
func (p *plan) tellNamesakesApart(w *locate.Workspace, catalog *resolver.Catalog, files []string) {
	classified := map[string][]resolver.Ref{}
	for _, proposal := range p.proposals {
		if ref := proposal.Ref.WithColumn("").Fold(); proposal.Held() {
			classified[ref.Table] = append(classified[ref.Table], ref)
		}
	}
	proposer := classify.Proposer{Catalog: catalog}
	for _, name := range files {
		folder := path.Dir(name)
		ref := resolver.Ref{Schema: path.Base(path.Dir(folder)), Table: path.Base(folder)}
		namesakes := classified[ref.Fold().Table]
		isItself := func(other resolver.Ref) bool { return other.Schema == "" || other.Schema == ref.Fold().Schema }
		if ref.Schema == "." || len(namesakes) == 0 || slices.ContainsFunc(namesakes, isItself) || len(catalog.Find(ref)) > 0 {
			continue
		}
		columns := describedColumns(w, folder+"/schema.yaml")
		if len(columns) == 0 {
			continue
		}
		proposer.Table(&resolver.Table{Schema: ref.Schema, Name: ref.Table, Columns: columns, Partial: true})
		if !slices.Contains(p.partial, ref) {
			p.partial = append(p.partial, ref)
		}
	}
	p.proposals = append(p.proposals, proposer.Proposals...)
}

// describedColumns returns the columns in a file of a table's schema. It returns
// none if the file is of another form, or has nested fields, which a guess at columns would miss.
func describedColumns(w *locate.Workspace, name string) []resolver.Column {
	text, err := w.Read(name)
	if err != nil {
		return nil
	}
	var schema schemaField
	if err := yaml.Unmarshal([]byte(text), &schema); err != nil {
		return nil
	}
	var columns []resolver.Column
	for _, field := range schema.Fields {
		if field.Name == "" || len(field.Fields) > 0 {
			return nil
		}
		columns = append(columns, resolver.Column{Name: field.Name, Type: field.Type, Description: field.Description})
	}
	return columns
}
