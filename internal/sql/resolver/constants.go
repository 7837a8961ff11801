package resolver

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"github.com/govlint/govlint/internal/sql/syntax"
)

// Dynamic SQL can be read if only constants reach it. This is constant propagation: it follows
// the statements in the order in which they can run, and keeps the texts that each variable may hold.

// maxTexts bounds the texts of one variable, which each IF can double.
const maxTexts = 64

// A textVariable is a variable that holds one of some constant texts. NULL counts as the empty one.
type textVariable struct {
	texts []string
	// size is the length at which its type cuts a text, or 0.
	size int
	// shared is set when code that is not in sight can change it.
	shared bool
}

// textVariables holds variables by name, with "@" before those of the session. One that may hold anything has no texts.
type textVariables map[string]textVariable

// forget lets some variables hold anything.
func (vs textVariables) forget(changed func(name string, v textVariable) bool) {
	for name, v := range vs {
		if changed(name, v) {
			v.texts = nil
			vs[name] = v
		}
	}
}

// join makes vs true of another way to the same place too.
func (vs textVariables) join(other textVariables) {
	for name, v := range vs {
		if other[name].texts == nil || v.texts == nil {
			v.texts = nil
		} else {
			v.texts = boundedTexts(slices.Concat(v.texts, other[name].texts))
		}
		vs[name] = v
	}
	for name, v := range other {
		if _, known := vs[name]; !known {
			v.texts = nil
			vs[name] = v
		}
	}
}

func boundedTexts(texts []string) []string {
	slices.Sort(texts)
	texts = slices.Compact(texts)
	if len(texts) > maxTexts {
		return nil
	}
	return texts
}

// A propagation finds the texts that each dynamic statement of a file or a body may run.
type propagation struct {
	*resolver
	found map[*syntax.Opaque][]string
	// handled holds the words of the handlers so far, which may change a variable at any time.
	handled map[string]bool
	// loops counts the loops around the statement at hand.
	loops int
	// inBody is set inside a routine or a string.
	inBody bool
}

var jumps = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)\bgoto\b`) })

// constantsRunBy returns all the texts that a dynamic statement may run, or nil if they are not known.
func (r *resolver) constantsRunBy(s *syntax.Opaque) []string {
	if texts := r.evaluate(s.Args[0], nil); texts != nil {
		return texts
	}
	if r.constants != nil {
		return r.constants[s]
	}
	r.constants = map[*syntax.Opaque][]string{}
	p := propagation{resolver: r, found: map[*syntax.Opaque][]string{}, handled: map[string]bool{}}
	vs := textVariables{}
	switch {
	case r.frame != nil:
		p.body(r.frame.body)
	case !jumps().MatchString(r.text):
		for unit := range r.eachUnit {
			if unit.Err() != nil {
				clear(vs)
			}
			p.statement(unit.Stmt(), vs)
		}
	default: // a jump cannot enter a routine
		for unit := range r.eachUnit {
			eachRoutine(unit.Stmt(), func(tree *syntax.Routine) { p.body(tree.Body) })
		}
	}
	r.constants = p.found
	return r.constants[s]
}

// body goes through statements that see no variable of those around them.
func (p *propagation) body(s syntax.Stmt) {
	if s == nil || jumps().MatchString(p.text[s.Pos().Start:s.Pos().End]) {
		return
	}
	inner := propagation{resolver: p.resolver, found: p.found, handled: map[string]bool{}, inBody: true}
	inner.statement(s, textVariables{})
}

func (p *propagation) statement(s syntax.Stmt, vs textVariables) {
	p.spend(1 + len(vs))
	switch s := s.(type) {
	case nil:
	case *syntax.Assign:
		p.assign(s, vs)
	case *syntax.Block:
		p.block(s, vs)
	case *syntax.Routine:
		p.body(s.Body)
	default:
		if name, value := p.selectedInto(s); value != nil {
			p.set(name, p.evaluate(value, vs), vs)
			return
		}
		if wrapped, ok := s.(*syntax.Wrapped); ok {
			p.body(wrapped.Stmt)
		}
		p.noteRuns(s, vs)
		p.forgetChanged(s, vs)
	}
}

// noteRuns records what the dynamic SQL in a simple statement runs.
func (p *propagation) noteRuns(n syntax.Node, vs textVariables) {
	syntax.Walk(n, func(n syntax.Node) bool {
		s, _ := n.(*syntax.Opaque)
		if table, ok := n.(*syntax.Dynamic); ok {
			s = table.Rows
		}
		if s != nil && s.Runs != "" && len(s.Args) > 0 {
			p.found[s] = p.evaluate(s.Args[0], vs)
		}
		_, wrapped := n.(*syntax.Wrapped)
		return !wrapped
	})
}

// selectedInto takes SELECT @x = value apart, if that is all that a statement is.
func (p *propagation) selectedInto(s syntax.Stmt) (name string, value syntax.Expr) {
	q, ok := s.(*syntax.Query)
	if !ok || loneSelect(q) == nil || !p.naming.LocalVariables {
		return "", nil
	}
	only := loneSelect(q)
	if len(only.Items) != 1 || only.Items[0].Assign == nil || only.Items[0].End != q.End || q.Limit != nil {
		return "", nil
	}
	return only.Items[0].Assign.Key, only.Items[0].Expr
}

func (p *propagation) assign(s *syntax.Assign, vs textVariables) {
	texts := p.evaluate(s.Value, vs)
	if s.Value == nil && s.Scope == syntax.NewVariable && p.loops == 0 { // in a loop, it may keep what it held
		texts = []string{""}
	}
	if len(s.Names) > 1 || s.Partial {
		texts = nil
	}
	if texts == nil && s.Value != nil {
		p.forgetChanged(s, vs)
	}
	for _, name := range s.Names {
		key := name.Key
		if s.Scope == syntax.SessionVariable {
			key = "@" + key
		}
		switch s.Scope {
		case syntax.NewVariable:
			vs[key] = textVariable{size: textSize(s.Type), shared: !p.inBody && !p.naming.LocalVariables}
		case syntax.SessionVariable:
			vs[key] = textVariable{shared: true}
		}
		p.set(key, texts, vs)
	}
}

// textSize returns the length at which a type cuts a text: 0 for none, and 1 if it is not known to be of text.
func textSize(t syntax.Type) int {
	switch {
	case t.Key == "sysname":
		return 128
	case t.Key == "" || isAmong(t.Key, "text string longtext varchar nvarchar char nchar") || t.Key == "character varying":
		return max(t.Size, 0)
	}
	return 1
}

// set gives texts to a variable that was declared in sight, and so has a known type.
func (p *propagation) set(name string, texts []string, vs textVariables) {
	v, declared := vs[name]
	if !declared {
		return
	}
	isCut := func(text string) bool { return v.size > 0 && len(text) > v.size }
	v.texts = texts
	if slices.ContainsFunc(texts, isCut) || p.handled[strings.TrimPrefix(name, "@")] {
		v.texts = nil
	}
	vs[name] = v
}

func (p *propagation) block(s *syntax.Block, vs textVariables) {
	if s.Flow == syntax.Loop {
		p.loops++
		defer func() { p.loops-- }()
	}
	if s.Rows != nil {
		p.noteRuns(s.Rows, vs)
	}
	header := &syntax.Block{Span: s.Span, Conds: s.Conds, Values: s.Values, Rows: s.Rows, Row: s.Row}
	if len(s.Body) > 0 || len(s.Conds)+len(s.Values) > 0 {
		p.forgetChanged(header, vs)
	} else {
		p.forgetNamed(s.Span, vs) // the tree does not say what GET DIAGNOSTICS sets
	}
	arms := armsOf(s)
	switch s.Flow {
	case syntax.Sequence:
		p.sequence(s.Body, vs)
	case syntax.OptionalArm, syntax.OneArm:
		p.branches(arms, s.Flow == syntax.OneArm, vs)
	case syntax.Handler:
		maps.Copy(p.handled, p.wordsIn(s.Span))
		p.forgetChanged(s, vs)
		p.body(s.Body[0])
	case syntax.Guarded, syntax.Loop:
		if s.Flow == syntax.Guarded {
			p.sequence(arms[0], maps.Clone(vs))
			arms = arms[1:]
		}
		p.forgetChanged(s, vs)
		for _, arm := range arms {
			p.sequence(arm, maps.Clone(vs))
		}
	}
}

func armsOf(s *syntax.Block) [][]syntax.Stmt {
	if len(s.Arms) == 0 {
		return [][]syntax.Stmt{s.Body}
	}
	arms := make([][]syntax.Stmt, len(s.Arms))
	for i, start := range s.Arms {
		arms[i] = s.Body[start:]
		if i+1 < len(s.Arms) {
			arms[i] = s.Body[start:s.Arms[i+1]]
		}
	}
	return arms
}

// sequence goes through statements. A variable that they declare a second time hides the first, which then may hold anything.
func (p *propagation) sequence(list []syntax.Stmt, vs textVariables) {
	outer := maps.Clone(vs)
	for _, s := range list {
		p.statement(s, vs)
	}
	for _, s := range list {
		syntax.Walk(s, func(n syntax.Node) bool {
			if declaration, ok := n.(*syntax.Assign); ok && declaration.Scope == syntax.NewVariable {
				for _, name := range declaration.Names {
					if _, hidden := outer[name.Key]; hidden {
						delete(vs, name.Key)
					}
				}
			}
			p.spend(1)
			_, isBlock := n.(*syntax.Block)
			return isBlock
		})
	}
}

func (p *propagation) branches(arms [][]syntax.Stmt, exhaustive bool, vs textVariables) {
	before := maps.Clone(vs)
	for i, arm := range arms {
		after := maps.Clone(before)
		p.sequence(arm, after)
		if i == 0 && exhaustive {
			clear(vs)
			maps.Copy(vs, after)
		} else {
			vs.join(after)
		}
	}
}

// forgetChanged forgets each variable that a statement, or one inside it, may change.
func (p *propagation) forgetChanged(s syntax.Stmt, vs textVariables) {
	if len(vs) == 0 {
		return
	}
	runsUnseenCode := false
	assigned := map[string]bool{}
	syntax.Walk(s, func(n syntax.Node) bool {
		p.spend(1)
		switch n := n.(type) {
		case *syntax.Assign:
			for _, name := range n.Names {
				assigned[name.Key] = true
			}
		case *syntax.Block:
			assigned[n.Row.Key] = true
			if len(n.Body)+len(n.Conds)+len(n.Values) == 0 && n.Rows == nil {
				p.forgetNamed(n.Span, vs)
			}
		case *syntax.Opaque:
			runsUnseenCode = runsUnseenCode || n.Runs != "prepare"
			p.forgetNamed(afterSQL(n), vs)
		case *syntax.Dynamic:
			runsUnseenCode = true
			if n.Rows != nil {
				p.forgetNamed(afterSQL(n.Rows), vs)
			}
		case *syntax.Execute, *syntax.Wrapped, *syntax.Load, *syntax.Update: // the tree leaves out most of their INTO clauses
			runsUnseenCode = true
			p.forgetNamed(n.Pos(), vs)
		case *syntax.Harmless:
			p.forgetNamed(n.Span, vs)
		case *syntax.Insert:
			runsUnseenCode = true
			p.forgetIf(n.Returning != nil, n.Span, vs)
		case *syntax.Delete, *syntax.Merge:
			runsUnseenCode = true
			p.forgetNamed(n.Pos(), vs)
		case *syntax.Select:
			assigns := slices.ContainsFunc(n.Items, func(item syntax.SelectItem) bool { return item.Assign != nil })
			p.forgetIf(assigns, n.Span, vs)
			if n.Into != nil {
				p.forgetNamed(n.Into.Span, vs)
			}
		case *syntax.Op:
			p.forgetIf(n.Op == syntax.OpAssign, n.Span, vs)
		case *syntax.TableName: // it may be a view that calls a function
			runsUnseenCode = true
		case *syntax.Call:
			runsUnseenCode = runsUnseenCode || len(n.Name) > 1 || !onlyReads(n.Name[0].Key)
		}
		return true
	})
	// Only where an expression can assign to a variable can a function or a trigger do so.
	runsUnseenCode = runsUnseenCode && (p.naming.AssignsInQueries || hasStatementCall(s))
	vs.forget(func(name string, v textVariable) bool {
		return assigned[strings.TrimPrefix(name, "@")] || v.shared && runsUnseenCode
	})
}

// hasStatementCall reports whether a statement runs others that are not in sight.
func hasStatementCall(s syntax.Stmt) (found bool) {
	syntax.Walk(s, func(n syntax.Node) bool {
		switch n.(type) {
		case *syntax.Opaque, *syntax.Execute, *syntax.Wrapped, *syntax.Dynamic:
			found = true
		}
		return !found
	})
	return found
}

// afterSQL returns the part of a statement that may name variables for it to set.
func afterSQL(s *syntax.Opaque) syntax.Span {
	if s.Runs == "" || len(s.Args) == 0 {
		return s.Span
	}
	return syntax.Span{Start: s.Args[0].Pos().End, End: s.End}
}

func (p *propagation) forgetIf(changes bool, at syntax.Span, vs textVariables) {
	if changes {
		p.forgetNamed(at, vs)
	}
}

// forgetNamed forgets each variable whose name is in some text.
func (p *propagation) forgetNamed(at syntax.Span, vs textVariables) {
	words := p.wordsIn(at)
	vs.forget(func(name string, _ textVariable) bool {
		name = strings.TrimPrefix(name, "@")
		return words[name] || strings.ContainsFunc(name, isSeparator)
	})
}

func isSeparator(c rune) bool { return c != '_' && !unicode.IsLetter(c) && !unicode.IsDigit(c) }

func (p *propagation) wordsIn(at syntax.Span) map[string]bool {
	p.spend(int(at.End - at.Start))
	words := map[string]bool{}
	for word := range strings.FieldsFuncSeq(strings.ToLower(p.text[at.Start:max(at.Start, at.End)]), isSeparator) {
		words[word] = true
	}
	return words
}

// longestConcatenation is the length at which SQL Server cuts the sum of two short strings.
const longestConcatenation = 4000

// evaluate returns the texts that an expression may come to, or nil if they are not known.
func (r *resolver) evaluate(e syntax.Expr, vs textVariables) []string {
	switch e := e.(type) {
	case *syntax.Literal:
		if e.Kind == syntax.String && !hasPlaceholder(e.Value) || e.Kind == syntax.Number {
			return []string{e.Value}
		}
	case *syntax.Named:
		return r.evaluate(e.Value, vs)
	case *syntax.Variable:
		if r.isSessionVariable(e.Span) {
			return vs["@"+e.Key].texts
		}
		return vs[e.Key].texts
	case *syntax.ColumnRef:
		if len(e.Name) == 1 {
			return vs[e.Name[0].Key].texts
		}
	case *syntax.Cast:
		if e.Type.Size <= 0 && r.holdsAnyText(e, constant) {
			return r.evaluate(e.X, vs)
		}
	case *syntax.Case:
		return r.evaluateChoice(e, vs)
	case *syntax.Op:
		if e.Op == syntax.OpConcat || e.Op == syntax.OpAdd && r.naming.PlusConcatenates && !slices.ContainsFunc(e.Args, isNumber) {
			return r.evaluateConcatenation(e.Args, vs)
		}
	case *syntax.Call:
		return r.evaluateCall(e, vs)
	}
	return nil
}

// hasPlaceholder reports whether a template has put a word in a text, where a real run has something else.
func hasPlaceholder(text string) bool { return strings.Contains(strings.ToLower(text), "govlint_") }

func isNumber(e syntax.Expr) bool {
	literal, ok := e.(*syntax.Literal)
	return ok && literal.Kind == syntax.Number
}

func (r *resolver) evaluateChoice(e *syntax.Case, vs textVariables) []string {
	all := r.evaluate(e.Else, vs)
	for _, when := range e.Whens {
		texts := r.evaluate(when.Then, vs)
		if texts == nil || all == nil {
			return nil
		}
		all = slices.Concat(all, texts)
	}
	return boundedTexts(all)
}

func (r *resolver) evaluateCall(e *syntax.Call, vs textVariables) []string {
	name := dottedKey(e.Name)
	switch {
	case r.functions[name] || len(r.targetsOf(e.Name, syntax.Function, -1).definitions) > 0:
	case name == "concat":
		return r.evaluateConcatenation(e.Args, vs)
	case isAmong(name, "char chr nchar") && len(e.Args) == 1 && isNumber(e.Args[0]):
		code, err := strconv.Atoi(e.Args[0].(*syntax.Literal).Value)
		if err == nil && code > 0 && code <= unicode.MaxASCII {
			return []string{string(rune(code))}
		}
	}
	return nil
}

func (r *resolver) evaluateConcatenation(parts []syntax.Expr, vs textVariables) []string {
	all := []string{""}
	for _, part := range parts {
		endings := r.evaluate(part, vs)
		var longer []string
		for _, start := range all {
			for _, ending := range endings {
				r.spend(len(start) + len(ending))
				longer = append(longer, start+ending)
			}
		}
		all = boundedTexts(longer)
	}
	mayBeCut := func(text string) bool { return len(text) > longestConcatenation }
	if r.naming.ShortCasts && len(parts) > 1 && !isComputed(parts[0]) && slices.ContainsFunc(all, mayBeCut) {
		return nil
	}
	return all
}
