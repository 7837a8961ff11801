package syntax

// closeParenthesis pairs parentheses and decides whether they hold a query, so
// that the parser never has to try one reading and go back.
func (l *lexer) closeParenthesis() {
	if len(l.open) == 0 {
		return
	}
	i := l.open[len(l.open)-1]
	l.open = l.open[:len(l.open)-1]
	opening := &l.toks[i]
	inner := l.toks[i+1]
	opening.match = int32(len(l.toks) - 1)
	if inner.kind == tSymbol && inner.odd {
		switch l.text(l.toks[inner.match+1]) {
		case ")", "union", "intersect", "except", "minus", "order", "limit", "offset", "fetch", "for", "|>":
			opening.odd = true
		case "full", "left", "inner", "outer":
			opening.odd = among(l.text(l.toks[inner.match+2]), "union intersect except") ||
				(l.text(l.toks[inner.match+2]) == "outer" && among(l.text(l.toks[inner.match+3]), "union intersect except"))
		}
		return
	}
	opening.odd = inner.class != 0 && l.startsQuery(int(i)+1)
}

// startsQuery reports whether the word at index i starts a query.
func (l *lexer) startsQuery(i int) bool {
	if i+1 >= len(l.toks) {
		return false
	}
	next := l.text(l.toks[i+1])
	switch l.text(l.toks[i]) {
	case "select":
		return true
	case "with":
		return next != "("
	case "from":
		return l.has[fromFirst]
	case "table":
		return next != "(" &&
			!l.has[tableHints] &&
			((l.toks[i+1].kind == tWord && l.toks[i+1].prec == precNone) || l.toks[i+1].kind == tQuoted)
	case "values":
		if l.has[logicalSymbols] && next == "(" && i+3 < len(l.toks) {
			// VALUES(column) is a function here.
			return (l.toks[i+2].kind != tWord && l.toks[i+2].kind != tQuoted) || l.text(l.toks[i+3]) != ")"
		}
		return next == "(" || next == "-" || (l.toks[i+1].kind != tSymbol && l.toks[i+1].prec == precNone)
	case "pivot", "unpivot":
		return l.has[pivotStatements]
	}
	return false
}
