package check

import (
	"cmp"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/frontend/dbt"
	"github.com/govlint/govlint/internal/frontend/dbt/reader"
	"github.com/govlint/govlint/internal/frontend/jinja"
	"github.com/govlint/govlint/internal/govern/fix"
	"github.com/govlint/govlint/internal/sql/resolver"
)

// rebuilt lists the materializations that keep nothing of an earlier run. The default is a view.
var rebuilt = []string{"", "table", "view", "ephemeral", "materialized_view", "dynamic_table", "external"}

// modelCaution says what a change to a model's columns could break outside its own SQL, or returns "".
func (x *fixer) modelCaution(n *dbt.Node, change fix.Change) string {
	switch how := n.Materialized(); {
	case how == "incremental":
		return "the model is incremental, so its old rows would keep the raw value until a full refresh"
	case n.Kind == reader.Snapshot:
		return "it is a snapshot, so its old rows would keep the raw value, and every row would seem to have changed"
	case !slices.Contains(rebuilt, how):
		return "the materialization " + how + " may keep old rows, or count on the column"
	}
	reason := cmp.Or(x.declarationCaution(n, change), configCaution(n, change), x.childCaution(n, change))
	if reason != "" || x.opts.fixing == nil { // a check cannot afford to read the project again
		return reason
	}
	return cmp.Or(x.referenceCaution(n, change), x.others.Caution(n.Ref.Table, change, x.owned))
}

// declarationCaution looks at what the model's YAML says of the columns: contracts, types, constraints and tests.
func (x *fixer) declarationCaution(n *dbt.Node, change fix.Change) string {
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
		fits := change.Text && fix.HoldsAnyMask(dataType, x.project.Dialect)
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
func configCaution(n *dbt.Node, change fix.Change) string {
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
func (x *fixer) childCaution(n *dbt.Node, change fix.Change) string {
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
		uses := func(q *dbt.Query) bool {
			return slices.ContainsFunc(q.Statements(x.project.Publication.Catalog()), reads) || change.Dropped && fix.Names(q.SQL(), change.Columns...)
		}
		if child.Unknown != nil || child.HookFault != nil || slices.ContainsFunc(child.Queries(), uses) {
			return "it could change the rows of " + child.Label() + ", which reads the column"
		}
	}
	for _, exposure := range x.project.DBT.Exposures {
		if change.Dropped && slices.Contains(exposure.Nodes, n) {
			return "the exposure " + exposure.Name + " may read the column"
		}
	}
	return ""
}

// A reference is a part of a dbt project that may name a model's columns, and is no node of the graph:
// a test, an analysis, a macro, a disabled model, a unit test or a semantic model.
type reference struct {
	where, text string
	words       map[string]bool
}

func (x *fixer) referenceCaution(n *dbt.Node, change fix.Change) string {
	references, err := x.references()
	if err != nil {
		return "the other files that it may bear on could not be read: " + err.Error()
	}
	for _, r := range references {
		if r.words[strings.ToLower(n.Name)] && (fix.Names(r.text, change.Columns...) || takesAll(r.text)) {
			return r.where + " uses the model, and may count on the column"
		}
	}
	return ""
}

// takesAll reports whether SQL, or the name of a test, may cover columns that it does not name.
func takesAll(text string) bool {
	text = strings.ReplaceAll(strings.ToLower(text), "count(*)", "")
	return strings.Contains(text, "*") || fix.Names(text, "equality", "star", "get_columns_in_relation")
}

func (c *checker) findReferences() ([]reference, error) {
	models := map[string]bool{}
	for _, n := range c.project.DBT.Nodes {
		if n.At.File != nil && n.HasCode() && n.Kind != reader.Test {
			models[n.At.File.Path] = true
		}
	}
	var found []reference
	add := func(where, text string) {
		words := map[string]bool{}
		for word := range fix.Words(text) {
			words[word] = true
		}
		found = append(found, reference{c.ws.Show(where), text, words})
	}
	err := fs.WalkDir(c.ws.FS, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && name != "." && (name[0] == '.' || slices.Contains([]string{"target", "dbt_packages", "dbt_modules", "node_modules"}, name)):
			return fs.SkipDir
		}
		ext := strings.ToLower(path.Ext(name))
		if entry.IsDir() || !c.owned(name) || models[name] || !slices.Contains([]string{".sql", ".yml", ".yaml", ".py", ".j2", ".jinja", ".jinja2"}, ext) {
			return nil
		}
		text, err := c.ws.Read(name)
		if err != nil {
			return err
		}
		for _, part := range referringParts(text, ext) {
			add(name, part)
		}
		return nil
	})
	return found, err
}

// referringParts splits a file of properties into its tests and its other entries. Any other file is one part.
func referringParts(text, ext string) (parts []string) {
	if ext != ".yml" && ext != ".yaml" {
		return []string{text}
	}
	parsed, err := reader.ParseValue(text)
	sections, ok := parsed.(*jinja.Dict)
	if err != nil || !ok {
		return []string{text}
	}
	for section, entries := range sections.All() {
		for _, entry := range reader.Items(entries) {
			if slices.Contains([]string{"models", "sources", "seeds"}, jinja.Str(section)) {
				parts = append(parts, testsIn(entry)...)
			} else {
				parts = append(parts, wordsIn(entry))
			}
		}
	}
	return parts
}

// testsIn returns the text of each test and constraint under an entry.
func testsIn(v jinja.Value) (tests []string) {
	d, ok := v.(*jinja.Dict)
	if !ok {
		return nil
	}
	for key, inner := range d.All() {
		for _, item := range reader.Items(inner) {
			if key == "tests" || key == "data_tests" || key == "constraints" {
				tests = append(tests, wordsIn(item))
			} else if key != "meta" {
				tests = append(tests, testsIn(item)...)
			}
		}
	}
	return tests
}
