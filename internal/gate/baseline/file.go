// Package baseline reads and writes the file of findings that a project has accepted for now.
//
// The file is sorted and has one entry a line, so that it merges as code does:
//
//	NODE RULE COLUMN ORIGIN USE [in=STATEMENT] [seen=DIGEST,...] [until=DATE] [owner=NAME] [reason=TEXT]
//
// Format 1 has no in or seen. Such an entry covers every use with its five fields.
package baseline

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/gate/report"
	"github.com/govlint/govlint/internal/govern/rule"
)

const (
	// Name is the file's name in a project.
	Name = "govlint.baseline"
	// MaxSize is the largest file that is read, in bytes.
	MaxSize = 64 << 20

	versionPrefix = "# govlint baseline, format "
	header        = versionPrefix + "2\n# node rule column origin use [in=STATEMENT] [seen=DIGEST,...] [until=DATE] [owner=NAME] [reason=TEXT]\n"
	format1Header = versionPrefix + "1\n# node rule column origin use [until=DATE] [owner=NAME] [reason=TEXT]\n"
)

// An ID is what an entry silences.
type ID struct {
	Rule rule.ID
	report.Key
}

// An Entry accepts some uses of one kind. With a Reason it is a waiver.
type Entry struct {
	ID
	// In says what the statements do with the data. Seen has the digest of its statement for each use.
	// An entry with none covers any number of uses, in any statement.
	In            string
	Seen          []string
	Reason, Owner string
	// Until is the last day on which the entry holds, or zero.
	Until time.Time
	// Comments are the comment lines above the entry, which move with it.
	Comments []string
}

// Parse reads a baseline. The path is for messages.
func Parse(path, text string) ([]Entry, error) {
	var entries []Entry
	var comments []string
	lines := source.NewLines(text)
	for number := 1; number <= lines.Count(); number++ {
		var err error
		switch line := strings.TrimSpace(lines.Line(number)); {
		case line == "" || strings.Contains("\n"+header+format1Header, "\n"+line+"\n"): //nolint:gocritic // it looks for the line in the header
		case isConflictMarker(line):
			err = errors.New("this is a merge conflict marker; keep the lines of both sides, delete the markers, then run govlint baseline --prune")
		case strings.HasPrefix(line, versionPrefix):
			err = fmt.Errorf("format %.20s is not known to this govlint; upgrade it", strings.TrimPrefix(line, versionPrefix))
		case line[0] == '#':
			comments = append(comments, line)
		default:
			var entry Entry
			entry, err = parseEntry(line)
			entry.Comments = comments
			comments = nil
			entries = append(entries, entry)
		}
		if err != nil {
			return nil, source.Errorf(source.Position{Path: path, Line: number}, "%v", err)
		}
	}
	if last := len(entries) - 1; last >= 0 {
		entries[last].Comments = append(entries[last].Comments, comments...)
	}
	return entries, nil
}

func isConflictMarker(line string) bool {
	return slices.ContainsFunc([]string{"<<<<<<<", "=======", ">>>>>>>", "|||||||"}, func(m string) bool { return strings.HasPrefix(line, m) })
}

func parseEntry(line string) (e Entry, err error) {
	for _, field := range []*string{&e.Node, (*string)(&e.Rule), &e.Column, &e.Origin, &e.Use} {
		if line == "" {
			return e, errors.New("an entry has five fields: node, rule, column, origin and use, with - for none")
		}
		*field, line, err = nextField(line)
		if err != nil {
			return e, err
		}
	}
	known, err := rule.Named(string(e.Rule))
	e.Rule = known.ID
	e.Column = strings.ToLower(e.Column)
	e.Origin = strings.ToLower(e.Origin)
	e.Use = strings.ToLower(e.Use)
	for err == nil && line != "" {
		key, rest, _ := strings.Cut(line, "=")
		var value string
		value, line, err = nextField(rest)
		if err != nil {
			break
		}
		switch strings.ToLower(key) {
		case "in":
			e.In = strings.ToLower(value)
		case "seen":
			e.Seen = strings.FieldsFunc(strings.ToLower(value), func(r rune) bool { return r == ',' })
			if len(e.Seen) == 0 || strings.Trim(strings.Join(e.Seen, ""), "0123456789abcdef") != "" {
				err = errors.New("seen= lists the digests that govlint baseline writes; run it again")
			}
		case "reason":
			e.Reason = value
		case "owner":
			e.Owner = value
		case "until":
			e.Until, err = ParseDay(value)
		default:
			err = fmt.Errorf("unexpected %.40q; after the five fields come only in=, seen=, until=, owner= and reason=, with quotes around spaces", key)
		}
	}
	return e, err
}

// ParseDay reads an expiry. Only year-first dates are taken, since others are ambiguous.
func ParseDay(text string) (time.Time, error) {
	day, err := time.Parse("2006-1-2", strings.NewReplacer("/", "-", ".", "-").Replace(text))
	if err != nil || day.Year() < 1970 {
		return time.Time{}, fmt.Errorf("%.40q is not a date; write it as 2027-01-31", text)
	}
	return day, nil
}

func nextField(line string) (field, rest string, err error) {
	if strings.HasPrefix(line, `"`) {
		quoted, err := strconv.QuotedPrefix(line)
		if err != nil {
			return "", "", errors.New(`a quote is not closed, or a backslash is not doubled`)
		}
		field, err = strconv.Unquote(quoted)
		return field, strings.TrimSpace(line[len(quoted):]), err
	}
	field = line
	if end := strings.IndexFunc(line, unicode.IsSpace); end >= 0 {
		field = line[:end]
		rest = strings.TrimSpace(line[end:])
	}
	if field == "-" {
		field = ""
	}
	return field, rest, nil
}

func quote(field string) string {
	odd := func(r rune) bool { return r == '"' || r == ' ' || r == utf8.RuneError || !unicode.IsPrint(r) }
	switch {
	case field == "":
		return "-"
	case field == "-" || isConflictMarker(field) || strings.ContainsFunc(field, odd):
		return strconv.Quote(field)
	}
	return field
}

// String returns the five fields.
func (id ID) String() string {
	node := quote(id.Node)
	if node[0] == '#' {
		node = strconv.Quote(id.Node)
	}
	return strings.Join([]string{node, string(id.Rule), quote(id.Column), quote(id.Origin), quote(id.Use)}, " ")
}

// String returns the entry's line.
func (e Entry) String() string {
	line := e.ID.String()
	if e.In != "" {
		line += " in=" + quote(e.In)
	}
	if len(e.Seen) > 0 {
		line += " seen=" + strings.Join(e.Seen, ",")
	}
	if !e.Until.IsZero() {
		line += " until=" + e.Until.Format(time.DateOnly)
	}
	if e.Owner != "" {
		line += " owner=" + quote(e.Owner)
	}
	if e.Reason != "" {
		line += " reason=" + quote(e.Reason)
	}
	return line
}

// Merge joins the entries that differ only in the uses that they saw.
func Merge(entries []Entry) []Entry {
	type line struct {
		rest    string
		counted bool
	}
	var merged []Entry
	places := map[line]int{}
	for _, e := range entries {
		seen, comments := e.Seen, e.Comments
		e.Seen = nil
		e.Comments = nil
		key := line{e.String(), len(seen) > 0}
		if _, ok := places[key]; !ok {
			places[key] = len(merged)
			merged = append(merged, e)
		}
		into := &merged[places[key]]
		into.Seen = append(into.Seen, seen...)
		for _, comment := range comments {
			if len(into.Seen) == len(seen) || !slices.Contains(into.Comments, comment) {
				into.Comments = append(into.Comments, comment)
			}
		}
	}
	for _, e := range merged {
		slices.Sort(e.Seen)
	}
	return merged
}

// Format returns the text of a baseline, merged and sorted.
func Format(entries []Entry) string {
	comments := map[string][]string{}
	for _, e := range Merge(entries) {
		comments[e.String()] = e.Comments
	}
	var b strings.Builder
	b.WriteString(header)
	for _, line := range slices.Sorted(maps.Keys(comments)) {
		for _, comment := range comments[line] {
			b.WriteString(comment + "\n")
		}
		b.WriteString(line + "\n")
	}
	return b.String()
}
