package classify

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/govlint/govlint/internal/sql/resolver"
)

// A Confidence says how likely a guess is to be right.
type Confidence uint8

// The confidences, from the least.
const (
	// Low is for a name that could be personal, in a table that speaks against it. It is only listed for review.
	Low Confidence = iota + 1
	// Medium is for a name that is usually personal, with nothing to confirm it. Policies act on it.
	Medium
	// High is for a name that can be nothing else, or that its table confirms. init --yes accepts it.
	High
)

func (c Confidence) String() string { return [...]string{"", "low", "medium", "high"}[c] }

// MarshalText gives the confidence's name.
func (c Confidence) MarshalText() ([]byte, error) { return []byte(c.String()), nil }

// A Guess is a class that a column seems to have. The zero Guess says that it seems to have none.
type Guess struct {
	Class      string     `json:"class"`
	Confidence Confidence `json:"confidence,omitempty"`
	// Reason completes "guessed from", as in "its name, beside birth_date".
	Reason string `json:"reason,omitempty"`
}

// Held reports whether policies act on the guess before anyone has reviewed it.
func (g Guess) Held() bool { return g.Confidence >= Medium }

// A Guesser guesses the classes of one table's columns. It reads the table once, and only if a name calls for that.
type Guesser struct {
	table      *resolver.Table
	lexicon    *lexicon
	name       func() tableName
	neighbours func() neighbours
}

// For returns a table's Guesser.
func For(table *resolver.Table) *Guesser {
	g := &Guesser{table: table, lexicon: vocabulary()}
	g.name = sync.OnceValue(func() tableName { return g.lexicon.tableName(table.Name) })
	g.neighbours = sync.OnceValue(g.readNeighbours)
	return g
}

// ByName returns the class that the names of a column and its table suggest at all, or "".
// It is for a column that a person has already said something of.
func ByName(table, column string) string {
	return For(&resolver.Table{Name: table}).Guess(resolver.Column{Name: column}).Class
}

// Guess weighs a column's name, type and description, and its table's name, description and other columns.
func (g *Guesser) Guess(column resolver.Column) Guess {
	name := g.words(column.Name)
	holds := holdingOf(column.Type)
	if class := g.scopedClass(name); class != nil && class.holds&holds != 0 {
		return g.weighScoped(class, name)
	}
	m, ok := g.lexicon.match(name)
	if !ok {
		return g.fromDescription(name, column)
	}
	if m.class.ID == email && m.words.first().text == "mail" && g.neighbours().byPost {
		m.class = classOf(address)
	}
	if m.class.holds&holds == 0 && m.needs != trait {
		return Guess{}
	}
	confidence, reason := g.weighMatch(m)
	if confidence == 0 {
		return Guess{}
	}
	guess := Guess{m.class.ID, confidence, reason}
	if m.words.key() == "emailid" && column.Type == "" { // as text it is an address, in India above all
		return Guess{email, Low, "its name, but it may be only a key"}
	}
	if m.needs != always {
		guess = g.withDescription(guess, column.Description)
	}
	// It stays a guess, since a class that has been accepted needs its mask whatever the column is called.
	if guess.Held() && IsEncrypted(g.table, column, guess.Class) {
		return Guess{guess.Class, Medium, "its name, and it seems to be encrypted"}
	}
	return guess
}

// ofThing reports whether a column's name, or else its table's, says that it describes a thing.
func (g *Guesser) ofThing(column resolver.Column) bool {
	name := g.words(column.Name)
	if name.has(person | personOrThing) {
		return false
	}
	return name.has(thing) || g.name().subject == things
}

const (
	fromName  = "its name"
	fromNames = "its name and its table's"
)

func beside(column string) string { return "its name, beside " + column }

func (g *Guesser) weighScoped(class *Class, name phrase) Guess {
	n := g.neighbours()
	switch {
	case class.category && len(g.table.Columns) > 1 && cmp.Or(n.person, n.key) == "" && !g.table.Open():
		return Guess{class.ID, Low, "its name, but no column beside it says whose it is"}
	case g.name().noun.singular == "session" && class.isSecret() && !n.expires && (name.key() != "id" || len(g.name().words) > 1 || wellListed(g.table)):
		return Guess{} // a session that does not expire is a visit, and its id no secret
	case class.isSecret() || class.ID == fullName:
		return Guess{class.ID, Medium, fromNames}
	}
	return Guess{class.ID, High, fromNames}
}

// weighMatch returns no confidence for a name that is something else's.
func (g *Guesser) weighMatch(m match) (Confidence, string) {
	switch {
	case m.words.first().text == "token", m.words.key() == "credentials":
		return g.weighToken(m)
	case m.words.key() == "login" && len(m.before) > 0 && !m.before.last().is(person): // last_login is an event
		return 0, ""
	case m.class.ID == address && (m.before.has(onChain) || g.neighbours().onChain):
		return 0, ""
	case m.words.key() == "citizenship" && strings.Contains(g.name().words.key(), "grade"): // conduct, on a report card
		return 0, ""
	case m.needs == always:
		return High, fromName
	case m.needs == personal:
		return g.weighPersonal(m)
	}
	owner, owned := m.owner()
	switch {
	case owner.text == "contact" && (m.before.has(thing) || g.name().subject == things): // it may be a front desk
		return Medium, fromName
	case owner.is(person):
		return High, fromName
	case owner.is(thing) && (!m.class.category || m.class.ID == gender):
		return 0, ""
	case owned && ofProgram(m.before, owner) && m.class.ID != ipAddress:
		return 0, ""
	case owner.is(addressee) && g.name().subject != things, owner.is(personOrThing) && !m.class.placed && m.needs == private:
		return Medium, fromName
	}
	return g.weighByTable(m)
}

// weighToken tells a credential from the many other things that are called tokens.
func (g *Guesser) weighToken(m match) (Confidence, string) {
	kind := m.before.last()
	switch table := g.name().noun; {
	case kind.is(credential):
		return High, fromName
	case kind.is(plainToken | thing):
		return 0, ""
	case kind.is(person | personOrThing), table.is(credential | person):
		return Medium, fromNames
	case len(m.before) == 0:
		return 0, ""
	}
	return Low, "its name, but many tokens are no secret"
}

// weighPersonal is for a word such as "name", which is personal only where its owner is a person.
func (g *Guesser) weighPersonal(m match) (Confidence, string) {
	table := g.name()
	owner, qualified := m.nearest()
	isName := m.class.ID == fullName || m.words.key() == "nom"
	if !isName && !owner.is(person|personOrThing|addressee|thing) && m.class.ID == coordinates {
		qualified = false // a last_known_latitude is a latitude
	}
	switch {
	case !qualified:
		return g.weighUnowned(m, isName)
	case owner.is(listOfPeople) && isName && !m.before[:max(0, len(m.before)-1)].has(person):
		return Low, "its name, but it may name the " + owner.singular + " itself"
	case owner.is(person):
		return High, fromName
	case owner.is(addressee) && (isName || m.class.ID == coordinates):
		return Medium, fromName
	case !owner.is(personOrThing) || ofProgram(m.before, owner):
		return 0, ""
	case owner.text == "agent" && (m.before[:max(0, len(m.before)-1)].has(hasAgents) || table.words.has(hasAgents)):
		return Medium, fromNames
	case owner.text != "agent" && (table.subject == people || g.neighbours().person != ""):
		return Medium, fromNames
	}
	return Low, "its name, but a " + owner.singular + " need not be a person"
}

// weighUnowned is weighPersonal where only the table can say whose the value is.
func (g *Guesser) weighUnowned(m match, isName bool) (Confidence, string) {
	table, n := g.name(), g.neighbours()
	switch {
	case table.subject == people && n.organisation != "" && n.person == "":
		return Medium, fromNames
	case table.subject == people, table.subject == addresses && m.class.ID == coordinates:
		return High, fromNames
	case table.subject == things:
		return 0, ""
	case n.person != "" && (table.subject != ofPeople || !isName):
		return Medium, beside(n.person)
	case isName && n.contact != "" && n.organisation == "" && !table.words.has(thing):
		return Medium, beside(n.contact)
	case table.subject == perhapsPeople:
		return Low, "its name, but a " + table.noun.singular + " need not be a person"
	case table.subject == unknownRows && g.lexicon.describedSubject(g.table.Description) == people:
		return Medium, "its name and its table's description"
	}
	return 0, ""
}

// weighByTable is for a name that does not say whose the value is.
func (g *Guesser) weighByTable(m match) (Confidence, string) {
	table, n := g.name(), g.neighbours()
	switch {
	case table.subject == people:
		return High, fromNames
	case n.person != "" && table.subject == things:
		return Medium, beside(n.person)
	case n.person != "":
		return High, beside(n.person)
	case table.subject == things && m.class.category && n.key != "":
		return Medium, beside(n.key)
	case table.subject == things:
		return 0, ""
	case n.key == "" && (m.class.category || m.class.placed) && g.listsValues(m):
		return 0, ""
	case n.organisation != "" && !m.class.category:
		return Low, "its name, but beside " + n.organisation + " it may be an organisation's"
	case n.key != "" && m.needs == private && !m.class.placed:
		return High, beside(n.key)
	case n.key != "":
		return Medium, beside(n.key)
	}
	return g.weighWithoutPerson(m)
}

// weighWithoutPerson is weighByTable where no column beside it is a person's, or refers to one.
func (g *Guesser) weighWithoutPerson(m match) (Confidence, string) {
	table, n := g.name(), g.neighbours()
	described := g.lexicon.describedSubject(g.table.Description)
	_, qualified := m.nearest()
	switch {
	case m.class.category && n.statistic != "" && n.contact == "":
		return Low, "its name, but beside " + n.statistic + " it may describe a group"
	case table.subject == ofPeople && m.needs == private && !m.class.placed:
		return High, fromNames
	case m.class.category && table.words.has(statistic):
		return Low, "its name, but its table may describe groups"
	case table.subject != unknownRows:
		return Medium, fromNames
	case described == things:
		return Low, "its name, but its table's description speaks of no person"
	case described != unknownRows:
		return Medium, "its name and its table's description"
	case m.needs != private && qualified:
		return 0, ""
	case m.needs != private:
		return Low, "its name, but nothing in its table is about a person"
	case m.class.placed && n.contact == "" && (wellListed(g.table) || table.words.has(thing)):
		return Low, "its name, but nothing in its table is about a person"
	}
	return Medium, fromName
}

// listsValues reports whether the table is a list of the values themselves, as genders and icd_codes are.
func (g *Guesser) listsValues(m match) bool {
	noun := g.name().noun
	// A table of diagnoses or allergies is as often the patients' own.
	return noun.is(reference) || noun.singular == m.words.last().singular && !strings.HasPrefix(m.class.ID, "health.") && m.class.ID != address && m.class.ID != salary
}

// clauseEnds end the part of a column's description that says what it is.
const clauseEnds = ".,;:(\n"

// withDescription lets a description settle whose a value is, as in "The clinic's phone number".
func (g *Guesser) withDescription(guess Guess, description string) Guess {
	words := g.lexicon.opening(description, clauseEnds)
	switch {
	case guess.Confidence == High:
	case words.has(person) && !words.has(thing|statistic):
		return Guess{guess.Class, guess.Confidence + 1, "its name and its description"}
	case words.has(thing) && !words.has(person|personOrThing|dealings) && g.ownedByThing(words):
		return Guess{guess.Class, Low, "its name, but its description speaks of no person"}
	}
	return guess
}

// ownedByThing reports whether a thing stands right beside the words of a class, and not merely in the same sentence.
func (g *Guesser) ownedByThing(words phrase) bool {
	for i, w := range words {
		if !w.is(thing) {
			continue
		}
		if _, ok := g.lexicon.match(words[:i]); ok {
			return true
		}
		if _, ok := g.lexicon.match(words[i+1:]); ok {
			return true
		}
	}
	return false
}

// fromDescription reads the description of a column whose name says nothing as if it were its name.
func (g *Guesser) fromDescription(name phrase, column resolver.Column) Guess {
	if column.Description == "" || name.has(flag|hashed|measure|statistic|about|link|thing) {
		return Guess{}
	}
	words := g.lexicon.opening(column.Description, clauseEnds)
	if i := slices.IndexFunc(words, func(w word) bool { return slices.Contains(clauseWords, w.text) }); i >= 0 {
		words = words[:i]
	}
	const longestNounPhrase = 5
	m, ok := g.lexicon.match(words)
	if !ok || len(words) > longestNounPhrase || m.needs == trait || m.class.holds&holdingOf(column.Type) == 0 {
		return Guess{}
	}
	// Prose has too many uses for the vaguer words.
	_, qualified := m.nearest()
	if m.needs == personal && (!qualified || m.class.ID != fullName) || slices.ContainsFunc(m.after, func(w word) bool { return !w.is(person | filler | numberWord | codeWord) }) {
		return Guess{}
	}
	if confidence, _ := g.weighMatch(m); confidence == High {
		return Guess{m.class.ID, Medium, "its description"}
	}
	return Guess{}
}

// clauseWords begin the part of a description that no longer says what the column is.
var clauseWords = []string{"and", "as", "by", "for", "from", "if", "in", "on", "or", "that", "to", "used", "when", "where", "whether", "which", "who", "with"}

// holdingOf says what a SQL type can hold. One that is not known can hold anything, and a flag nothing.
func holdingOf(dataType string) holding {
	t := strings.ToLower(dataType)
	base := t[:len(t)-len(strings.TrimLeft(t, "abcdefghijklmnopqrstuvwxyz"))]
	switch base {
	case "bool", "boolean", "bit", "flag":
		return 0
	case "tinyint":
		if strings.HasPrefix(t, "tinyint(1)") {
			return 0
		}
		return number
	case "int", "integer", "smallint", "mediumint", "bigint", "serial", "bigserial", "number", "numeric", "bignumeric", "decimal", "float", "double", "real", "money":
		return number
	case "date", "datetime", "smalldatetime", "datetimeoffset", "timestamp", "timestamptz", "time", "interval":
		return date
	case "uuid", "uniqueidentifier":
		return uuid
	}
	return text | number | date | uuid
}
