// Package template is the front end for SQL files that a program fills in before they run:
// those with Jinja outside dbt, and those with placeholders such as ${x}, {x}, %(x)s and sqlc's.
package template

import (
	"context"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/base/source"
	"github.com/govlint/govlint/internal/frontend"
	"github.com/govlint/govlint/internal/frontend/hole"
	"github.com/govlint/govlint/internal/frontend/jinja"
	"github.com/govlint/govlint/internal/frontend/sqlfile"
	"github.com/govlint/govlint/internal/sql/syntax"
	"github.com/govlint/govlint/parser"
)

// A Frontend reads the SQL files that are templates, and leaves the others to the next front end.
type Frontend struct{ files fs.FS }

// Open is a frontend.Opener.
func Open(_ context.Context, project frontend.Project) (frontend.Frontend, error) {
	return NewFrontend(project.Files), nil
}

// NewFrontend returns a front end whose templates may include some files.
func NewFrontend(files fs.FS) Frontend { return Frontend{files: files} }

var suffixes = []string{".j2", ".jinja", ".jinja2", ".tmpl", ".tpl", ".template"}

// Claims implements frontend.Frontend.
func (Frontend) Claims(name string) bool {
	suffix := path.Ext(name)
	if slices.Contains(suffixes, strings.ToLower(suffix)) {
		name = strings.TrimSuffix(name, suffix)
	}
	return sqlfile.IsSQL(name)
}

// Read implements frontend.Frontend.
func (f Frontend) Read(file *source.File, dialect parser.Dialect) *frontend.Document {
	if strings.Contains(file.Text, "\x00") && sqlfile.IsSQL(file.Path) {
		return nil
	}
	whole := frontend.Unit{SQL: file.Text, Dialect: dialect}
	doc := &frontend.Document{Units: []frontend.Unit{whole}}
	if HasJinja(file.Text) {
		doc = f.readJinja(file, whole)
	}
	for i, unit := range doc.Units {
		unit.Escape = escape
		doc.Units[i] = hole.Fill(MarkPlaceholders(unit))
	}
	doc.Units = WithoutImpossible(doc.Units)
	isPlain := len(doc.Units) == 1 && len(doc.Faults) == 0 && len(doc.Units[0].Map) == 0 && doc.Units[0].SQL == file.Text
	if isPlain && sqlfile.IsSQL(file.Path) {
		return nil
	}
	return doc
}

// IsVerbatim implements frontend.Frontend.
func (Frontend) IsVerbatim(file *source.File) bool {
	return !mayHavePlaceholders(file.Text) && !hole.In(file.Text) // a tag of Jinja's has a brace too
}

// escape lets a fix write SQL that no template would take for its own.
func escape(sql string) (string, bool) { return sql, !strings.ContainsAny(sql, "{}%$@&") }

// readJinja renders a file. If its tags are all in strings and comments it may also be run as it is,
// and a tag there must not hide SQL, so it is read both ways.
func (f Frontend) readJinja(file *source.File, whole frontend.Unit) *frontend.Document {
	loader := NewLoader(f.files, file.Path)
	rendered := Render(whole, Variables{}, loader)
	doc := &frontend.Document{Units: rendered.Units, Comments: rendered.Comments, Inputs: loader.Loaded()}
	tags := tagsIn(whole)
	switch {
	case !tags.inCode && (rendered.Failure != nil || !tags.inString && !tags.hasBlocks):
		return &frontend.Document{Units: []frontend.Unit{whole}}
	case rendered.Failure != nil:
		doc.Faults = []frontend.Fault{rendered.Failure.Fault(file)}
	case !tags.inCode && (len(rendered.Comments) > 0 || tags.hasBlocks && frontend.Parses(whole)):
		doc.Units = append(doc.Units, whole)
	}
	return doc
}

// HasJinja reports whether a text holds what opens a tag.
func HasJinja(text string) bool { return jinja.NextTag(text, 0) < len(text) }

// tagPlaces says where a text has Jinja's tags, when it is read as SQL.
type tagPlaces struct {
	inCode, inString bool
	// hasBlocks is set when one is a statement or a comment, or does not end in the token where it begins.
	hasBlocks bool
}

func tagsIn(unit frontend.Unit) tagPlaces {
	var places tagPlaces
	tokens := syntax.Tokens(syntax.Dialects[unit.Dialect], unit.SQL)
	for at := jinja.NextTag(unit.SQL, 0); at < len(unit.SQL); at = jinja.NextTag(unit.SQL, at+2) {
		for len(tokens) > 0 && int(tokens[0].End) <= at {
			tokens = tokens[1:]
		}
		end := len(unit.SQL) // of the string or the comment
		switch {
		case len(tokens) == 0:
		case int(tokens[0].Start) > at:
			end = int(tokens[0].Start)
		case tokens[0].IsString:
			places.inString = true
			end = int(tokens[0].End)
		default:
			places.inCode = true
			return places
		}
		const longestTag = 1000
		closed := strings.Contains(unit.SQL[at:min(end, at+longestTag)], "}}")
		places.hasBlocks = places.hasBlocks || unit.SQL[at+1] != '{' || !closed
	}
	return places
}

// WithoutImpossible drops the branches that do not parse and show nothing of the file that those which parse do not.
// Tests that are taken apart may be bound together in a real run, so that such SQL is never made.
func WithoutImpossible(units []frontend.Unit) []frontend.Unit {
	if len(units) < 2 {
		return units
	}
	shown := map[part]bool{}
	var good, bad []frontend.Unit
	for _, unit := range units {
		if !frontend.Parses(unit) {
			bad = append(bad, unit)
			continue
		}
		good = append(good, unit)
		for _, p := range partsOf(unit) {
			shown[p] = true
		}
	}
	for _, unit := range bad {
		isNew := len(good) == 0 || len(unit.Map) == 0
		for _, p := range partsOf(unit) {
			isNew = isNew || !shown[p]
			shown[p] = true
		}
		if isNew {
			good = append(good, unit)
		}
	}
	return good
}

// A part is text that a unit shows, and the offset in the file that it comes from.
type part struct {
	offset int
	text   string
}

// partsOf lists the parts of a unit that could name a column.
func partsOf(unit frontend.Unit) []part {
	var parts []part
	for i, segment := range unit.Map {
		end := len(unit.SQL)
		if i+1 < len(unit.Map) {
			end = unit.Map[i+1].Offset
		}
		text := unit.SQL[segment.Offset:end]
		if strings.ContainsFunc(text, func(r rune) bool { return r > 0x7f || source.IsWordByte(byte(r)) || r == '*' }) {
			parts = append(parts, part{segment.Source.Start, text})
		}
	}
	return parts
}
