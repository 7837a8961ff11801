//go:build cgo && !windows

package crosscheck

import (
	"encoding/json"
	"strconv"
	"strings"

	pgquery "github.com/pganalyze/pg_query_go/v6/parser"
)

// scanPostgres reads any statement. It scans the text of the engine's tree, since decoding it would cost five times the parse.
// A marker that holds `":` cannot occur inside a JSON string, where every quote has a backslash before it.
func scanPostgres(text string, semicolon int) (reading, *refusal) {
	tree, err := pgquery.ParseToJSON(text)
	if err != nil {
		return reading{}, postgresRefusal(text, err)
	}
	_, first, found := strings.Cut(tree, `{"stmt":{"`)
	if !found {
		return reading{}, nil
	}
	read := reading{statements: 1}
	if strings.Count(text, ";") > min(semicolon, 1) {
		read.statements += strings.Count(first, `{"stmt":{"`)
	}
	if semicolon > 0 {
		last := first[strings.LastIndexByte(first[:len(first)-len("}]}")], '}'):]
		read.runsOn = number(last, `"stmt_location":`)+number(last, `"stmt_len":`) != semicolon
	}
	if readsData(first) {
		read.mentions = mentionsIn(make([]mention, 0, len(text)/20), first)
		if strings.Contains(text, "*") && strings.Contains(first, `A_Star":{}}]}`) { // (value).*
			read.mentions = append(read.mentions, mention{kind: star})
		}
	}
	return read, nil
}

// number gives the value of a key in text, or 0, which the engine leaves out.
func number(text, key string) int {
	_, rest, _ := strings.Cut(text, key)
	n, _ := strconv.Atoi(rest[:max(strings.IndexAny(rest, ",}"), 0)])
	return n
}

// readsData is given a tree from the name of its root on.
func readsData(tree string) bool {
	if strings.HasPrefix(tree, "CopyStmt") {
		return !strings.Contains(tree, `"is_from":true`)
	}
	for _, node := range []string{`SelectStmt":`, `InsertStmt":`, `UpdateStmt":`, `DeleteStmt":`, `MergeStmt":`, `ReturnStmt":`} {
		if strings.Contains(tree, node) {
			return true
		}
	}
	return false
}

// mentionsIn goes from one "[" to the next, since few bytes are one and a search for a single byte is fastest.
func mentionsIn(list []mention, tree string) []mention {
	unread := tree // what has not been searched for tables
	for {
		i := strings.IndexByte(tree, '[')
		if i < 0 {
			return appendTables(list, unread)
		}
		key := tree[:i]
		tree = tree[i+1:]
		switch {
		case strings.HasSuffix(key, `ColumnRef":{"fields":`):
			list, tree = appendColumn(list, tree)
		case strings.HasSuffix(key, `typmods":`): // the words in geometry(Point, 4326) are no columns
			tree = pastArray(tree)
		case strings.HasSuffix(key, `lockedRels":`): // FOR UPDATE OF names aliases
			list = appendTables(list, unread[:len(unread)-len(tree)])
			tree = pastArray(tree)
			unread = tree
		}
	}
}

// pastArray is given the text after a "[", and returns that after its "]".
func pastArray(rest string) string {
	depth := 1
	for depth > 0 {
		rest = rest[strings.IndexAny(rest, `"[]`):]
		switch rest[0] {
		case '"':
			_, rest = cutString(rest)
		case '[':
			depth++
			rest = rest[1:]
		default:
			depth--
			rest = rest[1:]
		}
	}
	return rest
}

func appendTables(list []mention, tree string) []mention {
	for {
		var found bool
		_, tree, found = strings.Cut(tree, `relname":`)
		if !found {
			return list
		}
		var name string
		name, tree = cutString(tree)
		list = append(list, postgresMention(table, name))
	}
}

// appendColumn reads the fields of one ColumnRef.
func appendColumn(list []mention, tree string) (_ []mention, rest string) {
	var found bool
	k := column
	name := ""
	for {
		tree, found = strings.CutPrefix(tree, `{"String":{"sval":`)
		if !found {
			break
		}
		name, tree = cutString(tree)
		tree = strings.TrimPrefix(tree[len("}}"):], ",")
	}
	tree, found = strings.CutPrefix(tree, `{"A_Star":{}}`)
	if found {
		k = star
	}
	if !strings.HasPrefix(tree, `],"location":-1`) { // else the engine invented it
		list = append(list, postgresMention(k, name))
	}
	return list, tree
}

// cutString decodes the JSON string that text starts with.
func cutString(text string) (value, rest string) {
	end := 1
	escaped := false
	for ; text[end] != '"'; end++ {
		if text[end] == '\\' {
			end++
			escaped = true
		}
	}
	value = text[1:end]
	if escaped {
		_ = json.Unmarshal([]byte(text[:end+1]), &value) // on an error the name stays escaped, and so disagrees
	}
	return value, text[end+1:]
}
