package classify

import (
	"strings"
	"sync"
	"unicode"
)

// The words that settle what a name is about. Nouns are singular.
const (
	// people make a column's name, pay or place personal.
	people = `actor admin agent applicant assignee attendee author beneficiary borrower buyer candidate
		child children citizen client consumer contact contractor cust customer dependent director doctor donor driver emergency emp employee
		father guarantor guardian guest holder identity individual instructor insured investor judge kin lead learner manager mbr member
		mother nurse officer owner participant passenger pat patient payee people person personnel physician
		practitioner profile prospect recipient rep requester resident respondent reviewer rider salesperson sender shopper
		signer spouse staff student submitter subscriber supervisor teacher traveler user usr visitor volunteer voter worker youth
		advisor adviser alumni athlete caregiver coach debtor engineer husband intern lawyer lecturer mentor parent player receiver referee
		referrer reporter speaker technician tenant therapist trainee trainer tutor wife witness`
	// foreignPeople follow the noun in their languages, as in email_cliente.
	foreignPeople = `aluno alumno cliente contacto contato empleado estudiante funcionario paciente persona pessoa usuario
		employe etudiant membre utilisateur anggota ayah guru ibu karyawan mahasiswa pasien pegawai pelanggan penerima siswa`
	// addressed are not people, but hold a person's details.
	addressed = `address bill billing delivery ship shipping`
	// things have addresses, numbers and names that are not a person's.
	things = `agency airline airport app bank base branch brand building business campaign campus carrier category
		center centre city clinic company contract country county department district domain enterprise facility file group hospital
		host hotel inbox institution item listener location manufacturer memory merchant node office org organisation
		organization pharmacy package partner payer plant product project property proxy publisher region repo repository restaurant school
		server service shipper shop site station store supplier support team terminal vendor venue version wallet warehouse web website
		courier depot factory helpdesk hosting job league library license mailbox outlet room seller smtp university ward
		college empresa entreprise firm geolocation lists postcode proveedor router scan target vulnerability zipcode`
	// fillers may follow the word that says what a column holds.
	fillers = `alt alternate billing business cell clear encrypted enc four from full home last line mobile nbr no normalized
		nr num number numbers one other personal plain primary raw secondary shipping str string text three to two txt val value work`
	// measures begin the name of a flag or a figure about the data.
	measures = `accept accepts allow allowed allows anonymized avg can cnt count disable enable enabled force has hashed hide include is mask
		masked max min n need needs notify num number pct receive redacted require requires send should show sum
		total use uses valid validate verify wants`
	// flags make a name a question about the data wherever they stand, as in smtp_has_password.
	flags = `allow enable has is require`
	// staffed are tables in which an agent is a person, and not a browser or a program.
	staffed = `agent booking broker call case chat claim commission conversation lead listing policy sale support ticket`
	// tableFillers may follow the noun that says what a table's rows are.
	tableFillers = `archive backup base copy current data detail dim entity fact hist history info information list master profile raw
		log queue record snapshot staging stg table tbl temp tmp v view vw`
	// notSecret are tokens that are text, money or bookmarks.
	notSecret = `completion continuation crypto cursor input next nft output page pagination payment prompt search sync
		balance base bought buy collateral dst erc from lp maker native pool quote sell sold src swap taker to underlying wrapped`
	// notPostal have addresses on a blockchain.
	notPostal = `bridge collateral delegator lp miner mint nft oracle pair pool proposer token trace trx validator vault`
	// credentials are tables in which a bare "token" is a secret, and no mere identifier.
	credentials = `access account api auth authentication authorization confirmation connection credential device grant integration
		invitation invite key login oauth permission reset session token verification webhook`
	// others only help to take apart names that are written as one word.
	others = `account amount code created current date default empty hash id in legacy modified new not null old order out status temp time type updated`
)

type role uint16

const (
	person role = 1 << iota
	follows
	addressee
	thing
	filler
	measure
	flag
	hasAgents
	tableFiller
	plainToken
	onChain
	credential
	other
)

// A sense is one class that an ending can mean, and where.
type sense struct {
	class *Class
	needs need
}

type need uint8

const (
	anything need = iota
	noThing
	aPerson
)

// A scoped is a class, and the nouns of the tables in which a name has it.
type scoped struct {
	class *Class
	nouns []string
}

type lexicon struct {
	roles   map[string]role
	endings map[string]sense // the words of an ending, joined without spaces
	// within has the classes of whole names that have one only in some tables.
	within map[string][]scoped
}

var words = sync.OnceValue(func() *lexicon {
	l := &lexicon{roles: make(map[string]role, 600), endings: make(map[string]sense, 300), within: map[string][]scoped{}}
	for r, list := range map[role]string{
		person: people, person | follows: foreignPeople, addressee: addressed, thing: things, filler: fillers, measure: measures, flag: flags, hasAgents: staffed,
		tableFiller: tableFillers, plainToken: notSecret, onChain: notPostal, credential: credentials, other: others,
	} {
		for word := range strings.FieldsSeq(list) {
			l.roles[word] |= r
		}
	}
	for i := range taxonomy {
		c := &taxonomy[i]
		for group := range strings.FieldsFuncSeq(c.within, func(r rune) bool { return r == ';' }) {
			nouns, names, _ := strings.Cut(group, ":")
			for name := range strings.SplitSeq(strings.ReplaceAll(names, " ", ""), ",") {
				l.within[name] = append(l.within[name], scoped{c, strings.Fields(nouns)})
			}
		}
		for needs, list := range [...]string{anything: c.always, noThing: c.private, aPerson: c.personal} {
			for ending := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == ',' }) {
				l.endings[strings.ReplaceAll(ending, " ", "")] = sense{c, need(needs)}
				for word := range strings.FieldsSeq(ending) {
					l.roles[word] |= other
				}
			}
		}
	}
	return l
})

// is reports whether a word, or its singular, has one of some roles.
func (l *lexicon) is(word string, roles role) bool {
	found := l.roles[word]
	if stem, plural := strings.CutSuffix(word, "s"); plural {
		found |= l.roles[stem] | l.roles[strings.TrimSuffix(stem, "e")]
		if stem, ok := strings.CutSuffix(stem, "ie"); ok {
			found |= l.roles[stem+"y"]
		}
	}
	return found&roles != 0
}

// split returns the words of a name in snake case, camel case or none, without digits.
func (l *lexicon) split(name string) []string {
	var all []string
	for run := range strings.FieldsFuncSeq(name, func(r rune) bool { return !unicode.IsLetter(r) }) {
		start := 0
		for i := 1; i <= len(run); i++ {
			if i == len(run) || isUpper(run[i]) && (!isUpper(run[i-1]) || i+1 < len(run) && !isUpper(run[i+1])) {
				all = l.appendParts(all, strings.ToLower(run[start:i]))
				start = i
			}
		}
	}
	return all
}

func isUpper(b byte) bool { return 'A' <= b && b <= 'Z' }

// longestWord bounds the search for the parts of a word, which can backtrack.
const longestWord = 32

// appendParts takes "homephonenumber" apart, but only if every part is a known word: "microphone" stays whole.
func (l *lexicon) appendParts(all []string, word string) []string {
	if len(word) <= longestWord {
		if parts, ok := l.parts(all, word); ok {
			return parts
		}
	}
	return append(all, word)
}

func (l *lexicon) parts(all []string, word string) ([]string, bool) {
	if len(word) > 1 && l.is(word, ^role(0)) {
		return append(all, word), true
	}
	for end := len(word) - 2; end >= 2; end-- {
		if l.roles[word[:end]] != 0 {
			if parts, ok := l.parts(append(all, word[:end]), word[end:]); ok {
				return parts, true
			}
		}
	}
	return all, false
}
