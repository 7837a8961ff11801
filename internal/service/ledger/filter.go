package ledger

import "time"

// A Filter selects records. A field that is left at its zero value matches every record.
type Filter struct {
	Workspace   string // required
	Environment string
	Kind        Kind
	Subject     string
	Actor       string
	Role        string
	Purpose     string
	Outcome     string
	// Asset is the end of a table's or a column's full name, and must include the table:
	// customers, customers.email or shop.public.customers.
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
