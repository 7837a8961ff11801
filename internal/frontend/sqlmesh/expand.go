package sqlmesh

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/frontend"
	"github.com/govlint/govlint/internal/frontend/dbt/reader"
	"github.com/govlint/govlint/internal/frontend/jinja"
	"github.com/govlint/govlint/internal/govern/rule"
)

// An expander replaces the macros of one model with SQL, on one path through its conditions.
type expander struct {
	*model
	state   *jinja.State
	path    *jinja.Path
	columns reader.ColumnLister
	// defined and functions hold what @DEF has set.
	defined   map[string]tokens
	functions map[string]lambda
	depth     int
	// overridable lists the tests that the config's variables decide.
	overridable []string
	omitted     []string
	files       []*source.File
	fault       *frontend.Fault
}

// A scope holds the parameters of the anonymous functions around an expression.
type scope map[string]tokens

// A lambda is an anonymous function, as in "x -> x + 1".
type lambda struct {
	parameters []string
	body       tokens
}

const maxDepth = 100

// fail ends the expansion.
func (e *expander) fail(at source.Span, message, help string) {
	e.fault = &frontend.Fault{Rule: rule.OpaqueSQL, Message: message, Help: help, At: source.Range{File: e.file, Span: at}, AnyTable: true}
	e.state.Fail("%s", message)
}

// sql lexes text that no file holds, and puts it down to a place.
func (m *model) sql(text string, at source.Span) tokens {
	ts := m.lexicon.lex(text)
	for i := range ts {
		ts[i].span = at
	}
	return ts
}

// build fills each "?" of a text with the next of some expressions.
func (e *expander) build(at source.Span, text string, parts ...tokens) (out tokens) {
	for _, t := range e.sql(text, at) {
		if t.is("?") {
			out = append(out, parts[0]...)
			parts = parts[1:]
		} else {
			out = append(out, t)
		}
	}
	return out
}

// join puts a separator between expressions. Of none, it makes nothing.
func (e *expander) join(at source.Span, separator string, parts []tokens) (out tokens) {
	for _, part := range parts {
		if len(part.solid()) == 0 {
			continue
		}
		if len(out) > 0 {
			out = append(out, e.sql(separator, at)...)
		}
		out = append(out, part...)
	}
	if len(out) == 0 {
		return tokens{{kind: nothing, span: at}}
	}
	return out
}

// unknown stands for SQL that only a real run has.
func unknown(at source.Span) tokens {
	return tokens{{kind: word, text: jinja.UnknownText, span: at, certainty: varying}}
}

func (e *expander) expand(ts tokens, in scope) (out tokens) {
	e.depth++
	if e.depth > maxDepth {
		e.fail(ts.span(), "its macros call each other too deeply", "make the recursion end")
	}
	for i := 0; i < len(ts); i++ {
		t := ts[i]
		before := ts.at(ts.skip(i-1, -1))
		isName := before.is(".", "from", "join", "as", "into", "table", "view") || ts.at(i+1).is(".")
		var made tokens
		switch {
		case t.kind == jinjaQuery || t.kind == jinjaStatement:
			made = e.expand(e.renderJinja(t), in)
		case t.macro() != "" && ts.at(i+1).is("(") && ts.closer(i+1) > 0:
			end := ts.closer(i + 1)
			made = e.call(call{name: t.macro(), at: ts[i : end+1].span(), inside: ts[i+2 : end], scope: in})
			i = end
		case t.macro() != "":
			mayBeStage := before.is("from", "into") && (ts.at(i+1).is("/") || !e.project.hasHiddenVariables())
			made = e.variable(t, in, isName, mayBeStage)
		case t.is("@") && (ts.at(i+1).kind == quotedText || ts.at(i+1).kind == quotedName):
			i++
			made = tokens{e.fillToken(ts[i], in, isName)}
		case t.kind == word && in[strings.ToLower(t.text)] != nil && !ts.at(i+1).is("("):
			made = asNameIf(isName, in[strings.ToLower(t.text)])
		case t.kind == word && strings.Contains(t.text, "@"):
			made = e.sql(e.fillToken(t, in, isName).text, t.span)
			markAs(made, varying)
		case t.kind == quotedName || t.kind == quotedText && in != nil:
			made = tokens{e.fillToken(t, in, isName)}
		default:
			made = ts[i : i+1]
		}
		e.state.Charge(len(made))
		out = append(out, made...)
	}
	e.depth--
	return out
}

func markAs(ts tokens, c certainty) {
	for i := range ts {
		ts[i].certainty = max(ts[i].certainty, c)
	}
}

// asNameIf takes the quotes from a string that stands where only a name can.
func asNameIf(isName bool, value tokens) tokens {
	if !isName || len(value) != 1 || value[0].kind != quotedText || strings.ContainsAny(value[0].bare(), "/:") {
		return value
	}
	name := value[0]
	name.text = name.bare()
	name.kind = word
	return tokens{name}
}

// variable returns what "@name" stands for.
func (e *expander) variable(t token, in scope, isName, mayBeStage bool) tokens {
	value, ok := e.lookup(t.macro(), t.span, in, isName)
	switch {
	case ok:
		return asNameIf(isName, value)
	case e.dialect == "snowflake" && mayBeStage:
		return tokens{t}
	case isName:
		return e.sql(e.project.standInFor(t.macro()), t.span)
	}
	return unknown(t.span)
}

// fillToken replaces the variables inside a name or a string with their bare values.
func (e *expander) fillToken(t token, in scope, isName bool) token {
	var b strings.Builder
	for rest := t.text; rest != ""; {
		name, length := variableAt(rest)
		if length == 0 {
			b.WriteByte(rest[0])
			rest = rest[1:]
			continue
		}
		value, ok := e.lookup(name, t.span, in, isName)
		switch {
		case ok && len(value) == 1:
			b.WriteString(value.bare())
		case ok:
			b.WriteString(value.String())
		case t.kind == word || rest[1] == '{':
			b.WriteString(e.project.standInFor(name))
			t.certainty = varying
		default: // an address, say
			b.WriteString(rest[:length])
		}
		for _, part := range value {
			t.certainty = max(t.certainty, part.certainty)
		}
		rest = rest[length:]
	}
	e.state.Charge(b.Len() / 16)
	t.text = b.String()
	return t
}

// lookup finds a variable: a parameter, one from @DEF, the blueprint's, SQLMesh's own or the config's.
func (e *expander) lookup(name string, at source.Span, in scope, isName bool) (tokens, bool) {
	for _, variables := range []map[string]tokens{in, e.defined, e.blueprint} {
		if value, ok := variables[name]; ok {
			return value, true
		}
	}
	if name == "this_model" {
		return e.sql(e.thisModel, at), true
	}
	if standIn := predefined(name); standIn != "" {
		value := e.sql(standIn, at)
		markAs(value, varying)
		return value, true
	}
	v, ok := e.configValue(name, isName)
	if !ok {
		return nil, false
	}
	value := e.literal(v, at)
	if !e.project.isFixed(name) {
		markAs(value, configured)
	}
	return value, true
}

// configValue returns a variable's value for one gateway. A name is always the default gateway's, as the models' own names are.
func (e *expander) configValue(name string, isName bool) (jinja.Value, bool) {
	values := e.project.config.variables[name]
	if len(values) == 0 {
		return nil, false
	}
	for _, other := range values[1:] {
		if !isName && e.state.Decide("a gateway sets @"+name+" to "+jinja.Str(other), false) {
			return other, true
		}
	}
	return values[0], true
}

// literal spells a value of the config as SQL.
func (e *expander) literal(v jinja.Value, at source.Span) tokens {
	switch v := v.(type) {
	case nil:
		return e.sql("NULL", at)
	case string:
		if strings.Contains(v, jinja.UnknownText) {
			return tokens{{kind: quotedText, text: "'" + jinja.UnknownText + "'", span: at, certainty: varying}}
		}
		return tokens{{kind: quotedText, text: "'" + strings.NewReplacer("'", "''", `\`, `\\`).Replace(v) + "'", span: at}}
	case *jinja.List:
		items := make([]tokens, len(v.Items))
		for i, item := range v.Items {
			e.state.Charge(1)
			items[i] = e.literal(item, at)
		}
		return e.build(at, "(?)", e.join(at, ", ", items))
	case *jinja.Dict:
		return unknown(at)
	}
	return e.sql(jinja.Str(v), at)
}

// predefined returns SQL that stands in for one of SQLMesh's own variables, or "".
func predefined(name string) string {
	prefix, suffix, _ := strings.Cut(name, "_")
	switch {
	case slices.Contains([]string{"gateway", "runtime_stage", "this_env", "model_kind_name"}, name):
		return "'" + jinja.Harmless + "'"
	case !slices.Contains([]string{"start", "end", "execution", "latest"}, prefix):
		return ""
	case slices.Contains([]string{"dt", "dtntz", "date", "ds", "ts", "tstz"}, suffix):
		return "'2000-01-01'"
	case slices.Contains([]string{"epoch", "millis", "hour"}, suffix):
		return "1"
	}
	return ""
}

// parseLambda reads "x -> body" or "(x, y) -> body".
func parseLambda(ts tokens) (lambda, bool) {
	head, body, found := ts.cut("->")
	var parameters []string
	for _, parameter := range head.items() {
		if len(parameter) != 1 || parameter[0].kind != word || strings.Contains(parameter[0].text, "@") {
			return lambda{}, false
		}
		parameters = append(parameters, strings.ToLower(parameter[0].text))
	}
	return lambda{parameters, body}, found
}

// apply expands a function's body. A tuple is spread over its parameters, if it has several.
func (e *expander) apply(f lambda, in scope, arguments ...tokens) tokens {
	if len(arguments) == 1 && len(f.parameters) > 1 {
		arguments = arguments[0].items()
	}
	inner := scope{}
	maps.Copy(inner, in)
	for i, name := range f.parameters {
		inner[name] = unknown(f.body.span())
		if i < len(arguments) {
			inner[name] = arguments[i]
		}
	}
	return e.expand(f.body, inner)
}

// write turns expanded tokens into text. Like SQLMesh, it closes the gaps that macros leave, and takes a comma at the end of a list.
func (e *expander) write(sql *source.Builder, ts tokens) {
	var last token // the last that is not a space
	for i, t := range ts {
		switch {
		case t.kind == nothing && last.is("where", "and", "or", "having", "on", "qualify"):
			t = token{kind: word, text: "1 = 1", span: t.span}
		case t.kind == space && strings.HasPrefix(t.text, "{#"):
			t.text = " "
		case t.is(","):
			next := i + 1
			for next < len(ts) && (ts[next].kind == space || ts[next].kind == nothing) {
				next++
			}
			if last.is("select", "distinct", "(", "by") || ts.at(next).is(",", "from", ")") || next == len(ts) {
				continue
			}
		}
		if t.kind != space && t.kind != nothing {
			last = t
		}
		if t.span.End <= len(e.file.Text) && e.file.Text[t.span.Start:max(t.span.Start, t.span.End)] == t.text {
			sql.Copy(t.text, t.span.Start)
		} else {
			sql.Write(t.text, t.span)
		}
	}
}

// A template is some of a model's statements, which see the definitions among the others.
type template struct {
	*model
	statements []tokens
}

// Render implements reader.Template.
func (t template) Render(columns reader.ColumnLister) (all []reader.Rendering) {
	explorer := jinja.Explorer{Minor: func(string) bool { return true }}
	for path := range explorer.Paths() {
		var sql source.Builder
		e, fault := t.run(path, columns, func(e *expander) {
			for i, statement := range t.statements {
				if i > 0 {
					sql.Write("\n;\n", statement.span())
				}
				e.write(&sql, nameCasts(e.statement(statement)))
			}
		})
		r := reader.Rendering{SQL: sql.String(), Map: sql.Map(), Files: e.files, Omitted: e.omitted, Fault: fault}
		r.When, r.Supposed = e.conditions()
		all = append(all, r)
	}
	if explorer.Truncated {
		all = append(all, reader.Rendering{Fault: &frontend.Fault{
			Rule: rule.OpaqueSQL, Message: "its macros have too many ways through tests that only a real run can decide",
			Help: "settle some with --vars, or split the model", At: source.Range{File: t.file},
		}})
	}
	return all
}

// statement expands a whole statement. A macro that is all of one, and is not known, could run any SQL.
func (e *expander) statement(ts tokens) tokens {
	expanded := e.expand(ts, nil)
	first := expanded.solid().at(0)
	if first.text == jinja.UnknownText || first.kind == word && e.project.pythonMacros[strings.ToLower(first.text)] != nil {
		e.fail(first.span, "this macro is not known, or is Python, and may give any statement", "write the statement as SQL, or as a Jinja macro")
	}
	return expanded
}

// run calls f with an expander that has the model's definitions. It returns the fault that ended it, if any.
func (m *model) run(path *jinja.Path, columns reader.ColumnLister, f func(*expander)) (*expander, *frontend.Fault) {
	e := &expander{model: m, path: cmp.Or(path, &jinja.Path{Explorer: &jinja.Explorer{}}), columns: columns}
	e.defined = map[string]tokens{}
	e.functions = map[string]lambda{}
	err := jinja.Run(e.global, e.path, func(s *jinja.State) {
		e.state = s
		for _, definition := range m.definitions {
			e.expand(definition, nil)
		}
		f(e)
	})
	if err != nil && e.fault == nil {
		e.fault = &frontend.Fault{
			Rule: rule.OpaqueSQL, Message: "its macros cannot be expanded: " + err.Error(), Help: "make them smaller", At: source.Range{File: m.file}, AnyTable: true,
		}
	}
	return e, e.fault
}

// conditions puts the path in words: what any run may meet, and what only one that overrides a variable does.
func (e *expander) conditions() (when, supposed string) {
	var possible, overridden []string
	for _, choice := range e.path.Choices {
		test := choice.Test
		if !choice.Holds {
			test = "not " + test
		}
		isOverridable := slices.Contains(e.overridable, choice.Test) || strings.Contains(choice.Test, "var(")
		switch {
		case isOverridable && choice.Unlikely:
			overridden = append(overridden, test)
		case !isOverridable && (choice.Holds || !strings.HasPrefix(choice.Test, "a gateway")):
			possible = append(possible, test)
		}
	}
	return strings.Join(possible, " and "), strings.Join(overridden, " and ")
}
