package history

import (
	"regexp"
	"strings"
	"sync"
	"time"
)

// severities are the labels that end the prefix of a line in PostgreSQL's text format.
var severities = map[string]bool{
	"LOG": true, "ERROR": true, "FATAL": true, "PANIC": true, "WARNING": true, "NOTICE": true, "INFO": true, "DEBUG": true,
	"DETAIL": false, "HINT": false, "QUERY": false, "CONTEXT": false, "LOCATION": false, "STATEMENT": false, "BACKTRACE": false,
}

// cutSeverity splits a line at its label. A label that starts no message is a part of the message before it.
func cutSeverity(text string) (prefix, label, rest string, found bool) {
	const longestPrefix = 1024
	for at := 0; at < longestPrefix; {
		colon := strings.Index(text[at:], ": ")
		if colon < 0 {
			break
		}
		at += colon
		start := len(strings.TrimRight(text[:at], "ABCDEFGHIJKLMNOPQRSTUVWXYZ"))
		if _, ok := severities[text[start:at]]; ok {
			return text[:start], text[start:at], strings.TrimLeft(text[at+1:], " "), true
		}
		at += len(": ")
	}
	return "", "", "", false
}

var (
	// syslogPiece matches the start of a piece of a message that went through syslog, and gives the piece's number.
	syslogPiece = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^\S+(?: +\d+ [\d:]{8})? (?:\S+ )?[^\s\[]+\[[^\]]*\]:? (?:\[\w+\] )?\[\d+-(\d+)\] ?`)
	})
	// laterStatement matches the start of a logged statement.
	laterStatement = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`LOG:  (duration: [\d.]+ ms  )?(statement:|execute )`)
	})
	// sqlState is the code that log_error_verbosity = verbose puts before each message.
	sqlState = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[0-9A-Z]{5}: `) })
)

// continuation returns the text that a line adds to the one before it.
func continuation(text string) (added string, ok bool) {
	if rest, ok := strings.CutPrefix(text, "\t"); ok {
		return "\n" + rest, true
	}
	if strings.HasPrefix(text, "    ") { // the tab, as some collectors save it
		return "\n" + text, true
	}
	if start := text[:min(len(text), 160)]; !strings.Contains(start, "]: [") && !strings.Contains(start, "] [") {
		return "", false
	}
	piece := syslogPiece().FindStringSubmatch(text)
	if piece == nil || piece[1] == "1" {
		return "", false
	}
	rest := text[len(piece[0]):]
	for _, tab := range []string{"#011", "\t", "^I", "    "} {
		if line, ok := strings.CutPrefix(rest, tab); ok {
			return "\n" + line, true
		}
	}
	// syslog splits a long line before a blank, so anything else that has a label starts a part of the message.
	if _, _, _, labelled := cutSeverity(rest); labelled {
		return "", false
	}
	return rest, true
}

// readPostgresText reads the format that PostgreSQL writes to stderr and to syslog.
func (f *file) readPostgresText() {
	for !f.stopped() {
		first, ok := f.lines.next()
		if !ok {
			return
		}
		text, whole := f.gather(first, continuation)
		if !whole {
			f.damaged(first.number, tooLong)
		} else if strings.TrimSpace(text) != "" {
			f.addTextLine(text, first.number, time.Time{})
		}
	}
}

// addTextLine takes a line with its continuations. The parts of a message are held until the next one starts.
func (f *file) addTextLine(text string, line int, logged time.Time) {
	prefix, label, rest, found := cutSeverity(text)
	if !found {
		f.damaged(line, "it is not a line of PostgreSQL's log in English")
		return
	}
	switch {
	case severities[label]:
		f.endMessage()
		f.message = f.prefix.read(prefix, f.clock)
		f.message.line = line
		f.message.severity = label
		f.message.text = rest
		if len(rest) > 7 && rest[5] == ':' && sqlState().MatchString(rest) && !strings.HasPrefix(rest, "AUDIT") {
			f.message.text = rest[7:]
		}
		if !logged.IsZero() {
			f.message.time = logged
		}
	case f.message != nil && label == "DETAIL":
		f.message.detail = rest
	case f.message != nil && label == "STATEMENT":
		f.message.statement = rest
	}
	// A client can name its application so that the prefix looks like a message, which then hides the real one.
	firstLine, _, _ := strings.Cut(rest, "\n")
	if strings.Contains(firstLine, "LOG:  ") && laterStatement().MatchString(firstLine) {
		f.damaged(line, "it holds the start of a second message, so it can be read in two ways")
	}
}

// A payload is a line of the text format that came inside JSON, where its continuations may be objects of their own.
type payload struct {
	text   strings.Builder
	line   int
	logged time.Time
}

func (f *file) addPayload(text string, line int, logged time.Time) {
	text = strings.ReplaceAll(text, "\n\t", "\n")
	added, continues := continuation(text)
	switch {
	case !continues || f.payload == nil:
		f.endPayload()
		f.payload = &payload{line: line, logged: logged}
		f.payload.text.WriteString(text)
	case f.payload.text.Len() > maxRecord:
		f.damaged(line, tooLong)
	default:
		f.payload.text.WriteString(added)
	}
}

func (f *file) endPayload() {
	if f.payload != nil && strings.TrimSpace(f.payload.text.String()) != "" {
		f.addTextLine(f.payload.text.String(), f.payload.line, f.payload.logged)
	}
	f.payload = nil
}

func (f *file) endMessage() {
	if f.message != nil {
		f.addMessage(f.message)
		f.message = nil
	}
}
