package dbt

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/base/prose"
	"github.com/govlint/govlint/internal/frontend/dbt/reader"
	"github.com/govlint/govlint/internal/sql/resolver"
)

// A How says what has become of a value. Those up to Opaque carry it.
type How string

// The ways, from the most of the value to the least.
const (
	Copy      How = "copy"
	Derived   How = "derived"
	Aggregate How = "aggregate"
	Hashed    How = "hashed"
	Opaque    How = "opaque"
	Count     How = "count"
	Condition How = "condition"
)

func (h How) rank() int {
	return slices.Index([]How{Copy, Derived, Aggregate, Opaque, Hashed, Count, Condition}, h)
}

// Arrives reports whether the value itself gets there.
func (h How) Arrives() bool { return h != Count && h != Condition }

// How says what the input does to a value.
func (in Input) How() How {
	switch {
	case in.Use == resolver.UseCount:
		return Count
	case in.Use != resolver.UseOutput:
		return Condition
	case in.Opaque:
		return Opaque
	case isHash(in.Function):
		return Hashed
	case in.Aggregated:
		return Aggregate
	case in.Derived:
		return Derived
	}
	return Copy
}

func isHash(function string) bool {
	return slices.Contains(hashes, function[strings.LastIndexByte(function, '.')+1:])
}

var hashes = strings.Fields(
	"md5 md5_hex md5_binary sha sha1 sha1_hex sha2 sha2_hex sha2_binary sha224 sha256 sha384 sha512 hash hashbytes digest hmac farm_fingerprint xxhash64 fnv_hash")

// A Step is a column that a trace reaches.
type Step struct {
	Node   *Node
	Column string
	// How covers the whole way from the start.
	How How
	// From is the step before, and Input the link between the two. Both are nil at the start.
	From  *Step
	Input *Input
}

// Find returns the node that a unique id, a model's name, source.table or a relation's name means.
func (g *Graph) Find(name string) (*Node, error) {
	tests := []func(*Node) bool{
		func(n *Node) bool { return n.ID == name },
		func(n *Node) bool {
			return strings.EqualFold(n.Label(), name) || n.Latest && strings.EqualFold(n.Name, name)
		},
		func(n *Node) bool { return n.hasRelation(name) },
		func(n *Node) bool { return strings.EqualFold(n.Name, name) },
	}
	var names []string
	for _, test := range tests {
		var found []*Node
		for _, n := range g.Nodes {
			if own := cmp.Or(n.same, n); n.Kind != reader.Operation && test(n) && !slices.Contains(found, own) {
				found = append(found, own)
				names = append(names, n.ID)
			}
		}
		if len(found) == 1 {
			return found[0], nil
		} else if len(found) > 1 {
			return nil, fmt.Errorf("%q could be any of %s; give the whole id", name, strings.Join(names, ", "))
		}
	}
	for _, n := range g.Disabled {
		if n.ID == name || n.Name == name {
			return nil, fmt.Errorf("%s is disabled; pass the variables that enable it with --vars", n.ID)
		}
	}
	for _, n := range g.Nodes {
		names = append(names, n.Label(), n.ID)
	}
	return nil, fmt.Errorf("there is no model, source or table %q%s", name, suggestion(name, names))
}

func suggestion(name string, names []string) string {
	if near := prose.Nearest(name, names); near != "" {
		return "; did you mean " + near + "?"
	}
	return ""
}

func (n *Node) hasRelation(name string) bool {
	parts := strings.Split(strings.NewReplacer(`"`, "", "`", "").Replace(name), ".")
	own := []string{n.Ref.Database, n.Ref.Schema, n.Ref.Table}
	return len(parts) <= len(own) && slices.EqualFunc(own[len(own)-len(parts):], parts, func(own, part string) bool {
		return own == "" || strings.EqualFold(own, part)
	})
}

// Start returns the step at which a trace of a column begins.
func (n *Node) Start(column string) (*Step, error) {
	if c := n.Column(column); c != nil {
		column = c.Name
	} else if n.Rest() == nil {
		return nil, fmt.Errorf("%s has no column %q%s", n.Label(), column, suggestion(column, n.columnNames()))
	}
	return &Step{Node: n, Column: column, How: Copy}, nil
}

// Downstream returns start and every column that its value reaches or steers, each by the way that keeps most of it.
func Downstream(start *Step) []*Step {
	return search(start, func(from *Step, visit func(*Node, string, *Input)) {
		for _, child := range append([]*Node{from.Node}, from.Node.Children...) {
			for _, c := range child.Columns {
				for i := range c.Inputs {
					if in := &c.Inputs[i]; in.Node == from.Node && in.reads(from.Column) {
						name := c.Name
						if in.ByName {
							name = from.Column
						}
						visit(child, name, in)
					}
				}
			}
		}
	})
}

// reads reports whether the input takes a column of its node. The column may stand for all that are unlisted.
func (in *Input) reads(column string) bool {
	if column == resolver.AnyColumn {
		c := in.Node.Column(in.Column)
		return in.Column == column || c == nil || c.Declared
	}
	if in.Column != resolver.AnyColumn {
		return strings.EqualFold(in.Column, column)
	}
	// A hook adds columns to a table after its readers were analysed.
	return (in.Node.Column(column) == nil || in.Node.Owner != nil || in.ahead) && !slices.ContainsFunc(in.Except, func(name string) bool { return strings.EqualFold(name, column) })
}

// Upstream returns start and every column that its value comes from or is steered by.
func Upstream(start *Step) []*Step {
	return search(start, func(from *Step, visit func(*Node, string, *Input)) {
		for in, column := range from.Node.Sources(from.Column) {
			visit(in.Node, column, in)
		}
	})
}

// Sources returns an iterator over the inputs of a column, listed or not, each with the name that it has there.
func (n *Node) Sources(column string) iter.Seq2[*Input, string] {
	return func(yield func(*Input, string) bool) {
		for _, name := range n.columnsRead(column) {
			c := n.Column(name)
			if c == nil || c.Declared {
				c = cmp.Or(n.Rest(), &Column{})
			}
			for i := range c.Inputs {
				in, there := &c.Inputs[i], c.Inputs[i].Column
				if in.ByName {
					there = name
					if !in.reads(name) && in.Node.Column(name) == nil {
						continue
					}
				}
				if !yield(in, there) {
					return
				}
			}
		}
	}
}

// search visits columns in order of how much of the value they keep, so that the first way to each is its best.
func search(start *Step, next func(*Step, func(*Node, string, *Input))) []*Step {
	type key struct {
		node   *Node
		column string
	}
	var steps []*Step
	seen := map[key]bool{}
	queues := make([][]*Step, Condition.rank()+1)
	queues[0] = []*Step{start}
	for rank := range queues {
		for i := 0; i < len(queues[rank]); i++ { //nolint:intrange // the queue grows on the way
			step := queues[rank][i]
			k := key{step.Node, strings.ToLower(step.Column)}
			if seen[k] {
				continue
			}
			seen[k] = true
			steps = append(steps, step)
			if !step.How.Arrives() {
				continue
			}
			next(step, func(n *Node, column string, in *Input) {
				how := step.How
				if in.How().rank() > rank {
					how = in.How()
				}
				queues[how.rank()] = append(queues[how.rank()], &Step{n, column, how, step, in})
			})
		}
	}
	return steps
}
