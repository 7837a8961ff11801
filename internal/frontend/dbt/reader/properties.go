package reader

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/govlint/govlint/internal/base/source"
)

// applyProperties applies the property files to the nodes, and adds those that only YAML defines.
func (r *reader) applyProperties(files []*packageFile) {
	byName := map[string][]*Node{}
	for _, n := range r.Nodes {
		byName[n.Name] = append(byName[n.Name], n)
	}
	for _, f := range files {
		if f.isYAML() && f.fault != nil {
			r.markUndescribed(f, byName)
		}
		// A property file may describe a node of another package, but its own package comes first.
		named := func(name string) []*Node {
			own := slices.DeleteFunc(slices.Clone(byName[name]), func(n *Node) bool { return n.Package != f.pkg })
			if len(own) > 0 {
				return own
			}
			return byName[name]
		}
		for _, e := range slices.Concat(f.yaml.List("models"), f.yaml.List("seeds"), f.yaml.List("snapshots")) {
			nodes := named(e.Text("name"))
			if e.Get("relation") != nil && len(nodes) == 0 {
				nodes = []*Node{r.addNode(f, Snapshot, e.Place(), e.Text("name"))}
			}
			if len(e.List("versions")) > 0 {
				addVersions(e, named)
				continue
			}
			if len(nodes) == 0 && !f.pkg.Installed {
				r.Strays = append(r.Strays, Stray{e, f.pkg})
			}
			for _, n := range nodes {
				if n.Entry.Dict == nil || n.Package == f.pkg {
					n.Entry = e
				}
				n.Docs = append(n.Docs, e.List("columns")...)
			}
		}
		for _, e := range f.yaml.List("sources") {
			r.addSource(f, e)
		}
		for _, e := range f.yaml.List("exposures") {
			r.Exposures = append(r.Exposures, &Exposure{Entry: e, Package: f.pkg})
		}
	}
	r.applyOverrides()
}

// markUndescribed marks the models that a broken property file seems to describe.
func (r *reader) markUndescribed(f *packageFile, byName map[string][]*Node) {
	indent := -1 // of the outermost entries; deeper ones are columns
	for line := range strings.Lines(f.file.Text) {
		before, name, ok := strings.Cut(line, "- name:")
		if !ok || (indent >= 0 && len(before) > indent) {
			continue
		}
		indent = len(before)
		for _, n := range byName[strings.Trim(name, " \t\r\n'\"")] {
			message := "its properties are in " + f.file.Path + ", which cannot be read"
			n.Fault = newFault(f.fault.Rule, message, f.fault.Help, source.Range{File: n.At.File})
		}
	}
}

func addVersions(model Entry, named func(string) []*Node) {
	name := model.Text("name")
	versions := model.List("versions")
	latest := cmp.Or(model.Text("latest_version"), slices.MaxFunc(versions, compareVersions).Text("v"))
	for _, version := range versions {
		v := version.Text("v")
		nodes := named(versionFile(model, version))
		if len(nodes) == 0 && v == latest {
			nodes = named(name)
		}
		for _, n := range nodes {
			n.Name = name
			n.Version = v
			n.Latest = v == latest
			n.ID = "model." + n.Package.Name + "." + name + ".v" + v
			n.FQN = append(n.FQN[:len(n.FQN)-1], name, "v"+v)
			n.Entry = version
			n.Parent = model
			n.Docs = versionColumns(model, version)
		}
	}
}

// versionFile returns the name, less its extension, of the file that has a version's code.
func versionFile(model, version Entry) string {
	return cmp.Or(version.Text("defined_in"), model.Text("name")+"_v"+version.Text("v"))
}

func compareVersions(a, b Entry) int {
	x, errX := strconv.ParseFloat(a.Text("v"), 64)
	y, errY := strconv.ParseFloat(b.Text("v"), 64)
	if errX != nil || errY != nil {
		return strings.Compare(a.Text("v"), b.Text("v"))
	}
	return cmp.Compare(x, y)
}

// versionColumns returns the columns that a version inherits, and then its own.
func versionColumns(model, version Entry) []Entry {
	inherited := model.List("columns")
	var own []Entry
	for _, c := range version.List("columns") {
		if c.Get("name") != nil {
			own = append(own, c)
			continue
		}
		include := Texts(c.Get("include"))
		exclude := Texts(c.Get("exclude"))
		all := c.Text("include") == "all" || c.Text("include") == "*" || c.Get("include") == nil
		inherited = slices.DeleteFunc(inherited, func(e Entry) bool {
			return slices.Contains(exclude, e.Text("name")) || (!all && !slices.Contains(include, e.Text("name")))
		})
	}
	return append(inherited, own...)
}

func (r *reader) addSource(f *packageFile, src Entry) {
	for _, table := range src.List("tables") {
		n := r.addNode(f, Source, table.Place(), src.Text("name"), table.Text("name"))
		n.ID = "source." + f.pkg.Name + "." + src.Text("name") + "." + n.Name
		n.Entry = table
		n.Parent = src
		n.Docs = table.List("columns")
	}
}

// applyOverrides folds each source that overrides a package's into that one.
func (r *reader) applyOverrides() {
	var overrides []*Node
	r.Nodes = slices.DeleteFunc(r.Nodes, func(n *Node) bool {
		if n.Kind == Source && r.Package(n.Parent.Text("overrides")) != nil {
			overrides = append(overrides, n)
			return true
		}
		return false
	})
	for _, o := range overrides {
		for _, n := range r.Nodes {
			inPackage := n.Kind == Source && n.Package.Name == o.Parent.Text("overrides")
			if !inPackage || n.Parent.Text("name") != o.Parent.Text("name") {
				continue
			}
			n.Parent.Dict = n.Parent.Clone()
			n.Parent.Update(o.Parent.Dict)
			if n.Name == o.Name {
				n.Entry.Dict = n.Entry.Clone()
				n.Entry.Update(o.Entry.Dict)
				n.Docs = append(n.Docs, o.Docs...)
			}
		}
	}
}
