package dbt

import (
	"slices"

	"github.com/govlint/govlint/resolve"
)

// scans returns which rows a model takes of the nodes that it reads, on any of its branches.
func (n *Node) scans() []resolve.Scan {
	var statements []resolve.Statement
	nodes := map[resolve.Ref][]*Node{}
	script := false // one statement may join a copy that another has made to itself
	for _, q := range n.Queries() {
		statements = append(statements, q.statements...)
		script = script || len(q.statements) > 1
		for shape, meant := range q.nodes {
			nodes[shape.Ref("")] = append(nodes[shape.Ref("")], meant...)
		}
	}
	var scans []resolve.Scan
	places := map[resolve.Ref]int{}
	for _, scan := range resolve.Scans(statements) {
		var done []*Node
		for _, node := range nodes[scan.Table] {
			if slices.Contains(done, node) {
				continue
			}
			done = append(done, node)
			if i, again := places[node.Ref]; again { // under another name
				scans[i] = resolve.Scan{Table: node.Ref}
				continue
			}
			places[node.Ref] = len(scans)
			scans = append(scans, resolve.Scan{Table: node.Ref, Where: scan.Where, RowWise: scan.RowWise && !script})
		}
	}
	return scans
}
