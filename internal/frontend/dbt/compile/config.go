package compile

import (
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/frontend/dbt/reader"
	"github.com/govlint/govlint/internal/frontend/jinja"
)

// A layer is one setting as one YAML file has it. Later layers override earlier ones.
type layer struct {
	key           string
	written       value
	pkg           *reader.Package
	inProjectFile bool
}

// configured returns a node and, if it is disabled and a run could switch it on, the node of that run.
func (c *Compiler) configured(written *reader.Node) (n, switchedOn *Node) {
	if written.Definition != nil {
		return c.defined(written), nil
	}
	w := &scenario{}
	n = c.configure(written, w, nil)
	switch {
	case n.Package.Installed || n.Kind == reader.Test:
	case !n.enabled:
		EachSupposition(w.seen.switches(), func(given Suppositions) (Suppositions, bool) {
			flipped := &scenario{given: given}
			if other := c.configure(written, flipped, n.Code); other.enabled {
				other.Supposed = given
				switchedOn = other
			}
			return flipped.seen.switches(), switchedOn == nil
		})
	case n.HasCode() && strings.Contains(n.At.File.Text, "_hook"):
		EachSupposition(w.seen.switches(), func(given Suppositions) (Suppositions, bool) {
			flipped := &scenario{given: given}
			n.addHooksOf(c.configure(written, flipped, n.Code), given)
			return flipped.seen.switches(), true
		})
	}
	return n, switchedOn
}

// configure cascades a node's config: its package's project file, its YAML, its config() calls,
// and last, for a node of another package, the root's project file. earlier, unless nil, is its code as parsed before.
func (c *Compiler) configure(written *reader.Node, w *scenario, earlier *Code) *Node {
	n := &Node{Node: written, Config: &jinja.Dict{}}
	n.Relation = Relation{Database: c.database(), Schema: c.schema(), Identifier: n.Name}
	if n.Kind == reader.Test {
		n.Config.Set("schema", auditSchema)
	}
	y := yamlScope{Compiler: c, scenario: w, pkg: n.Package}
	y.cascade(n, n.Package)
	y.setProperties(n)
	if earlier != nil && earlier.inFile {
		n.Code = &Code{template: earlier.template, err: earlier.err, at: earlier.at, inFile: true, incomplete: earlier.err != nil}
	} else {
		n.Code = c.codeOf(n)
	}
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
		n.references = append(n.references, c.scanCode(n)...)
	}
	n.enabled = n.Config.Get("enabled") != false || (n.Package.FromManifest && c.Packages[0].FromManifest)
	n.enabled = n.enabled && (n.Kind != reader.Test || n.mayStore())
	tags := reader.Texts(n.Config.Get("tags"))
	slices.Sort(tags)
	n.Tags = slices.Compact(tags)
	if n.enabled {
		n.Meta, _ = n.Config.Get("meta").(*jinja.Dict)
		n.Relation = y.relationOf(n, nil)
		if n.Kind == reader.Analysis { // it builds nothing, so no SQL can name it
			n.Relation.Identifier = n.ID
			n.Config.Set("materialized", "ephemeral")
		}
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

// cascade applies the settings in a package's dbt_project.yml to a node, from the top folder down to the node's own.
func (y yamlScope) cascade(n *Node, pkg *reader.Package) {
	y.inProjectFile = true
	level, _ := pkg.Settings.Get(string(n.Kind) + "s").(*jinja.Dict)
	if n.Kind == reader.Analysis {
		level, _ = pkg.Settings.Get("analyses").(*jinja.Dict)
	}
	if n.Kind == reader.Test && level == nil {
		level, _ = pkg.Settings.Get("data_tests").(*jinja.Dict)
	}
	for i := 0; level != nil; i++ {
		for k, v := range level.All() {
			key, plus := strings.CutPrefix(text(k), "+")
			// Without a plus, dbt takes a mapping for a folder. A hook is checked all the same.
			_, mapping := v.(*jinja.Dict)
			if plus || !mapping || isHook(key) {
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
	computed := holdsJinja(v, maxYAMLDepth) && !isHook(key) && key != "sql_header" // those are rendered when they run
	n.layers = append(n.layers, layer{key: key, written: v, pkg: y.pkg, inProjectFile: y.inProjectFile})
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
		v = y.evaluate(nil, v)
	}
	mergeSetting(n.Config, key, v)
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
	switch key {
	case "enabled", "materialized", "schema", "database", "alias", "tags", "access", "grants",
		"sql_header", "store_failures", "store_failures_as":
		return false
	}
	return !isHook(key)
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
