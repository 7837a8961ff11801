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
	zoneLayouts  = []string{"Z07:00", "", " Z07:00", "Z0700", " Z0700", "Z07"}
)

// ParseTime reads an instant in RFC 3339, or in another spelling that has only one meaning.
// Without a zone it is in UTC, and without a time of day it is midnight.
func ParseTime(text string) (time.Time, error) {
	upper := strings.TrimSuffix(strings.ToUpper(strings.TrimSpace(text)), " UTC")
	for _, date := range dateLayouts {
		for _, clock := range clockLayouts {
			for _, zone := range zoneLayouts {
				if t, err := time.Parse(date+clock+zone, upper); err == nil {
					return t.UTC(), nil
				}
			}
		}
	}
	return time.Time{}, fmt.Errorf("%q is not a date with one meaning; write the year first, as in 2026-07-30 or 2026-07-30T09:00:00Z", text)
}
