package template

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/frontend"
	"github.com/govlint/govlint/internal/frontend/hole"
	"github.com/govlint/govlint/internal/frontend/jinja"
	"github.com/govlint/govlint/internal/govern/rule"
)

// Rendered is what a template gives.
type Rendered struct {
	// Units has one entry for each different text. What is not known is marked for hole.Fill.
	Units []frontend.Unit
	// Comments are the spans of the template's own comments.
	Comments []source.Span
	// Failure is set when the template is not valid.
	Failure *Failure
}

// A Failure says why a template could not be rendered, and where in its file.
type Failure struct {
	Message string
	At      source.Span
}

// Fault places the failure in its file.
func (f *Failure) Fault(file *source.File) frontend.Fault {
	return frontend.Fault{
		Rule:    rule.UnparsedSQL,
		Message: "this template cannot be rendered: " + f.Message,
		Help:    "correct the Jinja, or check the SQL that it renders",
		At:      file.Range(f.At.Start, f.At.End),
	}
}

// Render takes the SQL of a unit as Jinja, and renders each of its branches. The loader may be nil.
func Render(unit frontend.Unit, variables Variables, loader *Loader) Rendered {
	t, err := jinja.Parse(unit.SQL)
	if err != nil {
		if marked, ok := markTags(unit); ok {
			return Rendered{Units: []frontend.Unit{marked}}
		}
		return Rendered{Failure: failure(unit, err)}
	}
	r := renderer{unit: unit, template: t, variables: variables, environment: &jinja.Environment{Filter: filter}}
	if loader != nil {
		r.environment.Load = loader.load
	}
	rendered := r.renderAll()
	if strings.Contains(unit.SQL, "endraw") {
		rendered.Units = renderAgain(rendered.Units)
	}
	rendered.Comments = comments(unit)
	return rendered
}

// renderAgain renders the output of a template that writes templates.
func renderAgain(units []frontend.Unit) []frontend.Unit {
	var all []frontend.Unit
	for _, unit := range units {
		if len(all) > jinja.MaxPaths || strings.Contains(unit.SQL, "endraw") || !tagsIn(unit).inCode {
			all = append(all, unit)
			continue
		}
		again := Render(unit, Variables{}, nil)
		if again.Failure != nil {
			again.Units = []frontend.Unit{unit}
		}
		all = append(all, again.Units...)
	}
	return all
}

type renderer struct {
	unit        frontend.Unit
	template    *jinja.Template
	variables   Variables
	environment *jinja.Environment
}

func (r *renderer) renderAll() Rendered {
	var rendered Rendered
	var raised error
	seen := map[string]bool{}
	optional := r.optionalTests()
	explorer := jinja.Explorer{Environment: r.environment, Minor: func(test string) bool { return optional[test] }}
	for path := range explorer.Paths() {
		out, err := r.template.Render(r.variables.lookUp, path)
		e, failed := errors.AsType[*jinja.Error](err)
		switch {
		case failed && e.Raised:
			raised = err // no SQL is run on this path
		case failed && (e.Unordered || len(path.Choices) > 0): // a real run may never come here
			rendered.Units = append(rendered.Units, r.unknown(e.Span, "this template was not rendered whole: "+e.Error()))
			return rendered
		case failed:
			rendered.Failure = failure(r.unit, err)
			return rendered
		case !seen[out.Text]:
			seen[out.Text] = true
			rendered.Units = append(rendered.Units, r.unitOf(out, path))
		}
	}
	switch {
	case explorer.Truncated:
		message := fmt.Sprintf("this template has more than %d ways through tests that only a real run can decide", jinja.MaxPaths)
		rendered.Units = append(rendered.Units, r.unknown(source.Span{}, message))
	case len(rendered.Units) == 0:
		rendered.Failure = failure(r.unit, raised)
	}
	return rendered
}

// unknown stands for the SQL that was not rendered.
func (r *renderer) unknown(at source.Span, message string) frontend.Unit {
	return hole.Whole(r.unit.Dialect, r.unit.Map.Source(at), message, "simplify the template, or check the SQL that it renders")
}

// optionalTests finds the tests that only add text or leave it out, as one around an optional filter does.
// When there are many, each is taken both ways, but not together with every other.
func (r *renderer) optionalTests() map[string]bool {
	optional := map[string]bool{}
	var first []string
	explorer := jinja.Explorer{Environment: r.environment, Minor: func(string) bool { return true }}
	for path := range explorer.Paths() {
		out, err := r.template.Render(r.variables.lookUp, path)
		if err != nil || first == nil && len(path.Choices) <= jinja.MaxCombined {
			break
		}
		words := strings.Fields(out.Text)
		if first == nil {
			first = append([]string{}, words...)
		}
		unlikely := slices.DeleteFunc(slices.Clone(path.Choices), func(c jinja.Choice) bool { return !c.Unlikely })
		if len(unlikely) == 1 {
			optional[unlikely[0].Test] = isPartOf(words, first) || isPartOf(first, words)
		}
	}
	return optional
}

// isPartOf reports whether a list of words is another with some left out, commas aside.
func isPartOf(words, whole []string) bool {
	for _, word := range whole {
		if len(words) > 0 && strings.Trim(words[0], ",") == strings.Trim(word, ",") {
			words = words[1:]
		}
	}
	return len(words) == 0
}

// unitOf leads a render's output back through the template's own map.
func (r *renderer) unitOf(out *jinja.Output, path *jinja.Path) frontend.Unit {
	var text source.Builder
	for i, segment := range out.Map {
		end := len(out.Text)
		if i+1 < len(out.Map) {
			end = out.Map[i+1].Offset
		}
		piece := out.Text[segment.Offset:end]
		if segment.Literal && piece == r.unit.SQL[segment.Source.Start:segment.Source.End] {
			text.Append(r.unit.SQL, r.unit.Map, segment.Source)
		} else {
			text.Write(piece, r.unit.Map.Source(segment.Source))
		}
	}
	unit := r.unit
	unit.SQL = text.String()
	unit.Map = text.Map()
	unit.When = describe(path.Choices)
	return unit
}

// describe puts a path in words. Of a long one it gives only the tests that went the less likely way.
func describe(choices []jinja.Choice) string {
	const most = 3
	var parts []string
	for _, c := range choices {
		switch {
		case len(choices) > most && !c.Unlikely, hole.In(c.Test):
		case c.Holds:
			parts = append(parts, c.Test)
		default:
			parts = append(parts, "not "+c.Test)
		}
	}
	return strings.Join(parts, " and ")
}

func failure(unit frontend.Unit, err error) *Failure {
	f := &Failure{Message: err.Error()}
	if e, ok := errors.AsType[*jinja.Error](err); ok {
		f.At = unit.Map.Source(e.Span)
	}
	return f
}

// comments returns the spans of Jinja's comments, in the file.
func comments(unit frontend.Unit) []source.Span {
	var spans []source.Span
	for at := jinja.NextTag(unit.SQL, 0); at < len(unit.SQL); at = jinja.NextTag(unit.SQL, at+2) {
		if unit.SQL[at+1] != '#' {
			continue
		}
		size := strings.Index(unit.SQL[at+2:], "#}")
		if size < 0 {
			break
		}
		spans = append(spans, unit.Map.Source(source.Span{Start: at, End: at + size + len("{##}")}))
		at += size + len("#}")
	}
	return spans
}

// markTags takes each {{ tag }} of another template language, such as Go's or Redash's, as a hole.
func markTags(unit frontend.Unit) (frontend.Unit, bool) {
	var edits []edit
	for at := jinja.NextTag(unit.SQL, 0); at < len(unit.SQL); {
		line, _, _ := strings.Cut(unit.SQL[at:min(len(unit.SQL), at+longestPlaceholder)], "\n")
		inside, _, closed := strings.Cut(line[2:], "}}")
		if line[1] != '{' || !closed || strings.ContainsAny(inside, "{},'") {
			return unit, false
		}
		end := at + len(inside) + len("{{}}")
		edits = append(edits, edit{source.Span{Start: at, End: end}, hole.Unknown})
		at = jinja.NextTag(unit.SQL, end)
	}
	return apply(unit, edits), true
}
