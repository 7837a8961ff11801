package check

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/govlint/govlint/internal/gate/baseline"
	"github.com/govlint/govlint/internal/gate/report"
	"github.com/govlint/govlint/internal/govern/evaluator"
	"github.com/govlint/govlint/internal/govern/rule"
	"github.com/govlint/govlint/internal/project/locate"
	"github.com/govlint/govlint/internal/sql/resolver"
	"github.com/govlint/govlint/internal/sql/syntax"
	"github.com/govlint/govlint/parser"
)

const commentUsage = "write `-- govlint: ignore RULE -- reason` or `-- govlint: purpose=KEY`"

// comments is what a file's "govlint:" comments say.
type comments struct {
	purpose string
	// waivers that stand alone on a line have no Covers until the statements are known.
	waivers  []report.Waiver
	mistakes []report.Finding
}

// readComments finds comments with the dialect's own lexer, so that a string cannot pose as one.
func (c *checker) readComments(text string, at *report.Locator, jinja bool) comments {
	var all comments
	if !mayHoldDirective(text) {
		return all
	}
	var spans []parser.Span
	for _, span := range syntax.Comments(syntax.Dialects[c.project.Dialect], text) {
		spans = append(spans, parser.Span(span))
	}
	if jinja {
		spans = append(spans, jinjaComments(text)...)
	}
	for _, span := range spans {
		if order, ok := directive(at.Text(span)); ok {
			c.obey(&all, strings.Clone(order), at.Locate(span), at)
		}
	}
	return all
}

func mayHoldDirective(text string) bool {
	return strings.Contains(text, "ovlint") || strings.Contains(text, "ovLint") || strings.Contains(text, "OVLINT")
}

func jinjaComments(text string) []parser.Span {
	var spans []parser.Span
	for end := 0; ; {
		open := strings.Index(text[end:], "{#")
		if open < 0 {
			return spans
		}
		size := strings.Index(text[end+open:], "#}")
		if size < 0 {
			return spans
		}
		spans = append(spans, parser.Span{Start: int32(end + open), End: int32(end + open + size + len("#}"))})
		end += open + size + len("#}")
	}
}

// directive returns what follows "govlint:" at the start of a comment.
func directive(comment string) (string, bool) {
	comment = strings.TrimSpace(comment)
	for _, end := range []string{"*/", "-#}", "#}"} {
		comment = strings.TrimSuffix(comment, end)
	}
	name, order, ok := strings.Cut(strings.TrimLeft(comment, "-/*#{ \t\r\n"), ":")
	return strings.TrimSpace(order), ok && strings.EqualFold(strings.TrimSpace(name), "govlint")
}

func (c *checker) obey(all *comments, order string, where report.Location, at *report.Locator) {
	word, rest := order, ""
	if i := strings.IndexAny(order, " \t\r\n=:"); i >= 0 {
		word = order[:i]
		rest = strings.TrimLeft(order[i:], " \t\r\n=:")
	}
	severity, help := report.Warn, commentUsage
	var err error
	switch strings.ToLower(word) {
	case "ignore":
		err = all.addWaivers(rest, where, at, c.opts.Context.Now)
	case "purpose":
		// Going on without it would switch the rules on use off.
		severity = report.Fail
		err = c.declare(all, rest)
	case "role":
		err = errors.New("a file cannot choose its own role")
		help = "give the role with --role, or under contexts in govlint.yaml"
	default:
		err = fmt.Errorf("a govlint comment cannot say %.40q", word)
	}
	if err != nil {
		all.mistakes = append(all.mistakes, report.Finding{
			Rule: rule.InvalidComment, Severity: severity, Message: err.Error(), Label: "has no effect", Help: help, Location: where,
			Key: report.Key{Column: nameAtFault(word)},
		})
	}
}

func (c *checker) declare(all *comments, text string) error {
	purpose, _, _ := strings.Cut(text, "--")
	purpose = strings.Trim(purpose, " \t\r\n\"'")
	switch {
	case purpose == "":
		return errors.New("the purpose is missing")
	case all.purpose != "" && all.purpose != purpose:
		return fmt.Errorf("a file has one purpose, and this one's is already %s", all.purpose)
	}
	if err := c.project.Publication.Validate(evaluator.Context{Purpose: purpose, Now: c.opts.Context.Now}); err != nil {
		return err
	}
	all.purpose = purpose
	return nil
}

// addWaivers reads "RULE[, RULE] [until=DATE] [owner=NAME] -- reason".
func (all *comments) addWaivers(text string, where report.Location, at *report.Locator, now time.Time) (err error) {
	head, reason, _ := strings.Cut(strings.Replace(text, "\u2014", "--", 1), "--")
	w := report.Waiver{Reason: strings.Join(strings.Fields(reason), " "), Location: where}
	var rules []rule.ID
	for word := range strings.FieldsSeq(strings.ReplaceAll(head, ",", " ")) {
		switch key, value, _ := strings.Cut(word, "="); strings.ToLower(key) {
		case "until":
			w.Until, err = baseline.ParseDay(value)
		case "owner":
			w.Owner = value
		default:
			var known rule.Rule
			known, err = rule.Named(word)
			if err != nil && len(rules) > 0 && w.Reason == "" {
				err = errors.New("the reason must come after --")
			}
			rules = append(rules, known.ID)
		}
		if err != nil {
			return err
		}
	}
	switch {
	case len(rules) == 0:
		return errors.New("a suppression must name its rule")
	case w.Reason == "":
		return errors.New("a suppression needs its reason")
	case report.Expired(w.Until, now):
		return fmt.Errorf("this suppression ran out on %s", w.Until.Format(time.DateOnly))
	}
	own := lineSpan(at, where.Line, where.EndLine)
	if strings.TrimSpace(at.Text(parser.Span{Start: own.Start, End: where.Span.Start})+at.Text(parser.Span{Start: where.Span.End, End: own.End})) != "" {
		w.Covers = own
	}
	for _, w.Rule = range rules {
		all.waivers = append(all.waivers, w)
	}
	return nil
}

func lineSpan(at *report.Locator, first, last int) parser.Span {
	lines := at.Lines()
	return parser.Span{Start: int32(lines.Start(first)), End: int32(lines.Start(last) + len(lines.Line(last)))}
}

// nextLine returns the first line after a comment that is neither blank nor another comment.
func nextLine(at *report.Locator, comment report.Location) parser.Span {
	for n := comment.EndLine + 1; n <= at.Lines().Count(); n++ {
		if line := strings.TrimSpace(at.Lines().Line(n)); line != "" && !strings.HasPrefix(line, "--") {
			return lineSpan(at, n, n)
		}
	}
	return comment.Span
}

// coverStatements gives each comment that stands alone the next statement or, inside a statement, the next line.
func (all *comments) coverStatements(statements []resolver.Statement, at *report.Locator) {
	for i := range all.waivers {
		w := &all.waivers[i]
		if w.Covers != (parser.Span{}) {
			continue
		}
		next, _ := slices.BinarySearchFunc(statements, w.Span.Start, func(s resolver.Statement, offset int32) int { return cmp.Compare(s.Span.End, offset) })
		switch {
		case next == len(statements):
			w.Covers = w.Span
		case statements[next].Span.Start < w.Span.Start:
			w.Covers = nextLine(at, w.Location)
		default:
			w.Covers = statements[next].Span
		}
	}
}

// modelComments reads the comments of a dbt model. One that stands alone
// covers the rest of the model or, if it is indented, the next line.
func (c *checker) modelComments(model *report.File) (comments, error) {
	if c.uncommented[model.Path] || !locate.IsSQL(model.Path) || !c.ws.Has(model.Path) {
		return comments{}, nil
	}
	text, err := c.ws.Read(model.Path)
	if err != nil {
		return comments{}, err
	}
	at := report.NewLocator(model.Path, text)
	all := c.readComments(text, at, true)
	for i := range all.waivers {
		switch w := &all.waivers[i]; {
		case w.Covers != parser.Span{}:
		case w.Location.Column == 1:
			w.Covers = parser.Span{Start: w.Span.Start, End: int32(len(text))}
		default:
			w.Covers = nextLine(at, w.Location)
		}
	}
	return all, nil
}
