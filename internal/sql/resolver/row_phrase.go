package resolver

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/govlint/govlint/internal/sql/syntax"
)

// A phrase is an expression in a standard spelling, in which aliases, qualifiers, quotes and letter case play no part.
// Two phrases that are equal mean the same.
type phrase struct {
	// text has a "?" for each of the columns, which belong to owner.
	text    string
	columns []string
	owner   *rowSet
	// isColumn is set when the phrase is NULL, or fails, whenever the owner's columns are NULL.
	isColumn bool
	compound bool
	// unclear is set when the value depends on more than the owner's row and what the text spells out.
	unclear bool
}

func (p *phrase) follows(other *phrase) bool {
	return cmp.Or(strings.Compare(other.text, p.text), slices.Compare(p.columns, other.columns)) > 0
}

func (p *phrase) grouped() string {
	if p.compound {
		return "(" + p.text + ")"
	}
	return p.text
}

// maxPhraseBytes bounds the text of one operand. No policy holds a longer one.
const maxPhraseBytes = 4096

// A piece is a part of an expression that has a standard spelling. The words between pieces stay as they are.
type piece struct {
	span syntax.Span
	text string
	// column is set for a column of the phrase's owner.
	column string
}

// A speller spells one operand.
type speller struct {
	*termReader
	phrase
	pieces []piece
	// tables are the mentions of tables in the operand's subqueries, in order.
	tables []int32
	// subqueryEnd is where the outermost subquery at hand ends.
	subqueryEnd int32
}

func (t *termReader) operand(e syntax.Expr) phrase {
	at := e.Pos()
	if at.End-at.Start > maxPhraseBytes {
		return phrase{unclear: true}
	}
	s := speller{termReader: t}
	switch e := e.(type) {
	case *syntax.Literal:
		s.literal(e)
	case *syntax.ColumnRef:
		s.column(e)
		s.isColumn = s.owner != nil
	default:
		s.spend(int(at.End - at.Start))
		syntax.Walk(e, s.noteTable)
		syntax.Walk(e, s.visit)
		_, s.compound = e.(*syntax.Op)
	}
	if !s.unclear {
		s.join(at)
	}
	return s.phrase
}

// join puts the pieces and the words between them together.
func (s *speller) join(whole syntax.Span) {
	slices.SortFunc(s.pieces, func(a, b piece) int { return cmp.Compare(a.span.Start, b.span.Start) })
	var words []string
	from := whole.Start
	for _, p := range s.pieces {
		if p.span.Start < from || p.span.End > whole.End {
			s.unclear = true
			return
		}
		words = s.appendWords(words, from, p.span.Start)
		if p.text != "" {
			words = append(words, p.text)
		}
		if p.column != "" {
			s.columns = append(s.columns, p.column)
		}
		from = p.span.End
	}
	s.text = strings.Join(s.appendWords(words, from, whole.End), " ")
}

// appendWords leaves out AS, and the parentheses of current_user().
func (s *speller) appendWords(words []string, start, end int32) []string {
	if start == end {
		return words
	}
	for _, token := range syntax.Tokens(s.dialect, s.resolver.text[start:end]) {
		last := len(words) - 1
		switch {
		case token.Text == "as":
		case token.Text == ")" && last > 0 && words[last] == "(" && isAmong(words[last-1], "current_user session_user current_role current_date current_timestamp"):
			words = words[:last]
		case token.Text == "!=":
			words = append(words, "<>")
		case token.Text == "?":
			words = append(words, "??")
		default:
			words = append(words, token.Text)
		}
	}
	return words
}

// noteTable spells a table of a subquery by what it stands for, so that no CTE or temporary table passes for it.
func (s *speller) noteTable(n syntax.Node) bool {
	name, ok := n.(*syntax.TableName)
	if !ok {
		return !s.unclear
	}
	mentioned := s.out.Tables[s.mark.access:]
	s.spend(len(mentioned))
	i := slices.IndexFunc(mentioned, func(a Access) bool { return syntax.Span(a.Span) == name.Span })
	if i < 0 || len(name.Alias.Columns) > 0 || s.reordered[mentioned[i].Table] {
		s.unclear = true
		return false
	}
	s.tables = append(s.tables, int32(s.mark.access+i))
	s.pieces = append(s.pieces, piece{span: nameSpan(name.Name), text: strconv.Quote(strings.ToLower(mentioned[i].Table.Ref("").String()))})
	if name.Alias.Name.Key != "" {
		s.pieces = append(s.pieces, piece{span: name.Alias.Name.Span})
	}
	return true
}

func (s *speller) visit(n syntax.Node) bool {
	switch n := n.(type) {
	case *syntax.Literal:
		s.literal(n)
	case *syntax.ColumnRef:
		s.column(n)
	case *syntax.Call:
		s.function(n)
	case *syntax.Subquery:
		s.subqueryEnd = max(s.subqueryEnd, n.End)
	case *syntax.Star:
		s.unclear = s.unclear || n.Start >= s.subqueryEnd || !isPlain(n) || n.Table != nil
	case *syntax.Variable, *syntax.Dynamic, *syntax.Position, *syntax.Lambda: // the caller chooses a variable's value
		s.unclear = true
	}
	return !s.unclear
}

func (s *speller) literal(e *syntax.Literal) {
	text := e.Value
	switch e.Kind {
	case syntax.Parameter:
		s.unclear = true
	case syntax.Null:
		text = "null"
	case syntax.String:
		text = "'" + strings.ReplaceAll(e.Value, "'", "''") + "'"
		if prefix := s.resolver.text[e.Start:min(e.Start+1, e.End)]; strings.ContainsAny(prefix, "xXbB_") {
			text = strings.ToLower(prefix) + text
		}
	case syntax.Word:
		_, taken := s.columnBehind(s.sc, e.Value, e.Span)
		namesCaller := strings.HasSuffix(e.Value, "user") || strings.HasSuffix(e.Value, "role")
		s.unclear = s.unclear || taken || namesCaller && s.changesCaller()
	}
	s.pieces = append(s.pieces, piece{span: e.Span, text: text})
}

func (s *speller) function(call *syntax.Call) {
	name := call.Name.Last().Key
	if len(call.Name) > 1 && s.naming.Methods {
		receiver, _ := s.lookup(s.sc, call.Name[:len(call.Name)-1])
		s.unclear = s.unclear || receiver.sure || receiver.found && functionNamed(name).known
	}
	mayAskSession := !functionNamed(name).known
	s.unclear = s.unclear || s.functions[name] || isLookalike(call.Name) || mayAskSession && s.changesCaller() || name == "getvariable" && s.variables != nil
}

func (s *speller) column(ref *syntax.ColumnRef) {
	var m match
	fields := 0
	nested := ref.Start < s.subqueryEnd
	if nested {
		m.value = s.mentionAt(ref.Span)
	} else {
		m, fields = s.lookup(s.sc, ref.Name)
	}
	if key := ref.Name[0].Key; len(ref.Name) == 1 && m.value == constant && strings.HasSuffix(key, "user") && slices.Contains(s.naming.PseudoColumns, key) {
		s.literal(&syntax.Literal{Span: ref.Span, Kind: syntax.Word, Value: key})
		return
	}
	access, name := s.copiedColumn(m.value)
	mayBeVariable := len(ref.Name) == 1 && !s.naming.LocalVariables && s.variables.find(ref.Name[0].Key) != nil
	if name == "" || mayBeVariable || s.reordered[s.out.Tables[access].Table] || nested && name != ref.Name.Last().Key {
		s.unclear = true
		return
	}
	path := ""
	for _, field := range ref.Name[len(ref.Name)-fields:] {
		path += "." + field.Key
	}
	if i := slices.Index(s.tables, access); i >= 0 {
		s.pieces = append(s.pieces, piece{span: ref.Span, text: "#" + strconv.Itoa(i+1) + "." + strconv.Quote(name)})
		return
	}
	owner := s.ownerOf(ref, m.value, access, nested)
	if owner == nil || s.owner != nil && s.owner != owner {
		s.unclear = true
		return
	}
	s.owner = owner
	s.pieces = append(s.pieces, piece{span: ref.Span, text: "?" + path, column: name})
}

// ownerOf finds the source of the clause's own block that gives a column of a mention.
func (s *speller) ownerOf(ref *syntax.ColumnRef, v value, access int32, nested bool) *rowSet {
	s.spend(len(s.sc.sources))
	for i := range s.sc.sources {
		src := &s.sc.sources[i]
		switch {
		case src.rows == nil || src.rows.access != access:
		case src.table != nil:
			if s.nodes[v].effect == isColumn { // and not a copy, by way of a subquery or an alias
				return src.rows
			}
		case !nested: // several sources may give the columns of one CTE
			if m, _ := s.lookup(&scope{sources: s.sc.sources[i : i+1]}, ref.Name); m.found {
				return src.rows
			}
		}
	}
	return nil
}

// mentionAt returns what the name at a place in the clause was found to mean.
func (t *termReader) mentionAt(at syntax.Span) value {
	if t.mentions == nil {
		t.mentions = map[syntax.Span]value{}
		t.spend(len(t.nodes) - t.mark.node)
		for _, n := range t.nodes[t.mark.node:] {
			if n.mention && n.hop == HopName {
				t.mentions[n.span] = t.edges[n.edges].from
			}
		}
	}
	return t.mentions[at]
}

// copiedColumn returns the mention and the column, in lower case, that v is always a plain copy of. The name is "" if there is none.
func (r *resolver) copiedColumn(v value) (access int32, name string) {
	for {
		r.spend(1)
		n := &r.nodes[v]
		switch {
		case n.effect == isColumn && n.access >= 0 && n.name != AnyColumn:
			return n.access, strings.ToLower(n.name)
		case n.effect == isColumn && n.access >= 0:
			return n.access, strings.ToLower(name)
		case n.effect == picks && name == "":
			name = n.name
		case n.effect != copies && n.effect != omits:
			return 0, ""
		}
		in := r.edges[n.edges]
		if n.edges == 0 || in.next != 0 || in.use != UseOutput {
			return 0, ""
		}
		v = in.from
	}
}

// changesCaller reports whether the file takes another role, or sets something that a filter could read the caller from.
func (r *resolver) changesCaller() bool {
	if r.callerChanged == nil {
		changed := r.frame != nil && r.setsSessionIn(r.frame.body)
		for unit := range r.eachUnit {
			changed = changed || r.setsSessionIn(unit.Stmt())
		}
		r.callerChanged = &changed
	}
	return *r.callerChanged
}

func (r *resolver) setsSessionIn(s syntax.Stmt) (sets bool) {
	syntax.Walk(s, func(n syntax.Node) bool {
		sets = sets || r.setsSession(n)
		return !sets
	})
	return sets
}

func (r *resolver) setsSession(n syntax.Node) bool {
	switch n := n.(type) {
	case *syntax.Call:
		return effectOf(n.Name.Last().Key) == changesSettings
	case *syntax.Harmless:
		if isAmong(n.Kind, "execute exec setuser revert") {
			return true
		}
		if !isAmong(n.Kind, "set reset use") || int(n.End) > len(r.text) {
			return false
		}
		words := r.wordsAt(n.Span)
		custom := strings.ContainsAny(strings.SplitN(words, "=", 2)[0], `."`) && !strings.Contains(words, " spark . ")
		return custom || slices.ContainsFunc(strings.Fields(words), func(w string) bool {
			return isAmong(w, "role roles authorization context_info variable")
		})
	}
	return false
}
