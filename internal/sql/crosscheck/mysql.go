package crosscheck

import (
	"errors"
	"strings"
	"sync"

	"vitess.io/vitess/go/vt/sqlparser"
)

var mysql = &grammar{engine: "MySQL", read: readMySQL}

// vitess runs every /*! comment that govlint does.
var vitess = sync.OnceValues(func() (*sqlparser.Parser, error) {
	return sqlparser.New(sqlparser.Options{MySQLServerVersion: "9.99.99"})
})

func readMySQL(text string, semicolon int, withTree bool) (read reading, refused *refusal) {
	// The position in one of vitess's errors is past the token at fault, so govlint's own words stay.
	refused = &refusal{offset: -1}
	defer func() {
		if recover() != nil { // vitess panics on some malformed text
			read = reading{}
			refused = &refusal{offset: -1}
		}
	}()
	p, err := vitess()
	if err != nil {
		return read, refused
	}
	s, err := p.ParseStrictDDL(text)
	if err != nil && strings.Contains(text, ":=") {
		text = withPlainSet(p, text)
		s, err = p.ParseStrictDDL(text)
	}
	if errors.Is(err, sqlparser.ErrMultipleStatements) || errors.Is(err, sqlparser.ErrEmpty) {
		var all []sqlparser.Statement
		all, err = p.ParseMultipleIgnoreEmpty(text)
		if err == nil && len(all) != 1 {
			return reading{statements: len(all)}, nil
		} else if err == nil {
			s = all[0]
		}
	}
	if _, comment := s.(*sqlparser.CommentOnly); err != nil || comment {
		return read, refused
	}
	read = reading{statements: 1, runsOn: semicolon > 0 && commentedOut(p, text[:semicolon+1])}
	if withTree {
		read.mentions = mysqlMentions(s)
	}
	return read, nil
}

// withPlainSet respells SET @a := 1, which vitess lacks, as SET @a = 1. Nothing moves.
func withPlainSet(p *sqlparser.Parser, text string) string {
	plain := []byte(text)
	tokens := p.NewStringTokenizer(text)
	inSet := false
	depth := 0
	for token, _ := tokens.Scan(); token != 0 && token != sqlparser.LEX_ERROR; token, _ = tokens.Scan() {
		switch {
		case token == sqlparser.SET:
			inSet = true
		case token == '(':
			depth++
		case token == ')':
			depth--
		case token == sqlparser.ASSIGNMENT_OPT && inSet && depth == 0 && strings.HasSuffix(text[:min(tokens.Pos, len(text))], ":="):
			plain[tokens.Pos-2] = ' '
		}
	}
	return string(plain)
}

// commentedOut reports whether the semicolon that ends text is inside a line comment.
func commentedOut(p *sqlparser.Parser, text string) bool {
	line := text[strings.LastIndexByte(text, '\n')+1:]
	if !strings.Contains(line, "--") && !strings.Contains(line, "//") && !strings.Contains(line, "#") {
		return false
	}
	tokens := p.NewStringTokenizer(text)
	last := 0
	for token, _ := tokens.Scan(); token != 0 && token != sqlparser.LEX_ERROR; token, _ = tokens.Scan() {
		last = token
	}
	return last == sqlparser.COMMENT
}

func mysqlMentions(s sqlparser.Statement) (list []mention) {
	readsData := false
	visit := func(node sqlparser.SQLNode) (bool, error) {
		switch x := node.(type) {
		case *sqlparser.Select, *sqlparser.Insert, *sqlparser.Update, *sqlparser.Delete, *sqlparser.ValuesStatement:
			readsData = true
		case *sqlparser.TableSpec: // the columns that a table defines are not read
			return false, nil
		case *sqlparser.AliasedTableExpr:
			if name, ok := x.Expr.(sqlparser.TableName); ok && (!name.Qualifier.IsEmpty() || !strings.EqualFold(name.Name.String(), "dual")) {
				list = append(list, mention{kind: table, name: name.Name.String()})
			}
		case *sqlparser.ColName:
			list = append(list, mention{kind: column, name: x.Name.String()})
			return false, nil
		case *sqlparser.StarExpr:
			list = append(list, mention{kind: star, name: x.TableName.Name.String()})
		}
		return true, nil
	}
	if err := sqlparser.Walk(visit, s); err != nil || !readsData {
		return nil
	}
	return list
}
