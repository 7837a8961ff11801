package dbt

import (
	"cmp"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/frontend/dbt/reader"
	"github.com/govlint/govlint/internal/frontend/jinja"
	"github.com/govlint/govlint/internal/sql/resolver"
)

// macrosAround names the project's macros whose text holds the first function that changes a value.
func (q *Query) macrosAround(read resolver.Read) (names []string) {
	hop := read.Path
	for hop != nil && (hop.Kind != resolver.HopFunction || !strings.EqualFold(hop.Name, read.Function)) {
		hop = hop.Next
	}
	if hop == nil || q.aside || hop.Span.Start < q.start {
		return nil
	}
	text := q.variant.Text
	start := int(hop.Span.Start - q.start)
	end := int(hop.Span.End - q.start)
	for i, call := range q.variant.Calls {
		made := strings.TrimSpace(call.Text)
		if len(made) >= end-start && strings.Contains(text[max(0, end-len(made)):min(len(text), start+len(made))], made) && !q.callEscapes(i) &&
			!q.isGiven(i, text[start:end]) {
			if name := cmp.Or(call.Macro.Package, "this") + "." + call.Macro.Name; !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return names
}

// isGiven reports whether the caller of a macro wrote some SQL, so that the macro gets only what that leaves of a value.
func (q *Query) isGiven(call int, sql string) bool {
	given, known := q.given[call]
	if !known {
		args := q.variant.Calls[call].Args
		texts := textsIn(args)
		for _, block := range q.variant.Calls {
			if block.Macro == args.Caller {
				texts = append(texts, block.Text)
			}
		}
		given = squeezed(strings.Join(texts, "\x00"))
		q.given[call] = given
	}
	return strings.Contains(given, squeezed(sql))
}

func squeezed(sql string) string { return strings.ToLower(strings.Join(strings.Fields(sql), "")) }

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

// callEscapes is escapes, worked out once for each call: one macro may write a whole model from long arguments.
func (q *Query) callEscapes(i int) bool {
	found, known := q.escaping[i]
	if !known {
		found = escapes(q.variant.Calls[i].Args)
		q.escaping[i] = found
	}
	return found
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
