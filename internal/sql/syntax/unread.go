package syntax

import "strings"

// A statement that names a table passes only in a form that is known to show none of its rows.
// So what the parser skips in any other form is searched for names, and for strings that hold SQL.

// otherNouns are followed by a column, or by the name of something that is not a table.
const otherNouns = "by key distkey sortkey hash include storing column columns partition partitions subpartition in where check unique " +
	"constraint references index policy tag tags contact steward support approval function procedure trigger equality substring geo full_text " +
	"role user group owner authorization login warehouse stage volume location credential credentials secret integration pool format engine " +
	"tablespace server wrapper schema database catalog namespace queue service contract task after pipe version branch language collate collation " +
	"charset repository library assembly notebook streamlit application package connection recipient provider share exists type data_source " +
	"filegroup textimage_on filestream_on finalize search_path"

// optionWords are keywords of DDL that people also give to tables. Bare, one names a table only after a word of beforeTables.
const optionWords = otherNouns + " " +
	"access account action admin algorithm alias audit authentication availability backup buckets cache certificate change checksum class " +
	"cluster comment comments compression condition configuration content conversation copy data date day days default delta description " +
	"directory domain edge encryption event events expiration feature fields file filegroup files filter flow global grants handler history " +
	"host hours id identity instances interval items keys label labels level limit lines list log map message metrics minutes mode model " +
	"name network node notification objective options order organization page parameters partner period plan platform port process project " +
	"properties property quota range recovery refresh region replica resource resources row rows rule schedule search security sequence " +
	"session set settings snapshot source specification state statistics status storage stream system table tables target template text time " +
	"transaction value values view zone"

const beforeTables = "from of table tables view into like clone"

// tableKeys are the parts of an option's name that make its string a table's name, as in dbtable 'sales.orders'.
const tableKeys = "table tabname object relation entity source connection"

// proseKeys are options whose strings are for people.
const proseKeys = "comment description friendly_name title is"

// noteUnread notes the names and strings among the tokens from an index up to the current one.
func (p *parser) noteUnread(from int) {
	for n := from - p.i; n < 0; n++ {
		p.followHeading(n)
		t := p.ahead(n)
		switch {
		case p.peek(n) == "(" && (p.peek(n-1) == "on" || p.underOtherNoun()):
			n = p.pastGroup(n) - 1
		case p.isOptionKey(n):
		case t.kind == tString:
			p.noteString(t)
		case (t.kind == tWord || t.kind == tQuoted) && p.peek(n-1) != ".":
			p.noteName(n)
		}
	}
}

// followHeading keeps track of the word that the token n places on belongs to: the one before it, its list or its "=".
func (p *parser) followHeading(n int) {
	if p.i+n == 0 {
		return
	}
	before := p.ahead(n - 1)
	switch {
	case before.kind == tString && p.isOptionKey(n-1):
		p.heading = strings.ToLower(p.decode(p.quotation(before), nil))
	case before.kind != tWord && before.kind != tQuoted, among(p.peek(n), ", . )"):
	case p.heading == "by" && p.peek(n) == "(": // BY RANGE (a)
	case p.text(before) == "to" && among(p.heading, "owner search_path"):
	default:
		p.heading = strings.Trim(p.low[before.start:before.end], "`\"[]")
	}
}

// underOtherNoun reports whether the heading, or its last word as in FILE_FORMAT, calls for something other than a table.
func (p *parser) underOtherNoun() bool {
	return among(p.heading, otherNouns) || among(p.heading[strings.LastIndexByte(p.heading, '_')+1:], otherNouns)
}

// isOptionKey reports whether the token n places on names an option: key = value, or (key 'value').
func (p *parser) isOptionKey(n int) bool {
	return among(p.peek(n+1), "= =>") || (p.ahead(n+1).kind == tString && p.i+n > 0 && among(p.peek(n-1), "( ,"))
}

func (p *parser) noteName(n int) {
	name, size := p.nameAt(n)
	if name == nil || p.isOptionKey(n+size-1) {
		return
	}
	e := Exposure{Span: Span{name[0].Start, name.Last().End}, Kind: Unread, Name: name, Subject: p.script.subject}
	introduced := among(p.heading, beforeTables)
	keyword := len(name) == 1 && !name[0].Quoted && (among(name[0].Key, optionWords) || p.peek(n+1) == "(")
	switch {
	case among(p.heading, "schema database catalog") && p.i+n >= 2 && among(p.peek(n-2), "for of from add"):
		e.Level = levelOf(p.heading)
	case p.heading == "name", p.underOtherNoun(), keyword && !introduced:
		return
	}
	p.expose(e)
}

func levelOf(word string) Level {
	switch word {
	case "schema":
		return SchemaLevel
	case "database", "catalog":
		return DatabaseLevel
	}
	return TableLevel
}

// nameAt gives the dotted name that starts n places on, and its size in tokens.
func (p *parser) nameAt(n int) (name Name, size int) {
	if !isName(p.ahead(n)) {
		return nil, 0
	}
	current := p.i
	prevEnd := p.prevEnd
	p.seek(current + n)
	name = Name{p.label()}
	for p.key == "." && (p.ahead(1).kind == tWord || p.ahead(1).kind == tQuoted) {
		p.next()
		name = append(name, p.label())
	}
	size = p.i - current - n
	p.seek(current)
	p.prevEnd = prevEnd
	if p.has[dottedQuotes] {
		name = splitDots(name)
	}
	return name, size
}

func (p *parser) noteString(t token) {
	if among(p.heading, proseKeys) {
		return
	}
	text := &Literal{Span: p.place(t.start, t.end), Kind: String, Value: p.decode(p.quotation(t), nil)}
	if MayBeSQL(text.Value) {
		p.expose(Exposure{Span: text.Span, Kind: UnreadText, Text: text})
		return
	}
	for key := range strings.FieldsSeq(tableKeys) {
		if strings.Contains(p.heading, key) && !strings.HasSuffix(p.heading, "owner") {
			p.expose(Exposure{Span: text.Span, Kind: Unread, Name: NameInText(text), Subject: p.script.subject})
			return
		}
	}
}

// NameInText returns the name that a string would give a table: its last parts, without quotes. A path gives its last step.
func NameInText(text *Literal) (name Name) {
	path := text.Value[strings.LastIndexByte(text.Value, '/')+1:]
	for part := range strings.SplitSeq(path, ".") {
		part = strings.Trim(part, "`\"[] ")
		name = append(name, Ident{Span: text.Span, Name: part, Key: strings.ToLower(part)})
	}
	return name
}
