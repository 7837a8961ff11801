package source

import (
	"fmt"
	"strings"
	"time"
)

// The parts of the spellings that ParseTime reads.
var (
	dateLayouts = []string{
		"2006-1-2", "2006/1/2", "2006.1.2", "20060102",
		"2 Jan 2006", "2-Jan-2006", "2 January 2006", "Jan 2, 2006", "January 2, 2006",
	}
	clockLayouts = []string{"T15:04:05", "", " 15:04:05", "T15:04", " 15:04"}
	zoneLayouts  = []string{"Z07:00", "", " Z07:00", "Z0700", " Z0700", "Z07", " Z07"}
)

// ParseTime reads an instant in RFC 3339, or in another spelling that has only one meaning.
// Without a zone it is in UTC, and without a time of day it is midnight.
func ParseTime(text string) (time.Time, error) {
	parser := TimeParser{Zone: time.UTC}
	return parser.Parse(text)
}

// FormatTime writes an instant as the tools' answers and the ledger's exports show it: in UTC, to the millisecond.
func FormatTime(t time.Time) string { return t.UTC().Format("2006-01-02T15:04:05.000Z") }

// A TimeParser reads the spellings that ParseTime does, and is quick when many times share one.
type TimeParser struct {
	// Zone is that of a time which gives none.
	Zone       *time.Location
	lastLayout string
}

// Parse reads an instant, and returns it in UTC.
func (p *TimeParser) Parse(text string) (time.Time, error) {
	zone := p.Zone
	upper, isUTC := strings.CutSuffix(strings.ToUpper(strings.TrimSpace(text)), " UTC")
	if isUTC {
		zone = time.UTC
	}
	if t, err := time.ParseInLocation(p.lastLayout, upper, zone); err == nil && p.lastLayout != "" {
		return t.UTC(), nil
	}
	for _, date := range dateLayouts {
		for _, clock := range clockLayouts {
			for _, offset := range zoneLayouts {
				if t, err := time.ParseInLocation(date+clock+offset, upper, zone); err == nil {
					p.lastLayout = date + clock + offset
					return t.UTC(), nil
				}
			}
		}
	}
	return time.Time{}, fmt.Errorf("%q is not a date with one meaning; write the year first, as in 2026-07-30 or 2026-07-30T09:00:00Z", text)
}
