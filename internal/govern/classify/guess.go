package classify

import (
	"slices"
	"strings"
)

// Guess returns the class that a column's name, its SQL type and its table's name suggest, or "".
// The type may be empty.
//
// In English the last noun says what a thing is, and the words before it say whose. So
// customer_email is an address and email_opt_in is not, with no list of exceptions.
func Guess(table, column, dataType string) string {
	l := words()
	name := l.split(column)
	// Older schemas put the table's name in short on each column, as in wrd_email or email_mem. It says no more than the table does.
	if len(name) > 1 && len(name[0]) <= 4 && l.roles[name[0]] == 0 && abbreviates(name[0], l.subject(table)) {
		name = name[1:]
	} else if last := lastOf(name); len(name) > 1 && len(last) == 3 && l.roles[last] == 0 && strings.HasPrefix(l.subject(table), last) {
		name = name[:len(name)-1]
	} else if l.is(last, follows) {
		name = append([]string{last}, name[:len(name)-1]...)
	}
	for _, s := range l.within[strings.Join(name, "")] {
		subject := l.subject(table)
		if s.class.holds&holdingOf(dataType) != 0 && slices.ContainsFunc(s.nouns, func(noun string) bool { return subject == noun || subject == noun+"s" || subject == noun+"es" }) {
			return s.class.ID
		}
	}
	if len(name) > 1 && l.roles[name[0]]&measure != 0 || slices.ContainsFunc(name, func(word string) bool { return l.roles[word]&flag != 0 }) {
		return ""
	}
	for end := len(name); end > 0; end-- {
		for start := max(0, end-longestEnding); start < end; start++ {
			s, ok := l.endings[strings.Join(name[start:end], "")]
			if !ok {
				continue
			}
			// An amount is the value of a salary, but only what a card or an account has paid.
			if slices.Contains(name[end:], "amount") && s.class.ID != "financial.salary" {
				return ""
			}
			if s.class.holds&holdingOf(dataType) != 0 && l.fits(s, name[:start], name[start:end], table) {
				return s.class.ID
			}
			return ""
		}
		if l.roles[name[end-1]]&filler == 0 && name[end-1] != "amount" {
			break
		}
	}
	return ""
}

// abbreviates reports whether short is a word's first letter and some of its others, in order.
func abbreviates(short, word string) bool {
	if word == "" || short[0] != word[0] {
		return false
	}
	for _, letter := range short {
		var found bool
		_, word, found = strings.Cut(word, string(letter))
		if !found {
			return false
		}
	}
	return true
}

// longestEnding is the most words that an ending has.
const longestEnding = 3

// fits reports whether an ending has its sense after the words before it, in its table.
func (l *lexicon) fits(s sense, before, ending []string, table string) bool {
	if ending[0] == "token" {
		if len(before) == 0 {
			return l.is(l.subject(table), credential|person)
		}
		return !l.is(lastOf(before), plainToken)
	}
	if len(ending) == 1 && ending[0] == "login" && len(lastOf(before)) > 2 && !l.is(lastOf(before), person) { // last_login is an event
		return false
	}
	if len(ending) == 1 && strings.HasPrefix(ending[0], "addr") && slices.ContainsFunc(before, func(word string) bool { return l.is(word, onChain) }) {
		return false
	}
	if s.needs == anything {
		return true
	}
	// A short first word is a table's initials, as in c_name.
	if len(before) > 0 && len(before[0]) <= 2 {
		before = before[1:]
	}
	if s.needs == aPerson {
		// Only the nearest word counts: customer_segment_name is no one's name.
		owner := lastOf(before)
		if ending[len(ending)-1] != "name" && !l.is(owner, person|addressee|thing) {
			owner = ""
		}
		if owner == "agent" {
			return !slices.Contains(before, "user") && slices.ContainsFunc(slices.Concat(before[:len(before)-1], l.split(table)), func(word string) bool { return l.is(word, hasAgents) })
		}
		if owner == "" {
			return l.is(l.subject(table), person) || l.is(l.subject(table), addressee) && strings.HasPrefix(s.class.ID, "pii.location")
		}
		return l.is(owner, person|addressee)
	}
	for _, word := range slices.Backward(before) {
		if l.is(word, person|addressee|thing) {
			return !l.is(word, thing)
		}
	}
	return !l.is(l.subject(table), thing)
}

// subject returns the noun that says what a table's rows are.
func (l *lexicon) subject(table string) string {
	name := l.split(table)
	for len(name) > 1 && l.is(lastOf(name), tableFiller) && !l.is(lastOf(name), thing) {
		name = name[:len(name)-1]
	}
	return lastOf(name)
}

func lastOf(words []string) string {
	if len(words) == 0 {
		return ""
	}
	return words[len(words)-1]
}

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
	case "int", "integer", "smallint", "mediumint", "bigint", "serial", "bigserial", "number", "numeric", "decimal", "float", "double", "real", "money":
		return number
	case "date", "datetime", "smalldatetime", "datetimeoffset", "timestamp", "timestamptz", "time", "interval":
		return date
	}
	return text | number | date
}
