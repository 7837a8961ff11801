package dbt

import (
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/frontend/dbt/reader"
	"github.com/govlint/govlint/internal/govern/rule"
	"github.com/govlint/govlint/parser"
)

// adapterOf returns the name that target.type has for a dialect.
func adapterOf(d parser.Dialect) string {
	if d == parser.TSQL {
		return "sqlserver"
	}
	return d.String()
}

func dialectOf(adapter string) (parser.Dialect, error) {
	adapter = strings.ToLower(strings.TrimSpace(adapter))
	if adapter == "fabric" || adapter == "synapse" {
		return parser.TSQL, nil
	}
	return parser.DialectNamed(adapter)
}

// dialectOr returns the dialect that a node names for itself, or else its project's.
func (n *Node) dialectOr(project parser.Dialect) parser.Dialect {
	if n.Definition != nil && n.Definition.Dialect != "" {
		if own, err := dialectOf(n.Definition.Dialect); err == nil {
			return own
		}
	}
	return project
}

// chooseDialect settles the dialect from the options or the project, and says which it was.
func (p *plan) chooseDialect() (from string, err error) {
	own, unsupported := dialectOf(p.project.Adapter)
	switch {
	case p.Dialect != "":
		p.dialect, err = dialectOf(p.Dialect)
		p.adapter = adapterOf(p.dialect)
		from = "as configured"
		if unsupported == nil && own == p.dialect {
			p.adapter = p.project.Adapter
		}
	case unsupported == nil:
		p.dialect = own
		p.adapter = p.project.Adapter
		from = "from the dbt adapter"
		if p.project.Tool != reader.DBT {
			from = "from its settings"
		}
	case p.Fallback != "":
		p.dialect, err = dialectOf(p.Fallback)
		p.adapter = adapterOf(p.dialect)
		from = "from the catalog"
	default:
		p.adapter = adapterOf(p.dialect)
	}
	return from, err
}

// sqlFailures returns the nodes whose SQL was rendered and then not understood.
func (b *builder) sqlFailures() []*Node {
	return slices.DeleteFunc(slices.Clone(b.nodes), func(n *Node) bool { return !n.failedInSQL })
}

func isListedSource(n *reader.Node) bool { return n.Kind == reader.Source && len(n.Listed) > 0 }

// withOpenSources notices a catalog.json that lacks columns which models read, and returns
// the project as built without taking the catalog's lists to be complete.
func (b *builder) withOpenSources() *builder {
	failed := b.sqlFailures()
	listed := func(n *Node) bool { return isListedSource(n.Node.Node) }
	if !slices.ContainsFunc(failed, func(n *Node) bool { return n.Unknown.Rule == rule.UnresolvedName && n.Reaches(listed) }) {
		return nil
	}
	open := b.plan
	open.openSources = true
	rebuilt := open.build()
	if len(rebuilt.sqlFailures()) >= len(failed) {
		return nil
	}
	rebuilt.warnings = append(rebuilt.warnings, &source.Error{
		Message: "catalog.json lacks source columns that models read, so its lists are taken to be partial; refresh it with dbt docs generate",
	})
	return rebuilt
}
