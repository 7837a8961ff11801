package history

import (
	"cmp"
	"regexp"
	"strings"
	"sync"
	"time"
)

// slow holds the patterns of the lines that come before a statement in the slow log.
var slow = sync.OnceValue(func() (patterns struct{ heading, time, login, thread, schema, errorCode, use, set *regexp.Regexp }) {
	patterns.heading = regexp.MustCompile(`^#( +\w[\w@]*: | No InnoDB| explain:|\s*$)`)
	patterns.time = regexp.MustCompile(`# Time: (` + mysqlTimePattern + `)`)
	patterns.login = regexp.MustCompile(`# User(?:@Host)?: ([^\[]*)\[([^\]]*)\]`)
	patterns.thread = regexp.MustCompile(`\b(?:Id|Thread_id): +(\d+)`)
	patterns.schema = regexp.MustCompile(`\bSchema: (\S+)`)
	patterns.errorCode = regexp.MustCompile(`\b(?:Errno|Last_errno): (\d+)`)
	patterns.use = regexp.MustCompile("^use `?([^;`]+)`?;$")
	patterns.set = regexp.MustCompile(`^SET (?:\w*insert_id=\d+,?)*(?:timestamp=([\d.]+))?;$`)
	return patterns
})

func startsSlowRecord(text string) bool {
	return strings.HasPrefix(text, "# Time: ") || strings.HasPrefix(text, "# User@Host: ") || strings.HasPrefix(text, "# User: ") || strings.HasPrefix(text, "# Query_time: ")
}

// A slowLog is what carries from one record to the next. The server writes the time and the database only when they change.
type slowLog struct {
	time   time.Time
	schema string
}

// readMySQLSlow reads the slow query log.
func (f *file) readMySQLSlow() {
	f.caveats = append(f.caveats, "MySQL's slow log has every statement only if long_query_time is 0, and shows failures only with log_slow_extra")
	var log slowLog
	for !f.stopped() {
		first, ok := f.lines.next()
		switch {
		case !ok:
			return
		case startsSlowRecord(first.text):
			f.lines.unread(first)
			f.readSlowRecord(&log)
		case first.tooLong || strings.TrimSpace(first.text) != "" && !mysqlBanner().MatchString(first.text):
			f.damaged(first.number, "it is not a line of MySQL's slow log")
		}
	}
}

func (f *file) readSlowRecord(log *slowLog) {
	entry := f.entry(Statement, 0)
	first, ok := f.lines.next()
	for ok && f.readSlowHeading(first.text, log, &entry) {
		first, ok = f.lines.next()
	}
	if !ok {
		f.damaged(f.lines.count, "the log ends before this record's statement")
		return
	}
	text, whole := f.gather(first, func(text string) (string, bool) {
		return "\n" + text, !startsSlowRecord(text) && !mysqlBanner().MatchString(text)
	})
	entry.Line = first.number
	entry.Time = log.time
	entry.Schema = log.schema
	entry.Connection = cmp.Or(entry.Connection, entry.User)
	command, isCommand := strings.CutPrefix(text, "# administrator command: ")
	switch {
	case isCommand && strings.HasPrefix(command, "Quit"):
		entry.Kind = Reset
		entry.User = ""
	case isCommand, namesPrepared().MatchString(text): // the log has the statement itself when it is executed
		return
	case !whole:
		entry.Fault = tooLong
	case !strings.HasSuffix(strings.TrimSpace(text), ";"): // the server ends each with one
		entry.Fault = cutShort
	}
	entry.SQL = text
	f.stop(f.emit(entry))
}

// readSlowHeading reads a line that comes before a record's statement, and reports whether it is one.
func (f *file) readSlowHeading(text string, log *slowLog, entry *Entry) bool {
	patterns := slow()
	if set := patterns.set.FindStringSubmatch(text); set != nil {
		if at, ok := f.clock.parse(set[1]); ok {
			log.time = at
		}
		return true
	}
	if use := patterns.use.FindStringSubmatch(text); use != nil {
		log.schema = use[1]
		return !f.nextStartsRecord() // or else USE is the statement itself
	}
	if !patterns.heading.MatchString(text) {
		return false
	}
	if at := patterns.time.FindStringSubmatch(text); at != nil {
		log.time = f.mysqlTime(at[1])
	}
	if login := patterns.login.FindStringSubmatch(text); login != nil {
		entry.User = cmp.Or(login[1], login[2])
		entry.Failed = false
		entry.MayHaveFailed = true
	}
	if thread := patterns.thread.FindStringSubmatch(text); thread != nil {
		entry.Connection = thread[1]
	}
	if schema := patterns.schema.FindStringSubmatch(text); schema != nil {
		log.schema = schema[1]
	}
	if code := patterns.errorCode.FindStringSubmatch(text); code != nil {
		entry.Failed = code[1] != "0"
		entry.MayHaveFailed = false
	}
	return true
}

func (f *file) nextStartsRecord() bool {
	next, ok := f.lines.next()
	if ok {
		f.lines.unread(next)
	}
	return !ok || startsSlowRecord(next.text)
}
