package syntax

import (
	"strconv"
	"strings"
)

// dataType reads a type. The fields of a nested type name no column.
func (p *parser) dataType() Type {
	start := p.at.Start
	if (p.tok.kind == tWord && p.tok.class&reservedWord != 0 && (p.key != "union" || p.peek(1) != "(")) || (p.tok.kind != tWord && p.tok.kind != tQuoted) {
		p.expected("a data type")
	}
	p.accept("setof")
	t := Type{Key: p.label().Key}
	for (p.key == "." && p.has[stringBodies] && !p.has[colonPaths]) || (p.key == "." && among(t.Key, "dbo sys main")) || (p.key == "." && p.has[bracketNames]) ||
		(p.key == "." && p.has[describesData] && p.peek(2) != "(") {
		p.next()
		t.Own = !among(t.Key, "pg_catalog sys main")
		t.Key = p.label().Key
	}
	for p.tok.kind == tWord && continuesType(t.Key, p.key) {
		t.Key += " " + p.key
		p.next()
	}
	if p.key == "(" && !p.queryAt(0) {
		if size := p.ahead(1); size.kind == tNumber {
			t.Size, _ = strconv.Atoi(p.low[size.start:size.end])
		} else if p.peek(1) == "max" {
			t.Size = -1
		}
		p.options()
	} else if strings.HasPrefix(p.key, "<") && among(t.Key, "array struct map range table") {
		p.angleFields()
	}
	t.Array = t.Key == "array"
	if p.tok.kind == tWord || p.key == "[" || p.key == "%" {
		p.typeSuffix(&t)
	}
	t.Span = p.from(start)
	return t
}

func continuesType(so, word string) bool {
	switch word {
	case "precision":
		return so == "double"
	case "varying":
		return among(so, "character char nchar bit binary") || strings.HasPrefix(so, "national ")
	case "character", "char", "varchar", "varbinary":
		return so == "national" || so == "long" || so == "nchar"
	case "int", "integer":
		return so == "signed" || so == "unsigned"
	case "type", "table":
		return so == "any"
	}
	return false
}

func (p *parser) typeSuffix(t *Type) {
	switch {
	case t.Key == "interval":
		p.intervalUnit()
	case strings.HasPrefix(t.Key, "time"):
		zone := p.key
		if p.noise("with|without [local] time zone") {
			t.Key += " " + zone + " time zone"
		}
	case p.has[logicalSymbols]:
		for p.noise("unsigned|signed|zerofill|binary|ascii|unicode", "character|char set <word>", "charset <word>") {
			continue
		}
	}
	if p.inBlock {
		p.noise("% type|rowtype")
	}
	for {
		switch {
		case p.key == "[" && p.peek(1) == "]":
			p.advance(2)
		case p.key == "[" && p.ahead(1).kind == tNumber && p.peek(2) == "]" && !p.has[colonPaths]:
			p.advance(3)
		case p.key == "array":
			p.next()
		default:
			return
		}
		t.Array = true
	}
}

// angleFields passes over <...>, in which ">>" closes two levels.
func (p *parser) angleFields() {
	depth := 0
	for {
		if p.tok.kind == tSymbol {
			depth += strings.Count(p.key, "<") - strings.Count(p.key, ">")
			if depth < 0 || strings.Trim(p.key, "<>(),:.[]=-") != "" {
				p.expected("a data type")
			}
		}
		p.inert()
		if depth == 0 {
			return
		}
	}
}

// intervalUnit reads DAY, or DAY(2) TO SECOND(3), and gives its words.
func (p *parser) intervalUnit() string {
	if !among(p.key, intervalUnits) {
		return ""
	}
	unit := p.key
	p.next()
	p.noise("( <const> [,] [<const>] )")
	if p.key == "to" && among(p.peek(1), intervalUnits) {
		unit += " to " + p.peek(1)
		p.advance(2)
		p.noise("( <const> )")
	}
	return unit
}
