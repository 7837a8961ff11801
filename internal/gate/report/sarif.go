package report

import (
	"net/url"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/govlint/govlint/internal/base/prose"
	"github.com/govlint/govlint/internal/base/version"
	"github.com/govlint/govlint/internal/govern/rule"
)

// GitHub keeps no more results than this from a run, nor related locations and flow steps from a result.
const (
	maxResults = 5000
	maxRelated = 99
	maxSteps   = 1000
)

// fingerprintKey is not primaryLocationLineHash. GitHub's upload action works that one out, and warns of any other value.
const fingerprintKey = "govlintFinding/v1"

type sarifLog struct {
	Schema  string     `json:"$schema"`
	Version string     `json:"version"`
	Runs    []sarifRun `json:"runs"`
}

type sarifRun struct {
	Tool struct {
		Driver sarifDriver `json:"driver"`
	} `json:"tool"`
	Invocations []sarifInvocation `json:"invocations"`
	ColumnKind  string            `json:"columnKind"`
	Results     []sarifResult     `json:"results"`
}

type sarifDriver struct {
	Name    string      `json:"name"`
	Version string      `json:"version"`
	Rules   []sarifRule `json:"rules"`
}

type sarifRule struct {
	ID      string    `json:"id"`
	Short   sarifText `json:"shortDescription"`
	Full    sarifText `json:"fullDescription"`
	Help    sarifText `json:"help"`
	Default struct {
		Level string `json:"level"`
	} `json:"defaultConfiguration"`
}

type sarifText struct {
	Text string `json:"text"`
}

type sarifInvocation struct {
	Successful    bool                `json:"executionSuccessful"`
	Notifications []sarifNotification `json:"toolExecutionNotifications,omitempty"`
}

type sarifNotification struct {
	Level   string    `json:"level"`
	Message sarifText `json:"message"`
}

type sarifResult struct {
	RuleID       string            `json:"ruleId"`
	RuleIndex    int               `json:"ruleIndex"`
	Level        string            `json:"level"`
	Message      sarifText         `json:"message"`
	Locations    []sarifLocation   `json:"locations"`
	Related      []sarifLocation   `json:"relatedLocations,omitempty"`
	CodeFlows    []sarifCodeFlow   `json:"codeFlows,omitempty"`
	Fixes        []sarifFix        `json:"fixes,omitempty"`
	Fingerprints map[string]string `json:"partialFingerprints"`
}

type sarifLocation struct {
	ID       int `json:"id,omitempty"`
	Physical struct {
		Artifact sarifArtifact `json:"artifactLocation"`
		Region   sarifRegion   `json:"region"`
	} `json:"physicalLocation"`
	Message sarifText `json:"message,omitzero"`
}

type sarifArtifact struct {
	URI string `json:"uri"`
}

type sarifFix struct {
	Description sarifText     `json:"description"`
	Changes     []sarifChange `json:"artifactChanges"`
}

type sarifChange struct {
	Artifact     sarifArtifact      `json:"artifactLocation"`
	Replacements []sarifReplacement `json:"replacements"`
}

type sarifReplacement struct {
	Deleted  sarifRegion `json:"deletedRegion"`
	Inserted sarifText   `json:"insertedContent"`
}

type sarifRegion struct {
	StartLine   int `json:"startLine"`
	StartColumn int `json:"startColumn"`
	EndLine     int `json:"endLine"`
	EndColumn   int `json:"endColumn"`
}

type sarifCodeFlow struct {
	Threads []sarifThread `json:"threadFlows"`
}

type sarifThread struct {
	Steps []sarifStep `json:"locations"`
}

type sarifStep struct {
	Location sarifLocation `json:"location"`
}

func writeSARIF(o *output, r *Report) error {
	run := sarifRun{ColumnKind: "unicodeCodePoints", Results: []sarifResult{}}
	run.Tool.Driver = sarifDriver{Name: "govlint", Version: version.String()}
	for _, each := range rule.All() {
		entry := sarifRule{ID: string(each.ID), Short: sarifText{each.Summary}, Full: sarifText{each.Why}, Help: sarifText{each.Fix}}
		entry.Default.Level = Severity(each.Severity).word()
		run.Tool.Driver.Rules = append(run.Tool.Driver.Rules, entry)
	}
	findings, omitted := r.gravest(maxResults)
	prints, names := fingerprints{}, rule.Names()
	for _, f := range findings {
		run.Results = append(run.Results, sarifResultOf(f, slices.Index(names, string(f.Rule)), prints.of(f)))
	}
	notes := slices.Clone(r.Notes)
	if omitted > 0 {
		notes = append(notes, prose.Count(omitted, "more finding")+" left out, since GitHub keeps only "+strconv.Itoa(maxResults))
	}
	run.Invocations = []sarifInvocation{{true, describe(notes, func(note string) sarifNotification {
		return sarifNotification{"note", sarifText{sarifPlain(note)}}
	})}}
	return o.json().Encode(sarifLog{"https://json.schemastore.org/sarif-2.1.0.json", "2.1.0", []sarifRun{run}})
}

func sarifResultOf(f *Finding, ruleIndex int, fingerprint string) sarifResult {
	result := sarifResult{
		RuleID: string(f.Rule), RuleIndex: ruleIndex, Level: f.Severity.word(),
		Locations:    []sarifLocation{sarifAt(f.anchor(), "")},
		Fingerprints: map[string]string{fingerprintKey: fingerprint},
	}
	lines := describe(append([]string{f.headline()}, f.details()...), sarifPlain)
	// GitHub shows a related location only when the message links to it.
	var links []string
	relate := func(at Location, text string) {
		related := sarifAt(at, text)
		related.ID = len(result.Related) + 1
		result.Related = append(result.Related, related)
		links = append(links, "["+text+"]("+strconv.Itoa(related.ID)+")")
	}
	if f.Source != nil && f.Source.Line > 0 {
		relate(f.Source.Location, "the policy")
	}
	if f.ChangedAt != nil {
		relate(f.Location, "where the value arrives")
	}
	for _, place := range f.Also[:min(len(f.Also), maxRelated-len(links))] {
		relate(place.Location, "line "+strconv.Itoa(place.Line))
	}
	if len(links) > 0 {
		lines = append(lines, "See "+strings.Join(links, ", ")+".")
	}
	result.Message.Text = strings.Join(lines, "\n")
	if origin := f.origin(); origin != "" {
		result.CodeFlows = []sarifCodeFlow{{[]sarifThread{{sarifSteps(f, origin)}}}}
	}
	if f.Fix != nil {
		result.Fixes = []sarifFix{sarifFixOf(f.Fix)}
	}
	return result
}

func sarifFixOf(fix *Fix) sarifFix {
	var change sarifChange
	for _, e := range fix.Edits {
		at := sarifAt(e.Location, "").Physical
		change.Artifact = at.Artifact
		change.Replacements = append(change.Replacements, sarifReplacement{at.Region, sarifText{e.Text}})
	}
	text := fix.Summary
	if fix.Caution != "" {
		text += " (take care: " + fix.Caution + ")"
	}
	return sarifFix{sarifText{sarifPlain(text)}, []sarifChange{change}}
}

// sarifSteps gives a step that has no file, such as a view of the catalog, the place of the one after it.
func sarifSteps(f *Finding, origin string) []sarifStep {
	hops := slices.Concat([]Hop{{Name: origin}}, f.Lineage[max(0, len(f.Lineage)+2-maxSteps):], []Hop{{Name: f.Message, Location: f.Location}})
	steps := make([]sarifStep, len(hops))
	at := f.Location
	for i, hop := range slices.Backward(hops) {
		if hop.Path != "" {
			at = hop.Location
		}
		steps[i].Location = sarifAt(at, strings.TrimSuffix(hop.Name+": "+hop.How, ": "))
	}
	return steps
}

func sarifAt(at Location, text string) sarifLocation {
	l := sarifLocation{Message: sarifText{sarifPlain(text)}}
	uri := url.URL{Path: at.Path}
	if filepath.IsAbs(at.Path) {
		uri = url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(at.Path, "/")}
	}
	l.Physical.Artifact.URI = uri.String()
	l.Physical.Region = sarifRegion{max(1, at.Line), max(1, at.Column), max(1, at.EndLine), max(1, at.EndColumn)}
	return l
}

// In a SARIF message, brackets make links and braces take arguments.
var sarifEscaper = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`, "{", "{{", "}", "}}")

func sarifPlain(text string) string { return sarifEscaper.Replace(safe(text)) }
