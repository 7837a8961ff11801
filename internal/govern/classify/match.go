package classify

import "slices"

// A match is a name that says what it holds: a phrase of the lexicon, and the words around it.
type match struct {
	sense
	before, words, after phrase
}

// longestPhrase is the most words that a phrase of the lexicon has.
const longestPhrase = 4

// match finds what a name holds. In English the last noun says so, and the other words say whose. So
// customer_email is an address and email_opt_in is not, with no list of exceptions. In Spanish it is the first.
func (l *lexicon) match(name phrase) (match, bool) {
	// What follows "per" only says how the value was worked out.
	if i := slices.IndexFunc(name, func(w word) bool { return w.is(according) }); i > 0 {
		name = name[:i]
	}
	var best match
	for end := len(name); end > 0; end-- {
		m, ok := l.endingAt(name, end)
		if !ok || !m.endsWell() {
			continue
		}
		if m.needs != personal {
			return m, m.beginsWell()
		}
		// A plainer phrase may come before: the name of gender_name is no one's.
		if best.class == nil {
			best = m
		}
	}
	return best, best.class != nil && best.beginsWell()
}

// endingAt returns the longest phrase that ends with a name's first words.
func (l *lexicon) endingAt(name phrase, end int) (match, bool) {
	for start := max(0, end-longestPhrase); start < end; start++ {
		if s, ok := l.phrases[name[start:end].key()]; ok {
			return match{s, name[:start], name[start:end], name[end:]}, true
		}
	}
	return match{}, false
}

// endsWell reports whether the words after the phrase leave its sense as it is.
func (m match) endsWell() bool {
	if len(m.after) > 1 && m.after.last().text == "type" { // a diagnosis_code_type says which list the code is from
		return false
	}
	unknown := 0
	for i, w := range m.after {
		ofStatus := m.needs == trait && i > 0 && m.after[i-1].text == "status" && w.roles&^other == 0 // as in migrant_status_term
		if !m.mayBeFollowedBy(w) && !ofStatus {
			return false
		}
		if !w.is(filler | numberWord | codeWord | hashed | person | addressee | thing | takingPart) {
			unknown++
		}
	}
	// One word may say whose or which. More say that the name is of something else.
	return unknown <= 1
}

func (m match) mayBeFollowedBy(w word) bool {
	switch {
	case w.is(filler | numberWord), w.is(codeWord) && m.class.category && m.needs != personal:
		return true
	case m.needs == trait && w.is(takingPart):
		return true
	case m.words.key() == "nombre": // in French, a count
		return w.languages&spanish != 0 && !w.plural()
	case w.is(hashed):
		return m.class.isSecret()
	case w.text == "amount": // the value of a salary, but only what a card or an account has paid
		return m.class.ID == salary
	case m.languages&nounFirst != 0 && m.languages&english == 0:
		return !w.is(about|measure|flag|statistic|link|codeWord) && w.text != "data"
	case m.class.isSecret(): // a token_holder is no token
		return false
	}
	// email_cliente is an address, and email_subscribers a count.
	return w.is(person|thing) && w.languages&english == 0 && !w.plural() || w.is(person) && !w.plural() && (m.needs != personal || m.words.key() == "name")
}

// beginsWell reports whether the words before the phrase leave its sense as it is.
func (m match) beginsWell() bool {
	first := m.before.first()
	switch {
	case m.isOtherAcronym(), m.qualifiesAnother():
		return false
	case m.before.has(hashed) && !m.class.isSecret():
		return false
	case m.class.ID == "secret.password" && m.before.has(permission):
		return false
	case m.class.category && m.before.last().text == "by": // pay_by_gender
		return false
	case m.needs == trait:
		return !first.is(measure|numberWord) && !m.before.has(statistic)
	case first.is(measure), m.before.has(flag), first.text == "nombre" && m.languages&spanish == 0:
		return false
	case len(m.before) != 1:
		return true
	case first.is(numberWord): // num_emails, but num_telephone
		return m.languages != english || m.needs == always && !m.words.last().plural()
	case first.is(about): // tipo_telefone, but tipo_deficiencia
		return m.class.category && first.is(codeWord) || m.words.key() == "token" || first.text == "source" && m.languages == english
	}
	return true
}

// qualifiesAnother reports whether, in a language that puts the noun first, another noun stands before the phrase, as in idioma_domicilio.
func (m match) qualifiesAnother() bool {
	const longestPrefix = 4
	if m.needs == always || m.needs == trait || m.languages&^nounFirst != 0 || m.before.has(person|addressee|thing) {
		return false
	}
	return slices.ContainsFunc(m.before, func(w word) bool { return w.roles == 0 && len(w.text) > longestPrefix })
}

// isOtherAcronym reports whether a short phrase stands among the words of another language, in which its letters mean something else.
func (m match) isOtherAcronym() bool {
	const longestAcronym = 3
	if len(m.words.key()) > longestAcronym || m.languages&english != 0 {
		return false
	}
	return slices.ContainsFunc(slices.Concat(m.before, m.after), func(w word) bool { return w.languages != 0 && w.languages&(english|m.languages) == 0 })
}

// owner returns the word of the name that says whose the value is, if there is one.
func (m match) owner() (word, bool) {
	const nouns = person | personOrThing | addressee | thing
	for _, w := range m.after {
		// A noun in front outranks one behind that is of another language, and so may be another word.
		if w.is(nouns) && !w.is(filler) && (w.languages&m.languages != 0 || !m.before.has(nouns)) {
			return w, true
		}
	}
	for _, w := range slices.Backward(m.before) {
		if w.is(nouns) {
			return w, true
		}
	}
	return word{}, false
}

// nearest returns the word that qualifies the phrase, known or not: customer_segment_name is a segment's.
func (m match) nearest() (word, bool) {
	for _, w := range m.after {
		if !w.is(filler | numberWord | codeWord) {
			return w, true
		}
	}
	for _, w := range slices.Backward(m.before) {
		if !w.is(filler|numberWord) || w.is(addressee|thing) || w.text == "from" || w.text == "to" {
			return w, true
		}
	}
	return word{}, false
}

// ofProgram reports whether the noun of a person stands for a program here, as in user_agent and oauth_client.
func ofProgram(name phrase, noun word) bool {
	i := slices.Index(name, noun)
	if i < 1 || !noun.is(personOrThing) {
		return false
	}
	return name[i-1].is(software) || noun.text == "agent" && name[i-1].text == "user"
}
