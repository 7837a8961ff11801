package catalogfile

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/govlint/govlint/internal/govern/classify"
	"github.com/govlint/govlint/internal/sql/resolver"
)

// Guesses lists the classes that are marked as guesses.
func (e *Editor) Guesses() []classify.Proposal {
	var all []classify.Proposal
	for t := range e.entries() {
		if t.opened == nil && !strings.Contains(strings.ToLower(t.text), guessed) {
			continue
		}
		e.open(t)
		for _, c := range t.Columns {
			if c.Classification.isGuess() && c.Classification.DataTypeID != "" {
				guess := classify.Guess{Class: c.Classification.DataTypeID, Confidence: classify.Medium, Reason: "the catalog"}
				all = append(all, classify.Proposal{Ref: t.ref(c.Name), Guess: guess})
			}
		}
	}
	return all
}

// Classify writes a class, as a guess or as accepted, and returns it if that changed anything. It leaves
// a class that a person gave, and keeps the type of a guess, which a person may have corrected.
func (e *Editor) Classify(p classify.Proposal, accept bool) (classify.Proposal, bool) {
	t, i := e.column(p)
	source := guessed
	if accept {
		source = accepted
	}
	if old := t.Columns[i].Classification; old != nil && old.DataTypeID != "" {
		if !old.isGuess() || !accept {
			return p, false
		}
		p.Class = old.DataTypeID
	}
	t.setClass(i, p.Class, source)
	return p, true
}

// Review writes the class that a person has chosen for a column, in place of any guess.
func (e *Editor) Review(p classify.Proposal) {
	t, i := e.column(p)
	t.setClass(i, p.Class, reviewed)
}

func (t *entry) setClass(column int, class, source string) {
	t.Columns[column].Classification = &Classification{DataTypeID: class, Source: source}
	t.markEdited()
	node := child(t.columns().Content[column], "classification", yaml.MappingNode, yaml.FlowStyle)
	set(node, "dataTypeId", text(class))
	set(node, "source", text(source))
}

// MarkPartial says that a table has columns that neither the catalog nor its DDL lists.
func (e *Editor) MarkPartial(table resolver.Ref) {
	t := e.find(table)
	if t == nil {
		t = e.add(table)
	}
	e.open(t)
	t.Partial = true
	t.markEdited()
	set(t.node, "partial", boolean("true"))
}

// column finds a proposal's column, and lists it and its table if they are not listed.
func (e *Editor) column(p classify.Proposal) (*entry, int) {
	t := e.find(p.Ref)
	if t == nil {
		t = e.add(resolver.Ref{Database: p.Ref.Database, Schema: p.Ref.Schema, Table: p.Ref.Table})
	}
	e.open(t)
	if i := slices.IndexFunc(t.Columns, func(c Column) bool { return strings.EqualFold(c.Name, p.Ref.Column) }); i >= 0 {
		return t, i
	}
	// Listing one column must not say that there are no others.
	if p.Open && !t.Partial && len(t.Columns) == 0 {
		t.Partial = true
		set(t.node, "partial", boolean("true"))
	}
	list := t.columns()
	t.Columns = append(t.Columns, Column{Name: p.Ref.Column})
	list.Content = append(list.Content, mapping(yaml.FlowStyle, "name", p.Ref.Column))
	return t, len(t.Columns) - 1
}
