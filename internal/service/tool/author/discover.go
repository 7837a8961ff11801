package author

import (
	"context"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/govlint/govlint/internal/base/yamlfile"
	"github.com/govlint/govlint/internal/govern/classify"
	"github.com/govlint/govlint/internal/govern/evaluator"
	"github.com/govlint/govlint/internal/govern/policy"
	"github.com/govlint/govlint/internal/govern/templates"
	"github.com/govlint/govlint/internal/service/draft"
	"github.com/govlint/govlint/internal/service/store"
	"github.com/govlint/govlint/internal/service/tool"
	"github.com/govlint/govlint/internal/sql/resolver"
)

type account struct {
	ID          string   `json:"credential_id"`
	Kind        string   `json:"kind"`
	Name        string   `json:"name"`
	Workspace   string   `json:"workspace"`
	Environment string   `json:"environment"`
	Role        string   `json:"role,omitzero"`
	Purpose     string   `json:"purpose,omitzero" doc:"The purpose that the credential is pinned to."`
	Scopes      []string `json:"scopes"`
	Rate        int      `json:"calls_per_minute" doc:"0 is no limit."`
}

func getAccount(_ context.Context, call *tool.Call, _ *none) (*account, error) {
	return &account{call.Subject, call.Kind, fromAccount.name("name", call.Name), call.Workspace, call.Environment, fromAccount.name("role", call.Role), call.Purpose, call.Scopes, call.Rate}, nil
}

// An Environment is the one that a credential is pinned to.
type Environment struct {
	Name        string `json:"name"`
	Pinned      bool   `json:"pinned"`
	Publication string `json:"publication_id" doc:"Empty until something is published."`
	Approvers   int    `json:"approvers_required"`
}

type environments struct {
	Environments []Environment `json:"environments"`
}

func listEnvironments(ctx context.Context, call *tool.Call, _ *none) (*environments, error) {
	e, err := call.Store.Environment(ctx, store.EnvironmentRef{Workspace: call.Workspace, Environment: call.Environment})
	return &environments{[]Environment{{e.Environment, true, e.Publication, e.Approvers}}}, err
}

// A Section says what a section's body is.
type Section struct {
	Name     string `json:"section"`
	Required bool   `json:"required"`
	Body     string `json:"body"`
}

type policySchema struct {
	Sections  []Section      `json:"sections"`
	Schema    jsontext.Value `json:"schema" doc:"The JSON Schema of a policy file."`
	Purposes  []string       `json:"purposes"`
	Scenarios []string       `json:"scenarios"`
	Classes   []string       `json:"taxonomy_types"`
}

func getPolicySchema(context.Context, *tool.Call, *none) (*policySchema, error) {
	schema, err := yamlfile.Schema[policy.Policy]("govlint policy")
	return &policySchema{
		Schema: schema, Purposes: policy.Purposes(), Scenarios: policy.Scenarios(),
		Classes: each(classify.Taxonomy(), func(c classify.Class) string { return c.ID }),
		Sections: each(draft.Sections(), func(s draft.Section) Section {
			body := "The object at " + strings.TrimPrefix(s.Parent+"."+s.Keys[0], ".") + " in the schema."
			if s.Spread {
				body = "An object with " + strings.Join(s.Keys, " and ") + ", as in the schema."
			}
			return Section{s.Name, s.Name == "selector", body}
		}),
	}, err
}

// A Template is a policy that govlint ships.
type Template struct {
	Name    string `json:"name"`
	Summary string `json:"summary"`
	Text    string `json:"text"`
}

type templateList struct {
	Templates []Template `json:"templates"`
}

func listPolicyTemplates(_ context.Context, call *tool.Call, _ *none) (*templateList, error) {
	return &templateList{each(templates.List(), func(t templates.Template) Template {
		return Template{t.Name, t.Summary, t.Text(call.Published.Dialect)}
	})}, nil
}

type sourcesInput struct {
	Database string `json:"database,omitzero" len:"1,255"`
	Schema   string `json:"schema,omitzero" len:"1,255"`
	Table    string `json:"table,omitzero" len:"1,255" doc:"Give it to see the table's columns."`
	Paged
}

// A Source is one schema of the catalog.
type Source struct {
	Database string `json:"database"`
	Schema   string `json:"schema"`
	Tables   int    `json:"tables"`
}

// A Table is a table, view or dbt model.
type Table struct {
	Name    string   `json:"name"`
	Derived bool     `json:"derived"`
	Tags    []string `json:"tags,omitzero"`
	Columns []Column `json:"columns,omitzero"`
}

// A Column has what a policy can select it by.
type Column struct {
	Name  string   `json:"name"`
	Class string   `json:"taxonomy_type,omitzero"`
	Tags  []string `json:"tags,omitzero"`
}

type sources struct {
	Dialect     string   `json:"dialect"`
	Sources     []Source `json:"sources"`
	Collections []string `json:"collections"`
	Tables      []Table  `json:"tables"`
	Next        *int     `json:"next_offset" doc:"For tables."`
}

func listCatalogSources(_ context.Context, call *tool.Call, in *sourcesInput) (*sources, error) {
	out := &sources{Dialect: call.Published.Dialect.String()}
	out.Collections = each(call.Published.Collections, func(c evaluator.Collection) string { return fromCatalog.name("collection", c.ID) })
	differs := func(asked, name string) bool { return asked != "" && !strings.EqualFold(asked, name) }
	// A snapshot's tables are in order of name, so those of a schema are together.
	tables := slices.DeleteFunc(slices.Clone(call.Published.Source.Tables), func(t *resolver.Table) bool {
		return differs(in.Database, t.Database) || differs(in.Schema, t.Schema) || differs(in.Table, t.Name)
	})
	for i, t := range tables {
		if i == 0 || t.Database != tables[i-1].Database || t.Schema != tables[i-1].Schema {
			out.Sources = append(out.Sources, Source{Database: fromCatalog.name("database", t.Database), Schema: fromCatalog.name("schema", t.Schema)})
		}
		out.Sources[len(out.Sources)-1].Tables++
	}
	tables, out.Next = page(in.Paged, tables)
	out.Tables = each(tables, func(t *resolver.Table) Table {
		table := Table{Name: assetName(t.Ref("")), Derived: t.Derived, Tags: tagsOf(t.Tags)}
		if in.Table != "" {
			table.Columns = each(t.Columns, func(c resolver.Column) Column {
				return Column{fromCatalog.name("column", c.Name), fromCatalog.name("taxonomy_type", c.Class), tagsOf(c.Tags)}
			})
		}
		return table
	})
	return out, nil
}

func tagsOf(tags []string) []string {
	if len(tags) == 0 {
		return nil
	}
	return each(tags, func(tag string) string { return fromCatalog.name("tag", tag) })
}
