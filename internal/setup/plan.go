package setup

import (
	_ "embed"
	"slices"
	"strings"
	"sync"
	"text/template"

	"go.yaml.in/yaml/v3"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/govern/classify"
	"github.com/govlint/govlint/internal/project"
	"github.com/govlint/govlint/internal/project/locate"
	"github.com/govlint/govlint/internal/sql/resolver"
)

// A plan is what init may write.
type plan struct {
	// dialect and ddl go in the config. Either may be empty.
	dialect string
	ddl     []string
	// otherDialects gives the paths whose SQL is in each other dialect.
	otherDialects map[string][]string
	// proposals go in the catalog, as do the tables that are partial: their DDL lacks columns.
	proposals  []classify.Proposal
	partial    []resolver.Ref
	audiences  []audience
	exclusions []exclusion
}

//go:embed config.yaml
var configText string

var configTemplate = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{"yaml": inlineYAML}).Parse(configText))
})

// inlineYAML writes a text or a list of them on one line.
func inlineYAML(value any) (string, error) {
	var node yaml.Node
	if err := node.Encode(value); err != nil {
		return "", err
	}
	node.Style |= yaml.FlowStyle
	for _, scalar := range append(node.Content, &node) {
		if strings.ContainsFunc(scalar.Value, func(r rune) bool { return r < ' ' }) {
			scalar.Style = yaml.DoubleQuotedStyle
		}
	}
	text, err := yaml.Marshal(&node)
	return strings.TrimSpace(string(text)), err
}

// config returns the text of a plan's govlint.yaml.
func (s *starter) config(p plan) (source.File, error) {
	values := struct {
		Dialect       string
		Catalog       []string
		Models        bool
		Audiences     []audience
		Exclusions    []exclusion
		OtherDialects map[string][]string
	}{Dialect: p.dialect, Models: s.p.DBT != nil, Audiences: p.audiences, Exclusions: p.exclusions, OtherDialects: p.otherDialects}
	if len(p.ddl) > 0 {
		values.Catalog = slices.Concat([]string{s.catalogName()}, p.ddl)
	}
	var text strings.Builder
	err := configTemplate().Execute(&text, values)
	return source.File{Path: configName, Text: text.String()}, err
}

func (s *starter) catalogName() string {
	if s.hasCatalog() {
		return s.outline.CatalogFiles[0]
	}
	return catalogName
}

const emptyCatalog = catalogHeader + "tables: []\n"

// catalog returns the text of a plan's catalog.yaml, and reports its classes.
func (s *starter) catalog(p plan, r *Report) (source.File, error) {
	file := source.File{Path: catalogName, Text: emptyCatalog}
	c, err := openCatalog(s.w, &project.Project{Config: s.p.Config})
	if err != nil {
		return file, err
	}
	c.classify(r, p.proposals, acceptIf(s.accept, classify.High))
	for _, table := range p.partial {
		c.MarkPartial(table)
	}
	changed, err := c.Close()
	if len(changed) > 0 {
		file = changed[0]
	}
	return file, err
}

// files returns all that a plan writes, and reports its classes.
func (s *starter) files(p plan, r *Report) (files []source.File, err error) {
	if !s.hasConfig() {
		config, err := s.config(p)
		if err != nil {
			return nil, err
		}
		files = append(files, config)
	}
	if !s.hasCatalog() {
		catalog, err := s.catalog(p, r)
		if err != nil {
			return nil, err
		}
		files = append(files, catalog)
	}
	return append(files, s.policies...), nil
}

// under returns the folder as it is under a plan.
func (s *starter) under(p plan) (*locate.Workspace, error) {
	files, err := s.files(p, newReport())
	if err != nil {
		return nil, err
	}
	return s.w.With(source.Overlay(s.w.FS, files)), nil
}

// loadDDL reads only the tables that a plan's catalog defines.
func (s *starter) loadDDL(p plan) (*project.Project, error) {
	w, err := s.under(p)
	if err != nil {
		return nil, err
	}
	return w.Load(project.Options{SkipPolicies: true}, nil)
}
