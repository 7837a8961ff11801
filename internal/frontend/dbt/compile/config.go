package compile

import (
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/frontend/dbt/reader"
	"github.com/govlint/govlint/internal/frontend/jinja"
)

// A layer is one setting as a YAML file has it.
type layer struct {
	key           string
	written       value
	pkg           *reader.Package
	inProjectFile bool
}

// configured returns a node and, if it is disabled and a run could switch it on, the node of that run.
func (c *Compiler) configured(written *reader.Node) (n, switchedOn *Node) {
	w := &whatIf{}
	n = c.configure(written, w)
	switch {
	case n.Package.Installed || n.Kind == reader.Test:
	case !n.enabled:
		EachSupposition(w.met.switches(), func(given Suppositions) (Suppositions, bool) {
			flipped := &whatIf{given: given}
			if other := c.configure(written, flipped); other.enabled {
				other.Supposed = given
				switchedOn = other
			}
			return flipped.met.switches(), switchedOn == nil
		})
	case n.HasCode() && strings.Contains(n.At.File.Text, "_hook"):
		EachSupposition(w.met.switches(), func(given Suppositions) (Suppositions, bool) {
			flipped := &whatIf{given: given}
			n.addHooksOf(c.configure(written, flipped), given)
			return flipped.met.switches(), true
		})
	}
	return n, switchedOn
}

// configure cascades a node's config: its package's project file, its YAML, its config() calls,
// and last, for a node of another package, the root's project file.
func (c *Compiler) configure(written *reader.Node, w *whatIf) *Node {
	n := &Node{Node: written, Config: &jinja.Dict{}}
	n.Relation = Relation{Database: c.database(), Schema: c.schema(), Identifier: n.Name}
	if n.Kind == reader.Test {
		n.Config.Set("schema", auditSchema)
	}
	y := yamlScope{Compiler: c, whatIf: w, pkg: n.Package}
	y.cascade(n, n.Package)
	y.setProperties(n)
	n.Code = c.codeOf(n)
	if n.Code != nil && n.Code.template != nil {
		y.parsePass(n)
	}
	if n.Generic != nil { // its YAML wins over its macro
		y.setProperties(n)
		n.references = append(n.references, scanReferences(jinja.Str(n.Generic.Args))...)
	}
	if n.Python {
		y.readPythonConfig(n)
	}
	if root := c.Packages[0]; n.Package != root {
		y.cascade(n, root)
	}
	if n.HasCode() {
		n.references = append(n.references, c.scanned(n)...)
	}
	n.enabled = n.Config.Get("enabled") != false || n.Package.FromManifest && c.Packages[0].FromManifest
	n.enabled = n.enabled && (n.Kind != reader.Test || n.mayStore())
	n.Tags = slices.Compact(slices.Sorted(slices.Values(reader.Texts(n.Config.Get("tags")))))
	if n.enabled {
		n.Meta, _ = n.Config.Get("meta").(*jinja.Dict)
		n.Relation = y.relationOf(n, nil)
		n.Pointer = y.pointerOf(n)
		n.Hooks = c.hooksOf(n)
		jinja.Freeze(n.Config)
		n.materialized = new(n.Materialized())
	}
	return n
}

func (y yamlScope) setProperties(n *Node) {
	for _, e := range []reader.Entry{n.Parent, n.Entry} {
		for _, key := range []string{"meta", "tags", "access"} {
			if v := e.Get(key); v != nil {
				y.setWritten(n, key, v)
			}
		}
		for key, v := range e.Map("config").All() {
			y.setWritten(n, text(key), v)
		}
	}
}

// scanned returns the references in code that the parse pass could not run to its end, and in the macros that it names.
func (c *Compiler) scanned(n *Node) (found []reference) {
	if !n.Python && n.Code != nil && !n.Code.incomplete {
		return nil
	}
	seen := map[*reader.Macro]bool{nil: true}
	for queue := []string{n.At.File.Text[n.At.Start:n.At.End]}; len(queue) > 0; queue = queue[1:] {
		found = append(found, scanReferences(queue[0])...)
		for word := range strings.FieldsFuncSeq(queue[0], func(r rune) bool { return r < 0x80 && !reader.IsWordByte(byte(r)) }) {
			for _, macro := range []*reader.Macro{n.Package.Macros[word], n.Package.Macros["default__"+word], c.Packages[0].Macros[word]} {
				if !seen[macro] && !n.Python {
					seen[macro] = true
					queue = append(queue, macro.Text)
				}
			}
		}
	}
	return found
}

func (y yamlScope) cascade(n *Node, pkg *reader.Package) {
	y.inProjectFile = true
	level, _ := pkg.Settings.Get(string(n.Kind) + "s").(*jinja.Dict)
	if n.Kind == reader.Test && level == nil {
		level, _ = pkg.Settings.Get("data_tests").(*jinja.Dict)
	}
	for i := 0; level != nil; i++ {
		for k, v := range level.All() {
			key, plus := strings.CutPrefix(text(k), "+")
			// Without a plus, dbt takes a mapping for a folder. A hook is checked all the same.
			if _, mapping := v.(*jinja.Dict); plus || !mapping || isHook(key) {
				y.setWritten(n, strings.TrimSpace(key), v)
			}
		}
		if i == len(n.FQN) {
			return
		}
		level, _ = level.Get(n.FQN[i]).(*jinja.Dict)
	}
}

func isHook(key string) bool {
	return key == "pre-hook" || key == "post-hook" || key == "pre_hook" || key == "post_hook"
}

// setWritten sets a config value from YAML, where it may hold Jinja.
func (y yamlScope) setWritten(n *Node, key string, v value) {
	key = settingName(key)
	computed := holdsJinja(v, deepestYAML) && !isHook(key) && key != "sql_header" // those are rendered when they run
	n.layers = append(n.layers, layer{key, v, y.pkg, y.inProjectFile})
	switch {
	case key == "enabled":
		v = y.mayHold(v)
	case key == "store_failures":
		v = v != nil && y.mayHold(v)
	case !computed:
	case key == "materialized" || key == "store_failures_as" || key == "access" || key == "grants":
		v = y.mostRevealing(key, v)
	default:
		n.varies = n.varies || isReadByTemplates(key)
		v = y.along(nil, v)
	}
	set(n.Config, key, v)
}

func (y yamlScope) mostRevealing(key string, written value) value {
	most := value("ephemeral") // which every other value outweighs
	for v := range y.values(written) {
		if word, ok := jinja.AsString(v); ok {
			v = strings.TrimSpace(word)
		}
		most = revealing(key, most, v)
	}
	return most
}

// settingName returns one name for a setting that has several.
func settingName(key string) string {
	switch key {
	case "pre_hook", "post_hook":
		return strings.ReplaceAll(key, "_", "-")
	case "dataset":
		return "schema"
	case "project", "catalog":
		return "database"
	}
	return key
}

// isReadByTemplates reports whether a setting is the project's own, as opposed to one that settles what is built and where.
func isReadByTemplates(key string) bool {
	return !isHook(key) && !slices.Contains([]string{
		"enabled", "materialized", "schema", "database", "alias", "tags", "access", "grants", "sql_header", "store_failures", "store_failures_as",
	}, key)
}

// set merges a value into a config: lists of some kinds add up, and mappings of some merge by key.
func set(config *jinja.Dict, key string, v value) {
	switch key = settingName(key); key {
	case "pre-hook", "post-hook", "tags", "sql_header", "packages":
		v = jinja.NewList(slices.Concat(reader.Items(config.Get(key)), reader.Items(v))...)
	case "meta", "quoting", "column_types", "docs", "contract", "snapshot_meta_column_names":
		before, _ := config.Get(key).(*jinja.Dict)
		added, _ := v.(*jinja.Dict)
		merged := before.Clone()
		merged.Update(added)
		v = merged
	case "grants":
		v = mergeGrants(config.Get(key), v, false)
	}
	config.Set(key, v)
}

// mergeGrants replaces the grantees of each privilege, or adds to them if it has a plus or keep is set.
func mergeGrants(before, added value, keep bool) *jinja.Dict {
	earlier, _ := before.(*jinja.Dict)
	later, isMapping := added.(*jinja.Dict)
	if !isMapping && len(reader.Items(added)) > 0 { // it is not known who gets what
		later = jinja.NewDict("select", jinja.UnknownText)
	}
	merged := earlier.Clone()
	for key, grantees := range later.All() {
		privilege, plus := strings.CutPrefix(text(key), "+")
		var kept []value
		if plus || keep {
			kept = reader.Items(merged.Get(privilege))
		}
		merged.Set(privilege, jinja.NewList(slices.Concat(kept, reader.Items(grantees))...))
	}
	return merged
}

// parsePass renders a node without a warehouse, for its config() calls and its references.
// The config is that of the first path on which the node is enabled, with what the others add to check.
func (y yamlScope) parsePass(n *Node) {
	base := n.Config
	var chosen *jinja.Dict
	for path := range (&jinja.Explorer{Minor: onWarehouse}).Paths() {
		n.Config = base
		_, out, err := y.render(n.Code, n, nil, path)
		n.Code.incomplete = n.Code.incomplete || err != nil || out.Incomplete
		switch {
		case chosen == nil || chosen.Get("enabled") == false:
			chosen = n.Config
		case n.Config.Get("enabled") != false:
			n.varies = n.varies || ownSettingsDiffer(chosen, n.Config) || ownSettingsDiffer(n.Config, chosen)
			mergeAlternative(chosen, n.Config)
		}
		// While dbt parses, the warehouse is not asked.
		if !slices.ContainsFunc(path.Choices, func(c jinja.Choice) bool { return !onWarehouse(c.Test) }) && chosen.Get("enabled") != false {
			break
		}
	}
	n.Config = chosen
}

func ownSettingsDiffer(a, b *jinja.Dict) bool {
	for key, v := range a.All() {
		if isReadByTemplates(text(key)) && jinja.Repr(v) != jinja.Repr(b.Get(key)) {
			return true
		}
	}
	return false
}

// revealing returns whichever value of a setting has more to check. An ephemeral model has
// no readers, an incremental one has a second branch, and an external one is a file.
func revealing(key string, a, b value) value {
	switch {
	case key == "grants":
		return mergeGrants(a, b, true)
	case a == "ephemeral", b == "incremental" && a != "external", b == "external", b == "public":
		return b
	}
	return a
}

func mergeAlternative(config, other *jinja.Dict) {
	for _, key := range []string{"pre-hook", "post-hook", "sql_header", "tags"} {
		for _, item := range reader.Items(other.Get(key)) {
			if !slices.Contains(reader.Texts(config.Get(key)), jinja.Str(item)) {
				set(config, key, item)
			}
		}
	}
	if stores(other) {
		config.Set("store_failures_as", "table")
	}
	for _, key := range []string{"materialized", "access", "grants"} {
		if config.Get(key) != nil || other.Get(key) != nil {
			config.Set(key, revealing(key, config.Get(key), other.Get(key)))
		}
	}
}

// readPythonConfig reads the constant arguments of dbt.config(), which are written as Jinja's would be.
func (y yamlScope) readPythonConfig(n *Node) {
	_, rest, _ := strings.Cut(n.At.File.Text, "dbt.config(")
	if arguments, _, ok := strings.Cut(rest, ")"); ok {
		if t, err := jinja.Parse("{{ config(" + arguments + ") }}"); err == nil {
			_, _ = t.Render(y.newRun(n, nil).global, nil) // a config that is computed is left out
		}
	}
}

// Grantees lists those whom the node's grants setting lets read it.
func (n *Node) Grantees() (grantees []string) {
	grants, _ := n.Config.Field("grants").(*jinja.Dict)
	for key, v := range grants.All() {
		privilege := strings.ToLower(text(key))
		if !slices.Contains([]string{"insert", "update", "delete", "truncate", "references", "trigger", "modify"}, privilege) {
			grantees = append(grantees, reader.Texts(v)...)
		}
	}
	return slices.DeleteFunc(grantees, func(name string) bool { return strings.TrimSpace(name) == "" })
}
