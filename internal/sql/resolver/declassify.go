package resolver

import "time"

// A Declassification is a person's decision that a column may be shown as it is, whatever it is made from.
type Declassification struct {
	Reason string `json:"reason"`
	Owner  string `json:"owner"`
	// Until is the last day on which it holds, at midnight UTC. It is zero if there is no end.
	Until time.Time `json:"until,omitzero"`
	// File is where it is written. A publication does not keep that.
	File string `json:"-"`
}

// NewDeclassification keeps only the day of the end, which may be zero.
func NewDeclassification(reason, owner string, until time.Time, file string) *Declassification {
	year, month, day := until.Date()
	return &Declassification{Reason: reason, Owner: owner, Until: time.Date(year, month, day, 0, 0, 0, 0, time.UTC), File: file}
}

// HoldsAt is false for nil, and for one with an end if the time is not known.
func (d *Declassification) HoldsAt(now time.Time) bool {
	return d != nil && (d.Until.IsZero() || !now.IsZero() && now.Before(d.Until.AddDate(0, 0, 1)))
}

// Outlasts reports whether d holds on a day on which other no longer does.
func (d *Declassification) Outlasts(other *Declassification) bool {
	return !other.Until.IsZero() && (d.Until.IsZero() || d.Until.After(other.Until))
}

// String says who decided, until when, and why.
func (d *Declassification) String() string {
	text := "declassified by " + d.Owner
	if !d.Until.IsZero() {
		text += " until " + d.Until.Format(time.DateOnly)
	}
	return text + ": " + d.Reason
}

// Declassification returns that of a column, or nil.
func (t *Table) Declassification(column string) *Declassification {
	if c := t.Column(column); c != nil {
		return c.Declassified
	}
	return nil
}
