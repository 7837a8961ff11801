package resolver

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/govlint/govlint/internal/sql/syntax"
	"github.com/govlint/govlint/parser"
)

// A SideEffectKind sorts what a statement may do besides reading.
type SideEffectKind uint8

// The kinds of side effect.
const (
	WritesRows      SideEffectKind = iota // to the tables whose Access is Written
	LocksRows                             // as FOR UPDATE does
	UnknownFunction                       // of which nothing is known
	OtherEffect                           // on the schema, privileges, settings, files or the server
)

// A SideEffect is something that keeps a statement from being known to only read.
type SideEffect struct {
	Kind SideEffectKind
	Span parser.Span
	// Message is a clause, such as "GRANT changes privileges".
	Message string
	// Function is the name of an UnknownFunction: lower case, with its qualifier.
	Function string
	// Within are the functions in whose bodies the effect is.
	Within RoutineNames
}

// readingKeywords begin the statements that may prove to only read, or to only write rows.
const readingKeywords = "select with values table from ( pivot unpivot pivot_wider pivot_longer summarize explain describe desc show " +
	"insert update delete merge replace truncate"

func isAmong(word, list string) bool {
	for entry := range strings.FieldsSeq(list) {
		if entry == word {
			return true
		}
	}
	return false
}

// An effectFinder goes through one statement. Whatever it does not know to be a read is an effect.
type effectFinder struct {
	*resolver
	tokens []syntax.Token
	// whole is the statement, and start is where its tokens' spans count from.
	whole syntax.Span
	start int32
	// inBody is set in a routine, whose own variables and control flow are no effects.
	inBody bool
}

func (r *resolver) findSideEffects(unit syntax.Unit) {
	_, isCall := unit.Stmt().(*syntax.Opaque)
	if isCall && len(r.out.Problems) > 0 {
		return
	}
	f := effectFinder{resolver: r, whole: unit.Span(), start: unit.Span().Start}
	end := f.whole.End
	if sent := unit.Sent(); sent.End > sent.Start { // it has the whole of a comment that the server runs
		f.start = min(f.start, sent.Start)
		end = max(end, sent.End)
	}
	f.tokens = slices.DeleteFunc(syntax.Tokens(r.dialect, r.text[f.start:end]), func(t syntax.Token) bool { return t.Text == ";" })
	if keyword := f.word(0); !isAmong(keyword, readingKeywords) && !f.setsLocalVariables() && !r.followed[unit.Stmt()] {
		f.other(f.whole, describeKeyword(keyword))
		return
	}
	syntax.Walk(unit.Stmt(), f.visit)
	f.scanTokens()
	if text := r.text[f.start:end]; strings.Contains(text, "/*+") && settingHint().MatchString(text) {
		f.other(f.whole, "a SET_VAR hint changes a setting")
	}
}

// findEffectsOfBody is findSideEffects for SQL that is followed into.
func (r *resolver) findEffectsOfBody(d *definition) {
	f := effectFinder{resolver: r, whole: d.whole, inBody: true}
	for _, token := range syntax.Tokens(r.dialect, r.text[d.whole.Start:d.whole.End]) {
		holdsBody := d.whole.Start+token.Start <= d.body.Pos().Start && d.body.Pos().End <= d.whole.Start+token.End
		if token.IsString && holdsBody {
			f.tokens = append(f.tokens, syntax.Tokens(r.dialect, unquoted(token.Text))...)
		} else {
			f.tokens = append(f.tokens, token)
		}
	}
	syntax.Walk(d.body, f.visit)
	f.scanTokens()
}

// unquoted returns what stands between the quotes or the dollar tags of a string.
func unquoted(text string) string {
	if text[0] == '$' {
		tag := strings.IndexByte(text[1:], '$') + 2
		return text[tag : len(text)-tag]
	}
	return strings.ReplaceAll(text[strings.IndexAny(text, `'"`)+1:len(text)-1], "''", "'")
}

var settingHint = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?is)/\*\+.*\bset_var\b`) })

func describeKeyword(keyword string) string {
	name := strings.ToUpper(keyword)
	switch {
	case isAmong(keyword, "create alter drop rename comment undrop"):
		return name + " changes the schema, a role or a setting"
	case isAmong(keyword, "grant revoke deny reassign"):
		return name + " changes privileges"
	case isAmong(keyword, "set reset unset use pragma discard"):
		return name + " changes a setting"
	case isAmong(keyword, "copy unload export load import bulk"):
		return name + " moves rows between a table and a file"
	case isAmong(keyword, "begin start commit rollback do declare prepare execute lock vacuum analyze refresh"):
		return name + " is more than a query"
	}
	return notAQuery
}

const notAQuery = "this statement is not known to only read"

// word returns the text of the i-th token, or "".
func (f *effectFinder) word(i int) string {
	if i < 0 || i >= len(f.tokens) {
		return ""
	}
	return f.tokens[i].Text
}

// says reports whether the tokens from the i-th on are the given words.
func (f *effectFinder) says(i int, words ...string) bool {
	for n, word := range words {
		if f.word(i+n) != word {
			return false
		}
	}
	return true
}

func (f *effectFinder) place(i int) syntax.Span {
	return syntax.Span{Start: f.start + f.tokens[i].Start, End: f.start + f.tokens[i].End}
}

// setsLocalVariables reports whether the statement gives values to variables that end with the script.
func (f *effectFinder) setsLocalVariables() bool {
	isSetting := func(t syntax.Token) bool { return strings.HasPrefix(t.Text, "@@") }
	return f.naming.LocalVariables && (f.says(0, "declare") || f.says(0, "set") && !slices.ContainsFunc(f.tokens, isSetting))
}

func (f *effectFinder) add(e SideEffect) {
	// A kind of effect weighs the same however often it is listed, but for writes and the names of functions.
	if e.Kind == WritesRows || !slices.ContainsFunc(f.out.SideEffects, func(o SideEffect) bool { return o.Message == e.Message }) {
		f.out.SideEffects = append(f.out.SideEffects, e)
	}
	f.spend(len(f.out.SideEffects))
}

func (f *effectFinder) other(at syntax.Span, message string) {
	f.add(SideEffect{Kind: OtherEffect, Span: parser.Span(at), Message: message})
}

func (f *effectFinder) write(at syntax.Span, returning *syntax.Returning) {
	f.add(SideEffect{Kind: WritesRows, Span: parser.Span(at), Message: "the statement writes rows"})
	if returning != nil && returning.Into != nil {
		f.write(returning.Into.Span, nil)
	}
}

func (f *effectFinder) visit(n syntax.Node) bool {
	switch n := n.(type) {
	case *syntax.Select:
		if n.Into != nil && !f.intoOwnVariables(n.Into) {
			f.other(n.Into.Span, "INTO stores the result in a table, a file or a variable")
		}
		if slices.ContainsFunc(n.Items, func(item syntax.SelectItem) bool { return item.Assign != nil }) {
			f.assigns(n.Span)
		}
	case *syntax.Op:
		if n.Op == syntax.OpAssign {
			f.assigns(n.Span)
		}
	case *syntax.Dynamic:
		if n.Rows != nil && !f.followed[n.Rows] && !f.inBody {
			f.other(n.Span, notAQuery)
		}
	case *syntax.File:
		f.other(n.Span, "the statement reads or writes a file")
	case *syntax.TableName:
		if len(n.Name) > 1 && isAmong(n.Name[len(n.Name)-2].Key, "sys pg_catalog") || strings.HasPrefix(n.Name.Last().Key, "pg_") {
			f.knownEffect(n.Name.Last().Key, n.Span)
		}
	case *syntax.Call:
		f.function(n)
	case *syntax.ColumnRef:
		if len(n.Name) > 1 {
			f.attribute(n.Name.Last(), n.Span)
		}
	case *syntax.Field:
		f.attribute(n.Name, n.Span)
	case syntax.Stmt:
		f.visitStatement(n)
	}
	return true
}

func (f *effectFinder) intoOwnVariables(into *syntax.Into) bool {
	isSessions := func(name syntax.Ident) bool { return f.isSessionVariable(name.Span) }
	return f.inBody && len(into.Variables) > 0 && !slices.ContainsFunc(into.Variables, isSessions)
}

// staysInBody reports whether a statement of a routine touches only what ends with the call.
func (f *effectFinder) staysInBody(s syntax.Stmt) bool {
	isTableVariable := func(t syntax.Table) bool {
		name, ok := t.(*syntax.TableName)
		return ok && strings.HasPrefix(name.Name.Last().Key, "@")
	}
	switch s := s.(type) {
	case *syntax.Block, *syntax.Execute:
		return true
	case *syntax.Opaque: // it was followed into, or is a problem
		return true
	case *syntax.Assign:
		return s.Scope == syntax.NewVariable || s.Scope == syntax.ExistingVariable && f.declaresAll(s.Names)
	case *syntax.Wrapped:
		return s.Kind == "declare"
	case *syntax.Harmless:
		return isAmong(s.Kind, "close deallocate") || strings.HasPrefix(f.wordsAt(s.Span), "set nocount ")
	case *syntax.Create:
		return strings.HasPrefix(s.Name.Last().Key, "@")
	case *syntax.Insert:
		return isTableVariable(s.Target) && s.Returning == nil
	}
	return false
}

// declaresAll tells variables from settings, which SET changes too.
func (f *effectFinder) declaresAll(names []syntax.Ident) bool {
	return !slices.ContainsFunc(names, func(name syntax.Ident) bool {
		variable := f.variables.find(name.Key)
		return variable == nil || !variable.local
	})
}

func (f *effectFinder) visitStatement(s syntax.Stmt) {
	if f.followed[s] || f.inBody && f.staysInBody(s) {
		return
	}
	known := true
	switch s := s.(type) {
	case *syntax.Query:
	case *syntax.Insert:
		f.write(s.Span, s.Returning)
	case *syntax.Update:
		f.write(s.Span, s.Returning)
	case *syntax.Delete:
		f.write(s.Span, s.Returning)
	case *syntax.Merge:
		f.write(s.Span, s.Returning)
	case *syntax.MultiInsert:
		for _, target := range s.Targets {
			f.write(target.Table.Span, nil)
		}
	case *syntax.Drop:
		known = s.Truncate && !slices.ContainsFunc(f.tokens, func(t syntax.Token) bool { return t.Text == "cascade" })
		for range s.Names {
			f.write(s.Span, nil)
		}
	case *syntax.Assign:
		f.assigns(s.Span)
	case *syntax.Block: // several statements that are written as one
		known = len(s.Conds)+len(s.Values) == 0 && s.Rows == nil
	case *syntax.Wrapped:
		known = isAmong(s.Kind, "explain describe desc show summarize")
	case *syntax.Harmless:
		known = f.describesOnly()
	default:
		known = false
	}
	if !known {
		f.other(s.Pos(), notAQuery)
	}
}

// describesOnly reports whether a statement with no query in it only tells of the schema.
func (f *effectFinder) describesOnly() bool {
	runs := func(t syntax.Token) bool { return isAmong(t.Text, "analyze analyse into") }
	namesFile := len(f.tokens) > 1 && f.tokens[1].IsString
	if namesFile || slices.ContainsFunc(f.tokens, runs) {
		return false
	}
	for i := 1; i < len(f.tokens); i++ {
		if f.word(i+1) == "(" && f.tokens[i].IsWord && !isAmong(f.word(i), "in where and or not partition") && !onlyReads(f.word(i)) {
			return false
		}
	}
	explainsTable := f.says(0, "explain") && (len(f.tokens) == 2 || len(f.tokens) == 4 && f.word(2) == ".")
	return explainsTable || isAmong(f.word(0), "show describe desc")
}

func (f *effectFinder) assigns(at syntax.Span) {
	if !f.naming.LocalVariables {
		f.other(at, "the statement sets a variable of the session")
	}
}

// knownEffect records a function's effect, and reports whether it has one.
func (f *effectFinder) knownEffect(name string, at syntax.Span) bool {
	does := effectOf(name)
	if does != "" {
		f.other(at, "function "+name+" "+does)
	}
	return does != ""
}

func (f *effectFinder) function(call *syntax.Call) {
	name := call.Name.Last().Key
	if f.knownEffect(name, call.Span) || f.followed[call] {
		return
	}
	builtin := len(call.Name) == 1 || isAmong(call.Name[len(call.Name)-2].Key, builtinPackages) || f.naming.Methods
	if !builtin || !onlyReads(name) || isLookalike(call.Name) {
		full := dottedKey(call.Name)
		f.add(SideEffect{Kind: UnknownFunction, Span: parser.Span(call.Span), Function: full, Message: "function " + full + " is not known to only read"})
	}
}

// attribute looks at x.name, by which some engines call name(x), or draw from the sequence x.
func (f *effectFinder) attribute(name syntax.Ident, at syntax.Span) {
	mayCall := f.naming.RowFunctions && (strings.HasPrefix(name.Key, "pg_") || strings.HasPrefix(name.Key, "lo_") || isAmong(name.Key, "dblink_connect dblink_exec setseed"))
	if mayCall || name.Key == "nextval" {
		f.knownEffect(name.Key, at)
	}
}

func (f *effectFinder) isLockHint(i int) bool {
	switch f.word(i) {
	case "updlock", "xlock", "tablock", "tablockx", "holdlock", "serializable", "repeatableread":
		return f.naming.TargetsInFrom && isAmong(f.word(i-1), "( ,")
	}
	return false
}

// scanTokens finds the clauses that the tree leaves out.
func (f *effectFinder) scanTokens() {
	for i, t := range f.tokens {
		if !t.IsWord {
			continue
		}
		switch {
		case f.says(i, "for", "update"), f.says(i, "for", "no", "key"), f.says(i, "for", "key", "share"),
			f.says(i, "for", "share") && f.word(i+2) != "in", f.says(i, "lock", "in", "share"), f.isLockHint(i):
			f.add(SideEffect{Kind: LocksRows, Span: parser.Span(f.place(i)), Message: "the statement locks rows"})
		case f.says(i, "next", "value", "for"):
			f.other(f.place(i), "NEXT VALUE FOR advances a sequence")
		case f.says(i, "with", "schema", "evolution"):
			f.other(f.place(i), "WITH SCHEMA EVOLUTION changes the schema")
		case f.says(i, "with", "session") && !isAmong(f.word(i+2), "as ("):
			f.other(f.place(i), "WITH SESSION changes a setting")
		case f.says(i, "into") && (isAmong(f.word(i+1), "outfile dumpfile") || isAmong(f.word(0), "explain describe desc") && strings.HasPrefix(f.word(i+1), "@")):
			f.other(f.place(i), "INTO stores the result in a table, a file or a variable")
		}
	}
}
