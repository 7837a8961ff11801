package fix

import (
	"slices"
	"strconv"
	"strings"

	"github.com/govlint/govlint/internal/sql/resolver"
	"github.com/govlint/govlint/internal/sql/syntax"
	"github.com/govlint/govlint/parser"
)

// A plan gathers the changes to one statement, which become edits only at the end:
// several goals may meet in one star or one select list.
type plan struct {
	*tree
	// wraps has the goal for which each expression is masked.
	wraps map[syntax.Expr]*goal
	// stars has, for each star, the changes to its columns.
	stars map[*syntax.Star][]starChange
	// keys has the new text of GROUP BY and ORDER BY keys.
	keys map[syntax.Expr]string
	// dropped has, for each block, the slots that leave it.
	dropped map[syntax.Node][]int
	// caution says why the plan needs a person, and refusal why its trial proved it wrong.
	caution, refusal string
	// marking is set while the plan is written out for a review, with markers in place of its masks.
	marking bool
}

func newPlan(t *tree) *plan {
	return &plan{tree: t, wraps: map[syntax.Expr]*goal{}, stars: map[*syntax.Star][]starChange{}, keys: map[syntax.Expr]string{}, dropped: map[syntax.Node][]int{}}
}

func (p *plan) warn(caution string) {
	if p.caution == "" {
		p.caution = caution
	}
}

func (p *plan) wrap(e syntax.Expr, g *goal) bool {
	old, again := p.wraps[e]
	if !again || !g.columnIsText() {
		p.wraps[e] = g
	}
	return !again || old.rewrite == g.rewrite
}

// rewriteOf returns what a goal puts around an expression or, given nil, around a column of a star.
func (p *plan) rewriteOf(g *goal, e syntax.Expr) string {
	cast, isCast := e.(*syntax.Cast)
	switch {
	case p.marking && g.text():
		return sameTypeMarker + "({})"
	case p.marking:
		return newTypeMarker + "({})"
	case isCast && IsText(cast.Type.Key):
		return g.rewrite
	}
	return g.converting
}

func replace(span syntax.Span, text string) Edit { return Edit{parser.Span(span), text} }

// edits writes the plan out.
func (p *plan) edits() ([]Edit, bool) {
	var all []Edit
	for e, g := range p.wraps {
		if !p.inChangedStar(e) {
			all = append(all, p.wrapEdits(e, p.rewriteOf(g, e))...)
		}
	}
	for star, changes := range p.stars {
		text, ok := p.starText(star, changes)
		if !ok {
			return nil, false
		}
		if text != "" {
			all = append(all, replace(star.Span, text))
		}
	}
	for block := range p.dropped {
		edits, ok := p.dropEdits(block)
		if !ok {
			return nil, false
		}
		all = append(all, edits...)
	}
	for key, text := range p.keys {
		all = append(all, replace(key.Pos(), text))
	}
	if p.opts.ResultOnly {
		p.checkQualifiers(all)
	}
	return Merge(all)
}

// checkQualifiers warns of an edit that names a table as a template rendered it, which differs from one target to the next.
func (p *plan) checkQualifiers(edits []Edit) {
	for _, n := range p.nodes {
		table, ok := n.(*syntax.TableName)
		if !ok || len(table.Name) == 1 || table.Alias.Name.Key != "" {
			continue
		}
		name := table.Name.Last().Name
		for _, e := range edits {
			adds := func(qualifier string) bool {
				return strings.Contains(e.Text, qualifier+".") && !strings.Contains(p.text[e.Span.Start:e.Span.End], qualifier+".")
			}
			if adds(name) || adds(p.dialect.Quote(name)) {
				p.warn("it must name the table " + name + ", whose name dbt decides; give it an alias first")
			}
		}
	}
}

// wrapEdits masks an expression. A select item keeps the name that it had.
func (p *plan) wrapEdits(e syntax.Expr, rewrite string) []Edit {
	text := p.source(e.Pos())
	switch e := e.(type) {
	case *syntax.ColumnRef, *syntax.Call:
	case *syntax.Literal:
		if strings.HasPrefix(text, "-") || e.Kind == syntax.Number && needsAtom(rewrite) {
			text = "(" + text + ")"
		}
	default:
		if needsAtom(rewrite) {
			text = "(" + text + ")"
		}
	}
	text = strings.ReplaceAll(rewrite, "{}", text)
	item := p.items[e]
	if item == nil {
		if _, isOperand := p.parent[e].(*syntax.Op); isOperand && !strings.HasSuffix(rewrite, ")") {
			text = "(" + text + ")"
		}
		return []Edit{replace(e.Pos(), text)}
	}
	edits := []Edit{replace(e.Pos(), text)}
	if name := p.implicitName(e); item.Alias.Key == "" && item.Assign == nil && name != "" {
		edits = append(edits, replace(syntax.Span{Start: item.End, End: item.End}, p.spelledLike(" AS ")+name))
	}
	return edits
}

// needsAtom reports whether a rewrite puts an operator beside the column.
func needsAtom(rewrite string) bool {
	pieces := strings.Split(rewrite, "{}")
	for i := 1; i < len(pieces); i++ {
		before := strings.TrimSpace(pieces[i-1])
		after := strings.ToLower(strings.TrimSpace(pieces[i]))
		if !strings.HasSuffix(before, "(") && !strings.HasSuffix(before, ",") ||
			!strings.HasPrefix(after, ")") && !strings.HasPrefix(after, ",") && !strings.HasPrefix(after, "as ") {
			return true
		}
	}
	return false
}

// implicitName returns, as SQL, the name that an item has without an alias.
func (p *plan) implicitName(e syntax.Expr) string {
	switch e := e.(type) {
	case *syntax.ColumnRef:
		name := e.Name.Last()
		if name.Quoted {
			return p.dialect.Quote(name.Name)
		}
		if spelled := p.dialect.Spell(name.Key); spelled != name.Key { // a keyword needs no quotes after a dot, but does here
			return spelled
		}
		return name.Name
	case *syntax.Cast:
		if p.dialect.NamesCasts {
			return p.implicitName(e.X)
		}
	case *syntax.Call:
		if p.dialect.NamesCalls {
			if e.Name.Last().Key == "trim" {
				return "btrim"
			}
			return p.dialect.Spell(e.Name.Last().Key)
		}
	}
	return ""
}

// original returns SQL for a slot's value that no alias of its block can capture.
func (p *plan) original(s slot, name string) string {
	if s.column != nil {
		return strings.TrimPrefix(s.column.Qualifier+"."+name, ".")
	}
	text := p.source(s.item.Expr.Pos())
	if mentions := p.mentions[s.item.Expr]; len(mentions) == 1 && mentions[0].Qualifier != "" {
		return mentions[0].Qualifier + "." + text
	}
	return text
}

// refersTo reports whether a key means a result column, by its name or by its position if that is known.
func (p *plan) refersTo(key syntax.Expr, name string, position int) bool {
	ref, ok := key.(*syntax.ColumnRef)
	if !ok {
		return position > 0 && ordinal(key) == position
	}
	return len(ref.Name) == 1 && ref.Name[0].Key == name && (len(p.mentions[key]) == 0 || p.dialect.AliasesUnsure)
}

// ordinal returns the position that a key gives, or 0.
func ordinal(key syntax.Expr) int {
	if literal, ok := key.(*syntax.Literal); ok && literal.Kind == syntax.Number {
		n, _ := strconv.Atoi(literal.Value)
		return n
	}
	return 0
}

// inside returns the mentions under a node.
func (t *tree) inside(n syntax.Node) (all []*resolver.Mention) {
	syntax.Walk(n, func(n syntax.Node) bool {
		all = append(all, t.mentions[n]...)
		return true
	})
	return all
}

// holds reports whether the goal's raw value is in an expression.
func (p *plan) holds(e syntax.Expr, g *goal) bool {
	return slices.ContainsFunc(p.inside(e), func(m *resolver.Mention) bool { return g.raw(m) != nil })
}
