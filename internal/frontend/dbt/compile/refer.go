package compile

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/base/prose"
	"github.com/govlint/govlint/internal/frontend/dbt/reader"
	"github.com/govlint/govlint/internal/frontend/jinja"
)

// refer is a call of ref or source.
func (r *run) refer(s *state, ref reference) value {
	if r.warehouse == nil {
		if r.parsing {
			r.node.references = append(r.node.references, ref)
		}
		return r.relationValue(Relation{Database: r.database(), Schema: cmp.Or(ref.source, r.schema()), Identifier: ref.name}, nil)
	}
	if n := r.referent(s, ref); n != nil {
		r.nodes = append(r.nodes, n)
		if n.Kind == reader.Source && r.holdsSQL(n) {
			r.help, r.anyTable = "give the source a plain name, or set its quoting to true", true
			s.Fail("the name of the source %s.%s is pasted into the query without quotes, and is more than a name", ref.source, ref.name)
		}
		return r.relationValue(n.Relation, n)
	}
	if ref.pkg != "" && r.Package(ref.pkg) == nil && !slices.Contains(r.Missing, ref.pkg) {
		// A model of another project has no SQL here, and is read as a source is.
		return r.relationValue(Relation{Database: r.database(), Schema: ref.pkg, Identifier: ref.name}, nil)
	}
	r.failReference(s, ref)
	return nil
}

// referent returns the node that a reference means on this path, or nil.
func (r *run) referent(s *state, ref reference) *Node {
	if n := r.find(r.pkg, ref); n != nil {
		return n
	}
	if i := slices.IndexFunc(r.switchedOn, ref.matches); i >= 0 && len(r.given) > 0 {
		return r.switchedOn[i]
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
	source, name := wildcards.Replace(ref.source), wildcards.Replace(ref.name)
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
		if sourceFits && nameFits && meant.matches(n) && n.Supposed == nil && n != r.node {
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
		r.help, r.anyTable = "if the name comes from a variable, pass it with --vars", true
		s.Fail("the name of a model or source is known only in a real run")
	}
	if slices.ContainsFunc(r.Disabled, ref.matches) {
		r.help = "enable it, or pass the variables that do with --vars"
		s.Raise(what + " is disabled")
	}
	names := make([]string, len(r.Nodes))
	for i, n := range r.Nodes {
		names[i] = n.Name
	}
	r.help = "define it, or correct the name"
	if near := prose.Nearest(ref.name, names); len(r.Missing) > 0 {
		r.help = r.installHelp()
	} else if near != "" && near != ref.name {
		r.help = "did you mean " + near + "?"
	}
	s.Fail("%s does not exist", what)
}
