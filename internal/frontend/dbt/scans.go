package dbt

import (
	"slices"

	"github.com/govlint/govlint/internal/sql/resolver"
)

// scans returns which rows a model takes of the nodes that it reads, on any of its branches.
func (n *Node) scans() []resolver.Scan {
	var statements []resolver.Statement
	nodes := map[resolver.Ref][]*Node{}
	script := false // one statement may join a copy that another has made to itself
	for _, q := range n.Queries() {
		statements = append(statements, q.statements...)
		script = script || len(q.statements) > 1
		for shape, meant := range q.nodes {
			nodes[shape.Ref("")] = append(nodes[shape.Ref("")], meant...)
		}
	}
	var scans []resolver.Scan
	places := map[resolver.Ref]int{}
	for _, scan := range resolver.Scans(statements) {
		var done []*Node
		for _, node := range nodes[scan.Table] {
			if slices.Contains(done, node) {
				continue
			}
			done = append(done, node)
			if i, again := places[node.Ref]; again { // under another name
				scans[i] = resolver.Scan{Table: node.Ref}
				continue
			}
			places[node.Ref] = len(scans)
			scans = append(scans, resolver.Scan{Table: node.Ref, Where: scan.Where, RowWise: scan.RowWise && !script})
		}
	}
	return scans
}
