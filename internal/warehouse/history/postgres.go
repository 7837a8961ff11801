package history

import (
	"cmp"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/govlint/govlint/internal/base/source"
)

// A message is one message of PostgreSQL's log, in any of its formats.
type message struct {
	line                   int
	time                   time.Time
	connection             string
	user, database         string
	severity, text, detail string
	// command is what the backend was doing, such as BIND. The text format lacks it.
	command string
	// statement is the SQL that an error is about.
	statement string
}

// A postgresLog turns messages into entries. PostgreSQL logs a statement before it runs, and its failure
// afterwards, so each entry waits until its connection moves on. Those behind it wait too, to keep their order.
type postgresLog struct {
	queue []*waiting
	size  int
	// running maps a connection to its statement, while that is in the queue and may still fail.
	running map[string]*waiting
}

type waiting struct {
	Entry
	settled bool
	// bound is set for a statement that came by the extended protocol.
	bound bool
	// audited is pgaudit's number for the statement.
	audited string
}

// maxWaiting is how much of the log a statement waits for. A later failure is counted, but so is the read.
const maxWaiting = 4 << 20

func (f *file) addMessage(m *message) {
	log := f.postgres
	switch m.severity {
	case "LOG":
		f.addLogMessage(m)
	case "ERROR", "FATAL", "PANIC":
		running := log.running[m.connection]
		log.settle(m.connection)
		if running != nil && running.SQL == m.statement && (!running.bound || failedWhileRunning(m)) {
			running.Failed = true
		} else if m.statement != "" {
			failure := f.postgresEntry(Statement, m)
			failure.SQL = m.statement
			failure.Failed = true
			log.push(failure)
		}
	}
	f.stop(log.release(f.emit, maxWaiting))
}

var runTimeError = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`violates|canceling statement|division by zero|deadlock|could not serialize`)
})

// failedWhileRunning tells the failure of the logged run of a prepared statement from that of its next run,
// which is never logged if it fails early. In doubt, the logged run stands as a read.
func failedWhileRunning(m *message) bool {
	if m.command != "" {
		return m.command != "BIND" && m.command != "PARSE"
	}
	return runTimeError().MatchString(m.text)
}

func (f *file) addLogMessage(m *message) {
	log := f.postgres
	text, timed := cutDuration(m.text)
	entry := f.postgresEntry(Statement, m)
	entry.settled = timed
	verb, rest, _ := strings.Cut(text, " ")
	switch {
	case verb == "statement:":
		entry.SQL = rest
		entry.Prepared = cutLabel(m.detail, "prepare: ")
	case verb == "execute" && !strings.HasPrefix(rest, "fetch from "): // a fetch gets more rows of one run
		_, entry.SQL, _ = strings.Cut(rest, ": ")
		entry.Parameters = parameters(m.detail)
		entry.bound = true
	case verb == "AUDIT:":
		if !log.fromAudit(entry, rest) {
			return
		}
	case strings.HasPrefix(text, "connection authorized:"):
		entry.Kind = Reset
		entry.settled = true
		entry.User = cmp.Or(m.user, settingIn(text, "user"))
		entry.Database = cmp.Or(m.database, settingIn(text, "database"))
	case verb == "disconnection:":
		entry.Kind = Reset
		entry.settled = true
		entry.User = ""
		entry.Database = ""
	default:
		if timed && text == "" {
			log.settle(m.connection)
		}
		return
	}
	log.settle(m.connection)
	log.push(entry)
}

func (f *file) postgresEntry(kind Kind, m *message) *waiting {
	entry := f.entry(kind, m.line)
	entry.Time = m.time
	entry.Connection = m.connection
	entry.User = m.user
	entry.Database = m.database
	return &waiting{Entry: entry, settled: true}
}

// cutDuration removes "duration: 1.5 ms" from the start of a message.
func cutDuration(text string) (rest string, found bool) {
	if !strings.HasPrefix(text, "duration: ") {
		return text, false
	}
	_, rest, _ = strings.Cut(text, " ms")
	return strings.TrimLeft(rest, " "), true
}

// cutLabel removes a label in either letter case, since versions differ. It returns "" if there is none.
func cutLabel(text, label string) string {
	if len(text) < len(label) || !strings.EqualFold(text[:len(label)], label) {
		return ""
	}
	return text[len(label):]
}

// settingIn returns the value of " name=value" in a message.
func settingIn(text, name string) string {
	_, rest, _ := strings.Cut(text, " "+name+"=")
	value, _, _ := strings.Cut(rest, " ")
	return value
}

var parameterValue = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$\d+ = (NULL|'(?:[^']|'')*')`) })

// parameters reads "parameters: $1 = 'a', $2 = NULL".
func parameters(detail string) (values []string) {
	const longest = 4 << 10 // values this long are data, and no part of a filter
	list := cutLabel(detail, "parameters: ")
	if len(list) > longest {
		return nil
	}
	for _, match := range parameterValue().FindAllStringSubmatch(list, -1) {
		values = append(values, match[1])
	}
	return values
}

// fromAudit reads a line of pgaudit's, and reports whether it is a new statement: pgaudit repeats one for each table.
func (log *postgresLog) fromAudit(entry *waiting, text string) bool {
	const number, subNumber, statement = 1, 2, 7
	cells, err := source.NewCSVReader(strings.NewReader(text), ',').Read()
	if err != nil || len(cells) <= statement {
		entry.Fault = cutShort
		return true
	}
	entry.SQL = cells[statement]
	entry.audited = cells[number] + "." + cells[subNumber]
	running := log.running[entry.Connection]
	if running != nil && running.audited == "" && strings.Contains(running.SQL, entry.SQL) {
		return false // log_statement has it too
	}
	return entry.SQL != "<previously logged>" && (running == nil || running.audited != entry.audited)
}

func (log *postgresLog) push(entry *waiting) {
	log.queue = append(log.queue, entry)
	log.size += entry.size()
	if !entry.settled {
		log.running[entry.Connection] = entry
	}
}

func (log *postgresLog) settle(connection string) {
	if running := log.running[connection]; running != nil {
		running.settled = true
		delete(log.running, connection)
	}
}

// release emits the settled entries at the head of the queue, and others until it holds at most keep bytes.
func (log *postgresLog) release(emit func(Entry) error, keep int) error {
	for len(log.queue) > 0 && (log.queue[0].settled || log.size > keep) {
		head := log.queue[0]
		if !head.settled {
			log.settle(head.Connection)
		}
		log.queue[0] = nil
		log.queue = log.queue[1:]
		log.size -= head.size()
		if err := emit(head.Entry); err != nil {
			return err
		}
	}
	return nil
}

// postgresColumns is how many fields a row of csvlog has at least.
const postgresColumns = 22

// addCSVMessage reads a row of csvlog, and reports whether it is one.
func (f *file) addCSVMessage(cells []string, line int) bool {
	if len(cells) < postgresColumns {
		return false
	}
	at, ok := f.clock.parse(cells[0])
	if ok {
		f.addMessage(&message{
			line: line, time: at, user: cells[1], database: cells[2], connection: cells[5],
			command: cells[7], severity: cells[11], text: cells[13], detail: cells[14], statement: cells[19],
		})
	}
	return ok
}

// addJSONMessage reads an object of jsonlog, or one that has csvlog's names, as CloudNativePG writes.
func (f *file) addJSONMessage(r record, line int) {
	at, _ := f.clock.parse(r.get("timestamp", "logtime", "recordlogtime"))
	if payload, ok := r["textpayload"]; ok { // Cloud SQL wraps the text format
		f.addPayload(payload, line, at)
		return
	}
	f.addMessage(&message{
		line: line, time: at,
		user:       r.get("user", "username", "recordusername"),
		database:   r.get("dbname", "databasename", "recorddatabasename"),
		connection: r.get("sessionid", "recordsessionid", "pid"),
		command:    r.get("ps", "commandtag", "recordcommandtag"),
		severity:   r.get("errorseverity", "recorderrorseverity"),
		text:       cmp.Or(r["message"], r["recordmessage"]),
		detail:     cmp.Or(r["detail"], r["recorddetail"]),
		statement:  cmp.Or(r["statement"], r["query"], r["recordquery"]),
	})
}
