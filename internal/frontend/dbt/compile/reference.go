package compile

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/base/prose"
	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/frontend/dbt/reader"
	"github.com/govlint/govlint/internal/frontend/jinja"
)

// A reference is a call of ref or, with a source, of source.
type reference struct {
	pkg, source, name, version string
}

func (c *Compiler) needs(from *reader.Package, references []reference) (nodes []*Node) {
	for _, ref := range references {
		if n := c.find(from, ref); n != nil && !slices.Contains(nodes, n) {
			nodes = append(nodes, n)
		}
	}
	return nodes
}

func (ref reference) matches(n *Node) bool {
	if n.Name != ref.name || n.Kind == reader.Operation || n.Kind == reader.Test || n.Kind == reader.Export || n.Kind == reader.Analysis {
		return false
	}
	if n.Kind == reader.Source || ref.source != "" {
		return n.Kind == reader.Source && n.Parent.Text("name") == ref.source
	}
	return (ref.pkg == "" || ref.pkg == n.Package.Name) && (n.Version == ref.version || (ref.version == "" && n.Latest))
}

// find looks in the root, then in the package that asks, then anywhere. A flag swaps the first two.
func (c *Compiler) find(from *reader.Package, ref reference) *Node {
	order := []*reader.Package{c.Packages[0], from, nil}
	flags, _ := c.Packages[0].Settings.Get("flags").(*jinja.Dict)
	if flags.Get("require_ref_searches_node_package_before_root") == true {
		order[0], order[1] = order[1], order[0]
	}
	for _, pkg := range order {
		for _, n := range c.byName[reference{source: ref.source, name: ref.name}] {
			if (pkg == nil || n.Package == pkg) && ref.matches(n) {
				return n
			}
		}
	}
	return nil
}

// scanReferences finds calls of ref and source with constant arguments, in text that cannot be run.
func scanReferences(code string) (found []reference) {
	for _, function := range []string{"ref", "source"} {
		for _, rest := range strings.Split(code, function)[1:] {
			rest = strings.TrimLeft(rest, " ")
			end := strings.IndexByte(rest, ')')
			if !strings.HasPrefix(rest, "(") || end < 0 {
				continue
			}
			var args jinja.Args
			for arg := range strings.SplitSeq(rest[1:end], ",") {
				const around = " \t\r\n'\"\\"
				if name, value, named := strings.Cut(arg, "="); named {
					args.Named = args.Named.Clone()
					args.Named.Set(strings.TrimSpace(name), strings.Trim(value, around))
				} else if value := strings.Trim(arg, around); value != "" {
					args.Positional = append(args.Positional, value)
				}
			}
			found = append(found, referenceOf(function, args))
		}
	}
	return found
}

func referenceOf(function string, a jinja.Args) reference {
	if function == "source" {
		return reference{source: text(a.Get(0, "source_name")), name: text(a.Get(1, "table_name"))}
	}
	ref := reference{name: text(a.Get(0, "model_name")), version: text(a.Or(-1, "version", a.Get(-1, "v")))}
	if len(a.Positional) > 1 {
		ref.pkg = ref.name // ref('package', 'model')
		ref.name = text(a.Positional[1])
	}
	return ref
}

// scanCode returns the references in code that the parse pass could not run to its end, and in the macros that it names.
func (c *Compiler) scanCode(n *Node) (found []reference) {
	if !n.Python && n.Code != nil && !n.Code.incomplete {
		return nil
	}
	seen := map[*reader.Macro]bool{nil: true}
	for queue := []string{n.At.File.Text[n.At.Start:n.At.End]}; len(queue) > 0; queue = queue[1:] {
		found = append(found, scanReferences(queue[0])...)
		for word := range strings.FieldsFuncSeq(queue[0], func(r rune) bool { return r < 0x80 && !source.IsWordByte(byte(r)) }) {
			for _, macro := range []*reader.Macro{
				n.Package.Macros[word],
				n.Package.Macros["default__"+word],
				c.Packages[0].Macros[word],
			} {
				if !seen[macro] && !n.Python {
					seen[macro] = true
					queue = append(queue, macro.Text)
				}
			}
		}
	}
	return found
}

// refer is a call of ref or source.
func (r *run) refer(s *state, ref reference) value {
	if r.warehouse == nil {
		if r.parsing {
			r.node.references = append(r.node.references, ref)
		}
		return r.relationValue(Relation{
			Database:   r.database(),
			Schema:     cmp.Or(ref.source, r.schema()),
			Identifier: ref.name,
		}, nil)
	}
	if n := r.resolveReference(s, ref); n != nil {
		r.nodes = append(r.nodes, n)
		if n.Kind == reader.Source && r.nameInjectsSQL(n) {
			r.help = "give the source a plain name, or set its quoting to true"
			r.anyTable = true
			s.Fail("the name of the source %s.%s is pasted into the query without quotes, and is more than a name", ref.source, ref.name)
		}
		return r.relationValue(n.Relation, n)
	}
	if ref.pkg != "" && r.Package(ref.pkg) == nil && !slices.Contains(r.Missing, ref.pkg) {
		// A model of another project has no SQL here, and is read as a source is.
		return r.relationValue(Relation{Database: r.database(), Schema: ref.pkg, Identifier: VersionedName(ref.name, ref.version)}, nil)
	}
	r.failReference(s, ref)
	return nil
}

// VersionedName returns the name that stands for one version of another project's model.
func VersionedName(name, version string) string {
	if version == "" {
		return name
	}
	return name + "_v" + strings.ReplaceAll(version, ".", "_")
}

// resolveReference returns the node that a reference means on this path, or nil.
func (r *run) resolveReference(s *state, ref reference) *Node {
	r.share().Seek(ref.label())
	if n := r.find(r.pkg, ref); n != nil {
		return n
	}
	if i := slices.IndexFunc(r.mayBeEnabled, ref.matches); i >= 0 && len(r.given) > 0 {
		return r.mayBeEnabled[i]
	}
	const most = 20
	candidates := r.nodesLike(ref)
	if len(candidates) == 0 || len(candidates) > most {
		return nil
	}
	for _, n := range candidates[1:] {
		if s.Decide("the name that is computed is "+n.ID, false) {
			return n
		}
	}
	return candidates[0]
}

// nodesLike returns the nodes that a reference may mean, if its names are known only in part.
func (r *run) nodesLike(ref reference) (nodes []*Node) {
	wildcards := strings.NewReplacer(jinja.UnknownText, "*", jinja.Harmless, "*", Queried, "*")
	source := wildcards.Replace(ref.source)
	name := wildcards.Replace(ref.name)
	if !strings.Contains(source+name, "*") || strings.Trim(source+name, "*") == "" {
		return nil
	}
	for _, n := range r.Nodes {
		meant := reference{pkg: ref.pkg, name: n.Name, version: ref.version}
		if ref.source != "" {
			meant.source = n.Parent.Text("name")
		}
		sourceFits, _ := path.Match(source, meant.source) // a broken pattern fits nothing
		nameFits, _ := path.Match(name, meant.name)
		eligible := n.Supposed == nil && n != r.node
		if eligible && sourceFits && nameFits && meant.matches(n) {
			nodes = append(nodes, n)
		}
	}
	return nodes
}

func (r *run) failReference(s *state, ref reference) {
	what := "the model " + ref.name
	if ref.source != "" {
		what = "the source " + ref.source + "." + ref.name
	}
	if strings.Contains(strings.ToLower(what), jinja.UnknownPrefix) {
		r.help = "if the name comes from a variable, pass it with --vars"
		r.anyTable = true
		s.Fail("the name of a model or source is known only in a real run")
	}
	if slices.ContainsFunc(r.Disabled, ref.matches) {
		r.help = "enable it, or pass the variables that do with --vars"
		s.Raise(what + " is disabled")
	}
	r.help = "define it, or correct the name"
	near := prose.Nearest(ref.name, r.allNames())
	r.missing = ref.label()
	if len(r.Missing) > 0 {
		r.help = r.installHelp()
	} else if near != "" && near != ref.name {
		r.help = "did you mean " + near + "?"
	}
	s.Fail("%s does not exist", what)
}
