package dbt

import (
	"cmp"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/frontend/dbt/compile"
	"github.com/govlint/govlint/internal/frontend/dbt/reader"
	"github.com/govlint/govlint/internal/sql/resolver"
)

// dbt refuses a cycle of refs, so a model that needs the last run of a later one names that as a
// source or writes its name out. It is analysed against an open stub, since the later model's
// columns depend on its own, and its inputs are pointed at the real node once all are known.

// readAhead lets n be analysed before later.
func (n *Node) readAhead(later *Node) {
	stub := &Node{Node: &compile.Node{Node: later.Node.Node, Config: later.Config, Relation: later.Relation}, Ref: later.Ref}
	stub.add(resolver.AnyColumn)
	stub.setShapes()
	stub.real = later
	stub.done.Store(true)
	n.stubs = append(n.stubs, stub)
}

// asRead returns a node as this analysis sees it.
func (a *analysis) asRead(n *Node) *Node {
	for _, stub := range a.node.stubs {
		if stub.real == n {
			return stub
		}
	}
	return n
}

// dropStubs puts the real nodes in place of the stubs.
func (b *builder) dropStubs(n *Node) {
	if len(n.stubs) == 0 {
		return
	}
	for _, stub := range n.stubs {
		n.Parents = slices.DeleteFunc(n.Parents, func(p *Node) bool { return p == stub || p == stub.real })
		n.Parents = append(n.Parents, stub.real)
		n.reads = append(n.reads, stub.real)
	}
	for _, c := range n.Columns {
		var inputs []Input
		for _, in := range c.Inputs {
			inputs = append(inputs, b.withoutStub(in)...)
		}
		c.Inputs = inputs
	}
	for _, q := range n.queries { // kept for the statements that write
		for _, nodes := range q.nodes {
			for i, read := range nodes {
				nodes[i] = cmp.Or(read.real, read)
			}
		}
	}
	n.stubs = nil
}

func (b *builder) withoutStub(in Input) (inputs []Input) {
	if in.Node.real == nil {
		return []Input{in}
	}
	in.Node = in.Node.real
	if in.Column == resolver.AnyColumn { // it excepts none of the listed columns, and so takes them too
		return []Input{in}
	}
	if len(in.Node.columnsRead(in.Column)) == 0 { // the table may still have it from before, and a source may mark it
		c := in.Node.add(in.Column)
		for _, doc := range in.Node.docs() {
			if strings.EqualFold(docName(doc), c.Name) {
				c.merge(b.marksOf(in.Node.Package, doc))
			}
		}
	}
	for _, in.Column = range in.Node.columnsRead(in.Column) {
		inputs = append(inputs, in)
	}
	return inputs
}

// certaintyOf says how a model that names a node depends on it.
func certaintyOf(named *compile.Node) certainty {
	if named.Kind == reader.Source {
		return unmanaged
	}
	return certain
}
