package check

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/gate/baseline"
	"github.com/govlint/govlint/internal/gate/report"
	"github.com/govlint/govlint/internal/govern/evaluator"
	"github.com/govlint/govlint/internal/govern/rule"
	"github.com/govlint/govlint/internal/sql/syntax"
	"github.com/govlint/govlint/parser"
)

const commentUsage = "write `-- govlint: ignore RULE -- reason` or `-- govlint: purpose=KEY`"

// comments is what a file's "govlint:" comments say.
type comments struct {
	purpose string
	waivers []report.Waiver
	// pending are the waivers that do not know yet what they cover, since that depends on the statements.
	pending  []pendingWaiver
	mistakes []report.Finding
}

// A pendingWaiver is an index in waivers, and the comment that it comes from.
type pendingWaiver struct {
	index int
	// script is the index of the script whose SQL holds the comment, or else inHost.
	script int
	// span is the comment's, in that SQL or else in the file.
	span parser.Span
}

// inHost stands for a comment of the language around the SQL.
const inHost = -1

// readComments finds comments with the dialect's own lexer, so that a string cannot pose as one.
func (c *checker) readComments(doc *document) comments {
	var all comments
	if c.opts.Untrusted || !mayHoldDirective(doc.text) {
		return all
	}
	seen := map[parser.Span]bool{} // the branches of a template share their comments
	for i, s := range doc.scripts {
		for _, found := range syntax.Comments(syntax.Dialects[s.Dialect], s.SQL) {
			span := parser.Span(found)
			if inFile := s.fileSpan(span); !seen[inFile] {
				seen[inFile] = true
				c.readComment(&all, s.sql.Text(span), doc.at, inFile, pendingWaiver{script: i, span: span})
			}
		}
	}
	for _, found := range doc.Comments {
		span := sqlSpan(found)
		c.readComment(&all, doc.at.Text(span), doc.at, span, pendingWaiver{script: inHost, span: span})
	}
	return all
}

// readComment obeys a comment that lies at a span of the file, if it is a directive.
func (c *checker) readComment(all *comments, text string, at *report.Locator, span parser.Span, pending pendingWaiver) {
	order, ok := directive(text)
	if !ok {
		return
	}
	before := len(all.waivers)
	c.applyDirective(all, strings.Clone(order), at.Locate(span))
	for i := before; i < len(all.waivers); i++ {
		pending.index = i
		all.pending = append(all.pending, pending)
	}
}

func mayHoldDirective(text string) bool {
	return strings.Contains(text, "vlint") || strings.Contains(text, "vLint") || strings.Contains(text, "VLINT")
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

func (c *checker) applyDirective(all *comments, order string, where report.Location) {
	word := order
	rest := ""
	if i := strings.IndexAny(order, " \t\r\n=:"); i >= 0 {
		word = order[:i]
		rest = strings.TrimLeft(order[i:], " \t\r\n=:")
	}
	severity := report.Warn
	help := commentUsage
	var err error
	switch strings.ToLower(word) {
	case "ignore":
		err = all.addWaivers(rest, where, c.opts.Context.Now)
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
func (all *comments) addWaivers(text string, where report.Location, now time.Time) (err error) {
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
	for _, id := range rules {
		w.Rule = id
		all.waivers = append(all.waivers, w)
	}
	return nil
}

// modelComments reads the comments in the file of a model.
func (c *checker) modelComments(file *report.File) comments {
	var all comments
	m := c.modelsByID()[file.Node]
	if c.build() == nil || m != nil && m.Verbatim && !mayHoldDirective(m.At.File.Text) {
		return all
	}
	if isInput(file.Path) || !c.ws.Has(file.Path) {
		return all
	}
	text, _ := c.ws.Read(file.Path) // a file that cannot be read has a finding already
	if !mayHoldDirective(text) {
		return all
	}
	at := report.NewLocator(file.Path, text)
	for _, found := range c.build().Comments(&source.File{Path: file.Path, Text: text}) {
		span := sqlSpan(found)
		c.readComment(&all, at.Text(span), at, span, pendingWaiver{script: inHost, span: span})
	}
	all.coverModel(at, len(text))
	return all
}
