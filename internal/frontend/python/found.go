package python

import (
	"cmp"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/base/lazy"
	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/frontend"
	"github.com/govlint/govlint/internal/frontend/hole"
	"github.com/govlint/govlint/internal/frontend/jinja"
	"github.com/govlint/govlint/internal/frontend/notebook"
	"github.com/govlint/govlint/internal/frontend/python/pyast"
	"github.com/govlint/govlint/internal/frontend/template"
	"github.com/govlint/govlint/internal/sql/syntax"
	"github.com/govlint/govlint/parser"
)

// A query is what one call may give a database.
type query struct {
	// texts has a string without branches for each that the call may be given.
	texts []*str
	// isPartial is set when there were too many to list.
	isPartial bool
	sure      certainty
	// dialect names the one that the call speaks, or is empty.
	dialect string
	// site is the call in the module that runs it, outside any wrapper.
	site place
	// isCell is set for a notebook's SQL cell, which may have the placeholders of a file.
	isCell bool
}

// found notes a value that a call is given, if it may be SQL.
func (e *evaluator) found(v value, sure certainty, dialect string, args arguments) {
	q := query{sure: sure, dialect: dialect, site: e.site(args.at)}
	e.gather(&q, v, args, 0)
	if len(q.texts) > 0 {
		e.root.found = append(e.root.found, q)
	}
}

func (e *evaluator) site(call place) place {
	if len(e.calls) > 0 {
		call = e.calls[0].at
	}
	if call.module != e.root.start.module { // in a method that a class of this module inherits
		return e.root.start
	}
	return call
}

func (e *evaluator) gather(q *query, v value, args arguments, depth int) {
	const deepest = 4 // a list may hold itself
	switch v := v.(type) {
	case *str:
		e.gatherText(q, v, args.at)
	case *choice:
		for _, one := range v.items {
			e.gather(q, one.value, args, depth)
		}
	case *list:
		for i := 0; i < len(v.items) && depth < deepest; i++ {
			e.gather(q, v.items[i].value, args, depth+1)
		}
	case *unknown:
		if q.sure == certain && !v.isExpression && !v.isScalar {
			q.texts = append(q.texts, holeAt(e.placeOf(v, args), false))
		}
	}
}

func (e *evaluator) gatherText(q *query, s *str, at place) {
	texts, whole := s.variants(e.guards)
	isAirflow := e.inOperator || e.root.start.module.importsAirflow || at.module.importsAirflow
	for _, text := range texts {
		e.steps += text.size / 256
		if sample := text.sample(); isAirflow && q.sure != possible && isFileName(sample) {
			if strings.Contains(sample, "{{") {
				text = newStr(e.render(text, e.airflowVariables(), at).flatten(nil, nil)...)
			}
			text = e.readFile(text, at)
		}
		if isAirflow || isFromFile(text) {
			text = e.render(text, e.airflowVariables(), at)
		}
		rendered, all := text.variants(e.guards)
		for _, one := range rendered {
			if isSQL(one.sample(), q.sure) {
				e.run.seen[one.sample()] = true
				q.texts = append(q.texts, one)
				q.isPartial = q.isPartial || !whole || !all
			}
		}
	}
}

func isFileName(text string) bool {
	return !strings.Contains(text, "\n") && (template.Frontend{}).Claims(strings.TrimSpace(text))
}

func isSQL(text string, sure certainty) bool {
	if sure != certain && !strings.ContainsAny(text, " \t\n") {
		return false
	}
	if !sqlStart().MatchString(text[:min(len(text), 4096)]) && (sure != certain || !strings.Contains(strings.ToLower(text), "select")) {
		return false
	}
	return sure == certain || sqlShape().MatchString(text) && !isProse(text)
}

// isProse reports whether a text has words of English that SQL has only in its strings and comments.
func isProse(text string) bool {
	tokens := syntax.Tokens(syntax.Dialects[parser.BigQuery], text[:min(len(text), 1024)])
	return slices.ContainsFunc(tokens, func(t syntax.Token) bool {
		return t.IsWord && slices.Contains([]string{"the", "your", "these", "those", "please", "which"}, t.Text)
	})
}

func (e *evaluator) airflowVariables() template.Variables {
	known := template.Variables{}
	if d, ok := e.params.(*dict); ok {
		for name, v := range d.values {
			known[name] = toJinja("params."+name, v, 0)
		}
	}
	return template.Variables{"params": template.Partial("params", known)}
}

func toJinja(name string, v value, depth int) jinja.Value {
	const deepest = 6
	switch v := v.(type) {
	case *str:
		if !hasGroup(v) && !template.HasJinja(v.sample()) {
			return v.sample()
		}
	case constant:
		if n, ok := integer(v); ok {
			return n
		}
		switch v {
		case none:
			return nil
		case trueValue, falseValue:
			return v == trueValue
		}
	case *list:
		if v.isExact() && len(v.items) > 0 && depth < deepest {
			l := jinja.NewList()
			for _, one := range v.values() {
				l.Items = append(l.Items, toJinja(name+"[]", one, depth+1))
			}
			return l
		}
	case *dict:
		if len(v.others) == 0 && len(v.keys) > 0 && depth < deepest {
			d := jinja.NewDict()
			for i, entry := range v.knownValues() {
				d.Set(toJinja(name, v.keys[i], deepest), toJinja(name+"[]", entry, depth+1))
			}
			return d
		}
	}
	if isScalar(v) {
		return &jinja.Unknown{Name: name, Text: hole.Value}
	}
	return &jinja.Unknown{Name: name}
}

func (e *evaluator) templateMethod(t *textTemplate, name string, args arguments) value {
	switch {
	case !t.isJinja && strings.HasSuffix(name, "substitute"):
		return substituteDollars(t.text, args)
	case t.isJinja && name == "render":
		if len(args.positional) > 0 {
			args = arguments{}.then(args)
			args.unpack(args.positional[0])
		}
		variables := template.Variables{}
		for name, v := range args.named {
			variables[name] = toJinja(name, v, 0)
		}
		return e.render(t.text, variables, args.at)
	}
	return nil
}

// render takes a string as Jinja. The result has a branch for each of the template's.
func (e *evaluator) render(s *str, variables template.Variables, at place) *str {
	texts, whole := s.variants(e.guards)
	if !slices.ContainsFunc(texts, func(text *str) bool { return template.HasJinja(text.sample()) }) {
		return s
	}
	var results []value
	for _, text := range texts {
		if !template.HasJinja(text.sample()) {
			results = append(results, text)
			continue
		}
		loader := template.NewLoader(e.run.program.project.Files, cmp.Or(text.start().module, at.module).file.Path)
		rendered := template.Render(frontend.Unit{SQL: text.sample()}, variables, loader)
		e.steps += len(rendered.Units) * text.size / 16
		if rendered.Failure != nil { // the braces may be an array's or a JSON text's
			results = append(results, text)
			continue
		}
		for _, unit := range rendered.Units {
			whole = whole && len(unit.Holes) == 0
			results = append(results, fromRendered(unit, text.pieces))
		}
	}
	if !whole {
		results = append(results, holeAt(at, false))
	}
	return toText(anyOf(results...), at)
}

// fromRendered leads the output of a template back to the pieces of its text.
func fromRendered(unit frontend.Unit, pieces []piece) *str {
	var out []piece
	for i, segment := range unit.Map {
		end := len(unit.SQL)
		if i+1 < len(unit.Map) {
			end = unit.Map[i+1].Offset
		}
		from := cut(pieces, segment.Source.Start, max(segment.Source.End, segment.Source.Start+1))
		if segment.Literal {
			out = append(out, from...)
		} else if len(from) > 0 {
			text := unit.SQL[segment.Offset:end]
			out = append(out, piece{text: text, at: from[0].at, via: from[0].via, isHole: hole.In(text)})
		}
	}
	return newStr(out...)
}

func (e *evaluator) lineMagic(x *pyast.Magic) {
	m := e.frame.scope.module
	rest := m.text[x.Rest.Start:x.Rest.End]
	if x.Name == "%run" {
		e.runNotebook(rest)
	}
	if start, dialect, ok := notebook.LineQuery(x.Name, rest); ok {
		e.sqlCell(source.Span{Start: x.Rest.Start + start, End: x.Rest.End}, dialect, true)
	}
}

var (
	cellVariable = lazy.Regexp(`\{\{[^{}]*\}\}|\{(\w+)\}|\$(\w+)`)
	tableName    = lazy.Regexp(`^\s*[\w-]+(\.[\w-]+)+\s*$`)
)

// sqlCell notes SQL that a notebook runs, with the values of the Python variables that it names.
func (e *evaluator) sqlCell(span source.Span, dialect string, isLine bool) {
	at := place{e.frame.scope.module, span}
	text := newStr(piece{text: at.module.text[span.Start:span.End], at: at, verbatim: true})
	if dialect == "bigquery" && tableName().MatchString(text.sample()) { // %%bigquery takes a table's name for all its rows
		text = selectAll(text, at)
	}
	if isLine {
		text = replace(replace(text, "\\\r\n", written(" ", at)), "\\\n", written(" ", at))
	}
	// Databricks fills in widgets, which can have any value.
	if dialect != "databricks" {
		text = replaceFields(text, cellVariable(), func(groups []string, at place) *str {
			name := cmp.Or(groups[1], groups[2], strings.Trim(groups[0], "{} "))
			if v := e.find(name); v != nil {
				return toText(v, at)
			}
			return written(groups[0], at)
		})
	}
	q := query{sure: certain, dialect: dialect, site: at, isCell: true}
	texts, whole := e.render(text, nil, at).variants(e.guards)
	q.texts = texts
	q.isPartial = !whole
	if len(texts) > 0 {
		e.root.found = append(e.root.found, q)
	}
}
