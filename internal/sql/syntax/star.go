package syntax

import (
	"regexp"
	"strings"
)

// starModifiers reads what may follow a star.
func (p *parser) starModifiers(start int32, star *Star) *Star {
	for p.tok.kind == tWord && p.starModifier(star) {
		p.link()
	}
	star.Span = p.from(start)
	return star
}

func (p *parser) starModifier(star *Star) bool {
	switch {
	case p.key == "except" && p.has[starExcept] && (p.peek(1) == "(" || (p.has[columnsStar] && isName(p.ahead(1)))) && !p.queryAt(1),
		p.key == "exclude" && p.has[starExclude]:
		p.next()
		grouped := p.key == "("
		p.oneOrList(func() { star.Exclude = append(star.Exclude, p.name()) })
		for !grouped && p.has[excludeLists] && p.atExcludedName() {
			p.next()
			star.Exclude = append(star.Exclude, p.name())
		}
	case !p.has[starReplace]:
		return false
	case p.accept("replace"):
		p.oneOrList(func() {
			start := p.at.Start
			item := SelectItem{Expr: p.expr()}
			p.accept("as")
			item.Alias = p.label()
			item.Span = p.from(start)
			star.Replace = append(star.Replace, item)
		})
	case p.accept("rename"):
		p.oneOrList(func() {
			from := p.name()
			p.accept("as")
			star.Rename = append(star.Rename, Rename{From: from, To: p.label()})
		})
	default:
		return p.starPattern(star)
	}
	return true
}

// atExcludedName reports whether a comma and one more name continue an EXCLUDE without parentheses.
func (p *parser) atExcludedName() bool {
	return p.key == "," && isName(p.ahead(1)) && (p.endsItem(2) || p.peek(2) == "into")
}

func (p *parser) starPattern(star *Star) bool {
	n := 0
	if p.key == "not" {
		n = 1
	}
	operator := p.peek(n)
	if !among(operator, "like ilike glob similar") {
		return false
	}
	p.advance(n + 1)
	p.accept("to")
	pattern := p.stringValue()
	if p.noise("escape <string>") || star.Like != nil || (operator == "glob" && strings.ContainsAny(pattern, `[\`)) {
		star.Computed = true
		return true
	}
	star.Like = &Pattern{Regexp: patternRegexp(operator, pattern), Not: n == 1}
	return true
}

func patternRegexp(operator, pattern string) string {
	if operator == "similar" {
		return "^(?:" + pattern + ")$"
	}
	wildcards := strings.NewReplacer("%", ".*", "_", ".")
	if operator == "glob" {
		wildcards = strings.NewReplacer(`\*`, ".*", `\?`, ".")
	}
	flags := "(?s)"
	if operator == "ilike" {
		flags = "(?is)"
	}
	return flags + "^" + wildcards.Replace(regexp.QuoteMeta(pattern)) + "$"
}

// listedNames returns the pattern for c -> c [NOT] IN ('a', 'b'), or nil for any other lambda.
func listedNames(lambda *Lambda) *Pattern {
	test, ok := lambda.Body.(*Op)
	if !ok || len(lambda.Params) != 1 || len(test.Args) < 2 || (test.Op != OpIn && test.Op != OpNotIn) {
		return nil
	}
	subject, ok := test.Args[0].(*ColumnRef)
	if !ok || len(subject.Name) != 1 || subject.Name[0].Key != lambda.Params[0].Key {
		return nil
	}
	var names []string
	for _, item := range test.Args[1:] {
		name, ok := item.(*Literal)
		if !ok || name.Kind != String {
			return nil
		}
		names = append(names, regexp.QuoteMeta(name.Value))
	}
	return &Pattern{Regexp: "^(?:" + strings.Join(names, "|") + ")$", Not: test.Op == OpNotIn}
}

// columnsStar reads COLUMNS(...).
func (p *parser) columnsStar() *Star {
	start := p.at.Start
	p.next()
	p.expect("(")
	star := &Star{}
	switch x := p.argument(true).(type) {
	case *Star:
		star = x
	case *Literal:
		star.Like = &Pattern{Regexp: x.Value}
		if x.Kind != String {
			star.Like = nil
			star.Computed = true
		}
	case *Lambda:
		star.Like = listedNames(x)
		star.Computed = star.Like == nil
		p.refuseQueries([]Expr{x}, "COLUMNS(...)")
	default:
		star.Only = constantNames(x)
		star.Computed = star.Only == nil
		p.refuseQueries([]Expr{x}, "COLUMNS(...)")
	}
	p.expect(")")
	star.Span = p.from(start)
	star.Each = true
	return star
}

// constantNames gives the names in a list of strings, or nil for anything else.
func constantNames(x Expr) (names []Ident) {
	list, ok := x.(*Op)
	if !ok || list.Op != OpList {
		return nil
	}
	for _, arg := range list.Args {
		s, ok := arg.(*Literal)
		if !ok || s.Kind != String {
			return nil
		}
		names = append(names, Ident{Span: s.Span, Name: s.Value, Key: strings.ToLower(s.Value), Quoted: true})
	}
	return names
}
