package resolver

import (
	"strconv"
	"strings"
	"time"

	"github.com/govlint/govlint/internal/sql/syntax"
)

const day = 24 * time.Hour

// A moment is a fixed instant, or a range of offsets from the clock. It is a range
// because months differ in length, and CURRENT_DATE is up to a day ago.
type moment struct {
	at               time.Time
	earliest, latest time.Duration
}

// proveBounds records what a top-level term of WHERE says about a time column.
func (r *resolver) proveBounds(sc *scope, op *syntax.Op) {
	switch {
	case op.Op == syntax.OpBetween && len(op.Args) == 3:
		r.bound(sc, op.Args[0], op.Args[1], false)
		r.bound(sc, op.Args[0], op.Args[2], true)
	case len(op.Args) != 2:
	case op.Op == syntax.OpLess, op.Op == syntax.OpLessEq, op.Op == syntax.OpGreater, op.Op == syntax.OpGreaterEq:
		upper := op.Op == syntax.OpLess || op.Op == syntax.OpLessEq
		r.bound(sc, op.Args[0], op.Args[1], upper)
		r.bound(sc, op.Args[1], op.Args[0], !upper)
	}
}

func (r *resolver) bound(sc *scope, subject, limit syntax.Expr, upper bool) {
	ref, ok := subject.(*syntax.ColumnRef)
	if !ok {
		return
	}
	when, ok := r.moment(limit)
	if ok && r.naming.ColumnsBeatWords {
		ok = r.clockIsClock(sc, limit)
	}
	if !ok {
		return
	}
	// Without its parents: a subquery's WHERE does not limit the outer query's table.
	m, fields := r.lookup(&scope{sources: sc.sources}, ref.Name)
	n := r.nodes[m.value]
	if n.effect != isColumn || n.access < 0 || fields > 0 || r.reordered[n.table] { // a column that was dropped may be back with other values
		return
	}
	b := Bound{Column: n.name, Upper: upper, Offset: when.earliest}
	if upper {
		b.Offset = when.latest
	}
	if !when.at.IsZero() {
		b.At = when.at.Add(b.Offset)
		b.Offset = 0
	}
	access := &r.out.Tables[n.access]
	access.Bounds = append(access.Bounds, b)
}

// clockIsClock reports whether no column takes the place of current_date, or its like, in e.
func (r *resolver) clockIsClock(sc *scope, e syntax.Expr) bool {
	taken := false
	syntax.Walk(e, func(n syntax.Node) bool {
		if word, ok := n.(*syntax.Literal); ok && word.Kind == syntax.Word && !taken {
			_, taken = r.columnBehind(sc, word.Value, word.Span)
		}
		return true
	})
	return !taken
}

func (r *resolver) moment(e syntax.Expr) (moment, bool) {
	switch e := e.(type) {
	case *syntax.Literal:
		if e.Kind == syntax.String {
			at, ok := parseInstant(e.Value)
			return moment{at: at}, ok
		}
		if e.Kind == syntax.Word {
			return clockNamed(e.Value)
		}
	case *syntax.Cast:
		return r.castMoment(e)
	case *syntax.Op:
		if len(e.Args) == 2 && (e.Op == syntax.OpAdd || e.Op == syntax.OpSub) {
			return r.shifted(e.Args[0], intervalText(e.Args[1]), e.Op == syntax.OpSub)
		}
	case *syntax.Call:
		if len(e.Name) == 1 && !r.functions[e.Name[0].Key] {
			return r.callMoment(e.Name[0].Key, e.Args)
		}
	}
	return moment{}, false
}

func (r *resolver) castMoment(e *syntax.Cast) (moment, bool) {
	m, ok := r.moment(e.X)
	switch {
	case !ok || len(e.With) > 0:
		return m, false
	case e.Type.Key != "date":
		return m, strings.HasPrefix(e.Type.Key, "timestamp") || strings.HasPrefix(e.Type.Key, "datetime")
	case m.at.IsZero() || m.earliest != 0:
		m.earliest -= day
	default:
		m.at = m.at.Truncate(day)
	}
	return m, true
}

func (r *resolver) callMoment(name string, args []syntax.Expr) (moment, bool) {
	switch {
	case len(args) == 0:
		return clockNamed(name)
	case len(args) == 1 && name == "timestamp":
		return r.moment(args[0])
	case len(args) == 2 && (name == "timestamp_sub" || name == "datetime_sub" || name == "date_sub"):
		return r.shifted(args[0], intervalText(args[1]), true)
	case len(args) == 2 && (name == "timestamp_add" || name == "datetime_add" || name == "date_add"):
		return r.shifted(args[0], intervalText(args[1]), false)
	case len(args) == 3 && (name == "dateadd" || name == "timestampadd" || name == "date_add"):
		if unit, ok := args[0].(*syntax.Literal); ok {
			at := args[1].Pos()
			return r.shifted(args[2], r.text[at.Start:at.End]+" "+unit.Value, false)
		}
	}
	return moment{}, false
}

func clockNamed(name string) (moment, bool) {
	switch name {
	case "current_timestamp", "now", "localtimestamp", "current_datetime", "getdate", "getutcdate", "sysdate",
		"sysdatetime", "sysutcdatetime", "utc_timestamp", "transaction_timestamp", "statement_timestamp":
		return moment{}, true
	case "current_date", "curdate", "today":
		return moment{earliest: -day}, true
	}
	return moment{}, false
}

// intervalText spells a constant interval as "30 days", and anything else as "".
func intervalText(e syntax.Expr) string {
	var amount syntax.Expr
	var unit string
	switch e := e.(type) {
	case *syntax.Interval:
		amount = e.Value
		unit = e.Unit
	case *syntax.Cast:
		if e.Type.Key == "interval" {
			amount = e.X
		}
	}
	if text, ok := amount.(*syntax.Literal); ok {
		return text.Value + " " + unit
	}
	return ""
}

func (r *resolver) shifted(from syntax.Expr, interval string, back bool) (moment, bool) {
	m, ok := r.moment(from)
	words := strings.Fields(strings.ToLower(interval))
	if !ok || len(words) == 0 || len(words)%2 != 0 {
		return m, false
	}
	for i := 0; i < len(words); i += 2 {
		n, err := strconv.ParseInt(words[i], 10, 32)
		shortest, longest := unitLength(strings.TrimSuffix(words[i+1], "s"))
		const century = 36525 * day // past it, a Duration could overflow and wrap into the window
		if err != nil || longest == 0 || max(n, -n) > int64(century/longest) {
			return m, false
		}
		if back {
			n = -n
		}
		a := time.Duration(n) * shortest
		b := time.Duration(n) * longest
		m.earliest += min(a, b)
		m.latest += max(a, b)
		if m.earliest < -century || m.latest > century {
			return m, false
		}
	}
	return m, true
}

func unitLength(unit string) (shortest, longest time.Duration) {
	switch unit {
	case "second":
		return time.Second, time.Second
	case "minute":
		return time.Minute, time.Minute
	case "hour":
		return time.Hour, time.Hour
	case "day":
		return day, day
	case "week":
		return 7 * day, 7 * day
	case "month":
		return 28 * day, 31 * day
	case "year":
		return 365 * day, 366 * day
	}
	return 0, 0
}

// parseInstant reads an ISO date or timestamp. One without a zone is taken as UTC.
func parseInstant(text string) (time.Time, bool) {
	if len(text) < len(time.DateOnly) || text[4] != '-' {
		return time.Time{}, false
	}
	text = strings.ReplaceAll(strings.Replace(strings.TrimSuffix(text, " UTC"), " ", "T", 1), " ", "")
	for _, layout := range [...]string{time.DateOnly, time.RFC3339, "2006-01-02T15:04:05", "2006-01-02T15:04:05Z07", "2006-01-02T15:04:05Z0700", "2006-01-02T15:04"} {
		if at, err := time.Parse(layout, text); err == nil {
			return at.UTC(), !at.IsZero()
		}
	}
	return time.Time{}, false
}
