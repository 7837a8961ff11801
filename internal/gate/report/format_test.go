package report

import (
	"encoding/json"
	"encoding/xml"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/govlint/govlint/internal/sql/resolver"
	"github.com/govlint/govlint/parser"
)

// awkward holds what each format gives a meaning to.
const awkward = "a,b:c 100%\r\n::error::\x1b[2J\u202e `x` | <img src=x> [l](1) {0} @all ]]> 顧客"

func render(t *testing.T, name string, r *Report) string {
	t.Helper()
	format, err := FormatNamed(name)
	var out strings.Builder
	if err == nil {
		err = format.Write(&out, r, false)
	}
	if err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func reportOf(findings ...Finding) *Report {
	return &Report{Verdict: Judge(findings), Coverage: Coverage{Total: 1, Analysed: 1}, Files: []File{{Path: findings[0].Path, Findings: findings}}}
}

func awkwardReport() *Report {
	at := NewLocator(awkward+".sql", "SELECT \x1b[31m x").Locate(parser.Span{Start: 13, End: 14})
	f := Finding{
		Rule: "mask-required", Severity: Fail, Message: awkward, Label: awkward, Help: awkward, Policy: awkward, Class: awkward, Location: at,
		Ref: &resolver.Ref{Table: awkward}, Key: Key{Column: awkward}, Also: []Place{{at, awkward}},
		Lineage: []Hop{{Name: awkward}, {Name: awkward, How: awkward, Location: at}}, Source: &PolicySource{Reason: awkward, Steward: awkward, Location: at},
		Fix: &Fix{awkward, awkward, []Edit{{at, awkward}}, []Hunk{{1, []string{awkward}, []string{awkward}}}},
	}
	unchecked := f
	unchecked.Rule = "opaque-sql"
	r := reportOf(f, f, unchecked)
	r.Notes, r.Stale = []string{awkward}, []string{awkward}
	r.Files[0].Columns = []Column{{Ref: *f.Ref, Class: awkward}}
	r.Diff = &Diff{Ref: awkward, Fixed: []Finding{f}, Weakened: []Change{{Message: awkward, Path: awkward}}}
	return r
}

func TestUsersTextStaysText(t *testing.T) {
	r := awkwardReport()
	for _, name := range []string{"text", "table", "markdown", "junit"} {
		if out := render(t, name, r); strings.ContainsAny(out, "\x1b\r\u202e") || strings.Contains(out, "\n::") {
			t.Errorf("%s lets control characters through:\n%q", name, out)
		}
	}
	lines := strings.Split(strings.TrimSpace(render(t, "github", r)), "\n")
	if len(lines) != 6 || !strings.HasPrefix(lines[1], "::error file=a%2Cb%3Ac 100%25%0D%0A%3A%3Aerror") || !strings.Contains(lines[1], "::a,b:c 100%25\\r\\n") {
		t.Errorf("annotations:\n%q", lines)
	}
	for line := range strings.Lines(render(t, "markdown", r)) {
		var outside string
		for i, part := range strings.Split(line, "``") {
			if i%2 == 0 {
				outside += part
			}
		}
		if strings.Contains(outside, "img") || strings.HasPrefix(line, "|") && strings.Count(line, "|")-strings.Count(line, `\|`) != 5 {
			t.Errorf("markup escapes its code span or cell: %s", line)
		}
	}
	var back Report
	if err := json.Unmarshal([]byte(render(t, "json", r)), &back); err != nil || back.Files[0].Findings[0].Message != awkward {
		t.Errorf("JSON does not give the text back: %v", err)
	}
}

func TestSARIFMeetsGitHubsRules(t *testing.T) {
	var log sarifLog
	if err := json.Unmarshal([]byte(render(t, "sarif", awkwardReport())), &log); err != nil {
		t.Fatal(err)
	}
	run, prints := log.Runs[0], map[string]bool{}
	for _, r := range run.Tool.Driver.Rules {
		if r.Short.Text == "" || r.Full.Text == "" || r.Help.Text == "" || len(r.Short.Text) > 1024 || len(r.Full.Text) > 1024 {
			t.Errorf("rule %s lacks a text, or has too long a one", r.ID)
		}
	}
	for _, r := range run.Results {
		prints[r.Fingerprints["govlintFinding/v1"]] = true
		if _, ok := r.Fingerprints["primaryLocationLineHash"]; ok {
			t.Error("the line's hash is for the upload action to fill in")
		}
		at := r.Locations[0].Physical
		if uri, err := url.Parse(at.Artifact.URI); err != nil || uri.IsAbs() || strings.TrimPrefix(uri.Path, "./") != awkward+".sql" {
			t.Errorf("uri %s: %v", at.Artifact.URI, err)
		}
		if at.Region != (sarifRegion{1, 14, 1, 15}) || run.Tool.Driver.Rules[r.RuleIndex].ID != r.RuleID || len(r.CodeFlows[0].Threads[0].Steps) != 4 {
			t.Errorf("result: %+v", r)
		}
		if !strings.Contains(r.Message.Text, "[the policy](1)") || !strings.Contains(r.Message.Text, `\[l\](1) {{0}}`) {
			t.Errorf("message: %s", r.Message.Text)
		}
	}
	if len(prints) != 3 {
		t.Errorf("fingerprints are not unique: %v", prints)
	}
}

func TestFingerprintsSurviveMovedLines(t *testing.T) {
	issue := func(line int, use string) qualityIssue {
		var issues []qualityIssue
		out := render(t, "gitlab", reportOf(Finding{Rule: "mask-required", Severity: Warn, Location: Location{Path: "a.sql", Line: line}, Key: Key{Use: use}}))
		if err := json.Unmarshal([]byte(out), &issues); err != nil {
			t.Fatal(err)
		}
		return issues[0]
	}
	if first := issue(1, "output").Fingerprint; first != issue(9, "output").Fingerprint || first == issue(1, "filter").Fingerprint {
		t.Error("a fingerprint must follow the key, and nothing else")
	}
	if out := render(t, "gitlab", &Report{}); out != "[]\n" {
		t.Errorf("a clean report is %q", out)
	}
}

func TestJUnitTellsFailuresFromErrors(t *testing.T) {
	var doc junitSuites
	if err := xml.Unmarshal([]byte(render(t, "junit", awkwardReport())), &doc); err != nil {
		t.Fatal(err)
	}
	if cases := doc.Suite.Cases; doc.Tests != 3 || doc.Failures != 2 || doc.Errors != 1 || cases[0].Name == cases[1].Name {
		t.Errorf("%+v", doc)
	}
}

func TestBigReportsKeepFailuresWithinLimits(t *testing.T) {
	warning := Finding{Rule: "mask-required", Severity: Warn, Message: "a warning", Location: Location{Path: "a.sql"}}
	failure := Finding{Rule: "access-denied", Severity: Fail, Message: "the failure", Location: warning.Location}
	r := reportOf(append(slices.Repeat([]Finding{warning}, maxResults+5), failure)...)
	if out := render(t, "markdown", r); len(out) > 65536 || !strings.Contains(out, "the failure") || !strings.Contains(out, " more;") {
		t.Errorf("markdown has %d bytes, or lost the failure", len(out))
	}
	if out := render(t, "sarif", r); strings.Count(out, `"ruleId"`) != maxResults || !strings.Contains(out, "the failure") || !strings.Contains(out, "6 more findings") {
		t.Error("SARIF is past GitHub's limit, or lost the failure")
	}
}

func TestCaretsFollowDisplayWidth(t *testing.T) {
	long := strings.Repeat("é", 5000)
	for before, want := range map[string]string{
		"\t'顧客', ": " 1 |     '顧客', email" + " x\n   |             ^^^^^ here\n", //nolint:gocritic // the key is SQL
		long:       " 1 | ..." + long[:lead] + "email x\n   | " + strings.Repeat(" ", 3+lead/2) + "^^^^^ here\n",
	} {
		at := NewLocator("q.sql", before+"email x\r\n").Locate(parser.Span{Start: int32(len(before)), End: int32(len(before) + 5)})
		if out := render(t, "text", reportOf(Finding{Severity: Warn, Label: "here", Location: at})); !strings.Contains(out, want) {
			t.Errorf("got:\n%s\nwant:\n%s", out, want)
		}
	}
}

func TestColourOnlyAddsEscapes(t *testing.T) {
	var out strings.Builder
	if err := Formats()[0].Write(&out, awkwardReport(), true); err != nil {
		t.Fatal(err)
	}
	plain := out.String()
	for _, s := range []style{"0", bold, red, green, yellow, blue, cyan} {
		plain = strings.ReplaceAll(plain, "\x1b["+string(s)+"m", "")
	}
	if plain == out.String() || plain != render(t, "text", awkwardReport()) {
		t.Errorf("coloured:\n%q", out.String())
	}
}
