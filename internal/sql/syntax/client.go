package syntax

import (
	"slices"
	"strings"
)

// quietCommands are the psql commands that run no SQL of the user's, besides the \d family.
const quietCommands = "a c connect cd conninfo echo qecho warn encoding errverbose f g gx gdesc crosstabview watch h help ? if elif else endif " +
	"l list o out p print pset q quit restrict unrestrict sf sv t timing x z bind password setenv"

// quietLines are the same for the other clients.
const quietLines = "setvar on connect out error reset listvar xml set define print spool options variables help quit " +
	"mode header headers timer echo bail changes width maxrows maxwidth nullvalue separator output once tables schema databases open"

// metaCommand reads one of a client's own commands.
func (p *parser) metaCommand() Stmt {
	at := p.at
	from := int(p.tok.start) + 1
	line := p.src[from:p.tok.end]
	words := append(strings.Fields(line), "")
	var s Stmt = &Harmless{Span: at, Kind: `\` + words[0]}
	command := strings.ToLower(strings.TrimRight(words[0], "+"))
	switch {
	case p.has[lineCommands]:
		// A variable is never followed, so what sets one is harmless.
		if !among(strings.TrimRight(command, ";"), quietLines) || strings.Contains(line, "|") {
			s = &Opaque{Span: at, What: "a client's command that can run other SQL"}
		}
	case !p.has[metaCommands]:
		s = &Opaque{Span: at, What: "a notebook cell in another language"}
	case strings.HasPrefix(command, "copy"):
		s = p.clientCopy(from, line)
	case command == "set" && len(words) > 2:
		p.script.setVariable(words[1], strings.TrimSpace(strings.TrimSpace(line[len("set"):])[len(words[1]):]))
	case among(command, "gset prompt getenv"):
		p.script.computesVariables = true
	case command == "encoding" && endsInBackslash(strings.ToLower(line)):
		s = &Opaque{Span: at, What: "a setting that changes how later SQL is read"}
	case command == "gexec":
		s = &Opaque{Span: at, What: `SQL that a query generates (\gexec)`}
	case among(command, "i ir include include_relative"):
		s = &Opaque{Span: at, What: "an included file"}
	case command == "!" || strings.Contains(line, "`"):
		s = &Opaque{Span: at, What: "a shell command"}
	case !among(command, quietCommands) && !among(command, "set unset") && !strings.HasPrefix(command, "d"):
		p.refuse(at, "this psql command is not supported")
	}
	if p.script.copyData {
		p.script.copyData = false
		p.passCopyData()
	}
	p.nextStatement()
	return s
}

func (p *parser) clientCopy(from int, line string) (s Stmt) {
	origin := make([]int32, len(line)+1)
	for i := range origin {
		origin[i] = int32(from + i)
	}
	p.embed(line, origin, func(inner *parser) {
		s = inner.statement()
		if inner.tok.kind == tSemicolon {
			inner.next()
		}
		inner.endStatement()
	})
	return s
}

// setVariable records \set. Only a value that is one constant or one name can be followed.
func (s *script) setVariable(name, value string) {
	if s.variables == nil {
		s.variables = map[string]string{}
	}
	if len(value) >= 2 && value[0] == '\'' && value[len(value)-1] == '\'' {
		value = strings.NewReplacer("''", "'", `\'`, "'").Replace(value[1 : len(value)-1])
	}
	if old, ok := s.variables[name]; ok && old != value && (!isConstantText(old) || !isConstantText(value)) {
		value = "" // either may hold, under \if
	}
	s.variables[name] = value
}

func isConstantText(text string) bool {
	if len(text) >= 2 && text[0] == '\'' {
		return strings.IndexAny(text[1:], `'\`) == len(text)-2 && text[len(text)-1] == '\''
	}
	return text != "" && strings.Trim(strings.TrimPrefix(text, "-"), "0123456789.") == ""
}

func isNameText(text string) bool {
	return text != "" && isLetter(text[0]) && !strings.ContainsFunc(strings.ToLower(text), func(r rune) bool {
		return r > 'z' || (r != '.' && !isWordByte(byte(r)))
	})
}

// clientVariable reads :name, :'name' or :"name", which psql replaces with text.
func (p *parser) clientVariable() Expr {
	start := p.at.Start
	from := p.tok.start
	p.next()
	kind := p.tok.kind
	if kind != tString && kind != tWord && kind != tQuoted {
		p.expected("a variable's name")
	}
	value, set := p.script.variables[p.aliasName().Name]
	at := p.from(start)
	computed := p.script.computesVariables
	switch {
	case kind == tString, kind == tWord && !computed && (!set || isConstantText(value)):
		return p.literal(start, Parameter, p.src[from:p.toks[p.i-1].end])
	case !computed && isNameText(value):
		var x Expr
		if kind == tQuoted {
			value = `"` + value + `"`
		}
		p.embed(value, slices.Repeat([]int32{start}, len(value)+1), func(inner *parser) { x = inner.expr() })
		if ref, ok := x.(*ColumnRef); ok {
			ref.Span = at
		}
		return x
	}
	return &Dynamic{Span: at, What: "text that psql substitutes"}
}

func (s *script) setCursor(name string, q *Query) {
	if s.cursors == nil {
		s.cursors = map[string]*Query{}
	}
	s.cursors[name] = q
}
