package classify

import (
	"embed"
	"strings"
	"sync"
	"sync/atomic"
)

// Each file of words/ is a list of headings in brackets, with words under them. A heading is one of:
//
//	[ROLE]              words, with spaces between, that have one of the roles below
//	[CLASS NEED]        phrases, with commas between, that name a class where the need is met
//	[CLASS in NOUN...]  whole names that have the class only in a table of one of the nouns
//
//go:embed words
var wordFiles embed.FS

// A language is a set of the languages that a word belongs to.
type language uint8

const (
	english language = 1 << iota
	spanish
	portuguese
	french
	german
	italian
	dutch
	indonesian

	anyLanguage = ^language(0)
	// nounFirst are the languages that say what before whose, as in nome_cliente.
	nounFirst = spanish | portuguese | french | italian | indonesian
)

var languageFiles = []string{"english", "spanish", "portuguese", "french", "german", "italian", "dutch", "indonesian"}

// A role is a set of the parts that a word can play in a name.
type role uint32

const (
	person         role = 1 << iota
	personOrThing       // a client or an owner may be a program or a company
	software            // makes a program of the noun after it, as in oauth_client
	addressee           // is no person, but holds a person's details
	dealings            // a table of them is about the people who have them
	thing               // has an address, a number or a name that is not a person's
	ofOrganisation      // begins or ends a column that only an organisation or a place has
	reference           // a table of them lists the possible values, and not whose they are
	filler              // changes nothing of what a column holds
	numberWord          // a filler, except in num_emails
	codeWord            // a filler for a category: gender_code is as telling as gender
	about               // makes the name one of a fact about the data, as in tipo_telefone
	measure             // begins the name of a flag or a figure
	flag                // makes the name a question wherever it stands
	hashed              // says that the value is hidden already
	statistic           // names a column that counts people
	hasAgents           // beside it, an agent is a person and not a browser
	tableFiller         // may stand around the noun that says what a table's rows are
	plainToken          // a token that is text, money or a bookmark
	onChain             // has addresses on a blockchain
	credential          // a token that is a secret
	link                // ends or begins the name of a key
	connective          // is left out of names, as the "of" of date_of_birth
	according           // ends what a name says of its value, as in cost_per_email
	takingPart          // may follow a trait and leave it as telling: is_migrant_education_active
	listOfPeople        // has people for rows, but its own name is no one's
	permission          // makes a password the thing that someone may or must act on
	other               // only helps to take apart names that are written as one word
)

var roleHeadings = map[string]role{
	"person": person, "person or thing": personOrThing, "software": software, "addressee": addressee, "dealings": dealings,
	"thing": thing, "of an organisation": ofOrganisation, "reference": reference, "filler": filler, "number": numberWord,
	"code": codeWord, "about": about, "measure": measure, "flag": flag, "hashed": hashed, "statistic": statistic,
	"has agents": hasAgents, "table filler": tableFiller, "plain token": plainToken, "on chain": onChain,
	"credential": credential, "link": link, "connective": connective, "according to": according, "other": other,
	"taking part": takingPart, "list of people": listOfPeople, "permission": permission,
}

// A need is what must hold of a column's owner for a phrase to name its class.
type need uint8

const (
	always   need = iota // nothing
	private              // it is not an organisation, a place or a thing
	linked               // the row has to do with a person
	trait                // the same, and a flag is as telling as a value: is_pregnant
	personal             // it is a person
)

var needHeadings = map[string]need{"always": always, "private": private, "linked": linked, "trait": trait, "personal": personal}

// A sense is the class that a phrase names, and when.
type sense struct {
	class     *Class
	needs     need
	languages language
}

// A scoped is a class, and the nouns of the tables in which a name has it.
type scoped struct {
	class *Class
	nouns []string
}

// An entry is what is known of a word.
type entry struct {
	roles     role
	languages language
}

type lexicon struct {
	words map[string]entry
	// phrases and within are keyed by words that are joined without spaces or connectives.
	phrases map[string]sense
	within  map[string][]scoped

	// splits keeps what split gave for the first names, since a project has the same ones in many tables.
	splits     sync.Map
	splitCount atomic.Int32
}

var vocabulary = sync.OnceValue(readLexicon)

// Prepare reads the word lists now, which the first guess would otherwise do.
func Prepare() { vocabulary() }

func readLexicon() *lexicon {
	l := &lexicon{words: make(map[string]entry, 2500), phrases: make(map[string]sense, 900), within: map[string][]scoped{}}
	for i, name := range languageFiles {
		text, err := wordFiles.ReadFile("words/" + name + ".txt")
		if err != nil {
			panic(err) // the files are compiled in
		}
		l.read(string(text), 1<<i)
	}
	return l
}

// read adds a language. Its roles come before its phrases, which need its connectives.
func (l *lexicon) read(text string, lang language) {
	var add func(line string)
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		switch {
		case line == "" || line[0] == '#':
		case line[0] == '[':
			add = l.section(strings.Trim(line, "[]"), lang)
		default:
			add(line)
		}
	}
}

// section returns what adds the lines under a heading.
func (l *lexicon) section(heading string, lang language) func(line string) {
	if r, ok := roleHeadings[heading]; ok {
		return func(line string) {
			for word := range strings.FieldsSeq(line) {
				l.addWord(word, r, lang)
			}
		}
	}
	id, rest, _ := strings.Cut(heading, " ")
	class := classOf(id)
	nouns, isScoped := strings.CutPrefix(rest, "in ")
	needs, ok := needHeadings[rest]
	if !ok && !isScoped {
		panic("unknown heading " + heading)
	}
	return func(line string) {
		for phrase := range strings.SplitSeq(line, ", ") {
			key := l.addPhrase(phrase, lang)
			if isScoped {
				l.within[key] = append(l.within[key], scoped{class, strings.Fields(nouns)})
			} else {
				l.phrases[key] = sense{class, needs, l.phrases[key].languages | lang}
			}
		}
	}
}

func (l *lexicon) addWord(word string, r role, lang language) {
	old := l.words[word]
	l.words[word] = entry{old.roles | r, old.languages | lang}
}

// addPhrase makes a phrase's words known, and returns its key.
func (l *lexicon) addPhrase(phrase string, lang language) string {
	key := ""
	for word := range strings.FieldsSeq(phrase) {
		if l.words[word].roles&connective == 0 {
			l.addWord(word, other, lang)
			key += word
		}
	}
	return key
}

// plurals gives the endings of plurals, and of the first part of a German or Dutch compound.
var plurals = []struct {
	plural, singular string
	languages        language
}{
	{"s", "", ^italian}, {"es", "", english | spanish | portuguese}, {"ies", "y", english}, {"oes", "ao", portuguese}, {"aux", "al", french},
	{"n", "", german}, {"en", "", german | dutch}, {"e", "", german},
	{"i", "o", italian}, {"i", "e", italian}, {"i", "io", italian}, {"e", "a", italian}, {"che", "ca", italian},
}

// lookUp returns what is known of a word, or of its singular.
func (l *lexicon) lookUp(text string) word {
	w := word{text: text, singular: text, entry: l.words[text]}
	// A word that has a role of its own is no plural of another: "des" is not many "de".
	if w.roles&^other != 0 {
		return w
	}
	const shortestStem = 2
	for _, p := range plurals {
		stem, ok := strings.CutSuffix(text, p.plural)
		if !ok || len(stem) < shortestStem || len(stem) <= shortestStem+1 && p.plural != "s" {
			continue
		}
		found := l.words[stem+p.singular]
		if found.languages&p.languages != 0 && found.roles&(connective|flag|measure) == 0 && w.roles&^other == 0 {
			w.singular = stem + p.singular
			w.entry = entry{w.roles | found.roles, w.languages | found.languages}
		}
	}
	return w
}
