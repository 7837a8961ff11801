package dbt

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/frontend/dbt/reader"
	"github.com/govlint/govlint/internal/frontend/jinja"
	"github.com/govlint/govlint/internal/govern/fix"
	"github.com/govlint/govlint/internal/sql/resolver"
)

// rebuilt lists the materializations that keep nothing of an earlier run. The default is a view.
var rebuilt = []string{"", "table", "view", "ephemeral", "materialized_view", "dynamic_table", "external"}

func (c code) Caution(change fix.Change, catalog *resolver.Catalog, thorough bool) string {
	f := c.framework
	n := c.node
	switch how := n.Materialized(); {
	case how == "incremental":
		return "the model is incremental, so its old rows would keep the raw value until a full refresh"
	case n.Kind == reader.Snapshot:
		return "it is a snapshot, so its old rows would keep the raw value, and every row would seem to have changed"
	case !slices.Contains(rebuilt, how):
		return "the materialization " + how + " may keep old rows, or count on the column"
	}
	reason := cmp.Or(f.declarationCaution(n, change), configCaution(n, change), f.childCaution(n, change, catalog))
	if reason != "" || !thorough {
		return reason
	}
	return f.referenceCaution(n, change)
}

// declarationCaution looks at what the model's YAML says of the columns: contracts, types, constraints and tests.
func (f *framework) declarationCaution(n *Node, change fix.Change) string {
	contract, _ := n.Config.Get("contract").(*jinja.Dict)
	enforced := contract.Get("enforced") != nil && contract.Get("enforced") != false
	if enforced && change.Dropped {
		return "the model's contract is enforced, and lists its columns"
	}
	for _, name := range change.Columns {
		dataType := ""
		for _, doc := range n.Docs {
			if !strings.EqualFold(strings.Trim(doc.Text("name"), "\"`[]"), name) {
				continue
			}
			dataType = cmp.Or(dataType, doc.Text("data_type"))
			if check := brokenCheck(doc, change); check != "" {
				return fmt.Sprintf("the model's YAML has %s on %s", check, name)
			}
		}
		fits := change.Text && fix.HoldsAnyMask(dataType, f.graph.Dialect)
		if enforced && !fits {
			return fmt.Sprintf("the model's contract is enforced, and makes %s %s", name, cmp.Or(dataType, "a type that govlint cannot see"))
		}
		if !change.Dropped && dataType != "" && !fix.IsText(dataType) {
			return fmt.Sprintf("the model's YAML makes %s %s, which the masked value is not", name, dataType)
		}
	}
	for _, entry := range []reader.Entry{n.Entry, n.Parent} {
		for key, v := range entry.All() {
			if key := jinja.Str(key); !slices.Contains([]string{"name", "description", "columns", "versions", "config", "meta", "tags"}, key) && fix.Names(wordsIn(v), change.Columns...) {
				return "the model's YAML names the column under " + key
			}
		}
	}
	return ""
}

// brokenCheck names a test, a constraint or the like in a column's YAML that the change could break.
func brokenCheck(doc reader.Entry, change fix.Change) string {
	for key, v := range doc.All() {
		switch key := jinja.Str(key); key {
		case "tests", "data_tests", "constraints":
			for _, check := range reader.Items(v) {
				name := checkName(check)
				survives := name == "not_null" || change.Unique && (name == "unique" || name == "primary_key")
				if change.Dropped || !survives {
					return "the check " + name
				}
			}
		case "entity", "dimension", "granularity":
			return "a semantic " + key
		}
	}
	return ""
}

// checkName reads a test or a constraint in any of its forms.
func checkName(check jinja.Value) string {
	d, ok := check.(*jinja.Dict)
	if !ok {
		return jinja.Str(check)
	}
	if name := cmp.Or(d.Get("test_name"), d.Get("type")); name != nil {
		return jinja.Str(name)
	}
	for name := range d.All() {
		return jinja.Str(name)
	}
	return ""
}

// configCaution finds a setting that names a column, such as partition_by, an index or a hook.
func configCaution(n *Node, change fix.Change) string {
	for key, v := range n.Config.All() {
		key := jinja.Str(key)
		if slices.Contains([]string{"materialized", "alias", "schema", "database", "tags", "meta", "group", "grants", "docs"}, key) {
			continue
		}
		if fix.Names(wordsIn(v), change.Columns...) {
			return "the model's " + key + " setting names the column"
		}
	}
	if change.Dropped && n.Setting("access") == "public" {
		return "the model is public, so other projects may read the column"
	}
	return ""
}

// wordsIn joins the keys and texts of a YAML value, but for descriptions.
func wordsIn(v jinja.Value) string {
	var words []string
	if d, ok := v.(*jinja.Dict); ok {
		for key, inner := range d.All() {
			if key != "description" {
				words = append(words, jinja.Str(key), wordsIn(inner))
			}
		}
		return strings.Join(words, " ")
	}
	if _, ok := v.(*jinja.List); !ok {
		return jinja.Str(v)
	}
	for _, item := range reader.Items(v) {
		words = append(words, wordsIn(item))
	}
	return strings.Join(words, " ")
}

// childCaution finds a model, a hook or an exposure that reads a column.
func (f *framework) childCaution(n *Node, change fix.Change, catalog *resolver.Catalog) string {
	if n.HookFault != nil {
		return "a hook of the model could not be analysed, and may use the column"
	}
	reads := func(s resolver.Statement) bool {
		return slices.ContainsFunc(s.Reads, func(read resolver.Read) bool {
			return read.Table.Ref("") == n.Ref && (strings.Contains(read.Column, "*") || fix.Names(read.Column, change.Columns...))
		})
	}
	for _, child := range n.Children {
		// A name in its SQL counts too: one that is left out of a star, or picked by a macro, is no read.
		uses := func(q *Query) bool {
			return slices.ContainsFunc(q.Statements(catalog), reads) || change.Dropped && fix.Names(q.SQL(), change.Columns...)
		}
		if child.Unknown != nil || child.HookFault != nil || slices.ContainsFunc(child.Queries(), uses) {
			return "it could change the rows of " + child.Label() + ", which reads the column"
		}
	}
	for _, exposure := range f.graph.Exposures {
		if change.Dropped && slices.Contains(exposure.Nodes, n) {
			return "the exposure " + exposure.Name + " may read the column"
		}
	}
	return ""
}
