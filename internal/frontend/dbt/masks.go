package dbt

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/govlint/govlint/internal/frontend/dbt/reader"
	"github.com/govlint/govlint/internal/frontend/jinja"
	"github.com/govlint/govlint/internal/sql/resolver"
	"github.com/govlint/govlint/parser"
)

// macrosAround names the project's macros whose text holds the first function that changes a value.
func (q *Query) macrosAround(read resolver.Read) []string {
	if len(q.variant.Calls) == 0 {
		return nil
	}
	hop := read.Path
	for hop != nil && (hop.Kind != resolver.HopFunction || !strings.EqualFold(hop.Name, read.Function)) {
		hop = hop.Next
	}
	if hop == nil || q.aside || hop.Span.Start < q.start {
		return nil
	}
	names, known := q.macros[hop.Span]
	if !known { // one function may have many arguments, and give many columns
		names = q.macrosHolding(int(hop.Span.Start-q.start), int(hop.Span.End-q.start))
		if q.macros == nil {
			q.macros = map[parser.Span][]string{}
		}
		q.macros[hop.Span] = names
	}
	return names
}

// A macroCall is a call with what is worked out about it, once: one macro may write a whole model from long arguments.
type macroCall struct {
	*jinja.Call
	// made is the text that it gave, without the space around it.
	made string
	// escapes and given, which is the squeezed text of its arguments, are set once studied is.
	studied, escapes bool
	given            string
}

// macrosHolding names the macros that wrote a part of the variant's text.
func (q *Query) macrosHolding(start, end int) (names []string) {
	if q.calls == nil {
		q.calls = make([]macroCall, len(q.variant.Calls))
		for i := range q.calls {
			q.calls[i] = macroCall{Call: &q.variant.Calls[i], made: strings.TrimSpace(q.variant.Calls[i].Text)}
		}
	}
	text := q.variant.Text
	part := ""
	for i := range q.calls {
		call := &q.calls[i]
		size := len(call.made)
		if size < end-start || !strings.Contains(text[max(0, end-size):min(len(text), start+size)], call.made) {
			continue
		}
		name := cmp.Or(call.Macro.Package, "this") + "." + call.Macro.Name
		if slices.Contains(names, name) {
			continue
		}
		q.study(call)
		if part == "" {
			part = squeezed(text[start:end])
		}
		// Of SQL that its caller wrote, a macro gets only what that leaves of a value.
		if !call.escapes && !strings.Contains(call.given, part) {
			names = append(names, name)
		}
	}
	return slices.Clip(names)
}

func (q *Query) study(call *macroCall) {
	if call.studied {
		return
	}
	call.studied = true
	call.escapes = escapes(call.Args)
	texts := textsIn(call.Args)
	if call.Args.Caller != nil {
		for _, block := range q.variant.Calls {
			if block.Macro == call.Args.Caller {
				texts = append(texts, block.Text)
			}
		}
	}
	call.given = squeezed(strings.Join(texts, "\x00"))
}

// squeezed returns SQL in lower case, and without spaces.
func squeezed(sql string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, sql)
}

// textsIn returns the texts among a call's arguments, at any depth.
func textsIn(args jinja.Args) (texts []string) {
	const most = 10_000 // a list can hold itself
	values := append(slices.Clone(args.Positional), args.Named)
	for i := 0; i < min(len(values), most); i++ { //nolint:intrange // the list grows on the way
		switch v := values[i].(type) {
		case *jinja.List:
			values = append(values, v.Items...)
		case *jinja.Dict:
			for key, item := range v.All() {
				values = append(values, key, item)
			}
		default:
			texts = append(texts, jinja.Str(v))
		}
	}
	return texts
}

// escapes reports whether an argument could close a bracket, a string or a line that the macro opened around it.
func escapes(args jinja.Args) bool {
	values := slices.Clone(args.Positional)
	for _, v := range args.Named.All() {
		values = append(values, v)
	}
	for _, v := range values {
		for _, text := range reader.Texts(v) {
			if !strings.ContainsAny(text, "()'\"`*") && !strings.Contains(text, "--") {
				continue
			}
			depth, last := 0, ""
			for token := range tokens(text + " ;") {
				depth += strings.Count(token[:1], "(") - strings.Count(token[:1], ")")
				if depth < 0 {
					return true
				}
				last = token
			}
			if depth != 0 || last != ";" {
				return true
			}
		}
	}
	return false
}
