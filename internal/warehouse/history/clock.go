package history

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"github.com/govlint/govlint/internal/base/source"
)

// zoneOffsets are the abbreviations that stand for one zone only. CST and IST each stand for several.
var zoneOffsets = map[string]string{
	"UTC": "Z", "GMT": "Z", "WET": "Z", "WEST": "+01:00", "BST": "+01:00", "CET": "+01:00", "CEST": "+02:00",
	"EET": "+02:00", "EEST": "+03:00", "MSK": "+03:00", "SAST": "+02:00", "HKT": "+08:00", "JST": "+09:00", "KST": "+09:00",
	"AWST": "+08:00", "ACST": "+09:30", "ACDT": "+10:30", "AEST": "+10:00", "AEDT": "+11:00", "NZST": "+12:00", "NZDT": "+13:00",
	"EST": "-05:00", "EDT": "-04:00", "CDT": "-05:00", "MST": "-07:00", "MDT": "-06:00", "PST": "-08:00", "PDT": "-07:00",
}

// A clock reads the times of one file.
type clock struct {
	parser    source.TimeParser
	zoneGiven bool
	// unknownZone is an abbreviation that was read as UTC for lack of anything better.
	unknownZone string
}

func newClock(zone *time.Location) *clock {
	return &clock{parser: source.TimeParser{Zone: cmp.Or(zone, time.UTC)}, zoneGiven: zone != nil}
}

func (c *clock) parse(text string) (time.Time, bool) {
	if count, err := strconv.ParseFloat(text, 64); err == nil {
		return fromEpoch(count)
	}
	if space := strings.LastIndexByte(text, ' '); space > 0 && isAbbreviation(text[space+1:]) {
		abbreviation := text[space+1:]
		text = text[:space]
		offset, known := zoneOffsets[abbreviation]
		switch {
		case known:
			text += offset
		case !c.zoneGiven:
			c.unknownZone = abbreviation
		}
	}
	at, err := c.parser.Parse(text)
	return at, err == nil
}

func isAbbreviation(word string) bool {
	return len(word) >= 3 && len(word) <= 5 && strings.Trim(word, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") == ""
}

// fromEpoch reads a count of seconds, milliseconds, microseconds or nanoseconds since 1970, by its size.
func fromEpoch(count float64) (time.Time, bool) {
	const earliest, latest = 1e8, 1e10 // the years 1973 and 2286, in seconds
	for perSecond := 1.0; perSecond <= 1e9; perSecond *= 1000 {
		if seconds := count / perSecond; seconds >= earliest && seconds < latest {
			return time.UnixMicro(int64(seconds*1e6 + 0.5)).UTC(), true
		}
	}
	return time.Time{}, false
}
