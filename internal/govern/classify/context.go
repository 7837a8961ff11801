package classify

import (
	"slices"
	"strings"

	"github.com/govlint/govlint/internal/sql/resolver"
)

// A subject is what a table's rows are, as far as its name or its description says.
type subject uint8

const (
	unknownRows subject = iota
	people
	perhapsPeople // clients, owners
	addresses     // addresses, deliveries
	ofPeople      // orders, student_grades
	things
)

// tableName is what the name of a table says.
type tableName struct {
	words   phrase
	noun    word
	subject subject
}

func (l *lexicon) tableName(name string) tableName {
	words := l.split(name)
	// In stg_people__offices, what comes before the two underscores is a system.
	if i := strings.LastIndex(name, "__"); i >= 0 {
		if own := l.split(name[i:]); own.has(person | personOrThing | addressee | dealings | thing) {
			words = own
		}
	}
	for len(words) > 1 && words.last().is(tableFiller) && (!words.last().is(thing) || words.last().text == "base") {
		words = words[:len(words)-1]
	}
	for len(words) > 1 && words.first().is(tableFiller) && !words.first().is(person) {
		words = words[1:]
	}
	t := tableName{words: words, noun: words.last()}
	if first := words.first(); first.languages&nounFirst != 0 && first.languages&english == 0 && first.is(person|addressee|dealings|thing) {
		t.noun = first
	}
	t.subject = subjectOf(words, t.noun)
	return t
}

func subjectOf(words phrase, noun word) subject {
	switch {
	case noun.is(person):
		return people
	case ofProgram(words, noun):
		return things
	case noun.is(personOrThing):
		return perhapsPeople
	case words.has(person) && noun.is(addressee):
		return addresses
	case words.has(person):
		return ofPeople
	case noun.is(thing), noun.is(addressee) && words.has(thing):
		return things
	case noun.is(addressee):
		return addresses
	case noun.is(dealings):
		return ofPeople
	}
	return unknownRows
}

// describedSubject reads the first noun that it knows in a description, such as "One row for each patient".
func (l *lexicon) describedSubject(description string) subject {
	words := l.opening(description, ".;:\n")
	const subjectWithin = 6 // words
	for i, w := range words[:min(len(words), subjectWithin)] {
		if !w.is(person|thing) || w.is(tableFiller) {
			continue
		}
		if w.text == "individual" && i+1 < len(words) && !slices.Contains(clauseWords, words[i+1].text) { // as in "an individual row"
			continue
		}
		// In "school staff", the noun is the last of its run.
		for i+1 < len(words) && words[i+1].is(person|personOrThing|dealings|thing) {
			i++
		}
		if words[i].is(thing) && !words.has(person|personOrThing|dealings) {
			return things
		}
		return subjectOf(words, words[i])
	}
	return unknownRows
}

// opening returns the words of a description up to the first of some marks.
func (l *lexicon) opening(description, marks string) phrase {
	if end := strings.IndexAny(description, marks); end >= 0 {
		description = description[:end]
	}
	return l.split(description)
}

// neighbours is what a table's columns say of its rows. Each text is the name of a column that shows it.
type neighbours struct {
	// person has what only a person has, such as a date of birth. key refers to a person.
	person, key string
	// contact is an email address, which a person or an organisation may have.
	contact string
	// organisation has what only an organisation or a place has, and statistic counts people.
	organisation, statistic string
	onChain, expires        bool
	// byPost is set when mail has a city or a postal code, and so is no email.
	byPost bool
}

func (g *Guesser) readNeighbours() (n neighbours) {
	for _, column := range g.table.Columns {
		name := g.words(column.Name)
		note := func(field *string, holds bool) {
			if holds && *field == "" {
				*field = column.Name
			}
		}
		note(&n.key, refersToPerson(name))
		note(&n.organisation, (name.first().is(ofOrganisation) || name.last().is(ofOrganisation)) && len(name) <= 2 && !name.has(person|thing))
		note(&n.statistic, name.first().is(statistic) || name.last().is(statistic))
		n.expires = n.expires || strings.Contains(name.key(), "expir") || name.key() == "lastactivity"
		n.onChain = n.onChain || len(name) == 2 && (name.first().text == "tx" && name.last().text == "hash" || name.key() == "blocknumber")
		n.byPost = n.byPost || name.first().text == "mail" && (name.hasText("city") || name.hasText("zip") || name.hasText("zipcode"))
		m, ok := g.lexicon.match(name)
		if !ok {
			continue
		}
		_, qualified := m.nearest()
		owner, _ := m.owner()
		note(&n.person, m.class.identifies && m.needs == always && !qualified)
		note(&n.key, m.class.identifies && m.needs == always || owner.is(person) && m.class.ID == fullName)
		note(&n.contact, m.class.ID == email && !qualified && m.words.key() != "replyto")
	}
	return n
}

// refersToPerson reports whether a name is a key such as patient_id or id_cliente, and not of whoever edited the row.
func refersToPerson(name phrase) bool {
	if len(name) < 2 || name.hasText("by") || name.hasText("created") || name.hasText("updated") || name.hasText("modified") {
		return false
	}
	const key = link | numberWord
	return name.last().is(key) && name[:len(name)-1].has(person) || name.first().is(link|codeWord) && name[1].is(person)
}

// wellListed reports whether a table lists enough columns for it to mean something that none is about a person.
func wellListed(table *resolver.Table) bool {
	const enough = 6
	return len(table.Columns) >= enough
}

// words splits a column's name. Older schemas put the table's name in short on each column,
// as in wrd_email or email_mem, which says no more than the table does.
func (g *Guesser) words(column string) phrase {
	name := g.lexicon.split(column)
	if len(name) < 2 {
		return name
	}
	table := g.name()
	first, last := name.first(), name.last()
	switch {
	case len(first.text) <= 4 && first.roles == 0 && (abbreviates(first.text, table.noun.text) || len(first.text) <= 2 && abbreviates(first.text, table.words.key())):
		return name[1:]
	case len(last.text) == 3 && last.roles == 0 && strings.HasPrefix(table.noun.text, last.text):
		return name[:len(name)-1]
	}
	return name
}

// scopedClass returns the class that a whole name has in this table alone, as code has in diagnoses.
func (g *Guesser) scopedClass(name phrase) *Class {
	for _, s := range g.lexicon.within[name.key()] {
		noun := g.name().noun
		if slices.ContainsFunc(s.nouns, func(text string) bool { return noun.singular == text || noun.text == text || noun.text == text+"s" }) {
			return s.class
		}
	}
	return nil
}
