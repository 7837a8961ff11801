package report

import (
	"encoding/xml"
	"fmt"
	"strings"
)

type junitTotals struct {
	Name     string `xml:"name,attr"`
	Tests    int    `xml:"tests,attr"`
	Failures int    `xml:"failures,attr"`
	Errors   int    `xml:"errors,attr"`
}

type junitSuites struct {
	XMLName xml.Name `xml:"testsuites"`
	junitTotals
	Suite struct {
		junitTotals
		Cases []junitCase `xml:"testcase"`
	} `xml:"testsuite"`
}

type junitCase struct {
	Class   string        `xml:"classname,attr"`
	Name    string        `xml:"name,attr"`
	File    string        `xml:"file,attr"`
	Line    int           `xml:"line,attr,omitempty"`
	Failure *junitProblem `xml:"failure"`
	Error   *junitProblem `xml:"error"`
	Output  string        `xml:"system-out,omitempty"`
}

type junitProblem struct {
	Type    string `xml:"type,attr"`
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// writeJUnit writes a test case for each finding, and one that passes for each clean file.
func writeJUnit(o *output, r *Report) error {
	var doc junitSuites
	suite := &doc.Suite
	for _, file := range r.Files {
		path := safe(file.Path)
		if len(file.Findings) == 0 {
			suite.Cases = append(suite.Cases, junitCase{Class: path, Name: "govlint", File: path})
		}
		names := map[string]int{} // GitLab drops cases whose name it has seen
		for i := range file.Findings {
			f := &file.Findings[i]
			c := junitCase{Class: path, Name: safe(strings.TrimSpace(string(f.Rule) + " " + f.Key.Column)), File: path, Line: f.Line}
			names[c.Name]++
			if names[c.Name] > 1 {
				c.Name += fmt.Sprintf(" (%d)", names[c.Name])
			}
			text := strings.Join(describe(append([]string{f.where() + ": " + f.Message}, f.details()...), safe), "\n")
			problem := &junitProblem{f.Severity.word(), safe(f.Message), text}
			switch {
			case f.Severity == Note:
				c.Output = text
			case f.Rule.Unchecked():
				c.Error = problem
				suite.Errors++
			default:
				c.Failure = problem
				suite.Failures++
			}
			suite.Cases = append(suite.Cases, c)
		}
	}
	suite.Name = "govlint"
	suite.Tests = len(suite.Cases)
	doc.junitTotals = suite.junitTotals
	o.print(xml.Header)
	enc := xml.NewEncoder(o)
	enc.Indent("", "  ")
	err := enc.Encode(doc)
	o.line()
	return err
}
