package check

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/govlint/govlint/internal/gate/report"
	"github.com/govlint/govlint/internal/govern/evaluator"
	"github.com/govlint/govlint/internal/govern/policy"
	"github.com/govlint/govlint/internal/govern/rule"
	"github.com/govlint/govlint/internal/sql/resolver"
	"github.com/govlint/govlint/parser"
)

// A locator finds a span of the checked SQL in the file that its author edits.
type locator func(parser.Span) report.Location

// A sourceKey lets the findings of one rule and reason share their account of the policy.
type sourceKey struct {
	instruction *policy.Instruction
	reason      string
}

// finding words a violation. The caller sets Key.Node. Names are
// copied, since a slice of the SQL would keep its whole file in memory.
func (c *checker) finding(v *evaluator.Violation, at locator) report.Finding {
	f := c.findingWithoutPath(v, at(v.Span))
	if v.Cause != nil {
		f.Lineage = c.hops(v.Cause, at)
		f.Also = otherPlaces(v, at)
	}
	return f
}

// findingWithoutPath is finding without the value's path and its other places.
func (c *checker) findingWithoutPath(v *evaluator.Violation, at report.Location) report.Finding {
	f := report.Finding{
		Rule:     v.Rule,
		Severity: report.SeverityOf(v.Verdict),
		Message:  v.Message,
		Label:    v.Label,
		Help:     asClause(v.Help),
		Location: at,
	}
	if v.Ref.Table != "" {
		f.Ref = cloneRef(v.Ref)
		f.Key.Column = keyName(v.Ref)
	}
	if v.Function != "" {
		f.Key.Column = strings.Clone(v.Function)
	}
	if cited := v.Citation; cited != nil {
		f.Decision = cited.Decision
		f.Policy = cited.Policy.Name()
		f.Class = cited.Class
		if cited.Guess != "" {
			f.Class += " (" + cited.Guess + ")"
		}
		reason := v.Why
		if strings.Contains(v.Message, reason) {
			reason = ""
		}
		f.Source = c.policySource(cited.Instruction, reason)
	}
	if cause := v.Cause; cause != nil {
		f.Use = effective(cause).Use.String()
		f.Key.Use = keyUse(effective(cause))
		if cause.Origin != nil {
			origin := originOf(v)
			f.Unknown = unknownRelation(cause.Origin)
			f.Origin = cloneRef(origin)
			f.Key.Origin = keyName(origin)
		}
	}
	return f
}

// originOf names the governed column behind the view or the model that a violation reads.
func originOf(v *evaluator.Violation) resolver.Ref {
	origin := v.Cause.Origin.Ref()
	origin.Column = cmp.Or(v.Citation.Scope.Column, origin.Column)
	return origin
}

// effective returns the read of the governed column itself, which may lie behind a view.
func effective(cause *evaluator.Cause) *resolver.Read {
	if cause.Origin != nil {
		return &cause.Origin.Read
	}
	return cause.Read
}

func cloneRef(r resolver.Ref) *resolver.Ref {
	return &resolver.Ref{Database: strings.Clone(r.Database), Schema: strings.Clone(r.Schema), Table: strings.Clone(r.Table), Column: strings.Clone(r.Column)}
}

// keyName leaves out the schema, which differs between a laptop and CI.
func keyName(r resolver.Ref) string {
	return strings.Clone(strings.ToLower(resolver.Ref{Table: r.Table, Column: r.Column}.String()))
}

// keyUse tells a copy from a hash: turning one into the other is a new finding.
func keyUse(read *resolver.Read) string {
	if read.Use != resolver.UseOutput || read.Function == "" {
		return read.Use.String()
	}
	return read.Use.String() + ":" + read.Function
}

// otherPlaces lists the further reads in the statement that break the same row.
func otherPlaces(v *evaluator.Violation, at locator) []report.Place {
	type mention struct {
		span parser.Span
		use  string
	}
	var places []report.Place
	var seen map[mention]bool
	first := mention{v.Span, keyUse(effective(v.Cause))}
	// Causes are in order of statement, and a script may have very many.
	causes := v.Citation.Causes
	start, _ := slices.BinarySearchFunc(causes, v.Statement, func(c evaluator.Cause, i int) int { return cmp.Compare(c.Statement, i) })
	for i := start; i < len(causes) && causes[i].Statement == v.Statement; i++ {
		if causes[i].Met {
			continue
		}
		use := keyUse(effective(&causes[i]))
		for _, span := range append([]parser.Span{causes[i].Read.Span}, causes[i].Read.Also...) {
			if m := (mention{span, use}); m != first && !seen[m] {
				if seen == nil {
					seen = map[mention]bool{}
				}
				seen[m] = true
				places = append(places, report.Place{Location: at(span), Use: use})
			}
		}
	}
	slices.SortStableFunc(places, func(a, b report.Place) int { return cmp.Compare(a.Span.Start, b.Span.Start) })
	return places
}

// asClause words a sentence as the rest of a diagnostic is: with no capital and no full stop.
func asClause(sentence string) string {
	if len(sentence) < 2 || !strings.HasSuffix(sentence, ".") || sentence[0] >= utf8.RuneSelf || unicode.IsUpper(rune(sentence[1])) {
		return sentence
	}
	return strings.ToLower(sentence[:1]) + sentence[1:len(sentence)-1]
}

func (c *checker) policySource(in *policy.Instruction, reason string) *report.PolicySource {
	c.mu.Lock()
	defer c.mu.Unlock()
	bare := c.sources[sourceKey{in, ""}]
	if bare == nil {
		p := in.Policy
		bare = &report.PolicySource{Version: p.Metadata.Version, Enforcement: p.Mode(), Steward: p.Steward()}
		if c.project.Publication.BuiltIn(p) {
			bare.Enforcement = ""
			bare.StandIn = !c.project.DefaultPolicy
		} else {
			bare.Location = c.policyLine(in)
		}
		c.sources[sourceKey{in, ""}] = bare
	}
	if c.sources[sourceKey{in, reason}] == nil {
		worded := *bare
		worded.Reason = reason
		c.sources[sourceKey{in, reason}] = &worded
	}
	return c.sources[sourceKey{in, reason}]
}

// nameAtFault returns the name that text starts with. Literals stay out of baselines.
func nameAtFault(text string) string {
	const longest = 64
	text = text[:min(len(text), longest)]
	end := strings.IndexFunc(text, func(r rune) bool { return r <= ' ' || strings.ContainsRune("()',;$", r) })
	if end >= 0 {
		text = text[:end]
	}
	return strings.Clone(strings.ToLower(strings.Trim(strings.ToValidUTF8(text, ""), "\"`[]")))
}

// deniedColumns gives a finding on a whole table a key for each column, so that a baseline does not excuse one more.
func deniedColumns(v *evaluator.Violation, statements []resolver.Statement, node string) []report.Key {
	if v.Ref.Column != "" || v.Rule != rule.AccessDenied && v.Rule != rule.UseProhibited {
		return nil
	}
	var keys []report.Key
	for i := range statements[v.Statement].Reads {
		if read := &statements[v.Statement].Reads[i]; read.Use != resolver.UseUnused && strings.EqualFold(read.Table.Name, v.Ref.Table) {
			keys = append(keys, report.Key{Node: node, Column: keyName(read.Ref()), Use: read.Use.String()})
		}
	}
	return keys
}

func (c *checker) policyLine(in *policy.Instruction) report.Location {
	if known, ok := c.policyLines.Load(in); ok {
		return known.(report.Location)
	}
	at := in.Position()
	file := in.Policy.File
	line := report.NewLocator(file.Path, file.Text).LocateRest(at.Line, at.Column)
	c.policyLines.Store(in, line)
	return line
}
