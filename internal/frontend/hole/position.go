package hole

import (
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/sql/syntax"
	"github.com/govlint/govlint/parser"
)

var (
	comparisons = strings.Fields("= < > <= >= <> != == <=> like ilike rlike regexp ~ ~* !~ between in")
	// valueWords are followed by one value, wherever they stand.
	valueWords = strings.Fields("limit offset top interval first next zone default escape")
	// unitWords follow one.
	unitWords   = strings.Fields("preceding following percent")
	clauseWords = strings.Fields("select perform from join on where group having qualify window order limit offset fetch " +
		"union intersect except returning set values into using with")
	// operandEnds close the right side of a comparison, besides clauseWords.
	operandEnds = strings.Fields("and or when then else end as")
	// wantOperand are the other words after which a name or an expression must come.
	wantOperand = strings.Fields("by return not distinct all case is exists table view schema database catalog dataset use to update truncate " +
		"only lateral column index function procedure call exec execute role user copy analyze vacuum clone of warehouse")
)

// A position says what may come next, from the tokens so far.
type position struct {
	dialect  parser.Dialect
	previous syntax.Token
	// endsOperand is set when the previous token may be the last of an expression or a name.
	endsOperand bool
	// levels has one entry for the statement, and one for each open parenthesis.
	levels []level
}

type level struct {
	clause string
	// values is set where all that follows is a value: in a list after IN or VALUES, or in a call on the right of a comparison.
	values bool
	// compared is set on the right of a comparison, and between until its AND.
	compared, between bool
	isInList          bool
}

func newPosition(d parser.Dialect) *position { return &position{dialect: d, levels: []level{{}}} }

func (p *position) top() *level    { return &p.levels[len(p.levels)-1] }
func (p *position) clause() string { return p.top().clause }

// pass moves over a token.
func (p *position) pass(token syntax.Token) {
	text := token.Text
	top := p.top()
	ends := false
	switch {
	case p.previous.Text == "." || token.IsString:
		ends = true
	case text == ";" || strings.EqualFold(text, "go") && !token.IsWord:
		p.levels = append(p.levels[:0], level{})
		token = syntax.Token{}
	case text == "(" || text == "[":
		p.levels = append(p.levels, level{clause: top.clause, values: p.wantsValue(), isInList: p.previous.Text == "in"})
	case text == ")" || text == "]":
		p.levels = p.levels[:max(1, len(p.levels)-1)]
		ends = true
	case text == "and" && top.between:
		top.between = false
	case slices.Contains(comparisons, text):
		// In T-SQL, SELECT a = b gives b the name a.
		top.compared = text != "=" || p.dialect != parser.TSQL || top.clause != "select"
		top.between = text == "between"
	case slices.Contains(clauseWords, text):
		*top = level{clause: text, values: text == "values" || text == "limit"}
	case text == "," || slices.Contains(operandEnds, text):
		top.compared = false
		ends = text == "end"
	case text == "*":
		ends = !p.endsOperand // a star, and not a product
	case token.IsWord:
		ends = !slices.Contains(wantOperand, text) && !slices.Contains(valueWords, text)
	default:
		ends = !isOperator(text)
	}
	p.previous = token
	p.endsOperand = ends
}

func isOperator(text string) bool {
	return text != "?" && strings.Trim(text, "+-*/<>=~!@#%^&|?:.{") == ""
}

// wantsValue reports whether an operand here is taken to be a value.
func (p *position) wantsValue() bool {
	top := p.top()
	return top.values || top.compared || slices.Contains(valueWords, p.previous.Text)
}

// comparesValue reports whether a constant here is what a column is compared with.
func (p *position) comparesValue() bool {
	top := p.top()
	return slices.Contains(comparisons, p.previous.Text) && top.clause != "" && top.clause != "set" && top.clause != "with" ||
		p.previous.Text == "and" && top.compared ||
		top.isInList && !p.endsOperand
}

// options lists what to try for a hole that stands alone here, before the token next.
func (p *position) options(isValue bool, next string) []standIn {
	param := parameter(p.dialect)
	values := []standIn{{param, asValue}, {"(" + param + ")", asValue}, number, emptyText}
	if p.previous.Text == "in" || p.previous.Text == "values" {
		values = values[1:]
	}
	switch {
	case p.previous.Text == "":
		return []standIn{statement, query, filtered, nothing}
	case isValue && slices.Contains([]string{"from", "join", "into", "table", "update"}, p.previous.Text) && len(p.levels) == 1:
		return append([]standIn{name}, values...)
	case p.previous.Text == "as" && p.clause() == "" && !isValue:
		return []standIn{query, name, dataType, nothing}
	case p.previous.Text == "as" && !isValue:
		return []standIn{name, query, dataType, nothing}
	case isValue:
		return append(values, name)
	case p.endsOperand && !slices.Contains(unitWords, next):
		return []standIn{nothing, name, query, emptyText, number, operator, branch, fromClause}
	case next != "(" && (p.wantsValue() || slices.Contains(unitWords, next)):
		return append(values, name, nothing)
	}
	return []standIn{name, query, definition, assignment, cte, number, emptyText, branch, nothing}
}
