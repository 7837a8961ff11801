package syntax

import "strings"

// A phrase spells out a clause that leaves little or nothing in the tree, such
// as "default <expr> on error|empty". Its elements are separated by spaces:
//
//	a|b        one of these words or symbols
//	[a|b]      the same, or nothing
//	<word>     one name or keyword
//	<const>    one string, number, parameter or variable
//	<string>   one string
//	<name>     a dotted name
//	<type>     a data type
//	<options>  constants and names in parentheses, with no query among them
//	<expr>     an expression, which is kept; <operand> is one with no comparison in it
//
// The elements before the first <name>, <type>, <options> or expression decide
// whether the phrase is there. After those, a mismatch is a syntax error.

// phrase reads the phrase if it is there, and appends its expressions to kept.
func (p *parser) phrase(kept *[]Expr, phrase string) bool {
	n := 0
	rest := phrase
	for rest != "" {
		element, after, _ := strings.Cut(rest, " ")
		if element == "<options>" && (p.peek(n) != "(" || p.queryAt(n)) {
			return false
		}
		if isLongElement(element) {
			break
		}
		if p.matches(n, element) {
			n++
		} else if !isOptional(element) {
			return false
		}
		rest = after
	}
	p.advance(n)
	for element := range strings.FieldsSeq(rest) {
		p.element(kept, element)
	}
	return true
}

// phraseAt reports whether a phrase of single tokens starts n places on. It reads nothing.
func (p *parser) phraseAt(n int, phrase string) bool {
	for element := range strings.SplitSeq(phrase, " ") {
		if p.matches(n, element) {
			n++
		} else if !isOptional(element) {
			return false
		}
	}
	return true
}

func isOptional(element string) bool { return len(element) > 1 && element[0] == '[' }

func isLongElement(element string) bool {
	return element[0] == '<' && among(element, "<name> <type> <options> <expr> <operand>")
}

func (p *parser) element(kept *[]Expr, element string) {
	switch element {
	case "<name>":
		if p.key == "select" || p.tok.class&starterWord != 0 {
			p.expected("a name")
		}
		p.label()
		for p.accept(".") {
			p.label()
		}
	case "<type>":
		p.dataType()
	case "<options>":
		p.options()
	case "<expr>":
		*kept = append(*kept, p.expr())
	case "<operand>":
		*kept = append(*kept, p.binary(precOther))
	default:
		if p.matches(0, element) {
			p.next()
		} else if !isOptional(element) {
			p.expected(strings.NewReplacer("|", " or ", "<WORD>", "a name", "<CONST>", "a constant", "<STRING>", "a string").Replace(strings.ToUpper(element)))
		}
	}
}

func (p *parser) matches(n int, element string) bool {
	t := p.ahead(n)
	if isOptional(element) {
		element = element[1 : len(element)-1]
	}
	switch element {
	case "<word>":
		return (t.kind == tWord && p.text(t) != "select" && t.class&starterWord == 0) || t.kind == tQuoted
	case "<string>":
		return t.kind == tString
	case "<const>":
		return t.kind >= tString && t.kind <= tVariable
	}
	key := p.text(t)
	for element != "" {
		var word string
		word, element, _ = strings.Cut(element, "|")
		if word == key {
			return true
		}
	}
	return false
}

// anyPhrase reads the first of the phrases that is there.
func (p *parser) anyPhrase(kept *[]Expr, phrases ...string) bool {
	if p.tok.kind < tWord {
		return false
	}
	for _, phrase := range phrases {
		if p.phrase(kept, phrase) {
			return true
		}
	}
	return false
}

// phrases reads any of the phrases, in any order, until none is left.
func (p *parser) phrases(kept *[]Expr, phrases ...string) {
	for p.anyPhrase(kept, phrases...) {
		p.link()
	}
}

// noise reads the first of the phrases that is there. They hold no expression.
func (p *parser) noise(phrases ...string) bool { return p.anyPhrase(nil, phrases...) }
