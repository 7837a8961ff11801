package syntax

import "strings"

// keywordFunctions separate their arguments with keywords, or take keywords as arguments.
const keywordFunctions = "extract position substring substr mid overlay trim char chr weight_string parse try_parse identity ceil floor treat " +
	"xmlelement xmlattributes xmlforest xmlpi xmlparse xmlroot xmlserialize xmlexists xmlnamespaces xmltable " +
	"json json_object json_objectagg json_array json_arrayagg json_query json_value json_exists json_serialize json_table json_duality_object " +
	"contains freetext openrowset column_get column_create column_add date_part object_transform"

// argumentPhrases gives the clauses that may follow an argument of a function.
func argumentPhrases(function string) []string {
	switch {
	case strings.HasPrefix(function, "json"):
		return []string{
			"format json", "encoding <word>", "returning <type>", "null|absent on null", "with|without unique [keys]",
			"with|without [conditional|unconditional] [array] wrapper", "keep|omit quotes on scalar string", "keep|omit quotes",
			"null|error|true|false|unknown on empty|error", "empty [array|object] on empty|error", "default <expr> on empty|error",
			"passing|value|: <expr>", "as <word>",
		}
	case function == "xmlserialize",
		function == "parse",
		function == "try_parse",
		function == "treat",
		strings.HasPrefix(function, "column_"):
		return []string{"as <type>", "using <expr>", "[no] indent"}
	case strings.HasPrefix(function, "xml"):
		return []string{"passing by ref|value <expr>", "passing <expr>", "by ref|value", "as <word>", "preserve|strip whitespace"}
	case function == "weight_string":
		return []string{"as <type>", "level <const> [asc|desc] [reverse]"}
	case function == "object_transform":
		return []string{"keep|set <expr>"}
	case function == "char", function == "chr":
		return []string{"using <word>"}
	case function == "ceil", function == "floor":
		return []string{"to <word>"}
	}
	return []string{"from|for|placing|similar|escape <expr>"}
}

// keywordCall reads a function of keywordFunctions as a call of its value operands.
func (p *parser) keywordCall(start int32, name Name) *Call {
	function := name[0].Key
	if (function == "date_part" && p.peek(2) != "from") || (among(function, "contains freetext identity openrowset") && !p.has[tableHints]) {
		return p.call(start, name, nil)
	}
	call := p.calls.alloc()
	call.Name = name
	p.expect("(")
	p.keywordArguments(call, function)
	return p.finishCall(start, call)
}

func (p *parser) keywordArguments(call *Call, function string) {
	mark := p.exprs.mark()
	call.Distinct = p.accept("distinct")
	var more []Expr
	for ok := !p.atKeywordTail(); ok; ok = p.more() {
		if x := p.keywordArgument(function, p.exprs.mark() == mark); x != nil {
			p.exprs.push(x)
		}
		if p.key == "," || p.key == ")" {
			continue
		}
		more = more[:0]
		p.phrases(&more, argumentPhrases(function)...)
		for _, x := range more {
			p.exprs.push(x)
		}
	}
	call.Args = p.exprs.take(mark)
	if p.key != ")" {
		p.aggregateClauses(call)
		p.phrases(&call.Args, argumentPhrases(function)...)
	}
	if function == "trim" && len(more) == 1 && len(call.Args) == 2 {
		call.Args[0], call.Args[1] = call.Args[1], call.Args[0] // the text first, as in trim(text, characters)
	}
}

func (p *parser) atKeywordTail() bool {
	return p.key == ")" ||
		(p.key == "returning" && p.peek(1) != "," && p.peek(1) != ")") ||
		((p.key == "null" || p.key == "absent") && p.peek(1) == "on")
}

// keywordArgument reads one argument with the keywords before it. It gives nil if there are only keywords.
func (p *parser) keywordArgument(function string, first bool) Expr {
	start := p.at.Start
	switch function {
	case "extract", "date_part":
		if first && p.tok.kind == tWord && (p.peek(1) == "from" || p.atDatePart()) {
			return p.datePart()
		}
	case "position":
		if first {
			x := p.binary(precMatch + 1)
			if !p.accept("in") {
				return x
			}
			p.exprs.push(x)
		}
	case "trim":
		if first && among(p.key, "both leading trailing") && !among(p.peek(1), ", ) .") {
			p.next()
		}
		p.accept("from")
	case "identity":
		if first {
			return p.literal(start, Word, p.dataType().Key)
		}
	case "openrowset":
		if p.accept("bulk") || p.peek(1) == "=" {
			p.noise("<word> =")
		}
	case "contains", "freetext":
		if !first {
			p.accept("language")
		}
	default:
		if p.documentKeywords(function, first) {
			return nil
		}
	}
	if p.tok.kind == tWord && (p.key == "select" || p.key == "with" || p.peek(1) == "=>") {
		return p.argument(false)
	}
	return p.expr()
}

// documentKeywords reads the keywords before an argument of an XML or JSON
// function, and reports whether they are the whole argument.
func (p *parser) documentKeywords(function string, first bool) bool {
	switch function {
	case "xmlelement", "xmlpi":
		return first && p.noise("name <word>")
	case "xmlparse", "xmlserialize":
		p.acceptAny("document content")
	case "xmlroot":
		if !first {
			return p.noise("version no value", "standalone yes|no [value]") || (!p.accept("version") && p.key == ")")
		}
	case "json_duality_object":
		p.noise("with <options>")
	case "xmlnamespaces":
		p.accept("default")
	case "json_object", "json_objectagg":
		if p.key == "key" && p.ahead(1).kind != tSymbol && (p.peek(1) != "value" || p.peek(2) == "value") {
			p.next()
		}
	}
	return false
}
