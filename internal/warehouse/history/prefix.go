package history

import (
	"cmp"
	"regexp"
	"strings"
	"sync"
	"time"
)

// A prefixReader finds the time, the connection, the user and the database in what log_line_prefix makes.
type prefixReader struct {
	// exact is the pattern of a log_line_prefix that the user gave, or nil.
	exact *regexp.Regexp
	// now dates syslog's lines, which have no year.
	now time.Time
}

const timePattern = `\d{4}-\d\d-\d\d[ T]\d\d:\d\d:\d\d(?:\.\d+)?(?:Z|[+-]\d\d:?\d\d| [+-]\d\d(?::?\d\d)?| [A-Z]{3,5}\b)?`

// usual holds the patterns that find each part in the prefixes that people and hosts commonly set.
var usual = sync.OnceValue(func() (patterns struct{ time, session, process, setting, login *regexp.Regexp }) {
	patterns.time = regexp.MustCompile(timePattern)
	patterns.process = regexp.MustCompile(`\[(?:postgres\.)?(\d+)(?:-\d+)?\]|\bpid=(\d+)`)
	patterns.session = regexp.MustCompile(`\b[0-9a-f]{8}\.[0-9a-f]+\b`)
	patterns.setting = regexp.MustCompile(`\b(user|usr|u|db|database|dbname|d)=([^\s,;]*)`)
	patterns.login = regexp.MustCompile(`([^\s:]+)@([^\s:@]+)`)
	return patterns
})

// compilePrefix turns a log_line_prefix into a pattern with a named group for each part that matters.
func compilePrefix(setting string) *regexp.Regexp {
	groups := map[byte]string{
		'm': `(?P<time>` + timePattern + `)`, 't': `(?P<time>` + timePattern + `)`, 'n': `(?P<time>[\d.]+)`,
		'p': `(?P<connection>\d+)`, 'c': `(?P<connection>[0-9a-f.]+)`, 'u': `(?P<user>.*?)`, 'd': `(?P<database>.*?)`,
		's': timePattern, 'l': `\d+`, '%': `%`,
	}
	pattern := ""
	optional := false
	escapes := regexp.MustCompile(`%-?\d*.|[^%]+`)
	for _, part := range escapes.FindAllString(strings.TrimSpace(setting), -1) {
		switch letter := part[len(part)-1]; {
		case part[0] != '%':
			pattern += regexp.QuoteMeta(part)
		case letter == 'q' && !optional: // the rest is left out for the server's own processes
			pattern += `(?:`
			optional = true
		case len(part) > 2: // padded
			pattern += ` *` + cmp.Or(groups[letter], `.*?`) + ` *`
		default:
			pattern += cmp.Or(groups[letter], `.*?`)
		}
	}
	if optional {
		pattern += `)?`
	}
	return regexp.MustCompile(pattern + ` *$`)
}

func (p *prefixReader) read(prefix string, c *clock) *message {
	m := p.readExact(prefix, c)
	if m == nil {
		m = readUsual(prefix, c)
	}
	if m.time.IsZero() && len(prefix) >= len(time.Stamp) {
		m.time = p.syslogTime(prefix[:len(time.Stamp)], c)
	}
	if m.user == "[unknown]" {
		m.user = ""
	}
	if m.database == "[unknown]" {
		m.database = ""
	}
	m.connection = cmp.Or(m.connection, m.user+"@"+m.database)
	return m
}

func (p *prefixReader) readExact(prefix string, c *clock) *message {
	if p.exact == nil {
		return nil
	}
	match := p.exact.FindStringSubmatch(prefix)
	if match == nil {
		return nil
	}
	part := func(name string) string {
		if i := p.exact.SubexpIndex(name); i >= 0 {
			return match[i]
		}
		return ""
	}
	m := &message{connection: part("connection"), user: part("user"), database: part("database")}
	m.time, _ = c.parse(part("time"))
	return m
}

func readUsual(prefix string, c *clock) *message {
	m := &message{}
	patterns := usual()
	if at := patterns.time.FindStringIndex(prefix); at != nil {
		m.time, _ = c.parse(prefix[at[0]:at[1]])
		prefix = prefix[:at[0]] + prefix[at[1]:]
	}
	if match := patterns.process.FindStringSubmatch(prefix); match != nil {
		m.connection = cmp.Or(match[1:]...)
	}
	m.connection = cmp.Or(patterns.session.FindString(prefix), m.connection) // unlike a process's id, it is never used again
	if strings.Contains(prefix, "=") {
		for _, setting := range patterns.setting.FindAllStringSubmatch(prefix, -1) {
			if setting[1][0] == 'u' {
				m.user = cmp.Or(m.user, setting[2])
			} else {
				m.database = cmp.Or(m.database, setting[2])
			}
		}
	}
	if m.user != "" {
		return m
	}
	if login := patterns.login.FindStringSubmatch(prefix); login != nil {
		m.user = login[1]
		m.database = login[2]
	}
	return m
}

// syslogTime dates a line in the last twelve months.
func (p *prefixReader) syslogTime(text string, c *clock) time.Time {
	at, err := time.ParseInLocation(time.Stamp, text, c.parser.Zone)
	if err != nil {
		return time.Time{}
	}
	at = at.AddDate(p.now.Year(), 0, 0)
	if at.After(p.now.AddDate(0, 0, 1)) {
		at = at.AddDate(-1, 0, 0)
	}
	return at.UTC()
}
