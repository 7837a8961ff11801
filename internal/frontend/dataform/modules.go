package dataform

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"github.com/dop251/goja"
	"go.yaml.in/yaml/v3"

	"github.com/govlint/govlint/internal/base/source"
)

// A tree is a project's folder. Names in it are from that folder, and a file's Path is from the root of fsys.
type tree struct {
	fsys  fs.FS
	dir   string
	files map[string]*source.File
}

// read returns a file, and the same one each time. It is not nil even after an error.
func (t *tree) read(name string) (*source.File, error) {
	if file := t.files[name]; file != nil {
		return file, nil
	}
	file := &source.File{Path: path.Join(t.dir, name)}
	if !t.isFile(name) {
		return file, fmt.Errorf("%s is not a file inside the project", name)
	}
	var err error
	file.Text, err = source.ReadFile(t.fsys, file.Path, maxFile)
	if err == nil {
		t.files[name] = file
	}
	return file, err
}

// isFile refuses a path that leaves the project or passes a link, since a script could put what it reads in a message.
func (t *tree) isFile(name string) bool {
	if !fs.ValidPath(name) || strings.Contains(name, `\`) {
		return false
	}
	for part := name; part != "."; part = path.Dir(part) {
		if _, err := fs.ReadLink(t.fsys, path.Join(t.dir, part)); err == nil {
			return false
		}
	}
	info, err := fs.Stat(t.fsys, path.Join(t.dir, name))
	return err == nil && info.Mode().IsRegular()
}

// list returns the names of the files under a folder, in order, and the first error.
func (t *tree) list(folder string) (names []string, problem error) {
	root := path.Join(t.dir, folder)
	if _, err := fs.Stat(t.fsys, root); err != nil {
		return nil, nil // a project need not have the folder
	}
	// WalkDir returns only the callback's errors, and there are none.
	_ = fs.WalkDir(t.fsys, root, func(name string, entry fs.DirEntry, err error) error {
		if problem == nil {
			problem = err
		}
		if err == nil && !entry.IsDir() && !strings.HasPrefix(entry.Name(), ".") {
			names = append(names, folder+strings.TrimPrefix(name, root))
		}
		return nil
	})
	return names, problem
}

// findModule returns the file that a call of require means, or "".
func (t *tree) findModule(from, wanted string) string {
	starts := []string{path.Join("node_modules", wanted), path.Clean(wanted)}
	if strings.HasPrefix(wanted, ".") {
		starts = []string{path.Join(path.Dir(from), wanted)}
	}
	for _, start := range starts {
		var manifest struct{ Main string }
		if file, err := t.read(path.Join(start, "package.json")); err == nil {
			_ = json.Unmarshal([]byte(file.Text), &manifest) // without a main file, index.js is it
		}
		for _, stem := range []string{start, path.Join(start, manifest.Main)} {
			for _, ending := range []string{"", ".js", ".json", "/index.js"} {
				if name := path.Clean(stem + ending); t.isFile(name) {
					return name
				}
			}
		}
	}
	return ""
}

// A module is a file that has been required.
type module struct {
	object *goja.Object
	err    error
}

// moduleHead goes before a file's first line, which so keeps its number.
const moduleHead = "(function (exports, require, module) {"

// requireFrom returns the function require, as a file sees it.
func (c *compilation) requireFrom(from string) goja.Value {
	return c.vm.ToValue(func(wanted string) goja.Value {
		if wanted == "@dataform/core" {
			core := c.vm.NewObject()
			must(core.Set("session", c.vm.Get("dataform")))
			return core
		}
		name := c.tree.findModule(from, wanted)
		if name == "" {
			c.throw("the module %s is not there; if it is a package, install it with npm install", wanted)
		}
		exports, err := c.require(name)
		must(err)
		return exports
	})
}

// require runs a file, once, and returns what it exports.
func (c *compilation) require(name string) (goja.Value, error) {
	m := c.modules[name]
	if m == nil {
		m = &module{object: c.vm.NewObject()}
		c.modules[name] = m
		m.err = c.try(func() { c.runModule(name, m.object) })
	}
	return m.object.Get("exports"), m.err
}

func (c *compilation) runModule(name string, module *goja.Object) {
	exports := c.vm.NewObject()
	must(module.Set("exports", exports))
	file, err := c.tree.read(name)
	if err != nil {
		c.throw("%v", err)
	}
	if name != c.current && !strings.HasPrefix(name, "node_modules/") {
		c.included = append(c.included, file)
	}
	switch path.Ext(name) {
	case ".json":
		must(module.Set("exports", c.fromYAML(file)))
	case ".yaml", ".yml":
		must(exports.Set("asJson", c.fromYAML(file)))
	case ".sql":
		must(exports.Set("query", file.Text))
	case ".md":
		must(exports.Set("contents", file.Text))
	default:
		c.call(c.evaluate(name, moduleHead+file.Text+"\n})"), exports, c.requireFrom(name), module)
	}
}

// fromYAML returns a file of YAML or JSON as a value whose keys are in the file's order.
func (c *compilation) fromYAML(file *source.File) goja.Value {
	if path.Ext(file.Path) == ".json" {
		return c.call(c.vm.Get("JSON").ToObject(c.vm).Get("parse"), c.vm.ToValue(file.Text))
	}
	var root yaml.Node
	if err := yaml.Unmarshal([]byte(file.Text), &root); err != nil {
		c.throw("%s: %v", file.Path, err)
	}
	return c.fromNode(&root, map[*yaml.Node]goja.Value{})
}

// fromNode shares an anchor's value among its aliases, so that a small file cannot make a huge value.
func (c *compilation) fromNode(n *yaml.Node, made map[*yaml.Node]goja.Value) goja.Value {
	v := goja.Null()
	switch n.Kind {
	case yaml.DocumentNode:
		v = c.fromNode(n.Content[0], made)
	case yaml.AliasNode:
		if anchor := made[n.Alias]; anchor != nil {
			v = anchor
		}
	case yaml.SequenceNode:
		list := c.vm.NewArray()
		for i, item := range n.Content {
			must(list.Set(fmt.Sprint(i), c.fromNode(item, made)))
		}
		v = list
	case yaml.MappingNode:
		object := c.vm.NewObject()
		for i := 0; i+1 < len(n.Content); i += 2 {
			value := c.fromNode(n.Content[i+1], made)
			if n.Content[i].Tag != "!!merge" {
				must(object.Set(n.Content[i].Value, value))
				continue
			}
			for _, base := range c.items(value) {
				c.call(c.vm.Get("Object").ToObject(c.vm).Get("assign"), object, base)
			}
		}
		v = object
	case yaml.ScalarNode:
		v = c.fromScalar(n)
	}
	made[n] = v
	return v
}

func (c *compilation) fromScalar(n *yaml.Node) goja.Value {
	var flag bool
	var number float64
	switch tag := n.ShortTag(); {
	case tag == "!!null":
		return goja.Null()
	case tag == "!!bool" && n.Decode(&flag) == nil:
		return c.vm.ToValue(flag)
	case (tag == "!!int" || tag == "!!float") && n.Decode(&number) == nil:
		return c.vm.ToValue(number)
	}
	return c.vm.ToValue(n.Value)
}
