package reader

import (
	"cmp"
	"crypto/md5"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/frontend/jinja"
)

// A Generic is a generic data test, such as not_null, as YAML applies it to a node or a column.
type Generic struct {
	// Macro is the name to call, such as dbt_utils.test_equality.
	Macro string
	Args  *jinja.Dict
	// Quoted is set when the argument column_name needs the warehouse's quotes.
	Quoted bool
}

// testSettings are the keys of a generic test that configure it, and are no arguments.
var testSettings = []string{
	"severity", "tags", "enabled", "where", "limit", "warn_if", "error_if", "fail_calc",
	"store_failures", "store_failures_as", "sql_header", "meta", "database", "schema", "alias",
}

func mentionsStoreFailures(file *source.File) bool {
	mentions := strings.Count(file.Text, "store_failures")
	return mentions > 0 && mentions > strings.Count(file.Text, "should_store_failures")
}

// addTests adds the data tests. A test matters only if it stores its failing rows, since otherwise it copies no data.
// A project has many, so they are all skipped when no file mentions store_failures.
func (r *reader) addTests(files []*packageFile) {
	elsewhere := r.only != nil && slices.ContainsFunc(r.only.Files, func(f ListedFile) bool { return f.Stores })
	if !elsewhere && !slices.ContainsFunc(r.Packages, func(pkg *Package) bool { return mentionsStoreFailures(pkg.File) }) &&
		!slices.ContainsFunc(files, func(f *packageFile) bool { return f.stores }) {
		return
	}
	tested := slices.Clone(r.Nodes)
	holders := make(map[*source.File]*packageFile, len(files))
	described := map[string]Entry{}
	for _, f := range files {
		holders[f.file] = cmp.Or(holders[f.file], f)
		for _, e := range f.yaml.List("data_tests") {
			described[f.pkg.Name+"."+e.Text("name")] = e
		}
	}
	for _, f := range files {
		if f.kind == Test && !f.isYAML() && !f.definesTests() {
			n := r.addNode(f, Test, f.wholeFile(), f.stem())
			n.Entry = described[f.pkg.Name+"."+n.Name]
			n.Fault = f.fault
		}
	}
	count := map[string]int{}
	for _, n := range tested {
		for _, test := range n.Tests() {
			added := r.addNode(holders[test.At.File], Test, test.At, test.Name)
			added.Generic = test.Generic
			added.Entry = test.Entry
			count[added.ID]++
			if count[added.ID] > 1 { // they differ in their settings
				added.ID += "." + strconv.Itoa(count[added.ID])
			}
		}
	}
}

// Tests returns the generic tests that YAML applies to a node and its columns, as nodes that have no id yet.
func (n *Node) Tests() (tests []*Node) {
	whole := n.Entry
	if n.Version != "" && whole.Get("data_tests") == nil && whole.Get("tests") == nil {
		whole = n.Parent
	}
	add := func(on Entry, isColumn bool) {
		for _, written := range Items(cmp.Or(on.Get("data_tests"), on.Get("tests"))) {
			tests = append(tests, n.genericTest(on, isColumn, written))
		}
	}
	add(whole, false)
	for _, column := range n.Docs {
		add(column, true)
	}
	return tests
}

// genericTest reads a test that is written on the node, or on one of its columns.
func (n *Node) genericTest(on Entry, isColumn bool, written jinja.Value) *Node {
	kind, given := splitTest(written)
	g := &Generic{Macro: "test_" + kind, Args: &jinja.Dict{}}
	config := given.Map("config").Clone()
	if pkg, name, ok := strings.Cut(kind, "."); ok {
		g.Macro = pkg + ".test_" + name
	}
	for key, v := range given.All() {
		key := jinja.Str(key)
		if slices.Contains(testSettings, key) {
			config.Set(key, v)
		} else if !slices.Contains([]string{"config", "arguments", "name", "description", "test_name"}, key) {
			g.Args.Set(key, v)
		}
	}
	g.Args.Update(given.Map("arguments").Dict)
	if isColumn {
		g.Args.Set("column_name", on.Text("name"))
		g.Quoted = on.Get("quote") == true
	}
	name := given.Text("name")
	if name == "" {
		var alias string
		name, alias = testName(kind, n, g.Args)
		if config.Get("alias") == nil {
			config.Set("alias", alias)
		}
	}
	g.Args.Set("model", "{{ get_where_subquery("+n.reference()+") }}")
	jinja.Freeze(g.Args)
	entry := Entry{Dict: jinja.NewDict("config", config), doc: on.doc}
	jinja.Freeze(entry.Dict)
	return &Node{Kind: Test, Name: name, Package: n.Package, At: on.Place(), Generic: g, Entry: entry}
}

// splitTest reads the three forms of a test: a word, a mapping with test_name, and a mapping under the test's name.
func splitTest(written jinja.Value) (kind string, given Entry) {
	d, ok := written.(*jinja.Dict)
	if !ok {
		return jinja.Str(written), Entry{}
	}
	if name := d.Get("test_name"); name != nil {
		return jinja.Str(name), Entry{Dict: d}
	}
	for name, v := range d.All() {
		kind = jinja.Str(name)
		given.Dict, _ = v.(*jinja.Dict)
	}
	return kind, given
}

// reference returns the Jinja that names the node. As in dbt it has no package, which a project's own ref may not take.
func (n *Node) reference() string {
	switch {
	case n.Kind == Source:
		return fmt.Sprintf("source('%s', '%s')", n.Parent.Text("name"), n.Name)
	case n.Version != "":
		return fmt.Sprintf("ref('%s', version='%s')", n.Name, n.Version)
	}
	return fmt.Sprintf("ref('%s')", n.Name)
}

// testName returns the name that dbt gives a test, and that of the table for its failing rows.
func testName(kind string, tested *Node, args *jinja.Dict) (name, alias string) {
	target := tested.Name
	if tested.Kind == Source {
		dot := strings.IndexByte(kind, '.') + 1
		kind = kind[:dot] + "source_" + kind[dot:]
		target = tested.Parent.Text("name") + "_" + target
	} else if tested.Version != "" {
		target += "_v" + tested.Version
	}
	var keys, parts []string
	for key := range args.All() {
		keys = append(keys, jinja.Str(key))
	}
	for _, key := range slices.Sorted(slices.Values(keys)) {
		for _, text := range Texts(args.Get(key)) {
			parts = append(parts, underscored(text))
		}
	}
	head := strings.ReplaceAll(kind, ".", "_") + "_" + target
	name = head + "_" + strings.Join(parts, "__")
	if len(name) < 64 {
		return name, name
	}
	return name, fmt.Sprintf("%.30s_%x", head, md5.Sum([]byte(name)))
}

// underscored writes one underscore for each run of characters that a plain name cannot have.
func underscored(text string) string {
	var name []byte
	inRun := false
	for i := range len(text) {
		plain := text[i] < utf8.RuneSelf && source.IsWordByte(text[i])
		if plain {
			name = append(name, text[i])
		} else if !inRun {
			name = append(name, '_')
		}
		inRun = !plain
	}
	return string(name)
}
