package sqlmesh

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/frontend/dbt/compile"
)

// Python is never run. A macro whose code can name no column and no table is taken for a function
// of its arguments. Any other may give any SQL.

var python = lexicon{backslashes: true, hashComments: true, doubleQuotedText: true}

// A pythonMacro is a function under macros/ that has the decorator @macro.
type pythonMacro struct {
	file *source.File
	// closed is set when only its arguments can put columns in its result.
	closed bool
}

var pythonPatterns = sync.OnceValue(func() (p struct{ function, decorator, model, field, inString *regexp.Regexp }) {
	// A function's body is its first line, and the lines after it that are blank, indented or close a bracket.
	p.function = regexp.MustCompile(`(?m)^def (\w+)(.*(?:\n(?:[ \t)#].*|\r?$))*)`)
	p.decorator = regexp.MustCompile(`(?m)^@macro\b(?:\(\s*(?:name\s*=\s*)?["'](\w+)["'])?[^@]*?^def (\w+)`)
	p.model = regexp.MustCompile(`(?m)^\s*@model\(\s*(?:(?:[^@]*?\bname\s*=\s*)??f?["']([^"'\n]+\.[^"'\n]+)["'])?`)
	p.field = regexp.MustCompile(`\{[^{}]*\}`)
	p.inString = regexp.MustCompile(`'[^']*'|\{[^{}]*\}|\\[nt]|\w+\s*\(|(?i:\bas\s+\w+)|\b\d\w*`)
	return p
})

// findPythonMacros returns the macros of some files, by their names in lower case.
func findPythonMacros(files []*source.File) map[string]*pythonMacro {
	bodies := map[string]string{}
	for _, file := range files {
		for _, match := range pythonPatterns().function.FindAllStringSubmatch(file.Text, -1) {
			bodies[match[1]] += "\n" + match[2]
		}
	}
	macros := map[string]*pythonMacro{}
	for _, file := range files {
		for _, match := range pythonPatterns().decorator.FindAllStringSubmatch(file.Text, -1) {
			name := match[1]
			if name == "" {
				name = match[2]
			}
			macros[strings.ToLower(name)] = &pythonMacro{file: file, closed: isClosed(match[2], bodies, map[string]bool{})}
		}
	}
	return macros
}

var (
	// plainPython are the words that a closed function may use, besides its own variables.
	plainPython = strings.Fields(`and as assert elif else for if in is lambda not or raise return True False None
		exp t typing evaluator MacroEvaluator SQL str int float bool list tuple len isinstance enumerate zip range f r ValueError Exception`)
	// openings are the attributes by which a function can get names from elsewhere, or make a column of a text.
	openings = strings.Fields(`column Column to_column Star select Select table_ Table to_table var variables blueprint_var
		columns_to_types engine_adapter this_model resolve_table get_snapshot env`)
	// plainSQL are the words of an expression that name no column.
	plainSQL = strings.Fields(`and or not in is null true false case when then else end like ilike between distinct interval over partition
		by order asc desc day week month quarter year hour minute second date timestamp text varchar string int integer bigint float
		double numeric decimal boolean current_date current_timestamp at time zone`)
)

// isClosed reports whether a function, and each that it calls, uses only its own variables and writes no name into SQL.
func isClosed(name string, bodies map[string]string, visited map[string]bool) bool {
	if visited[name] {
		return true
	}
	visited[name] = true
	code := python.lex(bodies[name]).solid()
	return len(code) > 0 && usesOnly(code, variablesOf(code), bodies, visited)
}

func usesOnly(code tokens, own map[string]bool, bodies map[string]string, visited map[string]bool) bool {
	for i, t := range code {
		var closed bool
		switch {
		case t.kind == quotedText:
			isDocstring := code.at(i-1).is(":") && len(t.text) > 6 && t.text[0] == t.text[1]
			closed = isDocstring || namesNothing(t.bare())
			if code.at(i - 1).is("f") {
				for _, field := range pythonPatterns().field.FindAllString(t.bare(), -1) {
					closed = closed && usesOnly(python.lex(field).solid(), own, bodies, visited)
				}
			}
		case t.kind != word || t.text[0] <= '9' || own[t.text]:
			closed = true
		case code.at(i - 1).is("."):
			closed = !slices.Contains(openings, t.text)
		case bodies[t.text] != "":
			closed = isClosed(t.text, bodies, visited)
		default:
			closed = slices.Contains(plainPython, t.text)
		}
		if !closed {
			return false
		}
	}
	return true
}

// variablesOf lists a function's parameters, and the names that it assigns or loops with.
func variablesOf(code tokens) map[string]bool {
	own := map[string]bool{}
	signature := code.closer(0)
	for i, t := range code {
		isParameter := i < signature && code.at(i-1).is("(", ",", "*")
		if t.kind == word && (isParameter || code.at(i+1).is("=") || code.at(i-1).is("for", "lambda") || code.at(i+1).is("in") && code.at(i-1).is(",")) {
			own[t.text] = !code.at(i - 1).is(".")
		}
	}
	return own
}

// namesNothing reports whether a string's words are all keywords, functions, literals, aliases or fields to be filled in.
func namesNothing(text string) bool {
	if predefined(text) != "" {
		return true
	}
	rest := pythonPatterns().inString.ReplaceAllString(text, " ")
	if text == "*" || strings.Contains(rest, ".*") {
		return false
	}
	words := strings.FieldsFunc(strings.ToLower(rest), func(r rune) bool { return r < 0x80 && !source.IsWordByte(byte(r)) })
	return !slices.ContainsFunc(words, func(w string) bool { return !slices.Contains(plainSQL, w) })
}

// callPython writes a closed macro as a call of a function of its name, which a policy can accept as a mask.
func (e *expander) callPython(c call, macro *pythonMacro) tokens {
	if !slices.Contains(e.files, macro.file) {
		e.files = append(e.files, macro.file)
	}
	var values []tokens
	for _, written := range c.inside.split(",") {
		if _, value, named := written.cut(":="); named {
			written = value
		}
		values = append(values, e.expand(written, c.scope).items()...)
	}
	// A macro can paste a string into its SQL, where it is a column.
	mayName := func(value tokens) bool {
		return len(value) == 1 && value[0].kind == quotedText && value[0].certainty != varying && !namesNothing(value[0].bare())
	}
	if !macro.closed || !compile.PlainName(c.name) || slices.ContainsFunc(values, mayName) {
		return unknown(c.at)
	}
	return e.build(c.at, c.name+"(?)", e.join(c.at, ", ", values))
}

// A pythonModel is a function that has the decorator @model.
type pythonModel struct {
	// name is empty unless it is written as a constant.
	name string
	at   source.Span
}

func findPythonModels(text string) (models []pythonModel) {
	for _, match := range pythonPatterns().model.FindAllStringSubmatchIndex(text, -1) {
		start := match[0] + strings.IndexByte(text[match[0]:], '@')
		m := pythonModel{at: source.Span{Start: start, End: start + len("@model")}}
		if match[2] >= 0 {
			m.name = text[match[2]:match[3]]
		}
		models = append(models, m)
	}
	return models
}
