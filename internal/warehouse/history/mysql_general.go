package history

import (
	"regexp"
	"strings"
	"sync"
	"time"
)

const mysqlTimePattern = `\d{4}-\d\d-\d\dT[\d:.]+(?:Z|[+-]\d\d:\d\d)?|\d{6} [ \d]?\d:\d\d:\d\d`

var (
	// generalRecord matches the start of a record of the general log: its time, its thread and its command.
	generalRecord = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:(` + mysqlTimePattern + `)\s*|\t\s*| {8,})(\d+) (` +
			`Query|Connect|Quit|Init DB|Prepare|Execute|Close stmt|Reset stmt|Long Data|Fetch|Field List|Change user|Reset Connection|` +
			`Statistics|Processlist|Ping|Kill|Refresh|Shutdown|Debug|Set option|Sleep|Daemon|Error|` +
			`Binlog Dump GTID|Binlog Dump|Connect Out|Register Slave|Register Replica|Create DB|Drop DB)(?:\t|$| +)`)
	})
	// mysqlBanner matches the lines that the server writes to either log when it opens it.
	mysqlBanner = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(\S.*, Version: .* started with:|(?i:Tcp port): \d+.*|Time\s+Id\s+Command\s+Argument)\s*$`)
	})
	mysqlLogin = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(.*)@\S* (?:as .* )?on ?(\S*)`) })
)

// readMySQLGeneral reads the general query log.
func (f *file) readMySQLGeneral() {
	f.caveats = append(f.caveats, "MySQL's general log does not say which statements failed, so all count as having run")
	var at time.Time // older servers give the time only when it changes
	for !f.stopped() {
		first, ok := f.lines.next()
		if !ok {
			return
		}
		start := generalRecord().FindStringSubmatch(first.text)
		if start == nil {
			if first.tooLong || strings.TrimSpace(first.text) != "" && !mysqlBanner().MatchString(first.text) {
				f.damaged(first.number, "it is not a line of MySQL's general log")
			}
			continue
		}
		if start[1] != "" {
			at = f.mysqlTime(start[1])
		}
		entry := f.entry(Statement, first.number)
		entry.Time = at
		entry.MayHaveFailed = true
		entry.Connection = start[2]
		first.text = first.text[len(start[0]):]
		f.addCommand(entry, start[3], first)
	}
}

func (f *file) addCommand(entry Entry, command string, argument line) {
	switch command {
	case "Query", "Execute", "Prepare":
		text, whole := f.gather(argument, func(text string) (string, bool) {
			return "\n" + text, !generalRecord().MatchString(text) && !mysqlBanner().MatchString(text)
		})
		// The log follows PREPARE and EXECUTE with the statement that they stand for.
		if command == "Prepare" || command == "Query" && namesPrepared().MatchString(text) {
			return
		}
		entry.SQL = text
		if !whole {
			entry.Fault = tooLong
		}
	case "Connect", "Change user":
		login := mysqlLogin().FindStringSubmatch(argument.text)
		if login == nil || strings.HasPrefix(argument.text, "Access denied") {
			return
		}
		entry.Kind = Reset
		entry.User = login[1]
		if login[2] != "" {
			f.stop(f.emit(entry))
			entry.Kind = Setup
			entry.SQL = useStatement(login[2])
		}
	case "Init DB":
		entry.Kind = Setup
		entry.SQL = useStatement(strings.TrimSpace(argument.text))
	case "Quit":
		entry.Kind = Reset
	default:
		return
	}
	f.stop(f.emit(entry))
}

var namesPrepared = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)^\s*(PREPARE|EXECUTE)\s[^;]*;?\s*$`) })

func useStatement(database string) string {
	return "USE `" + strings.ReplaceAll(database, "`", "``") + "`"
}

// mysqlTime reads the time of either log. It returns the zero time if it cannot.
func (f *file) mysqlTime(text string) time.Time {
	if at, err := time.ParseInLocation("060102 15:04:05", strings.Join(strings.Fields(text), " "), f.clock.parser.Zone); err == nil {
		return at.UTC()
	}
	at, _ := f.clock.parse(text)
	return at
}
