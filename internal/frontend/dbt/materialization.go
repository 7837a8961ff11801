package dbt

import (
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/frontend/dbt/compile"
	"github.com/govlint/govlint/internal/sql/resolver"
)

// A materialization of the project's own is checked as a hook is. It is given SELECT * FROM the model's relation as
// the model's SQL, and the relations in which dbt builds that one are taken to be it.

func relationOf(ref resolver.Ref) compile.Relation {
	return compile.Relation{Database: ref.Database, Schema: ref.Schema, Identifier: ref.Table}
}

// namesOnlyOwn reports whether SQL only builds the node's relation from itself. It may then be in any form that the warehouse has.
func (n *Node) namesOnlyOwn(sql string) bool {
	for _, statement := range statementsOf(sql) {
		verbs := []string{"create", "insert", "merge", "update", "delete", "alter", "drop", "truncate", "refresh", "begin", "commit"}
		if !slices.Contains(verbs, strings.ToLower(statement[0])) {
			return false
		}
		for i, token := range statement {
			leads := []string{"table", "view", "into", "from", "join", "using", "update", "to", "like", "clone", "swap", "location"}
			if slices.Contains(leads, strings.ToLower(token)) && !n.ownNameFollows(statement[i+1:]) {
				return false
			}
		}
	}
	return true
}

func (n *Node) ownNameFollows(tokens []string) bool {
	tokens = skipWords(tokens, "if", "not", "exists", "with", "table", "(")
	name, rest := readName(tokens)
	if len(name) == 1 && slices.Contains([]string{"select", "set"}, strings.ToLower(name[0])) {
		return true
	}
	if len(name) == 0 || len(rest) > 0 && rest[0] == "," {
		return false
	}
	rel := compile.Relation{Schema: n.Relation.Schema, Identifier: name[len(name)-1]}
	if len(name) > 1 {
		rel.Schema = name[len(name)-2]
	}
	return n.Owns(rel) && (len(name) < 3 || strings.EqualFold(name[len(name)-3], n.Relation.Database))
}

// dropOwnRows leaves out of a materialization's writes the model's own rows, on their way to its relation.
func (n *Node) dropOwnRows(writes []write) {
	passing := map[*Node]bool{n: true} // the tables that hold nothing else
	for _, w := range writes {
		_, written := passing[w.to]
		onlyOwn := !slices.ContainsFunc(w.inputs, func(in Input) bool { return !passing[in.Node] })
		passing[w.to] = w.to == n || onlyOwn && (!written || passing[w.to])
	}
	for i, w := range writes {
		if w.to == n {
			writes[i].inputs = slices.DeleteFunc(w.inputs, func(in Input) bool { return passing[in.Node] })
		}
	}
}

// markDropped marks as temporary the tables that SQL drops after they were written.
func markDropped(writes []write, sql string) {
	for _, statement := range statementsOf(sql) {
		name, _ := readName(skipWords(statement, "drop", "table", "view", "if", "exists"))
		if !strings.EqualFold(statement[0], "drop") || len(name) == 0 {
			continue
		}
		for i, w := range writes {
			inSchema := len(name) == 1 || strings.EqualFold(known(name[len(name)-2]), w.to.Ref.Schema)
			if inSchema && strings.EqualFold(patternOf(name[len(name)-1]), w.to.Ref.Table) {
				writes[i].temporary = true
			}
		}
	}
}
