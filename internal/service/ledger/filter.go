package ledger

import "time"

// A Filter selects records. A field that is left at its zero value matches every record.
type Filter struct {
	Workspace   string // required
	Environment string
	Kind        Kind
	Subject     string
	// Actor is the name of who called, or of whom they said that they act for, in any letter case.
	Actor   string
	Role    string
	Purpose string
	Outcome string
	Result  Result
	// Asset is the end of a table's or a column's full name:
	// customers, email, customers.email or shop.public.customers.
	Asset string
	// Since is inclusive and Until exclusive.
	Since, Until time.Time
	// After and Before are exclusive bounds on Seq. Pass a page's last Seq to get the next page.
	After, Before int64
	// OldestFirst reverses the usual order, which has the newest record first.
	OldestFirst bool
	// Limit is the most records that a scan of all pages yields. 0 is no limit.
	Limit int
}

// Past returns the filter for the page that follows the record with a number.
func (f Filter) Past(seq int64) Filter {
	if f.OldestFirst {
		f.After = seq
	} else {
		f.Before = seq
	}
	return f
}
