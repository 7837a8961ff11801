package history

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"
)

// maxPreamble is how many lines are searched for one that shows the format. A file may start in the middle of a record.
const maxPreamble = 500

var (
	csvLogRow = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^"?` + timePattern + `"?,[^,]*,[^,]*,\d*,`) })
	anyTime   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(timePattern + `|` + mysqlTimePattern) })
)

// recognise finds the file's source and format by its shape. wanted, if given, is the source.
func (f *file) recognise(wanted Source) error {
	var seen []line
	empty := true
	for f.read == nil && len(seen) < maxPreamble {
		l, ok := f.lines.next()
		if !ok {
			break
		}
		seen = append(seen, l)
		trimmed := strings.TrimSpace(l.text)
		if trimmed == "" && !l.tooLong || mysqlBanner().MatchString(l.text) {
			continue
		}
		if empty && strings.Contains(trimmed, "\r") && f.atEnd() {
			return errors.New("its lines end in CR alone; save it with LF or CRLF")
		}
		if h := findHeader(l.text); h != nil && !wanted.isLog() {
			return f.useHeader(h, wanted) // the lines above it are a title
		}
		f.recogniseLine(l, empty, wanted)
		empty = false
	}
	if f.read == nil && !empty {
		return errors.New(`it is not a query history that govlint knows; see "govlint audit --help"`)
	}
	if wanted != "" && f.source != wanted && !empty {
		return fmt.Errorf("it has the shape of a history from %s, not %s", f.source, wanted)
	}
	f.lines.unread(seen...)
	f.findStart()
	return nil
}

func (f *file) atEnd() bool {
	next, ok := f.lines.next()
	if ok {
		f.lines.unread(next)
	}
	return !ok
}

func (f *file) useHeader(h *header, wanted Source) error {
	f.source = cmp.Or(wanted, sourceOf(h.record(h.keys)))
	if f.source == "" {
		return errors.New("its header does not show which warehouse it is from; give --source")
	}
	f.read = func() { f.eachRow(h, f.addRow) }
	return nil
}

func (f *file) recogniseLine(l line, isFirst bool, wanted Source) {
	trimmed := strings.TrimSpace(l.text)
	_, _, _, hasSeverity := cutSeverity(l.text)
	switch {
	case strings.HasPrefix(trimmed, "{"):
		f.recogniseJSON(l, wanted, f.eachJSON)
	case isFirst && (trimmed == "[" || strings.HasPrefix(trimmed, "[{")):
		f.recogniseJSON(l, wanted, f.eachJSONItem)
	case csvLogRow().MatchString(l.text):
		f.source = Postgres
		f.read = func() { f.eachCSV(',', f.addCSVMessage) }
	case startsSlowRecord(l.text):
		f.source = MySQL
		f.read = f.readMySQLSlow
	case generalRecord().MatchString(l.text):
		f.source = MySQL
		f.read = f.readMySQLGeneral
	case hasSeverity:
		f.source = Postgres
		f.read = f.readPostgresText
	}
}

// recogniseJSON looks at the fields of the object that starts on a line.
func (f *file) recogniseJSON(first line, wanted Source, each func(func(record, int))) {
	f.lines.unread(first)
	feed := &lineFeed{lines: f.lines}
	decoder := newJSONDecoder(feed)
	if decoder.PeekKind() == '[' {
		_, _ = decoder.ReadToken() // it was just seen
	}
	r := record{}
	_ = r.addJSON(decoder, "") // the fields before any damage may be enough
	feed.skipLine()

	source := sourceOf(r)
	if r.has(textFields...) && source != Postgres && !wanted.isLog() {
		source = cmp.Or(wanted, source)
	}
	if source == "" {
		return
	}
	use := f.addRow
	if source == Postgres {
		use = f.addJSONMessage
	}
	f.source = source
	f.read = func() { each(use) }
}

// findStart looks for a time in the first lines of a log.
func (f *file) findStart() {
	const searched = 50
	var seen []line
	for f.source.isLog() && f.start.IsZero() && len(seen) < searched {
		l, ok := f.lines.next()
		if !ok {
			break
		}
		seen = append(seen, l)
		if len(l.text) >= len("Jan 02 15:04:05") {
			f.start = f.prefix.syslogTime(l.text[:len("Jan 02 15:04:05")], f.clock)
		}
		if found := anyTime().FindString(l.text); found != "" && f.start.IsZero() {
			f.start = f.mysqlTime(found)
		}
	}
	f.lines.unread(seen...)
}
