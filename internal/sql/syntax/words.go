package syntax

import "strings"

// A class says what a word may do in one dialect. Most words have none.
type class uint8

const (
	reservedWord class = 1 << iota // never a column's name
	clauseWord                     // not an alias without AS
	valueWord                      // a Literal
	formWord                       // may start an expression with a syntax of its own
	functionWord                   // a function whose arguments are not all expressions
	starterWord                    // starts a statement where semicolons are optional
)

// Precedence of infix and postfix operators, loosest first.
const (
	precNone uint8 = iota
	precOr
	precXor
	precAnd
	precNot
	precIs
	precCompare
	precMatch // LIKE, IN and BETWEEN
	precOther
	precAdd
	precMultiply
	precPower
	precZone // AT TIME ZONE and COLLATE
	precUnary
)

const (
	commonReserved = "select from where group having order union intersect and or on in is as when then else join distinct into using with create"
	commonClauses  = "except end limit offset fetch for window qualify left right full inner outer cross natural lateral set returning " +
		"tablesample values table not like between case null loop"
	commonValues    = "current_date current_time current_timestamp"
	commonOperators = "or and is in not like between at collate"
	formWords       = "null not case cast try_cast safe_cast exists interval array struct row any some all map columns identifier " +
		"prior connect_by_root binary next nextval previous timestamp time double character char national nchar bit range match " +
		"grouping collation convert try_convert running final with lambda variadic unique approximate operator"
	batchStarters = "select insert update delete merge create alter drop truncate declare set exec execute if while begin commit rollback save " +
		"print raiserror return goto break continue waitfor use grant deny revoke open close fetch deallocate bulk dbcc backup restore " +
		"checkpoint kill reconfigure revert readtext writetext updatetext setuser shutdown"
	dateParts = " year years y yy yyy yyyy yr yrs quarter quarters q qq qtr qtrs month months mm mon mons m week weeks w wk ww wy woy " +
		"weekofyear weekiso week_iso weekofyeariso weekofyear_iso isoweek iso_week isowk isoww isoyear yearofweek yearofweekiso " +
		"day days d dd dayofmonth dayofweek weekday dow dw dayofweekiso dayofweek_iso weekday_iso dow_iso dw_iso dayofyear yearday doy dy " +
		"hour hours h hh hr hrs minute minutes mi min mins n second seconds s ss sec secs millisecond milliseconds ms msec msecs " +
		"msecond mseconds millisec millisecs millisecon microsecond microseconds us usec usecs usecond useconds microsec microsecs mcs " +
		"picosecond nanosecond nanoseconds ns nsec nsecs nanosec nanosecs nsecond nseconds epoch epoch_second epoch_seconds epoch_millisecond " +
		"epoch_milliseconds epoch_microsecond epoch_microseconds epoch_nanosecond epoch_nanoseconds timezone timezone_hour " +
		"timezone_minute tz tzh tzm tzoffset decade decades dec decs century centuries c cent cents millennium millennia mil mils " +
		"date time datetime timestamp nfc nfd nfkc nfkd sql_tsi_year sql_tsi_quarter sql_tsi_month sql_tsi_week sql_tsi_day " +
		"sql_tsi_hour sql_tsi_minute sql_tsi_second sql_tsi_microsecond "
	intervalUnits = " year years quarter quarters month months week weeks day days hour hours minute minutes second seconds " +
		"millisecond milliseconds microsecond microseconds nanosecond nanoseconds decade decades century centuries millennium millennia " +
		"year_month day_hour day_minute day_second day_microsecond hour_minute hour_second hour_microsecond minute_second " +
		"minute_microsecond second_microsecond "
)

// among reports whether word is in a list whose words are separated by single spaces.
func among(word, list string) bool {
	from := 0
	for word != "" {
		i := strings.Index(list[from:], word)
		if i < 0 {
			break
		}
		start := from + i
		from = start + len(word)
		if (start == 0 || list[start-1] == ' ') && (from == len(list) || list[from] == ' ') {
			return true
		}
	}
	return false
}

type keyword struct {
	word  string
	class class
	prec  uint8
	// argument is one more than the position of a keyword argument, and arity
	// the number of arguments that the function must have for that, if it matters.
	argument, arity uint8
}

// A vocabulary is an open hash table of a dialect's keywords, kept sparse so
// that an ordinary name meets an empty slot at once.
type vocabulary struct {
	slots    [2048]uint16
	keywords []keyword // the first is the zero keyword
}

func (v *vocabulary) slot(word string) *uint16 {
	n := len(word)
	h := uint(word[0])*613 + uint(word[n/2])*89 + uint(word[n-1])*19 + uint(n)*251
	for ; ; h++ {
		slot := &v.slots[h%uint(len(v.slots))]
		if *slot == 0 || v.keywords[*slot].word == word {
			return slot
		}
	}
}

func (v *vocabulary) find(word string) *keyword { return &v.keywords[*v.slot(word)] }

func (v *vocabulary) add(word string) *keyword {
	slot := v.slot(word)
	if *slot == 0 {
		*slot = uint16(len(v.keywords))
		v.keywords = append(v.keywords, keyword{word: word})
	}
	return &v.keywords[*slot]
}

func (v *vocabulary) mark(c class, lists ...string) {
	for _, list := range lists {
		for word := range strings.FieldsSeq(list) {
			v.add(word).class |= c
		}
	}
}

func (d *Dialect) vocabulary() *vocabulary {
	d.once.Do(func() {
		v := &vocabulary{keywords: make([]keyword, 1, 256)}
		v.mark(reservedWord|clauseWord, commonReserved, d.reserved)
		for word := range strings.FieldsSeq(d.unreserved) {
			v.add(word).class = clauseWord
		}
		v.mark(clauseWord, commonClauses, d.clauses)
		v.mark(valueWord, commonValues, d.values)
		v.mark(formWord, formWords)
		v.mark(functionWord, keywordFunctions)
		if d.features[pivotClauses] {
			v.mark(clauseWord, "pivot unpivot")
		}
		if d.features[nearestJoins] {
			v.mark(clauseWord, "nearest approx exact")
		}
		if d.features[rowPatterns] {
			v.mark(clauseWord, "match_recognize")
		}
		if d.features[optionalSemicolons] {
			v.mark(starterWord, batchStarters)
		}
		for word := range strings.FieldsSeq(commonOperators + " " + d.operators) {
			v.add(word).prec = wordPrecedence(word)
		}
		for entry := range strings.FieldsSeq(d.wordArguments) {
			name, place, _ := strings.Cut(entry, ":")
			k := v.add(name)
			k.argument = place[0] - '0' + 1
			if _, arity, ok := strings.Cut(place, "/"); ok {
				k.arity = arity[0] - '0'
			}
		}
		d.words = v
	})
	return d.words
}

func wordPrecedence(word string) uint8 {
	switch word {
	case "or":
		return precOr
	case "xor":
		return precXor
	case "and":
		return precAnd
	case "is", "isnull", "notnull":
		return precIs
	case "operator":
		return precOther
	case "div", "mod":
		return precMultiply
	case "at", "collate":
		return precZone
	}
	return precMatch
}
